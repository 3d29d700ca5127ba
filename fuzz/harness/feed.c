#define _GNU_SOURCE /* memfd_create, memmem */
#include "harness/feed.h"

#include <limits.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MAX_OPEN_READERS = 4
};

static struct {
    enum feed feed;
    size_t longest_piece;
    uint64_t random;
} run;

struct tap {
    struct span capture;
    bool seekable;
    size_t position;
};

static bool may_try_crlf(struct span capture)
{
    return capture.size && memmem(capture.bytes, capture.size, "\r\n", 2) &&
           memmem(capture.bytes, capture.size, "\x28\xb5\x2f\xfd", 4);
}

struct input begin_run(const uint8_t *bytes, size_t size)
{
    static const enum feed feeds[] = {FROM_MEMORY, AS_A_PIPE, AS_A_FILE, FROM_MEMORY};
    struct input input = split_input(bytes, size);
    run.feed = feeds[input.knobs.seed[3] % PD_COUNT(feeds)];
    run.longest_piece = (size_t)1 << (7U - input.knobs.seed[2] % 8U);
    spent.may_try_crlf = may_try_crlf(input.capture);
    run.random = seed_of(&input.knobs);
    return input;
}

static int64_t give_piece(void *user, uint64_t offset, void *bytes, size_t capacity)
{
    struct tap *tap = user;
    size_t at = tap->seekable ? (size_t)offset : tap->position;
    REQUIRE(capacity > 0 && at <= tap->capture.size);
    size_t size = pd_at_most(pd_at_most(capacity, tap->capture.size - at),
                             1 + below(&run.random, run.longest_piece));
    memcpy(bytes, tap->capture.bytes + at, size);
    tap->position = at + size;
    spent.fed += size;
    return (int64_t)size;
}

/* With $FUZZ_SAVE set to a folder, each capture that is read is saved there as 0, 1, and so on. */
static void save(struct span capture)
{
    static unsigned count;
    const char *folder = getenv("FUZZ_SAVE");
    if (!folder)
        return;
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/%u", folder, count++);
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fwrite(capture.bytes, 1, capture.size, file) == capture.size);
    REQUIRE(fclose(file) == 0);
}

perfdata_reader *open_fed(enum feed feed, struct span capture, const perfdata_read_options *options)
{
    static struct tap taps[MAX_OPEN_READERS];
    static size_t turn;
    struct tap *tap = &taps[turn++ % MAX_OPEN_READERS];
    *tap = (struct tap){.capture = capture, .seekable = feed == AS_A_FILE && capture.size};
    const perfdata_read_io io = {sizeof io, tap->seekable ? capture.size : 0, give_piece, tap};
    perfdata_reader *reader;
    save(capture);
    expect_reader();
    spent.offered += capture.size;
    spent.may_try_crlf |= may_try_crlf(capture); /* a target may have made this capture */
    perfdata_status status =
        feed == FROM_MEMORY ? perfdata_open_memory(capture.bytes, capture.size, options, &reader)
                            : perfdata_open_io(&io, options, &reader);
    REQUIRE(reader && status != PERFDATA_MISUSE);
    return reader;
}

perfdata_reader *open_bytes(struct span capture, const perfdata_read_options *options)
{
    return open_fed(run.feed, capture, options);
}

int memory_file(struct span content)
{
    int fd = memfd_create("capture", MFD_CLOEXEC);
    REQUIRE(fd >= 0);
    REQUIRE(!content.size || pwrite(fd, content.bytes, content.size, 0) == (ssize_t)content.size);
    return fd;
}

perfdata_reader *open_descriptor(int fd, const perfdata_read_options *options)
{
    perfdata_reader *reader;
    expect_reader();
    REQUIRE(perfdata_open_fd(fd, options, &reader) != PERFDATA_MISUSE && reader);
    return reader;
}
