/* The text, picture and probes of a drawn question, each made when first asked for. */
#include "course/exercise.h"

#include "course/question.h"

#include <math.h>

/* What was made earlier from `source`, which is any address that stands for it; or NULL. */
static gpointer cached(Drawing *drawing, gconstpointer source)
{
    if (!drawing->cache)
        drawing->cache = g_hash_table_new(NULL, NULL);
    return g_hash_table_lookup(drawing->cache, source);
}

/* Takes `text`. */
static const char *keep(Drawing *drawing, gconstpointer source, char *text)
{
    g_hash_table_insert(drawing->cache, (gpointer)source, text);
    return arena_own(&drawing->memory, text, g_free);
}

static const char *render(const Question *question, const Template *template)
{
    Drawing *drawing = question->drawing;
    const char *text = template ? cached(drawing, template) : "";
    return text ? text
                : keep(drawing, template, template_render(template, drawing_evaluate, drawing));
}

static cJSON *render_json(const Question *question, const JsonTemplate *template)
{
    Drawing *drawing = question->drawing;
    cJSON *json = template ? cached(drawing, template) : NULL;
    if (json || !template)
        return json;
    json = json_template_render(template, drawing_evaluate, drawing);
    g_hash_table_insert(drawing->cache, (gpointer) template, json);
    return arena_own(&drawing->memory, json, (GDestroyNotify)cJSON_Delete);
}

const char *question_prompt(const Question *question)
{
    return render(question, question->item->exercise->prompt);
}

const char *question_code(const Question *question)
{
    return render(question, question->item->exercise->code);
}

const char *question_solution(const Question *question)
{
    return render(question, question->item->exercise->solution);
}

guint question_hint_count(const Question *question)
{
    return question->item->exercise->hints.count;
}

const char *question_hint(const Question *question, guint hint)
{
    const Hints *hints = &question->item->exercise->hints;
    return hint < hints->count ? render(question, hints->texts[hint]) : "";
}

guint part_hint_count(const Part *part)
{
    const guint own = part->spec->hints.count;
    return own ? own : question_hint_count(part->question);
}

const char *part_hint(const Part *part, guint hint)
{
    const Hints *hints = &part->spec->hints;
    if (!hints->count)
        return question_hint(part->question, hint);
    return hint < hints->count ? render(part->question, hints->texts[hint]) : "";
}

const char *part_prompt(const Part *part)
{
    return render(part->question, part->spec->prompt);
}

static const OptionSpec *option_spec(const Part *part, guint option)
{
    return &part->spec->options[part->question->drawing->shown[part->index].options[option]];
}

const char *part_option_text(const Part *part, guint option)
{
    return render(part->question, option_spec(part, option)->text);
}

const char *part_option_why(const Part *part, guint option)
{
    return render(part->question, option_spec(part, option)->why);
}

const char *part_target_text(const Part *part, guint target)
{
    const guint place = part->question->drawing->shown[part->index].targets[target];
    return render(part->question, part->spec->targets[place].text);
}

const char *part_mistake_feedback(const Part *part, guint mistake)
{
    return render(part->question, part->spec->mistakes[mistake].feedback);
}

/* The right options in the order to type them. Gives how many there are. */
static guint right_options(const Part *part, guint options[MAX_OPTIONS])
{
    guint count = 0;
    for (; count < part->n_sequence; count++)
        options[count] = part->sequence[count];
    for (guint i = 0; i < part->n_options; i++)
        if (part->options[i].correct)
            options[count++] = i;
    return count;
}

/* Without a solution of its own, a choice is explained by its right options. */
static char *explain_options(const Part *part)
{
    GString *text = g_string_new(NULL);
    guint options[MAX_OPTIONS];
    const guint count = right_options(part, options);
    for (guint i = 0; i < count; i++) {
        g_string_append(text, i ? "\n- " : count > 1 ? "- " : "");
        if (part->kind == PART_MATCH)
            g_string_append_printf(text, "%u: ", i + 1);
        const char *option = part_option_text(part, options[i]);
        g_string_append_printf(text, "**%s**%s %s", option,
                               g_str_has_suffix(option, ".") ? "" : ".",
                               part_option_why(part, options[i]));
    }
    return g_string_free(text, FALSE);
}

const char *part_solution(const Part *part)
{
    if (part->spec->solution || !part->n_options)
        return render(part->question, part->spec->solution);
    const char *text = cached(part->question->drawing, part);
    return text ? text : keep(part->question->drawing, part, explain_options(part));
}

static char *describe_number(const Part *part)
{
    if (part->exact)
        return g_strconcat("a whole number", *part->unit ? " of " : "", part->unit, NULL);
    const char *figures = part->tolerance >= 0.005 ? ", to three significant figures" : "";
    if (g_str_equal(part->unit, "%"))
        return g_strconcat("a percentage", figures, NULL);
    if (g_str_equal(part->unit, "B") || g_str_equal(part->unit, "FLOP"))
        return g_strconcat("a number of ", *part->unit == 'B' ? "bytes" : "FLOPs", figures, NULL);
    return g_strconcat("a number", *part->unit ? " in " : "", part->unit, figures, NULL);
}

static char *describe_formula(const Question *question)
{
    GString *text = g_string_new("a formula that may use ");
    for (guint i = 0; i < question->n_symbols; i++) {
        const char *joint = i + 1 == question->n_symbols ? " and " : ", ";
        g_string_append_printf(text, "%s%s", i ? joint : "", question->symbols[i].name);
    }
    return g_string_free(text, FALSE);
}

const char *part_instruction(const Part *part)
{
    static const char *const for_options[] = {
        [PART_CHOICE] = "one letter",
        [PART_SEVERAL] = "the letters of all that apply",
        [PART_ORDER] = "every letter, in order",
        [PART_MATCH] = "one letter for each numbered line, in order",
    };
    if (part->n_options)
        return for_options[part->kind];
    if (part->kind == PART_WRITTEN && !part->file)
        return "your own words, which your instructor marks";
    const char *text = cached(part->question->drawing, &part->kind);
    if (text)
        return text;
    return keep(part->question->drawing, &part->kind,
                part->kind == PART_NUMBER ? describe_number(part)
                : part->file              ? g_strconcat("the path of your ", part->file, NULL)
                                          : describe_formula(part->question));
}

/* Ungrouped, and with enough figures to be within the part's tolerance. */
static char *write_number(const Part *part)
{
    const double size = fabs(part->answer);
    const gboolean whole = part->answer == round(part->answer) && size < 1e15;
    const char *format = whole || part->tolerance < 1e-5          ? "%.15g"
                         : part->tolerance < 1e-3 || size >= 1000 ? "%.6g"
                                                                  : "%.4g";
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(number, sizeof number, format, part->answer);
    const gboolean joined = !*part->unit || g_str_equal(part->unit, "%");
    return g_strconcat(number, joined ? "" : " ", part->exact && size == 1 ? "" : part->unit, NULL);
}

static char *write_letters(const Part *part)
{
    guint options[MAX_OPTIONS];
    const guint count = right_options(part, options);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < (part->kind == PART_CHOICE ? MIN(count, 1) : count); i++)
        g_string_append_printf(text, "%s%c", i ? ", " : "", 'a' + options[i]);
    return g_string_free(text, FALSE);
}

const char *part_answer_text(const Part *part)
{
    const PartSpec *spec = part->spec;
    if (part->kind == PART_WRITTEN)
        return "(marked by hand)";
    if (part->kind == PART_FORMULA)
        return spec->written ? render(part->question, spec->written)
                             : expr_source(spec->answer->compiled);
    const char *text = cached(part->question->drawing, &part->answer);
    if (text)
        return text;
    return keep(part->question->drawing, &part->answer,
                g_strchomp(part->n_options ? write_letters(part) : write_number(part)));
}

const cJSON *question_picture(const Question *question)
{
    return render_json(question, question->item->exercise->picture);
}

const cJSON *part_probe(const Part *part)
{
    cJSON *probe = render_json(part->question, part->spec->probe);
    if (probe && !json_member(probe, "source") && !json_member(probe, "code") &&
        !json_member(probe, "file"))
        cJSON_AddStringToObject(probe, "source", question_code(part->question));
    return probe;
}

void question_write(Document *document, const Question *question)
{
    document_markdown(document_add(document, BLOCK_TEXT), question_prompt(question));
    if (*question_code(question))
        document_gap(document);
    document_code(document, "cuda", question_code(question));
}

void part_write_options(Document *document, const Part *part, guint chosen)
{
    for (guint i = 0; part->kind == PART_MATCH && i < part->n_sequence; i++)
        document_markdown(document_item(document, INK_BOLD, "  %u. ", i + 1),
                          part_target_text(part, i));
    for (guint i = 0; i < part->n_options; i++) {
        const gboolean is_chosen = (chosen >> i & 1) != 0;
        Document *option = document_item(document, INK_ACCENT | INK_BOLD, "%s %c) ",
                                         is_chosen ? "▸" : " ", 'a' + i);
        option->marks = INK_TAG(i + 1) | (is_chosen ? INK_BOLD : 0);
        document_markdown(option, part_option_text(part, i));
    }
}

void part_write_solution(Document *document, const Part *part, const char *label,
                         const char *working_label)
{
    document_span(document_item(document, INK_ACCENT | INK_BOLD, "%s", label), INK_BOLD, "%s",
                  part_answer_text(part));
    if (*part_solution(part))
        document_markdown(document_text(document, INK_PLAIN, "%s", working_label),
                          part_solution(part));
}
