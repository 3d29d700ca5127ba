/* A record that simpleperf has cut into the bodies of SPLIT records. */
#ifndef PERFDATA_FRAME_SPLIT_H
#define PERFDATA_FRAME_SPLIT_H

#include "frame/records.h"

/* A zeroed one has no pieces. */
struct pd_split {
    uint64_t size;                         /* of the pieces so far */
    uint8_t header[PD_RECORD_HEADER_SIZE]; /* which can itself be cut into pieces */
};

static inline bool pd_split_has_header(const struct pd_split *split)
{
    return split->size >= PD_RECORD_HEADER_SIZE;
}

static inline void pd_split_add(struct pd_split *split, const perfdata_record *piece)
{
    size_t size = piece->size - PD_RECORD_HEADER_SIZE;
    if (!pd_split_has_header(split))
        memcpy(split->header + split->size, piece->bytes + PD_RECORD_HEADER_SIZE,
               pd_at_most(size, PD_RECORD_HEADER_SIZE - split->size));
    split->size += size;
}

/* It must have its header. */
static inline uint32_t pd_split_stated_size(const struct pd_split *split,
                                            const struct pd_context *context)
{
    perfdata_record whole;
    pd_record_at(&whole, split->header, context);
    return whole.size;
}

static inline bool pd_split_adds_up(const struct pd_split *split, const struct pd_context *context)
{
    return pd_split_has_header(split) && split->size == pd_split_stated_size(split, context);
}

#endif
