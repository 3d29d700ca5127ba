/* A stretch of the data section whose compressed records make up one zstd frame. How it is packed
 * depends on its content alone, so any thread packs it to the same bytes. */
#ifndef PERFDATA_OUTPUT_BATCH_H
#define PERFDATA_OUTPUT_BATCH_H

#include "rules/allocator.h"
#include "zstd/encoder.h"

/* No compressed record expands to more than this, which readers learn as mmap_len. */
enum {
    PD_MMAP_LEN = 128 << 10
};

struct pd_packing {
    int level;
    size_t frame_size;
    uint32_t record_type; /* 81 or 83 */
    bool big_endian;
    /* All batches go on in one endless frame, as in `perf record -z`. It needs type 81 and one
     * thread, and is only for measuring. */
    bool as_perf;
};

enum pd_span_kind {
    PD_SPAN_INNER,   /* whole records, to be compressed */
    PD_SPAN_PLAIN,   /* records that stay as they are */
    PD_SPAN_PAYLOAD, /* any part of the bytes that follow a record */
    PD_SPAN_INDEXED  /* one plain record whose final offset the file must list */
};

/* Bytes of one kind that follow one another in a batch. */
struct pd_span {
    enum pd_span_kind kind;
    size_t size;
    size_t packed_at; /* where it starts in the packed form, if it is plain */
};

struct pd_batch {
    uint8_t *bytes;
    size_t size;
    struct pd_span *spans;
    size_t span_count, span_limit;

    /* What pd_batch_pack() makes of it. */
    enum pd_encode_result result;
    const char *error;
    uint8_t *packed;
    size_t packed_size;
    size_t compressed_records, zstd_bytes, inner_bytes;
};

/* Empty the batch. On first use this allocates `spans`, which holds its other arrays too. */
bool pd_batch_reset(struct pd_batch *batch, const struct pd_packing *packing,
                    struct pd_allocator allocator);

/* The most record bytes that a batch holds, and the bytes that it allocates. */
size_t pd_batch_capacity(const struct pd_packing *packing);
size_t pd_batch_memory(const struct pd_packing *packing);

/* Add to a batch that is not full, and return how many bytes it took. The batch comes out the same
 * however inner records are grouped, or a payload is cut up, between calls. */
size_t pd_batch_add(struct pd_batch *batch, const struct pd_packing *packing,
                    enum pd_span_kind kind, const uint8_t *bytes, size_t size);

static inline bool pd_batch_is_full(const struct pd_batch *batch, const struct pd_packing *packing)
{
    return batch->size >= packing->frame_size ||
           (batch->span_count >= batch->span_limit &&
            batch->spans[batch->span_count - 1].kind != PD_SPAN_PAYLOAD);
}

/* Makes *encoder when it is first needed. */
void pd_batch_pack(struct pd_batch *batch, const struct pd_packing *packing,
                   struct pd_encoder **encoder);

#endif
