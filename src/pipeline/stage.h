/* The one interface between stages. A stage pulls items from the stage before it, and knows nothing
 * else about it. Its state is a struct that starts with a pd_stage, and is private to its file. */
#ifndef PERFDATA_PIPELINE_STAGE_H
#define PERFDATA_PIPELINE_STAGE_H

#include "base/pool.h"
#include "check/losses.h"
#include "pipeline/item.h"
#include "pipeline/spans.h"

/* What a pull gives. Once that is not an item, the stage gives the same for ever. */
enum pd_flow {
    PD_ITEM,
    PD_END,
    PD_CUT,   /* it has ended with some of the input missing or unread */
    PD_FAILED /* the reason is in the report */
};

/* What reading has covered. */
struct pd_totals {
    uint64_t records, samples;
    struct pd_losses losses;
    uint64_t late_untimed; /* items that replay needs, without a time but after one with a time */
    uint64_t input_size;   /* of the files other than the first that have been opened */
    uint64_t input_read;
    uint64_t previewed; /* bytes that the search for a late header has read and unpacked */

    uint64_t carriers, frames, packed, unpacked;
    uint64_t frames_without_checksum, frames_cut_before_checksum;
    uint64_t samples_without_checksum; /* counted only by a salvage */
    uint64_t later_captures; /* begun after the first: files of a series, or joined end to end */
};

/* What reading one file has shown, and a second reading of it can use. */
struct pd_survey {
    uint64_t lateness; /* the most that a record is behind an earlier one */
    uint64_t widest_window;
};

/* How much of the samples is used once they are checked. It decides what threads are worth. */
enum pd_use {
    PD_USES_BYTES,
    PD_USES_FIELDS,
    PD_USES_COUNTS
};

/* What goes sideways: all that the stages of a chain share. */
struct pd_reading {
    const perfdata_read_options *options;
    struct pd_allocator allocator;
    struct pd_catalog *catalog;
    struct pd_pool *pool;
    struct pd_totals totals;
    struct pd_survey survey;
    /* Time order need hold only between samples and other records. Set it before the first pull. */
    bool samples_in_any_order;
    enum pd_use use;
    struct pd_spans *damage; /* NULL unless reading goes on after damage */
    bool verdict_only;       /* nobody will look at the items, so payloads need not be read */

    /* Called for each MiB that is read or unpacked. It may put a failure in the report. */
    void (*tick)(struct pd_reading *reading);
    void *tick_user;
    uint64_t next_tick;
};

struct pd_stage {
    enum pd_flow (*next)(struct pd_stage *stage, struct pd_item *item);
    void (*release)(struct pd_stage *stage); /* frees what the state points to; may be NULL */
    struct pd_reading *reading;
    struct pd_stage *upstream;
    /* A stage may set this as it gives its last item. */
    enum pd_flow flow;
    bool lent; /* its owner closes it, so that it can outlive the stages after it */
};

/* A stage with `size` bytes of zeroed state, which owns its upstream. For lack of memory it closes
 * the upstream and returns NULL, which stands for a stage that has failed. */
void *pd_stage_new(struct pd_stage stage, size_t size);
#define PD_NEW_STAGE(state, reading, upstream, next, release)                                      \
    pd_stage_new((struct pd_stage){next, release, reading, upstream, PD_ITEM, false}, sizeof(state))

/* Close a stage and all before it, short of one that is `lent`. */
void pd_stage_close(struct pd_stage *stage);

static inline enum pd_flow pd_pull(struct pd_stage *stage, struct pd_item *item)
{
    if (!stage)
        return PD_FAILED;
    if (stage->flow != PD_ITEM)
        return stage->flow;
    enum pd_flow flow = stage->next(stage, item);
    if (flow != PD_ITEM)
        stage->flow = flow;
    return flow;
}

/* Pull, but take a sample off `rest` while it has any. For a stage that opens up runs. */
static inline enum pd_flow pd_pull_after(struct pd_stage *stage, struct pd_run *rest,
                                         struct pd_item *item)
{
    if (!rest->count)
        return pd_pull(stage, item);
    pd_item_start(item, PD_ITEM_RECORD);
    pd_run_take(rest, stage->reading->catalog, &item->record);
    return PD_ITEM;
}

/* Pull to the end, for the findings alone. After a gap, that is PD_CUT at best. */
enum pd_flow pd_drain(struct pd_stage *stage);

static inline struct pd_report *pd_stage_report(const struct pd_stage *stage)
{
    return stage->reading->allocator.report;
}

static inline const struct pd_context *pd_stage_context(const struct pd_stage *stage)
{
    return &stage->reading->catalog->context;
}

static inline struct pd_buffer pd_buffer_for(const struct pd_reading *reading)
{
    return (struct pd_buffer){.budget = reading->allocator.budget,
                              .big_endian = reading->catalog->context.big_endian};
}

/* PD_ITEM if the buffer holds all that was put in it; else that is a failure. */
enum pd_flow pd_flow_after(const struct pd_stage *stage, const struct pd_buffer *buffer,
                           const char *purpose);

/* Call this when `input_read` or `unpacked` has grown. */
static inline void pd_note_progress(struct pd_reading *reading)
{
    uint64_t work = reading->totals.input_read + reading->totals.unpacked;
    if (work >= reading->next_tick && reading->tick) {
        reading->next_tick = work + PD_MIB;
        reading->tick(reading);
    }
}

void pd_totals_add(struct pd_totals *totals, const struct pd_totals *more);

#endif
