/* A rewrite: a reader's chain, the stages that rewriting adds, and a writer at the end. */
#include "api/rewrite.h"

#include "api/account.h"
#include "base/sized.h"
#include "output/writer.h"
#include "stage/profile_stages.h"

/* The record becomes the reader's current one, so that the caller can decode it. */
static bool ask_caller(void *user, const perfdata_record *record, const void **bytes, size_t *size)
{
    const struct pd_rewrite *rewrite = user;
    rewrite->reader->record = record;
    bool keeps = rewrite->options.on_record(rewrite->options.user, record, bytes, size);
    rewrite->reader->record = NULL;
    return keeps;
}

struct pd_stage *pd_rewrite_input(struct pd_rewrite *rewrite, perfdata_reader *reader, bool sorted)
{
    struct pd_reading *reading = &reader->reading;
    struct pd_ledger *ledger = &rewrite->ledger;
    bool merges = reader->directory.count > 0;

    struct pd_stage *chain =
        pd_start_chain(reader, sorted || merges || reader->options.flags & PERFDATA_READ_SORTED);
    if (rewrite->goal.repair)
        chain = pd_whole_stage(reading, chain, ledger);
    chain = pd_mend_stage(reading, chain, ledger);
    if (rewrite->options.on_record)
        chain =
            pd_edit_stage(reading, chain, ledger, ask_caller, rewrite, &rewrite->writer->report);
    if (rewrite->goal.sibling)
        chain = pd_borrow_stage(reading, chain, ledger, rewrite->goal.sibling,
                                &rewrite->writer->report);
    if (rewrite->goal.joins || rewrite->goal.repair)
        chain = pd_join_stage(reading, chain, ledger, rewrite->goal);
    if (merges)
        chain = pd_rounds_stage(reading, chain, ledger);
    if (reader->catalog.context.dialect == PD_SIMPLEPERF)
        chain = pd_simpleperf_stage(reading, chain, ledger, rewrite->goal);
    return chain;
}

static struct pd_stage *assemble_copy(struct pd_rewrite *rewrite)
{
    perfdata_reader *reader = rewrite->reader;
    struct pd_stage *chain = pd_rewrite_input(rewrite, reader, false);
    chain = pd_rebuild_stage(&reader->reading, chain, &rewrite->ledger, rewrite->goal);
    return reader->chain =
               pd_convert_stage(&reader->reading, chain, &rewrite->ledger, rewrite->goal);
}

static bool refuse(struct pd_rewrite *rewrite, struct pd_objection objection)
{
    pd_take_refusal(rewrite->writer);
    pd_refusal_for(&rewrite->writer->refusal, objection.status, objection.preface,
                   objection.finding);
    return false;
}

static bool input_will_do(struct pd_rewrite *rewrite)
{
    for (size_t i = 0; i < rewrite->reader_count; i++) {
        perfdata_reader *reader = rewrite->readers[i];
        /* No stage could take its records, and the cut that is to blame shows only at its end. */
        if (reader->catalog.events_lost && reader->report.verdict == PERFDATA_OK && reader->checked)
            pd_drain(reader->checked);
        struct pd_objection objection = pd_objection_to(reader, rewrite->goal.repair);
        if (objection.finding)
            return refuse(rewrite, objection);
    }
    return true;
}

static bool read_sibling(struct pd_rewrite *rewrite)
{
    perfdata_reader *reader = rewrite->options.features_from;
    struct pd_sibling *sibling = &rewrite->sibling;
    if (!reader)
        return true;
    *sibling = (struct pd_sibling){.catalog = &reader->catalog,
                                   .contents = pd_buffer_for(&rewrite->reader->reading)};
    rewrite->goal.sibling = sibling;
    reader->chain = pd_convert_stage(&reader->reading, pd_start_chain(reader, false), NULL,
                                     (struct pd_goal){0});
    pd_read_sibling(sibling, reader->chain);
    pd_shorten_chain(reader);

    const struct pd_report *report = &reader->report;
    if (report->verdict != PERFDATA_OK && (report->failed || !sibling->bits))
        return refuse(rewrite,
                      (struct pd_objection){"the other recording has no features to give: ",
                                            pd_report_cause(report), report->verdict});
    if (!sibling->bits)
        return pd_misuse(&rewrite->writer->report, "the other recording has no features to give");
    return pd_is_whole(rewrite->writer, &sibling->contents);
}

static bool copy_items(struct pd_rewrite *rewrite)
{
    const struct pd_report *report = &rewrite->reader->report;
    struct pd_stage *chain = rewrite->assemble(rewrite);
    struct pd_item item;
    bool taken = true;
    /* A stage refuses through the writer's report, and a later one may then give what it held. */
    while (taken && pd_pull(chain, &item) == PD_ITEM && !rewrite->writer->report.failed &&
           (rewrite->goal.repair || report->verdict == PERFDATA_OK))
        taken = pd_output_take(&rewrite->output, &item);
    /* Damage to the input may be why the writer refused, and is then the better answer. */
    return input_will_do(rewrite) && taken && !rewrite->writer->report.failed;
}

/* A later --switch-output file continues the zstd frame of the one before it, so its samples cannot
 * be unpacked alone, and its other records are of no use without them. */
static bool saves_something(struct pd_rewrite *rewrite)
{
    const struct pd_report *report = &rewrite->reader->report;
    return report->verdict == PERFDATA_OK || rewrite->writer->written.samples ||
           (rewrite->output.others_kept && !pd_has_finding(report, PD_ZSTD_NO_FRAME)) ||
           refuse(rewrite, (struct pd_objection){"there is nothing to save: ",
                                                 pd_report_cause(report), report->verdict});
}

/* Where perf sorts, a record without a time passes those that wait for their round. Which those are
 * changes if only one of input and output is sorted, or if records are moved or left out. */
static bool may_change_replay(const struct pd_rewrite *rewrite, const perfdata_reader *reader)
{
    bool was_sorted = pd_replay_needs_sort(&reader->catalog);
    bool is_sorted = pd_replay_needs_sort(&rewrite->writer->guard.catalog);
    bool keeps_rounds = rewrite->assemble == assemble_copy && !reader->directory.count &&
                        !(reader->options.flags & PERFDATA_READ_SORTED);
    return reader->reading.totals.late_untimed &&
           (was_sorted != is_sorted || (is_sorted && !keeps_rounds));
}

static void account(struct pd_rewrite *rewrite)
{
    bool changes_replay = false;
    for (size_t i = 0; i < rewrite->reader_count; i++) {
        pd_account_for_input(rewrite->readers[i], &rewrite->ledger);
        changes_replay |= may_change_replay(rewrite, rewrite->readers[i]);
    }
    if (changes_replay)
        pd_note(&rewrite->ledger, PERFDATA_ASSUMED, NULL,
                "that it does not matter when a sample, name or mapping without a time counts: "
                "in perf, that depends on the container and the rounds");
    pd_explain_lost_features(rewrite->reader, rewrite->goal.sibling, &rewrite->ledger);
}

static bool run(struct pd_rewrite *rewrite)
{
    if (!input_will_do(rewrite) || !read_sibling(rewrite) || !pd_output_start(&rewrite->output) ||
        !copy_items(rewrite) || !saves_something(rewrite))
        return false;
    account(rewrite);
    return pd_output_finish(&rewrite->output);
}

static const char *fault_in_readers(const struct pd_rewrite *rewrite)
{
    const perfdata_writer *writer = rewrite->writer;
    bool unused = rewrite->readers && rewrite->reader_count && !writer->started &&
                  !pd_event_count(writer) && !writer->guard.catalog.section_count;
    for (size_t i = 0; unused && i < rewrite->reader_count; i++) {
        const perfdata_reader *reader = rewrite->readers[i];
        unused = reader && !reader->started;
        for (size_t earlier = 0; earlier < i; earlier++)
            unused &= rewrite->readers[earlier] != reader;
        if (unused && reader->options.flags & (PERFDATA_READ_CARRIERS | PERFDATA_READ_BROKEN))
            return "a rewrite cannot copy compressed or broken records as they are";
    }
    return unused ? NULL : "a rewrite needs a reader and a writer that have not been used";
}

static const char *fault_in_call(struct pd_rewrite *rewrite, const perfdata_rewrite_options *given)
{
    if (given && (!pd_copy_sized(&rewrite->options, sizeof rewrite->options, given, given->size) ||
                  rewrite->options.flags & ~(uint64_t)PERFDATA_REWRITE_REPAIR))
        return "the options have a wrong size, or an unknown flag";
    const char *fault = rewrite->fault ? rewrite->fault : fault_in_readers(rewrite);
    if (fault)
        return fault;
    const perfdata_reader *reader = rewrite->readers[0];
    if (rewrite->options.flags & PERFDATA_REWRITE_REPAIR &&
        !(reader->options.flags & PERFDATA_READ_SALVAGE))
        return "a repair needs a reader opened with PERFDATA_READ_SALVAGE";
    const perfdata_reader *sibling = rewrite->options.features_from;
    if (sibling && (sibling == reader || sibling->started ||
                    !(rewrite->options.flags & PERFDATA_REWRITE_REPAIR)))
        return "features_from is for a repair, and needs another reader that has not been used";
    return NULL;
}

perfdata_status pd_run_rewrite(struct pd_rewrite *rewrite, const perfdata_rewrite_options *options)
{
    perfdata_writer *writer = rewrite->writer;
    if (!pd_writer_ready(writer))
        return pd_writer_status(writer, false);
    const char *fault = fault_in_call(rewrite, options);
    if (fault)
        return pd_misuse_status(writer, fault);

    perfdata_reader *reader = rewrite->reader = rewrite->readers[0];
    rewrite->goal = (struct pd_goal){.pipe = writer->pipe,
                                     .repair = rewrite->options.flags & PERFDATA_REWRITE_REPAIR,
                                     .joins = reader->series.count > 0,
                                     .level = (int)writer->options.level,
                                     .has_target = writer->report.targets != 0};
    rewrite->ledger = (struct pd_ledger){pd_buffer_for(&reader->reading), &reader->catalog.context};
    rewrite->output = (struct pd_output){.writer = writer,
                                         .input = &reader->catalog,
                                         .ledger = &rewrite->ledger,
                                         .repair = rewrite->goal.repair};
    bool done = run(rewrite);
    for (size_t i = 0; i < rewrite->reader_count; i++)
        pd_shorten_chain(rewrite->readers[i]);
    perfdata_status status = pd_output_end(&rewrite->output, done);
    if (done)
        pd_ledger_deliver(&rewrite->ledger, &rewrite->options);
    pd_buffer_free(&rewrite->ledger.lines);
    pd_buffer_free(&rewrite->sibling.contents);
    return status;
}

perfdata_status perfdata_rewrite(perfdata_reader *reader, perfdata_writer *writer,
                                 const perfdata_rewrite_options *options)
{
    return pd_run_rewrite(
        &(struct pd_rewrite){
            .readers = &reader, .reader_count = 1, .writer = writer, .assemble = assemble_copy},
        options);
}
