#include "grader/class/download/names.h"

#include <string.h>

enum { MAX_LMS_NAME_BYTES = 1024 };

static const struct {
    Lms lms;
    enum { ON_FILES, ON_FOLDERS_TOO, ON_KNOWN_USERS } use;
    const char *pattern;
} lms_patterns[] = {
    /* The students who are in no group hand in together, as "Default group", which has no id. */
    { LMS_MOODLE, ON_FOLDERS_TOO,
      "^(?<person>.*?)(?:_(?<id>\\d+))?_assignsubmission_[a-z]+(?:_(?<own>.*))?$" },
    { LMS_BLACKBOARD, ON_FILES,
      "^(?<id>.+?_.+?)_attempt_(?<attempt>\\d{4}(?:-\\d\\d){5})(?:\\.txt|_(?<own>.+))$" },
    { LMS_CANVAS, ON_FILES,
      "^(?<late>LATE_)?(?<id>anon_[A-Za-z0-9]+)_(?:\\d+_(?<own>.+)|(?:text|link)\\.html)$" },
    { LMS_CANVAS, ON_KNOWN_USERS,
      "^(?<person>(?:(?!_\\d+_)[^ .])*_\\d+)_(?<id>[1-9]\\d*)_"
      "(?:[1-9]\\d*_(?<own>.+)|(?:text|link)\\.html)$" },
    { LMS_CANVAS, ON_FILES,
      "^(?<person>[^ .]*?)_(?<late>(?i:late)_)?(?<id>[1-9]\\d*)_"
      "(?:[1-9]\\d*_(?<own>.+)|(?:text|link)\\.html)$" },
};

static const GRegex *lms_regex(gsize index)
{
    static GRegex *compiled[G_N_ELEMENTS(lms_patterns)];
    if (g_once_init_enter(&compiled[index]))
        g_once_init_leave(&compiled[index],
                          g_regex_new(lms_patterns[index].pattern, G_REGEX_DOTALL, 0, NULL));
    return compiled[index];
}

static char *captured(const GMatchInfo *match, const char *group)
{
    g_autofree char *text = g_match_info_fetch_named(match, group);
    return text && *text ? g_steal_pointer(&text) : NULL;
}

LmsName *lms_name_read(const char *name, gboolean is_folder, GHashTable *users)
{
    if (!strchr(name, '_') || strlen(name) > MAX_LMS_NAME_BYTES)
        return NULL;
    for (gsize i = 0; i < G_N_ELEMENTS(lms_patterns); i++) {
        g_autoptr(GMatchInfo) match = NULL;
        if ((is_folder && lms_patterns[i].use != ON_FOLDERS_TOO) ||
            !g_regex_match(lms_regex(i), name, 0, &match))
            continue;
        g_autofree char *id = captured(match, "id");
        if (lms_patterns[i].use == ON_KNOWN_USERS && !(users && g_hash_table_contains(users, id)))
            continue;
        g_autofree char *late = captured(match, "late"), *own = captured(match, "own");
        LmsName *lms_name = g_new0(LmsName, 1);
        lms_name->lms = lms_patterns[i].lms;
        lms_name->person = captured(match, "person");
        lms_name->uploader = g_strdup(id ? id : lms_name->person ? lms_name->person : "?");
        lms_name->attempt = captured(match, "attempt");
        lms_name->late = late != NULL;
        lms_name->own_name = g_strdup(own ? own : "");
        return lms_name;
    }
    return NULL;
}

void lms_name_free(LmsName *lms_name)
{
    if (!lms_name)
        return;
    g_free(lms_name->uploader);
    g_free(lms_name->person);
    g_free(lms_name->attempt);
    g_free(lms_name->own_name);
    g_free(lms_name);
}

static gboolean is_one_of(const char *name, const char *const *names)
{
    for (; *names; names++)
        if (g_ascii_strcasecmp(name, *names) == 0)
            return TRUE;
    return FALSE;
}

gboolean name_is_clutter(const char *name)
{
    static const char *const clutter[] = {
        ".git", ".hg",   ".svn",         ".warptutor",  "__MACOSX",      "Thumbs.db", "desktop.ini",
        "venv", ".venv", "node_modules", "__pycache__", "progress.json", NULL
    };
    return g_str_has_prefix(name, "._") || is_one_of(name, clutter);
}

gboolean name_is_generic(const char *name)
{
    static const char *const generic[] = { "labs",   "lab",     "kernels", "src", "source",
                                           "code",   "cuda",    "build",   "doc", "docs",
                                           "images", "include", NULL };
    return is_one_of(name, generic);
}

/* The length of the first of `suffixes` that ends `name`, or 0. */
static gsize suffix_length(const char *name, const char *const *suffixes)
{
    const gsize length = strlen(name);
    for (; *suffixes; suffixes++) {
        const gsize size = strlen(*suffixes);
        if (length >= size && g_ascii_strcasecmp(name + length - size, *suffixes) == 0)
            return size;
    }
    return 0;
}

gboolean name_is_backup(const char *name)
{
    static const char *const suffixes[] = { "~", ".cu.bak", ".cu.orig", ".cu.old", NULL };
    return name[0] == '.' || suffix_length(name, suffixes) ||
           g_ascii_strcasecmp(name, "backups") == 0;
}

static const char *const header_suffixes[] = { ".cuh", ".h",   ".hh",  ".hpp", ".hxx", ".inc",
                                               ".inl", ".ipp", ".tpp", ".def", NULL };
static const char *const code_suffixes[] = { ".c", ".cpp", ".cc", ".cxx", ".cuda", NULL };

gboolean name_may_hold_code(const char *name)
{
    static const char *const other[] = { ".txt", ".dat", ".html", "readme.md", NULL };
    return suffix_length(name, header_suffixes) || suffix_length(name, code_suffixes) ||
           suffix_length(name, other);
}

gsize name_archive_suffix(const char *name)
{
    static const char *const suffixes[] = { ".zip", ".tar.gz", ".tar.bz2", ".tar.xz", ".tar.zst",
                                            ".tgz", ".tar",    ".gz",      ".bz2",    ".xz",
                                            ".7z",  ".rar",    NULL };
    return suffix_length(name, suffixes);
}

gboolean name_mentions(const char *name, const char *words)
{
    const gsize length = strlen(words);
    for (const char *at = name; length && (at = strstr(at, words)); at++)
        if ((at == name || !g_ascii_isalnum(at[-1])) && !g_ascii_isalnum(at[length]))
            return TRUE;
    return FALSE;
}

/* Lower case, with one hyphen for each run of other signs: "GEMM_Tiled (1)" is "gemm-tiled-1". */
static char *words_of(const char *name, gsize length)
{
    GString *words = g_string_new(NULL);
    for (gsize i = 0; i < length; i++) {
        if (g_ascii_isalnum(name[i]))
            g_string_append_c(words, g_ascii_tolower(name[i]));
        else if (words->len > 0 && words->str[words->len - 1] != '-')
            g_string_append_c(words, '-');
    }
    if (g_str_has_suffix(words->str, "-"))
        g_string_truncate(words, words->len - 1);
    return g_string_free(words, FALSE);
}

/* What browsers, file managers and Canvas add to a second copy: "-1", "-copy", "-copy-2". */
static gboolean is_copy_mark(const char *rest)
{
    if (g_str_has_prefix(rest, "-copy"))
        rest += strlen("-copy");
    return !*rest || (*rest == '-' && !rest[strspn(rest, "-0123456789")]);
}

gboolean name_is_copy_of(const char *name, const char *original)
{
    const char *dot = strrchr(original, '.'), *const extension[] = { dot ? dot : "", NULL };
    const gsize suffix = suffix_length(name, extension);
    g_autofree char *stem = words_of(name, strlen(name) - suffix);
    g_autofree char *wanted = words_of(original, strlen(original) - suffix);
    return suffix && *wanted && g_str_has_prefix(stem, wanted) &&
           is_copy_mark(stem + strlen(wanted));
}

gboolean name_has_id(const char *name, const char *id)
{
    g_autofree char *words = words_of(name, strlen(name)), *wanted = words_of(id, strlen(id));
    return name_mentions(words, wanted);
}

static NameMeaning kernel_meaning(const char *stem, const char *const *labs)
{
    NameMeaning meaning = { NAME_KERNEL, NULL, FALSE };
    for (; *labs; labs++) {
        g_autofree char *id = words_of(*labs, strlen(*labs));
        if (!name_mentions(stem, id) || (meaning.lab && strlen(meaning.lab) >= strlen(*labs)))
            continue;
        meaning.lab = *labs;
        meaning.loose = !g_str_has_prefix(stem, id) || !is_copy_mark(stem + strlen(id));
    }
    return meaning;
}

static gboolean is_not_work(const char *name)
{
    static const char *const names[] = {
        "Makefile",      "CMakeLists.txt",        "LICENSE", "LICENSE.txt", "LICENSE.md",
        "settings.json", "compile_commands.json", NULL
    };
    static const char *const built[] = { ".o",   ".obj",   ".so",      ".out",      ".exe",
                                         ".ptx", ".cubin", ".ncu-rep", ".nsys-rep", NULL };
    return is_one_of(name, names) || suffix_length(name, built);
}

static NameMeaning unread_meaning(const char *name, const char *const *labs)
{
    static const char *const notebook[] = { ".ipynb", NULL };
    /* These are often named after a lab and seldom hold its kernel: notes, plots and timings. */
    static const char *const beside[] = { ".md",  ".png", ".jpg", ".jpeg",
                                          ".svg", ".csv", ".log", NULL };
    if (g_ascii_strncasecmp(name, "readme", strlen("readme")) == 0)
        return (NameMeaning){ NAME_README, NULL, FALSE };
    g_autofree char *words = words_of(name, strlen(name));
    const char *lab = kernel_meaning(words, labs).lab;
    if (suffix_length(name, header_suffixes))
        return (NameMeaning){ NAME_HEADER, lab, FALSE };
    const gboolean is_code =
        lab ? !suffix_length(name, beside)
            : suffix_length(name, code_suffixes) || suffix_length(name, notebook);
    return (NameMeaning){ is_code ? NAME_UNREAD : NAME_OTHER, lab, FALSE };
}

NameMeaning name_meaning(const char *name, const char *const *labs)
{
    static const char *const json[] = { ".json", ".json.txt", NULL };
    static const char *const cuda[] = { ".cu", ".cu.txt", NULL };
    static const char *const source[] = { ".cuh", ".cpp", ".cc", ".c", ".txt", NULL };
    if (is_not_work(name))
        return (NameMeaning){ NAME_NOT_WORK, NULL, FALSE };
    const gsize of_json = suffix_length(name, json), of_cuda = suffix_length(name, cuda);
    const gsize suffix = of_json + of_cuda ? of_json + of_cuda : suffix_length(name, source);
    if (!suffix)
        return unread_meaning(name, labs);
    g_autofree char *stem = words_of(name, strlen(name) - suffix);
    if (of_json)
        return (NameMeaning){ name_mentions(stem, "answers") ? NAME_ANSWERS : NAME_JSON, NULL,
                              FALSE };
    NameMeaning meaning = kernel_meaning(stem, labs);
    /* <lab>.<name>.cu is a named variant, even when its name is a number. */
    meaning.loose |= meaning.lab && memchr(name, '.', strlen(name) - suffix);
    if (of_cuda)
        return meaning;
    if (!meaning.lab || meaning.loose)
        return unread_meaning(name, labs);
    meaning.loose = TRUE;
    return meaning;
}

int name_suits_document(const char *name, const char *wanted)
{
    static const char *const documents[] = { ".pdf", ".docx", ".doc", ".odt",  ".rtf", ".md",
                                             ".txt", ".png",  ".jpg", ".jpeg", NULL };
    const char *extension = strrchr(wanted, '.'), *const same[] = { extension, NULL };
    g_autofree char *stem = g_strndup(wanted, (gsize)(extension - wanted));
    const gboolean is_same_type = suffix_length(name, same) > 0;
    if (is_same_type && name_is_copy_of(name, wanted))
        return 3;
    if ((is_same_type || suffix_length(name, documents)) && name_has_id(name, stem))
        return 2;
    return is_same_type && name_meaning(name, same + 1).kind == NAME_OTHER;
}
