/* Reads the parts of an exercise. */
#include "course/exercise.h"

#include "expr/unit.h"

#include <math.h>
#include <string.h>

enum { MAX_ROWS = 32, MAX_ENTRIES = 64, MAX_EXPANDED_BYTES = 1 << 20 };

#define COMMON_KEYS "id kind prompt points hints solution "

static const char *const kind_names[] = { "number", "formula", "choice",  "several",
                                          "order",  "match",   "written", NULL };

static const struct {
    const char *keys, *option_keys;
} kinds[] = {
    [PART_NUMBER] = { COMMON_KEYS "answer unit exact whole tolerance at mistakes probe each",
                      NULL },
    [PART_FORMULA] = { COMMON_KEYS "answer written unit mistakes each", NULL },
    [PART_CHOICE] = { COMMON_KEYS "options show shuffle at probe each",
                      "key text why when correct" },
    [PART_SEVERAL] = { COMMON_KEYS "options show shuffle at probe each",
                       "key text why when correct" },
    [PART_ORDER] = { COMMON_KEYS "options show each", "key text why when" },
    [PART_MATCH] = { COMMON_KEYS "options targets show shuffle each", "key text why" },
    [PART_WRITTEN] = { WRITTEN_PART_KEYS " each", NULL },
};

typedef struct {
    Exercise *exercise;
    const SlotNames *text_scope;
    SlotNames scope; /* for this part's expressions: it ends before the part itself */
    PartSpec *spec;
} PartReader;

const char *part_kind_name(PartKind kind)
{
    return kind_names[kind];
}

static const PartSpec *part_in_slot(const Exercise *exercise, guint slot)
{
    const guint first = exercise_first_part(exercise);
    return slot >= first ? &exercise->parts[slot - first] : NULL;
}

static void add_input(PartReader *reader, const Field *field, guint input)
{
    Part *part = &reader->spec->blank;
    for (guint i = 0; i < part->n_inputs; i++)
        if (reader->spec->inputs[i] == input)
            return;
    if (part->n_inputs == MAX_INPUTS)
        field_fail(field, "a part may build on at most %d earlier parts", MAX_INPUTS);
    else
        reader->spec->inputs[part->n_inputs++] = input;
}

/* An expression of this part. Where it `decides` the answer, the earlier parts that it names
 * become inputs for follow-through. */
static const CourseExpr *read_expr(PartReader *reader, const Field *field, gboolean decides)
{
    const CourseExpr *expr = course_expr_read(field, &reader->scope);
    const gboolean has_point = reader->spec->blank.kind == PART_FORMULA || reader->spec->at;
    for (guint i = 0; expr && i < expr->n_uses; i++) {
        const guint slot = expr->uses[i];
        if (slot < exercise_first_symbol(reader->exercise))
            continue;
        const PartSpec *earlier = part_in_slot(reader->exercise, slot);
        const char *name = reader->scope.names[slot];
        if (earlier && earlier->blank.kind > PART_FORMULA)
            field_fail(field, "the part %s is not a number or a formula", name);
        else if (!has_point && (!earlier || earlier->blank.kind == PART_FORMULA))
            field_fail(field, "%s has no value here; give the symbols values under \"at\"", name);
        else if (earlier && decides)
            add_input(reader, field, earlier->blank.index);
    }
    return expr;
}

static const CourseExpr *read_optional(PartReader *reader, const Field *object, const char *key,
                                       gboolean decides)
{
    const Field field = field_member(object, key);
    return field.json ? read_expr(reader, &field, decides) : NULL;
}

/* A condition or a symbol's value, which may use parameters and derived values only. */
static const CourseExpr *read_given(PartReader *reader, const Field *field)
{
    SlotNames given = reader->scope;
    given.count = exercise_first_symbol(reader->exercise);
    return course_expr_read(field, &given);
}

static const CourseExpr *read_when(PartReader *reader, const Field *object)
{
    const Field when = field_member(object, "when");
    return when.json ? read_given(reader, &when) : NULL;
}

static void read_point(PartReader *reader, const Field *part)
{
    const Exercise *exercise = reader->exercise;
    const Field at = field_member(part, "at");
    if (!field_map(&at, exercise->n_symbols))
        return;
    const CourseExpr **exprs = FIELD_NEW(part, const CourseExpr *, exercise->n_symbols);
    for (guint i = 0; i < exercise->n_symbols; i++) {
        const Field value = field_member(&at, exercise->symbols[i].name);
        exprs[i] = read_given(reader, &value);
    }
    reader->spec->at = exprs;
}

static void read_mistakes(PartReader *reader, const Field *part)
{
    const Field list = field_member(part, "mistakes");
    reader->spec->blank.n_mistakes = field_array(&list, 0, MAX_MISTAKES);
    MistakeSpec *mistakes = FIELD_NEW(part, MistakeSpec, reader->spec->blank.n_mistakes);
    FIELD_EACH (entry, &list) {
        field_object(&entry, "id value when feedback");
        const Field value = field_member(&entry, "value");
        MistakeSpec *mistake = &mistakes[entry.index];
        mistake->id = member_id(&entry, "id");
        mistake->value = read_expr(reader, &value, FALSE);
        mistake->when = read_when(reader, &entry);
        mistake->feedback =
            member_template(&entry, "feedback", reader->text_scope, TEMPLATE_LINE, TRUE);
    }
    reader->spec->mistakes = mistakes;
}

static void read_unit(Part *blank, const Field *part)
{
    const Field field = field_member(part, "unit");
    g_autoptr(GError) error = NULL;
    MeasureUnit unit = { 0 };
    blank->unit = member_text(part, "unit", "");
    if (!unit_parse(blank->unit, &unit, &error))
        field_fail(&field, "%s", error->message);
    blank->exact = member_flag(part, "exact", FALSE);
    const gboolean counted = g_str_equal(blank->unit, "B") || g_str_equal(blank->unit, "FLOP");
    blank->whole = member_flag(part, "whole", blank->exact || counted);
    blank->tolerance =
        blank->exact ? 0 : member_number(part, "tolerance", blank->tolerance, 0, 0.5);
}

/* A formula's answer is shown as the author wrote it. If it uses names other than symbols, which a
 * student cannot type, the author must give a "written" form. */
static void read_written(PartReader *reader, const Field *part)
{
    const Exercise *exercise = reader->exercise;
    const CourseExpr *answer = reader->spec->answer;
    const Field written = field_member(part, "written");
    reader->spec->written = template_read(&written, reader->text_scope, TEMPLATE_CODE);
    if (!exercise->n_symbols)
        field_fail(part, "a formula needs the exercise to have \"symbols\"");
    for (guint i = 0; answer && !written.json && i < answer->n_uses; i++)
        if (answer->uses[i] < exercise_first_symbol(exercise) ||
            part_in_slot(exercise, answer->uses[i]))
            field_fail(&written, "is needed, as a student cannot type the name %s",
                       reader->scope.names[answer->uses[i]]);
}

static void read_answer(PartReader *reader, const Field *part)
{
    const Field answer = field_member(part, "answer");
    read_unit(&reader->spec->blank, part);
    reader->spec->answer = read_expr(reader, &answer, TRUE);
    if (reader->spec->blank.kind == PART_FORMULA)
        read_written(reader, part);
    read_mistakes(reader, part);
}

/* Only a number can be measured. A probe that compares times can go with a choice too. */
static void read_probe(PartReader *reader, const Field *part)
{
    const Field probe = field_member(part, "probe");
    if (probe.json && reader->spec->blank.kind != PART_NUMBER &&
        !json_member(probe.json, "compare"))
        field_fail(&probe, "needs \"compare\", since this part has no number to measure");
    reader->spec->probe = json_template_read(&probe, reader->text_scope);
    reader->spec->blank.has_probe = reader->spec->probe != NULL;
}

static guint find_option(const OptionSpec *options, guint count, const char *key)
{
    guint index = 0;
    while (index < count && !g_str_equal(options[index].key, key))
        index++;
    return index;
}

static OptionSpec read_option(PartReader *reader, const Field *entry)
{
    field_object(entry, kinds[reader->spec->blank.kind].option_keys);
    const Field key = field_member(entry, "key");
    OptionSpec option = { .key = field_as_id(&key) };
    if (strlen(option.key) == 1 && g_ascii_isalpha(option.key[0]))
        field_fail(&key, "a key of one letter would be taken for an option's letter");
    option.seed = seed_of_text(option.key);
    option.correct = read_optional(reader, entry, "correct", TRUE);
    option.when = read_when(reader, entry);
    option.text = member_template(entry, "text", reader->text_scope, TEMPLATE_LINE, TRUE);
    option.why = member_template(entry, "why", reader->text_scope, TEMPLATE_LINE, FALSE);
    return option;
}

static void read_targets(PartReader *reader, const Field *part)
{
    PartSpec *spec = reader->spec;
    const Field list = field_member(part, "targets");
    spec->n_targets = field_array(&list, 2, spec->show ? MAX_POOL : MAX_OPTIONS);
    TargetSpec *targets = FIELD_NEW(part, TargetSpec, spec->n_targets);
    FIELD_EACH (entry, &list) {
        field_object(&entry, "text answer");
        const Field answer = field_member(&entry, "answer");
        TargetSpec *target = &targets[entry.index];
        target->text = member_template(&entry, "text", reader->text_scope, TEMPLATE_LINE, TRUE);
        target->option = find_option(spec->options, spec->n_options, field_as_id(&answer));
        if (target->option == spec->n_options)
            field_fail(&answer, "must be the key of one of the options");
    }
    spec->targets = targets;
}

static void read_options(PartReader *reader, const Field *part)
{
    PartSpec *spec = reader->spec;
    const gboolean match = spec->blank.kind == PART_MATCH;
    const Field list = field_member(part, "options");
    spec->show = member_number(part, "show", 0, 2, MAX_OPTIONS);
    spec->shuffle = member_flag(part, "shuffle", TRUE);
    const guint count = field_array(&list, 2, spec->show && !match ? MAX_POOL : MAX_OPTIONS);
    OptionSpec *options = FIELD_NEW(part, OptionSpec, count);
    FIELD_EACH (entry, &list) {
        options[entry.index] = read_option(reader, &entry);
        if (find_option(options, entry.index, options[entry.index].key) < entry.index)
            field_fail(&entry, "another option has this key");
        spec->n_options++;
    }
    spec->options = options;
    if (match)
        read_targets(reader, part);
}

static Criterion read_criterion(const Field *entry, const Criterion *earlier)
{
    static const char *const taken[] = { "full", "none", "accept", "comment", NULL };
    field_object(entry, "id text points");
    const Field id = field_member(entry, "id");
    const Criterion criterion = { field_as_id(&id), member_text(entry, "text", NULL),
                                  member_number(entry, "points", NAN, -1e6, 1e6) };
    if (!g_ascii_isalpha(*criterion.id) || g_strv_contains(taken, criterion.id))
        field_fail(&id, "must start with a letter, and not be full, none, accept or comment");
    for (guint i = 0; i < entry->index; i++)
        if (g_str_equal(earlier[i].id, criterion.id))
            field_fail(&id, "another line of the rubric has this id");
    return criterion;
}

/* Unless the part has points of its own, it is worth what its rubric can give. */
static void read_rubric(Part *blank, const Field *part)
{
    const Field list = field_member(part, "rubric"), file = field_member(part, "file");
    Criterion *rubric = FIELD_NEW(part, Criterion, field_array(&list, 0, MAX_CRITERIA));
    double most = 0;
    FIELD_EACH (entry, &list) {
        rubric[blank->n_criteria++] = read_criterion(&entry, rubric);
        most += MAX(rubric[entry.index].share, 0);
    }
    if (list.json && most == 0)
        field_fail(&list, "needs a line that gives points");
    if (list.json && !json_member(part->json, "points"))
        blank->points = most;
    for (guint i = 0; most > 0 && i < blank->n_criteria; i++)
        rubric[i].share /= most;
    blank->rubric = rubric;
    blank->file = file.json ? field_as_text(&file) : NULL;
    if (blank->file && (!g_regex_match_simple("^\\w[\\w -]*\\.[A-Za-z0-9]+$", blank->file, 0, 0) ||
                        g_regex_match_simple("\\.(cu|json|zip|tar|tgz|7z|rar)$", blank->file,
                                             G_REGEX_CASELESS, 0)))
        field_fail(&file, "must be the name of a document, such as report.pdf");
}

static void read_part(PartReader *reader, const Field *part)
{
    PartSpec *spec = reader->spec;
    field_object(part, kinds[spec->blank.kind].keys);
    spec->blank.points = member_number(part, "points", 1, 0, 1e6);
    read_point(reader, part);
    if (spec->blank.kind <= PART_FORMULA)
        read_answer(reader, part);
    else if (spec->blank.kind == PART_WRITTEN)
        read_rubric(&spec->blank, part);
    else
        read_options(reader, part);
    read_probe(reader, part);
    spec->prompt = member_template(part, "prompt", reader->text_scope, TEMPLATE_PROSE, TRUE);
    spec->solution = member_template(part, "solution", reader->text_scope, TEMPLATE_PROSE, FALSE);
    spec->hints = hints_read(part, reader->text_scope);
}

/* ---- Parts written once and repeated: "each": [{"T": 16}, {"T": 32}] fills in $T ---- */

typedef struct {
    const Field *row;
    gsize bytes; /* written so far, for all parts */
} Filling;

static void append_value(GString *out, Filling *filling, const char *name)
{
    const Field value = field_member(filling->row, name);
    g_autofree char *text = cJSON_IsNumber(value.json)
                                ? expr_value_format(expr_number(value.json->valuedouble))
                                : g_strdup(field_as_text(&value));
    g_string_append(out, text);
    filling->bytes += strlen(text);
    if (filling->bytes > MAX_EXPANDED_BYTES)
        field_fail(filling->row, "the repeated parts pass the limit of 1 MiB");
}

static void fill_string(cJSON *string, Filling *filling)
{
    g_autoptr(GString) out = g_string_new(NULL);
    for (const char *at = string->valuestring; *at; at++) {
        const gsize length = *at == '$' ? strspn(at + 1, G_CSET_A_2_Z) : 0;
        if (!length) {
            g_string_append_c(out, *at);
            continue;
        }
        g_autofree char *name = g_strndup(at + 1, length);
        append_value(out, filling, name);
        at += length;
    }
    cJSON_SetValuestring(string, out->str);
}

static void fill(cJSON *json, Filling *filling)
{
    if (cJSON_IsString(json) && strchr(json->valuestring, '$'))
        fill_string(json, filling);
    for (cJSON *child = json->child; child; child = child->next)
        fill(child, filling);
}

static void add_filled(cJSON *list, const cJSON *part, Filling *filling)
{
    cJSON *copy = cJSON_Duplicate(part, TRUE);
    if (cJSON_IsObject(copy))
        cJSON_DeleteItemFromObjectCaseSensitive(copy, "each");
    fill(copy, filling);
    cJSON_AddItemToArray(list, copy);
}

/* An entry is one part with "each", or a group: {"each": [...], "parts": [...]}. */
static void add_repeated(cJSON *list, const Field *entry, Filling *filling)
{
    const Field rows = field_member(entry, "each");
    const Field group = field_member(entry, "parts");
    field_array(&rows, 1, MAX_ROWS);
    if (group.json && field_object(entry, "each parts"))
        field_array(&group, 1, MAX_ENTRIES);
    FIELD_EACH (row, &rows) {
        field_map(&row, MAX_ROWS);
        filling->row = &row;
        if (!group.json)
            add_filled(list, entry->json, filling);
        FIELD_EACH (part, &group)
            add_filled(list, part.json, filling);
    }
    filling->row = NULL;
}

/* The list of parts with every repetition written out. */
static Field repeat_expand(const Field *parts)
{
    cJSON *list =
        arena_own(&parts->reader->memory, cJSON_CreateArray(), (GDestroyNotify)cJSON_Delete);
    Filling filling = { 0 };
    field_array(parts, 0, MAX_ENTRIES);
    FIELD_EACH (entry, parts) {
        if (field_member(&entry, "each").json)
            add_repeated(list, &entry, &filling);
        else
            cJSON_AddItemReferenceToArray(list, (cJSON *)entry.json);
    }
    Field expanded = *parts;
    expanded.json = list;
    return expanded;
}

/* ---- The list of parts ---- */

/* In expressions, a part goes by its id with _ for -. */
static void declare_part(Exercise *exercise, const Field *part, double tolerance)
{
    PartSpec *spec = &exercise->parts[part->index];
    field_map(part, G_MAXUINT);
    const Field id = field_member(part, "id");
    spec->blank = (Part){ .id = field_as_id(&id),
                          .index = part->index,
                          .unit = "",
                          .spec = spec,
                          .symbols = exercise->symbols,
                          .n_symbols = exercise->n_symbols,
                          .assessed = exercise->item.assessed };
    spec->blank.kind = member_choice(part, "kind", kind_names, PART_NUMBER);
    spec->blank.tolerance = tolerance;
    spec->seed = seed_of_text(spec->blank.id);
    char *name = arena_text(&exercise->reader.memory, spec->blank.id);
    spec->slot = scope_declare(&exercise->scope, &id, g_strdelimit(name, "-", '_'));
}

static SlotNames scope_for_text(const Exercise *exercise)
{
    SlotNames scope = exercise->scope;
    for (guint slot = exercise_first_symbol(exercise); slot < scope.count; slot++) {
        const PartSpec *part = part_in_slot(exercise, slot);
        if (!part || part->blank.kind != PART_NUMBER)
            scope.names[slot] = "";
    }
    return scope;
}

void parts_read(Exercise *exercise, const Field *parts, double tolerance, SlotNames *text_scope)
{
    const Field list = repeat_expand(parts);
    const guint count = field_array(&list, 0, MAX_PARTS);
    const char **ids = FIELD_NEW(parts, const char *, count + 1);
    exercise->parts = FIELD_NEW(parts, PartSpec, count);
    exercise->item.n_parts = count;
    exercise->item.part_ids = ids;
    FIELD_EACH (part, &list) {
        declare_part(exercise, &part, tolerance);
        ids[part.index] = exercise->parts[part.index].blank.id;
    }
    if (field_failed(parts))
        return;
    *text_scope = scope_for_text(exercise);
    FIELD_EACH (part, &list) {
        PartReader reader = { exercise, text_scope, exercise->scope, &exercise->parts[part.index] };
        reader.scope.count = reader.spec->slot;
        read_part(&reader, &part);
        exercise->item.n_written += reader.spec->blank.kind == PART_WRITTEN;
    }
}
