/* Gathers the tracing data from wherever a capture has it: a feature, a payload, or simpleperf's
 * records, which may be split. */
#include "stage/profile_stages.h"

#include "base/buffer.h"

struct tracing {
    struct pd_stage stage;
    struct pd_table *formats;
    bool checks;

    struct pd_buffer gathered; /* a payload or a split record, so far */
    perfdata_location location;
    uint64_t payload_left;
    bool in_split, split_may_be_tracing;
};

static void take_data(struct tracing *tracing, const uint8_t *data, size_t size,
                      const perfdata_location *location)
{
    struct pd_allocator allocator = tracing->stage.reading->allocator;
    const char *complaint = pd_add_trace_formats(tracing->formats, allocator, data, size);
    if (complaint && tracing->checks)
        pd_report(allocator.report, PD_PROFILE_TRACING_DATA, location, "the tracing data %s",
                  complaint);
}

static bool holds_tracing_data(uint32_t type)
{
    return type == PERFDATA_RECORD_HEADER_TRACING_DATA || type == PD_SIMPLEPERF_TRACING_DATA;
}

/* Both of simpleperf's records hold a length, and then the data. */
static void take_simpleperf_record(struct tracing *tracing, const uint8_t *bytes, size_t size,
                                   const perfdata_location *location)
{
    struct pd_cursor cursor = {.start = bytes, .end = size};
    const uint8_t *head = pd_cursor_take(&cursor, PD_RECORD_HEADER_SIZE + 4);
    if (!head)
        return;
    size_t length = pd_at_most(
        pd_cursor_left(&cursor),
        pd_load32(head + PD_RECORD_HEADER_SIZE, pd_stage_context(&tracing->stage)->big_endian));
    take_data(tracing, pd_cursor_take(&cursor, length), length, location);
}

/* The type shows once four bytes are there, which may take more than one piece. */
static void gather_piece(struct tracing *tracing, const uint8_t *piece, size_t size)
{
    struct pd_buffer *gathered = &tracing->gathered;
    pd_put_bytes(gathered, piece, size);
    if (gathered->size >= 4 &&
        !holds_tracing_data(
            pd_load32(gathered->bytes, pd_stage_context(&tracing->stage)->big_endian))) {
        tracing->split_may_be_tracing = false;
        gathered->size = 0;
    }
}

static void follow_simpleperf(struct tracing *tracing, const perfdata_record *record)
{
    const uint8_t *body = record->bytes + PD_RECORD_HEADER_SIZE;
    size_t size = record->size - PD_RECORD_HEADER_SIZE;
    if (record->type == PD_SIMPLEPERF_SPLIT) {
        if (!tracing->in_split) {
            tracing->split_may_be_tracing = true;
            tracing->location = record->location;
        }
        tracing->in_split = true;
        if (tracing->split_may_be_tracing)
            gather_piece(tracing, body, size);
        return;
    }
    if (record->type == PD_SIMPLEPERF_SPLIT_END)
        take_simpleperf_record(tracing, tracing->gathered.bytes, tracing->gathered.size,
                               &tracing->location);
    else if (holds_tracing_data(record->type))
        take_simpleperf_record(tracing, record->bytes, record->size, &record->location);
    tracing->in_split = false;
    pd_buffer_free(&tracing->gathered);
}

static void take_piece(struct tracing *tracing, struct pd_bytes piece)
{
    pd_put_bytes(&tracing->gathered, piece.bytes, piece.size);
    tracing->payload_left -= piece.size;
    if (tracing->payload_left || tracing->gathered.shortage.wanted)
        return;
    take_data(tracing, tracing->gathered.bytes, tracing->gathered.size, &tracing->location);
    pd_buffer_free(&tracing->gathered);
}

static void take(struct tracing *tracing, const struct pd_item *item)
{
    if (item->kind == PD_ITEM_PAYLOAD) {
        if (tracing->payload_left)
            take_piece(tracing, item->piece);
        return;
    }
    tracing->payload_left = 0;
    if (pd_is_feature(item, PERFDATA_FEATURE_TRACING_DATA)) {
        take_data(tracing, item->feature->bytes, (size_t)item->feature->size,
                  &((const struct pd_section *)item->feature)->location);
    } else if (item->kind == PD_ITEM_RECORD &&
               pd_stage_context(&tracing->stage)->dialect == PD_SIMPLEPERF) {
        follow_simpleperf(tracing, &item->record);
    } else if (pd_is_record_of(item, PERFDATA_RECORD_HEADER_TRACING_DATA)) {
        pd_buffer_free(&tracing->gathered);
        tracing->payload_left = item->record.payload_size;
        tracing->location = item->record.location;
    }
}

static enum pd_flow next(struct pd_stage *stage, struct pd_item *item)
{
    struct tracing *tracing = (struct tracing *)stage;
    enum pd_flow flow = pd_pull(stage->upstream, item);
    if (flow != PD_ITEM || item->kind == PD_ITEM_RUN)
        return flow;
    bool had_failed = pd_stage_report(stage)->failed;
    take(tracing, item);
    if (tracing->gathered.shortage.wanted)
        pd_fail_shortage(pd_stage_report(stage), &tracing->location, &tracing->gathered.shortage,
                         "the tracing data");
    return pd_stage_report(stage)->failed && !had_failed ? PD_FAILED : PD_ITEM;
}

static void release(struct pd_stage *stage)
{
    pd_buffer_free(&((struct tracing *)stage)->gathered);
}

struct pd_stage *pd_tracing_stage(struct pd_reading *reading, struct pd_stage *upstream,
                                  struct pd_table *formats, bool checks)
{
    struct tracing *tracing = PD_NEW_STAGE(struct tracing, reading, upstream, next, release);
    if (!tracing)
        return NULL;
    tracing->formats = formats;
    tracing->checks = checks;
    tracing->gathered = pd_buffer_for(reading);
    return &tracing->stage;
}
