#include "grader/class/students/submission.h"

#include "base/error.h"

#include <string.h>

/* ---- Whether the id in a submission can be trusted ---- */

enum { MOST_LISTED = 5, MAX_FILES = 5000 };

typedef struct {
    const Roster *roster;
    GHashTable *by_stated_id; /* id -> GPtrArray of Submission */
    gboolean named_by_id;     /* most uploads have their id in their path */
} IdIndex;

static const Upload *first_upload(const Submission *submission)
{
    return submission->uploads->pdata[0];
}

static guint check_files(Submission *submission)
{
    guint problems = 0;
    if (submission->files->len > MAX_FILES) {
        list_add(submission->reviews, "%s has more than the limit of %d files",
                 first_upload(submission)->source, MAX_FILES);
        g_ptr_array_set_size(submission->files, 0);
        return 1;
    }
    for (guint i = 0; i < submission->files->len; i++) {
        const Node *file = submission->files->pdata[i];
        if (!file->problem || ++problems > MOST_LISTED)
            continue;
        g_autofree char *path = node_path(file);
        list_add(submission->reviews, "%s %s", path, file->problem);
    }
    if (problems > MOST_LISTED)
        list_add(submission->reviews, "%u more files were refused", problems - MOST_LISTED);
    return problems;
}

/* A system's own id for the uploader leaves no doubt, and nor does a folder that bears the name of
 * someone on the roster. With a roster, though, the uploader has to be on it. */
static gboolean has_known_uploader(const Submission *submission, const Roster *roster)
{
    const Upload *upload = first_upload(submission);
    if (roster)
        return submission->person && (submission->is_verified || submission->team);
    return upload->lms_name && upload->uploader;
}

static void explain_no_id(Submission *submission, const Roster *roster)
{
    guint answers = 0, kernels = 0, others = 0;
    gboolean has_document = FALSE;
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < submission->files->len; i++) {
        const Node *file = submission->files->pdata[i];
        answers += file->kind == NODE_ANSWERS;
        kernels += file->kind == NODE_KERNEL;
        has_document |= file->has_document;
        if (file->kind == NODE_OTHER && ++others <= MOST_LISTED)
            g_string_append_printf(names, "%s%s", others > 1 ? ", " : "; it holds ",
                                   *node_own_name(file) ? node_own_name(file) : file->name);
    }
    const char *source = first_upload(submission)->source;
    submission->is_bare = answers == 0 && kernels > 0 && has_known_uploader(submission, roster);
    if (answers + kernels == 0 && !(has_document && has_known_uploader(submission, roster)))
        list_add(submission->reviews, "%s has no answers.json and no kernel%s", source, names->str);
    else if (answers + kernels > 0 && !submission->is_accepted && !submission->is_bare)
        list_add(submission->reviews, "%s has no student id%s", source,
                 answers ? "" : ", as it has no answers.json");
}

static void read_stated_id(Submission *submission, const Roster *roster)
{
    const guint problems = check_files(submission);
    const Node *first = NULL;
    for (guint i = 0; i < submission->files->len; i++) {
        const Node *file = submission->files->pdata[i];
        if (file->kind != NODE_ANSWERS || (file->problem && !file->student))
            continue;
        first = first ? first : file;
        if (g_strcmp0(first->student, file->student) == 0)
            continue;
        g_autofree char *one = node_path(first), *other = node_path(file);
        list_add(submission->reviews, "%s and %s have different student ids", one, other);
        break;
    }
    submission->stated_id = first ? first->student : NULL;
    if (!submission->stated_id && problems == 0)
        explain_no_id(submission, roster);
}

static void check_doubled(Submission *submission, const IdIndex *ids)
{
    const GPtrArray *sharing = g_hash_table_lookup(ids->by_stated_id, submission->stated_id);
    const Submission *other = NULL;
    for (guint i = 0; !other && i < sharing->len; i++) {
        const Submission *next = sharing->pdata[i];
        if (next != submission && !(next->team && next->team == submission->team))
            other = next;
    }
    if (!other)
        return;
    /* Nothing shows which of two rows of a sheet is the student's own. */
    const gboolean is_theirs =
        submission->is_verified && !first_upload(other)->top->is_sheet &&
        (submission->person ? person_has_id(submission->person, submission->stated_id)
                            : submission->is_accepted);
    if (!is_theirs && other->is_verified && other->is_accepted && sharing->len == 2 &&
        !g_str_equal(other->student, submission->stated_id))
        return; /* an override gave the other upload to someone else */
    list_add(is_theirs ? submission->notes : submission->reviews,
             "the id '%s' of %s is also in %s%s", submission->stated_id,
             first_upload(submission)->source, first_upload(other)->source,
             sharing->len > 2 ? " and others" : "");
}

static void check_against_roster(Submission *submission, const IdIndex *ids)
{
    const Person *person = submission->person;
    const Upload *upload = first_upload(submission);
    if (person && person_has_id(person, submission->stated_id)) {
        g_free(submission->student);
        submission->student = g_strdup(submission->stated_id);
    } else if (team_member(submission->team, submission->stated_id)) {
        return;
    } else if (person) {
        g_autofree char *own = list_join(person->ids, ", ", G_MAXUINT);
        list_add(submission->is_accepted ? submission->notes : submission->reviews,
                 "the id '%s' in %s is not one of the uploader's (%s)", submission->stated_id,
                 upload->source, own);
    } else if (!g_str_equal(submission->student, submission->stated_id)) {
        list_add(submission->reviews, "the uploader of %s is not on the roster; its id is '%s'",
                 upload->source, submission->stated_id);
    } else if (!roster_by_id(ids->roster, submission->stated_id)) {
        list_add(submission->reviews, "the id '%s' in %s is %s", submission->stated_id,
                 upload->source,
                 g_hash_table_contains(ids->roster->by_id, submission->stated_id)
                     ? "that of several people on the roster"
                     : "not on the roster");
    }
}

/* With no roster, a folder's name is the only hint of who the uploader is. */
static void check_against_path(Submission *submission, const IdIndex *ids)
{
    const Upload *upload = first_upload(submission);
    if (submission->is_accepted || upload->top->is_sheet ||
        upload_is_named_after(upload, submission->stated_id))
        return;
    g_autofree char *stem = node_stem(upload->top);
    const char *uploader = upload->lms_name && upload->lms_name->attempt ? upload->uploader : stem;
    if (uploader && g_hash_table_contains(ids->by_stated_id, uploader))
        list_add(submission->reviews, "%s is named after another student, but its id is '%s'",
                 upload->source, submission->stated_id);
    else if (ids->named_by_id && !upload->lms_name)
        list_add(submission->notes, "%s is not named after its id, '%s'", upload->source,
                 submission->stated_id);
}

/* Two uploads may state two different ids of one person. */
static void check_second_upload(Submission *submission, GPtrArray *submissions,
                                const Roster *roster)
{
    const Person *person = roster_by_id(roster, submission->stated_id);
    if (submission->person || !person || submission->reviews->len > 0)
        return;
    list_add(submission->reviews, "%s is a second upload for %s", first_upload(submission)->source,
             (const char *)person->ids->pdata[0]);
    for (guint i = 0; i < submissions->len; i++) {
        Submission *other = submissions->pdata[i];
        if (other->person == person && !other->is_verified)
            list_add(other->reviews, "%s claims to be theirs too",
                     first_upload(submission)->source);
    }
}

static void index_stated_ids(IdIndex *ids, GPtrArray *submissions)
{
    guint stated = 0, named = 0;
    for (guint i = 0; i < submissions->len; i++) {
        Submission *submission = submissions->pdata[i];
        if (submission->uploads->len > 0)
            read_stated_id(submission, ids->roster);
        if (!submission->stated_id)
            continue;
        if (!g_hash_table_contains(ids->by_stated_id, submission->stated_id))
            g_hash_table_insert(ids->by_stated_id, (gpointer)submission->stated_id,
                                g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(ids->by_stated_id, submission->stated_id), submission);
        stated++;
        named += upload_is_named_after(first_upload(submission), submission->stated_id);
    }
    ids->named_by_id = 2 * named > stated;
}

/* Sets each submission's stated id, and sends to review those with files that could not be read
 * and those whose id is absent, doubled, not the uploader's or not on the roster. */
static void identity_check(GPtrArray *submissions, const Roster *roster)
{
    g_autoptr(GHashTable) by_stated_id =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    IdIndex ids = { roster, by_stated_id, FALSE };
    index_stated_ids(&ids, submissions);
    for (guint i = 0; i < submissions->len; i++) {
        Submission *submission = submissions->pdata[i];
        if (!submission->stated_id)
            continue;
        (roster ? check_against_roster : check_against_path)(submission, &ids);
        const gboolean is_borrowed =
            submission->person && !person_has_id(submission->person, submission->stated_id);
        if (!is_borrowed && !(submission->is_verified && submission->is_accepted))
            check_doubled(submission, &ids);
        if (roster)
            check_second_upload(submission, submissions, roster);
    }
}

/* ---- From uploads to submissions ---- */

enum { MAX_STEM_CHARACTERS = 50 };

typedef struct {
    const Roster *roster;
    GPtrArray *submissions;
    GHashTable *by_person; /* Person -> Submission */
    GHashTable *by_id;     /* id -> the first Submission with it, for those who are no Person */
    GHashTable *attempts;  /* Blackboard uploader -> GPtrArray of Upload */
} Gathering;

const char *submission_packed_for(const Submission *submission)
{
    const char *assignment = NULL;
    for (guint i = 0; i < submission->files->len; i++) {
        const Node *file = submission->files->pdata[i];
        if (file->kind != NODE_ANSWERS || file->is_sheet)
            continue;
        if (!file->assignment || (assignment && !g_str_equal(assignment, file->assignment)))
            return NULL;
        assignment = file->assignment;
    }
    return assignment;
}

GPtrArray *submission_ids(const Submission *submission)
{
    GPtrArray *ids = g_ptr_array_new();
    if (submission->person)
        g_ptr_array_extend(ids, submission->person->ids, NULL, NULL);
    if (!g_ptr_array_find_with_equal_func(ids, submission->student, g_str_equal, NULL))
        g_ptr_array_add(ids, submission->student);
    return ids;
}

static void submission_free(gpointer data)
{
    Submission *submission = data;
    g_ptr_array_unref(submission->uploads);
    g_ptr_array_unref(submission->files);
    g_ptr_array_unref(submission->superseded);
    g_ptr_array_unref(submission->overrides);
    g_ptr_array_unref(submission->reviews);
    g_ptr_array_unref(submission->notes);
    g_free(submission->student);
    g_free(submission->key);
    g_free(submission->file_stem);
    g_free(submission);
}

static Submission *submission_new(Gathering *gathering, const char *student, const char *name)
{
    Submission *submission = g_new0(Submission, 1);
    submission->student = g_strdup(student);
    submission->name = name ? name : "";
    submission->uploads = g_ptr_array_new();
    submission->files = g_ptr_array_new();
    submission->superseded = g_ptr_array_new();
    submission->overrides = g_ptr_array_new();
    submission->reviews = list_new();
    submission->notes = list_new();
    g_ptr_array_add(gathering->submissions, submission);
    return submission;
}

/* Two uploads that only state the same id are joined when one is a row of an answer sheet: a paper
 * quiz beside the labs, or a second quiz. Any other pair might come from two students. */
static gboolean may_join(const Submission *submission, const Upload *upload)
{
    for (guint i = 0; i < submission->uploads->len; i++) {
        const Node *other = ((const Upload *)submission->uploads->pdata[i])->top,
                   *top = upload->top;
        if (top->is_sheet == other->is_sheet && (!top->is_sheet || top->parent == other->parent))
            return FALSE;
    }
    return TRUE;
}

static Submission *submission_for(Gathering *gathering, const Ownership *ownership)
{
    const Upload *upload = ownership->upload;
    if (ownership->person)
        return g_hash_table_lookup(gathering->by_person, ownership->person);
    const char *id = ownership->owner ? ownership->owner : upload_stated_id(upload);
    const Person *named = gathering->roster ? roster_by_id(gathering->roster, id) : NULL;
    Submission *submission = named ? g_hash_table_lookup(gathering->by_person, named)
                             : id  ? g_hash_table_lookup(gathering->by_id, id)
                                   : NULL;
    if (submission && !ownership->is_unlisted &&
        (may_join(submission, upload) || (ownership->owner && submission->is_accepted)))
        return submission;

    g_autofree char *stem = upload->top->is_sheet ? NULL : node_stem(upload->top);
    const char *known_as = upload->uploader ? upload->uploader : stem ? stem : upload->source;
    Submission *added =
        submission_new(gathering, id && !ownership->is_unlisted ? id : known_as, upload->person);
    if (id && !submission)
        g_hash_table_insert(gathering->by_id, (gpointer)id, added);
    return added;
}

/* Its name may say whose it is, but that says nothing about whose the other uploads are. */
static gboolean is_lone_document(const Upload *upload)
{
    return upload->top->kind == NODE_OTHER && !upload->top->lms_name;
}

static void add_upload(Gathering *gathering, const Ownership *ownership)
{
    Submission *submission = submission_for(gathering, ownership);
    Upload *upload = ownership->upload;
    g_ptr_array_add(submission->uploads, upload);
    g_ptr_array_extend(submission->files, upload->files, NULL, NULL);
    submission->is_verified |= (ownership->person || ownership->owner) && !is_lone_document(upload);
    submission->is_accepted |= ownership->is_accepted;
    if (!*submission->name && upload->person)
        submission->name = upload->person;
    if (ownership->team && !submission->team)
        list_add(submission->notes, "marked on the work of the group '%s'", ownership->team->name);
    submission->team = ownership->team ? ownership->team : submission->team;
    if (submission->uploads->len == 1 && submission->person && submission->person->note)
        list_add(submission->notes, "%s", submission->person->note);
    const GPtrArray *attempts =
        upload->lms_name ? g_hash_table_lookup(gathering->attempts, upload->lms_name->uploader)
                         : NULL;
    if (!attempts || attempts->len < 2)
        return;
    list_add(submission->notes, "made %u attempts; the last, of %s, was marked", attempts->len,
             upload->lms_name->attempt);
    for (guint i = 0; i < attempts->len; i++)
        if (attempts->pdata[i] != upload)
            g_ptr_array_extend(submission->superseded, ((Upload *)attempts->pdata[i])->files, NULL,
                               NULL);
}

/* Sets aside all but each student's last Blackboard attempt, and lists them all by uploader. */
static GHashTable *last_attempts(GArray *owners)
{
    g_autoptr(GHashTable) last = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTable *attempts =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < owners->len; i++) {
        Ownership *ownership = &g_array_index(owners, Ownership, i);
        const LmsName *lms_name = ownership->upload->lms_name;
        if (!lms_name || !lms_name->attempt || ownership->is_set_aside)
            continue;
        Ownership *other = g_hash_table_lookup(last, lms_name->uploader);
        const gboolean later =
            !other || strcmp(lms_name->attempt, other->upload->lms_name->attempt) > 0;
        if (other)
            (later ? other : ownership)->is_set_aside = TRUE;
        if (later)
            g_hash_table_insert(last, lms_name->uploader, ownership);
        if (!other)
            g_hash_table_insert(attempts, lms_name->uploader, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(attempts, lms_name->uploader), ownership->upload);
    }
    return attempts;
}

/* Gives a group's upload to each member who has none of their own. */
static void share_with_team(Gathering *gathering, const Ownership *ownership, GHashTable *uploaders)
{
    for (guint i = 0; i < ownership->team->members->len; i++) {
        Ownership share = *ownership;
        share.person = ownership->team->members->pdata[i];
        if (share.person == ownership->person || !g_hash_table_contains(uploaders, share.person))
            add_upload(gathering, &share);
    }
}

/* Known uploaders go first, so that an upload which only states their id never takes their row.
 * A lone document goes last, since it must not keep its author's zip from the row either. */
static guint turn_of(const Ownership *ownership)
{
    if (is_lone_document(ownership->upload))
        return 2;
    return ownership->person || ownership->owner || ownership->team ? 0 : 1;
}

static void add_uploads(Gathering *gathering, const GArray *owners)
{
    g_autoptr(GHashTable) uploaders = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < owners->len; i++) {
        const Ownership *ownership = &g_array_index(owners, Ownership, i);
        if (ownership->team && !ownership->is_set_aside && turn_of(ownership) == 0)
            g_hash_table_add(uploaders, (gpointer)ownership->person);
    }
    for (guint turn = 0; turn <= 2; turn++) {
        for (guint i = 0; i < owners->len; i++) {
            const Ownership *ownership = &g_array_index(owners, Ownership, i);
            if (ownership->is_set_aside || turn_of(ownership) != turn)
                continue;
            if (ownership->team)
                share_with_team(gathering, ownership, uploaders);
            else
                add_upload(gathering, ownership);
        }
    }
}

static const char *first_source(const Submission *submission)
{
    return submission->uploads->len ? ((const Upload *)submission->uploads->pdata[0])->source : "";
}

static int compare_submissions(gconstpointer first, gconstpointer second)
{
    const Submission *a = *(Submission *const *)first, *b = *(Submission *const *)second;
    const int by_id = strcmp(a->student, b->student), by_roster = !a->person - !b->person;
    return by_id ? by_id : by_roster ? by_roster : strcmp(first_source(a), first_source(b));
}

/* A file name made of letters and digits in any alphabet, and a few signs. It cannot start with a
 * dot or a hyphen. */
static char *safe_stem(const char *student)
{
    GString *stem = g_string_new(NULL);
    const char *p = student;
    for (guint n = 0; *p && n < MAX_STEM_CHARACTERS; n++, p = g_utf8_next_char(p)) {
        const gunichar c = g_utf8_get_char(p);
        const gboolean is_sign = n > 0 && c < 128 && strchr("@.+-", (int)c);
        g_string_append_unichar(stem,
                                g_unichar_isalnum(c) || g_unichar_ismark(c) || is_sign ? c : '_');
    }
    return g_string_free(stem, FALSE);
}

/* `base`, or `base~2` and so on when that is taken. */
static char *unique(GHashTable *taken, const char *base)
{
    const guint count = GPOINTER_TO_UINT(g_hash_table_lookup(taken, base)) + 1;
    g_hash_table_insert(taken, g_strdup(base), GUINT_TO_POINTER(count));
    return count == 1 ? g_strdup(base) : g_strdup_printf("%s~%u", base, count);
}

char *student_file_stem(GHashTable *taken, const char *student)
{
    g_autofree char *stem = safe_stem(student);
    return unique(taken, stem);
}

static void name_submissions(GPtrArray *submissions)
{
    g_autoptr(GHashTable) keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) stems = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_ptr_array_sort(submissions, compare_submissions);
    for (guint i = 0; i < submissions->len; i++) {
        Submission *submission = submissions->pdata[i];
        submission->key = unique(keys, submission->person ? submission->person->ids->pdata[0]
                                                          : submission->student);
        submission->file_stem = student_file_stem(stems, submission->student);
    }
}

/* Every id that an override may call a submission by; NULL for one that several share. */
static GHashTable *index_submissions(const GPtrArray *submissions)
{
    GHashTable *index = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < submissions->len; i++) {
        Submission *submission = submissions->pdata[i];
        g_autoptr(GPtrArray) ids = submission_ids(submission);
        for (guint n = 0; n < ids->len; n++) {
            gpointer other = NULL;
            const gboolean shared =
                g_hash_table_lookup_extended(index, ids->pdata[n], NULL, &other) &&
                other != submission;
            g_hash_table_insert(index, ids->pdata[n], shared ? NULL : submission);
        }
    }
    return index;
}

static gboolean add_override(Submission *submission, Override *override, GError **error)
{
    const Override *earlier =
        overrides_find(submission->overrides, override->kind, override->item, override->part);
    if (earlier && override->kind != OVERRIDE_ADJUST && override->kind != OVERRIDE_IGNORE &&
        override->kind != OVERRIDE_COMMENT && !earlier->student == !override->student &&
        !g_str_equal(earlier->value, override->value))
        return input_error(error, "%s contradicts %s", override->place, earlier->place);
    g_ptr_array_add(submission->overrides, override);
    return TRUE;
}

static gboolean hand_out_overrides(const GPtrArray *submissions, const GPtrArray *overrides,
                                   GError **error)
{
    g_autoptr(GHashTable) index = index_submissions(submissions);
    for (int personal = 0; personal <= 1; personal++) {
        for (guint i = 0; i < overrides->len; i++) {
            Override *override = overrides->pdata[i];
            if (override->kind == OVERRIDE_OWNER || override->kind == OVERRIDE_USE ||
                (override->student != NULL) != personal)
                continue;
            for (guint n = 0; !personal && n < submissions->len; n++)
                if (!add_override(submissions->pdata[n], override, error))
                    return FALSE;
            Submission *submission =
                personal ? g_hash_table_lookup(index, override->student) : NULL;
            if (personal && !submission)
                return input_error(error, "%s: %s '%s'", override->place,
                                   g_hash_table_contains(index, override->student)
                                       ? "settle with `owner` or `use` which upload is that of"
                                       : "nobody on the roster or in the download has the id",
                                   override->student);
            if (personal && !add_override(submission, override, error))
                return FALSE;
        }
    }
    return TRUE;
}

GPtrArray *submissions_gather(const GPtrArray *uploads, const Roster *roster,
                              const GPtrArray *overrides, GError **error)
{
    g_autoptr(GArray) owners = owners_settle(uploads, roster, overrides, error);
    if (!owners)
        return NULL;
    g_autoptr(GPtrArray) submissions = g_ptr_array_new_with_free_func(submission_free);
    g_autoptr(GHashTable) by_person = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) attempts = last_attempts(owners);
    Gathering gathering = { roster, submissions, by_person, by_id, attempts };
    for (guint i = 0; roster && i < roster->people->len; i++) {
        Person *person = roster->people->pdata[i];
        Submission *submission = submission_new(&gathering, person->ids->pdata[0], person->name);
        submission->person = person;
        g_hash_table_insert(by_person, person, submission);
    }
    add_uploads(&gathering, owners);
    identity_check(submissions, roster);
    name_submissions(submissions);
    return hand_out_overrides(submissions, overrides, error) ? g_steal_pointer(&submissions) : NULL;
}
