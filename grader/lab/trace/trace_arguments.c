#include "grader/lab/trace/trace_arguments.h"

#include "base/error.h"
#include "grader/lab/launcher.h"
#include "grader/lab/problem/random.h"
#include "grader/lab/problem/recipe.h"
#include "grader/lab/spec/shape.h"

#include <math.h>
#include <string.h>

typedef struct {
    SimtRun *run;
    uint64_t random_state, max_bytes, bytes_left;
} Maker;

typedef struct {
    PtxSourceName declared;
    uint32_t size;
    const char *word;
} ArgumentSlot;

/* `*is_real` tells 2.0 and 2f from 2. */
static bool read_number(const char *text, double *value, bool *is_real)
{
    char *end;
    *value = g_ascii_strtod(text, &end);
    *is_real = !g_str_has_prefix(text, "0x") && strpbrk(text, ".eEf");
    if (g_str_equal(text, "true") || g_str_equal(text, "false")) {
        *value = *text == 't';
        *is_real = false;
        return true;
    }
    return end != text && (!*end || g_str_equal(end, "f") || g_str_equal(end, "u"));
}

static GBytes *read_list(const char *list, ElementType type, uint64_t count, GError **error)
{
    g_auto(GStrv) items = g_strsplit(list, ",", -1);
    const guint n_items = g_strv_length(items);
    if (n_items == 0 || n_items > count) {
        input_error(error, "it has %u values for %" G_GUINT64_FORMAT " elements", n_items, count);
        return NULL;
    }
    g_autofree double *values = g_new(double, n_items);
    for (guint i = 0; i < n_items; i++) {
        bool is_real;
        if (!read_number(g_strstrip(items[i]), &values[i], &is_real)) {
            input_error(error, "after = give random, index, unset, numbers, or \"text\"");
            return NULL;
        }
    }
    return recipe_list(type, values, n_items);
}

static GBytes *read_contents(Maker *maker, const char *how, ElementType type, uint64_t count,
                             GError **error)
{
    if (g_str_equal(how, "random") || g_str_equal(how, "unset")) {
        const bool is_integer = element_is_integer(type);
        const uint64_t state = maker->random_state;
        maker->random_state = random_skip(state, count);
        return recipe_random(type, state, is_integer ? 0 : -1, is_integer ? 99 : 1);
    }
    const size_t length = strlen(how);
    if (length > 2 && how[0] == '"' && how[length - 1] == '"') {
        g_autofree double *letters = g_new(double, length - 2);
        for (size_t i = 0; i < length - 2; i++)
            letters[i] = (unsigned char)how[1 + i];
        return recipe_list(type, letters, (uint32_t)length - 2);
    }
    return g_str_equal(how, "index") ? recipe_index(type) : read_list(how, type, count, error);
}

/* Reads "float" or "uchar3", and returns its components: 1 or 3. 0 if it is no such type. */
static uint32_t read_type(const char *name, ElementType *type)
{
    if (element_type_parse(name, type))
        return 1;
    const size_t length = strlen(name);
    if (length < 2 || name[length - 1] < '2' || name[length - 1] > '4')
        return 0;
    g_autofree char *component = g_strndup(name, length - 1);
    return element_type_parse(component, type) ? (uint32_t)(name[length - 1] - '0') : 0;
}

/* buffer: [TYPE] "[" SIZES "]" ["=" CONTENTS] */
static gboolean make_buffer(Maker *maker, const PtxSourceName *declared, const char *word,
                            uint64_t *address, GError **error)
{
    g_auto(GStrv) parts = g_strsplit_set(word, "[]", 3);
    if (g_strv_length(parts) != 3 || (*parts[2] && *parts[2] != '='))
        return input_error(error, "write a buffer as float[1024], or float[1024]=0");
    ElementType type = ELEMENT_FLOAT;
    const bool has_type = *g_strstrip(parts[0]);
    const uint32_t components =
        read_type(has_type || !declared->type_name ? parts[0] : declared->type_name, &type);
    if (has_type && !components)
        return input_error(error, "the types are float, int, double, half, bf16, unsigned, byte "
                                  "and long, and vectors such as float4");
    const uint32_t width = MAX(components, 1);
    uint32_t sizes[3] = { 1, 1, 1 };
    const uint32_t n_sizes = sizes_parse(parts[1], sizes, 3, error);
    if (n_sizes == 0)
        return FALSE;
    if ((double)sizes[0] * sizes[1] * sizes[2] * width * element_size(type) >
        (double)maker->bytes_left)
        return input_error(error, "the buffers may take %d MiB together",
                           (int)(maker->max_bytes >> 20));

    const uint64_t count = (uint64_t)sizes[0] * sizes[1] * sizes[2] * width;
    const char *how = *parts[2] ? parts[2] + 1 : "random";
    const bool is_unset = g_str_equal(how, "unset");
    g_autoptr(GBytes) recipe = read_contents(maker, how, type, count, error);
    if (!recipe)
        return FALSE;
    const SimtBuffer buffer = {
        .name = declared->name,
        .role = is_unset ? SIMT_OUTPUT : SIMT_INOUT,
        .size = count * element_size(type),
        .element_size = width * element_size(type),
        .columns = n_sizes == 2 ? sizes[1] : 0,
        .fill = is_unset ? NULL : recipe_fill,
        .recipe = recipe,
    };
    maker->bytes_left -= buffer.size;
    *address = simt_run_add_buffer(maker->run, &buffer);
    return TRUE;
}

/* Writes a number or a buffer's address at `value`, which has room for 8 bytes, and says how many
 * it takes. A `size` of 0 on entry lets the word decide. */
static gboolean make_value(Maker *maker, const PtxSourceName *declared, const char *word,
                           void *value, uint32_t *size, GError **error)
{
    ElementType known = ELEMENT_FLOAT;
    const bool is_known = parameter_type(declared, &known);
    if (strchr(word, '[')) {
        if ((*size && *size != 8) || (is_known && !declared->indirections))
            return input_error(error, "it needs a number, not a buffer");
        *size = 8;
        return make_buffer(maker, declared, word, value, error);
    }
    double number;
    bool is_real;
    if (declared->indirections)
        return g_str_equal(word, "null") ||
               input_error(error, "it needs a buffer, such as %s[1024]", element_type_name(known));
    if (!read_number(word, &number, &is_real))
        return input_error(error, "it needs a number");
    ElementType type = !is_real ? ELEMENT_LONG : *size == 8 ? ELEMENT_DOUBLE : ELEMENT_FLOAT;
    type = is_known ? known : type;
    if (element_is_integer(type) && number != floor(number))
        return input_error(error, "it needs a whole number");
    element_set(type, value, 0, number);
    *size = *size ? *size : 4;
    return TRUE;
}

/* struct: "{" VALUE (";" VALUE)* "}", each aligned to its own size */
static gboolean make_struct(Maker *maker, const ArgumentSlot *slot, uint8_t *bytes, GError **error)
{
    g_autofree char *inside = g_strndup(slot->word + 1, strcspn(slot->word + 1, "}"));
    g_auto(GStrv) fields = g_strsplit_set(inside, strpbrk(inside, ";=") ? ";" : ",", -1);
    uint32_t offset = 0;
    for (guint i = 0; fields[i]; i++) {
        g_autofree char *name = g_strdup_printf("%s.%u", slot->declared.name, i + 1);
        const PtxSourceName field = { .name = g_intern_string(name) };
        g_autofree void *value = g_malloc0(8);
        uint32_t size = 0;
        if (!make_value(maker, &field, g_strstrip(fields[i]), value, &size, error))
            return FALSE;
        offset += size == 8 ? offset % 8 : 0; /* every field takes 4 or 8 bytes */
        if (offset + size > slot->size)
            return input_error(error, "these fields take more than its %u bytes", slot->size);
        memcpy(bytes + offset, value, size);
        offset += size;
    }
    return TRUE;
}

static gboolean make_argument(Maker *maker, const ArgumentSlot *slot, void *bytes, GError **error)
{
    if (*slot->word == '{')
        return make_struct(maker, slot, bytes, error);
    if (slot->size > 8)
        return input_error(error, "it is a struct: give its fields as {float[64];8;0.5}");
    uint32_t size = slot->size;
    return make_value(maker, &slot->declared, slot->word, bytes, &size, error);
}

static ArgumentSlot *make_slots(const SimtFunction *kernel)
{
    ArgumentSlot *slots = g_new0(ArgumentSlot, kernel->n_parameters + 1);
    for (uint32_t i = 0; i < kernel->n_parameters; i++) {
        slots[i] =
            (ArgumentSlot){ kernel->parameters[i]->source, kernel->parameters[i]->size, NULL };
        g_autofree char *by_position = g_strdup_printf("argument%u", i + 1);
        const char *name = slots[i].declared.name;
        slots[i].declared.name = g_intern_string(name ? name : by_position);
    }
    return slots;
}

/* The length of the NAME in "NAME=...", or 0. */
static size_t name_length(const char *word)
{
    const size_t length = strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
    return word[length] == '=' ? length : 0;
}

/* Named words go to their slots, and the others to the free slots in order. */
static bool assign_words(ArgumentSlot *slots, uint32_t count, const char *const *words)
{
    uint32_t assigned = 0;
    for (int named = 1; named >= 0; named--)
        for (const char *const *word = words; word && *word; word++) {
            const size_t length = name_length(*word);
            if ((length > 0) != named)
                continue;
            ArgumentSlot *slot = slots;
            while (slot < slots + count &&
                   (slot->word || (named && (strlen(slot->declared.name) != length ||
                                             strncmp(slot->declared.name, *word, length) != 0))))
                slot++;
            if (slot == slots + count)
                return false;
            slot->word = *word + length + named;
            assigned++;
        }
    return assigned == count;
}

static void explain_parameters(const SimtFunction *kernel, const ArgumentSlot *slots,
                               GError **error)
{
    g_autoptr(GString) example = g_string_new(NULL);
    for (const ArgumentSlot *slot = slots; slot < slots + kernel->n_parameters; slot++) {
        const PtxSourceName *declared = &slot->declared;
        ElementType type = ELEMENT_FLOAT;
        parameter_type(declared, &type);
        if (declared->indirections)
            g_string_append_printf(example, " --arg '%s=%s[1024]'", declared->name,
                                   element_type_name(type));
        else
            g_string_append_printf(example, " --arg %s=%s", declared->name,
                                   element_is_integer(type) ? "1024" : "1.0");
    }
    input_error(error, "%s takes %u argument%s%s%s", kernel->source_name, kernel->n_parameters,
                kernel->n_parameters == 1 ? "" : "s", example->len ? ", for example:" : "",
                example->str);
}

GPtrArray *trace_arguments_make(SimtRun *run, const SimtFunction *kernel, const char *const *words,
                                uint64_t max_bytes, GError **error)
{
    g_autofree ArgumentSlot *slots = make_slots(kernel);
    if (!assign_words(slots, kernel->n_parameters, words)) {
        explain_parameters(kernel, slots, error);
        return NULL;
    }
    Maker maker = { .run = run, .max_bytes = max_bytes, .bytes_left = max_bytes };
    g_autoptr(GPtrArray) arguments = g_ptr_array_new_with_free_func(g_free);
    for (const ArgumentSlot *slot = slots; slot->word; slot++) {
        void *bytes = g_malloc0(MAX(slot->size, 8));
        g_ptr_array_add(arguments, bytes);
        if (!make_argument(&maker, slot, bytes, error)) {
            g_prefix_error(error, "'%s' does not suit %s: ", slot->word, slot->declared.name);
            return NULL;
        }
    }
    return g_steal_pointer(&arguments);
}
