/* Making what can be made of a file whose header disagrees with its content. */
#ifndef PERFDATA_INPUT_MENDING_H
#define PERFDATA_INPUT_MENDING_H

#include "catalog/catalog.h"
#include "input/source.h"

/* What a corrected header cannot say. A zeroed one changes nothing. */
struct pd_mends {
    uint64_t moved_from, shift; /* bytes were added or lost before this offset, modulo 2^64 */
    bool table_is_lost;
    struct pd_range event_desc; /* the events must come from here */
};

/* Whether the attrs lie over the first records, as `perf inject` leaves them when it reads a pipe.
 */
bool pd_attrs_overwrite_data(const struct pd_header *header);

/* ATTR-ENTRY-SIZE: such entries are sound, though they are not attr_size apart. */
bool pd_attr_size_omits_ids(struct pd_source *source, const struct pd_header *header,
                            bool big_endian);

/* Correct the header, with a finding for each change. It leaves a sound one as it is. */
struct pd_mends pd_mend_header(struct pd_source *source, struct pd_catalog *catalog,
                               struct pd_header *header);

static inline struct pd_range pd_mended_range(const struct pd_mends *mends, struct pd_range range)
{
    range.offset += range.offset >= mends->moved_from ? mends->shift : 0;
    return range;
}

bool pd_add_described_events(struct pd_source *source, struct pd_catalog *catalog,
                             struct pd_range event_desc);

#endif
