/* Temporary folders for tests. */
#pragma once

char *scratch_new(void);

/* Removes the folder with all that is in it, and frees its name. */
void scratch_remove(char *folder);
