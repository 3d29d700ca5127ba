#include "harness/costs.h"

#include "api/reader.h"
#include "output/writer.h"

#include <inttypes.h>

/* Each bound is a fixed part, and so much for each byte that was read or unpacked. */
#define FIXED_MEMORY PD_MIB
#define DECODER_MEMORY (2 * PD_MIB) /* besides its window */
#define PACKER_MEMORY (13 * PD_MIB) /* of a thread, with the 2 MiB frames of stack copies */
#define FIXED_OUTPUT (8 * PD_KIB)
#define DECODED_AHEAD (256 * PD_KIB) /* by each decoder, when reading stops */
enum {
    MEMORY_PER_BYTE = 96,
    OUTPUT_PER_BYTE = 8,
    FIXED_PULLS = 256,
    PULLS_PER_BYTE = 4,
    CRLF_READINGS = 2, /* as it is, and with its line feeds restored */
    TIMES_DECODED = 1 + CRLF_READINGS,
    TIMES_FED = 8
};

#define REQUIRE_AT_MOST(cost, bound)                                                               \
    ((cost) <= (bound) ? (void)0                                                                   \
                       : (fprintf(stderr, "%" PRIu64 " is over %" PRIu64 "\n", (uint64_t)(cost),   \
                                  (uint64_t)(bound)),                                              \
                          broken_invariant(#cost " <= " #bound, __FILE__, __LINE__)))

struct spent spent;

/* Since the job began. */
static atomic_intptr_t heap_held, heap_peak;

static struct job {
    size_t open_handles;
    uint64_t files, decoders, input, unpacked, output;
    uint64_t later_captures; /* by FILE-JOINED, each may have the rest read again */
    uint64_t for_writer;     /* a rewrite counts its memory as the reader's too */
    intptr_t counted;        /* the sum of the handles' peaks */
    intptr_t own;            /* the harness's largest copy */
} job;

void note_heap(int64_t change)
{
    intptr_t held = atomic_fetch_add(&heap_held, (intptr_t)change) + (intptr_t)change;
    if (held > heap_peak)
        heap_peak = held;
}

bool is_in_job(void)
{
    return job.open_handles;
}

static void expect_handle(void)
{
    if (!is_in_job()) {
        job = (struct job){0};
        spent.pulls = spent.decoded = spent.fed = spent.offered = 0;
        heap_held = heap_peak = 0;
    }
    job.open_handles++;
}

void expect_reader(void)
{
    expect_handle();
}

void expect_writer(const perfdata_write_options *options)
{
    expect_handle();
    size_t threads = options->threads ? options->threads : 1;
    job.for_writer = FIXED_MEMORY + (options->level ? threads * PACKER_MEMORY : 0);
}

static void check_job(void)
{
    uint64_t volume = job.input + job.unpacked;
    REQUIRE_AT_MOST(heap_peak, job.counted + job.own);
    REQUIRE_AT_MOST(heap_held, job.own);
    REQUIRE_AT_MOST(job.output, FIXED_OUTPUT + OUTPUT_PER_BYTE * volume);
    REQUIRE_AT_MOST(spent.pulls, FIXED_PULLS * job.files + PULLS_PER_BYTE * volume);
    REQUIRE_AT_MOST(spent.decoded, DECODED_AHEAD * job.decoders + TIMES_DECODED * job.unpacked);
    REQUIRE_AT_MOST(spent.fed, (TIMES_FED + job.later_captures) * spent.offered);
}

void close_reader(perfdata_reader *reader)
{
    const perfdata_summary summary = *perfdata_summary_of(reader);
    const perfdata_read_options options = reader->options;
    uint64_t previewed = reader->reading.totals.previewed;
    uint64_t volume = summary.input_bytes + summary.unpacked_bytes + previewed;
    /* Each lane of each file has a decoder, and may be several frames ahead. */
    uint64_t decoders = summary.files * (options.threads > 1 ? 16 * options.threads : 1);
    uint64_t window =
        options.max_window < options.max_memory ? options.max_window : options.max_memory;
    /* simpleperf also compresses its AUX traces. */
    bool has_zstd = summary.compressed_records || strcmp(summary.dialect, "simpleperf") == 0 ||
                    spent.may_try_crlf || previewed;
    uint64_t for_decoders = has_zstd ? decoders * (window + DECODER_MEMORY) : 0;
    REQUIRE_AT_MOST(summary.peak_memory, options.max_memory);
    REQUIRE_AT_MOST(summary.peak_memory, FIXED_MEMORY * decoders + for_decoders + job.for_writer +
                                             MEMORY_PER_BYTE * volume);
    job.later_captures += reader->reading.totals.later_captures;
    REQUIRE(perfdata_close(reader) == PERFDATA_OK);

    job.files += summary.files;
    job.decoders += decoders + (spent.may_try_crlf ? CRLF_READINGS : 0) + (previewed > 0);
    job.input += summary.input_bytes;
    job.unpacked += spent.may_try_crlf ? options.max_unpacked : summary.unpacked_bytes;
    job.unpacked += previewed;
    job.counted += (intptr_t)(summary.peak_memory + sizeof *reader);
    if (--job.open_handles == 0)
        check_job();
}

void close_writer(perfdata_writer *writer)
{
    size_t peak = writer->budget.peak;
    REQUIRE(!writer->options.max_memory || peak <= writer->options.max_memory);
    job.counted += (intptr_t)(peak ? peak : sizeof *writer);
    job.output += perfdata_written_by(writer)->output_bytes;
    REQUIRE(perfdata_writer_close(writer) == PERFDATA_OK);
    if (--job.open_handles == 0)
        check_job();
}

struct buffer copy_in_job(const uint8_t *bytes, size_t size)
{
    struct buffer copy = {malloc(size + !size), size, size + !size};
    REQUIRE(copy.bytes);
    if (bytes)
        memcpy(copy.bytes, bytes, size);
    if ((intptr_t)copy.capacity > job.own)
        job.own = (intptr_t)copy.capacity;
    return copy;
}
