/* Builds captures from literal recipes, and compares what is decoded with literal expectations.
 *
 * A recipe is words with spaces between:
 *   1:7 2:7 4:-1 8:0x10   a number of that many bytes, in the capture's byte order
 *   t16:demo              text, filled with NULs to 16 bytes
 *   s:demo                a feature's string: its length, then the text filled to a multiple of 8
 *   x:0a0b  z:12          these bytes; twelve zeros
 *   Lx:01 Bx:80           any word, but only in a little-endian or a big-endian capture
 *
 * An expectation lists every field but padding and bit-fields that are zero:
 *   pid=7  comm='demo'  tag=#0a0b  ips[ 1 2 ]  sample_id{ pid=7 }  entries[ { id=1 } ]
 * A value of * stands for any. */
#ifndef PERFDATA_TESTS_DECODE_HARNESS_H
#define PERFDATA_TESTS_DECODE_HARNESS_H

#include "perfdata.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

struct recipe {
    const char *attr; /* if NULL, one of 128 bytes is made from the next five */
    uint64_t sample_type, read_format, branch_sample_type, regs_user, regs_intr;
    bool pipe;
    uint32_t flags; /* to read it with */
    uint32_t type;  /* of the one record; 0 for FINISHED_ROUND */
    uint16_t misc;
    const char *body;
    const char *payload;
    uint32_t bit; /* of a feature, or 0. HOSTNAME and NRCPUS, with two CPUs, are always there */
    const char *feature;
};

struct capture {
    uint8_t bytes[4096];
    size_t size;
    bool big_endian;
    perfdata_reader *reader;
    const perfdata_record *record; /* the recipe's */
};

/* Build and open a capture whose one event has id 11 and sample_id_all, and read to its record. */
void capture_open(struct capture *capture, const struct recipe *recipe, bool big_endian);

/* Close it, and fail if it has an error. */
void capture_close(struct capture *capture);

const perfdata_section *capture_section(const struct capture *capture, perfdata_section_kind kind);

/* These also check that the fields cover every byte once, and lie where they say. For a record,
 * `expected` starts after the header, which is compared with the recipe. */
void expect_record(const struct capture *capture, const struct recipe *recipe,
                   const char *expected);
void expect_section(const struct capture *capture, const perfdata_section *section,
                    const char *expected);

/* One test for each row of a table whose rows start with their name. */
struct named {
    const char *name;
};
int run_table(const void *rows, size_t count, size_t row_size, CMUnitTestFunction test);

#endif
