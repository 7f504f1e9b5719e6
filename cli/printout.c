#include "cli/printout.h"

#include "base/error.h"
#include "cli/cli.h"
#include "tui/widgets/markdown.h"

enum { PRINTOUT_WIDTH = 80 };

gboolean printout_parse_variant(const char *text, Variant *variant, GError **error)
{
    guint64 number = 0;
    if (!g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT32, &number, NULL))
        return input_error(error, "--variant takes a whole number from 0 to %u", G_MAXUINT32);
    *variant = (Variant)number;
    return TRUE;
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
        if (!part->question->item->assessed || flags & PRINTOUT_ANSWERS)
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

void printout_markdown(const char *mark, const char *text)
{
    if (!text)
        return;
    g_autoptr(Doc) doc = doc_new(PRINTOUT_WIDTH);
    markdown_item(doc, 0, mark, text);
    g_autofree char *plain = doc_plain(doc);
    cli_print("%s", plain);
}

static void print_paragraph(const char *mark, const char *text)
{
    if (text)
        cli_print("\n");
    printout_markdown(mark, text);
}

/* Unfolded, so that it can be pasted into a file. */
static void print_code(const char *code)
{
    g_auto(GStrv) lines = g_strsplit(code ? code : "", "\n", -1);
    for (char **line = lines; *line; line++)
        cli_print("%s%s%s\n", line == lines ? "\n" : "", **line ? "    " : "", *line);
}

static void print_numbered(const char *before, const char *after, const cJSON *texts)
{
    guint number = 0;
    const cJSON *text = NULL;
    cJSON_ArrayForEach (text, texts) {
        g_autofree char *mark = g_strdup_printf("%s%u%s", before, ++number, after);
        printout_markdown(mark, text->valuestring);
    }
}

static void print_part(const cJSON *part, const cJSON *general_hints)
{
    cli_print_styled(STYLE_BOLD, "\n%s", json_string(part, "id"));
    cli_print_styled(STYLE_DIM, "  (%s)\n", json_string(part, "instruction"));
    printout_markdown("  ", json_string(part, "prompt"));
    print_numbered("    ", ". ", json_member(part, "targets"));
    const cJSON *option = NULL;
    cJSON_ArrayForEach (option, json_member(part, "options")) {
        g_autofree char *mark = g_strdup_printf("    %s) ", json_string(option, "letter"));
        printout_markdown(mark, json_string(option, "text"));
    }
    if (!cJSON_Compare(json_member(part, "hints"), general_hints, TRUE))
        print_numbered("  Hint ", ": ", json_member(part, "hints"));
    if (json_string(part, "typed"))
        cli_print("  You answered: %s\n", json_string(part, "typed"));
    if (json_string(part, "measured_text"))
        cli_print_styled(STYLE_GOOD, "  Measured: %s\n", json_string(part, "measured_text"));
    if (json_string(part, "answer"))
        cli_print_styled(STYLE_GOOD, "  Answer: %s\n", json_string(part, "answer"));
    printout_markdown("  ", json_string(part, "solution"));
}

void printout_print(const cJSON *printout)
{
    const double points = json_number(printout, "points", 0);
    cli_print_styled(STYLE_BOLD, "%s\n", json_string(printout, "title"));
    cli_print_styled(STYLE_DIM, "%s, variant %.0f, %g point%s%s\n", json_string(printout, "id"),
                     json_number(printout, "variant", 0), points, points == 1 ? "" : "s",
                     cJSON_IsTrue(json_member(printout, "assessed")) ? ", assessed" : "");
    print_paragraph("", json_string(printout, "lesson"));
    if (json_string(printout, "lesson"))
        cli_print_styled(STYLE_BOLD, "\nThe question\n");
    print_paragraph("", json_string(printout, "prompt"));
    print_code(json_string(printout, "code"));
    print_code(json_string(printout, "signature"));
    const cJSON *goals = json_member(printout, "goals"), *hints = json_member(printout, "hints");
    if (cJSON_GetArraySize(goals) || cJSON_GetArraySize(hints))
        cli_print("\n");
    print_numbered("Goal ", ": ", goals);
    print_numbered("Hint ", ": ", hints);
    const cJSON *part = NULL;
    cJSON_ArrayForEach (part, json_member(printout, "parts"))
        print_part(part, hints);
    print_paragraph("", json_string(printout, "solution"));
}

void printout_opening(const Question *question)
{
    printout_markdown("", question_prompt(question));
    print_code(question_code(question));
}

void printout_part(const Part *part)
{
    g_autoptr(cJSON) json = part_json(part, 0);
    print_part(json, NULL);
}
