/* Filtering, redacting, merging and comparing. Their stages know features only in the form that a
 * file has, so a conversion to that comes before them, and for a pipe another after them. */
#include "api/rewrite.h"

#include "base/sized.h"
#include "output/writer.h"
#include "stage/toolkit_stages.h"
#include "toolkit/diff.h"
#include "toolkit/selection.h"

#define KEEPABLE_KINDS ((uint64_t)PERFDATA_PRIVATE_HARDWARE_TRACE - 1)

struct job {
    struct pd_rewrite rewrite;
    struct pd_errand errand;

    perfdata_filter_options filter;
    perfdata_selection selection;
    uint64_t origin;
    uint64_t keep;
    struct pd_stage **inputs, *merged;
};

static struct job *start(struct pd_rewrite *rewrite)
{
    struct job *job = (struct job *)rewrite;
    job->errand =
        (struct pd_errand){&rewrite->ledger, &rewrite->writer->report, rewrite->goal.pipe};
    return job;
}

/* What the second conversion undoes is not reported. */
static struct pd_stage *as_file(struct job *job, struct pd_stage *chain)
{
    struct pd_rewrite *rewrite = &job->rewrite;
    struct pd_reading *reading = &rewrite->reader->reading;
    chain = pd_rebuild_stage(reading, chain, &rewrite->ledger, rewrite->goal);
    return pd_convert_stage(reading, chain, rewrite->goal.pipe ? NULL : &rewrite->ledger,
                            (struct pd_goal){0});
}

static struct pd_stage *as_output(struct job *job, struct pd_stage *chain)
{
    struct pd_rewrite *rewrite = &job->rewrite;
    bool was_pipe = rewrite->reader->catalog.context.pipe;
    return rewrite->goal.pipe ? pd_convert_stage(&rewrite->reader->reading, chain,
                                                 was_pipe ? NULL : &rewrite->ledger, rewrite->goal)
                              : chain;
}

static perfdata_status run(struct job *job, const perfdata_rewrite_options *given)
{
    perfdata_rewrite_options options = {0};
    if (given && pd_copy_sized(&options, sizeof options, given, given->size) &&
        (options.flags || options.on_record))
        job->rewrite.fault = "only perfdata_rewrite() repairs, or takes on_record()";
    return pd_run_rewrite(&job->rewrite, given);
}

/* ---- Filtering ---- */

/* Sorting costs more than all else, so it comes after the selection unless that needs it. */
static struct pd_stage *assemble_filter(struct pd_rewrite *rewrite)
{
    struct job *job = start(rewrite);
    perfdata_reader *reader = rewrite->reader;
    struct pd_reading *reading = &reader->reading;
    const perfdata_selection *selection = &job->selection;
    bool needs_order = pd_selects_tasks(selection) && pd_replay_needs_sort(&reader->catalog);
    reading->use = PD_USES_FIELDS;

    struct pd_stage *chain =
        pd_rewrite_input(rewrite, reader, needs_order && selection->comm_count);
    if (selection->flags & (PERFDATA_SELECT_START_RELATIVE | PERFDATA_SELECT_END_RELATIVE))
        chain = pd_origin_stage(reading, chain, &job->origin);
    chain = pd_select_stage(reading, as_file(job, chain), &job->errand, &job->filter, &job->origin);
    if (needs_order && !selection->comm_count && !reader->directory.count)
        chain = pd_sort_stage(reading, chain);
    if (pd_selects_tasks(selection))
        chain = pd_needed_stage(reading, chain, &job->errand, &job->filter);
    return reader->chain =
               as_output(job, pd_trim_stage(reading, chain, &job->errand, &job->filter));
}

static const char *fault_in_filter(struct job *job, const perfdata_filter_options *given)
{
    perfdata_filter_options *filter = &job->filter;
    if (!given || !pd_copy_sized(filter, sizeof *filter, given, given->size) ||
        !pd_take_selection(&job->selection, filter->selection) ||
        filter->flags & ~(uint64_t)PERFDATA_FILTER_DROP_UNKNOWN ||
        filter->drop_fields >> PD_SAMPLE_TYPE_BITS ||
        (filter->drop_type_count && !filter->drop_types))
        return "the filter or its selection has a wrong size, an unknown bit or a missing list";
    filter->selection = &job->selection;
    for (size_t i = 0; i < filter->drop_type_count; i++) {
        uint32_t type = filter->drop_types[i];
        if (type == PERFDATA_RECORD_HEADER_ATTR || type == PERFDATA_RECORD_HEADER_FEATURE ||
            type == PERFDATA_RECORD_HEADER_TRACING_DATA || pd_is_carrier(type))
            return "HEADER_ATTR, HEADER_FEATURE, HEADER_TRACING_DATA and compressed records cannot "
                   "be dropped: the other records cannot be read without them";
    }
    return NULL;
}

perfdata_status perfdata_filter(perfdata_reader *reader, perfdata_writer *writer,
                                const perfdata_filter_options *filter,
                                const perfdata_rewrite_options *options)
{
    struct job job = {
        .rewrite = {
            .readers = &reader, .reader_count = 1, .writer = writer, .assemble = assemble_filter}};
    job.rewrite.fault = fault_in_filter(&job, filter);
    return run(&job, options);
}

/* ---- Redacting ---- */

static struct pd_stage *assemble_redaction(struct pd_rewrite *rewrite)
{
    struct job *job = start(rewrite);
    perfdata_reader *reader = rewrite->reader;
    struct pd_stage *chain =
        as_file(job, pd_rewrite_input(rewrite, reader, pd_replay_needs_sort(&reader->catalog)));
    return reader->chain =
               as_output(job, pd_redact_stage(&reader->reading, chain, &job->errand, job->keep));
}

perfdata_status perfdata_redact(perfdata_reader *reader, perfdata_writer *writer, uint64_t keep,
                                const perfdata_rewrite_options *options)
{
    struct job job = {.rewrite = {.readers = &reader,
                                  .reader_count = 1,
                                  .writer = writer,
                                  .assemble = assemble_redaction},
                      .keep = keep};
    if (keep & ~KEEPABLE_KINDS)
        job.rewrite.fault = "hardware trace, and what is not known, cannot be kept";
    return run(&job, options);
}

/* ---- Merging ---- */

static struct pd_stage *assemble_merge(struct pd_rewrite *rewrite)
{
    struct job *job = start(rewrite);
    struct pd_reading *first = &rewrite->reader->reading;
    rewrite->output.renumbers_events = true;
    job->inputs = pd_alloc(first->allocator, (uint64_t)rewrite->reader_count * sizeof(void *),
                           "the list of inputs");
    for (size_t i = 0; job->inputs && i < rewrite->reader_count; i++) {
        perfdata_reader *reader = rewrite->readers[i];
        reader->chain = pd_convert_stage(&reader->reading, pd_rewrite_input(rewrite, reader, true),
                                         NULL, (struct pd_goal){0});
        if (!(job->inputs[i] = reader->chain))
            return NULL;
    }
    if (!job->inputs)
        return NULL;
    struct pd_stage *chain = pd_combine_stage(job->inputs, rewrite->reader_count, &job->errand);
    return job->merged = as_output(job, pd_rounds_stage(first, chain, NULL));
}

perfdata_status perfdata_merge(perfdata_reader *const *readers, size_t count,
                               perfdata_writer *writer, const perfdata_rewrite_options *options)
{
    struct job job = {.rewrite = {.readers = readers,
                                  .reader_count = count,
                                  .writer = writer,
                                  .assemble = assemble_merge}};
    if (count > PERFDATA_MAX_MERGED)
        job.rewrite.fault = "there are too many captures for one merge";
    perfdata_status status = run(&job, options);
    pd_stage_close(job.merged);
    if (job.inputs)
        pd_free(&readers[0]->budget, job.inputs);
    return status;
}

/* ---- Comparing ---- */

static struct pd_stage *content_of(perfdata_reader *reader)
{
    struct pd_reading *reading = &reader->reading;
    struct pd_stage *chain = pd_start_chain(
        reader, reader->directory.count || reader->options.flags & PERFDATA_READ_SORTED);
    chain = pd_mend_stage(reading, chain, NULL);
    if (reader->catalog.context.dialect == PD_SIMPLEPERF)
        chain = pd_simpleperf_stage(reading, chain, NULL, (struct pd_goal){0});
    return reader->chain = pd_convert_stage(reading, chain, NULL, (struct pd_goal){0});
}

static bool is_unused(const perfdata_reader *reader)
{
    return reader && !reader->started &&
           !(reader->options.flags & (PERFDATA_READ_CARRIERS | PERFDATA_READ_BROKEN));
}

perfdata_status perfdata_diff(perfdata_reader *one, perfdata_reader *other,
                              const perfdata_diff_options *given, bool *same)
{
    perfdata_diff_options options = {0};
    if (!same || !is_unused(one) || !is_unused(other) || one == other ||
        (given && !pd_copy_sized(&options, sizeof options, given, given->size)))
        return PERFDATA_MISUSE;
    *same = false;
    if (one->report.verdict == PERFDATA_OK && other->report.verdict == PERFDATA_OK) {
        struct pd_stage *chains[] = {content_of(one), content_of(other)};
        *same = chains[0] && chains[1] && pd_diff(chains[0], chains[1], &options);
        pd_shorten_chain(one);
        pd_shorten_chain(other);
    }
    perfdata_status status = pd_worse_verdict(one->report.verdict, other->report.verdict);
    *same = *same && status == PERFDATA_OK;
    return status;
}
