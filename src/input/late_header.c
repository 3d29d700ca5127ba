#include "input/late_header.h"

#include "format/header.h"

/* A reading ahead of the real one, to which it leaves the findings. */
struct preview {
    struct pd_reading reading;
    struct pd_report unheard;
    struct pd_part pipe;
};

static bool is_attr(const struct pd_item *item)
{
    return item->kind == PD_ITEM_RECORD && item->record.type == PERFDATA_RECORD_HEADER_ATTR;
}

/* A tail that holds compressed records cannot be read before the rest of their stream. */
static uint64_t find_tail(struct preview *preview)
{
    struct pd_stage *stored = pd_stored_stage(&preview->reading, preview->pipe, false);
    uint64_t first_attr = 0;
    struct pd_item item;
    while (pd_pull(stored, &item) == PD_ITEM && item.kind != PD_ITEM_GAP) {
        if (!first_attr && is_attr(&item))
            first_attr = preview->pipe.source->position - item.record.size;
        if (first_attr && item.kind == PD_ITEM_CARRIER) {
            first_attr = 0;
            break;
        }
    }
    pd_stage_close(stored);
    return first_attr;
}

/* A gap may hide a kernel record, so it counts as one. */
static bool needs_attr(const struct pd_item *item)
{
    return item->kind == PD_ITEM_GAP ||
           (item->kind == PD_ITEM_RECORD && pd_kernel_layout(item->record.type));
}

/* A feature may change how the records after it are framed. */
static bool ends_head(const struct pd_item *item)
{
    return is_attr(item) ||
           (item->kind == PD_ITEM_RECORD && item->record.type == PERFDATA_RECORD_HEADER_FEATURE);
}

/* Only unpacking shows what a carrier holds. */
static bool head_needs_attr(struct preview *preview)
{
    struct pd_stage *chain = pd_stored_stage(&preview->reading, preview->pipe, false);
    chain = chain ? pd_unpack_stage(&preview->reading, chain, NULL) : NULL;
    struct pd_item item;
    bool needs = false;
    while (!needs && pd_pull(chain, &item) == PD_ITEM && !ends_head(&item))
        needs = needs_attr(&item);
    pd_stage_close(chain);
    return needs;
}

static bool starts_as_usual(struct pd_source *source, bool big_endian)
{
    const uint8_t *bytes;
    const size_t enough = PD_PIPE_HEADER_SIZE + PD_RECORD_HEADER_SIZE;
    if (pd_source_peek(source, enough, &bytes) < enough)
        return true;
    uint32_t type = pd_load32(bytes + PD_PIPE_HEADER_SIZE, big_endian);
    return type == PERFDATA_RECORD_HEADER_ATTR || type == PERFDATA_RECORD_HEADER_FEATURE;
}

uint64_t pd_find_late_header(struct pd_reading *reading, struct pd_part pipe)
{
    struct pd_report *report = reading->allocator.report;
    if (pipe.source->position ||
        starts_as_usual(pipe.source, reading->catalog->context.big_endian) ||
        (!pipe.source->seekable && !pd_source_spool(pipe.source, report)))
        return 0;

    struct preview preview = {.reading = *reading, .pipe = pipe};
    pd_report_like(&preview.unheard, report);
    preview.reading.allocator.report = &preview.unheard;
    preview.reading.damage = NULL;
    uint64_t tail = find_tail(&preview);
    reading->totals.previewed = pipe.source->position;
    bool is_late = tail && head_needs_attr(&preview);
    reading->totals.previewed += preview.reading.totals.unpacked;
    pd_report_merge_failures(report, &preview.unheard);
    return is_late && !preview.unheard.failed ? tail : 0;
}
