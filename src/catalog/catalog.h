/* What a capture says about itself: its events, sections and features. The reader and the writer
 * both keep one, and fill it through check/header.h. */
#ifndef PERFDATA_CATALOG_CATALOG_H
#define PERFDATA_CATALOG_CATALOG_H

#include "catalog/id_map.h"
#include "format/features.h"
#include "format/header.h"
#include "format/plan.h"
#include "rules/report.h"

struct pd_event {
    perfdata_event public;
    perfdata_attr attr;
    struct pd_plan plan;
    struct pd_plan plan_before_groups; /* see pd_catalog.late_features */
    perfdata_location location;
    char *name;
    uint64_t storage[]; /* the ids, then the attr's bytes */
};

/* For an event of the catalog, as opposed to a caller's copy of one. */
static inline const struct pd_plan *pd_plan_of(const perfdata_event *event)
{
    return &((const struct pd_event *)event)->plan;
}

struct pd_section {
    perfdata_section public;
    perfdata_location location; /* where findings about it point */
    uint8_t storage[];
};

/* The CPUs of a CPU_MAP record. */
struct pd_cpus {
    bool has_any; /* "any CPU" */
    uint32_t count, lowest, highest;
    uint32_t mask_bits; /* so far, while a mask is read */
};

/* What perf has learnt of the capture so far, where that decides whether it reads on. */
struct pd_perf_state {
    pd_releases failing_on[PD_KNOWN_FEATURES]; /* those that cannot parse the feature */
    uint64_t next_feature;                     /* above all that a pipe has sent */
    uint32_t event_types;                      /* a bit for each attr.type that a pipe has sent */
    bool names_compared;
    bool lacks_formats; /* although the file has TRACING_DATA */
    bool has_auxtrace_info, has_thread_map, has_cpu_map;
    uint64_t data_end; /* in a file that is being read */
    uint64_t threads;
    struct pd_cpus cpus;
};

enum {
    PD_MOST_LATE_FEATURES = 16 /* the 14 private ones, CMDLINE and GROUP_DESC */
};

/* A pipe's feature that changes layouts, and what held before it. */
struct pd_late_feature {
    perfdata_location location;
    struct pd_context context;
    bool had_groups;
};

struct pd_catalog {
    struct pd_allocator allocator;
    struct pd_context context;
    uint64_t max_attrs, max_ids;

    struct pd_event **events;
    size_t event_count, event_capacity;
    struct pd_id_map ids;
    uint64_t listed_ids;
    bool lists_id_zero; /* which the map does not hold */
    size_t event_types_taken;
    bool events_lost;        /* by a cut; records then go unchecked */
    bool sample_ids_differ;  /* samples do not all carry an id in one place */
    bool trailer_ids_differ; /* nor do trailers */
    bool trailers_differ;    /* not all trailers have the same fields */
    bool writes_backward;    /* some event's records come newest first */
    size_t first_mismatch;   /* the first event to disagree about ids, or 0 */

    struct pd_section **sections;
    size_t section_count, section_capacity;
    struct pd_section *features[PD_FEATURE_BITS];
    uint32_t highest_feature;
    bool features_lost;
    bool has_stat_config;
    struct pd_perf_state perf;

    /* Records from before these may still wait for a checksum or a round, and keep their layout. */
    struct pd_late_feature late_features[PD_MOST_LATE_FEATURES];
    size_t late_feature_count;
    uint64_t first_data_offset; /* of the first record checked that is no attr or feature; or 0 */

    bool header_uncompared; /* events or features have been added since pd_compare_header() */
    bool events_uncompared;
    bool mismatch_reported, read_id_checked, names_read, groups_read;
};

void pd_catalog_init(struct pd_catalog *catalog, struct pd_allocator allocator, uint64_t max_attrs,
                     uint64_t max_ids);
void pd_catalog_free(struct pd_catalog *catalog);

/* A new section, with `keep_bytes` of storage for the caller to fill and point `bytes` at. */
struct pd_section *pd_catalog_add_section(struct pd_catalog *catalog, perfdata_section_kind kind,
                                          uint32_t number, struct pd_range range,
                                          uint64_t keep_bytes);

/* The place of a field of the attr whose entry or record is at `location`. */
struct pd_site pd_attr_site(const struct pd_catalog *catalog, const perfdata_location *location,
                            const char *field, size_t offset);

/* The first name that an event is given stays. */
void pd_catalog_name_event(struct pd_catalog *catalog, size_t index, const uint8_t *name,
                           size_t size);

/* Name events from the next HEADER_EVENT_TYPE record, or from simpleperf's META_INFO. */
void pd_catalog_take_event_type(struct pd_catalog *catalog, uint64_t config, const uint8_t *name,
                                size_t size);
void pd_catalog_take_meta_info(struct pd_catalog *catalog, const perfdata_section *meta_info);

/* Whether `perf stat record` wrote it. Its pipes have no features. */
static inline bool pd_is_stat_capture(const struct pd_catalog *catalog)
{
    return catalog->features[PD_FEATURE_STAT] || catalog->has_stat_config;
}

/* A sample's CPU must be below this, or all ones. A count that contradicts itself has been
 * reported, and says nothing about samples. */
static inline uint32_t pd_cpu_bound(const struct pd_context *context)
{
    bool usable = context->has_cpus && context->cpus_available >= context->cpus_online;
    return usable ? context->cpus_available : UINT32_MAX;
}

/* Give a walk the layouts that held at the record's place in a pipe. */
void pd_undo_late_features(const struct pd_catalog *catalog, const perfdata_record *record,
                           struct pd_walk *walk);

/* A walk over a record that neither reports nor visits yet. The event is found by its index, since
 * a caller's record may point to a copy of it. */
static inline struct pd_walk pd_record_walk(const struct pd_catalog *catalog,
                                            const perfdata_record *record)
{
    bool has_event = record->event && record->event->index < catalog->event_count;
    struct pd_walk walk = {
        .cursor = {.start = record->bytes, .end = record->size},
        .context = &catalog->context,
        .plan = has_event ? &catalog->events[record->event->index]->plan : NULL,
    };
    if (catalog->late_feature_count)
        pd_undo_late_features(catalog, record, &walk);
    return walk;
}

/* Every field that the samples of some event have. */
uint64_t pd_sample_types(const struct pd_catalog *catalog);

bool pd_visit_record(const struct pd_catalog *catalog, const perfdata_record *record,
                     perfdata_visitor *visitor, void *user);
bool pd_visit_section(const struct pd_catalog *catalog, const perfdata_section *section,
                      perfdata_visitor *visitor, void *user);

/* A number in a feature; 0 if the feature or the field is missing. */
uint64_t pd_feature_number(const struct pd_catalog *catalog, uint32_t bit, const char *name);

#endif
