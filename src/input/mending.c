#include "input/mending.h"

#include "check/header.h"
#include "format/attr.h"
#include "format/sample.h"

#include <inttypes.h>

#define WIDEST_TABLE ((size_t)PD_FEATURE_BITS * PD_RANGE_SIZE)
#define LARGEST_FEATURES (64 * PD_MIB) /* how far from the end the table is looked for */

static bool in_file(const struct pd_source *source, struct pd_range range)
{
    return range.offset <= source->size && range.size <= source->size - range.offset;
}

static bool read_range(struct pd_source *source, struct pd_range range, uint8_t *bytes)
{
    return in_file(source, range) &&
           pd_source_copy(source, range.offset, bytes, (size_t)range.size);
}

bool pd_attrs_overwrite_data(const struct pd_header *header)
{
    const struct pd_range *attrs = &header->attrs;
    const struct pd_range *data = &header->data;
    return data->offset == header->size && attrs->offset >= data->offset && attrs->size &&
           attrs->offset - data->offset < data->size &&
           attrs->size < data->size - (attrs->offset - data->offset);
}

/* ---- The feature table ---- */

/* Whether the first feature follows a table that was written at `table`. perf may leave room for
 * more entries than it then writes. */
static bool follows(const uint8_t *entries, struct pd_range table, bool big_endian)
{
    return pd_load64(entries, big_endian) - (table.offset + table.size) <= WIDEST_TABLE;
}

/* Whether the features lie side by side in the file, once moved by `shift`. Only a few are too
 * little evidence, unless they end where the file does. */
static bool is_table(const struct pd_source *source, const uint8_t *entries, size_t size,
                     uint64_t shift, bool big_endian)
{
    uint64_t end = 0;
    for (size_t at = 0; at < size; at += PD_RANGE_SIZE) {
        struct pd_range range = pd_load_range(entries + at, big_endian);
        range.offset += shift;
        if ((at && range.offset != end) || !in_file(source, range))
            return false;
        end = range.offset + range.size;
    }
    return end == source->size || size >= 3 * PD_RANGE_SIZE;
}

/* The table was written either where the header says, and has moved since, or where it is now.
 * Returns where that is, or 0. */
static uint64_t find_table(struct pd_source *source, const struct pd_header *header,
                           bool big_endian, uint64_t *shift)
{
    struct pd_range stated = pd_feature_table(header);
    size_t size = (size_t)stated.size;
    uint64_t first = source->size > LARGEST_FEATURES ? source->size - LARGEST_FEATURES : 0;
    const uint8_t *bytes;
    source->position = first > header->data.offset ? first : header->data.offset;
    for (size_t held; (held = pd_source_peek(source, size, &bytes)) >= size;
         source->position += held - size + 1) {
        for (size_t at = 0; at + size <= held; at++) {
            source->out_of_turn++;
            struct pd_range here = {source->position + at, size};
            bool in_place = follows(bytes + at, here, big_endian);
            bool moved = header->data.size && follows(bytes + at, stated, big_endian);
            *shift = here.offset - stated.offset;
            if (moved && is_table(source, bytes + at, size, *shift, big_endian))
                return here.offset;
            *shift = 0;
            if (in_place && is_table(source, bytes + at, size, 0, big_endian))
                return here.offset;
        }
    }
    return 0;
}

static bool is_wild(const struct pd_source *source, struct pd_range range)
{
    return range.offset < PD_OLD_HEADER_SIZE || !in_file(source, range);
}

static bool is_mostly_wild(const struct pd_source *source, const uint8_t *entries, size_t size,
                           bool big_endian)
{
    size_t wild = 0;
    for (size_t at = 0; at < size; at += PD_RANGE_SIZE)
        wild += is_wild(source, pd_load_range(entries + at, big_endian)) ? PD_RANGE_SIZE : 0;
    return 2 * wild > size;
}

/* The offset of an empty feature may be anything, so only a table of zeros is wrong for that. */
static bool misplaces_a_feature(const struct pd_source *source, const uint8_t *entries, size_t size,
                                bool big_endian)
{
    for (size_t at = 0; at < size; at += PD_RANGE_SIZE) {
        struct pd_range range = pd_load_range(entries + at, big_endian);
        if (range.size && is_wild(source, range))
            return true;
    }
    return pd_all_zero(entries, size);
}

static void mend_table(struct pd_source *source, const struct pd_catalog *catalog,
                       struct pd_header *header, struct pd_mends *mends)
{
    struct pd_report *report = catalog->allocator.report;
    bool big_endian = catalog->context.big_endian;
    struct pd_range stated = pd_feature_table(header);
    uint8_t entries[WIDEST_TABLE];
    bool is_there = read_range(source, stated, entries);
    if (!stated.size || header->data.offset > source->size ||
        (is_there && (follows(entries, stated, big_endian) ||
                      !is_mostly_wild(source, entries, (size_t)stated.size, big_endian))))
        return;

    uint64_t found = find_table(source, header, big_endian, &mends->shift);
    if (found) {
        pd_report(report, PD_DATA_SIZE, PD_AT(source, 48),
                  "data.size is %" PRIu64 ", but the feature table follows %" PRIu64
                  " bytes of data%s",
                  header->data.size, found - header->data.offset,
                  mends->shift ? "; bytes were added or lost" : "");
        mends->moved_from = stated.offset;
        header->data.size = found - header->data.offset;
        header->attrs = pd_mended_range(mends, header->attrs);
        header->event_types = pd_mended_range(mends, header->event_types);
    } else if (is_there && header->data.size &&
               misplaces_a_feature(source, entries, (size_t)stated.size, big_endian)) {
        mends->table_is_lost = true;
        pd_report(report,
                  pd_all_zero(entries, (size_t)stated.size) ? PD_DATA_ZEROS : PD_SECTION_RANGE,
                  PD_AT(source, stated.offset),
                  "the feature table is destroyed, and with it the way to every feature");
    }
}

/* ---- EVENT_DESC ---- */

/* A visit to EVENT_DESC that gives each event's attr and ids, as they are stored. */
struct described {
    bool (*each)(struct described *described, const uint8_t *attr, const uint8_t *ids,
                 size_t ids_size);
    struct pd_source *source;
    struct pd_catalog *catalog;
    const struct pd_header *header;
    perfdata_location location;

    const uint8_t *bytes, *attr;
    uint64_t attr_size, count;
    bool goes_on;
    bool finds_destroyed;
};

static void visit_field(void *user, const perfdata_field *field)
{
    struct described *described = user;
    if (field->depth == 0 && strcmp(field->name, "attr_size") == 0)
        described->attr_size = field->value;
    if (field->depth == 2 && field->kind == PERFDATA_FIELD_GROUP)
        described->attr = described->bytes + field->offset;
    if (field->depth != 2 || field->kind != PERFDATA_FIELD_LIST || !described->goes_on)
        return;
    described->goes_on =
        described->attr_size >= PD_ATTR_MIN_SIZE &&
        described->each(described, described->attr, described->bytes + field->offset,
                        8 * (size_t)field->value);
    described->count++;
}

/* Returns whether the feature is sound, and `each` has returned true for all of its events. */
static bool visit_events(struct described *described, struct pd_range range)
{
    struct pd_allocator allocator = described->catalog->allocator;
    uint8_t *bytes =
        in_file(described->source, range) ? pd_alloc(allocator, range.size, "EVENT_DESC") : NULL;
    perfdata_section section = {.kind = PERFDATA_SECTION_FEATURE,
                                .number = PERFDATA_FEATURE_EVENT_DESC,
                                .size = range.size,
                                .bytes = bytes};
    described->bytes = bytes;
    described->location = *PD_AT(described->source, range.offset);
    described->goes_on = true;
    bool sound = bytes && read_range(described->source, range, bytes) &&
                 pd_visit_section(described->catalog, &section, visit_field, described);
    pd_free(allocator.budget, bytes);
    return sound && described->goes_on && described->count;
}

/* An attr may differ from its copy a little; it is destroyed if it could not have been written so.
 */
static bool compare_entry(struct described *described, const uint8_t *attr, const uint8_t *ids,
                          size_t ids_size)
{
    const struct pd_header *header = described->header;
    bool big_endian = described->catalog->context.big_endian;
    uint64_t offset = header->attrs.offset + described->count * header->attr_size;
    uint8_t stored[PD_ATTR_MIN_SIZE];
    uint8_t word[PD_RANGE_SIZE];
    if (pd_attr_stated_size(attr, big_endian) != described->attr_size)
        return false;
    if (header->attr_size != described->attr_size + PD_RANGE_SIZE ||
        offset - header->attrs.offset >= header->attrs.size ||
        !read_range(described->source, (struct pd_range){offset, sizeof stored}, stored) ||
        !read_range(described->source,
                    (struct pd_range){offset + described->attr_size, sizeof word}, word))
        return true;

    const size_t type_at = offsetof(perfdata_attr, sample_type);
    uint64_t type = pd_load64(stored + type_at, big_endian);
    struct pd_range list = pd_load_range(word, big_endian);
    described->finds_destroyed |=
        pd_attr_stated_size(stored, big_endian) != described->attr_size ||
        (type != pd_load64(attr + type_at, big_endian) && (!type || type >> PD_SAMPLE_TYPE_BITS)) ||
        (ids_size && list.size && !pd_all_zero(ids, 8) &&
         (!in_file(described->source, list) ||
          !read_range(described->source, (struct pd_range){list.offset, 8}, word) ||
          pd_all_zero(word, 8)));
    return true;
}

bool pd_attr_size_omits_ids(struct pd_source *source, const struct pd_header *header,
                            bool big_endian)
{
    uint8_t first[8];
    return header->attrs.size >= sizeof first &&
           read_range(source, (struct pd_range){header->attrs.offset, sizeof first}, first) &&
           pd_attr_stated_size(first, big_endian) == header->attr_size;
}

static void mend_attrs(struct pd_source *source, struct pd_catalog *catalog,
                       struct pd_header *header, struct pd_mends *mends)
{
    const uint64_t earlier_bits = (UINT64_C(1) << PERFDATA_FEATURE_EVENT_DESC) - 1;
    struct pd_range place = {pd_feature_table(header).offset +
                                 (uint64_t)PD_RANGE_SIZE *
                                     pd_count_bits(header->features[0] & earlier_bits),
                             PD_RANGE_SIZE};
    uint8_t entry[PD_RANGE_SIZE];
    if (!pd_header_has(header, PERFDATA_FEATURE_EVENT_DESC) || mends->table_is_lost ||
        (header->attr_size >= PD_ATTR_MIN_SIZE &&
         pd_attr_size_omits_ids(source, header, catalog->context.big_endian)) ||
        !read_range(source, place, entry))
        return;

    struct pd_range range =
        pd_mended_range(mends, pd_load_range(entry, catalog->context.big_endian));
    struct described described = {
        .each = compare_entry, .source = source, .catalog = catalog, .header = header};
    /* An empty section is sound at any offset. */
    bool has_entries = header->attr_size >= PD_ATTR_MIN_SIZE &&
                       header->attrs.size % header->attr_size == 0 &&
                       (!header->attrs.size || in_file(source, header->attrs));
    if (!visit_events(&described, range))
        return;
    /* With another number of events, the feature is no copy of these entries. */
    if (has_entries &&
        (!described.finds_destroyed || described.count != header->attrs.size / header->attr_size))
        return;
    pd_report(catalog->allocator.report, PD_ATTR_TABLE, PD_AT(source, 16),
              "the attrs or their ids are destroyed, but EVENT_DESC has a copy");
    mends->event_desc = range;
    header->attrs = (struct pd_range){0};
    header->attr_size = described.attr_size + PD_RANGE_SIZE;
}

static bool add_event(struct described *described, const uint8_t *attr, const uint8_t *ids,
                      size_t ids_size)
{
    return pd_check_attr_size(described->catalog, attr, described->attr_size,
                              &described->location) &&
           pd_catalog_add_event(described->catalog, attr, ids, ids_size, &described->location);
}

bool pd_add_described_events(struct pd_source *source, struct pd_catalog *catalog,
                             struct pd_range event_desc)
{
    struct described described = {.each = add_event, .source = source, .catalog = catalog};
    return visit_events(&described, event_desc);
}

struct pd_mends pd_mend_header(struct pd_source *source, struct pd_catalog *catalog,
                               struct pd_header *header)
{
    struct pd_mends mends = {0};
    if (pd_attrs_overwrite_data(header)) {
        uint64_t start = header->attrs.offset + header->attrs.size;
        header->data = (struct pd_range){start, header->data.offset + header->data.size - start};
    }
    mend_table(source, catalog, header, &mends);
    mend_attrs(source, catalog, header, &mends);
    return mends;
}
