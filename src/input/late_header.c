#include "input/late_header.h"

#include "format/header.h"
#include "frame/records.h"

static bool peek_record(struct pd_source *source, const struct pd_context *context,
                        perfdata_record *record)
{
    const uint8_t *bytes;
    size_t held = pd_source_peek(source, PD_RECORD_HEADER_SIZE, &bytes);
    enum pd_framing framing = pd_frame_record(bytes, held, context, record);
    return (framing == PD_FRAMED || framing == PD_FRAMING_NEEDS_BODY) &&
           !pd_payload_length_size(context, record->type);
}

/* A tail that holds compressed records cannot be read before the rest of their stream. */
static uint64_t find_tail(struct pd_source *source, const struct pd_context *context)
{
    uint64_t first_attr = 0;
    for (perfdata_record record; peek_record(source, context, &record);
         source->position += record.size) {
        if (record.type == PERFDATA_RECORD_HEADER_ATTR && !first_attr)
            first_attr = source->position;
        if (first_attr && pd_is_carrier(record.type))
            return 0;
    }
    return first_attr;
}

/* A gap may hide a kernel record, so it counts as one. */
static bool needs_attr(const struct pd_item *item)
{
    return item->kind == PD_ITEM_GAP ||
           (item->kind == PD_ITEM_RECORD && pd_kernel_layout(item->record.type));
}

/* Only unpacking shows what a carrier holds. The findings are left to the real reading. */
static bool head_needs_attr(const struct pd_reading *reading, struct pd_part head)
{
    struct pd_report unheard;
    pd_report_like(&unheard, reading->allocator.report);
    struct pd_reading preview = *reading;
    preview.allocator.report = &unheard;
    preview.damage = NULL;

    struct pd_stage *chain = pd_stored_stage(&preview, head, false);
    chain = chain ? pd_unpack_stage(&preview, chain, NULL) : NULL;
    struct pd_item item;
    enum pd_flow flow;
    do
        flow = pd_pull(chain, &item);
    while (flow == PD_ITEM && !needs_attr(&item));
    pd_stage_close(chain);
    pd_report_merge_failures(reading->allocator.report, &unheard);
    return flow != PD_END && !unheard.failed;
}

uint64_t pd_find_late_header(const struct pd_reading *reading, struct pd_part pipe)
{
    const struct pd_context *context = &reading->catalog->context;
    struct pd_source *source = pipe.source;
    const uint8_t *bytes;
    const size_t enough = PD_PIPE_HEADER_SIZE + PD_RECORD_HEADER_SIZE;
    if (source->position || pd_source_peek(source, enough, &bytes) < enough)
        return 0;
    uint32_t type = pd_load32(bytes + PD_PIPE_HEADER_SIZE, context->big_endian);
    if (type == PERFDATA_RECORD_HEADER_ATTR || type == PERFDATA_RECORD_HEADER_FEATURE ||
        (!source->seekable && !pd_source_spool(source, reading->allocator.report)))
        return 0;
    source->position = PD_PIPE_HEADER_SIZE;
    struct pd_part head = pipe;
    head.end = find_tail(source, context);
    return head.end && head_needs_attr(reading, head) ? head.end : 0;
}
