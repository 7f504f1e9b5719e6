#include "toolchain/sandbox.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <seccomp.h>
#include <sys/resource.h>
#include <unistd.h>

static void lower_limit(int resource, rlim_t soft, rlim_t hard)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) == 0)
        setrlimit(resource,
                  &(struct rlimit){ MIN(soft, limit.rlim_max), MIN(hard, limit.rlim_max) });
}

/* The memory limit is added to what is already mapped, which under a sanitizer is terabytes. */
static gsize mapped_bytes(void)
{
    enum { USUAL = 256 << 20 };
    g_autofree char *pages = NULL;
    if (!g_file_get_contents("/proc/self/statm", &pages, NULL, NULL))
        return USUAL;
    return g_ascii_strtoull(pages, NULL, 10) * sysconf(_SC_PAGESIZE);
}

void sandbox_limit(gsize bytes, guint seconds)
{
    const rlim_t space = mapped_bytes() + bytes;
    lower_limit(RLIMIT_AS, space, space);
    lower_limit(RLIMIT_CPU, seconds, seconds + 1);
    lower_limit(RLIMIT_CORE, 0, 0);
}

static int add_rules(scmp_filter_ctx filter)
{
    static const int allowed[] = {
        SCMP_SYS(read),          SCMP_SYS(write),
        SCMP_SYS(writev),        SCMP_SYS(sendto),
        SCMP_SYS(close),         SCMP_SYS(brk),
        SCMP_SYS(mmap),          SCMP_SYS(munmap),
        SCMP_SYS(mremap),        SCMP_SYS(mprotect),
        SCMP_SYS(madvise),       SCMP_SYS(futex),
        SCMP_SYS(exit),          SCMP_SYS(exit_group),
        SCMP_SYS(rt_sigaction),  SCMP_SYS(rt_sigprocmask),
        SCMP_SYS(rt_sigreturn),  SCMP_SYS(sigaltstack),
        SCMP_SYS(clock_gettime), SCMP_SYS(gettimeofday),
        SCMP_SYS(getrusage),     SCMP_SYS(getpid),
        SCMP_SYS(gettid),        SCMP_SYS(getcwd),
        SCMP_SYS(getrandom),     SCMP_SYS(sysinfo),
        SCMP_SYS(sched_yield),   SCMP_SYS(restart_syscall),
        SCMP_SYS(shutdown),
    };
    int status = 0;
    for (gsize i = 0; status == 0 && i < G_N_ELEMENTS(allowed); i++)
        status = seccomp_rule_add(filter, SCMP_ACT_ALLOW, allowed[i], 0);
    if (status == 0) /* to read a limit, not to set one */
        status = seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(prlimit64), 1,
                                  SCMP_A2(SCMP_CMP_EQ, 0, 0));
    if (status == 0) /* for abort() */
        status = seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(tgkill), 1,
                                  SCMP_A0(SCMP_CMP_EQ, getpid(), 0));
    return status;
}

gboolean sandbox_enter(GError **error)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(ENOENT));
    int status = filter ? add_rules(filter) : -ENOSYS;
    if (status == 0)
        status = seccomp_load(filter);
    seccomp_release(filter);
    if (status != 0)
        return internal_error(error, "this system refused the seccomp filter (%s)",
                              g_strerror(-status));
    const int root = open("/", O_RDONLY | O_CLOEXEC);
    if (root < 0)
        return TRUE;
    close(root);
    return internal_error(error, "this system took the seccomp filter but does not apply it");
}
