/* Runs the reader's checks on what is about to be written. What it refuses leaves no trace. */
#ifndef PERFDATA_OUTPUT_GUARD_H
#define PERFDATA_OUTPUT_GUARD_H

#include "base/buffer.h"
#include "check/checker.h"

struct pd_guard {
    struct pd_report *report;
    struct pd_catalog catalog; /* the writer's only copy of its events and features */
    struct pd_checker checker;
    bool compresses;
    const perfdata_event *last_event; /* of the record that it has just approved */
    unsigned text_row;                /* unknown records in a row, from one that starts like text */
    pd_releases blocked;              /* by what has been approved */

    /* Of a record that is being copied: its event in the input, which has the same index here. */
    const perfdata_event *original_event;

    /* A file's header applies to all its records, so it may grow only in ways that leave those
     * already written their meaning. */
    bool has_kernel_records, depends_on_dialect;
    bool has_added_ids;    /* by simpleperf's EVENT_ID, perhaps to an event that is still to come */
    bool has_doubtful_ids; /* with one more event, some id might name another event, or none */

    /* For a strict writer or a target, it must not make them break any rule. */
    bool minds_late_warnings;
    uint32_t cpus_named;            /* 1 + the highest `cpu` of the samples before NRCPUS */
    struct pd_buffer unchecked_ids; /* records whose ids must be looked up again at the end */
};

/* Findings go to the allocator's report, which must have its strictness and target. */
void pd_guard_init(struct pd_guard *guard, const perfdata_write_options *options,
                   struct pd_allocator allocator);
void pd_guard_free(struct pd_guard *guard);

/* File mode only: in a pipe these come as records. */
bool pd_guard_event(struct pd_guard *guard, const uint8_t *attr, const uint8_t *ids,
                    size_t ids_size);
bool pd_guard_feature(struct pd_guard *guard, uint32_t bit, const uint8_t *bytes, size_t size);

bool pd_guard_record(struct pd_guard *guard, const uint8_t *bytes, size_t size,
                     uint64_t *payload_size);

/* The fast path: the size and count of the leading SAMPLE records that need no closer look. */
size_t pd_guard_samples(struct pd_guard *guard, const uint8_t *bytes, size_t size, uint64_t *count);

/* Whether a reader would take the file's feature bits, with `more` of the first 64, for others. */
bool pd_guard_bits_mislead(const struct pd_guard *guard, uint64_t more);

/* Whether compressed records of that type may be written. */
bool pd_guard_carrier(struct pd_guard *guard, uint32_t type);

/* Check the features against the events. Each record does so too. */
bool pd_guard_header(struct pd_guard *guard);

/* Whether a file may have just the features that it now has. */
bool pd_guard_all_features(struct pd_guard *guard);

/* Whether the capture may end here. */
bool pd_guard_finish(struct pd_guard *guard);

static inline bool pd_guard_is_simpleperf(const struct pd_guard *guard)
{
    return guard->catalog.context.dialect == PD_SIMPLEPERF;
}

#endif
