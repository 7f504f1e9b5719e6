#include "tui/term/key.h"

gboolean key_is(const Key *key, const char *names)
{
    if (key->kind != KEY_PRESSED)
        return FALSE;
    const gsize length = strlen(key->name);
    for (const char *name = names; *name; name += strspn(name, " ")) {
        const gsize span = strcspn(name, " ");
        if (span == length && strncmp(name, key->name, length) == 0)
            return TRUE;
        name += span;
    }
    return FALSE;
}
