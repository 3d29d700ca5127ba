#include "pipeline/stage.h"

void *pd_stage_new(struct pd_stage stage, size_t size)
{
    struct pd_stage *made = pd_alloc_zeroed(stage.reading->allocator, size, "a stage of reading");
    if (made)
        *made = stage;
    else
        pd_stage_close(stage.upstream);
    return made;
}

void pd_stage_close(struct pd_stage *stage)
{
    while (stage && !stage->lent) {
        struct pd_stage *upstream = stage->upstream;
        if (stage->release)
            stage->release(stage);
        pd_free(stage->reading->allocator.budget, stage);
        stage = upstream;
    }
}

enum pd_flow pd_drain(struct pd_stage *stage)
{
    struct pd_item item;
    enum pd_flow flow;
    bool had_gap = false;
    while ((flow = pd_pull(stage, &item)) == PD_ITEM)
        had_gap |= item.kind == PD_ITEM_GAP;
    return flow == PD_END && had_gap ? PD_CUT : flow;
}

enum pd_flow pd_flow_after(const struct pd_stage *stage, const struct pd_buffer *buffer,
                           const char *purpose)
{
    if (!buffer->shortage.wanted)
        return PD_ITEM;
    pd_fail_shortage(pd_stage_report(stage), NULL, &buffer->shortage, purpose);
    return PD_FAILED;
}

void pd_totals_add(struct pd_totals *totals, const struct pd_totals *more)
{
    totals->records += more->records;
    totals->samples += more->samples;
    pd_losses_add(&totals->losses, &more->losses);
    totals->late_untimed += more->late_untimed;
    totals->input_size += more->input_size;
    totals->input_read += more->input_read;
    totals->previewed += more->previewed;

    totals->carriers += more->carriers;
    totals->frames += more->frames;
    totals->packed += more->packed;
    totals->unpacked += more->unpacked;
    totals->samples_without_checksum += more->samples_without_checksum;
    totals->frames_without_checksum += more->frames_without_checksum;
    totals->frames_cut_before_checksum += more->frames_cut_before_checksum;
    totals->later_captures += more->later_captures;
}
