/* The form of a fuzz input, which the targets and the mutator share.
 *
 * An input is a capture, so every corpus file is one. It may end with knobs, which choose options,
 * and FILE_BREAK divides it into the files of a directory. */
#ifndef FUZZ_INPUT_H
#define FUZZ_INPUT_H

#include "base/bytes.h"

#include <stdio.h>
#include <stdlib.h>

#define KNOBS_MARK "KNOB"
#define FILE_BREAK "\n--file--\n"

/* Unlike assert(), it is in every build. */
#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0 : broken_invariant(#condition, __FILE__, __LINE__))

_Noreturn static inline void broken_invariant(const char *text, const char *file, int line)
{
    fprintf(stderr, "%s:%d: broken invariant: %s\n", file, line, text);
    abort();
}

struct span {
    const uint8_t *bytes;
    size_t size;
};

/* Zero is the default of each. */
struct knobs {
    uint8_t read_flags, write_flags, release, limit, limit_value, threads, level, plan;
    uint8_t seed[4];
    char mark[4];
};

struct input {
    struct span capture;
    struct knobs knobs;
};

struct input split_input(const uint8_t *bytes, size_t size);

/* Take the first file off `rest`, whose `bytes` become NULL after the last. */
struct span next_file(struct span *rest);

/* Bytes that grow. */
struct buffer {
    uint8_t *bytes;
    size_t size, capacity;
};

/* Replace `removed` bytes at `at` with `added`, which must lie elsewhere; NULL adds zeros. */
void replace_bytes(struct buffer *buffer, size_t at, size_t removed, const void *added,
                   size_t size);
void append(struct buffer *buffer, const void *bytes, size_t size);

static inline struct span span_of(const struct buffer *buffer)
{
    return (struct span){buffer->bytes, buffer->size};
}

/* SplitMix64. */
static inline uint64_t random64(uint64_t *state)
{
    uint64_t value = *state += UINT64_C(0x9e3779b97f4a7c15);
    value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
    return value ^ value >> 31;
}

static inline size_t below(uint64_t *state, size_t bound)
{
    return bound ? (size_t)(random64(state) % bound) : 0;
}

static inline bool one_in(uint64_t *state, size_t odds)
{
    return below(state, odds) == 0;
}

static inline uint64_t seed_of(const struct knobs *knobs)
{
    return pd_load32(knobs->seed, false);
}

#endif
