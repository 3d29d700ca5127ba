/* Holding back the records of a checksummed frame until its end shows them to be right. */
#ifndef PERFDATA_READ_SALVAGE_H
#define PERFDATA_READ_SALVAGE_H

#include "read/queue.h"
#include "read/stream.h"

/* A zeroed one is ready. */
struct pd_salvage {
    struct pd_queue held;
    uint64_t frame, order;
    bool releasing, spoiled;
    bool has_next;
    const perfdata_record *next; /* read from the stream while others were still held */
    perfdata_record *current;
};

/* As pd_stream_next(), which is all that it does without PERFDATA_READ_SALVAGE. */
const perfdata_record *pd_salvage_next(struct pd_salvage *salvage, struct pd_stream *stream);
void pd_salvage_free(struct pd_salvage *salvage, struct pd_budget *budget);

#endif
