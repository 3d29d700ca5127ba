/* What a job may cost, given its input. A job lasts from when a handle is opened until none is left
 * open, and its costs are checked then. Without the probes, only those that the library reports
 * are. */
#ifndef FUZZ_COSTS_H
#define FUZZ_COSTS_H

#include "harness/input.h"
#include "perfdata.h"

#include <stdatomic.h>

extern struct spent {
    atomic_size_t pulls;   /* of any stage */
    atomic_size_t decoded; /* bytes that libzstd gave */
    size_t offered, fed;   /* bytes that callbacks had, and gave */
    bool may_try_crlf;     /* opening then unpacks the capture, which no summary counts */
} spent;

void note_heap(int64_t change);
bool is_in_job(void);

/* Call these before opening a handle, and those below to close it. */
void expect_reader(void);
void expect_writer(const perfdata_write_options *options);
void close_reader(perfdata_reader *reader);
void close_writer(perfdata_writer *writer);

/* A copy for the harness to free, in a block of its exact size. With NULL bytes it is only
 * room. A job may hold one at a time. */
struct buffer copy_in_job(const uint8_t *bytes, size_t size);

#endif
