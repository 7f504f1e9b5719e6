#include "course/exercise.h"

#include "answers/device.h"

#include <math.h>
#include <string.h>

enum { MAX_VALUES = 1024, MAX_LIST_LENGTH = 64 };
static const double LARGEST = 1e15;

static ExprValue read_value(const Field *field)
{
    if (cJSON_IsString(field->json))
        return expr_text(field_as_text(field));
    if (cJSON_IsBool(field->json))
        return expr_number(cJSON_IsTrue(field->json));
    const gboolean record = cJSON_IsObject(field->json);
    if (!record && !cJSON_IsArray(field->json))
        return expr_number(field_as_number(field, -LARGEST, LARGEST));

    const guint count =
        record ? field_map(field, MAX_LIST_LENGTH) : field_array(field, 0, MAX_LIST_LENGTH);
    ExprValue *items = FIELD_NEW(field, ExprValue, count);
    const char **names = FIELD_NEW(field, const char *, count + 1);
    FIELD_EACH (item, field) {
        items[item.index] = read_value(&item);
        names[item.index] = item.key;
    }
    ExprValue value = expr_list(items, count);
    if (record) {
        value.kind = EXPR_RECORD;
        value.fields = names;
    }
    return value;
}

static void read_choices(const Field *of, const char *const *devices, Param *param)
{
    param->of_devices = g_strcmp0(cJSON_GetStringValue(of->json), "devices") == 0;
    param->n_values =
        param->of_devices ? g_strv_length((char **)devices) : field_array(of, 1, MAX_VALUES);
    ExprValue *values = FIELD_NEW(of, ExprValue, param->n_values + 1);
    for (guint i = 0; param->of_devices && i < param->n_values; i++)
        values[i] = expr_text(devices[i]);
    FIELD_EACH (value, of)
        values[value.index] = read_value(&value);
    param->values = values;
    param->first = values[0];
}

static void read_range(const Field *field, Param *param)
{
    param->from = member_number(field, "from", NAN, -LARGEST, LARGEST);
    param->step = member_number(field, "step", 1, 1e-6, LARGEST);
    const double to = member_number(field, "to", NAN, param->from, LARGEST);
    const double steps = floor((to - param->from) / param->step + 1e-6);
    if (steps >= G_MAXINT32)
        field_fail(field, "has over 2^31 values; give it a larger step");
    param->n_values = field_failed(field) ? 1 : (guint32)steps + 1;
    param->first = expr_number(param->from);
}

Param param_read(const Field *field, const char *const *devices)
{
    Param param = { .seed = seed_of_text(field->key), .n_values = 1 };
    if (!cJSON_IsObject(field->json)) {
        ExprValue *constant = FIELD_NEW(field, ExprValue, 1);
        param.first = *constant = read_value(field);
        param.values = constant;
        return param;
    }
    const Field of = field_member(field, "of");
    field_object(field, of.json ? "default of length" : "default from to step length of");
    if (of.json)
        read_choices(&of, devices, &param);
    else
        read_range(field, &param);
    param.length = member_number(field, "length", 0, 1, MAX_LIST_LENGTH);

    const Field first = field_member(field, "default");
    const ExprKind kind = param.length ? EXPR_LIST : param.first.kind;
    if (first.json || param.length || !of.json)
        param.first = read_value(&first);
    if (param.first.kind != kind)
        field_fail(&first, "must be of the same kind as the other values");
    return param;
}

static ExprValue draw_one(const Param *param, Seed seed)
{
    const guint32 index = seed_below(seed, param->n_values);
    if (param->values)
        return param->values[index];
    /* 1.5 + 3 * 0.1 must be the same number as a written 1.8. */
    const double value = param->from + index * param->step;
    return expr_number(value == floor(value) ? value : round(value * 1e9) / 1e9);
}

ExprValue param_draw(const Param *param, Seed seed, Arena *arena)
{
    seed = seed_mix(seed, param->seed);
    if (!param->length)
        return draw_one(param, seed);
    ExprValue *items = ARENA_NEW(arena, ExprValue, param->length);
    for (guint i = 0; i < param->length; i++)
        items[i] = draw_one(param, seed_mix(seed, i));
    return expr_list(items, param->length);
}

static Seed hash_value(Seed hash, ExprValue value)
{
    if (value.kind == EXPR_TEXT)
        return seed_mix(hash, seed_of_text(value.text));
    if (value.kind == EXPR_NUMBER) {
        guint64 bits = 0;
        memcpy(&bits, &value.number, sizeof bits);
        return seed_mix(hash, bits);
    }
    for (guint i = 0; i < value.count; i++)
        hash = hash_value(hash, value.items[i]);
    return hash;
}

static Seed hash_device(Seed hash, const Device *device)
{
    const SmLimits *sm = &device->sm;
    const double figures[] = { device->sms,         device->fp32_flops, device->fp16_flops,
                               device->bf16_flops,  device->bandwidth,  sm->threads,
                               sm->blocks,          sm->registers,      sm->shared,
                               sm->shared_reserved, sm->shared_unit,    sm->register_unit,
                               sm->partitions };
    for (gsize i = 0; i < G_N_ELEMENTS(figures); i++)
        hash = hash_value(hash, expr_number(figures[i]));
    return hash;
}

Seed param_hash(const Param *param, ExprValue value)
{
    const Seed hash = hash_value(param->seed, value);
    const gboolean named = param->of_devices && value.kind == EXPR_TEXT;
    const Device *device = named ? device_find(value.text, NULL) : NULL;
    return device ? hash_device(hash, device) : hash;
}
