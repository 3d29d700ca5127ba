/* The one cursor over untrusted bytes. A layout is a function that names its fields in order on a
 * walk; the same function then checks them, decodes them and shows them to a visitor.
 *
 * After a fault every call does nothing and yields zero, so layouts need no error handling. */
#ifndef PERFDATA_FORMAT_WALK_H
#define PERFDATA_FORMAT_WALK_H

#include "format/dialect.h"
#include "rules/report.h"

struct pd_plan;

struct pd_walk {
    const uint8_t *start;
    size_t at, end;
    const struct pd_context *context;
    const struct pd_plan *plan; /* of a kernel record's event */
    bool failed;

    /* To check. */
    struct pd_report *report;
    const perfdata_location *location;
    size_t location_gap; /* from the location to `start` */
    bool id_is_needed;   /* there are several events for a record to belong to */
    const char *subject; /* the record's or feature's name */
    bool in_feature;     /* faults break the FEATURE-* rules, not the RECORD-* ones */
    uint32_t feature;    /* its bit */
    pd_releases failing; /* those that cannot parse it */

    /* To visit. */
    perfdata_visitor *visitor;
    void *user;
    uint32_t depth;

    /* To decode: arrays are copied here in host order. It needs three times the input's size. */
    uint64_t *scratch;

    const char *open_names[8]; /* of the lists and groups; no layout nests deeper */
    struct pd_mark {
        const char *name;
        size_t at;
    } last, last_count;
};

struct pd_layout {
    const char *name;
    void (*walk)(struct pd_walk *w);
};

/* Bit-fields in declaration order. */
struct pd_bit_field {
    const char *name; /* NULL ends a list */
    uint8_t width;
};

static inline size_t pd_left(const struct pd_walk *w)
{
    return w->failed ? 0 : w->end - w->at;
}

/* Report about the last field. A rule whose severity is error also ends the walk. */
PD_PRINTF(3) void pd_object(struct pd_walk *w, enum pd_rule rule, const char *format, ...);

uint64_t pd_number(struct pd_walk *w, const char *name, size_t size, perfdata_field_kind kind);

static inline uint16_t pd_u16(struct pd_walk *w, const char *name)
{
    return (uint16_t)pd_number(w, name, 2, PERFDATA_FIELD_UNSIGNED);
}

static inline uint32_t pd_u32(struct pd_walk *w, const char *name)
{
    return (uint32_t)pd_number(w, name, 4, PERFDATA_FIELD_UNSIGNED);
}

static inline uint32_t pd_s32(struct pd_walk *w, const char *name)
{
    return (uint32_t)pd_number(w, name, 4, PERFDATA_FIELD_SIGNED);
}

static inline uint64_t pd_u64(struct pd_walk *w, const char *name)
{
    return pd_number(w, name, 8, PERFDATA_FIELD_UNSIGNED);
}

static inline uint64_t pd_hex64(struct pd_walk *w, const char *name)
{
    return pd_number(w, name, 8, PERFDATA_FIELD_HEX);
}

/* A number that the next list or run of bytes depends on, and that is blamed if that overruns. */
uint64_t pd_count(struct pd_walk *w, const char *name, size_t size);

/* A word of bit-fields, which big-endian compilers fill from the top. Yields the little-endian
 * arrangement; pd_mirror_bits() converts either way. */
uint64_t pd_bit_fields(struct pd_walk *w, const char *name, size_t size,
                       const struct pd_bit_field *fields);
uint64_t pd_mirror_bits(uint64_t word, size_t size, const struct pd_bit_field *fields,
                        bool to_big_endian);

/* Show the parts of a number that has just been read, lowest bits first. */
void pd_parts(struct pd_walk *w, uint64_t value, const struct pd_bit_field *fields);

const uint8_t *pd_bytes(struct pd_walk *w, const char *name, uint64_t counted_size);
const uint8_t *pd_fixed_bytes(struct pd_walk *w, const char *name, size_t size);
void pd_pad(struct pd_walk *w, const char *name, size_t size);
void pd_pad_rest(struct pd_walk *w);

/* Text in a space of `size` bytes: one that must hold a NUL, and one that the text may fill. */
void pd_c_string(struct pd_walk *w, const char *name, size_t size);
void pd_chars(struct pd_walk *w, const char *name, size_t size);

/* A feature's string: a 32-bit length, then that many bytes. */
void pd_string(struct pd_walk *w, const char *name);

/* A list of numbers. Returns their copy in w->scratch, if there is one. */
const uint64_t *pd_numbers(struct pd_walk *w, const char *name, uint64_t count, size_t size,
                           perfdata_field_kind kind);

/* A list whose items take at least `item_size` bytes each. Walk its items with one of:
 *     for (uint64_t n = pd_list(...); pd_item(w, &n); pd_end(w))    each item is a group
 *     for (uint64_t n = pd_list(...); pd_more(w, &n);)              each is a single field */
uint64_t pd_list(struct pd_walk *w, const char *name, uint64_t count, size_t item_size);
bool pd_item(struct pd_walk *w, uint64_t *remaining);
bool pd_more(struct pd_walk *w, uint64_t *remaining);

void pd_group(struct pd_walk *w, const char *name);
void pd_end(struct pd_walk *w);

/* Layouts: nothing at all, and bytes that are handed over uninterpreted. */
void pd_no_fields(struct pd_walk *w);
void pd_opaque(struct pd_walk *w);

/* A visitor that keeps the first field with a path such as "sample_id.time". */
struct pd_search {
    const char *path; /* what remains to be matched */
    uint32_t depth;
    bool found;
    perfdata_field field;
};
void pd_search_visitor(void *user, const perfdata_field *field);

#endif
