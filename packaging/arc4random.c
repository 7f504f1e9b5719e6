/* Linked into the tarball's program only. Debian's libarchive calls arc4random_buf, which glibc has
 * had only since 2.36, and the tarball must also run on RHEL 9's 2.34. */
#include <stddef.h>
#include <sys/random.h>

void arc4random_buf(void *buffer, size_t size);

void arc4random_buf(void *buffer, size_t size)
{
    if (getentropy(buffer, size) != 0)
        __builtin_abort();
}
