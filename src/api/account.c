#include "api/account.h"

#include <inttypes.h>
#include <stdio.h>

/* After a missing file, perf's one frame decodes against the wrong history. Many of the records
 * that come out look sound, so one that does not is the only sign. */
static bool suggests_missing_file(const perfdata_reader *reader, const perfdata_finding *finding)
{
    return reader->series.count && finding->location.file &&
           finding->location.file != reader->series.paths[0] &&
           finding->rule->verdict == PERFDATA_INVALID &&
           (finding->location.compressed || finding->rule == &pd_rules[PD_ZSTD_CORRUPT]);
}

struct pd_objection pd_objection_to(const perfdata_reader *reader, bool repair)
{
    const struct pd_report *report = &reader->report;
    if (report->verdict == PERFDATA_OK)
        return (struct pd_objection){0};
    if (!repair || !reader->container.recognised)
        return (struct pd_objection){"the input cannot be rewritten: ", pd_report_cause(report),
                                     report->verdict};

    for (size_t i = 0; i < report->count; i++) {
        const perfdata_finding *finding = &report->findings[i].public;
        if (finding->rule->verdict >= PERFDATA_UNSUPPORTED)
            return (struct pd_objection){"the input cannot be read: ", finding,
                                         finding->rule->verdict};
        if (finding->rule == &pd_rules[PD_SERIES_ORDER] ||
            finding->rule == &pd_rules[PD_SERIES_FOREIGN])
            return (struct pd_objection){"the files cannot be joined: ", finding, PERFDATA_INVALID};
        if (reader->series.count && finding->rule == &pd_rules[PD_ZSTD_NO_FRAME] &&
            reader->reading.totals.frames_without_checksum)
            return (struct pd_objection){
                "the file that starts the compressed data must come first: ", finding,
                PERFDATA_INVALID};
        if (suggests_missing_file(reader, finding))
            return (struct pd_objection){"a file of the series may be missing, which would give "
                                         "wrong samples; repair those before this one: ",
                                         finding, finding->rule->verdict};
    }
    if (reader->catalog.events_lost)
        return (struct pd_objection){"no record can be decoded without the attrs: ",
                                     pd_report_cause(report), report->verdict};
    return (struct pd_objection){0};
}

static void note_finding(const perfdata_reader *reader, struct pd_ledger *ledger,
                         const perfdata_finding *finding)
{
    enum pd_rule rule = (enum pd_rule)(finding->rule - pd_rules);
    perfdata_change_kind kind = PERFDATA_LOST;
    const char *what = finding->rule->headline;
    if (rule == PD_ZSTD_AIO_DEFECT || rule == PD_ZSTD_SIZE_WRAPPED) {
        kind = PERFDATA_CHANGED;
        what = "compressed records with a wrong length, which were decoded all the same";
    } else if (rule == PD_RECORD_NO_EVENT && reader->late_header) {
        kind = PERFDATA_CHANGED;
        what = "the attrs, and what came with them after the samples, are now first";
    } else if (rule == PD_FILE_CRLF) {
        kind = PERFDATA_CHANGED;
        what = "the carriage returns that a copy had added were taken out";
    } else if (rule == PD_FILE_JOINED) {
        kind = PERFDATA_CHANGED;
        what = "captures that were joined are now one, with the first one's features";
    } else if (rule == PD_DATA_SIZE) {
        kind = PERFDATA_CHANGED;
        what = "the size of the data, to where the feature table was found";
    } else if (rule == PD_PIPE_NO_HEADER) {
        kind = PERFDATA_ASSUMED;
        what = "the pipe's header";
    } else if (rule == PD_ATTR_TABLE && reader->container.events_are_copies) {
        kind = PERFDATA_ASSUMED;
        what = "that the events are as EVENT_DESC describes them";
    } else if (rule == PD_DIR_GAP) {
        kind = PERFDATA_ASSUMED;
        what = "that a missing file held no samples";
    } else if (rule == PD_PIPE_TEXT || rule == PD_FILE_TRAILING || rule == PD_FILE_PREFIX ||
               rule == PD_DATA_REPEATED) {
        kind = PERFDATA_DROPPED;
    } else if (rule == PD_DATA_UNFINISHED) {
        what = "the features, and whatever the recorder had not yet written";
    } else if (rule == PD_FEATURE_BUILD_ID_GAPS || finding->rule->severity != PERFDATA_ERROR) {
        return;
    }

    char file[64] = "";
    char times[48] = "";
    if (finding->location.file)
        pd_escape(file, sizeof file, finding->location.file, strlen(finding->location.file));
    if (finding->count > 1)
        (void)snprintf(times, sizeof times, "%" PRIu64 " times, first ", finding->count);
    pd_note(ledger, kind, finding->rule, "%s (%sat %s%s0x%" PRIx64 "): %s", what, times, file,
            *file ? ":" : "", finding->location.offset, finding->message);
}

/* Whether records themselves were found damaged, as opposed to cut short or in a bad header. */
static bool has_damaged_records(const struct pd_report *report)
{
    for (size_t i = 0; i < report->count; i++) {
        const perfdata_finding *finding = &report->findings[i].public;
        if (finding->rule->verdict == PERFDATA_INVALID && finding->location.compressed)
            return true;
    }
    return pd_has_finding(report, PD_ZSTD_CORRUPT) || pd_has_finding(report, PD_RECORD_SIZE_MIN) ||
           pd_has_finding(report, PD_DATA_DAMAGED) || pd_has_finding(report, PD_DATA_ZEROS) ||
           pd_has_finding(report, PD_DATA_TEXT);
}

void pd_account_for_input(const perfdata_reader *reader, struct pd_ledger *ledger)
{
    const struct pd_totals *totals = &reader->reading.totals;
    if (totals->later_captures + 1 < reader->series.count)
        pd_note(ledger, PERFDATA_LOST, NULL,
                "all but the first %" PRIu64 " of the %zu files, since reading ended at the damage",
                totals->later_captures + 1, reader->series.count);
    if (reader->series.count && totals->carriers)
        pd_note(ledger, PERFDATA_ASSUMED, NULL,
                "that no file is missing; after a gap, perf's compressed "
                "data can decode to wrong samples");

    for (size_t i = 0; i < reader->report.count; i++)
        note_finding(reader, ledger, &reader->report.findings[i].public);
    const struct pd_spans *damage = &reader->damage;
    if (damage->total_count)
        pd_note(ledger, PERFDATA_LOST, NULL,
                "%" PRIu64 " of the input's %" PRIu64 " bytes, in %" PRIu64
                " damaged span%s, with the records that were there",
                damage->total_size, pd_input_size(reader), damage->total_count,
                pd_plural(damage->total_count));
    if (totals->frames_cut_before_checksum)
        pd_note(ledger, PERFDATA_ASSUMED, NULL,
                "that the last frame is as recorded: the input ends before its checksum");
    if (has_damaged_records(&reader->report) &&
        (totals->frames_without_checksum || totals->samples_without_checksum || !totals->carriers))
        pd_note(ledger, PERFDATA_ASSUMED, NULL,
                "that what looks sound is as recorded: there is no checksum, and %s",
                totals->frames_without_checksum
                    ? "damaged zstd data can decode to many wrong samples"
                    : "damage that lies inside one record cannot be seen");
    /* Among frames that have checksums, damage to another record's type can make a sample. */
    else if (totals->samples_without_checksum && totals->carriers &&
             !totals->frames_without_checksum)
        pd_note(ledger, PERFDATA_ASSUMED, NULL,
                "that what has no checksum is as recorded: %" PRIu64 " sample%s outside the frames",
                totals->samples_without_checksum, pd_plural(totals->samples_without_checksum));
}
