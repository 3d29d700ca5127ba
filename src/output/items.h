/* The end of a rewrite's chain: it gives items to a writer. What the writer refuses, it adapts or
 * leaves out where the samples keep their meaning, and says so in the ledger. */
#ifndef PERFDATA_OUTPUT_ITEMS_H
#define PERFDATA_OUTPUT_ITEMS_H

#include "pipeline/item.h"
#include "pipeline/ledger.h"

/* Set the first five members and leave the rest zero. */
struct pd_output {
    perfdata_writer *writer;
    const struct pd_catalog *input;
    struct pd_ledger *ledger;
    bool repair;
    bool renumbers_events; /* and gives every record an id of its event */

    uint64_t others_kept;            /* the input's records other than samples */
    struct pd_buffer waiting_events; /* an array of pointers */
};

/* A function that returns false has put the reason in the writer's report. */

/* The writer must be unused. From here until pd_output_end(), its memory counts against the input's
 * limit. */
bool pd_output_start(struct pd_output *output);
bool pd_output_take(struct pd_output *output, const struct pd_item *item);

/* Add to the ledger what has been kept, and finish the writer. */
bool pd_output_finish(struct pd_output *output);

/* Returns the status of the whole rewrite. Unless it is `done`, the writer can never be finished.
 */
perfdata_status pd_output_end(struct pd_output *output, bool done);

#endif
