#include "catalog/catalog.h"

#include "format/records.h"

void pd_catalog_init(struct pd_catalog *catalog, struct pd_allocator allocator, uint64_t max_attrs,
                     uint64_t max_ids)
{
    *catalog = (struct pd_catalog){
        .allocator = allocator,
        .max_attrs = max_attrs < UINT32_MAX ? max_attrs : UINT32_MAX,
        .max_ids = max_ids,
    };
}

void pd_catalog_free(struct pd_catalog *catalog)
{
    struct pd_budget *budget = catalog->allocator.budget;
    for (size_t i = 0; i < catalog->event_count; i++) {
        pd_free(budget, catalog->events[i]->name);
        pd_free(budget, catalog->events[i]);
    }
    for (size_t i = 0; i < catalog->section_count; i++)
        pd_free(budget, catalog->sections[i]);
    pd_free(budget, catalog->events);
    pd_free(budget, catalog->sections);
    pd_free(budget, catalog->ids.slots);
}

struct pd_section *pd_catalog_add_section(struct pd_catalog *catalog, perfdata_section_kind kind,
                                          uint32_t number, struct pd_range range,
                                          uint64_t keep_bytes)
{
    static const char *const names[] = {"header",      "attr", "ids",
                                        "event types", "data", "feature table"};
    struct pd_section **sections =
        pd_grow(catalog->allocator, catalog->sections, &catalog->section_capacity,
                catalog->section_count + 1, sizeof(struct pd_section *), "the list of sections");
    if (!sections)
        return NULL;
    catalog->sections = sections;

    const char *name =
        kind == PERFDATA_SECTION_FEATURE ? pd_feature_name(&catalog->context, number) : names[kind];
    struct pd_section *section = pd_alloc(catalog->allocator, sizeof *section + keep_bytes, name);
    if (!section)
        return NULL;
    section->public = (perfdata_section){kind, number, name, range.offset, range.size, NULL, false};
    section->location = (perfdata_location){.offset = range.offset};
    return sections[catalog->section_count++] = section;
}

bool pd_visit_section(const struct pd_catalog *catalog, const perfdata_section *section,
                      perfdata_visitor *visitor, void *user)
{
    if (!section->bytes)
        return false;
    struct pd_walk walk = {.cursor = {.start = section->bytes, .end = (size_t)section->size},
                           .context = &catalog->context,
                           .visitor = visitor,
                           .user = user};
    pd_walk_section(&walk, section);
    return !walk.cursor.failed;
}

uint64_t pd_feature_number(const struct pd_catalog *catalog, uint32_t bit, const char *name)
{
    struct pd_search search = {.path = name};
    if (catalog->features[bit])
        pd_visit_section(catalog, &catalog->features[bit]->public, pd_search_visitor, &search);
    return search.field.value;
}

/* A salvage reads a header at a pipe's end first, so the offsets before that wrap around. */
static uint64_t place_in_reading(const struct pd_catalog *catalog, const perfdata_location *at)
{
    return at->offset - catalog->first_data_offset;
}

void pd_undo_late_features(const struct pd_catalog *catalog, const perfdata_record *record,
                           struct pd_walk *walk)
{
    const perfdata_location *at = &record->location;
    for (size_t i = 0; i < catalog->late_feature_count; i++) {
        const struct pd_late_feature *late = &catalog->late_features[i];
        if (at->file != late->location.file ||
            place_in_reading(catalog, at) >= place_in_reading(catalog, &late->location))
            continue;
        walk->context = &late->context;
        if (walk->plan && !late->had_groups)
            walk->plan = &catalog->events[record->event->index]->plan_before_groups;
        return;
    }
}

bool pd_visit_record(const struct pd_catalog *catalog, const perfdata_record *record,
                     perfdata_visitor *visitor, void *user)
{
    struct pd_walk walk = pd_record_walk(catalog, record);
    walk.visitor = visitor;
    walk.user = user;
    pd_walk_record(&walk, record, NULL);
    return !walk.cursor.failed;
}

struct pd_site pd_attr_site(const struct pd_catalog *catalog, const perfdata_location *location,
                            const char *field, size_t offset)
{
    size_t before = catalog->context.pipe ? PD_RECORD_HEADER_SIZE : 0;
    return (struct pd_site){location, field, before + offset, 0};
}

uint64_t pd_sample_types(const struct pd_catalog *catalog)
{
    uint64_t fields = 0;
    for (size_t i = 0; i < catalog->event_count; i++)
        fields |= catalog->events[i]->attr.sample_type;
    return fields;
}
