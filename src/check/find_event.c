/* Telling which event a kernel record belongs to. */
#include "check/checker.h"

#include "compat/records.h"
#include "format/records.h"

#include <inttypes.h>

/* The event that an id names without doubt, or NULL. */
static const struct pd_event *event_by_id(const struct pd_catalog *catalog, uint64_t id)
{
    if (id == 0)
        return catalog->events[0];
    const struct pd_id_slot *slot = pd_id_find(&catalog->ids, id);
    return slot && !slot->ambiguous ? catalog->events[slot->event] : NULL;
}

/* Where the sample_id ends: at the record's end, unless the kernel has left junk after it. */
static size_t trailer_end(const struct pd_catalog *catalog, const perfdata_record *record,
                          size_t id_back)
{
    if (!pd_may_end_in_junk(record->type))
        return record->size;
    struct pd_walk walk = pd_record_walk(catalog, record);
    walk.cursor.at = PD_RECORD_HEADER_SIZE;
    pd_kernel_layout(record->type)->walk(&walk);
    size_t room = pd_left(&walk);

    /* Longest first, so that a record with no junk is read as it stands. */
    for (size_t size = pd_at_most(room / 8 * 8, PD_MAX_TRAILER_SIZE); size >= id_back; size -= 8) {
        uint64_t id =
            pd_load64(record->bytes + walk.cursor.at + size - id_back, catalog->context.big_endian);
        const struct pd_event *event =
            catalog->trailers_differ ? event_by_id(catalog, id) : catalog->events[0];
        if (event && event->plan.trailer_size == size)
            return walk.cursor.at + size;
    }
    return record->size;
}

/* The offset of the record's id, or 0 if it is too short for one. */
static size_t id_offset(const struct pd_catalog *catalog, const perfdata_record *record)
{
    const struct pd_plan *plan = &catalog->events[0]->plan;
    if (record->type == PERFDATA_RECORD_SAMPLE)
        return plan->id_at + 8 <= record->size ? plan->id_at : 0;
    size_t end = trailer_end(catalog, record, plan->trailer_id_back);
    return end >= PD_RECORD_HEADER_SIZE + plan->trailer_id_back ? end - plan->trailer_id_back : 0;
}

static bool names_event_of(const struct pd_catalog *catalog, const perfdata_record *record,
                           uint64_t id)
{
    const struct pd_event *event = event_by_id(catalog, id);
    return event && event->public.index == record->event->index;
}

uint64_t pd_id_for_copy(const struct pd_catalog *catalog, const perfdata_record *record,
                        uint64_t trailer_id)
{
    if (!record->event || !catalog->trailers_differ || !pd_may_end_in_junk(record->type) ||
        names_event_of(catalog, record, trailer_id))
        return trailer_id;
    size_t id_back = catalog->events[0]->plan.trailer_id_back;
    if (!id_back || record->size < PD_RECORD_HEADER_SIZE + id_back)
        return trailer_id;
    uint64_t last = pd_load64(record->bytes + record->size - id_back, catalog->context.big_endian);
    return names_event_of(catalog, record, last) ? last : trailer_id;
}

static const struct pd_event *look_up(struct pd_checker *checker, const perfdata_record *record,
                                      bool any_event_would_do)
{
    const struct pd_catalog *catalog = checker->catalog;
    const char *name = pd_kernel_layout(record->type)->name;
    size_t at = id_offset(catalog, record);
    if (!at)
        return catalog->events[0]; /* whose layout will report what is missing */
    uint64_t id = pd_load64(record->bytes + at, catalog->context.big_endian);
    const struct pd_event *event = event_by_id(catalog, id);
    if (event)
        return event;

    struct pd_site site = {&record->location, "id", at, 0};
    bool listed = pd_id_find(&catalog->ids, id) != NULL;
    site.blocks = pd_blocked_by_unlisted_id(catalog, record->type);
    if (listed && !any_event_would_do)
        pd_report_at(checker->report, PD_RECORD_ID_AMBIGUOUS, site,
                     "%s has id %" PRIu64 ", which events with different attrs list", name, id);
    else if (!listed)
        pd_report_at(checker->report,
                     any_event_would_do ? PD_RECORD_ID_UNLISTED : PD_RECORD_ID_UNKNOWN, site,
                     "%s has id %" PRIu64 " (0x%" PRIx64 "), which is in no event's list%s", name,
                     id, id,
                     id > UINT32_MAX ? "; it looks like another field, so check their order "
                                       "against the attr's `sample_type`"
                                     : "");
    return any_event_would_do ? catalog->events[0] : NULL;
}

const struct pd_event *pd_find_event(struct pd_checker *checker, const perfdata_record *record)
{
    const struct pd_catalog *catalog = checker->catalog;
    const char *name = pd_kernel_layout(record->type)->name;
    bool is_sample = record->type == PERFDATA_RECORD_SAMPLE;
    if (catalog->event_count == 0) {
        pd_report(checker->report, PD_RECORD_NO_EVENT, &record->location,
                  "%s cannot be decoded without an attr", name);
        return NULL;
    }
    const struct pd_event *first = catalog->events[0];
    if (catalog->event_count == 1)
        return is_sample && first->plan.id_at && catalog->ids.count ? look_up(checker, record, true)
                                                                    : first;

    bool any_event_would_do =
        !is_sample && record->type != PERFDATA_RECORD_READ && !catalog->trailers_differ;
    bool has_id = is_sample ? !catalog->sample_ids_differ
                            : !catalog->trailer_ids_differ && first->plan.trailer_id_back;
    if (has_id)
        return look_up(checker, record, any_event_would_do);
    /* Without sample_id_all, only its counters could tell a READ's event; perf takes the first. */
    if (any_event_would_do || (!is_sample && !catalog->trailers_differ))
        return first;
    pd_report(checker->report, PD_RECORD_ID_AMBIGUOUS, &record->location,
              "%s has no id in a place that all %zu events agree on", name, catalog->event_count);
    return NULL;
}
