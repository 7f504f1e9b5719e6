#include "tests/unit/no_seccomp.h"

#include <check.h>
#include <errno.h>
#include <seccomp.h>

void forbid_seccomp(void)
{
    enum { PR_SET_SECCOMP = 22 };
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(seccomp), 0);
    seccomp_rule_add(filter, SCMP_ACT_ERRNO(EINVAL), SCMP_SYS(prctl), 1,
                     SCMP_A0(SCMP_CMP_EQ, PR_SET_SECCOMP, 0));
    ck_assert_int_eq(seccomp_load(filter), 0);
    seccomp_release(filter);
}
