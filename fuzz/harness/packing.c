#include "harness/packing.h"

#include <zstd.h>

enum {
    LARGEST_PAYLOAD = 65512,
    SMALL_WINDOW_LOG = 12 /* keeps libzstd's tables, and so each run, small */
};

struct packer {
    struct buffer *out;
    bool big_endian;
    uint64_t random;
    ZSTD_CCtx *context;
    uint32_t type;
    size_t longest_piece, longest_payload, frame_odds;
    struct buffer pending; /* compressed, and not yet in a record */
};

static void put_carrier(struct packer *packer, const uint8_t *payload, size_t size)
{
    uint8_t header[2 * RECORD_HEADER] = {0};
    bool padded = packer->type == PERFDATA_RECORD_COMPRESSED2;
    size_t header_size = padded ? sizeof header : RECORD_HEADER;
    size_t padding = padded ? (size_t)pd_align8(size) - size : 0;
    pd_store(header, 4, packer->type, packer->big_endian);
    pd_store(header + 6, 2, header_size + size + padding, packer->big_endian);
    pd_store(header + RECORD_HEADER, 8, size, packer->big_endian);
    append(packer->out, header, header_size);
    append(packer->out, payload, size);
    append(packer->out, NULL, padding);
}

static void put_pending(struct packer *packer)
{
    for (size_t at = 0, size; at < packer->pending.size; at += size) {
        size = pd_at_most(packer->pending.size - at,
                          1 + below(&packer->random, packer->longest_payload));
        put_carrier(packer, packer->pending.bytes + at, size);
    }
    packer->pending.size = 0;
}

static void compress(struct packer *packer, struct span piece, ZSTD_EndDirective directive)
{
    static const uint8_t skippable[] = {0x50, 0x2a, 0x4d, 0x18, 3, 0, 0, 0, 1, 2, 3};
    ZSTD_inBuffer input = {piece.bytes, piece.size, 0};
    size_t left;
    do {
        uint8_t room[4096];
        ZSTD_outBuffer output = {room, sizeof room, 0};
        left = ZSTD_compressStream2(packer->context, &output, &input, directive);
        REQUIRE(!ZSTD_isError(left));
        append(&packer->pending, room, output.pos);
    } while (left || input.pos < input.size);
    if (directive == ZSTD_e_end && one_in(&packer->random, 8))
        append(&packer->pending, skippable, sizeof skippable);
}

static void pack_run(struct packer *packer, struct span run)
{
    for (size_t at = 0, size; at < run.size; at += size) {
        size = pd_at_most(run.size - at, 1 + below(&packer->random, packer->longest_piece));
        compress(packer, (struct span){run.bytes + at, size},
                 one_in(&packer->random, packer->frame_odds) ? ZSTD_e_end : ZSTD_e_flush);
        if (!one_in(&packer->random, 4))
            put_pending(packer);
    }
    put_pending(packer);
}

static void set(ZSTD_CCtx *context, ZSTD_cParameter parameter, int value)
{
    REQUIRE(!ZSTD_isError(ZSTD_CCtx_setParameter(context, parameter, value)));
}

static void plan(struct packer *packer)
{
    static const size_t lengths[] = {LARGEST_PAYLOAD, LARGEST_PAYLOAD, 1024, 100, 9};
    static const size_t frame_odds[] = {1, 3, SIZE_MAX};
    uint64_t *random = &packer->random;
    packer->type = one_in(random, 2) ? PERFDATA_RECORD_COMPRESSED : PERFDATA_RECORD_COMPRESSED2;
    packer->longest_piece = lengths[below(random, PD_COUNT(lengths))];
    packer->longest_payload = lengths[below(random, PD_COUNT(lengths))];
    packer->frame_odds = frame_odds[below(random, PD_COUNT(frame_odds))];
    packer->context = ZSTD_createCCtx();
    REQUIRE(packer->context);
    set(packer->context, ZSTD_c_compressionLevel, one_in(random, 2) ? 1 : -1000);
    set(packer->context, ZSTD_c_windowLog, SMALL_WINDOW_LOG);
    set(packer->context, ZSTD_c_checksumFlag, one_in(random, 2));
}

static bool is_carrier(uint32_t type)
{
    return type == PERFDATA_RECORD_COMPRESSED || type == PERFDATA_RECORD_COMPRESSED2;
}

void pack_records(struct buffer *out, struct span records, bool big_endian, uint64_t seed)
{
    struct packer packer = {.out = out, .big_endian = big_endian, .random = seed};
    size_t run = 0;
    size_t at = 0;
    plan(&packer);
    for (size_t size; (size = record_size(records, at, big_endian)); at += size) {
        uint32_t type = record_type(records, at, big_endian);
        if (is_carrier(type) || type > UINT8_MAX)
            break;
        if (type >= FIRST_USER_TYPE) {
            pack_run(&packer, (struct span){records.bytes + run, at - run});
            append(out, records.bytes + at, size);
            run = at + size;
        }
    }
    pack_run(&packer, (struct span){records.bytes + run, at - run});
    append(out, records.bytes + at, records.size - at);
    ZSTD_freeCCtx(packer.context);
    free(packer.pending.bytes);
}

static bool unpack_carrier(ZSTD_DCtx *context, struct buffer *out, struct span record,
                           bool big_endian, size_t limit)
{
    ZSTD_inBuffer input = {record.bytes, record.size, RECORD_HEADER};
    if (record_type(record, 0, big_endian) == PERFDATA_RECORD_COMPRESSED2) {
        input.pos += 8;
        if (record.size < input.pos)
            return false;
        input.size = input.pos + pd_at_most(record.size - input.pos,
                                            pd_load64(record.bytes + RECORD_HEADER, big_endian));
    }
    for (bool full = true; full || input.pos < input.size;) {
        uint8_t room[4096];
        ZSTD_outBuffer output = {room, sizeof room, 0};
        if (ZSTD_isError(ZSTD_decompressStream(context, &output, &input)) || out->size > limit)
            return false;
        append(out, room, output.pos);
        full = output.pos == output.size;
    }
    return true;
}

bool unpack_records(struct buffer *out, struct span records, bool big_endian, size_t limit)
{
    ZSTD_DCtx *context = NULL;
    bool sound = true;
    size_t at = 0;
    for (size_t size; sound && (size = record_size(records, at, big_endian)); at += size) {
        struct span record = {records.bytes + at, size};
        if (!is_carrier(record_type(record, 0, big_endian))) {
            append(out, record.bytes, size);
            continue;
        }
        if (!context)
            context = ZSTD_createDCtx();
        REQUIRE(context);
        sound = unpack_carrier(context, out, record, big_endian, limit);
    }
    append(out, records.bytes + at, records.size - at);
    sound = sound && context;
    ZSTD_freeDCtx(context);
    return sound;
}
