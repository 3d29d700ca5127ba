#define _GNU_SOURCE /* O_TMPFILE */
#include "inject.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    DESCRIPTORS_WATCHED = 64
};

bool pretend_pipe, pretend_no_unnamed_files;

static enum fault armed;
static long failing_call;
static bool keeps_failing;
static atomic_long calls, blocks;

void inject(enum fault fault, long nth, bool lasting)
{
    armed = fault;
    failing_call = nth;
    keeps_failing = lasting;
    calls = 0;
}

bool stop_injecting(void)
{
    armed = NO_FAULT;
    return calls >= failing_call;
}

long resources_held(void)
{
    long held = blocks;
    for (int fd = 0; fd < DESCRIPTORS_WATCHED; fd++)
        held += fcntl(fd, F_GETFD) >= 0;
    return held;
}

static bool fails(enum fault fault, int error)
{
    if (fault != armed)
        return false;
    long call = ++calls;
    if (call < failing_call || (call > failing_call && !keeps_failing))
        return false;
    errno = error;
    return true;
}

static void *counted(void *block)
{
    blocks += block != NULL;
    return block;
}

/* Declares the real function, and starts the definition of the one that takes its place. */
#define WRAP(type, name, parameters)                                                               \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters

#define ALLOCATES(name, parameters, arguments)                                                     \
    WRAP(void *, name, parameters)                                                                 \
    {                                                                                              \
        return fails(ALLOCATION, ENOMEM) ? NULL : counted(__real_##name arguments);                \
    }

#define MAY_FAIL(fault, failure, type, name, parameters, arguments)                                \
    WRAP(type, name, parameters)                                                                   \
    {                                                                                              \
        return fails(fault, EIO) ? (failure) : __real_##name arguments;                            \
    }

/* clang-format off */
ALLOCATES(malloc, (size_t size), (size))
ALLOCATES(calloc, (size_t count, size_t size), (count, size))
ALLOCATES(strdup, (const char *text), (text))
ALLOCATES(strndup, (const char *text, size_t size), (text, size))
ALLOCATES(realpath, (const char *path, char *out), (path, out))

MAY_FAIL(READING, 0, size_t, fread, (void *to, size_t size, size_t n, FILE *f), (to, size, n, f))
MAY_FAIL(WRITING, 0, size_t, fwrite, (const void *p, size_t size, size_t n, FILE *f), (p, size, n, f))
MAY_FAIL(FILE_CALL, NULL, FILE *, fdopen, (int fd, const char *mode), (fd, mode))
MAY_FAIL(FILE_CALL, NULL, DIR *, fdopendir, (int fd), (fd))
MAY_FAIL(FILE_CALL, NULL, void *, readdir64, (DIR *listing), (listing))
MAY_FAIL(FILE_CALL, -1, int, openat64, (int at, const char *path, int flags), (at, path, flags))
MAY_FAIL(FILE_CALL, -1, int, fstatat64, (int at, const char *p, void *s, int f), (at, p, s, f))
MAY_FAIL(FILE_CALL, -1, int, mkstemp64, (char *pattern), (pattern))
MAY_FAIL(FILE_CALL, -1, int, mkostemp64, (char *pattern, int flags), (pattern, flags))
MAY_FAIL(FILE_CALL, -1, off_t, lseek64, (int fd, off_t offset, int from), (fd, offset, from))
MAY_FAIL(FILE_CALL, -1, int, link, (const char *from, const char *to), (from, to))
MAY_FAIL(FILE_CALL, -1, int, rename, (const char *from, const char *to), (from, to))
MAY_FAIL(FILE_CALL, -1, int, linkat, (int a, const char *from, int b, const char *to, int flags),
         (a, from, b, to, flags))
MAY_FAIL(THREAD_START, EAGAIN, int, pthread_create,
         (pthread_t *thread, const pthread_attr_t *how, void *(*run)(void *), void *argument),
         (thread, how, run, argument))

#ifdef PD_HAVE_ZSTD
#include <zstd_errors.h>
#define BROKEN (0 - (size_t)ZSTD_error_stage_wrong)
ALLOCATES(ZSTD_createCCtx, (void), ())
ALLOCATES(ZSTD_createDCtx, (void), ())
MAY_FAIL(LIBZSTD, BROKEN, size_t, ZSTD_CCtx_reset, (void *context, int what), (context, what))
MAY_FAIL(LIBZSTD, BROKEN, size_t, ZSTD_CCtx_setParameter, (void *c, int key, int v), (c, key, v))
MAY_FAIL(LIBZSTD, BROKEN, size_t, ZSTD_DCtx_setParameter, (void *c, int key, int v), (c, key, v))
MAY_FAIL(LIBZSTD, BROKEN, size_t, ZSTD_CCtx_setPledgedSrcSize, (void *c, unsigned long long size),
         (c, size))
#endif
/* clang-format on */

#ifdef PD_HAVE_ZSTD
#define NO_MEMORY (0 - (size_t)ZSTD_error_memory_allocation)

/* libzstd allocates its buffers in these two. */
WRAP(size_t, ZSTD_decompressStream, (void *context, void *out, void *in))
{
    if (fails(ALLOCATION, ENOMEM))
        return NO_MEMORY;
    return fails(LIBZSTD, 0) ? BROKEN : __real_ZSTD_decompressStream(context, out, in);
}

WRAP(size_t, ZSTD_compressStream2, (void *context, void *out, void *in, int directive))
{
    if (fails(ALLOCATION, ENOMEM))
        return NO_MEMORY;
    return fails(LIBZSTD, 0) ? BROKEN : __real_ZSTD_compressStream2(context, out, in, directive);
}

WRAP(size_t, ZSTD_freeCCtx, (void *context))
{
    blocks -= context != NULL;
    size_t result = __real_ZSTD_freeCCtx(context);
    return fails(LIBZSTD, 0) ? BROKEN : result;
}

WRAP(size_t, ZSTD_freeDCtx, (void *context))
{
    blocks -= context != NULL;
    size_t result = __real_ZSTD_freeDCtx(context);
    return fails(LIBZSTD, 0) ? BROKEN : result;
}
#endif

WRAP(void *, realloc, (void *block, size_t size))
{
    if (fails(ALLOCATION, ENOMEM))
        return NULL;
    return block ? __real_realloc(block, size) : counted(__real_realloc(NULL, size));
}

WRAP(void, free, (void *block))
{
    blocks -= block != NULL;
    __real_free(block);
}

static bool transfer_fails(enum fault fault, size_t *size)
{
    if (fails(SHORT_TRANSFER, 0))
        *size -= *size / 2;
    return fails(INTERRUPTION, EINTR) || fails(fault, fault == WRITING ? ENOSPC : EIO);
}

WRAP(ssize_t, read, (int fd, void *bytes, size_t size))
{
    return transfer_fails(READING, &size) ? -1 : __real_read(fd, bytes, size);
}

WRAP(ssize_t, pread64, (int fd, void *bytes, size_t size, off_t offset))
{
    static _Atomic off_t end;
    if (fails(SHRINKING, 0)) {
        if (calls == failing_call)
            end = offset + (off_t)(size / 2);
        if (offset + (off_t)size > end)
            size = offset < end ? (size_t)(end - offset) : 0;
    }
    return transfer_fails(READING, &size) ? -1 : __real_pread64(fd, bytes, size, offset);
}

WRAP(ssize_t, write, (int fd, const void *bytes, size_t size))
{
    return transfer_fails(WRITING, &size) ? -1 : __real_write(fd, bytes, size);
}

WRAP(ssize_t, pwrite64, (int fd, const void *bytes, size_t size, off_t offset))
{
    return transfer_fails(WRITING, &size) ? -1 : __real_pwrite64(fd, bytes, size, offset);
}

/* A real sync would only slow the tests down. */
WRAP(int, fsync, (int fd))
{
    (void)fd;
    return fails(INTERRUPTION, EINTR) || fails(WRITING, ENOSPC) ? -1 : 0;
}

WRAP(int, open64, (const char *path, int flags, ...))
{
    bool unnamed = (flags & O_TMPFILE) == O_TMPFILE;
    va_list rest;
    va_start(rest, flags);
    mode_t mode = unnamed || (flags & O_CREAT) ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    if (unnamed && pretend_no_unnamed_files) {
        errno = EOPNOTSUPP;
        return -1;
    }
    return fails(FILE_CALL, EMFILE) ? -1 : __real_open64(path, flags, mode);
}

WRAP(int, fstat64, (int fd, struct stat *status))
{
    int result = fails(FILE_CALL, EIO) ? -1 : __real_fstat64(fd, status);
    if (result == 0 && pretend_pipe)
        status->st_mode = S_IFIFO;
    return result;
}

/* As on Linux, the descriptor is gone even if this fails. */
WRAP(int, close, (int fd))
{
    int result = __real_close(fd);
    return fails(FILE_CALL, EIO) ? -1 : result;
}
