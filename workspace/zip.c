#include "workspace/zip.h"

#include "base/error.h"
#include "base/files.h"

#include <archive.h>
#include <archive_entry.h>
#include <stdio.h>
#include <string.h>

enum { FIXED_TIME = 1704110400 }; /* noon on 1 January 2024 */

struct Zip {
    struct archive *archive;
    GString *bytes;
    gboolean failed;
};

static la_ssize_t append(struct archive *archive, void *bytes, const void *data, size_t length)
{
    (void)archive;
    g_string_append_len(bytes, data, (gssize)length);
    return (la_ssize_t)length;
}

Zip *zip_new(void)
{
    Zip *zip = g_new0(Zip, 1);
    zip->bytes = g_string_new(NULL);
    zip->archive = archive_write_new();
    archive_write_set_format_zip(zip->archive);
    archive_write_set_bytes_per_block(zip->archive, 0);
    zip->failed = archive_write_open(zip->archive, zip->bytes, NULL, append, NULL) != ARCHIVE_OK;
    return zip;
}

void zip_free(Zip *zip)
{
    archive_write_free(zip->archive);
    g_string_free(zip->bytes, TRUE);
    g_free(zip);
}

void zip_add(Zip *zip, const char *name, const char *data, gssize length, gboolean executable)
{
    const gssize size = length < 0 ? (gssize)strlen(data) : length;
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, name);
    archive_entry_set_size(entry, size);
    archive_entry_set_mode(entry, AE_IFREG | (executable ? 0755 : 0644));
    archive_entry_set_mtime(entry, FIXED_TIME, 0);
    if (archive_write_header(zip->archive, entry) < ARCHIVE_WARN ||
        (size > 0 && archive_write_data(zip->archive, data, (size_t)size) != size))
        zip->failed = TRUE;
    archive_entry_free(entry);
}

static gboolean may_replace(const char *path)
{
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return TRUE;
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rbe") : NULL;
    if (!file)
        return FALSE;
    char magic[2] = { 'P', 'K' };
    const gboolean is_zip = fread(magic, 1, 2, file) != 1 && memcmp(magic, "PK", 2) == 0;
    fclose(file);
    return is_zip;
}

const GString *zip_finish(Zip *zip, GError **error)
{
    if (archive_write_close(zip->archive) == ARCHIVE_OK && !zip->failed)
        return zip->bytes;
    internal_error(error, "could not make the zip: %s", archive_error_string(zip->archive));
    return NULL;
}

gboolean zip_save(Zip *zip, const char *path, GError **error)
{
    if (!zip_finish(zip, error))
        return FALSE;
    if (!may_replace(path))
        return input_error(error, "%s exists and is not a zip; it was left as it is", path);
    return file_replace(path, zip->bytes->str, (gssize)zip->bytes->len, error);
}
