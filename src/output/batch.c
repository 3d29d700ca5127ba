#include "output/batch.h"

#include "base/bytes.h"
#include "perfdata.h"

enum {
    LARGEST_RECORD = 65535,
    LARGEST_ALIGNED_RECORD = 65528,
    /* This much fits one compressed record, however badly it compresses. */
    SAFE_SPAN = 65000,
    /* More than a span can grow by: record, frame and block headers, checksum and padding. */
    SPAN_OVERHEAD = 64,
    TYPICAL_SMALL_SPAN = 256
};

/* Whether a slice fits its record shows only once it is compressed, and a frame cannot take a slice
 * back. So the whole frame is tried with each tactic in turn. */
enum tactic {
    JOIN_SPANS,      /* full-size zstd blocks, which are smaller and decode faster */
    SINGLE_SPANS,    /* only a record larger than SAFE_SPAN can fail to fit */
    LARGE_STAY_PLAIN /* always fits */
};

static size_t span_limit(const struct pd_packing *packing)
{
    return packing->frame_size / TYPICAL_SMALL_SPAN + 64;
}

size_t pd_batch_capacity(const struct pd_packing *packing)
{
    return packing->frame_size + LARGEST_RECORD;
}

static size_t packed_capacity(const struct pd_packing *packing)
{
    return pd_batch_capacity(packing) + LARGEST_RECORD + (span_limit(packing) + 1) * SPAN_OVERHEAD;
}

size_t pd_batch_memory(const struct pd_packing *packing)
{
    return pd_batch_capacity(packing) + packed_capacity(packing) +
           (span_limit(packing) + 1) * sizeof(struct pd_span);
}

bool pd_batch_reset(struct pd_batch *batch, const struct pd_packing *packing,
                    struct pd_allocator allocator)
{
    batch->size = batch->span_count = 0;
    batch->span_limit = span_limit(packing);
    if (!batch->spans)
        batch->spans = pd_alloc(allocator, pd_batch_memory(packing), "a frame's records");
    if (!batch->spans)
        return false;
    batch->bytes = (uint8_t *)(batch->spans + batch->span_limit + 1);
    batch->packed = batch->bytes + pd_batch_capacity(packing);
    return true;
}

static struct pd_span *span_for(struct pd_batch *batch, enum pd_span_kind kind, size_t size)
{
    if (batch->span_count > 0 && kind != PD_SPAN_INDEXED) {
        struct pd_span *last = &batch->spans[batch->span_count - 1];
        if (last->kind == kind && (kind != PD_SPAN_INNER || last->size + size <= SAFE_SPAN))
            return last;
    }
    batch->spans[batch->span_count] = (struct pd_span){.kind = kind};
    return &batch->spans[batch->span_count++];
}

size_t pd_batch_add(struct pd_batch *batch, const struct pd_packing *packing,
                    enum pd_span_kind kind, const uint8_t *bytes, size_t size)
{
    size_t room = packing->frame_size - batch->size;
    /* A plain record of simpleperf's can be larger than a batch, and is then taken in parts. */
    size_t taken = kind == PD_SPAN_PAYLOAD ? pd_at_most(size, room)
                   : kind == PD_SPAN_INNER ? pd_load16(bytes + 6, packing->big_endian)
                                           : pd_at_most(size, LARGEST_RECORD);
    struct pd_span *span = span_for(batch, kind, taken);
    size_t last_start =
        kind == PD_SPAN_INNER && batch->span_count < batch->span_limit ? pd_at_most(size, room) : 0;
    while (taken < last_start) {
        size_t next = pd_load16(bytes + taken + 6, packing->big_endian);
        if (span->size + taken + next > SAFE_SPAN)
            break;
        taken += next;
    }
    memcpy(batch->bytes + batch->size, bytes, taken);
    span->size += taken;
    batch->size += taken;
    return taken;
}

static bool is_compressed(const struct pd_span *span, enum tactic tactic)
{
    return span->kind == PD_SPAN_INNER && (tactic != LARGE_STAY_PLAIN || span->size <= SAFE_SPAN);
}

static bool is_padded(const struct pd_packing *packing)
{
    return packing->record_type == PERFDATA_RECORD_COMPRESSED2;
}

static size_t header_size(const struct pd_packing *packing)
{
    return is_padded(packing) ? 16 : 8;
}

/* Make a record of the zstd data that lies a header's length past the packed bytes. */
static void close_record(struct pd_batch *batch, const struct pd_packing *packing, size_t data_size)
{
    uint8_t *record = batch->packed + batch->packed_size;
    size_t header = header_size(packing);
    size_t size = header + (is_padded(packing) ? (size_t)pd_align8(data_size) : data_size);
    pd_store(record, 4, packing->record_type, packing->big_endian);
    pd_store(record + 4, 2, 0, packing->big_endian);
    pd_store(record + 6, 2, size, packing->big_endian);
    if (is_padded(packing))
        pd_store(record + 8, 8, data_size, packing->big_endian);
    memset(record + header + data_size, 0, size - header - data_size);
    batch->packed_size += size;
    batch->compressed_records++;
    batch->zstd_bytes += data_size;
}

/* In perf's framing, data that does not fit one record goes on in the next. */
static enum pd_encode_result put_compressed(struct pd_batch *batch,
                                            const struct pd_packing *packing,
                                            struct pd_encoder *encoder, const uint8_t *slice,
                                            size_t slice_size)
{
    size_t header = header_size(packing);
    size_t most = (is_padded(packing) ? LARGEST_ALIGNED_RECORD : LARGEST_RECORD) - header;
    size_t left =
        packing->as_perf ? packed_capacity(packing) - batch->packed_size - SPAN_OVERHEAD : most;
    enum pd_encode_result result = pd_encoder_pack(
        encoder, slice, slice_size, batch->packed + batch->packed_size + header, &left);
    if (result != PD_ENCODED)
        return result;
    for (; left > most; left -= most) {
        close_record(batch, packing, most);
        uint8_t *rest = batch->packed + batch->packed_size;
        memmove(rest + header, rest, left - most);
    }
    close_record(batch, packing, left);
    return PD_ENCODED;
}

static enum pd_encode_result try_tactic(struct pd_batch *batch, const struct pd_packing *packing,
                                        struct pd_encoder *encoder, enum tactic tactic)
{
    batch->packed_size = batch->compressed_records = batch->zstd_bytes = batch->inner_bytes = 0;
    for (size_t i = 0; i < batch->span_count; i++)
        if (is_compressed(&batch->spans[i], tactic))
            batch->inner_bytes += batch->spans[i].size;

    enum pd_encode_result result =
        packing->as_perf ? PD_ENCODED : pd_encoder_begin(encoder, batch->inner_bytes);
    const uint8_t *next = batch->bytes;
    for (size_t i = 0; i < batch->span_count && result == PD_ENCODED; i++) {
        struct pd_span *span = &batch->spans[i];
        size_t size = span->size;
        size_t room = packed_capacity(packing) - batch->packed_size;
        if (room < (is_compressed(span, tactic) ? LARGEST_RECORD : size))
            return PD_ENCODE_NO_ROOM;
        if (is_compressed(span, tactic)) {
            if (tactic == JOIN_SPANS && i + 1 < batch->span_count &&
                is_compressed(span + 1, tactic))
                size += batch->spans[++i].size;
            result = put_compressed(batch, packing, encoder, next, size);
        } else {
            span->packed_at = batch->packed_size;
            memcpy(batch->packed + batch->packed_size, next, size);
            batch->packed_size += size;
        }
        next += size;
    }
    return result;
}

void pd_batch_pack(struct pd_batch *batch, const struct pd_packing *packing,
                   struct pd_encoder **encoder)
{
    bool is_first = !*encoder;
    if (is_first)
        *encoder = pd_encoder_new(packing->level);
    if (!*encoder) {
        batch->result = PD_ENCODE_NO_MEMORY;
        return;
    }
    batch->result =
        is_first && packing->as_perf ? pd_encoder_begin(*encoder, PD_ENDLESS_FRAME) : PD_ENCODED;
    if (batch->result == PD_ENCODED)
        batch->result = try_tactic(batch, packing, *encoder, JOIN_SPANS);
    for (int tactic = SINGLE_SPANS;
         tactic <= LARGE_STAY_PLAIN && batch->result == PD_ENCODE_NO_ROOM && !packing->as_perf;
         tactic++)
        batch->result = try_tactic(batch, packing, *encoder, (enum tactic)tactic);
    batch->error = pd_encoder_error(*encoder);
}
