/* The records as they lie in a file or pipe, before any decompression. */
#ifndef PERFDATA_READ_OUTER_H
#define PERFDATA_READ_OUTER_H

#include "format/records.h"
#include "read/container.h"

/* The zstd bytes of a compressed record. */
struct pd_packed {
    const uint8_t *bytes;
    size_t size;
    bool cut;       /* the input ends inside the record */
    bool damaged;   /* its length cannot be trusted, so there are no bytes */
    bool irregular; /* its length had to be worked out */
};

struct pd_outer {
    struct pd_source *source;
    const struct pd_context *context;
    struct pd_report *report;
    const char *file;
    struct pd_container container;
    bool is_pipe; /* the stream of a pipe, as opposed to a data section or a directory's member */

    bool started, ended;
    bool damaged; /* it has ended because records can no longer be told apart */
    bool cut;     /* it has ended early */
    uint64_t payload_left, payload_owner;
    bool sizes_unset;      /* the defect of --aio has been seen */
    uint64_t wrapped_left; /* of a run whose first size has wrapped */

    /* For salvage: beware of bytes that only look like a record, after a wrong size. The source's
     * mark is then at the record before, if that was a compressed one. */
    bool wary;
};

/* The next record, with `packed` set if it is a compressed one. At the end, or at a fault, returns
 * false; `record` then has size 0, or holds what there is of the faulty one. */
bool pd_outer_next(struct pd_outer *outer, perfdata_record *record, struct pd_packed *packed);

size_t pd_outer_payload(struct pd_outer *outer, const uint8_t **piece);

/* The bytes at hand that the next records start with. Advance the source past those you take. */
size_t pd_outer_held(const struct pd_outer *outer, const uint8_t **bytes);

/* After damage, move to the next compressed record that starts a frame, if there is one. */
bool pd_outer_resume(struct pd_outer *outer);

/* Find the zstd bytes of a whole compressed record; false unless they are where it says. */
bool pd_regular_packed(const perfdata_record *record, bool big_endian, struct pd_packed *packed);

#endif
