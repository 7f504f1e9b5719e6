/* Enough of strings, streams and exceptions for a launcher to report an error. */
#pragma once

namespace std {

#define __WT_COLD inline __attribute__((noinline)) /* inlining these doubles the compile time */

__WT_COLD const char *__wt_join(const char *a, const char *b)
{
    size_t size = 1;
    for (const char *part : { a, b })
        while (*part++)
            size++;
    char *joined = (char *)malloc(size), *end = joined;
    for (const char *part : { a, b })
        while (*part)
            *end++ = *part++;
    *end = 0;
    return joined;
}

/* Text for a message: it can be joined and printed, and is never freed. */
class string {
    const char *__text;

public:
    constexpr string(const char *text = "") : __text(text) {}
    const char *c_str() const { return __text; }
    string &operator+=(string more) { return *this = __wt_join(__text, more.__text); }
};

inline string operator+(string a, string b) { return a += b; }

__WT_COLD string to_string(long long number)
{
    char digits[24] = {}, *first = digits + 23;
    for (long long rest = number; rest != 0 || !*first; rest /= 10)
        *--first = '0' + ::abs((int)(rest % 10));
    return __wt_join(number < 0 ? "-" : "", first);
}

struct runtime_error {
    string __message;
    explicit runtime_error(const string &message) : __message(message) {}
    const char *what() const { return __message.c_str(); }
};
typedef runtime_error invalid_argument, logic_error, out_of_range;

struct ostream {
#define __WT_PRINTS(T, format)                \
    __WT_COLD const ostream &operator<<(T value) const \
    {                                         \
        printf(format, value);                \
        return *this;                         \
    }
    __WT_PRINTS(const char *, "%s")
    __WT_PRINTS(const void *, "%p")
    __WT_PRINTS(char, "%c")
    __WT_PRINTS(int, "%d")
    __WT_PRINTS(unsigned, "%u")
    __WT_PRINTS(long, "%ld")
    __WT_PRINTS(unsigned long, "%lu")
    __WT_PRINTS(long long, "%lld")
    __WT_PRINTS(unsigned long long, "%llu")
    __WT_PRINTS(double, "%g")
    const ostream &operator<<(const string &text) const { return *this << text.c_str(); }

    enum __manipulator { __end_line, __no_effect };
    const ostream &operator<<(__manipulator what) const
    {
        return what == __end_line ? *this << '\n' : *this;
    }
};

static constexpr ostream cout, cerr, clog;
static constexpr ostream::__manipulator endl = ostream::__end_line, flush = ostream::__no_effect;

/* Numbers are always printed as by %g. */
static constexpr ostream::__manipulator fixed = flush, scientific = flush;
constexpr ostream::__manipulator setprecision(int) { return flush; }
constexpr ostream::__manipulator setw(int) { return flush; }

}
