#include "output/guard.h"

#include "compat/events.h"
#include "compat/features.h"
#include "format/features.h"
#include "format/records.h"
#include "format/text.h"
#include "output/refusal.h"

static const perfdata_location nowhere = {0};

void pd_guard_init(struct pd_guard *guard, const perfdata_write_options *options,
                   struct pd_allocator allocator)
{
    bool pipe = options->flags & PERFDATA_WRITE_PIPE;
    guard->report = allocator.report;
    guard->compresses = options->level > 0;
    guard->minds_late_warnings = !pipe && (guard->report->strict || guard->report->targets);
    guard->unchecked_ids.budget = allocator.budget;
    pd_catalog_init(&guard->catalog, allocator, UINT64_MAX, UINT64_MAX);
    guard->catalog.context.pipe = pipe;
    guard->checker = (struct pd_checker){
        .catalog = &guard->catalog, .report = guard->report, .adds_to_catalog = true};
}

void pd_guard_free(struct pd_guard *guard)
{
    pd_catalog_free(&guard->catalog);
    pd_buffer_free(&guard->unchecked_ids);
}

/* What would end all reading is only left out here. A lack of memory ends the writing too. */
static bool approve(struct pd_guard *guard)
{
    struct pd_report *report = guard->report;
    if (report->verdict == PERFDATA_OK) {
        guard->blocked |= report->blocked;
        return true;
    }
    report->failed =
        pd_has_finding(report, PD_LIMIT_MEMORY) || pd_has_finding(report, PD_SYSTEM_MEMORY);
    return false;
}

static void list_ids_again(struct pd_catalog *catalog)
{
    if (catalog->ids.slots)
        memset(catalog->ids.slots, 0, catalog->ids.capacity * sizeof *catalog->ids.slots);
    catalog->ids.count = 0;
    catalog->listed_ids = 0;
    for (size_t i = 0; i < catalog->event_count; i++)
        for (size_t n = 0; n < catalog->events[i]->public.id_count; n++)
            pd_catalog_add_id(catalog, catalog->events[i]->public.ids[n], i, &nowhere);
}

/* Take back whatever the catalog has gained since `before` was copied from it. Returns false. */
static bool undo(struct pd_guard *guard, struct pd_catalog *before)
{
    struct pd_catalog *catalog = &guard->catalog;
    bool gained_event = catalog->event_count > before->event_count;
    struct pd_budget *budget = catalog->allocator.budget;
    if (gained_event) {
        pd_free(budget, catalog->events[before->event_count]->name);
        pd_free(budget, catalog->events[before->event_count]);
    }
    while (catalog->section_count > before->section_count)
        pd_free(budget, catalog->sections[--catalog->section_count]);
    before->events = catalog->events;
    before->event_capacity = catalog->event_capacity;
    before->sections = catalog->sections;
    before->section_capacity = catalog->section_capacity;
    before->ids = catalog->ids;
    *catalog = *before;
    if (gained_event)
        list_ids_again(catalog);
    return false;
}

static bool refuse_as_late(struct pd_guard *guard, const char *what)
{
    return pd_misuse(guard->report,
                     "in a file, this %s would change how the records before it are read; write "
                     "pipe mode to have it so late",
                     what);
}

/* Whether a group shares branch counters, so that its members' samples change their layout. */
static bool may_share_branch_counters(const struct pd_guard *guard, size_t first_event)
{
    const struct pd_catalog *catalog = &guard->catalog;
    for (size_t i = first_event; i < catalog->event_count; i++)
        if (catalog->events[i]->plan.branch_counters)
            return guard->has_kernel_records && catalog->event_count > 1 &&
                   catalog->features[PD_FEATURE_GROUP_DESC];
    return false;
}

/* Whether the records so far still belong to the same events, now that there is one more. */
static bool spares_earlier_records(const struct pd_guard *guard, const struct pd_catalog *before)
{
    const struct pd_catalog *catalog = &guard->catalog;
    return !guard->has_kernel_records ||
           (before->ids.count && !guard->has_doubtful_ids &&
            !pd_has_finding(guard->report, PD_ATTR_ID_DUPLICATE) && !catalog->sample_ids_differ &&
            !catalog->trailer_ids_differ && !may_share_branch_counters(guard, before->event_count));
}

/* A reader compares a file's events with each other at once, but by then it knows whether `perf
 * stat` wrote them. The guard may learn that only from a record, so it does this apart. */
static void compare_features(struct pd_catalog *catalog)
{
    bool events_uncompared = catalog->events_uncompared;
    catalog->events_uncompared = false;
    pd_compare_header(catalog);
    catalog->events_uncompared = events_uncompared;
}

bool pd_guard_event(struct pd_guard *guard, const uint8_t *attr, const uint8_t *ids,
                    size_t ids_size)
{
    struct pd_catalog *catalog = &guard->catalog;
    if (guard->has_added_ids)
        return refuse_as_late(guard, "event");
    struct pd_catalog before = *catalog;
    pd_catalog_add_event(catalog, attr, ids, ids_size, &nowhere);
    if (!approve(guard) ||
        !(spares_earlier_records(guard, &before) || refuse_as_late(guard, "event")))
        return undo(guard, &before);
    if (catalog->names_read || catalog->groups_read) {
        catalog->names_read = catalog->groups_read = false;
        compare_features(catalog);
    }
    if (!approve(guard))
        return undo(guard, &before);
    guard->has_doubtful_ids |= pd_has_finding(guard->report, PD_ATTR_ID_DUPLICATE);
    return true;
}

/* A reader tells a file's dialect from all its feature bits together, and from its command line. */
static void expect_feature(struct pd_catalog *catalog, uint32_t new_bit)
{
    struct pd_header header = {0};
    for (uint32_t bit = 0; bit < PD_FEATURE_BITS; bit++)
        header.features[bit / 64] |= (uint64_t)(catalog->features[bit] || bit == new_bit)
                                     << bit % 64;
    catalog->context.dialect = PD_PERF;
    pd_dialect_from_header(&catalog->context, &header);
    if (catalog->features[PERFDATA_FEATURE_CMDLINE])
        pd_catalog_add_feature(catalog, catalog->features[PERFDATA_FEATURE_CMDLINE]);
}

static bool changes_layouts(const struct pd_guard *guard, const struct pd_catalog *before,
                            uint32_t bit)
{
    return (bit == PD_FEATURE_GROUP_DESC && may_share_branch_counters(guard, 0)) ||
           (guard->depends_on_dialect && guard->catalog.context.dialect != before->context.dialect);
}

static void check_way_to_compressed(struct pd_guard *guard)
{
    if (guard->compresses)
        pd_needs_to_parse_up_to(&guard->catalog, guard->report, NULL, PERFDATA_FEATURE_COMPRESSED,
                                "decompress");
}

/* A reader knows the dialect and the CPUs before the features whose layout depends on them. */
static void check_features_again(struct pd_catalog *catalog, const struct pd_context *before)
{
    if (catalog->context.dialect == before->dialect &&
        catalog->context.has_cpus == before->has_cpus)
        return;
    for (uint32_t bit = 0; bit < PD_FEATURE_BITS; bit++)
        if (catalog->features[bit])
            pd_check_feature(catalog, catalog->features[bit]);
}

bool pd_guard_bits_mislead(const struct pd_guard *guard, uint64_t more)
{
    for (uint32_t bit = 0; bit < 64; bit++)
        more |= (uint64_t)(guard->catalog.features[bit] != NULL) << bit;
    return guard->catalog.context.big_endian && pd_written_in_32_bit_words(more);
}

/* Readers tell the width of a big-endian bitmap's words by where HOSTNAME is, which the writer adds
 * if it must. That fails if the bit that they would mistake for it, MEMORY_RANGES, wins. */
static bool keeps_bits_readable(struct pd_guard *guard)
{
    return !pd_guard_bits_mislead(guard, 1U << PERFDATA_FEATURE_HOSTNAME) ||
           pd_misuse(
               guard->report,
               "with MEMORY_RANGES and so many unknown features, a big-endian file's feature bits "
               "would be read as a 32-bit producer's");
}

bool pd_guard_feature(struct pd_guard *guard, uint32_t bit, const uint8_t *bytes, size_t size)
{
    struct pd_catalog *catalog = &guard->catalog;
    struct pd_catalog before = *catalog;
    expect_feature(catalog, bit);
    struct pd_section *section = pd_catalog_add_section(catalog, PERFDATA_SECTION_FEATURE, bit,
                                                        (struct pd_range){0, size}, size);
    if (section) {
        section->public.bytes = size ? memcpy(section->storage, bytes, size) : section->storage;
        pd_catalog_add_feature(catalog, section);
    }
    check_features_again(catalog, &before.context);
    check_way_to_compressed(guard);
    if (guard->cpus_named > pd_cpu_bound(&catalog->context))
        pd_report(guard->report, PD_SAMPLE_CPU, NULL,
                  "an earlier sample's `cpu` is %u, but NRCPUS says that there are %u",
                  (unsigned)guard->cpus_named - 1, (unsigned)catalog->context.cpus_available);
    return (approve(guard) && keeps_bits_readable(guard) &&
            (!changes_layouts(guard, &before, bit) || refuse_as_late(guard, "feature"))) ||
           undo(guard, &before);
}

/* Undone if it fails, so that a header that is at odds with itself is refused every time. */
static bool check_header(struct pd_guard *guard, bool compare_events)
{
    struct pd_catalog *catalog = &guard->catalog;
    if (!catalog->header_uncompared && !(compare_events && catalog->events_uncompared))
        return true;
    struct pd_catalog before = *catalog;
    compare_features(catalog);
    if (compare_events)
        pd_check_events_agree(catalog);
    return approve(guard) || undo(guard, &before);
}

bool pd_guard_header(struct pd_guard *guard)
{
    return check_header(guard, false);
}

static bool check_header_record(struct pd_guard *guard, perfdata_record *record)
{
    struct pd_catalog before = guard->catalog;
    pd_check_record(&guard->checker, record);
    return approve(guard) || undo(guard, &before);
}

static bool are_read_alike(const struct pd_event *one, const struct pd_event *other, uint32_t type)
{
    if (type == PERFDATA_RECORD_SAMPLE || type == PERFDATA_RECORD_READ)
        return memcmp(&one->attr, &other->attr, sizeof one->attr) == 0;
    return one->plan.trailer_type == other->plan.trailer_type;
}

/* An id can name another event than it did in the input, if sorting has moved the record behind a
 * pipe's later attr, or if the id that counted was in junk that has been cut off. */
static void check_event_is_kept(struct pd_guard *guard, const perfdata_record *record)
{
    const struct pd_catalog *catalog = &guard->catalog;
    const perfdata_event *original = guard->original_event;
    const perfdata_event *found = record->event;
    if (!original || !found || found->index == original->index ||
        original->index >= catalog->event_count ||
        are_read_alike(catalog->events[found->index], catalog->events[original->index],
                       record->type))
        return;
    pd_report(guard->report, PD_RECORD_ID_AMBIGUOUS, NULL,
              "in the output, a %s of event %zu would be read as one of event %zu",
              pd_kernel_layout(record->type)->name, original->index, found->index);
}

/* A user record may add ids or names, so it is first tried without that. */
static bool check_other_record(struct pd_guard *guard, perfdata_record *record)
{
    if (record->type >= PD_FIRST_USER_TYPE) {
        struct pd_checker trial = guard->checker;
        trial.adds_to_catalog = false;
        pd_check_record(&trial, record);
    }
    if (guard->report->verdict == PERFDATA_OK)
        pd_check_record(&guard->checker, record);
    if (guard->report->verdict == PERFDATA_OK)
        check_event_is_kept(guard, record);
    return approve(guard);
}

/* With one event nothing looks at the id in a sample_id, but a second event would make it count. */
static bool hides_doubtful_id(const struct pd_guard *guard, const perfdata_record *record)
{
    const struct pd_catalog *catalog = &guard->catalog;
    size_t id_back = record->event ? catalog->events[0]->plan.trailer_id_back : 0;
    if (!id_back || catalog->event_count > 1)
        return false;
    if (pd_may_end_in_junk(record->type) &&
        (pd_has_finding(guard->report, PD_RECORD_JUNK_TAIL) ||
         (catalog->context.big_endian && guard->report->targets)))
        return true;
    uint64_t id = pd_load64(record->bytes + record->size - id_back, catalog->context.big_endian);
    return id && !pd_id_find(&catalog->ids, id);
}

static bool awaits_cpu_count(const struct pd_guard *guard)
{
    return guard->minds_late_warnings && !guard->catalog.context.has_cpus;
}

/* Note what a sound record asks of the events and features that may still come. */
static void remember(struct pd_guard *guard, const perfdata_record *record)
{
    guard->has_kernel_records |= record->event != NULL;
    guard->has_doubtful_ids |= pd_has_finding(guard->report, PD_RECORD_ID_UNLISTED);
    if (record->type == PERFDATA_RECORD_SAMPLE) {
        const struct pd_event *event = (const struct pd_event *)record->event;
        size_t at = event && awaits_cpu_count(guard) ? event->plan.cpu_at : 0;
        uint32_t named =
            at ? pd_load32(record->bytes + at, guard->catalog.context.big_endian) + 1 : 0;
        guard->cpus_named = named > guard->cpus_named ? named : guard->cpus_named;
        return;
    }
    guard->has_doubtful_ids |= hides_doubtful_id(guard, record);
    guard->has_added_ids |=
        record->type == PD_SIMPLEPERF_EVENT_ID && guard->catalog.context.dialect == PD_SIMPLEPERF;
    guard->depends_on_dialect |= record->type >= PD_SIMPLEPERF_FIRST_TYPE ||
                                 record->type == PERFDATA_RECORD_HEADER_TRACING_DATA;
    if ((record->type == PD_RECORD_ID_INDEX || record->type == PD_RECORD_EVENT_UPDATE) &&
        guard->minds_late_warnings && (!guard->catalog.ids.count || guard->has_doubtful_ids))
        pd_put_bytes(&guard->unchecked_ids, record->bytes, record->size);
}

static bool check_record(struct pd_guard *guard, perfdata_record *record)
{
    struct pd_checker before = guard->checker;
    bool sound = record->type == PERFDATA_RECORD_HEADER_ATTR ||
                         record->type == PERFDATA_RECORD_HEADER_FEATURE
                     ? check_header_record(guard, record)
                     : check_header(guard, record->type < PD_FIRST_USER_TYPE) &&
                           check_other_record(guard, record);
    if (sound)
        remember(guard, record);
    else
        guard->checker = before;
    return sound;
}

size_t pd_guard_samples(struct pd_guard *guard, const uint8_t *bytes, size_t size, uint64_t *count)
{
    struct pd_run run;
    if (awaits_cpu_count(guard) || !pd_find_run(&guard->catalog, bytes, size, &run) ||
        !pd_check_run(&guard->checker, &run))
        return 0;
    guard->text_row = 0;
    *count = run.count;
    return run.size;
}

static unsigned text_row_with(const struct pd_guard *guard, const perfdata_record *record)
{
    if (guard->text_row)
        return pd_record_layout(&guard->catalog.context, record->type) ? 0 : guard->text_row + 1;
    return pd_starts_with_prose(record->bytes, record->size);
}

static bool differs_from_text(struct pd_guard *guard, const perfdata_record *record,
                              unsigned text_row)
{
    const struct pd_context *context = &guard->catalog.context;
    if (context->pipe && pd_text_length(record->bytes, 4) == 4)
        pd_report(guard->report, PD_PIPE_TEXT, NULL,
                  "in a pipe, a record of type %#x would be taken for text",
                  (unsigned)record->type);
    else if (text_row > PD_LONGEST_TEXT_ROW ||
             (text_row && pd_hides_a_record(context, record->bytes, record->size)))
        pd_report(guard->report, PD_DATA_TEXT, NULL,
                  "with this record of type %#x, a row of unknown records would be taken for text",
                  (unsigned)record->type);
    else
        return true;
    guard->report->verdict = PERFDATA_INVALID;
    return false;
}

bool pd_guard_record(struct pd_guard *guard, const uint8_t *bytes, size_t size,
                     uint64_t *payload_size)
{
    const struct pd_context *context = &guard->catalog.context;
    perfdata_record record = {0};
    if (size < PD_RECORD_HEADER_SIZE)
        return pd_misuse(guard->report, "a record's header takes 8 bytes");
    pd_record_at(&record, bytes, context);
    if (record.size < PD_RECORD_HEADER_SIZE) {
        pd_report(guard->report, PD_RECORD_SIZE_MIN, NULL, "its size is %u, and must be at least 8",
                  (unsigned)record.size);
        return false;
    }
    if (record.size != size)
        return pd_misuse(guard->report, "the record's header says %u bytes, but %zu were given",
                         (unsigned)record.size, size);
    unsigned text_row = text_row_with(guard, &record);
    if (!differs_from_text(guard, &record, text_row) || !check_record(guard, &record))
        return false;
    guard->text_row = text_row;
    guard->last_event = record.event;
    *payload_size = pd_load(bytes + PD_RECORD_HEADER_SIZE,
                            pd_payload_length_size(context, record.type), context->big_endian);
    return true;
}

bool pd_guard_carrier(struct pd_guard *guard, uint32_t type)
{
    pd_check_type(&guard->checker, &(perfdata_record){.type = type});
    return approve(guard);
}

bool pd_guard_all_features(struct pd_guard *guard)
{
    pd_needs_for_all_events(&guard->catalog);
    pd_needs_for_all_features(&guard->catalog);
    check_way_to_compressed(guard);
    return approve(guard);
}

/* As a file's reader will: it has the whole header before it meets any record. */
static void check_as_finished_file(struct pd_guard *guard, struct pd_checker *trial)
{
    struct pd_catalog *catalog = &guard->catalog;
    const struct pd_buffer *records = &guard->unchecked_ids;
    catalog->has_stat_config = catalog->mismatch_reported = catalog->read_id_checked = false;
    catalog->events_uncompared = catalog->event_count > 0;
    pd_check_events_agree(catalog);
    if (records->shortage.wanted)
        pd_fail_shortage(guard->report, NULL, &records->shortage, "records that name ids");
    perfdata_record record = {0};
    for (size_t at = 0; at < records->size; at += record.size) {
        pd_record_at(&record, records->bytes + at, &catalog->context);
        pd_check_record(trial, &record);
    }
}

bool pd_guard_finish(struct pd_guard *guard)
{
    struct pd_catalog before = guard->catalog;
    struct pd_checker trial = guard->checker;
    trial.adds_to_catalog = false;
    pd_check_end(&trial);
    compare_features(&guard->catalog);
    if (!guard->catalog.context.pipe)
        check_as_finished_file(guard, &trial);
    return approve(guard) || undo(guard, &before);
}
