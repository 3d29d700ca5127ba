/* The baseline: libzstd decompressing a capture's payloads on one thread, and nothing else.
 *
 * usage: unpack [--count] FILE [DATA.N...]
 *
 * Input is read once, in large pieces, and output goes to one reused buffer of the size that
 * libzstd recommends. With --count, which is never timed, it also walks the records and prints
 * totals. It shares no code with libperfdata, so those are a second opinion.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

enum {
    HEADER = 8,
    PIPE_HEADER = 16,
    DATA_SECTION_AT = 40,
    SAMPLE = 9,
    TRACING_DATA = 66,
    AUXTRACE = 71,
    COMPRESSED = 81,
    COMPRESSED2 = 83
};

struct job {
    _Alignas(64) uint8_t output[ZSTD_BLOCKSIZE_MAX];
    bool counting;
    bool big_endian;
    const char *path;
    FILE *input;
    ZSTD_DCtx *decoder;
    uint8_t inner_header[HEADER];
    size_t inner_seen; /* how many bytes of the current inner record have gone by */
    uint64_t records, samples, record_bytes, unpacked_bytes;
    uint8_t record[UINT16_MAX];
    char input_buffer[256 << 10];
};

static _Noreturn void fail(const struct job *job, const char *why)
{
    (void)fprintf(stderr, "unpack: %s: %s\n", job->path, why);
    exit(1);
}

static uint64_t number(const struct job *job, const uint8_t *bytes, size_t size)
{
    uint64_t value = 0;

    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[job->big_endian ? i : size - 1 - i];
    return value;
}

static size_t record_size(const struct job *job, const uint8_t *header)
{
    size_t size = (size_t)number(job, header + 6, 2);

    if (size < HEADER)
        fail(job, "a record is shorter than its header");
    return size;
}

static void take(struct job *job, uint8_t *bytes, size_t size)
{
    if (fread(bytes, 1, size, job->input) != size)
        fail(job, ferror(job->input) ? strerror(errno) : "the file ends early");
}

static void skip(struct job *job, uint64_t size)
{
    while (size > 0) {
        size_t piece = size < sizeof job->output ? (size_t)size : sizeof job->output;
        take(job, job->output, piece);
        size -= piece;
    }
}

static void count_record(struct job *job, const uint8_t *header)
{
    job->records++;
    job->samples += number(job, header, 4) == SAMPLE;
    job->record_bytes += record_size(job, header);
}

static void count_inner_records(struct job *job, const uint8_t *bytes, size_t size)
{
    while (size > 0) {
        size_t step = 1;

        if (job->inner_seen < HEADER) {
            job->inner_header[job->inner_seen] = *bytes;
        } else {
            step = record_size(job, job->inner_header) - job->inner_seen;
            step = step < size ? step : size;
        }
        bytes += step;
        size -= step;
        job->inner_seen += step;
        if (job->inner_seen >= HEADER && job->inner_seen == record_size(job, job->inner_header)) {
            count_record(job, job->inner_header);
            job->inner_seen = 0;
        }
    }
}

static void decompress(struct job *job, const uint8_t *payload, size_t size)
{
    ZSTD_inBuffer in = {payload, size, 0};
    ZSTD_outBuffer out = {job->output, sizeof job->output, 0};

    do {
        out.pos = 0;
        size_t result = ZSTD_decompressStream(job->decoder, &out, &in);
        if (ZSTD_isError(result))
            fail(job, ZSTD_getErrorName(result));
        job->unpacked_bytes += out.pos;
        if (job->counting)
            count_inner_records(job, job->output, out.pos);
    } while (in.pos < in.size || out.pos == out.size);
}

/* Returns the bytes that the record takes up, or 0 at the end of the file. */
static uint64_t read_record(struct job *job)
{
    uint8_t *body = job->record + HEADER;
    uint64_t payload = 0;

    if (fread(job->record, 1, 1, job->input) == 0 && feof(job->input))
        return 0;
    take(job, job->record + 1, HEADER - 1);
    uint64_t type = number(job, job->record, 4);
    size_t size = record_size(job, job->record);
    take(job, body, size - HEADER);

    if (type == COMPRESSED) {
        decompress(job, body, size - HEADER);
    } else if (type == COMPRESSED2) {
        uint64_t data_size = number(job, body, 8);
        if (size < HEADER + 8 || data_size > size - HEADER - 8)
            fail(job, "a compressed record's data does not fit in it");
        decompress(job, body + 8, (size_t)data_size);
    } else {
        count_record(job, job->record);
        if (type == TRACING_DATA || type == AUXTRACE)
            payload = number(job, body, type == AUXTRACE ? 8 : 4);
        skip(job, payload);
    }
    return size + payload;
}

/* Moves to the first record, and returns the size of the data, or all ones if it is not stated. */
static uint64_t read_file_header(struct job *job)
{
    uint8_t header[DATA_SECTION_AT + 16];

    take(job, header, PIPE_HEADER);
    job->big_endian = memcmp(header, "2ELIFREP", 8) == 0;
    if (!job->big_endian && memcmp(header, "PERFILE2", 8) != 0)
        fail(job, "not a perf.data file");
    if (number(job, header + 8, 8) == PIPE_HEADER)
        return UINT64_MAX;
    take(job, header + PIPE_HEADER, sizeof header - PIPE_HEADER);
    skip(job, number(job, header + DATA_SECTION_AT, 8) - sizeof header);
    return number(job, header + DATA_SECTION_AT + 8, 8);
}

static void read_file(struct job *job, const char *path, bool has_header)
{
    job->path = path;
    job->input = fopen(path, "rb");
    job->decoder = ZSTD_createDCtx();
    job->inner_seen = 0;
    if (job->input == NULL || job->decoder == NULL ||
        setvbuf(job->input, job->input_buffer, _IOFBF, sizeof job->input_buffer) != 0)
        fail(job, strerror(errno));

    uint64_t data_size = has_header ? read_file_header(job) : UINT64_MAX;
    for (uint64_t done = 0, step = 1; done < data_size && step > 0; done += step)
        step = read_record(job);
    ZSTD_freeDCtx(job->decoder);
    (void)fclose(job->input);
}

int main(int argc, char **argv)
{
    static struct job job;

    job.counting = argc > 1 && strcmp(argv[1], "--count") == 0;
    int first = job.counting ? 2 : 1;
    if (first >= argc) {
        (void)fputs("usage: unpack [--count] FILE [DATA.N...]\n", stderr);
        return 2;
    }
    for (int i = first; i < argc; i++)
        read_file(&job, argv[i], i == first);
    if (job.counting)
        printf("{\"records\":%" PRIu64 ",\"samples\":%" PRIu64 ",\"record_bytes\":%" PRIu64
               ",\"unpacked_bytes\":%" PRIu64 "}\n",
               job.records, job.samples, job.record_bytes, job.unpacked_bytes);
    return 0;
}
