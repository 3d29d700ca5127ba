/* The same capture from memory, from a file and from a pipe, in pieces down to one byte, gives the
 * same result. So does checking it without fetching its records. */
#include "harness/outcome.h"

#include <unistd.h>

/* The linker's --wrap puts these in the place of read() and pread(). */
ssize_t __real_read(int fd, void *bytes, size_t size);
ssize_t __wrap_read(int fd, void *bytes, size_t size);
ssize_t __real_pread64(int fd, void *bytes, size_t size, off_t offset);
ssize_t __wrap_pread64(int fd, void *bytes, size_t size, off_t offset);

static struct {
    int fd;
    struct span rest; /* of what the pipe is to give */
    size_t longest;
    uint64_t random;
} feed = {.fd = -1};

static size_t piece_size(size_t wanted)
{
    return pd_at_most(wanted, 1 + below(&feed.random, feed.longest));
}

ssize_t __wrap_read(int fd, void *bytes, size_t size)
{
    if (fd != feed.fd)
        return __real_read(fd, bytes, size);
    size = piece_size(pd_at_most(size, feed.rest.size));
    memcpy(bytes, feed.rest.bytes, size);
    feed.rest = (struct span){feed.rest.bytes + size, feed.rest.size - size};
    return (ssize_t)size;
}

ssize_t __wrap_pread64(int fd, void *bytes, size_t size, off_t offset)
{
    return __real_pread64(fd, bytes, fd == feed.fd ? piece_size(size) : size, offset);
}

static void compare(int fd, const perfdata_read_options *options, const struct outcome *whole)
{
    perfdata_reader *reader;
    struct outcome outcome;
    feed.fd = fd;
    REQUIRE(perfdata_open_fd(fd, options, &reader) != PERFDATA_MISUSE);
    read_all(reader, &outcome);
    feed.fd = -1;
    REQUIRE(close(fd) == 0);
    require_same_records(whole, &outcome);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct input input = split_input(bytes, size);
    perfdata_read_options options = quick_options(chosen_options(&input.knobs).flags);
    struct outcome whole;
    struct outcome checked;
    read_all(open_bytes(input.capture, &options), &whole);
    check_all(open_bytes(input.capture, &options), &checked);
    require_same_findings(&whole, &checked);

    int ends[2];
    REQUIRE(pipe(ends) == 0 && close(ends[1]) == 0);
    feed.rest = input.capture;
    feed.random = seed_of(&input.knobs);
    feed.longest = 1 + input.knobs.plan;
    compare(ends[0], &options, &whole);
    feed.longest += size / 8; /* each piece of a file costs a system call */
    compare(memory_file(input.capture), &options, &whole);
    return 0;
}
