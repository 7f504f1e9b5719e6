/* A lab's named variants: making them from any provided kernel, and comparing them. */
#include "grader/lab/check.h"

#include "grader/study/runs.h"
#include "toolchain/gather.h"
#include "tui/app/app.h"
#include "tui/screens/screens.h"
#include "workspace/labfiles.h"

#include <errno.h>
#include <glib/gstdio.h>

enum { DO_OPEN, DO_NEW, DO_USE, DO_DELETE, DO_RUN, DO_DOWN, DO_UP };
enum { LABEL_COLUMNS = 20, RUN_COLUMNS = 15 };

typedef struct {
    char *variant;     /* NULL for the lab's own file */
    char *id, *source; /* `source` is NULL if the file cannot be read */
} Entry;

typedef struct {
    View view;
    const Item *item;
    const Lab *lab;
    GArray *entries;
    int selected;
    GPtrArray *origins; /* the texts that a new variant may start from */
    guint origin;
} Variants;

static Entry *entry_at(const Variants *variants, int index)
{
    return &g_array_index(variants->entries, Entry, index);
}

static const cJSON *entry_run(const Variants *variants, int index)
{
    const Entry *entry = entry_at(variants, index);
    return entry->source ? runs_last(variants->view.app->study, entry->id, entry->source) : NULL;
}

static void run_next(View *view, Report *finished);

static void on_profiled(View *view, Profile *profile, G_GNUC_UNUSED const Scoreboard *board)
{
    profile_free(profile);
    run_next(view, NULL);
}

/* Every verdict comes before any time. */
static void run_next(View *view, Report *finished)
{
    const Variants *variants = (Variants *)view;
    g_clear_pointer(&finished, report_free);
    for (int i = 0; i < (int)variants->entries->len; i++)
        if (entry_run(variants, i))
            runs_offer_as_best(view->app->study, variants->item->id, entry_at(variants, i)->id);
    for (int i = 0; i < (int)variants->entries->len; i++) {
        const Entry *entry = entry_at(variants, i);
        if (entry->source && !entry_run(variants, i)) {
            task_check(view, variants->lab, entry->id, entry->source, entry->id, run_next);
            return;
        }
    }
    for (int i = 0; i < (int)variants->entries->len; i++) {
        const Entry *entry = entry_at(variants, i);
        if (run_is_right(entry_run(variants, i)) && !run_was_profiled(entry_run(variants, i))) {
            task_profile(view, variants->item, entry->id, entry->source, on_profiled);
            return;
        }
    }
}

static void clear_entry(gpointer data)
{
    Entry *entry = data;
    g_free(entry->variant);
    g_free(entry->id);
    g_free(entry->source);
}

/* Returns whether the file's text is new to this screen. */
static gboolean add_entry(Variants *variants, const GArray *before, const char *variant)
{
    g_autofree char *path =
        labfile_path(study_workspace(variants->view.app->study), variants->item->id, variant);
    const Entry entry = { g_strdup(variant), runs_file_id(variants->item->id, variant),
                          gather_read(path, NULL) };
    const guint place = variants->entries->len;
    g_array_append_val(variants->entries, entry);
    return !before || place >= before->len ||
           g_strcmp0(g_array_index(before, Entry, place).source, entry.source) != 0;
}

static void variants_refresh(View *view)
{
    Variants *variants = (Variants *)view;
    g_autoptr(GArray) before = variants->entries;
    variants->entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    g_array_set_clear_func(variants->entries, clear_entry);
    g_auto(GStrv) names = labfile_variants(study_workspace(view->app->study), variants->item->id);
    gboolean changed = add_entry(variants, before, NULL);
    for (char **name = names; *name; name++)
        changed |= add_entry(variants, before, *name);
    variants->selected = MIN(variants->selected, (int)variants->entries->len - 1);
    if (changed)
        run_next(view, NULL);
}

static gboolean name_entered(View *view, const char *name, GError **error)
{
    Variants *variants = (Variants *)view;
    g_autofree char *path =
        labfile_add_variant(study_workspace(view->app->study), variants->item->id, name,
                            variants->origins->pdata[variants->origin], error);
    if (!path)
        return FALSE;
    variants_refresh(view);
    for (int i = 0; i < (int)variants->entries->len; i++)
        variants->selected =
            g_strcmp0(entry_at(variants, i)->variant, name) == 0 ? i : variants->selected;
    return TRUE;
}

static void origin_chosen(View *view, guint choice)
{
    ((Variants *)view)->origin = choice;
    prompt_open(view, "New variant", "Name it, in letters, digits and hyphens: `tile-16`.", NULL,
                name_entered);
}

static void add_origin(Variants *variants, GPtrArray *labels, const char *source, const char *label,
                       const char *name)
{
    if (!source)
        return;
    g_ptr_array_add(variants->origins, g_strdup(source));
    g_ptr_array_add(labels, g_strconcat(label, name, NULL));
}

static void ask_origin(Variants *variants)
{
    Study *study = variants->view.app->study;
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *signature = lab_signature(variants->lab);
    const Entry *selected = entry_at(variants, variants->selected);
    g_ptr_array_set_size(variants->origins, 0);
    add_origin(variants, labels, selected->source, "Your ", selected->id);
    add_origin(variants, labels, variants->lab->starter, "The starter", "");
    for (const char *const *id = study_course(study)->item_ids; *id; id++) {
        const Item *item = course_item(study_course(study), *id, NULL);
        const Lab *lab = item && item->lab && !item->assessed ? study_lab(study, item, NULL) : NULL;
        g_autofree char *theirs = lab ? lab_signature(lab) : NULL;
        if (lab && g_str_equal(theirs, signature) &&
            g_str_equal(lab->supplied, variants->lab->supplied))
            add_origin(variants, labels, lab->solution, "The provided ", item->id);
    }
    g_ptr_array_add(labels, NULL);
    if (variants->origins->len)
        menu_open(&variants->view, "Copy which kernel?", NULL, (const char *const *)labels->pdata,
                  origin_chosen);
}

static void hand_in_selected(Variants *variants)
{
    App *app = variants->view.app;
    const Entry *entry = entry_at(variants, variants->selected);
    g_autoptr(GError) error = NULL;
    g_autofree char *backup = NULL;
    g_autoptr(GArray) files = gather_files(entry->source);
    g_autofree char *without_headers =
        g_strndup(entry->source, g_array_index(files, GatheredFile, 0).end);
    if (labfile_reset(study_workspace(app->study), variants->item->id, without_headers, &backup,
                      &error))
        app_notice(app, INK_GOOD, "%s.cu is now a copy of %s.%s%s", variants->item->id,
                   entry->variant, backup ? " The old one is kept as " : "", backup ? backup : "");
    else
        app_fail(app, error);
    variants_refresh(&variants->view);
}

/* The file moves to a fresh name among the backups. */
static void delete_selected(Variants *variants)
{
    App *app = variants->view.app;
    const Workspace *workspace = study_workspace(app->study);
    const Entry *entry = entry_at(variants, variants->selected);
    g_autofree char *path = labfile_path(workspace, variants->item->id, entry->variant);
    g_autofree char *folder =
        g_build_filename(workspace_folder(workspace), "labs", "backups", NULL);
    g_autofree char *backup = g_strdup_printf("%s/%s.XXXXXX.cu", folder, entry->id);
    const int place = g_mkdir_with_parents(folder, 0777) == 0 ? g_mkstemp(backup) : -1;
    if (place >= 0 && g_close(place, NULL) && g_rename(path, backup) == 0)
        app_notice(app, INK_GOOD, "Deleted %s. It is kept as %s", entry->variant, backup);
    else
        app_notice(app, INK_BAD, "✗ %s was not deleted: %s", path, g_strerror(errno));
    job_cancel(&variants->view);
    variants_refresh(&variants->view);
    run_next(&variants->view, NULL);
}

static void variants_update(View *view, int action)
{
    Variants *variants = (Variants *)view;
    const int count = (int)variants->entries->len;
    if (action == DO_DOWN || action == DO_UP)
        variants->selected = (variants->selected + (action == DO_DOWN ? 1 : count - 1)) % count;
    else if (action == DO_NEW)
        ask_origin(variants);
    else if (action == DO_USE)
        hand_in_selected(variants);
    else if (action == DO_DELETE)
        delete_selected(variants);
    else if (action == DO_RUN)
        run_next(view, NULL);
    else if (variants->selected == 0)
        view_close(view);
    else
        lab_screen_open(view->app, variants->item, entry_at(variants, variants->selected)->variant);
}

static gboolean any_not_run(const Variants *variants)
{
    for (int i = 0; i < (int)variants->entries->len; i++)
        if (entry_at(variants, i)->source && !entry_run(variants, i))
            return TRUE;
    return FALSE;
}

static gboolean variants_offers(const View *view, int action)
{
    const Variants *variants = (const Variants *)view;
    if (action == DO_RUN)
        return !view->job && any_not_run(variants);
    if (action == DO_DELETE)
        return variants->selected > 0;
    return action != DO_USE ||
           (variants->selected > 0 && entry_at(variants, variants->selected)->source);
}

static void variants_click(View *view, int tag)
{
    Variants *variants = (Variants *)view;
    if (variants->selected == tag - 1)
        variants_update(view, DO_OPEN);
    variants->selected = MIN(tag, (int)variants->entries->len) - 1;
}

/* Compares the lab's own file with as many variants as fit, including the selected one. */
static void add_comparison(const Variants *variants, Page *page)
{
    const int count = (int)variants->entries->len;
    const int others = MIN(MAX((page->width - LABEL_COLUMNS) / RUN_COLUMNS - 1, 1), count - 1);
    const int first = MAX(variants->selected - others + 1, 1);
    g_autofree NamedRun *runs = g_new(NamedRun, others + 1);
    runs[0] = (NamedRun){ "yours", entry_run(variants, 0) };
    for (int i = 0; i < others; i++)
        runs[i + 1] =
            (NamedRun){ entry_at(variants, first + i)->variant, entry_run(variants, first + i) };
    page_gap(page);
    g_autoptr(Document) table = document_new();
    compare_write(table, runs, (guint)others + 1, TRUE,
                  report_hidden_figures(variants->item->course, variants->lab));
    page_add(page, table);
}

static void variants_layout(View *view, int width, int height)
{
    const Variants *variants = (Variants *)view;
    Page *page = pane_begin(&view->panes[0], (Rect){ 1, 1, width - 1, height - 1 });
    for (int i = 0; i < (int)variants->entries->len; i++) {
        const Entry *entry = entry_at(variants, i);
        Rich *line = page_line(page);
        rich_addf(line, INK_PLAIN, "%s %s.cu", i == variants->selected ? "▸" : " ", entry->id);
        rich_fit(line, MAX(rich_width(line) + 1, 40));
        rich_addf(line, run_passed(entry_run(variants, i)) ? INK_GOOD : INK_WARN, "%-20s",
                  entry->source ? run_verdict_words(entry_run(variants, i)) : "cannot be read");
        rich_addf(line, INK_FAINT, "%-16s", i ? "" : "is handed in");
        rich_mark(line, 0, INK_TAG(i + 1));
        if (i == variants->selected)
            rich_select(line);
    }
    if (variants->entries->len == 1)
        page_text(page, INK_FAINT,
                  "  Press n to copy a kernel, change it, and see the two side by side.");
    add_comparison(variants, page);
}

static void variants_clear(View *view)
{
    g_array_unref(((Variants *)view)->entries);
    g_ptr_array_unref(((Variants *)view)->origins);
}

static const Binding variants_keys[] = {
    { "n", DO_NEW, "copy your kernel or a provided one as a new variant", "new", NULL },
    { "Enter e", DO_OPEN, "open it, to edit and run", "open", NULL },
    { "u", DO_USE, "make it the one that is handed in, keeping a backup", "hand this in", NULL },
    { "D Del", DO_DELETE, "delete it, keeping a backup", "delete", NULL },
    { "r", DO_RUN, "run those that have not been run", "run", NULL },
    { "Down j", DO_DOWN, "down", NULL, NULL },
    { "Up k", DO_UP, "up", NULL, NULL },
};

static const ViewOps variants_ops = {
    .about =
        "Variants are yours to experiment with, and are never handed in. They are files beside "
        "the lab's own.",
    VIEW_KEYS(variants_keys),
    .update = variants_update,
    .offers = variants_offers,
    .click = variants_click,
    .refresh = variants_refresh,
    .layout = variants_layout,
    .clear = variants_clear,
};

void variants_open(App *app, const Item *item)
{
    Variants *variants = view_open(app, &variants_ops, sizeof *variants, NULL);
    view_set_title(&variants->view, "%s › Variants", item->title);
    variants->item = item;
    variants->lab = study_lab(app->study, item, NULL);
    variants->origins = g_ptr_array_new_with_free_func(g_free);
    variants_refresh(&variants->view);
}
