#include "grader/class/identity.h"

enum { MOST_LISTED = 5 };

typedef struct {
    const Roster *roster;
    GHashTable *claimants; /* id -> GPtrArray of Entrant */
    gboolean named_by_id;  /* most uploads have their id in their path */
} Class;

static const Upload *first_upload(const Entrant *entrant)
{
    return entrant->uploads->pdata[0];
}

static guint check_files(Entrant *entrant)
{
    guint problems = 0;
    for (guint i = 0; i < entrant->files->len; i++) {
        const Node *file = entrant->files->pdata[i];
        if (!file->problem || ++problems > MOST_LISTED)
            continue;
        g_autofree char *path = node_path(file);
        list_add(entrant->reviews, "%s %s", path, file->problem);
    }
    if (problems > MOST_LISTED)
        list_add(entrant->reviews, "%u more files were refused", problems - MOST_LISTED);
    return problems;
}

static void explain_no_id(Entrant *entrant)
{
    guint answers = 0, kernels = 0, others = 0;
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < entrant->files->len; i++) {
        const Node *file = entrant->files->pdata[i];
        answers += file->kind == NODE_ANSWERS;
        kernels += file->kind == NODE_KERNEL;
        if (file->kind == NODE_OTHER && ++others <= MOST_LISTED)
            g_string_append_printf(names, "%s%s", others > 1 ? ", " : "; it holds ",
                                   file->stamp && *file->stamp->own_name ? file->stamp->own_name
                                                                         : file->name);
    }
    const char *source = first_upload(entrant)->source;
    if (answers + kernels == 0)
        list_add(entrant->reviews, "%s has no answers.json and no kernel%s", source, names->str);
    else if (!entrant->is_accepted)
        list_add(entrant->reviews, "%s has no student id%s", source,
                 answers ? "" : ", as it has no answers.json");
}

static void read_claim(Entrant *entrant)
{
    const guint problems = check_files(entrant);
    const Node *first = NULL;
    for (guint i = 0; i < entrant->files->len; i++) {
        const Node *file = entrant->files->pdata[i];
        if (file->kind != NODE_ANSWERS || (file->problem && !file->student))
            continue;
        first = first ? first : file;
        if (g_strcmp0(first->student, file->student) == 0)
            continue;
        g_autofree char *one = node_path(first), *other = node_path(file);
        list_add(entrant->reviews, "%s and %s have different student ids", one, other);
        break;
    }
    entrant->claim = first ? first->student : NULL;
    if (!entrant->claim && problems == 0)
        explain_no_id(entrant);
}

static void check_doubled(Entrant *entrant, const Class *class)
{
    const GPtrArray *claimants = g_hash_table_lookup(class->claimants, entrant->claim);
    if (claimants->len < 2)
        return;
    const Entrant *other = claimants->pdata[claimants->pdata[0] == entrant];
    /* Nothing shows which of two rows of a sheet is the student's own. */
    const gboolean is_theirs =
        entrant->is_verified && !first_upload(other)->top->is_sheet &&
        (entrant->person ? person_has_id(entrant->person, entrant->claim) : entrant->is_accepted);
    if (!is_theirs && other->is_verified && other->is_accepted && claimants->len == 2 &&
        !g_str_equal(other->student, entrant->claim))
        return; /* an override gave the other upload to someone else */
    list_add(is_theirs ? entrant->notes : entrant->reviews, "the id '%s' of %s is also in %s%s",
             entrant->claim, first_upload(entrant)->source, first_upload(other)->source,
             claimants->len > 2 ? " and others" : "");
}

static void check_against_roster(Entrant *entrant, const Class *class)
{
    const Person *person = entrant->person;
    const Upload *upload = first_upload(entrant);
    if (person && person_has_id(person, entrant->claim)) {
        g_free(entrant->student);
        entrant->student = g_strdup(entrant->claim);
    } else if (person) {
        g_autoptr(GString) ids = g_string_new(NULL);
        for (guint i = 0; i < person->ids->len; i++)
            g_string_append_printf(ids, "%s%s", i ? ", " : "", (char *)person->ids->pdata[i]);
        list_add(entrant->is_accepted ? entrant->notes : entrant->reviews,
                 "the id '%s' in %s is not one of the uploader's (%s)", entrant->claim,
                 upload->source, ids->str);
    } else if (!g_str_equal(entrant->student, entrant->claim)) {
        list_add(entrant->reviews, "the uploader of %s is not on the roster; its id is '%s'",
                 upload->source, entrant->claim);
    } else if (!roster_by_id(class->roster, entrant->claim)) {
        list_add(entrant->reviews, "the id '%s' in %s is %s", entrant->claim, upload->source,
                 g_hash_table_contains(class->roster->by_id, entrant->claim)
                     ? "that of several people on the roster"
                     : "not on the roster");
    }
}

/* With no roster, a folder's name is the only hint of who the uploader is. */
static void check_against_path(Entrant *entrant, const Class *class)
{
    const Upload *upload = first_upload(entrant);
    if (entrant->is_accepted || upload->top->is_sheet ||
        upload_is_named_after(upload, entrant->claim))
        return;
    g_autofree char *stem = node_stem(upload->top);
    const char *uploader = upload->stamp && upload->stamp->attempt ? upload->uploader : stem;
    if (uploader && g_hash_table_contains(class->claimants, uploader))
        list_add(entrant->reviews, "%s is named after another student, but its id is '%s'",
                 upload->source, entrant->claim);
    else if (class->named_by_id && !upload->stamp)
        list_add(entrant->notes, "%s is not named after its id, '%s'", upload->source,
                 entrant->claim);
}

/* Two uploads can claim one person by two of that person's ids. */
static void check_second_claim(Entrant *entrant, GPtrArray *entrants, const Roster *roster)
{
    const Person *person = roster_by_id(roster, entrant->claim);
    if (entrant->person || !person || entrant->reviews->len > 0)
        return;
    list_add(entrant->reviews, "%s is a second upload for %s", first_upload(entrant)->source,
             (const char *)person->ids->pdata[0]);
    for (guint i = 0; i < entrants->len; i++) {
        Entrant *other = entrants->pdata[i];
        if (other->person == person && !other->is_verified)
            list_add(other->reviews, "%s claims to be theirs too", first_upload(entrant)->source);
    }
}

static void index_claims(Class *class, GPtrArray *entrants)
{
    guint claims = 0, named = 0;
    for (guint i = 0; i < entrants->len; i++) {
        Entrant *entrant = entrants->pdata[i];
        if (entrant->uploads->len > 0)
            read_claim(entrant);
        if (!entrant->claim)
            continue;
        if (!g_hash_table_contains(class->claimants, entrant->claim))
            g_hash_table_insert(class->claimants, (gpointer)entrant->claim, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(class->claimants, entrant->claim), entrant);
        claims++;
        named += upload_is_named_after(first_upload(entrant), entrant->claim);
    }
    class->named_by_id = 2 * named > claims;
}

void identity_check(GPtrArray *entrants, const Roster *roster)
{
    g_autoptr(GHashTable) claimants =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    Class class = { roster, claimants, FALSE };
    index_claims(&class, entrants);
    for (guint i = 0; i < entrants->len; i++) {
        Entrant *entrant = entrants->pdata[i];
        if (!entrant->claim)
            continue;
        (roster ? check_against_roster : check_against_path)(entrant, &class);
        const gboolean is_borrowed =
            entrant->person && !person_has_id(entrant->person, entrant->claim);
        if (!is_borrowed && !(entrant->is_verified && entrant->is_accepted))
            check_doubled(entrant, &class);
        if (roster)
            check_second_claim(entrant, entrants, roster);
    }
}
