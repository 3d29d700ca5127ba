/* Reading a capture to its end under the invariants that always hold, and comparing two readings.
 */
#ifndef FUZZ_OUTCOME_H
#define FUZZ_OUTCOME_H

#include "harness/feed.h"

/* Each target defines this, and each engine calls it. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

enum {
    MAX_RULES = 256
};

struct outcome {
    perfdata_summary summary;
    uint64_t delivered;
    uint64_t in_order, any_order; /* digests of the records' bytes, payloads, times and events */
    uint64_t places;              /* a digest of their locations */
    uint64_t kernel_any_order;    /* of the bytes of kernel records alone */
    uint64_t late;                /* records older than one that was delivered before */
    bool may_repeat;              /* a record is older than one before it, whatever the event */
    bool odd_misc;                /* a record has a bit in `misc` that is not assigned */
    bool late_header;             /* an attr or feature record comes after another kind */
    bool empty_feature;           /* which FEATURE-EMPTY notes only of some features */
    size_t finding_count;
    struct noted {
        const perfdata_rule *rule;
        uint64_t count, offset, message;
    } findings[MAX_RULES];
};

/* Limits under which one run stays short, and otherwise the defaults. */
perfdata_read_options quick_options(uint32_t flags);

/* Likewise, with the flags, target release and one tight limit that the knobs choose. */
perfdata_read_options chosen_options(const struct knobs *knobs);

uint32_t chosen_release(const struct knobs *knobs);

/* Fetch each record, or only check them; both close the reader. */
void read_all(perfdata_reader *reader, struct outcome *outcome);
void check_all(perfdata_reader *reader, struct outcome *outcome);

bool has_finding(const struct outcome *outcome, const char *id_prefix);
void require_same_findings(const struct outcome *one, const struct outcome *other);
void require_same_records(const struct outcome *one, const struct outcome *other);

/* No control character, so that it cannot drive a terminal. */
void require_printable(const char *text);

uint64_t digest(uint64_t state, const void *bytes, size_t size);

/* Where a target may make files. */
const char *scratch_folder(void);

#endif
