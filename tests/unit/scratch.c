#include "tests/unit/scratch.h"

#include <ftw.h>
#include <glib.h>
#include <stdio.h>

char *scratch_new(void)
{
    return g_dir_make_tmp("warptutor-test-XXXXXX", NULL);
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *place)
{
    (void)info, (void)type, (void)place;
    return remove(path);
}

void scratch_remove(char *folder)
{
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    g_free(folder);
}
