/* A capture that follows another in one input has its own header, ids and zstd stream. It is read
 * with a catalog of its own, and its records are then given the first capture's events and ids. */
#include "stage/stages.h"

#include <inttypes.h>

#define FREE_OPENING (256 * PD_MIB)

struct later {
    struct pd_stage stage;
    struct pd_catalog catalog;
    struct pd_reading reading;
    struct pd_stage *chain;
    struct pd_container *container;
    struct pd_run rest;
    struct pd_buffer record;
    size_t events_agreed; /* the catalog may have more, while records wait for a checksum */
    bool drops_payload;
};

/* A record without an event is passed on as it is, so it must be framed as the first's are. */
static bool is_framed_alike(const struct later *later)
{
    const struct pd_context *first = pd_stage_context(&later->stage);
    const struct pd_context *own = &later->catalog.context;
    return own->big_endian == first->big_endian &&
           (own->dialect == PD_SIMPLEPERF) == (first->dialect == PD_SIMPLEPERF);
}

static bool agrees(const struct later *later, const perfdata_event *event)
{
    const struct pd_catalog *first = later->stage.reading->catalog;
    if (event->index >= first->event_count)
        return false;
    perfdata_attr attr = *event->attr;
    attr.size = first->events[event->index]->attr.size;
    return memcmp(&attr, &first->events[event->index]->attr, sizeof attr) == 0;
}

static enum pd_flow refuse(struct later *later)
{
    struct pd_source *source = later->container->records.source;
    pd_report(pd_stage_report(&later->stage), PD_FILE_FOREIGN, PD_AT(source, 0),
              "the capture that is joined on here has other events; `(set -C; tail -c +%" PRIu64
              " FILE > later.data)` cuts it out",
              source->origin + 1);
    later->container->next_capture = 0;
    later->container->records.start = UINT64_MAX;
    return PD_CUT;
}

/* An event has an id for each CPU or thread, usually numbered in a row. */
static void renumber(void *user, const perfdata_field *field)
{
    struct later *later = user;
    bool is_id = field->bits == 64 &&
                 (strcmp(field->name, "id") == 0 || strcmp(field->name, "identifier") == 0 ||
                  strcmp(field->name, "stream_id") == 0);
    const struct pd_id_slot *slot =
        is_id && field->value ? pd_id_find(&later->catalog.ids, field->value) : NULL;
    if (!slot || slot->event >= later->events_agreed)
        return;
    const perfdata_event *own = &later->catalog.events[slot->event]->public;
    const perfdata_event *first = &later->stage.reading->catalog->events[slot->event]->public;
    if (first->id_count && own->id_count)
        pd_store(later->record.bytes + field->offset, 8,
                 first->ids[(field->value - own->ids[0]) % first->id_count],
                 later->record.big_endian);
}

/* Returns whether the record goes on. Those that describe the capture's own ids and formats do not.
 */
static bool adopt(struct later *later, perfdata_record *record)
{
    if (record->type == PD_RECORD_ID_INDEX || record->type == PD_RECORD_EVENT_UPDATE ||
        record->type == PERFDATA_RECORD_HEADER_TRACING_DATA)
        return false;
    if (!record->event)
        return true;
    later->record.size = 0;
    pd_put_bytes(&later->record, record->bytes, record->size);
    if (later->record.size)
        pd_visit_record(&later->catalog, record, renumber, later);
    record->bytes = later->record.bytes;
    record->event = &later->stage.reading->catalog->events[record->event->index]->public;
    return true;
}

static enum pd_flow pull(struct later *later, struct pd_item *item)
{
    later->reading.totals = later->stage.reading->totals;
    enum pd_flow flow = pd_pull_after(later->chain, &later->rest, item);
    later->stage.reading->totals = later->reading.totals;
    return flow;
}

static enum pd_flow next(struct pd_stage *stage, struct pd_item *item)
{
    struct later *later = (struct later *)stage;
    enum pd_flow flow;
    while ((flow = pull(later, item)) == PD_ITEM) {
        if (!is_framed_alike(later) || (item->kind == PD_ITEM_EVENT && !agrees(later, item->event)))
            return refuse(later);
        later->events_agreed += item->kind == PD_ITEM_EVENT;
        if (item->kind == PD_ITEM_RUN)
            later->rest = item->run;
        if (item->kind == PD_ITEM_RECORD)
            later->drops_payload = !adopt(later, &item->record);

        bool is_build_ids = item->kind == PD_ITEM_FEATURE && !item->record.size &&
                            item->feature->number == PERFDATA_FEATURE_BUILD_ID;
        bool is_kept = item->kind == PD_ITEM_RECORD || item->kind == PD_ITEM_PAYLOAD
                           ? !later->drops_payload
                           : is_build_ids || item->kind == PD_ITEM_GAP;
        if (is_kept)
            return pd_flow_after(stage, &later->record, "a record");
        if (item->kind != PD_ITEM_RUN)
            stage->reading->totals.records -= pd_item_records(item);
    }
    return flow;
}

static void release(struct pd_stage *stage)
{
    struct later *later = (struct later *)stage;
    pd_stage_close(later->chain);
    pd_catalog_free(&later->catalog);
    pd_buffer_free(&later->record);
}

/* Each header may claim the whole rest of the input, or have it searched. */
static bool may_open_another(const struct pd_source *source, struct pd_report *report)
{
    if (source->out_of_turn <= FREE_OPENING + 4 * (source->origin + source->size))
        return true;
    pd_report(report, PD_DATA_DAMAGED, PD_AT(source, 0),
              "so many joined captures claim the same bytes that the rest was not read");
    return false;
}

struct pd_stage *pd_later_capture_stage(struct pd_reading *reading, struct pd_container *container,
                                        pd_assembler *assemble)
{
    struct later *later = PD_NEW_STAGE(struct later, reading, NULL, next, release);
    if (!later)
        return NULL;
    later->container = container;
    later->record = pd_buffer_for(reading);
    later->reading = *reading;
    later->reading.catalog = &later->catalog;
    pd_catalog_init(&later->catalog, reading->allocator, reading->options->max_attrs,
                    reading->options->max_ids);
    if (may_open_another(container->records.source, reading->allocator.report) &&
        pd_open_container(container, container->records.source, &later->catalog, true) &&
        !later->catalog.events_lost) {
        later->chain = assemble(&later->reading, container->records);
    } else {
        *container = (struct pd_container){
            .records = {.source = container->records.source, .start = UINT64_MAX}};
        later->stage.flow = PD_CUT;
    }
    return &later->stage;
}
