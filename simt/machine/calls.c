/* Calls of functions that the program does not define. The device itself provides printf, assert,
 * malloc and free; the run's SimtHost may provide others. */
#include "simt/machine/exec.h"
#include "simt/machine/unwritten.h"

#include <stdio.h>
#include <string.h>

enum { MAX_WIDTH = 256, CALL_COST = 16 };

static const Call *call_of(const Machine *machine, const Instr *instr)
{
    return &g_array_index(machine->code->calls, Call, instr->detail);
}

uint64_t simt_call_argument(const SimtCall *call, uint32_t index)
{
    const Call *site = call_of(call->machine, call->instr);
    const SlotRange range = index < site->n_arguments ? site->arguments[index] : (SlotRange){ 0 };
    return range.count ? warp_get(call->warp, range.first, MIN(range.count, 2), call->lane) : 0;
}

uint32_t simt_call_word(const SimtCall *call, uint32_t index, uint32_t word)
{
    const Call *site = call_of(call->machine, call->instr);
    if (index >= site->n_arguments || word >= site->arguments[index].count)
        return 0;
    return call->warp->reg[site->arguments[index].first + (Slot)word].lane[call->lane];
}

void simt_call_exit(const SimtCall *call)
{
    paths_exit(&call->warp->paths);
}

/* printf's arguments lie packed in memory, each aligned to its size. */
typedef struct {
    SimtRun *run;
    const char *format;
    uint64_t next; /* the address of the next argument */
} Printer;

static uint64_t take(Printer *printer, uint32_t size)
{
    const uint64_t address = (printer->next + size - 1) / size * size;
    printer->next = address + size;
    const SimtCall *call = printer->run->call;
    uint64_t value = 0;
    uint8_t states[sizeof value] = { STATE_WRITTEN };
    simt_memory_load(printer->run, address, size, (uint8_t *)&value, states);
    /* What a native program prints is its output. */
    if (printer->run->native && state_of_word(states, size) >= STATE_FIRST_ORIGIN)
        NOTIFY(call->machine, unwritten_use, call->instr, states[0], "is printed");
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
            letter == 's' ? simt_memory_string(printer->run, bits) : g_strnfill(1, (char)bits);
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

static uint64_t device_printf(const SimtCall *call)
{
    SimtRun *run = call->run;
    g_autofree char *format = simt_memory_string(run, simt_call_argument(call, 0));
    Printer printer = { run, format, simt_call_argument(call, 1) };
    while (!run->is_stopped && *printer.format && run->output->len <= run->options.max_output) {
        const char c = *printer.format++;
        if (c == '%')
            print_conversion(&printer, run->output);
        else
            g_string_append_c(run->output, c);
    }
    if (run->output->len > run->options.max_output) {
        g_string_truncate(run->output, run->options.max_output);
        machine_fault(call->machine, VERDICT_LIMIT_EXCEEDED, call->line,
                      "Every thread prints. Put the printf under a condition that picks one thread "
                      "of one block, or remove it.",
                      "The run printed more than the %u bytes allowed.", run->options.max_output);
    }
    return 0;
}

static uint64_t device_assert(const SimtCall *call)
{
    g_autofree char *condition = simt_memory_string(call->run, simt_call_argument(call, 0));
    g_autofree char *who = machine_describe_lane(call->machine, call->warp, call->lane);
    if (condition)
        machine_fault(call->machine, VERDICT_WRONG_RESULT, call->line,
                      call->run->native ? NULL
                                        : "The code must handle every shape that the lab allows.",
                      "%s fails assert(%s).", who, condition);
    return 0;
}

static uint64_t device_malloc(const SimtCall *call)
{
    const Array *array =
        simt_memory_allocate(call->run, SPACE_GLOBAL, simt_call_argument(call, 0), NULL);
    return array ? array->base : 0;
}

static uint64_t device_free(const SimtCall *call)
{
    const uint64_t address = simt_call_argument(call, 0);
    Array *array = address ? simt_memory_to_free(call->run, address) : NULL;
    /* A native run samples or searches a launch before it makes it in earnest. */
    const bool is_trial = call->run->options.sampling || call->machine->launch->step.is_search;
    if (array && !(call->run->native && is_trial))
        run_release(call->run, array);
    return 0;
}

static SimtCallFn *find_function(Machine *machine, const Instr *instr, const PtxFunction *callee)
{
    static const struct {
        const char *name;
        SimtCallFn *serve;
    } own[] = {
        { "vprintf", device_printf },
        { "__assertfail", device_assert },
        { "malloc", device_malloc },
        { "free", device_free },
    };
    const SimtHost *host = machine->run->host;
    SimtCallFn *serve = host ? host->find(callee->name, !machine->launch->is_host) : NULL;
    for (size_t i = 0; !serve && i < G_N_ELEMENTS(own); i++)
        if (g_str_equal(own[i].name, callee->name))
            serve = own[i].serve;
    if (!serve)
        machine_fault(
            machine, VERDICT_UNSUPPORTED, instr->line, NULL,
            "The function %s is not defined in this file, and the interpreter does not provide it.",
            callee->source_name);
    return serve;
}

static bool has_unwritten_argument(Machine *machine, Warp *warp, const Instr *instr,
                                   const Call *call)
{
    for (uint32_t a = 0; a < call->n_arguments; a++)
        for (uint32_t w = 0; w < call->arguments[a].count; w++)
            if (unwritten_use(machine, warp, instr, call->arguments[a].first + (Slot)w,
                              warp->paths.mask, "is passed to the runtime"))
                return true;
    return false;
}

void exec_extern(Machine *machine, Warp *warp, const Instr *instr)
{
    SimtRun *run = machine->run;
    const Call *site = call_of(machine, instr);
    SimtCallFn *serve =
        machine_require_serial(machine) ? find_function(machine, instr, site->callee) : NULL;
    if (!serve || has_unwritten_argument(machine, warp, instr, site))
        return;
    const SimtCall *outer = run->call; /* the host's call that launched this kernel */
    EACH_ACTIVE_LANE (l, warp->paths.mask) {
        const SimtCall call = { run,     instr->line, run->host ? run->host->data : NULL,
                                machine, warp,        instr,
                                l };
        run->call = &call;
        run->n_calls++;
        warp_put(warp, site->result.first, MIN(site->result.count, 2), l, serve(&call));
        run->call = outer;
        warp->fuel -= CALL_COST;
        machine->is_stopped |= run->is_stopped;
        if (machine->is_stopped)
            return;
    }
}
