/* Which processes the samples belong to shows only when they come, so side records wait until then.
 */
#include "stage/toolkit_stages.h"

#include "stage/build_ids.h"
#include "toolkit/dictionary.h"
#include "toolkit/history.h"
#include "toolkit/selection.h"

#include <inttypes.h>

struct needed {
    struct pd_stage stage;
    const struct pd_errand *errand;
    bool drops_trace;
    struct pd_history history;

    bool has_samples; /* they wait for the side records that have fallen due */
    struct pd_item samples;
    uint64_t latest;   /* of all that has gone out */
    uint64_t promised; /* the rounds so far may have promised nothing older */
    uint64_t floor;    /* for the next record that is due */

    struct pd_table files;      /* that the kept MMAP records name */
    struct pd_buffer build_ids; /* the feature, until the end */
    perfdata_section section;
    bool has_ended;
};

/* Hardware trace is of any process. */
static bool keeps_trace(const struct needed *needed)
{
    return needed->stage.reading->catalog->perf.has_auxtrace_info && !needed->drops_trace;
}

/* A record that has waited past its round takes the earliest time that it still may have. */
static void retime(struct needed *needed, perfdata_record *record, uint8_t *bytes)
{
    if (record->time && record->time < needed->promised)
        needed->floor = needed->promised > needed->floor ? needed->promised : needed->floor;
    struct pd_search time = {.path = "sample_id.time"};
    if (record->time < needed->floor)
        pd_visit_record(needed->stage.reading->catalog, record, pd_search_visitor, &time);
    if (time.found) {
        record->time = needed->floor;
        pd_store(bytes + time.field.offset, 8, record->time,
                 pd_stage_context(&needed->stage)->big_endian);
        pd_tally(needed->errand->ledger, PERFDATA_CHANGED, NULL, "side", "record",
                 "given a later time, still before the first sample to need them");
    }
    needed->floor = record->time > needed->floor ? record->time : needed->floor;
}

static bool take_due(struct needed *needed, struct pd_item *item)
{
    uint8_t *bytes;
    pd_item_start(item, PD_ITEM_RECORD);
    if (!pd_history_take(&needed->history, &item->record, &bytes)) {
        needed->floor = 0;
        return false;
    }
    retime(needed, &item->record, bytes);
    return true;
}

static void need_processes(struct needed *needed, struct pd_run run)
{
    const struct pd_catalog *catalog = needed->stage.reading->catalog;
    bool big_endian = catalog->context.big_endian;
    for (; run.count; pd_run_advance(&run, pd_load16(run.bytes + 6, big_endian), 1)) {
        const perfdata_event *event = pd_run_event(&run, catalog, run.bytes);
        const uint8_t *task = run.bytes + pd_plan_of(event)->tid_at;
        if (!pd_history_need(&needed->history, pd_load32(task, big_endian),
                             pd_load32(task + 4, big_endian)))
            return;
    }
}

/* Returns whether the item goes on at once. */
static bool take(struct needed *needed, const struct pd_item *item)
{
    const perfdata_record *record = &item->record;
    if (keeps_trace(needed) && !needed->history.keeps_all)
        pd_history_keep_all(&needed->history);
    if (pd_item_samples(item)) {
        need_processes(needed, item->kind == PD_ITEM_RUN ? item->run
                                                         : (struct pd_run){.bytes = record->bytes,
                                                                           .size = record->size,
                                                                           .count = 1,
                                                                           .event = record->event});
        needed->samples = *item;
        needed->has_samples = true;
        return false;
    }
    if (pd_is_feature(item, PERFDATA_FEATURE_BUILD_ID) && !needed->errand->to_pipe) {
        pd_put_bytes(&needed->build_ids, item->feature->bytes, (size_t)item->feature->size);
        return false;
    }
    if (item->kind != PD_ITEM_RECORD || !record->event || !pd_describes_a_task(record->type) ||
        (pd_is_mmap(record->type) && pd_maps_the_kernel(record->misc)))
        return true;
    struct pd_side_record side;
    pd_decode_side_record(needed->stage.reading->catalog, record, &side);
    pd_history_add(&needed->history, &side);
    return false;
}

static void note_given(struct needed *needed, const struct pd_item *item)
{
    uint64_t time = pd_item_time(item);
    needed->latest = time > needed->latest ? time : needed->latest;
    if (pd_is_record_of(item, PERFDATA_RECORD_FINISHED_ROUND))
        needed->promised = needed->latest;
    if (item->kind == PD_ITEM_RECORD && pd_is_mmap(item->record.type)) {
        struct pd_side_record side;
        pd_decode_side_record(needed->stage.reading->catalog, &item->record, &side);
        pd_enter_word(&needed->files, needed->stage.reading->allocator, pd_text(side.name));
    }
}

/* Leave out the build ids of programs and libraries that no kept record maps. */
static void prune_build_ids(struct needed *needed)
{
    enum {
        NAME_AT = 36
    };
    struct pd_buffer *table = &needed->build_ids;
    struct pd_bytes rest = {table->bytes, table->size};
    table->size = 0;
    for (struct pd_bytes entry; (entry = pd_take_build_id(&rest, table->big_endian)).size;) {
        const uint8_t *name = entry.bytes + NAME_AT;
        size_t size = strnlen((const char *)name, entry.size - NAME_AT);
        bool is_users_file =
            size && *name == '/' &&
            (pd_load16(entry.bytes + 4, table->big_endian) & PD_MODE_MASK) == PD_MODE_USER;
        if (is_users_file && !pd_find_word(&needed->files, (struct pd_bytes){name, size})) {
            pd_tally(needed->errand->ledger, PERFDATA_DROPPED, NULL, "build", "id",
                     "of files that only other processes map");
        } else {
            memmove(table->bytes + table->size, entry.bytes, entry.size);
            table->size += entry.size;
        }
    }
}

static enum pd_flow end(struct needed *needed, struct pd_item *item, enum pd_flow flow)
{
    uint64_t dropped = needed->history.waiting;
    if (needed->has_ended || flow == PD_FAILED)
        return flow;
    needed->has_ended = true;
    if (dropped)
        pd_note(needed->errand->ledger, PERFDATA_DROPPED, NULL,
                "%" PRIu64 " side record%s: of other processes", dropped, pd_plural(dropped));
    if (needed->history.keeps_all && !keeps_trace(needed))
        pd_note(needed->errand->ledger, PERFDATA_KEPT, NULL,
                "the side records of all processes: they are too many to hold back, or disagree "
                "about a thread's pid");
    prune_build_ids(needed);
    if (!needed->build_ids.size)
        return flow;
    pd_item_make_feature(item, &needed->section, PERFDATA_FEATURE_BUILD_ID,
                         (struct pd_bytes){needed->build_ids.bytes, needed->build_ids.size},
                         pd_stage_context(&needed->stage));
    return PD_ITEM;
}

static enum pd_flow next(struct pd_stage *stage, struct pd_item *item)
{
    struct needed *needed = (struct needed *)stage;
    while (!take_due(needed, item)) {
        if (needed->has_samples) {
            needed->has_samples = false;
            *item = needed->samples;
            break;
        }
        enum pd_flow flow = pd_pull(stage->upstream, item);
        if (flow != PD_ITEM)
            return end(needed, item, flow);
        if (take(needed, item))
            break;
        if (pd_flow_after(stage, &needed->build_ids, "the build ids") != PD_ITEM ||
            pd_stage_report(stage)->failed)
            return PD_FAILED;
    }
    note_given(needed, item);
    return pd_stage_report(stage)->failed ? PD_FAILED : PD_ITEM;
}

static void release(struct pd_stage *stage)
{
    struct needed *needed = (struct needed *)stage;
    pd_history_free(&needed->history);
    pd_table_free(&needed->files, stage->reading->allocator.budget);
    pd_buffer_free(&needed->build_ids);
}

struct pd_stage *pd_needed_stage(struct pd_reading *reading, struct pd_stage *upstream,
                                 const struct pd_errand *errand,
                                 const perfdata_filter_options *filter)
{
    struct needed *needed = PD_NEW_STAGE(struct needed, reading, upstream, next, release);
    if (!needed)
        return NULL;
    needed->errand = errand;
    needed->drops_trace = pd_drops_hardware_trace(filter);
    needed->history = pd_history_for(reading);
    needed->build_ids = pd_buffer_for(reading);
    return &needed->stage;
}
