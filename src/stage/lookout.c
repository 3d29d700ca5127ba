#include "stage/lookout.h"

#include "check/checker.h"
#include "input/carriers.h"
#include "input/causes.h"
#include "input/identify.h"
#include "zstd/frames.h"

#define FREE_WORK (UINT64_C(4) << 20)
#define LIKELY_PAUSE (UINT64_C(1) << 47) /* in nanoseconds: a day and a half */

enum {
    WORK_PER_BYTE = 8,
    MISC_UNASSIGNED = 0x0ff8,
    FRAME_START_SIZE = PD_COMPRESSED2_HEADER_SIZE + 4,
    MOST_UNKNOWN_IN_A_ROW = 8,
    ENOUGH_EVIDENCE = 4
};

bool pd_may_search(struct pd_lookout *lookout, uint64_t work)
{
    uint64_t passed = lookout->part.source->position - lookout->part.start;
    if (lookout->work + work > FREE_WORK + WORK_PER_BYTE * passed)
        return false;
    lookout->work += work;
    return true;
}

/* A small number in the middle of a record has a known type too, but nothing after it. */
static bool has_header(const struct pd_context *context, const perfdata_record *record)
{
    bool misc_is_free = pd_is_carrier(record->type) || record->type >= PD_SIMPLEPERF_FIRST_TYPE;
    return pd_record_layout(context, record->type) && (record->misc || record->size) &&
           (misc_is_free || !(record->misc & MISC_UNASSIGNED));
}

/* It sets the record's time. */
static bool is_sound(const struct pd_lookout *lookout, perfdata_record *record)
{
    static const enum pd_rule signs_of_damage[] = {PD_RECORD_TRAILING, PD_SAMPLE_TRAILING,
                                                   PD_RECORD_ID_UNLISTED};
    if (pd_is_carrier(record->type))
        return record->size > pd_carrier_header_size(record->type);
    if (record->type == PD_SIMPLEPERF_SPLIT || record->type == PD_SIMPLEPERF_SPLIT_END)
        return true;

    struct pd_report unheard;
    pd_report_like(&unheard, lookout->reading->allocator.report);
    struct pd_checker checker = {.catalog = lookout->reading->catalog, .report = &unheard};
    bool sound = pd_check_record(&checker, record);
    for (size_t i = 0; i < PD_COUNT(signs_of_damage); i++)
        sound &= !pd_has_finding(&unheard, signs_of_damage[i]);
    return sound;
}

/* A carrier whose type is damaged still has its frame, and a size that leads to the next record. */
static bool was_a_carrier(const struct pd_lookout *lookout, const perfdata_record *record)
{
    const uint8_t *bytes = record->bytes;
    return lookout->packed_until && record->size >= FRAME_START_SIZE &&
           (pd_starts_frame(bytes + PD_RECORD_HEADER_SIZE, 4) ||
            pd_starts_frame(bytes + PD_COMPRESSED2_HEADER_SIZE, 4));
}

static enum pd_look look_at(struct pd_lookout *lookout, size_t ahead, perfdata_record *record)
{
    const struct pd_context *context = &lookout->reading->catalog->context;
    struct pd_source *source = lookout->part.source;
    const uint8_t *bytes;
    uint64_t room = pd_part_left(&lookout->part) - ahead;
    size_t held = room ? pd_source_peek(source, ahead + PD_PIPE_HEADER_SIZE, &bytes) : 0;
    if (held <= ahead || pd_starts_capture(bytes + ahead, held - ahead))
        return PD_LOOKS_LIKE_END;
    if (pd_frame_record(bytes + ahead, held - ahead, context, record) == PD_FRAMING_NEEDS_HEADER)
        return room < PD_RECORD_HEADER_SIZE ? PD_LOOKS_LIKE_DAMAGE : PD_LOOKS_CUT;
    if (held >= ahead + PD_COMPRESSED2_HEADER_SIZE &&
        pd_carrier_has_wrapped(record, context->big_endian))
        return PD_LOOKS_WRAPPED;

    bool is_header = has_header(context, record);
    /* Only simpleperf's own types are longer than a size can say. */
    bool size_is_possible = record->size <= room && (is_header || record->size <= UINT16_MAX);
    enum pd_framing framing = size_is_possible ? pd_peek_record(source, ahead, context, record)
                                               : PD_FRAMING_SIZE_TOO_SMALL;
    if (framing == PD_FRAMING_NEEDS_BODY)
        return is_header ? PD_LOOKS_CUT : PD_LOOKS_LIKE_DAMAGE;
    if (framing != PD_FRAMED ||
        (lookout->part.end != UINT64_MAX && record->payload_size > room - record->size))
        return is_header ? PD_LOOKS_MISSIZED : PD_LOOKS_LIKE_DAMAGE;
    if (is_header && is_sound(lookout, record))
        return PD_LOOKS_SOUND;
    if (was_a_carrier(lookout, record))
        return PD_LOOKS_LIKE_DAMAGE;
    return is_header ? PD_LOOKS_FAULTY : PD_LOOKS_UNKNOWN;
}

struct pd_sighting pd_look_at(struct pd_lookout *lookout, size_t ahead)
{
    struct pd_sighting sighting = {0};
    sighting.look = look_at(lookout, ahead, &sighting.record);
    if (sighting.look != PD_LOOKS_SOUND && lookout->part.stated_end &&
        lookout->part.source->position + ahead == lookout->part.stated_end)
        sighting.look = PD_LOOKS_LIKE_END;
    return sighting;
}

static bool is_likely_time(uint64_t time, uint64_t known)
{
    return !time || !known || (time > known ? time - known : known - time) < LIKELY_PAUSE;
}

/* The damage may have begun in the last time before it, so the time before that counts too. */
static bool follows_in_time(const struct pd_lookout *lookout, uint64_t time)
{
    return is_likely_time(time, lookout->time) || is_likely_time(time, lookout->earlier_time);
}

/* Records that end in a name fit almost any size, so data with many zeros holds pairs of them. */
static unsigned evidence_of(const perfdata_record *record)
{
    return record->type == PERFDATA_RECORD_SAMPLE || pd_is_carrier(record->type) ? 2 : 1;
}

static bool starts_sound_records(struct pd_lookout *lookout, size_t ahead)
{
    struct pd_sighting seen = pd_look_at(lookout, ahead);
    if (seen.look != PD_LOOKS_SOUND || !follows_in_time(lookout, seen.record.time) ||
        seen.record.payload_size > UINT16_MAX ||
        pd_may_lie_in_a_frame(lookout, ahead, &seen.record) ||
        (pd_is_carrier(seen.record.type) && seen.record.misc))
        return false;
    for (unsigned evidence = evidence_of(&seen.record); evidence < ENOUGH_EVIDENCE;
         evidence += evidence_of(&seen.record)) {
        uint64_t time = seen.record.time;
        if (seen.record.payload_size > UINT16_MAX)
            return true;
        ahead += seen.record.size + (size_t)seen.record.payload_size;
        if (lookout->part.is_pipe)
            ahead += pd_stray_text_at(lookout->part.source, ahead,
                                      lookout->reading->catalog->context.big_endian);
        seen = pd_look_at(lookout, ahead);
        if (seen.look > PD_LOOKS_CUT || !is_likely_time(seen.record.time, time) ||
            pd_may_lie_in_a_frame(lookout, ahead, &seen.record))
            return false;
        if (seen.look != PD_LOOKS_SOUND)
            return true;
    }
    return true;
}

static bool is_worth_a_look(struct pd_lookout *lookout, const perfdata_record *record)
{
    return record->size >= PD_RECORD_HEADER_SIZE &&
           has_header(&lookout->reading->catalog->context, record) &&
           pd_may_search(lookout, 32 + record->size / 8);
}

size_t pd_find_hidden_sample(struct pd_lookout *lookout, size_t ahead)
{
    const struct pd_context *context = &lookout->reading->catalog->context;
    const perfdata_record outer = pd_look_at(lookout, ahead).record;
    if (!pd_may_search(lookout, outer.size / 8))
        return 0;
    size_t end = ahead + outer.size;
    const uint8_t *bytes;
    size_t held = pd_source_peek(lookout->part.source, end + PD_RECORD_HEADER_SIZE, &bytes);
    for (size_t at = ahead + 1; at < end && at + PD_RECORD_HEADER_SIZE <= held; at++) {
        if (pd_load32(bytes + at, context->big_endian) != PERFDATA_RECORD_SAMPLE)
            continue;
        perfdata_record inner;
        pd_record_at(&inner, bytes + at, context);
        if (is_worth_a_look(lookout, &inner) && starts_sound_records(lookout, at) &&
            (outer.type != PERFDATA_RECORD_SAMPLE ||
             pd_look_at(lookout, at).record.time > outer.time))
            return at;
        held = pd_source_peek(lookout->part.source, end + PD_RECORD_HEADER_SIZE, &bytes);
    }
    return 0;
}

size_t pd_find_resumption(struct pd_lookout *lookout, size_t from, size_t to, bool frames_only)
{
    const struct pd_context *context = &lookout->reading->catalog->context;
    struct pd_source *source = lookout->part.source;
    const uint8_t *bytes;
    size_t held = pd_source_peek(source, to + FRAME_START_SIZE, &bytes);
    for (size_t at = from; at < to && at + PD_RECORD_HEADER_SIZE <= held; at++) {
        uint32_t type = pd_load32(bytes + at, context->big_endian);
        if (type - 1 >= UINT16_MAX) {
            if (!frames_only && pd_starts_capture(bytes + at, held - at))
                return at;
            continue;
        }
        size_t frame_at = at + pd_carrier_header_size(type);
        if (pd_is_carrier(type) && frame_at < held &&
            pd_starts_frame(bytes + frame_at, held - frame_at))
            return at;

        perfdata_record record;
        pd_record_at(&record, bytes + at, context);
        if (frames_only || !is_worth_a_look(lookout, &record))
            continue;
        if (starts_sound_records(lookout, at) && !pd_find_hidden_sample(lookout, at))
            return at;
        held = pd_source_peek(source, to + FRAME_START_SIZE, &bytes);
    }
    return to;
}

/* Whether a record that is not sound is one all the same: it holds no sound records, and a record's
 * header or the end follows it, perhaps after a few more of unknown types. */
static bool leads_on(struct pd_lookout *lookout, size_t ahead, struct pd_sighting sighting)
{
    for (unsigned count = 0;; count++) {
        const perfdata_record record = sighting.record;
        size_t end = ahead + record.size;
        if (pd_find_resumption(lookout, ahead + 1, end, false) < end)
            return false;
        if (record.payload_size)
            return true;
        if (lookout->part.is_pipe)
            end += pd_stray_text_at(lookout->part.source, end,
                                    lookout->reading->catalog->context.big_endian);

        sighting = pd_look_at(lookout, end);
        if (sighting.look != PD_LOOKS_UNKNOWN)
            return sighting.look <= PD_LOOKS_FAULTY;
        /* Noise is seldom so regular. */
        if (record.size % 8 == 0 && sighting.record.size % 8 == 0 &&
            sighting.record.misc == record.misc)
            return true;
        if (count == MOST_UNKNOWN_IN_A_ROW || !pd_may_search(lookout, sighting.record.size))
            return false;
        ahead = end;
    }
}

bool pd_can_trust(struct pd_lookout *lookout, const struct pd_sighting *here,
                  struct pd_sighting *next)
{
    const perfdata_record *record = &here->record;
    next->look = PD_LOOKS_LIKE_DAMAGE;
    if (here->look == PD_LOOKS_CUT)
        return pd_find_resumption(lookout, 1, pd_at_most(UINT16_MAX, record->size),
                                  pd_is_carrier(record->type)) ==
               pd_at_most(UINT16_MAX, record->size);
    if (here->look == PD_LOOKS_FAULTY || here->look == PD_LOOKS_UNKNOWN)
        return leads_on(lookout, 0, *here);
    if (here->look != PD_LOOKS_SOUND)
        return here->look == PD_LOOKS_WRAPPED;
    if (record->payload_size)
        return true;

    *next = pd_look_at(lookout, record->size);
    return next->look <= PD_LOOKS_MISSIZED ||
           (next->look == PD_LOOKS_UNKNOWN && leads_on(lookout, record->size, *next));
}
