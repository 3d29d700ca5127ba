#include "cli/info.h"

#include "cli/names.h"

#include <stdlib.h>

static struct type_tally *tally_of(struct census *census, uint32_t type)
{
    size_t index = type;
    if (type >= CENSUS_LOW_TYPES) {
        index = CENSUS_LOW_TYPES;
        while (index < CENSUS_MAX_TYPES && census->types[index].count &&
               census->types[index].type != type)
            index++;
        if (index == CENSUS_MAX_TYPES)
            return &census->other_types;
    }
    census->types[index].type = type;
    return &census->types[index];
}

/* A pipe may announce an event at any time. */
static bool make_room_for_events(struct census *census, size_t count)
{
    if (count <= census->event_count)
        return true;
    count = count < 2 * census->event_count ? 2 * census->event_count : count;
    struct event_tally *events = realloc(census->events, count * sizeof *events);
    if (!events) {
        cli_complain("out of memory");
        return false;
    }
    memset(events + census->event_count, 0, (count - census->event_count) * sizeof *events);
    census->events = events;
    census->event_count = count;
    return true;
}

/* The file chooses the numbers, so the sum stops at its greatest value rather than wrap. */
static void add_lost(const struct census *census, const perfdata_record *record, uint64_t *sum)
{
    perfdata_field field;
    if (perfdata_record_field(census->reader, record, "lost", &field, sizeof field))
        *sum = field.value > UINT64_MAX - *sum ? UINT64_MAX : *sum + field.value;
}

static void note_time(struct census *census, uint64_t time)
{
    if (!census->first_time || time < census->first_time)
        census->first_time = time;
    if (time > census->last_time)
        census->last_time = time;
}

static bool count_record(struct census *census, const perfdata_record *record)
{
    struct type_tally *tally = tally_of(census, record->type);
    tally->count++;
    tally->bytes += record->size + record->payload_size;
    census->record_bytes += record->size + record->payload_size;
    if (record->type == PERFDATA_RECORD_LOST)
        add_lost(census, record, &census->lost_records);
    else if (record->type == PERFDATA_RECORD_LOST_SAMPLES)
        add_lost(census, record, &census->lost_samples);
    if (!record->event)
        return true;
    if (!make_room_for_events(census, record->event->index + 1))
        return false;
    struct event_tally *event = &census->events[record->event->index];
    if (record->type == PERFDATA_RECORD_SAMPLE) {
        event->samples++;
        if (record_has_time(record))
            note_time(census, record->time);
    } else if (record->type == PERFDATA_RECORD_LOST_SAMPLES) {
        add_lost(census, record, &event->lost_samples);
    }
    return true;
}

static int by_bytes(const void *left_item, const void *right_item)
{
    const struct type_tally *left = left_item;
    const struct type_tally *right = right_item;
    if (left->bytes != right->bytes)
        return left->bytes > right->bytes ? -1 : 1;
    return (left->type > right->type) - (left->type < right->type);
}

static void rank_types(struct census *census)
{
    for (size_t i = 0; i < CENSUS_MAX_TYPES; i++)
        if (census->types[i].count)
            census->types[census->type_count++] = census->types[i];
    qsort(census->types, census->type_count, sizeof *census->types, by_bytes);
}

bool census_take(struct census *census, perfdata_reader *reader)
{
    census->reader = reader;
    const perfdata_record *record;
    while ((record = perfdata_next(reader)))
        if (!count_record(census, record))
            return false;
    rank_types(census);
    census->summary = perfdata_summary_of(reader);
    if (!make_room_for_events(census, census->summary->event_count) ||
        !section_map_build(&census->map, reader))
        return false;
    census->event_count = census->summary->event_count;
    for (size_t i = 0; i < census->map.count; i++) {
        const perfdata_section *section = census->map.sections[i];
        if (section->kind == PERFDATA_SECTION_ATTR && section->number < census->event_count)
            census->events[section->number].attr = section;
    }
    return true;
}

void census_free(struct census *census)
{
    free(census->events);
    free(census->map.sections);
}

bool feature_field(const struct census *census, uint32_t bit, const char *name,
                   perfdata_field *field)
{
    const perfdata_section *feature = perfdata_feature(census->reader, bit);
    return feature && perfdata_section_field(census->reader, feature, name, field, sizeof *field);
}

struct text_relay {
    text_visitor *visitor;
    void *user;
};

static void relay_text(void *user, const perfdata_field *field)
{
    const struct text_relay *relay = user;
    if (field->kind == PERFDATA_FIELD_TEXT)
        relay->visitor(relay->user, field->bytes, (size_t)field->value);
}

void visit_feature_texts(const struct census *census, uint32_t bit, text_visitor *visitor,
                         void *user)
{
    const perfdata_section *feature = perfdata_feature(census->reader, bit);
    struct text_relay relay = {visitor, user};
    if (feature)
        perfdata_visit_section(census->reader, feature, relay_text, &relay);
}
