/* The stages that read a whole capture: a file, a pipe, a series or a directory. */
#include "api/reader.h"

#include "check/compression.h"
#include "check/directory.h"
#include "compat/obstacles.h"
#include "input/late_header.h"
#include "zstd/decoder.h"

#include <inttypes.h>

/* What a merge needs for each compressed member, besides its window and libzstd's context. */
#define MEMBER_BUFFERS PD_MIB

static struct pd_stage *part_before_late_header(void *user, enum pd_flow *ending)
{
    perfdata_reader *reader = user;
    struct pd_part head = reader->container.records;
    (void)ending;
    head.end = reader->late_header;
    return reader->parts_opened++ ? NULL : pd_stored_chain(&reader->reading, head);
}

/* Compressed data goes on from file to file, so it cannot be decoded after a loss. */
static struct pd_stage *next_of_series(void *user, enum pd_flow *ending)
{
    perfdata_reader *reader = user;
    struct pd_reading *reading = &reader->reading;
    struct pd_part part;
    const perfdata_section *build_ids;
    if ((*ending != PD_END && reading->totals.carriers) ||
        reader->series.opened + 1 == reader->series.count)
        return NULL;
    if (pd_open_later_file(&reader->series, reading, &part, &build_ids))
        return pd_feature_stage(reading, pd_stored_chain(reading, part), build_ids);
    *ending = PD_CUT;
    return NULL;
}

/* The first file; with it the rest of a series, which goes through the same decoder. */
static struct pd_stage *first_chain(perfdata_reader *reader)
{
    struct pd_reading *reading = &reader->reading;
    struct pd_part part = reader->container.records;
    if (part.is_pipe && (reader->options.flags & PERFDATA_READ_SALVAGE) && !part.source->file)
        reader->late_header = pd_find_late_header(reading, part);
    if (reader->late_header) {
        pd_report(&reader->report, PD_RECORD_NO_EVENT, PD_AT(part.source, part.start),
                  "the first attr is at %#" PRIx64, reader->late_header);
        part.start = reader->late_header;
    }

    struct pd_stage *stored = pd_stored_chain(reading, part);
    pd_successor *successor = reader->late_header    ? part_before_late_header
                              : reader->series.count ? next_of_series
                                                     : NULL;
    if (successor)
        return pd_checked_chain(reading, pd_sequence_stage(reading, stored, successor, reader),
                                NULL, true);
    return pd_checked_chain(reading, stored, &part, true);
}

static struct pd_stage *later_chain(struct pd_reading *reading, struct pd_part part)
{
    return pd_header_stage(reading,
                           pd_checked_chain(reading, pd_stored_chain(reading, part), NULL, true));
}

static struct pd_stage *next_joined_capture(perfdata_reader *reader)
{
    if (!(reader->options.flags & PERFDATA_READ_SALVAGE) || reader->source.file ||
        !pd_find_later_capture(&reader->latest))
        return NULL;
    reader->reading.totals.later_captures++;
    return pd_later_capture_stage(&reader->reading, &reader->latest, later_chain);
}

static struct pd_stage *open_next_member(perfdata_reader *reader)
{
    struct pd_directory *directory = &reader->directory;
    if (reader->members_opened)
        directory->members[reader->members_opened - 1].survey = reader->reading.survey;
    if (reader->members_opened == directory->count || reader->report.failed)
        return NULL;
    return pd_member_chain(&reader->reading, directory, reader->members_opened++,
                           PD_MEMBER_IN_TURN);
}

/* Check the members that are left, and give none of their items. */
static void survey_members(perfdata_reader *reader, enum pd_flow *ending)
{
    reader->reading.verdict_only = true;
    if (!reader->members_opened)
        reader->members_opened = pd_check_members(reader, ending);
    for (struct pd_stage *member; (member = open_next_member(reader)); pd_stage_close(member))
        if (pd_drain(member) != PD_END)
            *ending = PD_CUT;
    reader->room_for_members = pd_budget_room(&reader->budget) / 2;
}

static struct pd_stage *next_member(void *user, enum pd_flow *ending)
{
    perfdata_reader *reader = user;
    const struct pd_totals *totals = &reader->reading.totals;
    if (reader->reading.verdict_only || reader->merges_members)
        survey_members(reader, ending);
    struct pd_stage *member =
        reader->directory.count ? open_next_member(reader) : next_joined_capture(reader);
    if (member || *ending != PD_END || reader->report.failed)
        return member;

    /* All has been read, so the rules about the whole capture can be applied. */
    if (!totals->carriers)
        pd_check_unused_compression(&reader->catalog, &reader->report);
    if (reader->container.announces_directory && !reader->directory.count)
        pd_report_missing_members(&reader->report, reader->directory.fd >= 0, totals->samples,
                                  totals->carriers);
    pd_check_some_release_reads(&reader->report);
    return NULL;
}

void pd_assemble_input(perfdata_reader *reader)
{
    struct pd_reading *reading = &reader->reading;
    reader->latest = reader->container;
    if (reader->directory.count)
        pd_check_members_announced(&reader->catalog, reader->container.announces_directory);
    struct pd_stage *first = first_chain(reader);
    if (reader->series.count)
        first = pd_series_order_stage(reading, first);
    reader->checked =
        pd_header_stage(reading, pd_sequence_stage(reading, first, next_member, reader));
    if (reader->checked)
        reader->checked->lent = true;
}

/* A merge decodes all members at once. Those whose windows do not fit are unpacked to disk first.
 */
static struct pd_stage *open_for_merge(void *user, size_t index, struct pd_reading *reading,
                                       uint64_t *lateness)
{
    perfdata_reader *reader = user;
    const struct pd_survey *survey = &reader->directory.members[index].survey;
    struct pd_stage *member =
        pd_member_chain(reading, &reader->directory, index, PD_MEMBER_IN_A_MERGE);
    uint64_t cost =
        survey->widest_window ? survey->widest_window + PD_DECODER_SIZE + MEMBER_BUFFERS : 0;
    *lateness = survey->lateness;
    if (cost > reader->room_for_members)
        return pd_spill_stage(reading, member, &reader->spool);
    reader->room_for_members -= (size_t)cost;
    return member;
}

struct pd_stage *pd_start_chain(perfdata_reader *reader, bool sorted)
{
    struct pd_stage *chain = reader->checked;
    reader->started = true;
    reader->merges_members = sorted && reader->directory.count;
    if (chain && reader->merges_members)
        chain = pd_merge_stage(&reader->reading, chain, reader->directory.count, open_for_merge,
                               reader);
    else if (chain && sorted)
        chain = pd_sort_stage(&reader->reading, chain);
    return reader->chain = chain;
}

void pd_start_callers_chain(perfdata_reader *reader)
{
    struct pd_reading *reading = &reader->reading;
    uint32_t flags = reader->options.flags;
    bool deep = flags & PERFDATA_READ_DEEP;
    bool replays = deep || flags & PERFDATA_READ_RESOLVE;
    reading->use = PD_USES_FIELDS;
    struct pd_stage *chain = pd_start_chain(reader, replays ? pd_replay_needs_sort(&reader->catalog)
                                                            : flags & PERFDATA_READ_SORTED);
    if (chain && flags & PERFDATA_READ_DIGEST)
        chain = pd_digest_stage(reading, chain, reader->digest);
    if (chain && (deep || flags & PERFDATA_READ_TRACEPOINTS))
        chain = pd_tracing_stage(reading, chain, &reader->trace_formats, deep);
    if (chain && replays)
        chain = reader->replay =
            pd_replay_stage(reading, chain, deep ? &reader->trace_formats : NULL);
    reader->chain = chain;
}

void pd_shorten_chain(perfdata_reader *reader)
{
    pd_stage_close(reader->chain);
    reader->chain = reader->checked;
    reader->replay = NULL;
}
