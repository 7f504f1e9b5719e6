#include "simt/machine/bounds.h"

#include "simt/address.h"

#include <inttypes.h>

static bool is_reachable(const Machine *machine, const Array *array, const Reach *reach)
{
    if (!machine->launch->is_host)
        return array->space != SPACE_HOST;
    return reach->is_for_runtime || (array->space != SPACE_GLOBAL && array->space != SPACE_SHARED);
}

static const char *overrun_advice(const Machine *machine, const Array *array)
{
    if (machine->launch->is_host)
        return "Check the size: sizes are in bytes, so multiply a count by sizeof(float) exactly "
               "once.";
    if (array == &machine->shared[DYNAMIC_SHARED])
        return "Its size is the third launch parameter, in bytes: <<<grid, block, count * "
               "sizeof(float)>>>.";
    if (array->is_allocated)
        return "Compare the index's range with the allocation, whose size is in bytes: count * "
               "sizeof(float).";
    if (array->space == SPACE_GLOBAL)
        return "Guard the access with each index's own bound, even if the value is thrown away, "
               "and check which side's length the index multiplies by.";
    return "Compare the index's range with the array's size. A GPU would silently touch whatever "
           "lies next to it.";
}

static void report_stray(Machine *machine, const Reach *reach, const char *who, const Array *array)
{
    const uint32_t line = reach->instr->line;
    if (address_region(reach->address) == REGION_HOST_LOCAL ||
        (array && array->space == SPACE_HOST))
        machine_fault(machine, VERDICT_OUT_OF_BOUNDS, line,
                      "Allocate with cudaMalloc and copy the data over, or pass it by value.",
                      "%s %s the host's memory, which a kernel cannot reach.", who, reach->verb);
    else if (array)
        machine_fault(
            machine, VERDICT_OUT_OF_BOUNDS, line,
            array->symbol ? "Use cudaMemcpyToSymbol and cudaMemcpyFromSymbol."
                          : "Do this work in a kernel, or use cudaMemcpy or cudaMemset.",
            "%s runs on the host and %s %s, which is device memory; a real program would %s.", who,
            reach->verb, array->source.name,
            array->symbol ? "get a separate variable of that name" : "crash here");
    else
        machine_fault(machine, VERDICT_OUT_OF_BOUNDS, line,
                      "Check that the pointer was set, by cudaMalloc if need be, and check the "
                      "index for an overflow.",
                      "%s %s through %s.", who, reach->verb,
                      reach->address < UINT32_MAX ? "a null pointer"
                                                  : "a pointer that leads to no array");
}

static void report_fault(Machine *machine, const Warp *warp, const Reach *reach, const Array *array)
{
    g_autofree char *who = machine_describe_lane(machine, warp, reach->lane);
    const uint32_t line = reach->instr->line;
    if (!array || !is_reachable(machine, array, reach)) {
        report_stray(machine, reach, who, array);
        return;
    }
    const int64_t offset = (int64_t)(reach->address - array->base);
    const bool starts_inside = offset >= 0 && offset < array->size;
    g_autofree char *element = array_describe_element(array, offset, reach->element_size);
    g_autofree char *extent = array_describe_extent(array, reach->element_size);
    if (array->is_freed)
        machine_fault(machine, VERDICT_OUT_OF_BOUNDS, line, "Free it after its last use.",
                      "%s %s %s after it was freed.", who, reach->verb, array->source.name);
    else if (!starts_inside)
        machine_fault(machine, VERDICT_OUT_OF_BOUNDS, line, overrun_advice(machine, array),
                      "%s %s %s, %s of %s.", who, reach->verb, element,
                      offset < 0 ? "before the start" : "past the end", extent);
    else if (reach->size > array->size - (uint64_t)offset)
        machine_fault(machine, VERDICT_OUT_OF_BOUNDS, line, overrun_advice(machine, array),
                      "%s %s %" PRIu64 " bytes from %s on, which runs past the end of %s.", who,
                      reach->verb, reach->size, element, extent);
    else
        machine_fault(
            machine, VERDICT_MISALIGNED, line,
            "Use wide accesses only where the index, and so the row length, is a multiple of their "
            "width, with single elements elsewhere. Declare shared and local arrays __align__(16).",
            "%s %s %" PRIu64 " bytes at %s, whose address is not a multiple of %u.", who,
            reach->verb, reach->size, element, reach->alignment);
}

Array *bounds_check(Machine *machine, const Warp *warp, const Reach *reach)
{
    Array *array = machine_array_at(machine, reach->address);
    if (array && !array->is_freed && is_reachable(machine, array, reach) &&
        reach->size <= array->size && reach->address - array->base <= array->size - reach->size &&
        (machine->launch->is_host || reach->address % MAX(reach->alignment, 1) == 0))
        return array;
    if (machine_needs_care(machine))
        report_fault(machine, warp, reach, array);
    return NULL;
}

void bounds_report_input(Machine *machine, const Warp *warp, const Reach *reach, const Array *array)
{
    if (run_has_reported(machine->run, VERDICT_INPUT_MODIFIED, SEVERITY_ERROR, reach->instr->line,
                         0))
        return;
    g_autofree char *who = machine_describe_lane(machine, warp, reach->lane);
    g_autofree char *element =
        array_describe_element(array, (int64_t)(reach->address - array->base), reach->element_size);
    run_report(
        machine->run, VERDICT_INPUT_MODIFIED, SEVERITY_ERROR, reach->instr->line, 0,
        "The caller still needs its inputs. For scratch space, use shared memory or cudaMalloc.",
        "%s is an input, but %s %s %s.", array->source.name, who, reach->verb, element);
}
