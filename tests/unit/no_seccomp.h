#pragma once

/* Makes this process and its workers like those of a kernel without seccomp. */
void forbid_seccomp(void);
