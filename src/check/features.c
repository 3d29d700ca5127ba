/* Features: what they tell the rest of the reader, and how they must agree with the events. */
#include "check/header.h"

#include "compat/features.h"
#include "format/features.h"
#include "format/records.h"

#include <inttypes.h>

static void find_program(struct pd_catalog *catalog, const perfdata_section *cmdline)
{
    struct pd_search search = {.path = "argv.argv"};
    pd_visit_section(catalog, cmdline, pd_search_visitor, &search);
    if (search.found)
        pd_dialect_from_program(&catalog->context, search.field.bytes, (size_t)search.field.value);
}

static void take_effect(struct pd_catalog *catalog, const struct pd_section *section)
{
    uint32_t bit = section->public.number;
    if (bit == PERFDATA_FEATURE_NRCPUS) {
        catalog->context.has_cpus = true;
        catalog->context.cpus_available =
            (uint32_t)pd_feature_number(catalog, bit, "nr_cpus_available");
        catalog->context.cpus_online = (uint32_t)pd_feature_number(catalog, bit, "nr_cpus_online");
    } else if (bit == PERFDATA_FEATURE_CMDLINE) {
        find_program(catalog, &section->public);
    } else if (bit == PERFDATA_FEATURE_DIR_FORMAT && !catalog->context.pipe) {
        uint64_t version = pd_feature_number(catalog, bit, "version");
        if (version != 1)
            pd_fail(catalog->allocator.report, PD_DIR_VERSION, &section->location,
                    "DIR_FORMAT's version is %" PRIu64 "; only 1 is known", version);
    }
}

struct feature_check {
    struct pd_catalog *catalog;
    const struct pd_section *section;
};

__attribute__((format(printf, 3, 0))) static void
report_fault(void *user, struct pd_fault fault, const char *format, va_list arguments)
{
    const struct feature_check *check = user;
    const struct pd_section *section = check->section;
    struct pd_site site = {&section->location, fault.field,
                           section->public.offset - section->location.offset + fault.offset,
                           pd_note_feature_fault(check->catalog, section->public.number, fault)};
    pd_vreport(check->catalog->allocator.report, fault.rule, site, format, arguments);
}

bool pd_check_feature(struct pd_catalog *catalog, const struct pd_section *section)
{
    struct feature_check check = {catalog, section};
    struct pd_walk walk = {
        .cursor = {.start = section->public.bytes, .end = (size_t)section->public.size},
        .context = &catalog->context,
        .on_fault = report_fault,
        .user = &check,
    };
    pd_walk_feature(&walk, section->public.number);
    if (!walk.cursor.failed)
        pd_needs_for_feature(catalog, section);
    return !walk.cursor.failed;
}

static void adopt(struct pd_catalog *catalog, struct pd_section *section)
{
    catalog->features[section->public.number] = section;
    catalog->header_uncompared = true;
    if (section->public.size)
        take_effect(catalog, section);
}

void pd_catalog_add_feature(struct pd_catalog *catalog, struct pd_section *section)
{
    section->public.broken = !pd_check_feature(catalog, section);
    if (!section->public.broken)
        adopt(catalog, section);
}

/* Its id is the writer's count of features, which a newer perf gives to a real one. */
static bool is_end_mark(const struct pd_catalog *catalog, uint64_t id, size_t size)
{
    return size == 0 && (id >= 32 || (id >= 20 && id > catalog->highest_feature));
}

static void note_if_late(struct pd_catalog *catalog, struct pd_late_feature before)
{
    bool changes_layouts = before.context.dialect != catalog->context.dialect ||
                           before.context.stack_ids != catalog->context.stack_ids ||
                           before.had_groups != (catalog->features[PD_FEATURE_GROUP_DESC] != NULL);
    if (catalog->first_data_offset && changes_layouts &&
        catalog->late_feature_count < PD_MOST_LATE_FEATURES)
        catalog->late_features[catalog->late_feature_count++] = before;
}

static bool keep_pipe_feature(struct pd_catalog *catalog, const perfdata_record *record,
                              uint32_t bit)
{
    const uint8_t *bytes = record->bytes + PD_FEATURE_RECORD_HEADER_SIZE;
    size_t size = record->size - PD_FEATURE_RECORD_HEADER_SIZE;
    const struct pd_section *earlier = catalog->features[bit];
    if (earlier) {
        if (earlier->public.size != size || memcmp(earlier->public.bytes, bytes, size) != 0)
            pd_report(catalog->allocator.report, PD_FEATURE_DUPLICATE, &record->location,
                      "%s differs from the one at %#" PRIx64 ", which stays in force",
                      earlier->public.name, earlier->location.offset);
        pd_needs_for_ignored_feature(catalog, catalog->allocator.report, record);
        return true;
    }
    const struct pd_late_feature before = {record->location, catalog->context,
                                           catalog->features[PD_FEATURE_GROUP_DESC] != NULL};
    pd_dialect_from_feature(&catalog->context, bit);
    struct pd_range range = {record->location.offset + PD_FEATURE_RECORD_HEADER_SIZE, size};

    /* A stream could send broken features for ever, so one is listed only once it has proved sound.
     * Until then it is checked where it lies, which no callback can come to know. */
    struct pd_section trial = {.public = {.kind = PERFDATA_SECTION_FEATURE,
                                          .number = bit,
                                          .offset = range.offset,
                                          .size = size,
                                          .bytes = bytes},
                               .location = record->location};
    struct pd_section *section =
        pd_check_feature(catalog, &trial)
            ? pd_catalog_add_section(catalog, PERFDATA_SECTION_FEATURE, bit, range, size)
            : NULL;
    if (!section)
        return false;
    section->public.bytes = memcpy(section->storage, bytes, size);
    section->location = record->location;
    adopt(catalog, section);
    note_if_late(catalog, before);
    return true;
}

bool pd_catalog_take_feature_record(struct pd_catalog *catalog, const perfdata_record *record)
{
    uint64_t id = pd_load64(record->bytes + PD_RECORD_HEADER_SIZE, catalog->context.big_endian);
    bool end_mark = is_end_mark(catalog, id, record->size - PD_FEATURE_RECORD_HEADER_SIZE);
    struct pd_site site = {&record->location, "feat_id", PD_RECORD_HEADER_SIZE, 0};
    site.blocks = pd_blocked_by_feature_id(catalog, id, end_mark);
    if (id == 0 || id >= PD_FEATURE_BITS) {
        pd_report_at(catalog->allocator.report, PD_FEATURE_ID, site,
                     "`feat_id` is %" PRIu64 "; it must be from 1 to %d", id, PD_FEATURE_BITS - 1);
        return true;
    }
    if (site.blocks)
        pd_report_at(catalog->allocator.report, PD_NEEDS_FEATURE, site,
                     "the pipe has %s with id %" PRIu64, end_mark ? "an end mark" : "a feature",
                     id);
    if (end_mark)
        return true;
    if (id > catalog->highest_feature)
        catalog->highest_feature = (uint32_t)id;
    return keep_pipe_feature(catalog, record, (uint32_t)id);
}

/* The state of a visit that compares a feature with the events. */
struct comparison {
    struct pd_catalog *catalog;
    const struct pd_section *section;
    size_t items;     /* begun so far */
    size_t ids;       /* seen in the current item */
    uint64_t leader;  /* of the current group */
    uint64_t members; /* of all groups so far */
};

static bool is(const perfdata_field *field, uint32_t depth, const char *name)
{
    return field->depth == depth && field->kind != PERFDATA_FIELD_END &&
           strcmp(field->name, name) == 0;
}

static struct pd_site site_in(const struct comparison *comparison, const perfdata_field *field)
{
    const struct pd_section *section = comparison->section;
    return (struct pd_site){&section->location, field->name,
                            section->public.offset - section->location.offset + field->offset, 0};
}

static void expect(const struct comparison *comparison, const perfdata_field *field,
                   uint64_t expected)
{
    if (field->value != expected)
        pd_report_at(comparison->catalog->allocator.report, PD_FEATURE_EVENTS,
                     site_in(comparison, field),
                     "EVENT_DESC has %" PRIu64 " for `%s`, where the attrs have %" PRIu64,
                     field->value, field->name, expected);
}

static void compare_event_desc(void *user, const perfdata_field *field)
{
    struct comparison *comparison = user;
    struct pd_catalog *catalog = comparison->catalog;
    if (is(field, 0, "nr"))
        expect(comparison, field, catalog->event_count);
    if (is(field, 1, "events")) {
        comparison->items++;
        comparison->ids = 0;
    }
    if (field->depth < 2 || comparison->items > catalog->event_count)
        return;

    const perfdata_event *event = &catalog->events[comparison->items - 1]->public;
    if (is(field, 3, "type"))
        expect(comparison, field, event->attr->type);
    else if (is(field, 3, "config"))
        expect(comparison, field, event->attr->config);
    else if (is(field, 3, "sample_type"))
        expect(comparison, field, event->attr->sample_type);
    else if (is(field, 2, "nr_ids") && field->value && event->id_count)
        expect(comparison, field, event->id_count);
    else if (is(field, 3, "ids") && comparison->ids < event->id_count)
        expect(comparison, field, event->ids[comparison->ids++]);
    else if (is(field, 2, "name"))
        pd_catalog_name_event(catalog, event->index, field->bytes, (size_t)field->value);
}

/* When one member of a group logs branch counters, the samples of every member have them. */
static void share_branch_counters(struct pd_event **members, size_t count)
{
    bool any = false;
    for (size_t i = 0; i < count; i++)
        any |= members[i]->plan.branch_counters;
    for (size_t i = 0; any && i < count; i++)
        pd_plan_init(&members[i]->plan, &members[i]->attr, true);
}

static void compare_group_desc(void *user, const perfdata_field *field)
{
    struct comparison *comparison = user;
    struct pd_catalog *catalog = comparison->catalog;
    if (is(field, 2, "leader_idx"))
        comparison->leader = field->value;
    if (!is(field, 2, "nr_members"))
        return;
    comparison->members += field->value;
    if (comparison->leader + field->value <= catalog->event_count &&
        comparison->members <= catalog->event_count) {
        share_branch_counters(catalog->events + comparison->leader, (size_t)field->value);
        return;
    }
    struct pd_site site = site_in(comparison, field);
    site.blocks = pd_note_feature_fault(catalog, PD_FEATURE_GROUP_DESC,
                                        (struct pd_fault){.rule = PD_FEATURE_EVENTS});
    pd_report_at(catalog->allocator.report, PD_FEATURE_EVENTS, site,
                 "GROUP_DESC has a group of %" PRIu64 " from event %" PRIu64
                 ", but there are only %zu events",
                 field->value, comparison->leader, catalog->event_count);
}

static void compare_once(struct pd_catalog *catalog, uint32_t bit, perfdata_visitor *visitor,
                         bool *done)
{
    struct comparison comparison = {.catalog = catalog, .section = catalog->features[bit]};
    if (*done || !comparison.section || !catalog->event_count)
        return;
    *done = true;
    pd_visit_section(catalog, &comparison.section->public, visitor, &comparison);
}

void pd_compare_header(struct pd_catalog *catalog)
{
    if (!catalog->header_uncompared)
        return;
    catalog->header_uncompared = false;
    if (!catalog->context.pipe)
        pd_check_events_agree(catalog);
    compare_once(catalog, PERFDATA_FEATURE_EVENT_DESC, compare_event_desc, &catalog->names_read);
    compare_once(catalog, PD_FEATURE_GROUP_DESC, compare_group_desc, &catalog->groups_read);
    const struct pd_section *meta_info = catalog->features[PD_SIMPLEPERF_META_INFO];
    if (meta_info && catalog->context.dialect == PD_SIMPLEPERF && !catalog->context.pipe)
        pd_catalog_take_meta_info(catalog, &meta_info->public);
}
