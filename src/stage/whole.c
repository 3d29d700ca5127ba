/* A record must not be written before all that belongs to it is known to be there. */
#include "stage/stages.h"

#include "frame/split.h"

struct whole {
    struct pd_stage stage;
    struct pd_ledger *ledger;
    struct pd_spool spool;
    struct pd_backlog held;
    enum {
        PASSING,
        IN_PAYLOAD,
        IN_SPLIT,
        RELEASING
    } step;
    uint32_t type;    /* of the first record held */
    uint64_t missing; /* bytes of the payload */
    struct pd_split split;
};

static void drop_held(struct whole *whole)
{
    pd_tally_record(whole->ledger, PERFDATA_LOST, NULL, whole->type,
                    whole->step == IN_PAYLOAD ? "the payload is cut short"
                                              : "the pieces are not all there");
    pd_backlog_clear(&whole->held);
    whole->step = PASSING;
}

static bool is_piece(const struct whole *whole, const struct pd_item *item, uint32_t type)
{
    return pd_is_record_of(item, type) && pd_stage_context(&whole->stage)->dialect == PD_SIMPLEPERF;
}

/* Whether the item goes on with what is held. It counts the bytes that it brings. */
static bool continues(struct whole *whole, const struct pd_item *item)
{
    if (whole->step == IN_PAYLOAD) {
        if (item->kind != PD_ITEM_PAYLOAD)
            return false;
        whole->missing -= item->piece.size;
        whole->step = whole->missing ? IN_PAYLOAD : RELEASING;
        return true;
    }
    const struct pd_context *context = pd_stage_context(&whole->stage);
    struct pd_split *split = &whole->split;
    if (is_piece(whole, item, PD_SIMPLEPERF_SPLIT_END) && pd_split_adds_up(split, context)) {
        whole->step = RELEASING;
        return true;
    }
    if (!is_piece(whole, item, PD_SIMPLEPERF_SPLIT))
        return false;
    pd_split_add(split, &item->record);
    return !pd_split_has_header(split) || split->size <= pd_split_stated_size(split, context);
}

/* Whether the item starts something that has to be held. */
static bool starts(struct whole *whole, const struct pd_item *item)
{
    const perfdata_record *record = &item->record;
    if (item->kind == PD_ITEM_RECORD && record->payload_size) {
        whole->step = IN_PAYLOAD;
        whole->missing = record->payload_size;
    } else if (is_piece(whole, item, PD_SIMPLEPERF_SPLIT)) {
        whole->step = IN_SPLIT;
        whole->split.size = 0;
        pd_split_add(&whole->split, record);
    } else {
        return false;
    }
    whole->type = record->type;
    return true;
}

static enum pd_flow next(struct pd_stage *stage, struct pd_item *item)
{
    struct whole *whole = (struct whole *)stage;
    for (;;) {
        enum pd_flow flow = whole->step == RELEASING ? pd_backlog_take(&whole->held, item) : PD_END;
        if (flow != PD_END)
            return flow;
        if (whole->step == RELEASING)
            whole->step = PASSING;

        flow = pd_pull(stage->upstream, item);
        if (flow == PD_ITEM && item->kind == PD_ITEM_FRAME_END)
            continue;
        if (whole->step != PASSING && (flow != PD_ITEM || !continues(whole, item)))
            drop_held(whole);
        if (flow == PD_ITEM && whole->step == PASSING &&
            is_piece(whole, item, PD_SIMPLEPERF_SPLIT_END))
            continue;
        if (flow != PD_ITEM || (whole->step == PASSING && !starts(whole, item)))
            return flow;
        if (!pd_backlog_put(&whole->held, item))
            return PD_FAILED;
    }
}

static void release(struct pd_stage *stage)
{
    struct whole *whole = (struct whole *)stage;
    pd_backlog_free(&whole->held);
    pd_spool_close(&whole->spool);
}

struct pd_stage *pd_whole_stage(struct pd_reading *reading, struct pd_stage *upstream,
                                struct pd_ledger *ledger)
{
    struct whole *whole = PD_NEW_STAGE(struct whole, reading, upstream, next, release);
    if (!whole)
        return NULL;
    whole->ledger = ledger;
    whole->held = pd_backlog_of(reading, &whole->spool);
    return &whole->stage;
}
