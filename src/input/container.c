#include "input/container.h"

#include "check/header.h"
#include "compat/events.h"
#include "compat/features.h"
#include "compat/storage.h"
#include "format/attr.h"
#include "format/features.h"
#include "input/causes.h"
#include "input/extents.h"
#include "input/identify.h"
#include "input/mending.h"

#include <inttypes.h>

#define AT(place) PD_AT(job->source, place)

struct opening {
    struct pd_container *container;
    struct pd_source *source;
    struct pd_catalog *catalog;
    struct pd_report *report;
    struct pd_header header;
    struct pd_extents extents;
    struct pd_mends mends;
    uint64_t entry_size;
    size_t first_entry, entry_count; /* among the catalog's sections */
};

/* A section with its bytes, which are known to be in the file. */
static struct pd_section *load(struct opening *job, perfdata_section_kind kind, uint32_t number,
                               struct pd_range range)
{
    struct pd_section *section =
        pd_catalog_add_section(job->catalog, kind, number, range, range.size);
    if (!section)
        return NULL;
    section->location.file = job->extents.file;
    if (pd_source_copy(job->source, range.offset, section->storage, (size_t)range.size)) {
        section->public.bytes = section->storage;
        return section;
    }
    pd_source_failed(job->source, job->report);
    return NULL;
}

static bool read_header(struct opening *job)
{
    struct pd_context *context = &job->catalog->context;
    const uint8_t *bytes;
    uint64_t start = job->source->position;
    size_t held = pd_source_peek(job->source, PD_PIPE_HEADER_SIZE, &bytes);
    uint64_t size = held < PD_PIPE_HEADER_SIZE
                        ? PD_PIPE_HEADER_SIZE
                        : pd_load64(bytes + PD_MAGIC_SIZE, context->big_endian);
    bool possible =
        size == PD_PIPE_HEADER_SIZE || size == PD_OLD_HEADER_SIZE || size == PD_FILE_HEADER_SIZE;
    size_t wanted = possible ? (size_t)size : PD_PIPE_HEADER_SIZE;
    held = pd_at_most(pd_source_peek(job->source, wanted, &bytes), wanted);
    if (held < wanted && pd_source_failed(job->source, job->report))
        return false;

    struct pd_section *section = pd_catalog_add_section(job->catalog, PERFDATA_SECTION_HEADER, 0,
                                                        (struct pd_range){start, held}, held);
    if (!section)
        return false;
    section->public.bytes = memcpy(section->storage, bytes, held);
    job->container->recognised = possible && held >= PD_PIPE_HEADER_SIZE;
    context->pipe = size == PD_PIPE_HEADER_SIZE;
    if (!possible)
        pd_report_at(job->report, PD_HEADER_SIZE, (struct pd_site){AT(start), "size", 8, 0},
                     "`size` is %" PRIu64 "; it must be 104, or 16 in a pipe", size);
    else if (held < wanted)
        pd_report(job->report, PD_HEADER_CUT, AT(start),
                  "there are %zu bytes; the header needs %zu", held, wanted);
    else if (!context->pipe && pd_all_zero(bytes + 16, held - 16))
        pd_report(job->report, PD_HEADER_EMPTY, AT(start),
                  "after the magic and its size the header is all zeros: no attrs and no data");
    else if (!context->pipe && pd_is_recoded_size(bytes + PD_PIPE_HEADER_SIZE))
        pd_report_recoded(job->report, AT(start), "UTF-8");
    else {
        pd_walk_header(
            &(struct pd_walk){.cursor = {.start = bytes, .end = held}, .context = context},
            &job->header);
        return true;
    }
    section->public.broken = true;
    return false;
}

static bool add(struct opening *job, perfdata_section_kind kind, uint32_t number, const char *name,
                struct pd_range range, uint64_t stated_at)
{
    return pd_extents_add(&job->extents,
                          (struct pd_extent){range, kind, number, name, stated_at, false});
}

/* With no data, a table where the records would be is what tells "empty" from "never finished". */
static bool has_sound_table(struct opening *job)
{
    struct pd_range table = pd_feature_table(&job->header);
    uint8_t bytes[PD_FEATURE_BITS * PD_RANGE_SIZE];
    if (!table.size || !pd_in_file(&job->extents, table) ||
        !pd_source_copy(job->source, table.offset, bytes, (size_t)table.size))
        return false;
    for (size_t at = 0; at < table.size; at += PD_RANGE_SIZE) {
        struct pd_range range = pd_load_range(bytes + at, job->catalog->context.big_endian);
        if (range.offset < table.offset + table.size || range.offset > job->extents.file_size ||
            !pd_in_file(&job->extents, range))
            return false;
    }
    return true;
}

static bool map_header_sections(struct opening *job)
{
    const struct pd_header *header = &job->header;
    struct pd_container *container = job->container;
    struct pd_range data = header->data;
    struct pd_range table = pd_feature_table(header);
    container->records.start = data.offset;
    container->records.end = data.offset + data.size;

    if (job->mends.table_is_lost) {
        container->records.stated_end = container->records.end;
        container->records.end = UINT64_MAX;
        container->records.cut_reported = job->catalog->features_lost = true;
        table.size = 0;
    } else if (data.size == 0 && has_sound_table(job)) {
        pd_report(job->report, PD_DATA_EMPTY, AT(data.offset),
                  "data.size is 0, which perf refuses");
    } else if (data.size == 0) {
        pd_report_at(job->report, PD_DATA_UNFINISHED, (struct pd_site){AT(0), "data.size", 48, 0},
                     "data.size is 0: the producer was killed or is still running, and the "
                     "features were never written");
        container->records.end = UINT64_MAX;
        container->records.cut_reported = true;
        job->catalog->features_lost = true;
        table.size = 0;
        if (data.offset < job->extents.file_size)
            data.size = job->extents.file_size - data.offset;
    }
    return add(job, PERFDATA_SECTION_HEADER, 0, "the header", (struct pd_range){0, header->size},
               0) &&
           add(job, PERFDATA_SECTION_ATTR, 0, "the attrs section", header->attrs, 0) &&
           add(job, PERFDATA_SECTION_EVENT_TYPES, 0, "the event types section", header->event_types,
               0) &&
           add(job, PERFDATA_SECTION_DATA, 0, "the data section", data, 0) &&
           add(job, PERFDATA_SECTION_FEATURE_TABLE, 0, "the feature table", table, 0) &&
           pd_check_overlaps(&job->extents);
}

static bool count_entries(struct opening *job)
{
    const struct pd_header *header = &job->header;
    uint64_t size = header->attrs.size;
    job->entry_size = header->attr_size;
    if (pd_attr_size_omits_ids(job->source, header, job->catalog->context.big_endian)) {
        job->catalog->context.dialect = PD_GRAMINE_AKAROS;
        job->entry_size += PD_RANGE_SIZE;
        if (size % job->entry_size && header->attr_size && size % header->attr_size == 0)
            size = size / header->attr_size * job->entry_size;
    }
    if (header->attr_size < PD_ATTR_MIN_SIZE || size % job->entry_size) {
        pd_report_at(job->report, PD_ATTR_TABLE, (struct pd_site){AT(0), "attr_size", 16, 0},
                     "attr_size is %" PRIu64 "; it must be at least %d and divide the attrs "
                     "section's %" PRIu64 " bytes",
                     header->attr_size, PD_ATTR_MIN_SIZE, header->attrs.size);
        return false;
    }
    if (!pd_catalog_admits(job->catalog, size / job->entry_size, 0, AT(header->attrs.offset)))
        return false;
    job->catalog->events_lost =
        !pd_in_file(&job->extents, (struct pd_range){header->attrs.offset, size});
    job->entry_count = job->catalog->events_lost ? 0 : (size_t)(size / job->entry_size);
    for (size_t i = 0; i < job->extents.count; i++)
        if (job->extents.items[i].kind == PERFDATA_SECTION_ATTR)
            job->extents.items[i].range.size = size;
    return true;
}

/* Producers with entries longer than attr.size + 16 put the ids at the entry's end. */
static struct pd_range ids_of(const struct opening *job, const perfdata_section *entry)
{
    bool big_endian = job->catalog->context.big_endian;
    const uint8_t *ids = entry->bytes + entry->size - PD_RANGE_SIZE;
    if (pd_all_zero(ids, PD_RANGE_SIZE))
        ids = entry->bytes + pd_attr_stated_size(entry->bytes, big_endian);
    return pd_mended_range(&job->mends, pd_load_range(ids, big_endian));
}

static bool map_attrs(struct opening *job)
{
    if (!pd_in_file(&job->extents, job->header.attrs)) {
        job->catalog->events_lost = true;
        return true;
    }
    if (!count_entries(job))
        return false;
    job->first_entry = job->catalog->section_count;
    for (uint32_t i = 0; i < job->entry_count; i++) {
        struct pd_range range = {job->header.attrs.offset + i * job->entry_size, job->entry_size};
        const struct pd_section *entry = load(job, PERFDATA_SECTION_ATTR, i, range);
        if (!entry || !pd_check_attr_size(job->catalog, entry->storage, range.size - PD_RANGE_SIZE,
                                          &entry->location))
            return false;
        if (pd_all_zero(entry->storage, (size_t)range.size)) {
            pd_report(job->report, PD_DATA_ZEROS, &entry->location,
                      "an entry of the attrs is all zeros");
            return false;
        }
        uint32_t size = pd_attr_stated_size(entry->storage, job->catalog->context.big_endian);
        if (job->header.attr_size != (uint64_t)size + PD_RANGE_SIZE)
            pd_report_at(
                job->report, PD_ATTR_ENTRY_SIZE,
                (struct pd_site){.location = &entry->location,
                                 .blocks = pd_blocked_by_attr_entry(&job->header, job->entry_size,
                                                                    job->entry_count, i, size)},
                "the header's attr_size is %" PRIu64 " but attr.size is %" PRIu32
                "; perf steps by attr.size + 16",
                job->header.attr_size, size);
        struct pd_range ids = ids_of(job, &entry->public);
        if (!add(job, PERFDATA_SECTION_IDS, i, "an id list", ids, range.offset))
            return false;
    }
    return pd_check_overlaps(&job->extents);
}

static bool map_features(struct opening *job)
{
    struct pd_range range = pd_feature_table(&job->header);
    job->catalog->features_lost |= !pd_in_file(&job->extents, range);
    if (job->catalog->features_lost || range.size == 0)
        return true;
    const struct pd_section *table = load(job, PERFDATA_SECTION_FEATURE_TABLE, 0, range);
    if (!table)
        return false;
    if (pd_all_zero(table->storage, (size_t)range.size)) {
        pd_report(job->report, PD_DATA_ZEROS, AT(range.offset), "the feature table is all zeros");
        job->container->records.cut_reported = job->catalog->features_lost = true;
        return true;
    }
    const struct pd_context *context = &job->catalog->context;
    size_t at = 0;
    for (uint32_t bit = 0; bit < PD_FEATURE_BITS; bit++) {
        if (!pd_header_has(&job->header, bit))
            continue;
        if (!add(job, PERFDATA_SECTION_FEATURE, bit, pd_feature_name(context, bit),
                 pd_mended_range(&job->mends,
                                 pd_load_range(table->storage + at, context->big_endian)),
                 range.offset + at))
            return false;
        at += PD_RANGE_SIZE;
    }
    return pd_check_overlaps(&job->extents);
}

static void note_missing_ids(struct opening *job)
{
    for (size_t i = 0; i < job->extents.count; i++) {
        const struct pd_extent *ids = &job->extents.items[i];
        if (ids->kind == PERFDATA_SECTION_IDS && ids->left_out)
            job->catalog->sections[job->first_entry + ids->number]->public.broken = true;
        else if (ids->kind == PERFDATA_SECTION_IDS && !pd_in_file(&job->extents, ids->range))
            job->catalog->events_lost = true;
    }
}

static bool load_events(struct opening *job)
{
    if (job->mends.event_desc.size) {
        job->container->events_are_copies = true;
        return pd_add_described_events(job->source, job->catalog, job->mends.event_desc);
    }
    note_missing_ids(job);
    for (uint32_t i = 0; !job->catalog->events_lost && i < job->entry_count; i++) {
        const struct pd_section *entry = job->catalog->sections[job->first_entry + i];
        struct pd_range range =
            entry->public.broken ? (struct pd_range){0} : ids_of(job, &entry->public);
        if (!pd_catalog_admits(job->catalog, 1, range.size / 8, &entry->location))
            return false;
        const struct pd_section *ids =
            range.size ? load(job, PERFDATA_SECTION_IDS, i, range) : entry;
        if (!ids || !pd_catalog_add_event(job->catalog, entry->storage, ids->storage, range.size,
                                          &entry->location))
            return false;
    }
    return true;
}

static void load_other(struct opening *job, const struct pd_extent *extent)
{
    bool is_feature = extent->kind == PERFDATA_SECTION_FEATURE;
    if (extent->kind != PERFDATA_SECTION_DATA && !extent->left_out &&
        pd_in_file(&job->extents, extent->range)) {
        struct pd_section *section = load(job, extent->kind, extent->number, extent->range);
        if (section && is_feature)
            pd_catalog_add_feature(job->catalog, section);
        job->catalog->features_lost |= section && section->public.broken;
        return;
    }
    struct pd_section *section =
        pd_catalog_add_section(job->catalog, extent->kind, extent->number, extent->range, 0);
    if (section)
        section->public.broken = extent->kind != PERFDATA_SECTION_DATA;
    if (extent->kind == PERFDATA_SECTION_DATA)
        job->catalog->perf.data_end = extent->range.offset + extent->range.size;
    job->catalog->features_lost |= is_feature;
}

static bool load_others(struct opening *job)
{
    const struct pd_extent *features[PD_FEATURE_BITS] = {0};
    for (size_t i = 0; i < job->extents.count; i++) {
        const struct pd_extent *extent = &job->extents.items[i];
        if (extent->kind == PERFDATA_SECTION_FEATURE)
            features[extent->number] = extent;
        else if (extent->kind == PERFDATA_SECTION_DATA ||
                 (extent->kind == PERFDATA_SECTION_EVENT_TYPES && extent->range.size))
            load_other(job, extent);
    }
    for (size_t bit = 0; bit < PD_FEATURE_BITS && !job->report->failed; bit++)
        if (features[bit])
            load_other(job, features[bit]);
    pd_compare_header(job->catalog);
    pd_needs_for_all_events(job->catalog);
    pd_needs_for_all_features(job->catalog);
    return !job->report->failed;
}

static bool check_file_end(struct opening *job)
{
    uint64_t end = job->extents.file_size;
    uint8_t header[PD_PIPE_HEADER_SIZE];
    if (!pd_check_file_end(&job->extents, &job->container->records.cut_reported, &end))
        return false;
    uint64_t trailing = job->extents.file_size - end;
    if (trailing >= sizeof header && pd_source_copy(job->source, end, header, sizeof header) &&
        pd_starts_capture(header, sizeof header)) {
        job->container->next_capture = end;
        pd_report_joined(job->source, end, job->report);
    } else if (trailing) {
        pd_report(job->report, PD_FILE_TRAILING, AT(end), "%" PRIu64 " bytes belong to no section",
                  trailing);
    }
    return true;
}

static bool open_file(struct opening *job)
{
    if (!job->source->seekable && !pd_source_spool(job->source, job->report))
        return false;
    job->extents.file_size = job->source->size;
    job->container->announces_directory = pd_header_has(&job->header, PERFDATA_FEATURE_DIR_FORMAT);
    pd_dialect_from_header(&job->catalog->context, &job->header);
    if (pd_attrs_overwrite_data(&job->header))
        pd_report(job->report, PD_DATA_UNDER_ATTRS, AT(job->header.data.offset),
                  "the ids and attrs have overwritten the first %" PRIu64 " bytes of records",
                  job->header.attrs.offset + job->header.attrs.size - job->header.data.offset);
    if (job->extents.past_damage)
        job->mends = pd_mend_header(job->source, job->catalog, &job->header);
    return !job->report->failed && map_header_sections(job) && map_attrs(job) &&
           map_features(job) && check_file_end(job) && load_events(job) && load_others(job);
}

bool pd_open_container(struct pd_container *container, struct pd_source *source,
                       struct pd_catalog *catalog, bool past_damage)
{
    struct opening job = {.container = container,
                          .source = source,
                          .catalog = catalog,
                          .report = catalog->allocator.report,
                          .extents = {.allocator = catalog->allocator,
                                      .file = source->file,
                                      .past_damage = past_damage}};
    *container = (struct pd_container){.records = {.source = source, .end = UINT64_MAX}};
    enum pd_start start =
        pd_find_start(source, job.report, past_damage, &catalog->context.big_endian);
    if (start == PD_NO_CAPTURE || (start == PD_AT_MAGIC && !read_header(&job)))
        return false;
    if (start == PD_AT_PIPE_RECORDS)
        container->recognised = catalog->context.pipe = true;
    container->records.start = source->position + (start == PD_AT_MAGIC ? PD_PIPE_HEADER_SIZE : 0);
    job.extents.origin = source->origin;
    container->records.is_pipe = catalog->context.pipe;
    bool opened = catalog->context.pipe || open_file(&job);
    pd_free(catalog->allocator.budget, job.extents.items);
    if (!job.report->failed && pd_source_failed(source, job.report))
        return false;
    return opened;
}

bool pd_find_later_capture(const struct pd_container *container)
{
    struct pd_source *source = container->records.source;
    const uint8_t *bytes;
    size_t held = pd_source_peek(source, PD_PIPE_HEADER_SIZE, &bytes);
    if (!pd_starts_capture(bytes, held) || source->position < container->records.start) {
        if (!container->next_capture)
            return false;
        source->position = container->next_capture;
    }
    pd_source_rebase(source);
    return true;
}
