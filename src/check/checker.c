#include "check/checker.h"

#include "compat/events.h"
#include "compat/features.h"
#include "compat/records.h"
#include "format/records.h"

#include <inttypes.h>

struct record_check {
    struct pd_checker *checker;
    const perfdata_record *record;
};

/* Whether a record that does not fit its layout would fit it without a sample_id. */
static bool lacks_trailer(const struct pd_catalog *catalog, const perfdata_record *record)
{
    struct pd_walk walk = pd_record_walk(catalog, record);
    if (record->type == PERFDATA_RECORD_SAMPLE || !walk.plan || !walk.plan->trailer_size)
        return false;
    struct pd_plan bare = *walk.plan;
    bare.trailer_type = bare.trailer_size = 0;
    walk.plan = &bare;
    pd_walk_record(&walk, record, NULL);
    return !walk.cursor.failed;
}

__attribute__((format(printf, 3, 0))) static void
report_fault(void *user, struct pd_fault fault, const char *format, va_list arguments)
{
    const struct record_check *check = user;
    struct pd_site site = {
        &check->record->location, fault.field, fault.offset,
        pd_blocked_by_record_fault(check->checker->catalog, check->record, fault)};
    const perfdata_record *record = check->record;
    if ((fault.rule == PD_RECORD_SHORT || fault.rule == PD_RECORD_STRING) &&
        lacks_trailer(check->checker->catalog, record))
        pd_report_at(check->checker->report, fault.rule, site,
                     "%s has its own fields, but its sample_id is missing or short: the attr has "
                     "`sample_id_all`, so %" PRIu32 " bytes must follow them",
                     pd_kernel_layout(record->type)->name,
                     ((const struct pd_event *)record->event)->plan.trailer_size);
    else
        pd_vreport(check->checker->report, fault.rule, site, format, arguments);
    if (fault.rule == PD_SAMPLE_REGS_ABI)
        pd_halt(check->checker->report);
}

static bool check_fields(struct pd_checker *checker, const perfdata_record *record,
                         perfdata_sample *sample)
{
    struct record_check check = {checker, record};
    struct pd_walk walk = pd_record_walk(checker->catalog, record);
    walk.on_fault = report_fault;
    walk.user = &check;
    pd_walk_record(&walk, record, sample);
    return !walk.cursor.failed;
}

void pd_report_size_too_small(struct pd_report *report, const perfdata_location *location,
                              uint32_t size)
{
    pd_report_at(report, PD_RECORD_SIZE_MIN, (struct pd_site){location, "size", 6, 0},
                 "`size` is %" PRIu32 "; it must be at least 8", size);
}

void pd_check_type(struct pd_checker *checker, const perfdata_record *record)
{
    const struct pd_context *context = &checker->catalog->context;
    const struct pd_layout *layout = pd_record_layout(context, record->type);
    struct pd_site site = {.location = &record->location,
                           .blocks = pd_blocked_by_type(context, record->type)};
    if (!layout)
        pd_report_at(checker->report,
                     record->type < PD_FIRST_USER_TYPE ? PD_RECORD_UNKNOWN_KERNEL
                                                       : PD_RECORD_UNKNOWN_USER,
                     site, "a record of type %" PRIu32 " and %" PRIu32 " bytes is kept as it is",
                     record->type, record->size);
    else if (pd_dialect_record(context, record->type))
        pd_report_at(checker->report, PD_DIALECT_PRIVATE, site,
                     "%s (type %" PRIu32 ") is laid out as only %s does it", layout->name,
                     record->type, pd_dialect_name(context->dialect));
    else if (site.blocks)
        pd_report_at(checker->report, PD_NEEDS_RECORD_TYPE, site,
                     "it has %s records (type %" PRIu32 ")", layout->name, record->type);
    pd_needs_for_swapped_type(context, checker->report, record);
}

void pd_check_alignment(struct pd_checker *checker, const perfdata_record *record)
{
    if (record->size % 8 == 0 || record->type == PERFDATA_RECORD_HEADER_TRACING_DATA ||
        record->type == PERFDATA_RECORD_HEADER_FEATURE)
        return;
    struct pd_site site = {&record->location, "size", 6,
                           pd_blocked_by_misalignment(checker->catalog, record)};
    pd_report_at(checker->report, PD_RECORD_ALIGN, site,
                 "a record of type %" PRIu32 " has %" PRIu32 " bytes; perf 7.2 and later require a "
                 "multiple of 8%s",
                 record->type, record->size,
                 site.blocks ? ", and earlier releases misread this one's sample_id" : "");
}

bool pd_check_run(struct pd_checker *checker, const struct pd_run *run)
{
    return !checker->in_split && pd_times_take_run(&checker->times, checker->catalog, run);
}

/* The fast path, for a sample that comes alone. */
static bool passes_as_run(struct pd_checker *checker, perfdata_record *record)
{
    struct pd_run run;
    if (!pd_find_run(checker->catalog, record->bytes, record->size, &run))
        return false;
    run.location = record->location;
    if (!pd_check_run(checker, &run))
        return false;
    record->event = run.event;
    record->time = run.latest;
    return true;
}

static void check_sample(struct pd_checker *checker, const perfdata_record *record,
                         const struct pd_plan *plan, const perfdata_sample *sample)
{
    const struct pd_context *context = &checker->catalog->context;
    if (plan->cpu_at && sample->cpu >= pd_cpu_bound(context) && sample->cpu != UINT32_MAX)
        pd_report_at(checker->report, PD_SAMPLE_CPU,
                     (struct pd_site){&record->location, "cpu", plan->cpu_at, 0},
                     "`cpu` is %" PRIu32 ", but NRCPUS says that there are %" PRIu32, sample->cpu,
                     context->cpus_available);
    pd_needs_for_sample(checker->report, record, sample);
}

static bool check_kernel_record(struct pd_checker *checker, perfdata_record *record)
{
    if (!pd_kernel_layout(record->type) || checker->catalog->events_lost)
        return true;
    const struct pd_event *event = pd_find_event(checker, record);
    if (!event)
        return false;
    record->event = &event->public;
    perfdata_sample sample = {0};
    if (!check_fields(checker, record, &sample))
        return false;
    if (record->type == PERFDATA_RECORD_SAMPLE)
        check_sample(checker, record, &event->plan, &sample);
    if (pd_is_time(sample.time)) {
        record->time = sample.time;
        pd_times_take_record(&checker->times, checker->catalog, checker->report, record);
    }
    return true;
}

/* The state of a visit to a user record that refers to events. */
struct references {
    struct pd_checker *checker;
    const perfdata_record *record;
    const struct pd_id_slot *named;
    uint64_t attr_index, config;
};

static void follow_reference(void *user, const perfdata_field *field)
{
    struct references *references = user;
    struct pd_checker *checker = references->checker;
    struct pd_catalog *catalog = checker->catalog;
    if (strcmp(field->name, "id") == 0 && field->value && catalog->ids.count) {
        references->named = pd_id_find(&catalog->ids, field->value);
        if (references->named && references->record->type == PD_RECORD_ID_INDEX)
            pd_needs_for_id(catalog, checker->report, catalog->events[references->named->event]);
        if (!references->named)
            pd_report_at(
                checker->report, PD_RECORD_ID_UNLISTED,
                (struct pd_site){&references->record->location, "id", field->offset,
                                 pd_blocked_by_unlisted_id(catalog, references->record->type)},
                "%s has id %" PRIu64 " (0x%" PRIx64 "), which is in no event's list",
                pd_user_layout(references->record->type)->name, field->value, field->value);
    } else if (strcmp(field->name, "name") == 0 && references->named && checker->adds_to_catalog) {
        pd_catalog_name_event(catalog, references->named->event, field->bytes,
                              (size_t)field->value);
    }
}

static void add_simpleperf_id(void *user, const perfdata_field *field)
{
    struct references *references = user;
    struct pd_catalog *catalog = references->checker->catalog;
    const perfdata_location *location = &references->record->location;
    if (strcmp(field->name, "attr_index") == 0)
        references->attr_index = field->value;
    if (strcmp(field->name, "id") != 0 || references->attr_index >= catalog->event_count ||
        catalog->allocator.report->failed)
        return;
    const struct pd_id_slot *slot = pd_id_find(&catalog->ids, field->value);
    bool is_new = !slot;
    if ((slot && slot->event == references->attr_index) ||
        !pd_catalog_admits(catalog, 0, 1, location))
        return;
    pd_catalog_add_id(catalog, field->value, (size_t)references->attr_index, location);
    if (is_new)
        pd_needs_for_added_id(catalog, references->checker->report, location);
}

static void take_event_type(void *user, const perfdata_field *field)
{
    struct references *references = user;
    if (strcmp(field->name, "event_id") == 0)
        references->config = field->value;
    if (strcmp(field->name, "name") == 0 && field->kind == PERFDATA_FIELD_TEXT)
        pd_catalog_take_event_type(references->checker->catalog, references->config, field->bytes,
                                   (size_t)field->value);
}

static void end_split(struct pd_checker *checker, const char *how)
{
    checker->in_split = false;
    if (pd_split_has_header(&checker->split))
        pd_report(checker->report, PD_DIALECT_SPLIT, &checker->split_location,
                  "a split record of %" PRIu32 " bytes %s after %" PRIu64,
                  pd_split_stated_size(&checker->split, &checker->catalog->context), how,
                  checker->split.size);
    else
        pd_report(checker->report, PD_DIALECT_SPLIT, &checker->split_location,
                  "a split record %s after %" PRIu64 " bytes, within its header", how,
                  checker->split.size);
}

static void add_piece(struct pd_checker *checker, const perfdata_record *record)
{
    if (!checker->in_split) {
        checker->in_split = true;
        checker->split.size = 0;
        checker->split_location = record->location;
    }
    pd_split_add(&checker->split, record);
}

static bool follow_split(struct pd_checker *checker, const perfdata_record *record)
{
    if (record->type == PD_SIMPLEPERF_SPLIT) {
        add_piece(checker, record);
    } else if (record->type == PD_SIMPLEPERF_SPLIT_END && !checker->in_split) {
        pd_report(checker->report, PD_DIALECT_SPLIT, &record->location,
                  "SPLIT_END follows no SPLIT");
        return false;
    } else if (record->type == PD_SIMPLEPERF_SPLIT_END) {
        checker->in_split = false;
        if (!pd_split_adds_up(&checker->split, &checker->catalog->context)) {
            checker->split_location = record->location;
            end_split(checker, "ends");
            return false;
        }
    } else if (checker->in_split) {
        end_split(checker, "is interrupted");
    }
    return true;
}

bool pd_takes_effect(const struct pd_checker *checker, const perfdata_record *record)
{
    return checker->adds_to_catalog && checker->catalog->context.pipe &&
           !record->location.compressed;
}

static bool check_header_record(struct pd_checker *checker, const perfdata_record *record)
{
    bool is_attr = record->type == PERFDATA_RECORD_HEADER_ATTR;
    if (!pd_takes_effect(checker, record)) {
        pd_report_at(
            checker->report, PD_RECORD_MISPLACED,
            (struct pd_site){.location = &record->location,
                             .blocks =
                                 is_attr ? pd_blocked_by_stray_attr(checker->catalog, record) : 0},
            "%s has no effect here", pd_user_layout(record->type)->name);
        bool sound = check_fields(checker, record, NULL);
        if (sound && !is_attr)
            pd_needs_for_ignored_feature(checker->catalog, checker->report, record);
        return sound;
    }
    if (!is_attr)
        return check_fields(checker, record, NULL) &&
               pd_catalog_take_feature_record(checker->catalog, record);
    return pd_catalog_take_attr_record(checker->catalog, record);
}

static bool check_user_record(struct pd_checker *checker, const perfdata_record *record)
{
    struct pd_catalog *catalog = checker->catalog;
    struct references references = {.checker = checker, .record = record};
    if (!check_fields(checker, record, NULL))
        return false;
    if (record->type == PERFDATA_RECORD_FINISHED_ROUND) {
        pd_times_end_round(&checker->times);
    } else if (record->type == PD_RECORD_ID_INDEX || record->type == PD_RECORD_EVENT_UPDATE) {
        pd_visit_record(catalog, record, follow_reference, &references);
    } else if (record->type == PD_SIMPLEPERF_EVENT_ID && checker->adds_to_catalog) {
        pd_visit_record(catalog, record, add_simpleperf_id, &references);
    } else if (record->type == PD_RECORD_STAT_CONFIG && checker->adds_to_catalog) {
        catalog->has_stat_config = true;
    } else if (record->type == PD_RECORD_HEADER_EVENT_TYPE && checker->adds_to_catalog) {
        pd_visit_record(catalog, record, take_event_type, &references);
    }
    return true;
}

static bool check_any_record(struct pd_checker *checker, perfdata_record *record)
{
    struct pd_catalog *catalog = checker->catalog;
    pd_check_type(checker, record);
    if (catalog->context.dialect == PD_SIMPLEPERF && !follow_split(checker, record))
        return false;
    if (record->type == PERFDATA_RECORD_HEADER_ATTR ||
        record->type == PERFDATA_RECORD_HEADER_FEATURE)
        return check_header_record(checker, record);
    if (checker->adds_to_catalog && !catalog->first_data_offset)
        catalog->first_data_offset = record->location.offset;
    if (checker->adds_to_catalog)
        pd_compare_header(catalog);
    if (checker->adds_to_catalog && record->type < PD_FIRST_USER_TYPE)
        pd_check_events_agree(catalog);
    return record->type < PD_FIRST_USER_TYPE ? check_kernel_record(checker, record)
                                             : check_user_record(checker, record);
}

bool pd_check_record(struct pd_checker *checker, perfdata_record *record)
{
    bool is_sample = record->type == PERFDATA_RECORD_SAMPLE;
    record->event = NULL;
    record->time = 0;
    if (is_sample && passes_as_run(checker, record))
        return true;
    if (!check_any_record(checker, record) || checker->report->failed)
        return false;
    pd_check_alignment(checker, record);
    pd_needs_for_record(checker->catalog, checker->report, record);
    if (checker->adds_to_catalog)
        pd_note_record(checker->catalog, record);

    return true;
}

void pd_check_end(struct pd_checker *checker)
{
    if (checker->in_split)
        end_split(checker, "is left open");
}
