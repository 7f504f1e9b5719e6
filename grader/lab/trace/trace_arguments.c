#include "grader/lab/trace/trace_arguments.h"

#include "base/error.h"
#include "grader/lab/launcher.h"
#include "grader/lab/problem/random.h"
#include "grader/lab/problem/recipe.h"
#include "grader/lab/spec/shape.h"

#include <math.h>
#include <string.h>

typedef struct {
    const char *name;
    uint64_t address, count;
    uint32_t element_size;
} MadeBuffer;

typedef struct {
    SimtRun *run;
    uint64_t random_state, max_bytes, bytes_left;
    GArray *buffers; /* MadeBuffer */
} Maker;

typedef struct {
    PtxSourceName declared;
    uint32_t size;
    const char *word;
} ArgumentSlot;

static bool read_number(const char *text, double *value)
{
    char *end;
    *value = g_ascii_strtod(text, &end);
    if (g_str_equal(text, "true") || g_str_equal(text, "false")) {
        *value = *text == 't';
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
        if (!read_number(g_strstrip(items[i]), &values[i])) {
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

/* The type of a buffer whose word names none, and how many of those make an element. An element of
 * another type, such as a struct, is filled with floats, or else with bytes. */
static uint32_t declared_type(const PtxSourceName *declared, ElementType *type)
{
    const uint32_t components =
        declared->type_name ? element_vector_parse(declared->type_name, type) : 0;
    if (components)
        return components;
    *type = declared->element_size % 4 ? ELEMENT_BYTE : ELEMENT_FLOAT;
    return MAX(declared->element_size / element_size(*type), 1);
}

/* offset: ("+" ELEMENTS)?. Moves `*text` past it, and gives the address. */
static gboolean read_offset(const MadeBuffer *buffer, const char **text, uint64_t *address,
                            GError **error)
{
    *text += strspn(*text, " ");
    char *end = (char *)*text;
    const uint64_t offset = **text == '+' ? g_ascii_strtoull(*text + 1, &end, 10) : 0;
    if (end == *text + 1 || offset > buffer->count)
        return input_error(error, "after + give a number of elements from 0 to %" G_GUINT64_FORMAT,
                           buffer->count);
    *text = end;
    *address = buffer->address + offset * buffer->element_size;
    return TRUE;
}

/* reference: NAME offset, where NAME is another argument's buffer */
static gboolean make_reference(const Maker *maker, const char *word, uint64_t *address,
                               GError **error)
{
    const size_t length = strcspn(word, " +");
    for (guint i = 0; i < maker->buffers->len; i++) {
        const MadeBuffer *buffer = &g_array_index(maker->buffers, MadeBuffer, i);
        const char *rest = word + length;
        if (strlen(buffer->name) == length && g_str_has_prefix(word, buffer->name))
            return read_offset(buffer, &rest, address, error) &&
                   (!*rest ||
                    input_error(error, "write a place in another buffer as %s+16", buffer->name));
    }
    return input_error(error, "it needs a buffer, such as [1024], or the name of another one");
}

/* buffer: [TYPE] "[" SIZES "]" offset ["=" CONTENTS] */
static gboolean make_buffer(Maker *maker, const PtxSourceName *declared, const char *word,
                            uint64_t *address, GError **error)
{
    g_auto(GStrv) parts = g_strsplit_set(word, "[]", 3);
    const char *rest = g_strv_length(parts) == 3 ? parts[2] : "?";
    const char *contents = rest + strspn(rest, " +0123456789");
    if (*contents && *contents != '=')
        return input_error(error, "write a buffer as float[1024], float[1024]=0 or float[1024]+4");
    ElementType type = ELEMENT_FLOAT;
    const uint32_t width = *g_strstrip(parts[0]) ? element_vector_parse(parts[0], &type)
                                                 : declared_type(declared, &type);
    if (!width)
        return input_error(error, "the types are float, int, double, half, bf16, unsigned, byte "
                                  "and long, and vectors such as float4");
    uint32_t sizes[3] = { 1, 1, 1 };
    guint64 length = 0; /* of a plain array, which may have more elements than a matrix has rows */
    const bool is_plain = g_ascii_string_to_unsigned(parts[1], 10, 1, G_MAXUINT64, &length, NULL);
    const uint32_t n_sizes = is_plain ? 1 : sizes_parse(parts[1], sizes, 3, error);
    length = is_plain ? length : sizes[0];
    if (n_sizes == 0)
        return FALSE;
    if ((double)length * sizes[1] * sizes[2] * width * element_size(type) >
        (double)maker->bytes_left)
        return input_error(error, "the buffers may take %d MiB together",
                           (int)(maker->max_bytes >> 20));

    const uint64_t count = length * sizes[1] * sizes[2] * width;
    const char *how = *contents ? contents + 1 : "random";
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
    const MadeBuffer made = { buffer.name, simt_run_add_buffer(maker->run, &buffer), count / width,
                              buffer.element_size };
    g_array_append_val(maker->buffers, made);
    return read_offset(&made, &rest, address, error) &&
           (rest == contents || input_error(error, "write an offset as float[1024]+4"));
}

/* A type that is no ElementType, such as short or an enum, is an integer of some size. */
static ElementType number_type(const PtxSourceName *declared)
{
    ElementType type = ELEMENT_LONG;
    parameter_type(declared, &type);
    return type;
}

/* Writes a number or an address of `size` bytes at `value`. */
static gboolean make_value(Maker *maker, const PtxSourceName *declared, const char *word,
                           uint8_t *value, uint32_t size, GError **error)
{
    uint64_t bits = 0;
    double number;
    if (declared->indirections) {
        if (!g_str_equal(word, "null") &&
            !(strchr(word, '[') ? make_buffer(maker, declared, word, &bits, error)
                                : make_reference(maker, word, &bits, error)))
            return FALSE;
    } else if (!read_number(word, &number)) {
        return input_error(error, strchr(word, '[') ? "it needs a number, not a buffer"
                                                    : "it needs a number");
    } else if (element_is_integer(number_type(declared)) && number != floor(number)) {
        return input_error(error, "it needs a whole number");
    } else {
        g_autofree void *typed = g_malloc0(sizeof bits);
        element_set(number_type(declared), typed, 0, number);
        memcpy(&bits, typed, sizeof bits);
    }
    memcpy(value, &bits, MIN(size, sizeof bits));
    return TRUE;
}

/* struct: "{" VALUE (";" VALUE)* "}". Inner braces mean nothing, and fields left out are zero. */
static gboolean make_struct(Maker *maker, const ArgumentSlot *slot, uint8_t *bytes, GError **error)
{
    g_autofree char *inside = g_strdelimit(g_strdup(slot->word), "{}", ' ');
    g_auto(GStrv) words = g_strsplit_set(inside, strpbrk(inside, ";=") ? ";" : ",", -1);
    const PtxSourceName *whole = &slot->declared;
    for (guint i = 0; words[i] && (*g_strstrip(words[i]) || words[i + 1]); i++) {
        if (i >= whole->n_fields ||
            (uint64_t)whole->fields[i].offset + whole->fields[i].size > slot->size)
            return input_error(error, "it has %u field%s", i, i == 1 ? "" : "s");
        const PtxLocal *field = &whole->fields[i];
        PtxSourceName declared = field->source;
        g_autofree char *name =
            g_strdup_printf("%s.%s", whole->name, declared.name ? declared.name : "field");
        declared.name = g_intern_string(name);
        if (!make_value(maker, &declared, words[i], bytes + field->offset, field->size, error)) {
            g_prefix_error(error, "for %s ", name);
            return FALSE;
        }
    }
    return TRUE;
}

/* A word that would do. With several sizes each is 32, so that a matrix fits its buffer. */
static void append_example(GString *text, const PtxSourceName *declared, bool has_one_size)
{
    ElementType type = number_type(declared);
    for (uint32_t i = 0; i < declared->n_fields; i++) {
        g_string_append_c(text, i ? ';' : '{');
        append_example(text, &declared->fields[i].source, false);
    }
    if (declared->n_fields)
        g_string_append_c(text, '}');
    else if (declared->indirections)
        g_string_append_printf(text, "%s[1024]",
                               parameter_type(declared, &type) ? element_type_name(type) : "");
    else if (!element_is_integer(type))
        g_string_append(text, "1.0");
    else if (type == ELEMENT_BYTE || !parameter_type(declared, &type))
        g_string_append(text, "1");
    else
        g_string_append(text, has_one_size ? "1024" : "32");
}

static gboolean make_argument(Maker *maker, const ArgumentSlot *slot, uint8_t *bytes,
                              GError **error)
{
    if (*slot->word == '{' && (slot->declared.n_fields || slot->word[1] == '}'))
        return make_struct(maker, slot, bytes, error);
    if (slot->declared.n_fields == 0)
        return make_value(maker, &slot->declared, slot->word, bytes, slot->size, error);
    if (slot->declared.n_fields == 1)
        return make_struct(maker, slot, bytes, error);
    g_autoptr(GString) example = g_string_new(NULL);
    append_example(example, &slot->declared, false);
    return input_error(error, "it is a struct: give its fields, as in '%s'", example->str);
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
    const ArgumentSlot *end = slots + kernel->n_parameters;
    guint sizes = 0;
    for (const ArgumentSlot *slot = slots; slot < end; slot++)
        sizes += !slot->declared.indirections && slot->size >= 4 &&
                 element_is_integer(number_type(&slot->declared));
    for (const ArgumentSlot *slot = slots; slot < end; slot++) {
        const char *quote = slot->declared.indirections || slot->declared.n_fields ? "'" : "";
        g_string_append_printf(example, " --arg %s%s=", quote, slot->declared.name);
        append_example(example, &slot->declared, sizes == 1);
        g_string_append(example, quote);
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
    g_autoptr(GArray) buffers = g_array_new(FALSE, FALSE, sizeof(MadeBuffer));
    Maker maker = {
        .run = run, .max_bytes = max_bytes, .bytes_left = max_bytes, .buffers = buffers
    };
    g_autoptr(GPtrArray) arguments = g_ptr_array_new_with_free_func(g_free);
    for (const ArgumentSlot *slot = slots; slot->word; slot++)
        g_ptr_array_add(arguments, g_malloc0(MAX(slot->size, 8)));
    /* Buffers come first, since another argument may point into one. */
    for (int makes_buffer = 1; makes_buffer >= 0; makes_buffer--)
        for (const ArgumentSlot *slot = slots; slot->word; slot++)
            if ((strchr(slot->word, '[') != NULL) == makes_buffer &&
                !make_argument(&maker, slot, arguments->pdata[slot - slots], error)) {
                g_prefix_error(error, "'%s' does not suit %s: ", slot->word, slot->declared.name);
                return NULL;
            }
    return g_steal_pointer(&arguments);
}
