/* What `info` learns by reading a capture to its end, and its two forms. */
#ifndef PERFDATA_CLI_INFO_H
#define PERFDATA_CLI_INFO_H

#include "cli/sections.h"

enum {
    FEATURE_BITS = 256,
    CENSUS_LOW_TYPES = 256, /* counted at their own index */
    CENSUS_MAX_TYPES = 512
};

struct type_tally {
    uint32_t type;
    uint64_t count;
    uint64_t bytes; /* unpacked, payloads included */
};

struct event_tally {
    uint64_t samples;
    uint64_t lost_samples;
    const perfdata_section *attr;
};

struct census {
    const char *path;
    const perfdata_reader *reader;
    const perfdata_summary *summary;
    struct section_map map;
    struct event_tally *events;
    size_t event_count;
    struct type_tally types[CENSUS_MAX_TYPES]; /* those that occur, most bytes first */
    size_t type_count;
    struct type_tally other_types; /* those that found no room */
    uint64_t record_bytes;
    uint64_t first_time, last_time; /* of the samples; 0 if none has a time */
    uint64_t lost_records, lost_samples;
};

/* Read to the end. Complains and returns false for lack of memory. Free it in either case. */
bool census_take(struct census *census, perfdata_reader *reader);
void census_free(struct census *census);

/* A feature's field, by its name. */
bool feature_field(const struct census *census, uint32_t bit, const char *name,
                   perfdata_field *field);

/* Each text in a feature, in turn. */
typedef void text_visitor(void *user, const uint8_t *text, size_t size);
void visit_feature_texts(const struct census *census, uint32_t bit, text_visitor *visitor,
                         void *user);

static inline double compression_ratio(const perfdata_summary *summary)
{
    return summary->packed_bytes ? (double)summary->unpacked_bytes / (double)summary->packed_bytes
                                 : 0;
}

/* Unless `all`, long lists are cut short and features are only named. */
void print_info_text(struct out *out, const struct census *census, bool all);
void print_info_tables(struct out *out, const struct census *census, bool all);
void print_info_json(struct out *out, const struct census *census);

#endif
