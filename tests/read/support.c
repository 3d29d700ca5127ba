#include "support.h"

#include <dirent.h>
#include <inttypes.h>
#include <unistd.h>

uint64_t next_random(uint64_t *state)
{
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return *state >> 24;
}

static void *grown(void *block, size_t size)
{
    block = realloc(block, size);
    if (!block)
        abort();
    return block;
}

void put(struct bytes *bytes, const void *data, size_t size)
{
    if (bytes->size + size >= bytes->capacity) {
        bytes->capacity = 2 * (bytes->size + size) + 64;
        bytes->data = grown(bytes->data, bytes->capacity);
    }
    if (size)
        memcpy(bytes->data + bytes->size, data, size);
    bytes->size += size;
}

void put_number(struct bytes *bytes, uint64_t value, size_t size)
{
    uint8_t stored[128] = {0};
    for (size_t i = 0; i < 8; i++)
        stored[i] = (uint8_t)(value >> 8 * i);
    put(bytes, stored, size);
}

void put_record_header(struct bytes *bytes, uint32_t type, size_t size)
{
    put_number(bytes, type | (uint64_t)size << 48, 8);
}

void put_sample(struct bytes *bytes, uint64_t ip, uint64_t time)
{
    put_record_header(bytes, PERFDATA_RECORD_SAMPLE, SAMPLE_SIZE);
    put_number(bytes, ip, 8);
    put_number(bytes, time, 8);
    put_number(bytes, 1, 8);
}

static void put_attr(struct bytes *bytes, size_t size)
{
    put_number(bytes, 1, 4);
    put_number(bytes, size, 20);
    put_number(bytes, PERFDATA_SAMPLE_IP | PERFDATA_SAMPLE_TIME | PERFDATA_SAMPLE_PERIOD,
               size - 24);
}

void put_pipe_start(struct bytes *bytes)
{
    put(bytes, "PERFILE2", 8);
    put_number(bytes, 16, 8);
    put_record_header(bytes, PERFDATA_RECORD_HEADER_ATTR, 8 + 136);
    put_attr(bytes, 136); /* the size that every perf reads in a pipe, so it raises no note */
}

void put_file(struct bytes *bytes, const struct bytes *records, bool directory)
{
    const uint64_t header[] = {104, 80, 104, 80, 184, records->size, 0, 0};
    put(bytes, "PERFILE2", 8);
    for (size_t i = 0; i < sizeof header / sizeof *header; i++)
        put_number(bytes, header[i], 8);
    put_number(bytes, (uint64_t)directory << PERFDATA_FEATURE_DIR_FORMAT, 32);
    put_attr(bytes, 64);
    put_number(bytes, 0, 16);
    put(bytes, records->data, records->size);
    if (directory) {
        put_number(bytes, 184 + records->size + 16, 8);
        put_number(bytes, 8, 8);
        put_number(bytes, 1, 8);
    }
}

struct bytes load_corpus_file(const char *name)
{
    char block[4096];
    struct bytes bytes = {0};
    (void)snprintf(block, sizeof block, "%s/%s", CORPUS, name);
    FILE *file = fopen(block, "rb");
    assert_non_null(file);
    for (size_t size; file && (size = fread(block, 1, sizeof block, file)) > 0;)
        put(&bytes, block, size);
    assert_int_equal(file ? fclose(file) : -1, 0);
    return bytes;
}

void save(const char *folder, const char *name, const struct bytes *bytes, size_t size)
{
    char path[512];
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(file && size ? fwrite(bytes->data, 1, size, file) : 0, size);
    assert_int_equal(file ? fclose(file) : -1, 0);
}

void remove_folder(const char *folder)
{
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        unlinkat(dirfd(listing), entry->d_name, 0);
    if (listing)
        closedir(listing);
    assert_int_equal(rmdir(folder), 0);
}

static struct line line_of(perfdata_reader *reader, const perfdata_record *record)
{
    struct line line = {.time = record->time, .type = record->type};
    for (size_t i = 0; i < record->size; i++)
        line.digest = (line.digest ^ record->bytes[i]) * UINT64_C(0x100000001b3) + 1;
    if (!record->location.compressed)
        line.end = record->location.offset + record->size;
    const perfdata_sample *sample = perfdata_read_sample(reader);
    line.ip = sample ? sample->ip : 0;
    return line;
}

struct transcript transcribe(perfdata_reader *reader)
{
    struct transcript result = {0};
    struct bytes lines = {0};
    for (const perfdata_record *record; (record = perfdata_next(reader)); result.count++) {
        struct line line = line_of(reader, record);
        put(&lines, &line, sizeof line);
    }
    result.lines = (void *)lines.data;
    result.verdict = perfdata_check(reader);
    result.samples = perfdata_summary_of(reader)->samples;
    result.peak_memory = perfdata_summary_of(reader)->peak_memory;
    const perfdata_finding *finding;
    for (size_t i = 0; (finding = perfdata_finding_at(reader, i)); i++) {
        size_t used = strlen(result.findings);
        (void)snprintf(result.findings + used, sizeof result.findings - used,
                       "%s@%" PRIu64 "+%" PRIu64 "*%" PRIu64 " ", finding->rule->id,
                       finding->location.offset, finding->location.unpacked_offset, finding->count);
    }
    assert_int_equal(perfdata_close(reader), PERFDATA_OK);
    return result;
}

struct transcript read_memory(const struct bytes *bytes, size_t size, perfdata_read_options options)
{
    perfdata_reader *reader;
    options.size = sizeof options;
    assert_int_not_equal(perfdata_open_memory(bytes->data, size, &options, &reader),
                         PERFDATA_MISUSE);
    return transcribe(reader);
}

struct transcript read_path(const char *path, perfdata_read_options options)
{
    perfdata_reader *reader;
    options.size = sizeof options;
    assert_int_not_equal(perfdata_open(path, &options, &reader), PERFDATA_MISUSE);
    return transcribe(reader);
}

void assert_prefix(const struct transcript *part, const struct transcript *whole)
{
    assert_true(part->count <= whole->count);
    for (size_t i = 0; i < part->count; i++)
        assert_true(part->lines[i].digest == whole->lines[i].digest);
}
