/* A prediction as JSON. docs/timing.md lists the keys. */
#include "grader/lab/profile/profile.h"
#include "grader/lab/report/report_json.h"

static void add_kernel(cJSON *json, const TimingStep *step)
{
    json_add_text(json, "kernel", step->kernel);
    json_add_dim3(json, "grid", step->grid);
    json_add_dim3(json, "block", step->block);
#define ADD(name) json_add_number(json, #name, step->name)
    ADD(registers);
    ADD(blocks_per_sm);
    ADD(waves);
    ADD(occupancy);
    ADD(instructions);
    ADD(flops);
    ADD(l2_bytes);
    ADD(l1_hit_rate);
    ADD(l2_hit_rate);
#undef ADD
    cJSON *stalls = cJSON_AddObjectToObject(json, "stalls");
    for (TimingStall stall = 0; stall < STALL_COUNT; stall++)
        json_add_number(stalls, timing_stall_name(stall).key, step->stalls[stall]);
}

static void add_step(cJSON *json, const TimingStep *step)
{
    json_add_number(json, "line", step->line);
    json_add_number(json, "count", step->count);
    json_add_number(json, "seconds", step->seconds * step->count);
    json_add_text(json, "limiter", timing_limiter_name(step->limiter).key);
    cJSON *units = cJSON_AddObjectToObject(json, "units");
    for (TimingLimiter unit = 0; unit < TIMING_UNIT_COUNT; unit++)
        json_add_number(units, timing_limiter_name(unit).key, step->busy[unit]);
    json_add_number(json, "dram_read_bytes", step->dram_read_bytes);
    json_add_number(json, "dram_write_bytes", step->dram_write_bytes);
    if (step->kind == TIMING_KERNEL)
        add_kernel(json, step);
    else
        json_add_text(json, "kind", timing_step_name(step->kind).key);
}

static void add_lines(cJSON *list, const Prediction *prediction)
{
    for (guint i = 0; i < prediction->lines->len; i++) {
        const TimingLine *line = &g_array_index(prediction->lines, TimingLine, i);
        cJSON *json = json_append_object(list);
        json_add_number(json, "line", line->line);
        json_add_number(json, "seconds", line->seconds);
        json_add_number(json, "share", line->seconds / prediction->seconds);
        json_add_text(json, "stall", timing_stall_name(line->stall).key);
    }
}

static cJSON *change_to_json(const TimingChange *change)
{
    if (!change->text)
        return cJSON_CreateNull();
    cJSON *json = cJSON_CreateObject();
    json_add_text(json, "advice", change->text);
    json_add_number(json, "line", change->line);
    json_add_number(json, "gain", change->gain);
    return json;
}

void profile_add_json(cJSON *json, const Profile *profile)
{
    const Prediction *prediction = profile->prediction;
    if (!prediction) {
        cJSON_AddNullToObject(json, "prediction");
        json_add_text(json, "prediction_error", profile->why_not);
        return;
    }
    json = cJSON_AddObjectToObject(json, "prediction");
    json_add_text(json, "device", profile->device.id);
    json_add_text(json, "device_name", profile->device.name);
    json_add_text(json, "shape", profile->shape);
    json_add_number(json, "seconds", prediction->seconds);
    json_add_number(json, "low", prediction->low);
    json_add_number(json, "high", prediction->high);
    cJSON_AddBoolToObject(json, "calibrated", prediction->calibrated);
    cJSON_AddBoolToObject(json, "confident", prediction->confident);
    cJSON_AddItemToObject(json, "doubts", json_from_strings(prediction->doubts));
    json_add_text(json, "limiter", timing_limiter_name(prediction->limiter).key);
    cJSON_AddItemToObject(json, "change", change_to_json(&prediction->change));
    cJSON *launches = cJSON_AddArrayToObject(json, "launches");
    cJSON *transfers = cJSON_AddArrayToObject(json, "transfers");
    for (guint i = 0; i < prediction->steps->len; i++) {
        const TimingStep *step = prediction_step(prediction, i);
        add_step(json_append_object(step->kind == TIMING_KERNEL ? launches : transfers), step);
    }
    add_lines(cJSON_AddArrayToObject(json, "lines"), prediction);
}
