/* What the reader's tests share: small captures built by hand, and a transcript of a reading. */
#ifndef PERFDATA_TESTS_READ_SUPPORT_H
#define PERFDATA_TESTS_READ_SUPPORT_H

#include "perfdata.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum {
    SAMPLE_SIZE = 32 /* header, ip, time, period */
};

struct bytes {
    uint8_t *data;
    size_t size, capacity;
};

uint64_t next_random(uint64_t *state);

/* All little-endian. */
void put(struct bytes *bytes, const void *data, size_t size);
void put_number(struct bytes *bytes, uint64_t value, size_t size);
void put_record_header(struct bytes *bytes, uint32_t type, size_t size);
void put_sample(struct bytes *bytes, uint64_t ip, uint64_t time);

/* The start of a pipe with one event, whose samples put_sample() makes. */
void put_pipe_start(struct bytes *bytes);

/* A file with that event, the given records and no feature but, if asked, DIR_FORMAT. */
void put_file(struct bytes *bytes, const struct bytes *records, bool directory);

struct bytes load_corpus_file(const char *name);
void save(const char *folder, const char *name, const struct bytes *bytes, size_t size);
void remove_folder(const char *folder);

struct transcript {
    perfdata_status verdict;
    size_t count;
    struct line {
        uint64_t digest, time, ip, end;
        uint32_t type;
    } * lines;
    uint64_t samples, peak_memory;
    char findings[2048]; /* "RULE@offset+unpacked*count " for each */
};

/* Read every record, and close the reader. Free the lines. */
struct transcript transcribe(perfdata_reader *reader);
struct transcript read_memory(const struct bytes *bytes, size_t size,
                              perfdata_read_options options);
struct transcript read_path(const char *path, perfdata_read_options options);
void assert_prefix(const struct transcript *part, const struct transcript *whole);

#endif
