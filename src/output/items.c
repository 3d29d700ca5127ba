#include "output/items.h"

#include "compat/features.h"
#include "compat/obstacles.h"
#include "compat/releases.h"
#include "compat/writing.h"
#include "frame/records.h"
#include "output/writer.h"

#include <inttypes.h>

/* ---- Events and features ---- */

/* The targets, or else the releases that read the input as far as it is known, if its attrs are to
 * go into another kind of container. */
static pd_releases readers_to_suit(const struct pd_output *output)
{
    const perfdata_writer *writer = output->writer;
    if (writer->report.targets || writer->pipe == output->input->context.pipe)
        return writer->report.targets;
    return ~output->input->allocator.report->blocked;
}

static bool add_event(struct pd_output *output, const struct pd_item *item)
{
    const perfdata_event *event = item->event;
    const perfdata_record *record = &item->record;
    perfdata_writer *writer = output->writer;
    size_t size = pd_attr_stated_size(event->attr_bytes, writer->big_endian);
    size_t new_size =
        pd_attr_size_for(readers_to_suit(output), pd_context_of(writer), event->attr_bytes, size);
    if (new_size != size)
        pd_tally(output->ledger, PERFDATA_CHANGED, &pd_rules[PD_NEEDS_ATTR_SIZE], "event", "attr",
                 new_size > size ? "filled with zeros, as some releases need it in a pipe"
                 : writer->report.targets
                     ? "cut to the target's size; the tail was zero"
                     : "cut, as some releases need it in a file; the tail was zero");
    else if (writer->pipe && record->size)
        return pd_add_record(writer, record->bytes, record->size);

    /* An event that a stage has named is in no EVENT_DESC yet. */
    bool repeats_name = item->made || (writer->pipe && !record->size &&
                                       output->input->features[PERFDATA_FEATURE_EVENT_DESC]);
    return pd_add_event(writer, event->attr_bytes, size, new_size, event->ids, event->id_count) &&
           (!repeats_name || pd_name_last_event(writer, event->name));
}

static bool add_waiting_events(struct pd_output *output)
{
    const perfdata_event *const *events = (const void *)output->waiting_events.bytes;
    size_t count = output->waiting_events.size / sizeof(const perfdata_event *);
    output->waiting_events.size = 0;
    for (size_t i = 0; i < count; i++)
        if (!add_event(output, &(struct pd_item){.event = events[i]}))
            return false;
    return true;
}

/* From a pipe to a file, events wait for the first record: the features between them tell which
 * releases read the pipe. One that a stage has made would not last so long. */
static bool take_event(struct pd_output *output, const struct pd_item *item)
{
    const struct pd_catalog *input = output->input;
    size_t index = item->event->index;
    bool lasts =
        !item->made && index < input->event_count && item->event == &input->events[index]->public;
    if (output->writer->pipe || !input->context.pipe || !lasts)
        return add_waiting_events(output) && add_event(output, item);
    pd_put_bytes(&output->waiting_events, &item->event, sizeof(const perfdata_event *));
    return pd_is_whole(output->writer, &output->waiting_events);
}

/* Why the feature is better left out before the writer has seen it, or NULL. Only a target may cost
 * a feature that says something. */
static const char *reason_to_drop(const struct pd_output *output, const perfdata_section *section)
{
    const perfdata_writer *writer = output->writer;
    const struct pd_catalog *input = output->input;
    uint32_t bit = section->number;
    bool becomes_file = input->context.pipe && !writer->pipe;
    if (bit == PD_FEATURE_BRANCH_STACK && (writer->report.targets || becomes_file) &&
        pd_branch_flag_misleads(input))
        return "no event samples branches";
    /* The bits of these two may be all that shows a file to be simpleperf's. */
    bool shows_dialect = input->context.dialect == PD_SIMPLEPERF && !input->context.pipe &&
                         !writer->pipe && !writer->report.targets &&
                         (bit == PERFDATA_FEATURE_ARCH || bit == PERFDATA_FEATURE_CMDLINE);
    if (!section->size && pd_fails_if_empty(bit) && !shows_dialect &&
        (becomes_file || (writer->options.level &&
                          (writer->report.targets || pd_stops_at_empty_feature(input, bit)))))
        return "it is empty, and perf stops reading features there";
    /* The writer would compare the groups with the events too late to leave them out. */
    if (bit == PD_FEATURE_GROUP_DESC &&
        writer->report.targets & pd_blocked_by_failure(input->perf.failing_on[bit],
                                                       writer->pipe || writer->options.level))
        return "the target fails on its groups";
    return NULL;
}

static bool take_feature(struct pd_output *output, const perfdata_section *section)
{
    perfdata_writer *writer = output->writer;
    if (section->kind == PERFDATA_SECTION_EVENT_TYPES) {
        pd_put_bytes(&writer->event_types, section->bytes, (size_t)section->size);
        return pd_is_whole(writer, &writer->event_types);
    }
    if (section->number == PERFDATA_FEATURE_AUXTRACE) {
        writer->wants_index = true; /* its offsets are the output's own */
        return true;
    }
    const char *reason = reason_to_drop(output, section);
    if (reason) {
        pd_note(output->ledger, PERFDATA_DROPPED, &pd_rules[PD_NEEDS_FEATURE],
                "feature %" PRIu32 ", %s: %s", section->number, section->name, reason);
        return true;
    }
    if (pd_add_feature(writer, section->number, section->bytes, (size_t)section->size))
        return true;

    /* hiperf's samples cannot be read without their stacks. */
    const struct pd_refusal *refusal = pd_take_refusal(writer);
    if (refusal->fatal || section->number == PD_HIPERF_STACKS)
        return false;
    pd_note(output->ledger, PERFDATA_DROPPED, refusal->rule, "feature %" PRIu32 ", %s: %s",
            section->number, section->name, refusal->message);
    return true;
}

/* ---- Records ---- */

static bool is_refused_for(perfdata_writer *writer, enum pd_rule rule)
{
    const struct pd_refusal *refusal = pd_take_refusal(writer);
    return !refusal->fatal && refusal->rule == &pd_rules[rule];
}

/* Offsets in a record; its size for a part that it lacks. */
struct parts {
    size_t leftover, sample_id, junk;
};

static void find_part(void *user, const perfdata_field *field)
{
    struct parts *parts = user;
    if (pd_is_leftover(field))
        parts->leftover = pd_at_most(parts->leftover, field->offset);
    else if (strcmp(field->name, "sample_id") == 0)
        *(field->kind == PERFDATA_FIELD_END ? &parts->junk : &parts->sample_id) =
            (size_t)field->offset;
}

static struct parts parts_of(const struct pd_output *output, const perfdata_record *record)
{
    struct parts parts = {record->size, record->size, record->size};
    pd_visit_record(output->input, record, find_part, &parts);
    return parts;
}

/* A sample_id is read from the record's end, so the padding goes before it. In a type that may end
 * in junk it is read from right after the body, so nothing else may stay between them. */
static bool add_padded(struct pd_output *output, const perfdata_record *record)
{
    if (!pd_kernel_layout(record->type) && !pd_user_layout(record->type))
        return false;
    struct parts parts = parts_of(output, record);
    struct pd_buffer *padded = &output->writer->record;
    padded->size = 0;
    pd_put_bytes(padded, record->bytes,
                 pd_may_end_in_junk(record->type) ? pd_at_most(parts.leftover, parts.sample_id)
                                                  : parts.sample_id);
    pd_put_padding(padded);
    pd_put_bytes(padded, record->bytes + parts.sample_id, parts.junk - parts.sample_id);
    if (!pd_add_built_record(output->writer, padded))
        return false;
    pd_tally_record(output->ledger, PERFDATA_CHANGED, &pd_rules[PD_RECORD_ALIGN], record->type,
                    "padded to a multiple of 8 bytes");
    return true;
}

static bool add_without_junk(struct pd_output *output, const perfdata_record *record)
{
    struct pd_buffer *cut = &output->writer->record;
    cut->size = 0;
    pd_put_bytes(cut, record->bytes, parts_of(output, record).junk);
    if (!pd_add_built_record(output->writer, cut))
        return false;
    pd_tally_record(output->ledger, PERFDATA_CHANGED, &pd_rules[PD_RECORD_JUNK_TAIL], record->type,
                    "cut after the sample_id");
    return true;
}

static bool add_copy(struct pd_output *output, const perfdata_record *record)
{
    perfdata_writer *writer = output->writer;
    writer->guard.original_event = output->renumbers_events ? NULL : record->event;
    bool added = pd_add_record(writer, record->bytes, record->size) ||
                 (is_refused_for(writer, PD_RECORD_ALIGN) && add_padded(output, record)) ||
                 (is_refused_for(writer, PD_RECORD_JUNK_TAIL) && add_without_junk(output, record));
    writer->guard.original_event = NULL;
    return added;
}

/* perf frames some of simpleperf's types otherwise, and the output may not show whose it is. */
static bool is_framed_otherwise(const struct pd_output *output, const perfdata_record *record)
{
    perfdata_record written = {0};
    return record->type >= PD_FIRST_USER_TYPE &&
           (pd_frame_record(record->bytes, record->size, pd_context_of(output->writer), &written) !=
                PD_FRAMED ||
            written.size != record->size || written.payload_size != record->payload_size);
}

/* Of an input that is sound so far, a repair refuses what any rewrite does. */
static bool may_lose_records(const struct pd_output *output)
{
    return output->repair && output->input->allocator.report->verdict != PERFDATA_OK;
}

/* Whether the samples mean the same to the target without this record that it cannot read. */
static bool is_dispensable(perfdata_writer *writer, const perfdata_record *record)
{
    uint32_t type = record->type;
    if (record->payload_size || type == PD_RECORD_CALLCHAIN_DEFERRED ||
        type == PD_RECORD_AUXTRACE_INFO || type == PD_RECORD_STAT || type == PD_SIMPLEPERF_SPLIT ||
        type == PD_SIMPLEPERF_SPLIT_END ||
        (type == PD_SIMPLEPERF_EVENT_ID && pd_event_count(writer) > 1))
        return false;
    return type >= PD_FIRST_USER_TYPE || is_refused_for(writer, PD_NEEDS_RECORD_TYPE) ||
           is_refused_for(writer, PD_RECORD_UNKNOWN_KERNEL);
}

static void drop_for_target(struct pd_output *output, const perfdata_rule *rule,
                            const perfdata_record *record)
{
    pd_tally_record(output->ledger, PERFDATA_DROPPED, rule, record->type,
                    "the target cannot read or skip that");
}

static bool give_up_unframed(struct pd_output *output, const perfdata_record *record)
{
    if (output->writer->report.targets && is_dispensable(output->writer, record)) {
        drop_for_target(output, &pd_rules[PD_DIALECT_PRIVATE], record);
        return true;
    }
    if (!may_lose_records(output))
        return pd_misuse(&output->writer->report,
                         "perf and simpleperf frame a record of type %" PRIu32
                         " differently, and the output would be read in the wrong way; keep the "
                         "input's container",
                         record->type);
    pd_tally_record(output->ledger, PERFDATA_LOST, &pd_rules[PD_DIALECT_PRIVATE], record->type,
                    "without simpleperf's features, no reader could tell where it ends");
    return true;
}

static bool take_record(struct pd_output *output, const perfdata_record *record, bool made)
{
    perfdata_writer *writer = output->writer;
    if (writer->pipe && writer->options.level &&
        pd_is_mark_below_compressed(record, writer->big_endian)) {
        pd_tally_record(output->ledger, PERFDATA_CHANGED, &pd_rules[PD_NEEDS_FEATURE], record->type,
                        "an end mark from before COMPRESSED existed, left out");
        return true;
    }
    /* For a target, the writer itself refuses perf's tracing data after simpleperf's name. */
    if (is_framed_otherwise(output, record) && !(writer->report.targets && record->payload_size))
        return give_up_unframed(output, record);
    if (made && record->type == PERFDATA_RECORD_HEADER_TRACING_DATA)
        pd_needs_for_moved_tracing_data(output->input, &writer->report);
    if (add_copy(output, record)) {
        output->others_kept += !made && record->type != PERFDATA_RECORD_SAMPLE;
        return true;
    }

    const struct pd_refusal *refusal = pd_take_refusal(writer);
    const perfdata_rule *rule = refusal->rule;
    if (refusal->fatal || !rule)
        return false;
    if (refusal->for_target && is_dispensable(writer, record))
        drop_for_target(output, rule, record);
    else if (rule == &pd_rules[PD_PIPE_TEXT])
        pd_tally_record(output->ledger, PERFDATA_DROPPED, rule, record->type,
                        "in a pipe, that type would be taken for text");
    else if (may_lose_records(output) && !refusal->for_target && !writer->report.strict)
        pd_tally_record(output->ledger, PERFDATA_LOST, rule, record->type, rule->headline);
    else
        return false;
    return true;
}

/* A run needs no second check if the writer knows the ids and layouts that the reader did, and
 * refuses only errors. A run may have been found before the meaning of its ids changed, by a pipe's
 * later event or by simpleperf's EVENT_ID. */
static bool trusts_runs(const struct pd_output *output)
{
    const perfdata_writer *writer = output->writer;
    const struct pd_catalog *input = output->input;
    const struct pd_catalog *written = &writer->guard.catalog;
    bool has_groups = input->features[PD_FEATURE_GROUP_DESC] != NULL;
    bool ids_can_change = input->context.pipe || input->context.dialect == PD_SIMPLEPERF;
    return !writer->report.strict && !writer->report.targets &&
           (!ids_can_change || input->event_count == 1) && written->ids.count == input->ids.count &&
           written->context.dialect == input->context.dialect &&
           has_groups == pd_has_feature(writer, PD_FEATURE_GROUP_DESC);
}

/* The first sample goes alone, since the writer may have to begin its data. */
static bool take_run(struct pd_output *output, struct pd_run run)
{
    while (run.count) {
        perfdata_record first;
        pd_run_take(&run, output->input, &first);
        if (!take_record(output, &first, false))
            return false;
        uint64_t count = run.count;
        size_t size = trusts_runs(output)
                          ? run.size
                          : pd_guard_samples(&output->writer->guard, run.bytes, run.size, &count);
        if (size && !pd_add_sound_samples(output->writer, run.bytes, size, count))
            return false;
        pd_run_advance(&run, size, size ? count : 0);
    }
    return true;
}

bool pd_output_take(struct pd_output *output, const struct pd_item *item)
{
    if (output->waiting_events.size && item->kind > PD_ITEM_FEATURE && !add_waiting_events(output))
        return false;
    switch (item->kind) {
    case PD_ITEM_EVENT:
        return take_event(output, item);
    case PD_ITEM_FEATURE:
        return take_feature(output, item->feature);
    case PD_ITEM_RECORD:
        return take_record(output, &item->record, item->made);
    case PD_ITEM_RUN:
        return take_run(output, item->run);
    case PD_ITEM_PAYLOAD:
        /* No payload is expected if its record was left out. */
        return !output->writer->payload_left ||
               pd_add_payload(output->writer, item->piece.bytes, item->piece.size);
    default:
        return true;
    }
}

bool pd_output_start(struct pd_output *output)
{
    perfdata_writer *writer = output->writer;
    struct pd_shortage shortage;
    pd_writer_set_order(writer, output->input->context.big_endian);
    output->waiting_events = pd_new_buffer(writer);
    return pd_budget_charge_to(&writer->budget, output->input->allocator.budget, &shortage) ||
           pd_fail_shortage(&writer->report, NULL, &shortage, "the writer");
}

static void note_lost_readers(const struct pd_output *output)
{
    const perfdata_writer *writer = output->writer;
    pd_releases lost = writer->guard.blocked & ~output->input->allocator.report->blocked;
    const struct pd_finding *obstacle = pd_obstacle_to(&writer->report, lost);
    char ranges[PD_RANGES_SIZE];
    if (lost && !writer->report.targets)
        pd_note(
            output->ledger, PERFDATA_DROPPED, obstacle ? obstacle->public.rule : NULL,
            "perf %s can no longer read it%s%s; --target keeps a release, or says why it cannot",
            pd_release_ranges(ranges, lost), obstacle ? ": " : "",
            obstacle ? obstacle->message : "");
}

bool pd_output_finish(struct pd_output *output)
{
    perfdata_writer *writer = output->writer;
    struct pd_ledger *ledger = output->ledger;
    if (!add_waiting_events(output))
        return false;
    uint64_t samples = writer->written.samples;
    pd_note(ledger, PERFDATA_KEPT, NULL,
            "%" PRIu64 " sample%s and %" PRIu64 " other record%s, of %zu event%s", samples,
            pd_plural(samples), output->others_kept, pd_plural(output->others_kept),
            pd_event_count(writer), pd_plural(pd_event_count(writer)));
    if (writer->has_names && writer->pipe)
        pd_note(ledger, PERFDATA_CHANGED, NULL,
                "the events' names are now also EVENT_UPDATE records, as a pipe has them");
    if (pd_needs_hostname(writer))
        pd_note(ledger, PERFDATA_ASSUMED, NULL,
                "an empty HOSTNAME, by which perf tells the byte order of the feature bits");
    /* The last line is known only once the output has its name, when nothing may fail. */
    pd_ledger_reserve(ledger);
    if (!pd_is_whole(writer, &ledger->lines) || !pd_writer_finish(writer))
        return false;
    note_lost_readers(output);
    return true;
}

perfdata_status pd_output_end(struct pd_output *output, bool done)
{
    perfdata_writer *writer = output->writer;
    if (done)
        writer->refusal = (struct pd_refusal){0}; /* what it refused is in the ledger */
    else
        pd_halt(&writer->report);
    pd_buffer_free(&output->waiting_events);
    pd_budget_charge_to(&writer->budget, NULL, NULL);
    return pd_writer_status(writer, done);
}
