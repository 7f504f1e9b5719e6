/* Clocks for a launcher that times itself. Real time means nothing here, and results must repeat,
 * so each reading is one second after the last. */
#pragma once

inline long __wt_next_second()
{
    static long seconds;
    return ++seconds;
}

#define CLOCKS_PER_SEC 1000000L
#define CLOCK_REALTIME 0
#define CLOCK_MONOTONIC 1

struct timeval { long tv_sec, tv_usec; };
struct timespec { long tv_sec, tv_nsec; };

inline int gettimeofday(timeval *now, void *) { return *now = { __wt_next_second(), 0 }, 0; }
inline int clock_gettime(int, timespec *now) { return *now = { __wt_next_second(), 0 }, 0; }

namespace std {

template <long N, long D = 1> struct ratio { static constexpr long num = N, den = D; };
typedef ratio<1, 1000> milli;
typedef ratio<1, 1000000> micro;
typedef ratio<1, 1000000000> nano;

namespace chrono {

template <class Rep, class Period = ratio<1>> struct duration {
    Rep __ticks;
    explicit constexpr duration(Rep ticks = 0) : __ticks(ticks) {}
    template <class R, class P>
    constexpr duration(duration<R, P> other)
        : __ticks((double)other.__ticks * P::num * Period::den / (P::den * Period::num)) {}
    constexpr Rep count() const { return __ticks; }
};
typedef duration<long> seconds;
typedef duration<long, milli> milliseconds;
typedef duration<long, micro> microseconds;
typedef duration<long, nano> nanoseconds;

template <class To, class R, class P> constexpr To duration_cast(duration<R, P> from) { return from; }

template <class Clock> struct time_point {
    long __second;
    nanoseconds operator-(time_point earlier) const { return seconds(__second - earlier.__second); }
};

struct steady_clock {
    typedef chrono::time_point<steady_clock> time_point;
    static time_point now() { return { __wt_next_second() }; }
};
typedef steady_clock high_resolution_clock, system_clock;

}
}
