/* Events: the rules for one attr, and for how attrs must agree. */
#include "check/header.h"

#include "compat/events.h"
#include "format/attr.h"
#include "format/features.h"
#include "format/records.h"

#include <inttypes.h>

#define SITE(location, member)                                                                     \
    pd_attr_site(catalog, location, #member, offsetof(perfdata_attr, member))

bool pd_check_attr_size(struct pd_catalog *catalog, const uint8_t *attr, uint64_t room,
                        const perfdata_location *location)
{
    uint32_t size = pd_attr_stated_size(attr, catalog->context.big_endian);
    if (size >= PD_ATTR_MIN_SIZE && size % 8 == 0 && size <= room)
        return true;
    pd_report_at(catalog->allocator.report, PD_ATTR_SIZE, SITE(location, size),
                 "attr.size is %" PRIu32 "; it must be a multiple of 8, at least %d, and fit in "
                 "the %" PRIu64 " bytes that the attr has",
                 size, PD_ATTR_MIN_SIZE, room);
    return false;
}

bool pd_catalog_admits(struct pd_catalog *catalog, uint64_t events, uint64_t ids,
                       const perfdata_location *location)
{
    events += catalog->event_count;
    ids += catalog->listed_ids;
    if (events > catalog->max_attrs)
        pd_fail(catalog->allocator.report, PD_LIMIT_ATTRS, location,
                "there are at least %" PRIu64 " attrs; --max-attrs is %" PRIu64, events,
                catalog->max_attrs);
    else if (ids > catalog->max_ids)
        pd_fail(catalog->allocator.report, PD_LIMIT_IDS, location,
                "there are at least %" PRIu64 " ids; --max-ids is %" PRIu64, ids, catalog->max_ids);
    return events <= catalog->max_attrs && ids <= catalog->max_ids;
}

/* A mask of an attr. An unknown bit in one that shapes the samples cannot be passed over. */
struct mask {
    struct pd_site site;
    uint64_t value;
    unsigned known_bits;
    bool shapes_samples;
};

static void check_mask(struct pd_report *report, struct mask mask)
{
    uint64_t unknown = mask.value >> mask.known_bits << mask.known_bits;
    if (unknown)
        pd_report_at(report, mask.shapes_samples ? PD_ATTR_LAYOUT : PD_ATTR_RESERVED, mask.site,
                     "`%s` has the unknown bits %#" PRIx64, mask.site.field, unknown);
    if (unknown && mask.shapes_samples)
        pd_halt(report);
}

static void check_attr(struct pd_catalog *catalog, const struct pd_event *event)
{
    struct pd_report *report = catalog->allocator.report;
    const perfdata_attr *attr = &event->attr;
    const perfdata_location *at = &event->location;
    const struct mask masks[] = {
        {SITE(at, sample_type), attr->sample_type, PD_SAMPLE_TYPE_BITS, true},
        {SITE(at, read_format), attr->read_format, PD_READ_FORMAT_BITS,
         attr->sample_type & PERFDATA_SAMPLE_READ},
        {SITE(at, branch_sample_type), attr->branch_sample_type, PD_BRANCH_TYPE_BITS,
         attr->sample_type & PERFDATA_SAMPLE_BRANCH_STACK},
        {.site = SITE(at, flags), .value = attr->flags, .known_bits = PD_ATTR_FLAG_BITS},
        {.site = SITE(at, reserved_2), .value = attr->reserved_2},
        {.site = SITE(at, aux_action), .value = attr->aux_action, .known_bits = PD_AUX_ACTION_BITS},
        {.site = SITE(at, reserved_4), .value = attr->reserved_4},
    };
    for (size_t i = 0; i < PD_COUNT(masks); i++)
        check_mask(report, masks[i]);

    if (attr->size > PD_ATTR_KNOWN_SIZE)
        pd_report_at(report, PD_ATTR_TAIL, SITE(at, size),
                     "attr.size is %" PRIu32 "; the bytes past %d are %s, and are kept", attr->size,
                     PD_ATTR_KNOWN_SIZE,
                     pd_all_zero(event->public.attr_bytes + PD_ATTR_KNOWN_SIZE,
                                 attr->size - PD_ATTR_KNOWN_SIZE)
                         ? "zero"
                         : "not zero");
    pd_needs_for_event(catalog, event);
}

static void compare_with_first(struct pd_catalog *catalog, const struct pd_event *event)
{
    const struct pd_event *first = catalog->events[0];
    const struct pd_plan *one = &first->plan;
    const struct pd_plan *other = &event->plan;
    if (!one->id_at || one->id_at != other->id_at)
        catalog->sample_ids_differ = true;
    if (one->trailer_id_back != other->trailer_id_back ||
        ((first->attr.flags ^ event->attr.flags) & PERFDATA_ATTR_SAMPLE_ID_ALL))
        catalog->trailer_ids_differ = true;
    if (one->trailer_type != other->trailer_type)
        catalog->trailers_differ = true;
    if (!catalog->first_mismatch && (catalog->sample_ids_differ || catalog->trailer_ids_differ))
        catalog->first_mismatch = event->public.index;
}

/* By the stored bytes, which may go on past the fields that we know. */
static bool has_same_attr(const struct pd_catalog *catalog, const struct pd_event *one,
                          const struct pd_event *other)
{
    const uint8_t *attr = one->public.attr_bytes;
    const uint8_t *other_attr = other->public.attr_bytes;
    size_t size = pd_attr_stated_size(attr, catalog->context.big_endian);
    return size == pd_attr_stated_size(other_attr, catalog->context.big_endian) &&
           memcmp(attr, other_attr, size) == 0;
}

bool pd_catalog_add_id(struct pd_catalog *catalog, uint64_t id, size_t event,
                       const perfdata_location *location)
{
    catalog->listed_ids++;
    catalog->lists_id_zero |= id == 0;
    if (id == 0)
        return true;
    if (!pd_id_map_reserve(&catalog->ids, catalog->allocator))
        return false;
    struct pd_id_slot *slot = pd_id_slot(&catalog->ids, id);
    if (!slot->id) {
        *slot = (struct pd_id_slot){.id = id, .event = (uint32_t)event};
        catalog->ids.count++;
        return true;
    }
    pd_report(catalog->allocator.report, PD_ATTR_ID_DUPLICATE, location,
              "event %zu lists id %" PRIu64 ", which event %" PRIu32 " already has", event, id,
              slot->event);
    slot->ambiguous |=
        !has_same_attr(catalog, catalog->events[event], catalog->events[slot->event]);
    return true;
}

static struct pd_event *new_event(struct pd_catalog *catalog, const uint8_t *attr, size_t id_count)
{
    bool big_endian = catalog->context.big_endian;
    size_t attr_size = pd_attr_stated_size(attr, big_endian);
    struct pd_event **events =
        pd_grow(catalog->allocator, catalog->events, &catalog->event_capacity,
                catalog->event_count + 1, sizeof(struct pd_event *), "the list of events");
    if (!events)
        return NULL;
    catalog->events = events;
    struct pd_event *event = pd_alloc(
        catalog->allocator, sizeof *event + 8 * (uint64_t)id_count + attr_size, "an event");
    if (!event)
        return NULL;

    event->name = NULL;
    event->public = (perfdata_event){
        .index = catalog->event_count,
        .attr = &event->attr,
        .attr_bytes = memcpy(event->storage + id_count, attr, attr_size),
        .ids = event->storage,
        .id_count = id_count,
    };
    pd_attr_decode(&event->attr, attr, attr_size, big_endian);
    pd_plan_init(&event->plan, &event->attr,
                 event->attr.branch_sample_type & PERFDATA_BRANCH_COUNTERS);
    event->plan_before_groups = event->plan;
    return events[catalog->event_count++] = event;
}

bool pd_catalog_add_event(struct pd_catalog *catalog, const uint8_t *attr, const uint8_t *ids,
                          uint64_t ids_size, const perfdata_location *location)
{
    if (ids_size % 8) {
        pd_report(catalog->allocator.report, PD_ATTR_IDS_SIZE, location,
                  "the ids of event %zu take %" PRIu64 " bytes; that must be a multiple of 8",
                  catalog->event_count, ids_size);
        return false;
    }
    size_t id_count = (size_t)(ids_size / 8);
    if (!pd_catalog_admits(catalog, 1, id_count, location))
        return false;
    struct pd_event *event = new_event(catalog, attr, id_count);
    if (!event)
        return false;
    event->location = *location;
    for (size_t i = 0; i < id_count; i++)
        event->storage[i] = pd_load64(ids + 8 * i, catalog->context.big_endian);

    check_attr(catalog, event);
    if (event->public.index)
        compare_with_first(catalog, event);
    catalog->writes_backward |= (event->attr.flags & PERFDATA_ATTR_WRITE_BACKWARD) != 0;
    catalog->header_uncompared = catalog->events_uncompared = true;
    for (size_t i = 0; i < id_count; i++)
        if (!pd_catalog_add_id(catalog, event->storage[i], event->public.index, location))
            return false;
    return !catalog->allocator.report->failed;
}

static bool keep_copy(struct pd_catalog *catalog, perfdata_section_kind kind,
                      const perfdata_record *record, size_t start, size_t size)
{
    struct pd_range range = {record->location.offset + start, size};
    struct pd_section *section =
        pd_catalog_add_section(catalog, kind, (uint32_t)catalog->event_count - 1, range, size);
    if (section)
        section->public.bytes = memcpy(section->storage, record->bytes + start, size);
    return section != NULL;
}

bool pd_catalog_take_attr_record(struct pd_catalog *catalog, const perfdata_record *record)
{
    const uint8_t *attr = record->bytes + PD_RECORD_HEADER_SIZE;
    size_t room = record->size - PD_RECORD_HEADER_SIZE;
    if (room < PD_ATTR_MIN_SIZE) {
        pd_report(catalog->allocator.report, PD_RECORD_SHORT, &record->location,
                  "HEADER_ATTR needs %d bytes for `attr`, but %zu remain", PD_ATTR_MIN_SIZE, room);
        return false;
    }
    if (!pd_check_attr_size(catalog, attr, room, &record->location))
        return false;
    size_t size = pd_attr_stated_size(attr, catalog->context.big_endian);
    return pd_catalog_add_event(catalog, attr, attr + size, room - size, &record->location) &&
           keep_copy(catalog, PERFDATA_SECTION_ATTR, record, PD_RECORD_HEADER_SIZE, size) &&
           (room == size || keep_copy(catalog, PERFDATA_SECTION_IDS, record,
                                      PD_RECORD_HEADER_SIZE + size, room - size));
}

void pd_check_events_agree(struct pd_catalog *catalog)
{
    if (!catalog->events_uncompared)
        return;
    catalog->events_uncompared = false;
    pd_needs_for_names(catalog);
    /* `perf stat record` has no samples, and perf asks none of this of it. */
    if (pd_is_stat_capture(catalog))
        return;
    const struct pd_event *first = catalog->events[0];
    if (catalog->first_mismatch && !catalog->mismatch_reported) {
        const struct pd_event *mismatched = catalog->events[catalog->first_mismatch];
        catalog->mismatch_reported = true;
        pd_report_at(catalog->allocator.report, PD_ATTR_MISMATCH,
                     SITE(&mismatched->location, sample_type),
                     "events 0 and %zu (sample_type %#" PRIx64 " and %#" PRIx64
                     ") have no common place for the id in %s",
                     catalog->first_mismatch, first->attr.sample_type, mismatched->attr.sample_type,
                     catalog->sample_ids_differ ? "samples" : "the sample_id of other records");
    }
    if (!catalog->read_id_checked && (first->attr.sample_type & PERFDATA_SAMPLE_READ) &&
        !(first->attr.read_format & PERFDATA_FORMAT_ID))
        pd_report_at(catalog->allocator.report, PD_ATTR_READ_ID,
                     SITE(&first->location, read_format),
                     "read_format is %#" PRIx64 "; perf requires bit 2 when samples have READ",
                     first->attr.read_format);
    catalog->read_id_checked = true;
}
