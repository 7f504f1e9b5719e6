#include "grader/lab/spec/device.h"

#include "base/error.h"

enum { MAX_ALLOCATED = 128 << 20, MAX_PRINTED = 1 << 20 };

const Device *lab_device(const Lab *lab, const Device *chosen, GError **error)
{
    const Device *device = chosen ? chosen : device_find(lab->device, error);
    if (!device)
        return NULL;
    if (!device->arch || !device->sm.register_unit)
        input_error(error, "%s is no real NVIDIA chip, so nothing can be compiled for it",
                    device->name);
    else if (device->arch < lab->architecture)
        input_error(error, "lab %s needs sm_%u or newer, and the %s is sm_%u", lab->id,
                    lab->architecture, device->name, device->arch);
    else
        return device;
    return NULL;
}

SimtOptions device_run_options(const Device *device)
{
    const SmLimits *sm = &device->sm;
    const SimtDevice limits = {
        .name = device->name,
        .major = device->arch / 10,
        .minor = device->arch % 10,
        .sms = device->sms,
        .max_threads_per_block = sm->threads_per_block,
        .max_threads_per_sm = sm->threads,
        .registers_per_sm = sm->registers,
        .shared_per_block = sm->shared_per_block,
        .shared_per_block_optin = sm->shared_per_block_optin,
        .shared_per_sm = sm->shared,
    };
    return (
        SimtOptions){ .device = limits, .max_memory = MAX_ALLOCATED, .max_output = MAX_PRINTED };
}
