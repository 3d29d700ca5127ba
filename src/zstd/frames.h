/* Follows the framing of a zstd stream without decoding it. libzstd cannot say whether a stream
 * stops between blocks or inside one, which is what tells a clean end from a cut. */
#ifndef PERFDATA_ZSTD_FRAMES_H
#define PERFDATA_ZSTD_FRAMES_H

#include "base/bytes.h"

enum pd_frame_part {
    PD_PART_MAGIC,
    PD_PART_FRAME_HEADER,
    PD_PART_BLOCK_HEADER,
    PD_PART_BLOCK,
    PD_PART_CHECKSUM,
    PD_PART_SKIPPABLE_HEADER,
    PD_PART_SKIPPABLE
};

enum pd_frame_fault {
    PD_FRAME_SOUND,
    PD_FRAME_BAD_MAGIC,
    PD_FRAME_SPLICED,
    PD_FRAME_BAD_BLOCK,
    PD_FRAME_DICTIONARY
};

/* A zeroed one is at the start of a stream. */
struct pd_frames {
    enum pd_frame_part part;
    enum pd_frame_fault fault;
    uint8_t header[18];
    size_t header_size;
    uint32_t left; /* of a part that is not a header */
    uint64_t window;
    uint64_t content_size; /* if `sized` */
    bool checksummed, sized, last_block, started;
};

/* What a run of input amounts to. */
struct pd_frame_run {
    size_t taken;
    const uint8_t *bytes; /* for libzstd: a whole header, a piece of a block, or nothing */
    size_t size;
    bool opens_frame, closes_frame;
};

/* Take input up to the end of the current part. */
struct pd_frame_run pd_frames_take(struct pd_frames *frames, const uint8_t *bytes, size_t size);

static inline bool pd_between_frames(const struct pd_frames *frames)
{
    return frames->part == PD_PART_MAGIC && frames->header_size == 0;
}

/* What the stream would end inside, such as "a block"; NULL if this is a clean place to end. */
const char *pd_frames_unfinished(const struct pd_frames *frames);

/* Whether the bytes begin with the magic of a zstd frame or a skippable one. */
bool pd_starts_frame(const uint8_t *bytes, size_t size);

#endif
