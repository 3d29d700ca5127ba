/* For each job and each kind of fault, fail the Nth call for every N. The job must give the right
 * status or its usual result, hold on to nothing, and leave no partial output. */
#include "base/bytes.h"
#include "inject.h"
#include "jobs.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

#define REAL CORPUS "/real/perf-6.12-"
#define TRACEPOINTS CORPUS "/real/perf-7.3-tracepoints.data"
#define AUXTRACE CORPUS "/valid/record--auxtrace-little.data"
#define OLD_CONTENT "an older file"

enum {
    SORTED = PERFDATA_READ_SORTED,
    SALVAGE = PERFDATA_READ_SALVAGE,
    REPLACE = PERFDATA_WRITE_REPLACE,
    PIPE = PERFDATA_WRITE_PIPE
};

#ifdef PD_HAVE_ZSTD
static const bool have_zstd = true;
#else
static const bool have_zstd = false;
#endif

static const struct job jobs[] = {
    {"check", check_job, REAL "plain.data", .threads = 1},
    {"check a large file from a pipe", check_job, "large.data", .piped = true},
    {"refuse a series", check_job, REAL "plain.data", REAL "plain.data", .threads = 1,
     .status = PERFDATA_INVALID},
    {"repair a series", rewrite_job, "cut.data", "frames.data", .read_flags = SALVAGE,
     .threads = 1},
    {"repair from a sibling", rewrite_job, REAL "plain.data", .sibling = REAL "zstd-pipe.data",
     .needs_zstd = true, .read_flags = SALVAGE, .threads = 1},
    {"mend a record", rewrite_job, CORPUS "/valid/RECORD-NO-PROT--long-little.data", .threads = 1},
    {"filter", filter_job, REAL "plain.data", .threads = 1},
    {"redact", redact_job, TRACEPOINTS, .write_flags = PIPE},
    {"merge", merge_job, TRACEPOINTS, .sibling = REAL "plain.data"},
    {"compare", diff_job, REAL "plain.data", .sibling = TRACEPOINTS},
    {"dump a payload", dump_job, AUXTRACE, .threads = 1},
    {"write", write_job, .samples = 10},
    {"write over a file", write_job, .write_flags = REPLACE, .samples = 10},
    {"write by way of a named file", write_job, .no_unnamed_files = true},
    {"replace by way of a named file", write_job, .write_flags = REPLACE, .no_unnamed_files = true},
    {"rewrite a large file as a pipe", rewrite_job, "large.data", .write_flags = PIPE},
    {"repair a payload", rewrite_job, AUXTRACE, .read_flags = SALVAGE},
    {"repair a cut file", rewrite_job, "cut.data", .read_flags = SALVAGE},

    {"check zstd", check_job, REAL "zstd.data", .needs_zstd = true},
    {"check on threads", check_job, "frames.data", .threads = 3, .needs_zstd = true},
    {"check a directory on threads", check_job, REAL "zstd-threads.data", .threads = 3,
     .needs_zstd = true},
    {"dump a stream", dump_job, REAL "zstd-pipe.data", .piped = true, .needs_zstd = true},
    {"dump sorted", dump_job, REAL "zstd-wrapped-ring.data", .read_flags = SORTED,
     .needs_zstd = true},
    {"dump a directory sorted", dump_job, REAL "zstd-threads.data", .read_flags = SORTED,
     .needs_zstd = true},
    {"write zstd on threads", write_job, .threads = 3, .level = 1, .samples = 3000,
     .needs_zstd = true},
    {"compress", rewrite_job, REAL "plain.data", .level = 1, .needs_zstd = true},
    {"measure a level", bench_job, CORPUS "/valid/record--auxtrace-little.data", .level = 1,
     .needs_zstd = true},
    {"decompress a stream", rewrite_job, REAL "zstd-pipe.data", .needs_zstd = true},
    {"decompress a directory", rewrite_job, REAL "zstd-threads.data", .needs_zstd = true},
    {"repair zstd", rewrite_job, "frames.data", .read_flags = SALVAGE, .needs_zstd = true},
    {"put attrs first", rewrite_job, CORPUS "/invalid/RECORD-NO-EVENT--compressed.data",
     .read_flags = SALVAGE, .needs_zstd = true},
};

/* Remove what a job left in the output folder, which must be the output or nothing. Returns its
 * digest, or 0. */
static uint64_t take_output(void)
{
    static uint8_t bytes[1 << 16];
    uint64_t digest = 0;
    FILE *file = fopen(OUTPUT, "rb");
    for (size_t size; file && (size = fread(bytes, 1, sizeof bytes, file));)
        digest = add_to_digest(digest, bytes, size);
    assert_true(!file || (fclose(file) == 0 && unlink(OUTPUT) == 0));
    assert_true(rmdir(OUTPUT_FOLDER) == 0 && mkdir(OUTPUT_FOLDER, 0700) == 0);
    return digest;
}

static uint64_t put_old_output(const struct job *job)
{
    if (!(job->write_flags & REPLACE))
        return 0;
    FILE *file = fopen(OUTPUT, "wb");
    assert_true(file && fputs(OLD_CONTENT, file) >= 0 && fclose(file) == 0);
    return add_to_digest(0, (const uint8_t *)OLD_CONTENT, strlen(OLD_CONTENT));
}

/* Threads are only for speed: without one, or its buffers, the library does the work itself. */
static bool may_succeed(enum fault fault, const struct job *job)
{
    if (fault == ALLOCATION || fault == READING)
        return job->threads > 1;
    return fault != WRITING && fault != LIBZSTD;
}

static bool is_right_failure(enum fault fault, perfdata_status status)
{
    if (fault == ALLOCATION)
        return status == PERFDATA_LIMIT;
    return status == PERFDATA_IO && fault != THREAD_START && fault != INTERRUPTION &&
           fault != SHORT_TRANSFER;
}

static long try_every_call(const struct job *job, enum fault fault, bool lasting)
{
    uint64_t old_output = put_old_output(job);
    struct result usual = job->run(job);
    uint64_t usual_output = take_output();
    long held = resources_held();
    assert_int_equal(usual.status, job->status);
    for (long nth = 1;; nth++) {
        put_old_output(job);
        inject(fault, nth, lasting);
        struct result result = job->run(job);
        bool came = stop_injecting();
        uint64_t output = take_output();
        bool as_usual = result.status == usual.status && result.digest == usual.digest &&
                        output == usual_output;
        bool refused = is_right_failure(fault, result.status) && result.explained &&
                       (output == old_output || output == usual_output);
        if (resources_held() != held)
            fail_msg("%s: something leaks when call %ld fails", job->name, nth);
        if (!(as_usual && (!came || may_succeed(fault, job))) && !(came && refused))
            fail_msg("%s: the status is %s when call %ld fails%s", job->name,
                     perfdata_status_name(result.status), nth, lasting ? " for good" : "");
        if (!came)
            return nth - 1;
    }
}

static void test_fault(void **state)
{
    enum fault fault = *(enum fault *)*state;
    long injected = 0;
    if (!have_zstd && (fault == LIBZSTD || fault == THREAD_START))
        skip();
    for (const struct job *job = jobs; job < jobs + PD_COUNT(jobs); job++) {
        if (job->needs_zstd && !have_zstd)
            continue;
        if (fault != SHRINKING)
            injected += try_every_call(job, fault, false);
        if (fault != INTERRUPTION && fault != SHORT_TRANSFER)
            injected += try_every_call(job, fault, true);
    }
    print_message("%ld faults injected\n", injected);
    assert_true(injected > 0);
}

static char scratch[4096];

static bool make_input(const char *name, uint32_t samples, uint32_t level)
{
    struct job job = {.samples = samples, .level = level};
    return write_job(&job).status == PERFDATA_OK && rename(OUTPUT, name) == 0;
}

static int make_inputs(void **state)
{
    (void)state;
    const char *folder = getenv("TMPDIR");
    snprintf(scratch, sizeof scratch, "%s/perfdata-faults-XXXXXX", folder ? folder : "/tmp");
    /* The large file is more than the reader keeps in memory when it comes from a pipe. */
    return !(mkdtemp(scratch) && chdir(scratch) == 0 && mkdir(OUTPUT_FOLDER, 0700) == 0 &&
             make_input("large.data", 27000, 0) && make_input("cut.data", 100, 0) &&
             truncate("cut.data", 2001) == 0 && make_input("frames.data", 3000, have_zstd));
}

static int remove_inputs(void **state)
{
    (void)state;
    return unlink("large.data") || unlink("cut.data") || unlink("frames.data") ||
           rmdir(OUTPUT_FOLDER) || rmdir(scratch);
}

/* clang-format off */
#define FAULT_TEST(kind) {#kind, test_fault, NULL, NULL, &(enum fault){kind}}
/* clang-format on */

int main(void)
{
    const struct CMUnitTest tests[] = {
        FAULT_TEST(ALLOCATION),   FAULT_TEST(READING),        FAULT_TEST(WRITING),
        FAULT_TEST(FILE_CALL),    FAULT_TEST(LIBZSTD),        FAULT_TEST(THREAD_START),
        FAULT_TEST(INTERRUPTION), FAULT_TEST(SHORT_TRANSFER), FAULT_TEST(SHRINKING),
    };
    return cmocka_run_group_tests(tests, make_inputs, remove_inputs);
}
