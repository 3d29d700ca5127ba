/* Running `filter`, `merge` or `redact` under the invariants that always hold, and what the samples
 * of a capture mean. */
#ifndef FUZZ_TOOLS_H
#define FUZZ_TOOLS_H

#include "harness/rewriting.h"

typedef perfdata_status tool_call(void *user, perfdata_writer *writer,
                                  const perfdata_rewrite_options *options);

struct product {
    struct buffer capture;  /* valid, and for the caller to free; empty after a refusal */
    bool replay_may_differ; /* the report says that perf takes its records in another order */
};

struct product use_tool(tool_call *tool, void *user, const struct knobs *knobs);

/* Sums of digests, so that the order of the samples does not count. */
struct meaning {
    bool is_valid;
    bool is_regular;            /* no warning, no late header and no stray sample */
    bool has_address_as_offset; /* which a redaction must not keep */
    uint64_t samples;
    uint64_t moments; /* their times and periods */
    uint64_t tasks;   /* those, with pid and tid, and the offset in the file */
    uint64_t names;   /* all those, with command and file */
};

/* Of the selected samples; `selection` may be NULL. */
struct meaning meaning_of_samples(struct span capture, const perfdata_selection *selection);

/* The first file of an input, and the second or else the first again. */
void split_in_two(struct span input, struct span captures[2]);

#endif
