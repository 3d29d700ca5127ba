#include "input/extents.h"

#include <inttypes.h>
#include <stdlib.h>

#define AT(place) (&(perfdata_location){.file = extents->file, .offset = extents->origin + (place)})
#define SPAN "%s (%#" PRIx64 " to %#" PRIx64 ")"
#define SPAN_OF(extent) (extent)->name, (extent)->range.offset, end_of(extent)

/* The widest gap that perf leaves before a section: a whole feature table, unused. */
enum {
    WIDEST_GAP = PD_FEATURE_BITS * PD_RANGE_SIZE
};

static uint64_t end_of(const struct pd_extent *extent)
{
    return extent->range.offset + extent->range.size;
}

/* Returns whether reading can go on without the section. */
static bool leave_out(const struct pd_extents *extents, struct pd_extent *extent)
{
    bool dispensable =
        extent->kind == PERFDATA_SECTION_IDS || extent->kind == PERFDATA_SECTION_EVENT_TYPES;
    extent->left_out =
        extent->kind == PERFDATA_SECTION_FEATURE || (extents->past_damage && dispensable);
    return extent->left_out;
}

static bool report_stray(struct pd_extents *extents, struct pd_extent *extent)
{
    pd_report(extents->allocator.report, PD_SECTION_RANGE, AT(extent->stated_at),
              "%s has offset %#" PRIx64 " and size %" PRIu64 ", in a file of %" PRIu64 " bytes",
              extent->name, extent->range.offset, extent->range.size, extents->file_size);
    return leave_out(extents, extent);
}

bool pd_extents_add(struct pd_extents *extents, struct pd_extent extent)
{
    bool overflows = extent.range.offset > INT64_MAX ||
                     extent.range.size > (UINT64_C(1) << 63) - extent.range.offset;
    if (extent.range.size && overflows && !report_stray(extents, &extent))
        return false;
    struct pd_extent *items = pd_grow(extents->allocator, extents->items, &extents->capacity,
                                      extents->count + 1, sizeof extent, "the map of sections");
    if (!items)
        return false;
    extents->items = items;
    items[extents->count++] = extent;
    return true;
}

static int compare(uint64_t one, uint64_t other)
{
    return (one > other) - (one < other);
}

static int by_offset(const void *first, const void *second)
{
    const struct pd_extent *one = first;
    const struct pd_extent *other = second;
    int order = compare(one->range.offset, other->range.offset);
    return order ? order
                 : compare((uint64_t)one->kind << 32 | one->number,
                           (uint64_t)other->kind << 32 | other->number);
}

static bool takes_room(const struct pd_extent *extent)
{
    return extent->range.size && !extent->left_out;
}

bool pd_check_overlaps(struct pd_extents *extents)
{
    qsort(extents->items, extents->count, sizeof *extents->items, by_offset);
    struct pd_extent *before = NULL;
    for (size_t i = 0; i < extents->count; i++) {
        struct pd_extent *extent = &extents->items[i];
        if (!takes_room(extent))
            continue;
        if (before && extent->range.offset < end_of(before)) {
            pd_report(extents->allocator.report, PD_SECTION_OVERLAP, AT(extent->range.offset),
                      SPAN " runs into " SPAN, SPAN_OF(before), SPAN_OF(extent));
            bool before_goes = leave_out(extents, before);
            if (!leave_out(extents, extent) && !before_goes)
                return false;
            if (!before_goes)
                continue;
        }
        before = extent;
    }
    return true;
}

static bool is_stray(const struct pd_extents *extents, const struct pd_extent *extent,
                     uint64_t reach)
{
    /* Id lists of any length may lie before the attrs, and only the attrs would tell. */
    if (extent->kind == PERFDATA_SECTION_DATA ||
        (extent->kind == PERFDATA_SECTION_ATTR && reach != extents->file_size))
        return false;
    return extent->range.offset > extents->file_size + WIDEST_GAP;
}

static bool is_last(const struct pd_extents *extents, size_t index)
{
    while (++index < extents->count)
        if (takes_room(&extents->items[index]))
            return false;
    return true;
}

bool pd_check_file_end(struct pd_extents *extents, bool *cut_reported, uint64_t *end)
{
    uint64_t reach = 0;
    bool all_known = true;
    for (size_t i = 0; i < extents->count; i++) {
        struct pd_extent *extent = &extents->items[i];
        all_known &= !extent->left_out;
        if (!takes_room(extent))
            continue;
        if (pd_in_file(extents, extent->range)) {
            reach = end_of(extent);
        } else if (is_stray(extents, extent, reach)) {
            all_known = false;
            if (!report_stray(extents, extent))
                return false;
        } else if (extent->kind == PERFDATA_SECTION_DATA) {
            return true;
        } else if (extent->kind != PERFDATA_SECTION_EVENT_TYPES || is_last(extents, i)) {
            bool of_events = extent->kind < PERFDATA_SECTION_DATA;
            pd_report(extents->allocator.report, of_events ? PD_ATTR_CUT : PD_FEATURE_CUT,
                      AT(extent->range.offset), "the file ends at %#" PRIx64 ", short of " SPAN,
                      extents->file_size, SPAN_OF(extent));
            *cut_reported = true;
            return true;
        }
    }
    if (all_known && !*cut_reported)
        *end = reach;
    return true;
}
