#include "grader/author/scaffold.h"

#include "base/error.h"
#include "base/field.h"
#include "base/file_set.h"

#include <string.h>

static const char sample_course[] =
    "{\"format\": 1, \"id\": \"\", \"title\": \"My course\", \"tolerance\": 0.01, \"assessed\": [],"
    " \"units\": [{\"id\": \"basics\", \"title\": \"Basics\", \"items\": [\"count-blocks\"]}]}";

static const char sample_exercise[] =
    "{\n"
    "  \"format\": 1,\n"
    "  \"title\": \"Counting blocks\",\n"
    "  \"params\": {\n"
    "    \"n\": {\"default\": 1000, \"from\": 600, \"to\": 9000, \"step\": 10},\n"
    "    \"block\": {\"default\": 256, \"of\": [128, 256, 512]}\n"
    "  },\n"
    "  \"require\": [\"n % block != 0\"],\n"
    "  \"prompt\": \"Blocks of {{block}} threads cover a vector of {{n}} elements.\",\n"
    "  \"hints\": [\"Blocks come whole.\", \"Divide {{n}} by {{block}}, and round up.\"],\n"
    "  \"parts\": [\n"
    "    {\n"
    "      \"id\": \"blocks\",\n"
    "      \"prompt\": \"How many blocks does it take?\",\n"
    "      \"answer\": \"ceil(n / block)\",\n"
    "      \"unit\": \"blocks\",\n"
    "      \"exact\": true,\n"
    "      \"mistakes\": [\n"
    "        {\n"
    "          \"id\": \"rounded-down\",\n"
    "          \"value\": \"floor(n / block)\",\n"
    "          \"feedback\": \"That leaves {{n % block}} elements without a thread.\"\n"
    "        }\n"
    "      ],\n"
    "      \"solution\": \"{{n}} / {{block}} = {{n / block}}, which rounds up to {{blocks}}.\"\n"
    "    }\n"
    "  ]\n"
    "}\n";

static const char sample_lesson[] =
    "Every element needs a thread, and threads come in whole blocks. So round up:\n\n"
    "```cuda\nint blocks = (n + block - 1) / block;\n```\n";

char *scaffold_id(const char *folder)
{
    g_autofree char *full = g_canonicalize_filename(folder, NULL);
    g_autofree char *name = g_filename_display_basename(full);
    g_autofree char *ascii = g_str_to_ascii(name, "C");
    GString *id = g_string_new(NULL);
    for (const char *at = ascii; *at && id->len < MAX_ID_BYTES - 1; at++) {
        if (!g_ascii_isalnum(*at))
            continue;
        if (id->len && !g_ascii_isalnum(at[-1]))
            g_string_append_c(id, '-');
        g_string_append_c(id, g_ascii_tolower(*at));
    }
    return g_string_free(id, FALSE);
}

static FileSet *sample_draft(void)
{
    FileSet *draft = file_set_new();
    file_set_put_text(draft, "course.json", sample_course);
    file_set_put_text(draft, "exercises/count-blocks.json", sample_exercise);
    file_set_put_text(draft, "exercises/count-blocks.md", sample_lesson);
    return draft;
}

gboolean scaffold_course(const Course *model, const char *id, const char *folder, GError **error)
{
    if (!text_is_id(id))
        return input_error(error,
                           "'%.70s' is no course id; give --id with lower-case letters, "
                           "digits and hyphens",
                           id);
    if (model && g_str_equal(id, model->id))
        return input_error(error,
                           "'%s' is the id of the course that is being copied; give another "
                           "with --id, so that students' answers to the two stay apart",
                           id);
    g_autoptr(FileSet) draft = model ? course_read_files(model, error) : sample_draft();
    g_autoptr(cJSON) settings = draft ? file_set_json(draft, "course.json", error) : NULL;
    if (!settings)
        return FALSE;
    json_put(settings, "id", cJSON_CreateString(id));
    file_set_put_json(draft, "course.json", settings);
    return file_set_write(draft, folder, error);
}
