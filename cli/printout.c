#include "cli/printout.h"

#include "base/error.h"
#include "course/lesson.h"

gboolean printout_parse_variant(const char *text, Variant *variant, GError **error)
{
    guint64 number = 0;
    if (!g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT32, &number, NULL))
        return input_error(error, "--variant takes a whole number from 0 to %u", G_MAXUINT32);
    *variant = (Variant)number;
    return TRUE;
}

gboolean named_question_open(NamedQuestion *asked, const CliArgs *args, const char *variant,
                             GError **error)
{
    Variant number = 0;
    if (variant && !printout_parse_variant(variant, &number, error))
        return FALSE;
    asked->course = variant ? session_load_course(args->course_dir, error) : NULL;
    asked->session = variant ? NULL : session_open(args->course_dir, error);
    Course *course = asked->session ? asked->session->course : asked->course;
    const Item *item = course ? course_item(course, args->arguments[0], error) : NULL;
    if (asked->session)
        number = course_variant(course, workspace_student(asked->session->workspace));
    asked->question = item ? question_draw(item, number, error) : NULL;
    const char *id = args->arguments[1];
    if (!asked->question || !id)
        return asked->question != NULL;
    asked->part = question_part(asked->question, id);
    g_autofree char *known = g_strjoinv(", ", (char **)item->part_ids);
    return asked->part || input_error(error, "%s has no part '%.60s'; %s%s", item->id, id,
                                      *known ? "its parts are " : "it has no parts", known);
}

void named_question_clear(NamedQuestion *asked)
{
    g_clear_pointer(&asked->question, question_free);
    g_clear_pointer(&asked->session, session_free);
    g_clear_pointer(&asked->course, course_free);
}

static void add_text(cJSON *json, const char *key, const char *text)
{
    if (*text)
        cJSON_AddStringToObject(json, key, text);
}

static void add_options(cJSON *json, const Part *part, PrintoutFlags flags)
{
    cJSON *targets = part->kind == PART_MATCH ? cJSON_AddArrayToObject(json, "targets") : NULL;
    for (guint i = 0; targets && i < part->n_sequence; i++)
        cJSON_AddItemToArray(targets, cJSON_CreateString(part_target_text(part, i)));
    cJSON *options = cJSON_AddArrayToObject(json, "options");
    for (guint i = 0; i < part->n_options; i++) {
        cJSON *option = cJSON_CreateObject();
        cJSON_AddItemToArray(options, option);
        add_text(option, "letter", (char[]){ (char)('a' + i), 0 });
        /* A key may tell which option is right. */
        if (!(part->question->item->assessed || flags & PRINTOUT_SEALED) ||
            flags & PRINTOUT_ANSWERS)
            add_text(option, "key", part->options[i].key);
        add_text(option, "text", part_option_text(part, i));
        if (flags & PRINTOUT_ANSWERS)
            add_text(option, "why", part_option_why(part, i));
    }
}

static cJSON *part_json(const Part *part, PrintoutFlags flags)
{
    cJSON *json = cJSON_CreateObject();
    add_text(json, "id", part->id);
    add_text(json, "kind", part_kind_name(part->kind));
    cJSON_AddNumberToObject(json, "points", part->points);
    add_text(json, "prompt", part_prompt(part));
    add_text(json, "instruction", part_instruction(part));
    add_text(json, "unit", part->unit);
    if (part->n_options)
        add_options(json, part, flags);
    cJSON *hints = flags & PRINTOUT_HINTS ? cJSON_AddArrayToObject(json, "hints") : NULL;
    for (guint i = 0; hints && i < part_hint_count(part); i++)
        cJSON_AddItemToArray(hints, cJSON_CreateString(part_hint(part, i)));
    if (flags & PRINTOUT_ANSWERS) {
        add_text(json, "answer", part_answer_text(part));
        add_text(json, "solution", part_solution(part));
    }
    return json;
}

cJSON *printout_of(const Question *question, const Part *only, PrintoutFlags flags)
{
    const Item *item = question->item;
    cJSON *json = cJSON_CreateObject();
    add_text(json, "id", item->id);
    add_text(json, "title", item->title);
    add_text(json, "kind", item->lab ? "lab" : "exercise");
    add_text(json, "unit", item->unit->id);
    cJSON_AddNumberToObject(json, "variant", question->variant);
    add_text(json, "hash", question->hash);
    cJSON_AddNumberToObject(json, "points", item->points);
    cJSON_AddBoolToObject(json, "assessed", item->assessed);
    add_text(json, "prompt", question_prompt(question));
    add_text(json, "code", question_code(question));
    cJSON *hints = flags & PRINTOUT_HINTS && !only ? cJSON_AddArrayToObject(json, "hints") : NULL;
    for (guint i = 0; hints && i < question_hint_count(question); i++)
        cJSON_AddItemToArray(hints, cJSON_CreateString(question_hint(question, i)));
    cJSON *parts = cJSON_AddArrayToObject(json, "parts");
    for (const Part *part = question->parts; part < question->parts + question->n_parts; part++)
        if (!only || part == only)
            cJSON_AddItemToArray(parts, part_json(part, flags));
    if (flags & PRINTOUT_ANSWERS && !only)
        add_text(json, "solution", question_solution(question));
    return json;
}

/* A gap and the Markdown under `key`, if there is any. */
static void write_section(Document *document, const cJSON *printout, const char *key)
{
    if (json_string(printout, key))
        document_markdown(document, json_string(printout, key));
}

static void write_numbered(Document *document, const char *noun, const cJSON *texts)
{
    guint number = 0;
    const cJSON *text = NULL;
    cJSON_ArrayForEach (text, texts)
        document_markdown(document_item(document, INK_PLAIN, "%s %u: ", noun, ++number),
                          text->valuestring);
}

Document *printout_write_part(Document *document, const Part *part)
{
    document_gap(document);
    document_span(document_line(document, INK_BOLD, "%s", part->id), INK_FAINT, "  (%s)",
                  part_instruction(part));
    Document *body = document_indent(document, 2);
    document_markdown(body, part_prompt(part));
    part_write_options(body, part, 0);
    return body;
}

static void write_part(Document *document, const Part *part, const cJSON *json,
                       const cJSON *general_hints)
{
    Document *body = printout_write_part(document, part);
    if (!cJSON_Compare(json_member(json, "hints"), general_hints, TRUE))
        write_numbered(body, "Hint", json_member(json, "hints"));
    if (json_string(json, "typed"))
        document_line(body, INK_PLAIN, "You answered: %s", json_string(json, "typed"));
    if (json_string(json, "measured_text"))
        document_line(body, INK_GOOD, "%s: %s",
                      json_member(json, "predicted") ? "Predicted" : "Measured",
                      json_string(json, "measured_text"));
    if (json_string(json, "times"))
        document_markdown(document_add(body, BLOCK_TEXT), json_string(json, "times"));
    if (json_string(json, "answer"))
        part_write_solution(body, part, "Answer: ", "");
}

void printout_write(Document *document, const Question *question, const cJSON *printout)
{
    const Item *item = question->item;
    document_line(document, INK_BOLD, "%s", item->title);
    document_line(document, INK_FAINT, "%s, variant %u, %g point%s%s", item->id, question->variant,
                  item->points, item->points == 1 ? "" : "s", item->assessed ? ", assessed" : "");
    if (json_string(printout, "lesson")) {
        document_gap(document);
        lesson_write(document, json_string(printout, "lesson"));
        document_heading(document, "The question");
    }
    document_gap(document);
    question_write(document, question);
    document_gap(document);
    if (json_string(printout, "supplied"))
        document_code(document, "cuda", json_string(printout, "supplied"));
    if (json_string(printout, "signature") && !json_member(item->lab, "launcher"))
        document_code(document, "cuda", json_string(printout, "signature"));
    document_gap(document);
    const cJSON *hints = json_member(printout, "hints"), *part = NULL;
    write_numbered(document, "Goal", json_member(printout, "goals"));
    write_numbered(document, "Hint", hints);
    cJSON_ArrayForEach (part, json_member(printout, "parts"))
        write_part(document, question_part(question, json_string(part, "id")), part, hints);
    write_section(document, printout, "solution");
}

void printout_mark(const Part *part, const Mark *mark)
{
    g_autoptr(Document) document = document_new();
    mark_write(document, part, mark, MARK_IN_COMMAND);
    cli_print_document(document);
}
