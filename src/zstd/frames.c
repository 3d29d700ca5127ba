#include "zstd/frames.h"

#define FRAME_MAGIC UINT32_C(0xfd2fb528)
#define SKIPPABLE_MAGIC UINT32_C(0x184d2a50) /* with any low four bits */

enum {
    MAGIC_SIZE = 4,
    BLOCK_HEADER_SIZE = 3,
    CHECKSUM_SIZE = 4,
    MAX_BLOCK_SIZE = 128 * 1024,
    BLOCK_RLE = 1,
    BLOCK_RESERVED = 3,
    HAS_CHECKSUM = 1 << 2,
    SINGLE_SEGMENT = 1 << 5
};

bool pd_starts_frame(const uint8_t *bytes, size_t size)
{
    uint32_t magic = size >= MAGIC_SIZE ? pd_load32(bytes, false) : 0;
    return magic == FRAME_MAGIC || (magic & ~UINT32_C(15)) == SKIPPABLE_MAGIC;
}

static size_t dictionary_id_size(uint8_t descriptor)
{
    return (1U << (descriptor & 3)) / 2;
}

static size_t content_size_size(uint8_t descriptor)
{
    return descriptor >> 6 ? 1U << (descriptor >> 6) : (descriptor & SINGLE_SEGMENT) != 0;
}

static size_t header_size_needed(const struct pd_frames *frames)
{
    if (frames->part == PD_PART_MAGIC)
        return MAGIC_SIZE;
    if (frames->part == PD_PART_BLOCK_HEADER)
        return BLOCK_HEADER_SIZE;
    if (frames->part == PD_PART_SKIPPABLE_HEADER)
        return MAGIC_SIZE + 4;
    if (frames->header_size == MAGIC_SIZE)
        return MAGIC_SIZE + 1;
    uint8_t descriptor = frames->header[MAGIC_SIZE];
    return MAGIC_SIZE + (descriptor & SINGLE_SEGMENT ? 1U : 2U) + dictionary_id_size(descriptor) +
           content_size_size(descriptor);
}

static void read_frame_header(struct pd_frames *frames)
{
    const uint8_t *field = frames->header + MAGIC_SIZE;
    uint8_t descriptor = *field++;
    if (!(descriptor & SINGLE_SEGMENT)) {
        uint64_t base = UINT64_C(1024) << (*field >> 3);
        frames->window = base + base / 8 * (*field++ & 7U);
    }
    if (!pd_all_zero(field, dictionary_id_size(descriptor)))
        frames->fault = PD_FRAME_DICTIONARY;
    field += dictionary_id_size(descriptor);
    size_t size = content_size_size(descriptor);
    frames->content_size = pd_load(field, size, false) + (size == 2 ? 256 : 0);
    if (descriptor & SINGLE_SEGMENT)
        frames->window = frames->content_size;
    frames->sized = size != 0;
    frames->checksummed = descriptor & HAS_CHECKSUM;
    frames->part = PD_PART_BLOCK_HEADER;
}

static void read_block_header(struct pd_frames *frames)
{
    uint32_t header = (uint32_t)pd_load(frames->header, BLOCK_HEADER_SIZE, false);
    uint32_t type = header >> 1 & 3;
    if (type == BLOCK_RESERVED || header >> 3 > MAX_BLOCK_SIZE)
        frames->fault = header == (FRAME_MAGIC & 0xffffff) ? PD_FRAME_SPLICED : PD_FRAME_BAD_BLOCK;
    frames->last_block = header & 1;
    frames->left = type == BLOCK_RLE ? 1 : header >> 3;
    frames->part = PD_PART_BLOCK;
}

static void finish_header(struct pd_frames *frames, struct pd_frame_run *run)
{
    if (frames->part == PD_PART_MAGIC) {
        if (!pd_starts_frame(frames->header, MAGIC_SIZE)) {
            frames->fault = PD_FRAME_BAD_MAGIC;
            return;
        }
        frames->started = true;
        frames->part = pd_load32(frames->header, false) == FRAME_MAGIC ? PD_PART_FRAME_HEADER
                                                                       : PD_PART_SKIPPABLE_HEADER;
        return;
    }
    if (frames->part == PD_PART_SKIPPABLE_HEADER) {
        frames->left = pd_load32(frames->header + MAGIC_SIZE, false);
        frames->part = PD_PART_SKIPPABLE;
    } else {
        run->bytes = frames->header;
        run->size = frames->header_size;
        run->opens_frame = frames->part == PD_PART_FRAME_HEADER;
        if (run->opens_frame)
            read_frame_header(frames);
        else
            read_block_header(frames);
    }
    frames->header_size = 0;
}

static bool in_body(const struct pd_frames *frames)
{
    return frames->part == PD_PART_BLOCK || frames->part == PD_PART_CHECKSUM ||
           frames->part == PD_PART_SKIPPABLE;
}

static void finish_body(struct pd_frames *frames, struct pd_frame_run *run)
{
    if (frames->part == PD_PART_BLOCK && !frames->last_block) {
        frames->part = PD_PART_BLOCK_HEADER;
    } else if (frames->part == PD_PART_BLOCK && frames->checksummed) {
        frames->part = PD_PART_CHECKSUM;
        frames->left = CHECKSUM_SIZE;
    } else {
        run->closes_frame = frames->part != PD_PART_SKIPPABLE;
        frames->part = PD_PART_MAGIC;
    }
}

struct pd_frame_run pd_frames_take(struct pd_frames *frames, const uint8_t *bytes, size_t size)
{
    struct pd_frame_run run = {0};
    if (in_body(frames)) {
        run.taken = pd_at_most(size, frames->left);
        run.bytes = bytes;
        run.size = frames->part == PD_PART_SKIPPABLE ? 0 : run.taken;
        frames->left -= (uint32_t)run.taken;
    } else {
        run.taken = pd_at_most(size, header_size_needed(frames) - frames->header_size);
        memcpy(frames->header + frames->header_size, bytes, run.taken);
        frames->header_size += run.taken;
        if (frames->header_size == header_size_needed(frames))
            finish_header(frames, &run);
    }
    if (in_body(frames) && frames->left == 0 && !frames->fault)
        finish_body(frames, &run);
    return run;
}

const char *pd_frames_unfinished(const struct pd_frames *frames)
{
    switch (frames->part) {
    case PD_PART_MAGIC:
    case PD_PART_FRAME_HEADER:
        return frames->header_size ? "a frame header" : NULL;
    case PD_PART_BLOCK_HEADER:
        if (frames->header_size)
            return "a block header";
        return frames->sized ? "a frame that states its size" : NULL;
    case PD_PART_BLOCK:
        return "a block";
    case PD_PART_CHECKSUM:
        return "a checksum";
    default:
        return "a skippable frame";
    }
}
