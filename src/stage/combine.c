/* A merge of captures, in three steps:
 * 1. Each input is read up to its first record with a time, for its events, its features and the
 *    place of its kernel. The records on the way wait in a backlog.
 * 2. The united events and features are given.
 * 3. The records are given, oldest first; then the features that depend on them. */
#include "stage/toolkit_stages.h"

#include "profile/mapping.h"
#include "stage/build_ids.h"
#include "stage/queue.h"
#include "toolkit/feature_union.h"
#include "toolkit/sample_span.h"
#include "toolkit/tracing_union.h"
#include "toolkit/translator.h"

enum {
    BACKLOG_IN_MEMORY = 256 * 1024
};

struct source {
    struct pd_stage *chain;
    struct pd_merge_input *input;
    struct pd_spool spool;
    struct pd_backlog backlog;
    bool has_backlog;
    struct pd_run rest;
    perfdata_record head; /* its next record */
    uint64_t now;         /* the latest time that it has come to; 0 if its samples have none */
};

struct combine {
    struct pd_stage stage;
    const struct pd_errand *errand;
    enum {
        READING_HEADS,
        GIVING_HEADER,
        GIVING_RECORDS,
        GIVING_LAST_FEATURES
    } step;
    size_t next_event;
    uint32_t next_bit;

    struct pd_translator translator;
    struct pd_feature_union features;
    struct pd_tracing_union tracing;
    struct pd_build_ids build_ids;
    size_t build_ids_given; /* bytes of their table */
    struct pd_buffer content, early_build_ids;
    perfdata_section section;
    struct pd_sample_span span;

    struct pd_queue queue; /* of the sources that have a head */
    bool owes_a_head;      /* the first of them has given its own */
    struct pd_merge_input *inputs;
    size_t count;
    struct source sources[];
};

static bool has_failed(const struct combine *combine)
{
    return pd_stage_report(&combine->stage)->failed || combine->errand->blame->failed;
}

static bool take_build_ids(struct combine *combine, struct pd_merge_input *input,
                           struct pd_bytes table)
{
    for (struct pd_bytes entry;
         (entry = pd_take_build_id(&table, input->catalog->context.big_endian)).size;) {
        perfdata_record record = pd_build_id_as_record(entry);
        record.misc = pd_load16(entry.bytes + 4, input->catalog->context.big_endian);
        if (record.size && pd_translate(&combine->translator, input, &record, 0))
            pd_build_ids_add(&combine->build_ids, (struct pd_bytes){record.bytes, record.size});
        if (has_failed(combine))
            return false;
    }
    return true;
}

/* An event or a feature. */
static bool take_header_item(struct combine *combine, struct pd_merge_input *input,
                             const struct pd_item *item)
{
    bool is_late = combine->step != READING_HEADS;
    if (is_late &&
        (item->kind == PD_ITEM_EVENT || pd_is_feature(item, PERFDATA_FEATURE_TRACING_DATA)))
        return pd_fail(combine->errand->blame, PD_MISUSE, NULL,
                       "input %zu describes an event only after its first samples; `perfdata "
                       "decompress` makes a file of it, which can be merged",
                       input->number);
    if (item->kind == PD_ITEM_EVENT)
        return true;
    struct pd_bytes content = {item->feature->bytes, (size_t)item->feature->size};
    if (pd_is_feature(item, PERFDATA_FEATURE_BUILD_ID))
        return take_build_ids(combine, input, content);
    if (pd_is_feature(item, PERFDATA_FEATURE_TRACING_DATA))
        return pd_unite_tracing_data(&combine->tracing, input, content);
    if (input->catalog->context.stack_ids)
        return pd_fail(
            combine->errand->blame, PD_MISUSE, NULL,
            "input %zu has its call chains in a table of hiperf's, which cannot be merged",
            input->number);
    if (!is_late)
        pd_unite_feature(&combine->features, input, item->feature);
    return true;
}

/* Damage shows in the input's verdict, and ends the merge. */
static bool is_sound(const struct source *source)
{
    return pd_stage_report(source->chain)->verdict == PERFDATA_OK;
}

static void look_for_kernel(struct pd_merge_input *input, const perfdata_record *record)
{
    if (!pd_is_mmap(record->type) || (record->misc & PD_MODE_MASK) != PD_MODE_KERNEL)
        return;
    struct pd_side_record side;
    pd_decode_side_record(input->catalog, record, &side);
    if (pd_names_the_kernel(side.name))
        input->kernel_address = side.pgoff;
}

static bool read_head(struct combine *combine, struct source *source)
{
    struct pd_item item;
    while (pd_pull(source->chain, &item) == PD_ITEM && is_sound(source)) {
        if (item.kind <= PD_ITEM_FEATURE && !take_header_item(combine, source->input, &item))
            return false;
        if (item.kind != PD_ITEM_RECORD && item.kind != PD_ITEM_RUN)
            continue;
        if (!pd_backlog_put(&source->backlog, &item))
            return false;
        if (item.kind == PD_ITEM_RECORD)
            look_for_kernel(source->input, &item.record);
        if (pd_item_time(&item) || pd_item_samples(&item)) {
            source->now = item.kind == PD_ITEM_RUN && item.run.time_at ? item.run.oldest
                                                                       : pd_item_time(&item);
            break;
        }
    }
    source->has_backlog = true;
    if (pd_is_stat_capture(source->input->catalog))
        return pd_fail(
            combine->errand->blame, PD_MISUSE, NULL,
            "input %zu holds the counts of `perf stat`, which have no place among samples",
            source->input->number);
    return is_sound(source) &&
           pd_place_input(&combine->features, source->input, combine->inputs,
                          combine->errand->blame) &&
           pd_unite_events(&combine->translator.events, source->input);
}

static enum pd_flow pull_item(struct source *source, struct pd_item *item)
{
    if (source->has_backlog && !source->rest.count) {
        enum pd_flow flow = pd_backlog_take(&source->backlog, item);
        source->has_backlog = flow != PD_END;
        if (source->has_backlog)
            return flow;
    }
    return pd_pull_after(source->chain, &source->rest, item);
}

/* Make the source's next record its head. */
static enum pd_flow advance(struct combine *combine, struct source *source)
{
    struct pd_item item;
    enum pd_flow flow;
    while ((flow = pull_item(source, &item)) == PD_ITEM && is_sound(source) &&
           item.kind != PD_ITEM_RECORD) {
        if (item.kind == PD_ITEM_RUN)
            source->rest = item.run;
        else if (item.kind <= PD_ITEM_FEATURE && !take_header_item(combine, source->input, &item))
            return PD_FAILED;
    }
    if (flow == PD_FAILED || !is_sound(source))
        return PD_FAILED;
    if (flow == PD_ITEM) {
        source->head = item.record;
        source->now = item.record.time > source->now ? item.record.time : source->now;
    }
    return flow;
}

static bool read_heads(struct combine *combine)
{
    for (size_t i = 0; i < combine->count; i++)
        if (!read_head(combine, &combine->sources[i]))
            return false;
    pd_complete_events(&combine->translator.events, combine->errand->ledger);
    combine->translator.has_other_boots = combine->features.has_other_boots;
    combine->translator.has_started = true;
    combine->step = GIVING_HEADER;

    for (size_t i = 0; i < combine->count; i++) {
        struct source *source = &combine->sources[i];
        enum pd_flow flow = advance(combine, source);
        if (flow == PD_FAILED ||
            (flow == PD_ITEM && !pd_queue_push(&combine->queue, combine->stage.reading->allocator,
                                               (struct pd_queue_entry){source->now, i, source})))
            return false;
    }
    return true;
}

/* ---- Each of these gives PD_END once it has no more. ---- */

static enum pd_flow give_feature(struct combine *combine, struct pd_item *item, uint32_t bit,
                                 const struct pd_buffer *content)
{
    pd_item_make_feature(item, &combine->section, bit,
                         (struct pd_bytes){content->bytes, content->size}, &(struct pd_context){0});
    return pd_flow_after(&combine->stage, content, "a feature");
}

static bool samples_branches(const struct pd_new_events *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->events[i]->attr.sample_type & PERFDATA_SAMPLE_BRANCH_STACK)
            return true;
    return false;
}

/* Copy those that have not been given yet. */
static void put_new_build_ids(struct combine *combine, struct pd_buffer *out)
{
    const struct pd_buffer *table = &combine->build_ids.table;
    if (table->size > combine->build_ids_given)
        pd_put_bytes(out, table->bytes + combine->build_ids_given,
                     table->size - combine->build_ids_given);
    combine->build_ids_given = table->size;
}

/* NULL if the output does not start with that feature. */
static const struct pd_buffer *first_feature(struct combine *combine, uint32_t bit)
{
    struct pd_buffer *content = &combine->content;
    content->size = 0;
    if (bit == PD_FEATURE_BRANCH_STACK)
        return samples_branches(&combine->translator.events.list) ? content : NULL;
    if (bit == PERFDATA_FEATURE_TRACING_DATA)
        content = &combine->tracing.data;
    else if (bit == PERFDATA_FEATURE_BUILD_ID && combine->errand->to_pipe)
        put_new_build_ids(combine, content = &combine->early_build_ids);
    else if (bit == PERFDATA_FEATURE_EVENT_DESC || bit == PD_FEATURE_GROUP_DESC)
        pd_describe_events(&combine->translator.events, bit, content);
    else
        return pd_united_feature(&combine->features, bit, content->big_endian);
    return content->size || content->shortage.wanted ? content : NULL;
}

static enum pd_flow give_header(struct combine *combine, struct pd_item *item)
{
    const struct pd_new_events *list = &combine->translator.events.list;
    if (combine->next_event < list->count) {
        pd_item_make_event(item, list->events[combine->next_event++]);
        return PD_ITEM;
    }
    while (combine->next_bit < PD_KNOWN_FEATURES) {
        const struct pd_buffer *content = first_feature(combine, combine->next_bit++);
        if (content)
            return give_feature(combine, item, combine->next_bit - 1, content);
    }
    return PD_END;
}

static enum pd_flow give_record(struct combine *combine, struct pd_item *item)
{
    while (combine->queue.count && !has_failed(combine)) {
        struct source *source = combine->queue.entries[0].value;
        if (combine->owes_a_head) {
            combine->owes_a_head = false;
            enum pd_flow flow = advance(combine, source);
            if (flow == PD_FAILED)
                return flow;
            if (flow == PD_ITEM)
                pd_queue_defer(&combine->queue, source->now);
            else
                pd_queue_pop(&combine->queue);
            continue;
        }
        combine->owes_a_head = true;
        pd_item_start(item, PD_ITEM_RECORD);
        item->record = source->head;
        if (pd_translate(&combine->translator, source->input, &item->record, source->now)) {
            item->record.event = NULL; /* it is no longer of an input's */
            pd_span_add_samples(&combine->span.times, item, source->input->catalog);
            return PD_ITEM;
        }
    }
    return PD_END;
}

static enum pd_flow give_last_feature(struct combine *combine, struct pd_item *item)
{
    combine->content.size = 0;
    put_new_build_ids(combine, &combine->content);
    if (combine->content.size || combine->content.shortage.wanted)
        return give_feature(combine, item, PERFDATA_FEATURE_BUILD_ID, &combine->content);

    if (combine->translator.kernel.has_shifts)
        pd_note(combine->errand->ledger, PERFDATA_CHANGED, NULL,
                "the kernel addresses of other boots were moved to fit one kernel map");
    if (combine->errand->to_pipe || !combine->span.times.first)
        return PD_END;
    combine->stage.flow = PD_END;
    pd_item_make_sample_time(item, &combine->span, pd_stage_context(&combine->stage));
    return PD_ITEM;
}

static enum pd_flow next(struct pd_stage *stage, struct pd_item *item)
{
    struct combine *combine = (struct combine *)stage;
    if (combine->step == READING_HEADS && !read_heads(combine))
        return PD_FAILED;
    for (;; combine->step++) {
        enum pd_flow flow = combine->step == GIVING_HEADER    ? give_header(combine, item)
                            : combine->step == GIVING_RECORDS ? give_record(combine, item)
                                                              : give_last_feature(combine, item);
        if (has_failed(combine))
            return PD_FAILED;
        if (flow != PD_END || combine->step == GIVING_LAST_FEATURES)
            return flow;
    }
}

static void release(struct pd_stage *stage)
{
    struct combine *combine = (struct combine *)stage;
    struct pd_budget *budget = stage->reading->allocator.budget;
    for (size_t i = 0; i < combine->count; i++) {
        pd_backlog_free(&combine->sources[i].backlog);
        pd_spool_close(&combine->sources[i].spool);
        pd_free(budget, combine->inputs[i].events);
        pd_table_free(&combine->inputs[i].ids, budget);
        pd_table_free(&combine->inputs[i].renamed, budget);
    }
    pd_translator_free(&combine->translator);
    pd_feature_union_free(&combine->features);
    pd_tracing_union_free(&combine->tracing);
    pd_build_ids_free(&combine->build_ids);
    pd_buffer_free(&combine->content);
    pd_buffer_free(&combine->early_build_ids);
    pd_free(budget, combine->queue.entries);
    pd_free(budget, combine->inputs);
}

struct pd_stage *pd_combine_stage(struct pd_stage *const *chains, size_t count,
                                  const struct pd_errand *errand)
{
    struct pd_reading *reading = chains[0]->reading;
    struct combine *combine =
        pd_stage_new((struct pd_stage){next, release, reading, NULL, PD_ITEM, false},
                     sizeof *combine + count * sizeof(struct source));
    if (!combine)
        return NULL;
    combine->errand = errand;
    pd_translator_init(&combine->translator, reading, errand->ledger, errand->blame);
    combine->features.budget = reading->allocator.budget;
    combine->features.ledger = errand->ledger;
    combine->tracing.allocator = reading->allocator;
    combine->tracing.blame = errand->blame;
    combine->build_ids = pd_build_ids_for(reading);
    combine->content = combine->early_build_ids = combine->tracing.data = pd_buffer_for(reading);

    combine->inputs =
        pd_alloc_zeroed(reading->allocator, count * sizeof *combine->inputs, "inputs");
    if (!combine->inputs)
        combine->stage.flow = PD_FAILED;
    for (size_t i = 0; combine->inputs && i < count; combine->count = ++i) {
        combine->inputs[i].catalog = chains[i]->reading->catalog;
        combine->inputs[i].number = i + 1;
        combine->sources[i] = (struct source){.chain = chains[i],
                                              .input = &combine->inputs[i],
                                              .backlog = {.allocator = reading->allocator,
                                                          .spool = &combine->sources[i].spool,
                                                          .most_in_memory = BACKLOG_IN_MEMORY}};
    }
    return &combine->stage;
}
