/* printf, whose arguments lie packed in memory, each aligned to its size. */
#include "runtime/launcher/call.h"

#include <stdio.h>
#include <string.h>

enum { MAX_WIDTH = 256 };

typedef struct {
    const HostCall *call;
    const char *format;
    uint64_t next; /* the address of the next argument */
} Printer;

static uint64_t take(Printer *printer, uint32_t size)
{
    uint64_t value = 0;
    printer->next = (printer->next + size - 1) / size * size;
    call_read(printer->call, printer->next, size, &value);
    printer->next += size;
    return value;
}

static int take_number(Printer *printer)
{
    char *end = (char *)printer->format + 1;
    const int64_t number = *printer->format == '*' ? (int32_t)take(printer, 4)
                                                   : g_ascii_strtoll(printer->format, &end, 10);
    printer->format = end;
    return (int)CLAMP(number, -MAX_WIDTH, MAX_WIDTH);
}

static G_GNUC_PRINTF(2, 0) void append(GString *out, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_string_append_vprintf(out, format, args);
    va_end(args);
}

/* `spec` is a conversion that we built ourselves, up to its length and letter. */
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
static void convert(Printer *printer, GString *spec, char letter, bool is_long, GString *out)
{
    if (strchr("diuxXop", letter)) {
        const uint64_t bits = take(printer, is_long || letter == 'p' ? 8 : 4);
        const bool extends = !is_long && strchr("di", letter);
        g_string_append_printf(spec, "ll%c", letter == 'p' ? 'x' : letter);
        g_string_append(out, letter == 'p' ? "0x" : "");
        append(out, spec->str, extends ? (long long)(int32_t)bits : (long long)bits);
    } else if (strchr("fFeEgGaA", letter)) {
        const uint64_t bits = take(printer, 8);
        double value = 0;
        memcpy(&value, &bits, sizeof value);
        append(out, g_string_append_c(spec, letter)->str, value);
    } else if (letter == 'c' || letter == 's') {
        const uint64_t bits = take(printer, letter == 's' ? 8 : 4);
        g_autofree char *text =
            letter == 's' ? call_read_string(printer->call, bits) : g_strnfill(1, (char)bits);
        append(out, g_string_append_c(spec, 's')->str, text ? text : "");
    } else {
        g_string_append_c(out, letter);
    }
}

/* %[flags][width][.precision][length]letter */
static void print_conversion(Printer *printer, GString *out)
{
    g_autoptr(GString) spec = g_string_new("%");
    const size_t n_flags = strspn(printer->format, "-+ #0");
    g_string_append_len(spec, printer->format, (gssize)n_flags);
    printer->format += n_flags;
    if (*printer->format == '*' || g_ascii_isdigit(*printer->format))
        g_string_append_printf(spec, "%d", take_number(printer));
    if (*printer->format == '.') {
        printer->format++;
        const int precision = take_number(printer);
        g_string_append_printf(spec, ".%d", MAX(precision, 0));
    }
    const size_t n_lengths = strspn(printer->format, "hlzjtL");
    const bool is_long = n_lengths > 0 && *printer->format != 'h';
    printer->format += n_lengths;
    if (*printer->format)
        convert(printer, spec, *printer->format++, is_long, out);
}

uint64_t host_printf(const HostCall *call)
{
    SimtRun *run = call->machine->run;
    g_autofree char *format = call_read_string(call, call_argument(call, 0));
    Printer printer = { call, format, call_argument(call, 1) };
    while (!call->machine->is_stopped && *printer.format &&
           run->output->len <= run->options.max_output) {
        const char c = *printer.format++;
        if (c == '%')
            print_conversion(&printer, run->output);
        else
            g_string_append_c(run->output, c);
    }
    if (run->output->len > run->options.max_output) {
        g_string_truncate(run->output, run->options.max_output);
        machine_fault(call->machine, VERDICT_LIMIT_EXCEEDED, call->instr->line,
                      "Every thread prints. Put the printf under a condition that picks one thread "
                      "of one block, or remove it.",
                      "The run printed more than the %u bytes allowed.", run->options.max_output);
    }
    return 0;
}
