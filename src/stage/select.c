/* Samples are judged in runs, at offsets that are worked out once for each event. A run that lies
 * wholly outside the times is not looked into at all. */
#include "stage/toolkit_stages.h"

#include "profile/machine.h"
#include "toolkit/counters.h"
#include "toolkit/selection.h"

#include <inttypes.h>
#include <stdio.h>

struct event_choice {
    bool is_selected; /* and has the fields by which samples are selected */
    uint32_t tid_at, cpu_at;
};

struct select {
    struct pd_stage stage;
    const struct pd_errand *errand;
    const perfdata_selection *selection;
    bool drops_trace;
    const uint64_t *origin;
    uint64_t start, end;

    struct event_choice *choices;
    size_t choice_count, choice_capacity;
    bool has_counters; /* some event's samples have READ */
    bool by_time_alone;

    struct pd_machine machine; /* for the threads' names */
    struct pd_counters counters;
    struct pd_buffer kept;
    uint64_t samples_seen, samples_kept;
};

static bool by_time(const perfdata_selection *selection)
{
    return selection->flags & (PERFDATA_SELECT_START | PERFDATA_SELECT_END);
}

static uint64_t needed_fields(const perfdata_selection *selection)
{
    return (by_time(selection) ? PERFDATA_SAMPLE_TIME : 0U) |
           (pd_selects_tasks(selection) ? PERFDATA_SAMPLE_TID : 0U) |
           (selection->cpu_count ? PERFDATA_SAMPLE_CPU : 0U);
}

static uint64_t bound(const struct select *select, uint64_t time, uint64_t relative_flag)
{
    uint64_t origin = select->selection->flags & relative_flag ? *select->origin : 0;
    return time > UINT64_MAX - origin ? UINT64_MAX : time + origin;
}

/* Call it before judging a kernel record. By then the events so far have their names. */
static bool prepare(struct select *select)
{
    const struct pd_catalog *catalog = select->stage.reading->catalog;
    const perfdata_selection *selection = select->selection;
    if (select->choice_count == catalog->event_count)
        return true;
    struct event_choice *choices =
        pd_grow(select->stage.reading->allocator, select->choices, &select->choice_capacity,
                catalog->event_count, sizeof *choices, "the list of events");
    if (!choices)
        return false;
    select->choices = choices;
    for (; select->choice_count < catalog->event_count; select->choice_count++) {
        const struct pd_event *event = catalog->events[select->choice_count];
        uint64_t fields = event->attr.sample_type;
        choices[select->choice_count] = (struct event_choice){
            pd_selects_event(selection, &event->public) && !(needed_fields(selection) & ~fields),
            pd_selects_tasks(selection) ? event->plan.tid_at : 0,
            selection->cpu_count ? event->plan.cpu_at : 0};
        select->has_counters |= (fields & PERFDATA_SAMPLE_READ) != 0;
    }
    if (selection->flags & PERFDATA_SELECT_START)
        select->start = bound(select, selection->start, PERFDATA_SELECT_START_RELATIVE);
    if (selection->flags & PERFDATA_SELECT_END)
        select->end = bound(select, selection->end, PERFDATA_SELECT_END_RELATIVE);
    if (by_time(selection) && !select->start)
        select->start = 1; /* a sample whose time is 0 has none */
    return true;
}

static bool has_selected_comm(const struct select *select, uint32_t tid)
{
    const struct pd_thread *thread = pd_table_find(&select->machine.threads, tid);
    return thread && thread->name && pd_selects_comm(select->selection, thread->name->text);
}

static inline bool is_selected(const struct select *select, const struct event_choice *choice,
                               const uint8_t *sample, uint64_t time, bool big_endian)
{
    const perfdata_selection *selection = select->selection;
    if (!choice->is_selected || time < select->start || time > select->end)
        return false;
    if (choice->cpu_at && !pd_admits(selection->cpus, selection->cpu_count,
                                     pd_load32(sample + choice->cpu_at, big_endian)))
        return false;
    if (!choice->tid_at)
        return true;
    uint32_t tid = pd_load32(sample + choice->tid_at + 4, big_endian);
    return pd_admits(selection->pids, selection->pid_count,
                     pd_load32(sample + choice->tid_at, big_endian)) &&
           pd_admits(selection->tids, selection->tid_count, tid) &&
           (!selection->comm_count || has_selected_comm(select, tid));
}

static void meet_thread(struct select *select, uint32_t tid_at, const uint8_t *sample,
                        bool big_endian)
{
    if (tid_at)
        pd_machine_thread(&select->machine, pd_load32(sample + tid_at, big_endian),
                          pd_load32(sample + tid_at + 4, big_endian));
}

/* Make the run one of its selected samples alone. */
static void sift(struct select *select, struct pd_run *run)
{
    const struct pd_catalog *catalog = select->stage.reading->catalog;
    const bool big_endian = catalog->context.big_endian;
    select->kept.size = 0;
    uint8_t *out = pd_put_space(&select->kept, run->size);
    struct pd_run kept = {.bytes = out,
                          .event = run->event,
                          .location = run->location,
                          .time_at = run->time_at,
                          .oldest = UINT64_MAX};
    for (size_t at = 0, size; out && at < run->size; at += size) {
        const uint8_t *sample = run->bytes + at;
        const perfdata_event *event = pd_run_event(run, catalog, sample);
        uint64_t time = run->time_at ? pd_load64(sample + run->time_at, big_endian) : 0;
        bool stays = is_selected(select, &select->choices[event->index], sample, time, big_endian);
        size = pd_load16(sample + 6, big_endian);
        if (select->selection->comm_count)
            meet_thread(select, pd_plan_of(event)->tid_at, sample, big_endian);
        if (stays)
            memcpy(out + kept.size, sample, size);
        if (select->has_counters)
            pd_skip_counts(&select->counters, event, sample, stays ? out + kept.size : NULL);
        if (!stays)
            continue;
        kept.size += size;
        kept.count++;
        kept.oldest = time < kept.oldest ? time : kept.oldest;
        kept.latest = time > kept.latest ? time : kept.latest;
        kept.lateness = kept.latest - time > kept.lateness ? kept.latest - time : kept.lateness;
    }
    *run = kept;
}

static bool take_run(struct select *select, struct pd_run *run)
{
    bool is_judged_whole = run->time_at && !select->has_counters;
    select->samples_seen += run->count;
    if (is_judged_whole && (run->latest < select->start || run->oldest > select->end))
        return false;
    if (!is_judged_whole || !select->by_time_alone || run->oldest < select->start ||
        run->latest > select->end)
        sift(select, run);
    select->samples_kept += run->count;
    return run->count;
}

static bool take_sample(struct select *select, perfdata_record *record)
{
    struct pd_run run = {.bytes = record->bytes,
                         .size = record->size,
                         .count = 1,
                         .event = record->event,
                         .time_at = ((const struct pd_event *)record->event)->plan.time_at,
                         .oldest = record->time,
                         .latest = record->time};
    bool stays = take_run(select, &run);
    record->bytes = run.bytes;
    return stays;
}

/* A side record is left out only for what it is known to be about. */
static bool is_about_selection(const struct select *select, const perfdata_record *record,
                               bool by_task, bool by_cpu)
{
    const perfdata_selection *selection = select->selection;
    if (select->by_time_alone)
        return true;
    struct pd_subject subject = pd_subject_of(select->stage.reading->catalog, record);
    by_task &= subject.has_pid;
    return (!by_task || (pd_admits(selection->pids, selection->pid_count, subject.pid) &&
                         pd_admits(selection->tids, selection->tid_count, subject.tid) &&
                         (!selection->comm_count || has_selected_comm(select, subject.tid)))) &&
           (!by_cpu || !subject.has_cpu ||
            pd_admits(selection->cpus, selection->cpu_count, subject.cpu));
}

static bool is_wanted(const struct select *select, const perfdata_record *record)
{
    bool too_early = record->time && record->time < select->start;
    bool too_late = record->time > select->end;
    switch (record->type) {
    case PD_RECORD_CALLCHAIN_DEFERRED: /* it comes after its sample, maybe on another CPU */
        return !too_early && is_about_selection(select, record, true, false);
    case PERFDATA_RECORD_LOST:
    case PERFDATA_RECORD_LOST_SAMPLES:
        return !too_early && !too_late &&
               (!record->time || is_about_selection(select, record, false, true));
    case PD_RECORD_THROTTLE:
    case PD_RECORD_UNTHROTTLE:
    case PERFDATA_RECORD_READ:
    case PD_RECORD_SWITCH:
    case PD_RECORD_SWITCH_CPU_WIDE:
        return !too_early && !too_late && is_about_selection(select, record, true, true);
    default:
        return !too_late;
    }
}

/* Mappings are not kept. But the first record that names a thread gives it its pid, and a FORK from
 * another pid then takes its name away. */
static void follow_threads(struct select *select, const perfdata_record *record)
{
    struct pd_side_record side;
    pd_decode_side_record(select->stage.reading->catalog, record, &side);
    if (!pd_is_mmap(record->type))
        pd_machine_apply(&select->machine, &side);
    else if (!pd_maps_the_kernel(record->misc))
        pd_machine_meet(&select->machine, (uint32_t)side.pid, (uint32_t)side.tid);
}

static bool take_side_record(struct select *select, const perfdata_record *record)
{
    const struct pd_catalog *catalog = select->stage.reading->catalog;
    if (select->selection->comm_count && pd_describes_a_task(record->type))
        follow_threads(select, record);
    if ((catalog->perf.has_auxtrace_info && !select->drops_trace) || is_wanted(select, record))
        return true;
    pd_tally_record(select->errand->ledger, PERFDATA_DROPPED, NULL, record->type, "not selected");
    return false;
}

/* Returns whether the item goes on. */
static bool take(struct select *select, struct pd_item *item)
{
    if (item->kind == PD_ITEM_RUN)
        return prepare(select) && take_run(select, &item->run);
    if (item->kind != PD_ITEM_RECORD || !item->record.event)
        return true;
    return prepare(select) &&
           (item->record.type == PERFDATA_RECORD_SAMPLE ? take_sample(select, &item->record)
                                                        : take_side_record(select, &item->record));
}

/* In a pipe, only the end shows that there is no such event or field. */
static bool request_fits(const struct select *select)
{
    const struct pd_catalog *catalog = select->stage.reading->catalog;
    const perfdata_selection *selection = select->selection;
    uint64_t missing = needed_fields(selection) & ~pd_sample_types(catalog);
    if (missing && select->samples_seen)
        return pd_fail(select->errand->blame, PD_MISUSE, NULL,
                       "no sample of this capture has a %s to select it by",
                       missing & PERFDATA_SAMPLE_CPU    ? "CPU (`perf record --sample-cpu` adds it)"
                       : missing & PERFDATA_SAMPLE_TIME ? "time"
                                                        : "pid or tid");
    for (size_t i = 0; i < selection->event_count; i++) {
        const char *word = selection->events[i];
        size_t index = 0;
        while (index < catalog->event_count &&
               !pd_names_event(word, &catalog->events[index]->public))
            index++;
        char quoted[80];
        if (index == catalog->event_count)
            return pd_fail(select->errand->blame, PD_MISUSE, NULL,
                           "no event is named \"%s\"; `perfdata info` lists them",
                           pd_escape(quoted, sizeof quoted, word, strlen(word)));
    }
    return true;
}

static void account(const struct select *select)
{
    struct pd_ledger *ledger = select->errand->ledger;
    const struct pd_catalog *catalog = select->stage.reading->catalog;
    uint64_t dropped = select->samples_seen - select->samples_kept;
    bool may_be_relative = !select->samples_kept && by_time(select->selection) &&
                           !(select->selection->flags &
                             (PERFDATA_SELECT_START_RELATIVE | PERFDATA_SELECT_END_RELATIVE));
    if (dropped)
        pd_note(ledger, PERFDATA_DROPPED, NULL, "%" PRIu64 " sample%s: %s%s", dropped,
                pd_plural(dropped), select->samples_kept ? "not selected" : "none was selected",
                may_be_relative ? "; put + before a time to count from the first sample" : "");
    if (select->counters.changed)
        pd_note(ledger, PERFDATA_CHANGED, NULL,
                "the counters in samples leave out what the dropped samples counted");
    if (catalog->perf.has_auxtrace_info && !select->drops_trace)
        pd_note(ledger, PERFDATA_KEPT, NULL,
                "all hardware trace, which cannot be cut, and every side record for it");
}

static enum pd_flow next(struct pd_stage *stage, struct pd_item *item)
{
    struct select *select = (struct select *)stage;
    enum pd_flow flow;
    while ((flow = pd_pull(stage->upstream, item)) == PD_ITEM) {
        bool goes_on = take(select, item);
        if (pd_flow_after(stage, &select->kept, "samples") != PD_ITEM ||
            pd_stage_report(stage)->failed)
            return PD_FAILED;
        if (goes_on)
            return PD_ITEM;
    }
    if (flow == PD_END && !request_fits(select))
        return PD_FAILED;
    account(select);
    return flow;
}

static void release(struct pd_stage *stage)
{
    struct select *select = (struct select *)stage;
    pd_free(stage->reading->allocator.budget, select->choices);
    pd_machine_free(&select->machine);
    pd_table_free(&select->counters.totals, stage->reading->allocator.budget);
    pd_buffer_free(&select->kept);
}

struct pd_stage *pd_select_stage(struct pd_reading *reading, struct pd_stage *upstream,
                                 const struct pd_errand *errand,
                                 const perfdata_filter_options *filter, const uint64_t *origin)
{
    const perfdata_selection *selection = filter->selection;
    struct select *select = PD_NEW_STAGE(struct select, reading, upstream, next, release);
    if (!select)
        return NULL;
    select->errand = errand;
    select->selection = selection;
    select->drops_trace = pd_drops_hardware_trace(filter);
    select->origin = origin;
    select->end = UINT64_MAX;
    select->by_time_alone =
        !pd_selects_tasks(selection) && !selection->cpu_count && !selection->event_count;
    select->machine.allocator = reading->allocator;
    select->counters.reading = reading;
    select->kept = pd_buffer_for(reading);
    if (selection->comm_count)
        pd_machine_meet(&select->machine, 0, 0); /* which has a name before any record */
    return &select->stage;
}
