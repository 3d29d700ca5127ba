/* Before the stored stage reads a record, this one looks at it and at what follows it. A record
 * that cannot be trusted is never pulled: the source is moved on to where reading can resume. */
#include "stage/stages.h"

#include "input/causes.h"
#include "input/identify.h"
#include "stage/repeats.h"

#include <inttypes.h>

#define SEARCH_STEP (64 * PD_KIB)

struct recover {
    struct pd_stage stage;
    struct pd_lookout lookout;
    struct pd_repeats repeats;
    uint64_t payload_left;
    bool owes_gap;
    size_t sample_end_zeros; /* 1 + how many the last sample ended with; 0 if there was none */

    /* What followed the last record, if that was sound. */
    uint64_t next_position;
    struct pd_sighting next;
};

static size_t zeros_at_end(const perfdata_record *record)
{
    size_t count = 0;
    while (count < 8 && record->bytes[record->size - 1 - count] == 0)
        count++;
    return count;
}

/* Whether text that a pipe may hold starts so far ahead, and a record or the end comes after it.
 * Long text is found piece by piece. */
static bool text_leads_on(struct recover *recover, size_t ahead)
{
    struct pd_lookout *lookout = &recover->lookout;
    struct pd_source *source = lookout->part.source;
    bool big_endian = pd_stage_context(&recover->stage)->big_endian;
    size_t text = lookout->part.is_pipe ? pd_stray_text_at(source, ahead, big_endian) : 0;
    return text && (pd_look_at(lookout, ahead + text).look <= PD_LOOKS_FAULTY ||
                    pd_stray_text_at(source, ahead + text, big_endian));
}

/* Damage follows the sound record at the position, and may have begun in it. Zeros have not if the
 * record ends as its like do; nor has text, if the record does not end in text. */
static bool is_shown_whole(struct recover *recover, perfdata_record record)
{
    struct pd_lookout *lookout = &recover->lookout;
    bool may_be_packed = pd_may_lie_in_a_frame(lookout, 0, &record);
    if (text_leads_on(recover, record.size))
        return !may_be_packed || pd_stage_report(&recover->stage)->verdict == PERFDATA_OK;
    if (may_be_packed)
        return false;
    size_t held = pd_at_most(
        pd_source_peek(lookout->part.source, record.size + PD_PROSE_SHOWS_IN, &record.bytes) -
            record.size,
        PD_PROSE_SHOWS_IN);
    const uint8_t *damage = record.bytes + record.size;
    if (held >= PD_RECORD_HEADER_SIZE && pd_all_zero(damage, PD_RECORD_HEADER_SIZE)) {
        bool has_model = record.type == PERFDATA_RECORD_SAMPLE && recover->sample_end_zeros;
        return zeros_at_end(&record) < (has_model ? recover->sample_end_zeros : 8);
    }

    size_t prose = pd_prose_length(damage, held);
    bool ends_in_text = pd_text_length(damage - 1, 1);
    if (prose >= PD_LEAST_PROSE && !ends_in_text)
        return true;
    /* Less text is known by the records that follow it at once. */
    size_t most = record.size + prose + 1;
    return prose && !ends_in_text &&
           pd_find_resumption(lookout, record.size + 1, most, false) < most;
}

/* Move the source to where reading can resume. False if the records end first. */
static bool search(struct recover *recover)
{
    struct pd_source *source = recover->lookout.part.source;
    const uint8_t *bytes;
    for (size_t from = 1;; from = 0) {
        size_t step =
            pd_at_most(pd_at_most(pd_source_peek(source, SEARCH_STEP, &bytes), SEARCH_STEP),
                       pd_part_left(&recover->lookout.part));
        size_t found = pd_find_resumption(&recover->lookout, from, step, false);
        source->position += found;
        if (found < step || step == 0)
            return found < step;
        /* The stored stage counts these bytes when it is next pulled, but a caller may be waiting.
         */
        struct pd_reading *reading = recover->stage.reading;
        if (reading->tick && (source->position & (PD_MIB - 1)) < step)
            reading->tick(reading);
        if (pd_stage_report(&recover->stage)->failed)
            return false;
    }
}

static enum pd_flow gap(struct recover *recover, struct pd_item *item)
{
    recover->repeats.after_damage = true;
    pd_item_start(item, PD_ITEM_GAP);
    return PD_ITEM;
}

/* Give up the bytes from the position on, in which the damage shows so far ahead. */
static enum pd_flow pass_damage(struct recover *recover, size_t ahead, struct pd_item *item)
{
    struct pd_source *source = recover->lookout.part.source;
    struct pd_report *report = pd_stage_report(&recover->stage);
    const perfdata_location start = *PD_AT(source, source->position);
    enum pd_rule cause = pd_name_damage(source, ahead, report);
    if (!search(recover))
        recover->stage.flow =
            pd_source_failed(source, report) || report->failed ? PD_FAILED : PD_CUT;

    uint64_t end = PD_AT(source, source->position)->offset;
    if (cause == PD_DATA_DAMAGED)
        pd_report(report, cause, &start,
                  "%" PRIu64 " bytes, up to %#" PRIx64 ", hold no record that can be trusted",
                  end - start.offset, end);
    pd_add_span(recover->stage.reading->damage, cause, start.file, start.offset, end);
    return gap(recover, item);
}

/* A carrier whose size is too large has swallowed the start of the next frame, or passes the end of
 * the data. Its own frame may be whole all the same. Returns whether it was cut there. */
static bool cut_carrier(struct recover *recover, perfdata_record record, struct pd_item *item)
{
    struct pd_source *source = recover->lookout.part.source;
    size_t start = pd_carrier_header_size(record.type);
    size_t size = pd_at_most(record.size, pd_part_left(&recover->lookout.part));
    size_t end = size > start ? pd_find_resumption(&recover->lookout, start, size, true) : 0;
    if (!end || end == record.size || pd_source_held(source, &record.bytes) < end)
        return false;

    record.location = *PD_AT(source, source->position);
    pd_report(pd_stage_report(&recover->stage), PD_DATA_DAMAGED, &record.location,
              "a compressed record of %" PRIu32 " bytes can have only %zu", record.size, end);
    record.size = (uint32_t)end;
    record.broken = true;
    pd_item_start(item, PD_ITEM_CARRIER);
    item->record = record;
    item->packed = (struct pd_packed){record.bytes + start, end - start, PD_PACKED_CUT};
    source->position += end;
    recover->owes_gap = true;
    return true;
}

/* Pass over the trusted record at the position if it is a copy, but not over true records that
 * start inside it. */
static bool skip_repeat(struct recover *recover, perfdata_record record)
{
    struct pd_source *source = recover->lookout.part.source;
    pd_source_held(source, &record.bytes);
    if (!pd_is_repeat(&recover->repeats, &recover->lookout, &record)) {
        if (record.time) {
            recover->lookout.earlier_time = recover->lookout.time;
            recover->lookout.time = record.time;
        }
        if (record.type == PERFDATA_RECORD_SAMPLE) {
            recover->sample_end_zeros = zeros_at_end(&record) + 1;
            recover->lookout.packed_until = 0;
        } else if (pd_is_carrier(record.type)) {
            recover->lookout.packed_until = UINT64_MAX;
        }
        return false;
    }
    size_t hidden =
        record.type == PERFDATA_RECORD_SAMPLE ? pd_find_hidden_sample(&recover->lookout, 0) : 0;
    size_t size = hidden ? pd_find_resumption(&recover->lookout, 1, hidden, false) : record.size;
    recover->repeats.after_damage |= hidden != 0;
    const perfdata_location *location = PD_AT(source, source->position);
    pd_report(pd_stage_report(&recover->stage), PD_DATA_REPEATED, location,
              "a record is an exact copy of an earlier one");
    pd_add_span(recover->stage.reading->damage, PD_DATA_REPEATED, location->file, location->offset,
                location->offset + size);
    source->position += size;
    return true;
}

static enum pd_flow pull_stored(struct recover *recover, struct pd_item *item)
{
    struct pd_source *source = recover->lookout.part.source;
    uint64_t position = source->position;
    enum pd_flow flow = pd_pull(recover->stage.upstream, item);
    if (flow != PD_ITEM)
        return flow;
    recover->payload_left = item->kind == PD_ITEM_PAYLOAD ? recover->payload_left - item->piece.size
                                                          : item->record.payload_size;
    bool is_stuck = item->kind == PD_ITEM_GAP && source->position == position;
    return is_stuck && !pd_stage_report(&recover->stage)->failed ? pass_damage(recover, 0, item)
                                                                 : PD_ITEM;
}

static enum pd_flow end(struct recover *recover, struct pd_item *item)
{
    struct pd_source *source = recover->lookout.part.source;
    const uint8_t *bytes;
    size_t held = pd_part_left(&recover->lookout.part)
                      ? pd_source_peek(source, PD_PIPE_HEADER_SIZE, &bytes)
                      : 0;
    if (!held)
        return pull_stored(recover, item);
    if (!pd_starts_capture(bytes, held))
        return PD_CUT; /* at the stated end of a file that has lost its feature table */
    pd_report_joined(source, source->position, pd_stage_report(&recover->stage));
    return PD_END;
}

static enum pd_flow next(struct pd_stage *stage, struct pd_item *item)
{
    struct recover *recover = (struct recover *)stage;
    struct pd_lookout *lookout = &recover->lookout;
    struct pd_source *source = lookout->part.source;
    if (recover->owes_gap) {
        recover->owes_gap = false;
        return gap(recover, item);
    }
    if (recover->payload_left)
        return pull_stored(recover, item);

    /* The feature may be left over from an earlier form, so it is believed only so far. */
    if (!lookout->packed_until && !recover->sample_end_zeros &&
        stage->reading->catalog->features[PERFDATA_FEATURE_COMPRESSED])
        lookout->packed_until = source->position + 2 * SEARCH_STEP;

    struct pd_sighting here;
    do {
        if (lookout->part.is_pipe && pd_part_left(&lookout->part))
            pd_skip_text(source, pd_stage_report(stage), pd_stage_context(stage)->big_endian);
        bool is_known =
            recover->next.look == PD_LOOKS_SOUND && recover->next_position == source->position;
        here = is_known ? recover->next : pd_look_at(lookout, 0);
        if (here.look == PD_LOOKS_LIKE_END)
            return end(recover, item);

        recover->next_position = source->position + here.record.size;
        if (pd_can_trust(lookout, &here, &recover->next))
            continue;
        bool is_carrier = pd_is_carrier(here.record.type) && here.look <= PD_LOOKS_MISSIZED;
        if (is_carrier && here.look == PD_LOOKS_SOUND && text_leads_on(recover, here.record.size))
            continue;
        if (is_carrier && cut_carrier(recover, here.record, item))
            return PD_ITEM;
        /* What is left of a carrier can be decoded, and zstd will tell where that ends. */
        if (here.look != PD_LOOKS_SOUND || !(is_carrier || is_shown_whole(recover, here.record)))
            return pass_damage(
                recover,
                here.look == PD_LOOKS_SOUND || here.look == PD_LOOKS_FAULTY ? here.record.size : 0,
                item);
    } while (here.look == PD_LOOKS_SOUND && skip_repeat(recover, here.record));
    return pull_stored(recover, item);
}

static void release(struct pd_stage *stage)
{
    pd_repeats_free(&((struct recover *)stage)->repeats, stage->reading->allocator.budget);
}

struct pd_stage *pd_recover_stage(struct pd_reading *reading, struct pd_stage *upstream,
                                  struct pd_part part)
{
    struct recover *recover = PD_NEW_STAGE(struct recover, reading, upstream, next, release);
    if (!recover)
        return NULL;
    recover->lookout = (struct pd_lookout){.reading = reading, .part = part};
    return &recover->stage;
}
