#include "stage/toolkit_stages.h"

#include "toolkit/new_events.h"
#include "toolkit/recode.h"
#include "toolkit/sample_span.h"
#include "toolkit/selection.h"

#define EXCLUDE_CALLCHAIN_USER (UINT64_C(1) << 22)

struct trim {
    struct pd_stage stage;
    const struct pd_errand *errand;
    const perfdata_filter_options *filter;
    bool drops_trace, drops_payload;

    struct pd_new_events events;
    struct pd_recoder recoder;
    struct pd_run rest;
    uint64_t fields_dropped; /* those that some event had */

    struct pd_sample_span span;
    bool owes_sample_time;
};

static bool is_listed(const struct trim *trim, uint32_t type)
{
    const perfdata_filter_options *filter = trim->filter;
    return filter->drop_type_count && pd_admits(filter->drop_types, filter->drop_type_count, type);
}

static bool drops_type(const struct trim *trim, uint32_t type)
{
    if (type == PERFDATA_RECORD_AUXTRACE || type == PD_RECORD_AUXTRACE_INFO ||
        type == PD_RECORD_AUXTRACE_ERROR)
        return trim->drops_trace || is_listed(trim, type);
    return is_listed(trim, type) || (trim->filter->flags & PERFDATA_FILTER_DROP_UNKNOWN &&
                                     !pd_record_layout(pd_stage_context(&trim->stage), type));
}

static void trim_attr(void *user, perfdata_attr *attr)
{
    const struct trim *trim = user;
    uint64_t dropped = attr->sample_type & trim->filter->drop_fields;
    attr->sample_type &= ~dropped;
    if (dropped & PERFDATA_SAMPLE_BRANCH_STACK)
        attr->branch_sample_type = 0;
    if (dropped & PERFDATA_SAMPLE_REGS_USER)
        attr->sample_regs_user = 0;
    if (dropped & PERFDATA_SAMPLE_REGS_INTR)
        attr->sample_regs_intr = 0;
    if (dropped & PERFDATA_SAMPLE_STACK_USER)
        attr->sample_stack_user = 0;
    /* The user frames were to be unwound from the stack copy. */
    if (dropped & PERFDATA_SAMPLE_STACK_USER && attr->sample_type & PERFDATA_SAMPLE_CALLCHAIN)
        attr->flags |= EXCLUDE_CALLCHAIN_USER;
    if (dropped & PERFDATA_SAMPLE_AUX)
        attr->aux_sample_size = 0;
}

/* The ids must still lie where they tell the events apart. */
static bool keeps_events_apart(const struct trim *trim, const struct pd_new_event *event)
{
    const struct pd_catalog *catalog = trim->stage.reading->catalog;
    const struct pd_plan *first = &trim->events.events[0]->plan;
    return trim->events.count == 1 || catalog->sample_ids_differ || catalog->trailer_ids_differ ||
           (first->id_at && first->id_at == event->plan.id_at &&
            first->trailer_id_back == event->plan.trailer_id_back) ||
           pd_fail(trim->errand->blame, PD_MISUSE, NULL,
                   "without those fields, nothing would tell the samples of events 0 and %zu apart",
                   event->public.index);
}

static bool take_event(struct trim *trim, struct pd_item *item)
{
    perfdata_attr attr = *item->event->attr;
    trim_attr(trim, &attr);
    struct pd_new_event *event =
        pd_add_new_event(&trim->events, trim->stage.reading->allocator, item->event, &attr,
                         pd_stage_context(&trim->stage)->big_endian);
    if (!event || !keeps_events_apart(trim, event))
        return false;
    uint64_t dropped = item->event->attr->sample_type & ~attr.sample_type;
    trim->fields_dropped |= dropped;
    if (dropped)
        pd_item_make_event(item, event);
    item->record.size = 0; /* so that it is written as a file's is */
    return true;
}

static bool take_feature(struct trim *trim, struct pd_item *item)
{
    if (item->feature->kind != PERFDATA_SECTION_FEATURE)
        return true;
    switch (item->feature->number) {
    case PD_FEATURE_SAMPLE_TIME:
        trim->owes_sample_time = !trim->errand->to_pipe;
        return false;
    case PD_FEATURE_BRANCH_STACK:
        return !(trim->filter->drop_fields & PERFDATA_SAMPLE_BRANCH_STACK);
    case PERFDATA_FEATURE_AUXTRACE:
        return !trim->drops_trace;
    case PERFDATA_FEATURE_BUILD_ID:
        if (is_listed(trim, PERFDATA_RECORD_HEADER_BUILD_ID))
            pd_note(trim->errand->ledger, PERFDATA_DROPPED, NULL, "the build ids: as asked");
        return !is_listed(trim, PERFDATA_RECORD_HEADER_BUILD_ID);
    case PERFDATA_FEATURE_EVENT_DESC:
        return !trim->fields_dropped || pd_recode_feature(&trim->recoder, item);
    default:
        return true;
    }
}

static bool take_record(struct trim *trim, perfdata_record *record)
{
    trim->drops_payload = drops_type(trim, record->type);
    if (trim->drops_payload) {
        pd_tally_record(trim->errand->ledger, PERFDATA_DROPPED, NULL, record->type,
                        is_listed(trim, record->type) || !trim->drops_trace
                            ? "as asked"
                            : "with the hardware trace");
        return false;
    }
    if (!record->event)
        return true;
    uint64_t fields = record->event->attr->sample_type;
    if (!(fields & trim->fields_dropped &
          (record->type == PERFDATA_RECORD_SAMPLE ? UINT64_MAX : PD_TRAILER_FIELDS)))
        return true;
    perfdata_sample sample;
    if (fields & trim->fields_dropped & PERFDATA_SAMPLE_TIME)
        record->time = 0;
    return pd_decode_record(&trim->recoder, record, &sample) &&
           pd_recode_record(&trim->recoder, record,
                            pd_new_plan(trim->events.events[record->event->index], record->event),
                            &sample) &&
           pd_copy_fits(record, trim->errand->blame);
}

/* Returns whether the item goes on. */
static bool take(struct trim *trim, struct pd_item *item)
{
    switch (item->kind) {
    case PD_ITEM_EVENT:
        return take_event(trim, item);
    case PD_ITEM_FEATURE:
        return take_feature(trim, item);
    case PD_ITEM_RECORD:
        return take_record(trim, &item->record);
    case PD_ITEM_RUN:
        if (trim->fields_dropped || is_listed(trim, PERFDATA_RECORD_SAMPLE))
            trim->rest = item->run;
        return !trim->rest.count;
    default:
        return item->kind != PD_ITEM_PAYLOAD || !trim->drops_payload;
    }
}

static void account(struct trim *trim)
{
    for (size_t i = 0; i < PD_COUNT(pd_sample_fields); i++)
        if (trim->fields_dropped & pd_sample_fields[i].bit)
            pd_note(trim->errand->ledger, PERFDATA_DROPPED, NULL,
                    "the field %s of the samples, and its bit in the attrs: as asked",
                    pd_sample_fields[i].name);
}

static enum pd_flow next(struct pd_stage *stage, struct pd_item *item)
{
    struct trim *trim = (struct trim *)stage;
    enum pd_flow flow;
    while ((flow = pd_pull_after(stage->upstream, &trim->rest, item)) == PD_ITEM) {
        if (take(trim, item)) {
            pd_span_add_samples(&trim->span.times, item, stage->reading->catalog);
            return PD_ITEM;
        }
        if (pd_stage_report(stage)->failed || trim->errand->blame->failed)
            return PD_FAILED;
    }
    account(trim);
    if (flow != PD_END || !trim->owes_sample_time)
        return flow;
    stage->flow = flow;
    pd_item_make_sample_time(item, &trim->span, pd_stage_context(stage));
    return PD_ITEM;
}

static void release(struct pd_stage *stage)
{
    struct trim *trim = (struct trim *)stage;
    pd_new_events_free(&trim->events, stage->reading->allocator.budget);
    pd_recoder_free(&trim->recoder);
}

struct pd_stage *pd_trim_stage(struct pd_reading *reading, struct pd_stage *upstream,
                               const struct pd_errand *errand,
                               const perfdata_filter_options *filter)
{
    struct trim *trim = PD_NEW_STAGE(struct trim, reading, upstream, next, release);
    if (!trim)
        return NULL;
    trim->errand = errand;
    trim->filter = filter;
    trim->drops_trace = pd_drops_hardware_trace(filter);
    trim->recoder = pd_recoder_for(reading);
    trim->recoder.edit_attr = trim_attr;
    trim->recoder.user = trim;
    return &trim->stage;
}
