/* Nothing is passed on as it came. Each record and feature that toolkit/safe.c lists is written
 * anew from the fields that it lists, with stand-ins for those that perf needs and zero for the
 * rest. */
#include "stage/toolkit_stages.h"

#include "stage/blank_formats.h"
#include "stage/build_ids.h"
#include "toolkit/disguise.h"
#include "toolkit/new_events.h"
#include "toolkit/recode.h"
#include "toolkit/safe.h"

#include <stdio.h>

struct redact {
    struct pd_stage stage;
    const struct pd_errand *errand;
    uint64_t keep;
    uint64_t kinds_met;
    struct pd_run rest;

    struct pd_new_events events;
    struct pd_recoder recoder;
    struct pd_disguise disguise;
    struct pd_buffer formats, build_ids; /* a later stage may keep these for a while */
    perfdata_section section;

    /* Of what is being written. */
    struct pd_clearance clearance;
    struct pd_side_record side; /* with its new addresses; `record` is NULL for a feature */
};

static bool keeps(const struct redact *redact, uint64_t kinds)
{
    return (redact->keep & kinds) == kinds;
}

static bool is_named(const perfdata_field *field, const char *name)
{
    return strcmp(field->name, name) == 0;
}

/* ---- Fields ---- */

/* The release alone, since the rest of a version can name a builder or a branch. */
static struct pd_bytes release_in(struct pd_bytes version)
{
    size_t size = 0;
    while (
        size < version.size && size < 8 &&
        (version.bytes[size] == '.' || (version.bytes[size] >= '0' && version.bytes[size] <= '9')))
        size++;
    return (struct pd_bytes){version.bytes, size};
}

static struct pd_bytes new_text(struct redact *redact, const perfdata_field *field)
{
    static const struct {
        const char *field;
        enum pd_name_kind kind;
    } names[] = {{"filename", PD_PATH},      {"comm", PD_THREAD_NAME}, {"path", PD_CGROUP_PATH},
                 {"hostname", PD_HOST_NAME}, {"argv", PD_ARGUMENT},    {"name", PD_EVENT_NAME},
                 {"unit", PD_EVENT_NAME}};
    struct pd_bytes text = pd_content(field);
    if (redact->side.record && redact->side.record->type == PD_RECORD_KSYMBOL)
        return pd_stand_in(&redact->disguise.stand_ins, PD_PATH, text);
    for (size_t i = 0; i < PD_COUNT(names); i++)
        if (is_named(field, names[i].field))
            return pd_stand_in(&redact->disguise.stand_ins, names[i].kind, text);
    if (is_named(field, "version"))
        return release_in(text);
    return is_named(field, "arch") && pd_is_known_architecture(text) ? text : pd_text("");
}

static uint64_t new_number(struct redact *redact, const perfdata_field *field)
{
    const struct pd_side_record *side = &redact->side;
    if (!side->record)
        return 0;
    if (field->offset < PD_RECORD_HEADER_SIZE)
        return field->value;
    if (is_named(field, "ips"))
        return perfdata_marker_name(field->value)
                   ? field->value
                   : pd_new_address(&redact->disguise.relocation, redact->disguise.thread,
                                    PD_MODE_USER, field->value);
    if (side->record->type == PD_RECORD_CGROUP)
        return pd_cgroup_stand_in(&redact->disguise.stand_ins, field->value);
    return is_named(field, "addr")    ? side->addr
           : is_named(field, "len")   ? side->len
           : is_named(field, "pgoff") ? side->pgoff
                                      : 0;
}

static void redact_field(void *user, perfdata_field *field)
{
    struct redact *redact = user;
    const char *safe_fields = redact->clearance.safe_fields;
    struct pd_bytes content = pd_text("");
    if (field->kind == PERFDATA_FIELD_BYTES) {
        if (is_named(field, "build_id")) {
            redact->kinds_met |= PERFDATA_PRIVATE_BUILD_IDS;
            content = pd_build_id_stand_in(&redact->disguise.stand_ins, pd_content(field),
                                           pd_text(redact->side.name));
        }
    } else if (!safe_fields || pd_is_among(pd_text(field->name), safe_fields)) {
        return;
    } else if (field->kind == PERFDATA_FIELD_TEXT) {
        content = new_text(redact, field);
    } else {
        field->value = new_number(redact, field);
        return;
    }
    field->bytes = content.bytes;
    field->value = content.size;
}

static void redact_attr(void *redact, perfdata_attr *attr)
{
    pd_redact_attr(attr, ((struct redact *)redact)->keep);
}

/* ---- Each of these returns whether the item goes on. ---- */

static bool rewrite_record(struct redact *redact, perfdata_record *record)
{
    struct pd_recoder *recoder = &redact->recoder;
    const perfdata_event *event = record->event;
    perfdata_sample sample;
    if (!pd_decode_record(recoder, record, &sample) ||
        !pd_disguise_sample(&redact->disguise, &recoder->input->context, record, &sample))
        return false;
    recoder->stack_id.size = 0;
    if (record->type != PERFDATA_RECORD_SAMPLE) {
        pd_decode_side_record(recoder->input, record, &redact->side);
        if (event && !pd_relocate(&redact->disguise.relocation, &redact->side))
            return false;
    }
    return pd_recode_record(recoder, record,
                            event ? pd_new_plan(redact->events.events[event->index], event) : NULL,
                            &sample) &&
           pd_copy_fits(record, redact->errand->blame);
}

static bool is_cleared(struct redact *redact, struct pd_clearance clearance)
{
    redact->clearance = clearance;
    redact->side = (struct pd_side_record){.name = ""};
    redact->kinds_met |= clearance.kinds;
    return clearance.safe_fields || keeps(redact, clearance.kinds);
}

static bool take_record(struct redact *redact, perfdata_record *record)
{
    if (is_cleared(redact, pd_record_clearance(pd_stage_context(&redact->stage), record->type)) &&
        (record->event || record->type >= PD_FIRST_USER_TYPE))
        return rewrite_record(redact, record);
    pd_tally_record(redact->errand->ledger, PERFDATA_DROPPED, NULL, record->type,
                    "not known to be safe");
    return false;
}

static bool take_event(struct redact *redact, struct pd_item *item)
{
    struct pd_allocator allocator = redact->stage.reading->allocator;
    perfdata_attr attr = *item->event->attr;
    redact_attr(redact, &attr);
    struct pd_new_event *event = pd_add_new_event(&redact->events, allocator, item->event, &attr,
                                                  redact->disguise.raw.big_endian);
    if (!event)
        return false;
    if (event->public.name)
        event->public.name = (const char *)pd_stand_in(&redact->disguise.stand_ins, PD_EVENT_NAME,
                                                       pd_text(event->public.name))
                                 .bytes;
    pd_item_make_event(item, event);
    return true;
}

static bool give(struct redact *redact, struct pd_item *item, const struct pd_buffer *content)
{
    pd_item_make_feature(item, &redact->section, item->feature->number,
                         (struct pd_bytes){content->bytes, content->size},
                         pd_stage_context(&redact->stage));
    return pd_flow_after(&redact->stage, content, "a feature") == PD_ITEM && content->size;
}

static bool take_build_ids(struct redact *redact, struct pd_item *item)
{
    struct pd_buffer *table = &redact->build_ids;
    struct pd_bytes rest = {item->feature->bytes, (size_t)item->feature->size};
    table->size = 0;
    for (struct pd_bytes entry; (entry = pd_take_build_id(&rest, table->big_endian)).size;) {
        perfdata_record record = pd_build_id_as_record(entry);
        if (record.size && take_record(redact, &record)) {
            pd_put_number(table, 4, 0);
            pd_put_bytes(table, record.bytes + 4, record.size - 4);
        }
    }
    return give(redact, item, table);
}

static bool take_formats(struct redact *redact, struct pd_item *item)
{
    if (keeps(redact, PERFDATA_PRIVATE_RAW_DATA))
        return true;
    redact->formats.size = 0;
    pd_put_blank_formats(&redact->formats, redact->stage.reading->catalog);
    return give(redact, item, &redact->formats);
}

static bool take_feature(struct redact *redact, struct pd_item *item)
{
    const perfdata_section *feature = item->feature;
    if (feature->kind != PERFDATA_SECTION_FEATURE || feature->number == PERFDATA_FEATURE_AUXTRACE)
        return false;
    struct pd_clearance clearance =
        pd_feature_clearance(pd_stage_context(&redact->stage), feature->number);
    if (!is_cleared(redact, clearance)) {
        bool is_other = clearance.kinds == PERFDATA_PRIVATE_OTHER;
        pd_tally(redact->errand->ledger, PERFDATA_DROPPED, NULL,
                 is_other ? feature->name : "machine", "feature",
                 is_other ? "not known to be safe" : "its kernel, CPUs, memory and date");
        return false;
    }
    if (feature->number == PERFDATA_FEATURE_BUILD_ID)
        return take_build_ids(redact, item);
    if (feature->number == PERFDATA_FEATURE_TRACING_DATA)
        return take_formats(redact, item);
    return pd_recode_feature(&redact->recoder, item);
}

static bool take(struct redact *redact, struct pd_item *item)
{
    if (item->kind == PD_ITEM_RUN)
        redact->rest = item->run;
    return item->kind == PD_ITEM_RECORD    ? take_record(redact, &item->record)
           : item->kind == PD_ITEM_EVENT   ? take_event(redact, item)
           : item->kind == PD_ITEM_FEATURE ? take_feature(redact, item)
                                           : false;
}

static void note_kinds(const struct redact *redact, perfdata_change_kind change, uint64_t kinds,
                       const char *what)
{
    char names[256] = "";
    for (uint64_t kind = 1; kind <= kinds; kind <<= 1)
        if (kinds & kind)
            (void)snprintf(names + strlen(names), sizeof names - strlen(names), "%s%s",
                           *names ? ", " : "", perfdata_private_name(kind));
    if (kinds)
        pd_note(redact->errand->ledger, change, NULL, "%s: %s", names, what);
}

static void account(const struct redact *redact)
{
    const uint64_t cleared = PERFDATA_PRIVATE_DATA_ADDRESSES | PERFDATA_PRIVATE_REGISTERS |
                             PERFDATA_PRIVATE_STACK_COPIES | PERFDATA_PRIVATE_RAW_DATA |
                             PERFDATA_PRIVATE_HARDWARE_TRACE;
    const uint64_t tallied = PERFDATA_PRIVATE_MACHINE | PERFDATA_PRIVATE_OTHER;
    uint64_t met = redact->kinds_met | pd_private_kinds_in_header(redact->stage.reading->catalog);
    uint64_t redacted = met & ~redact->keep;
    note_kinds(redact, PERFDATA_KEPT, redact->keep, "as asked");
    note_kinds(redact, PERFDATA_CHANGED, redacted & ~cleared & ~tallied, "replaced by stand-ins");
    note_kinds(redact, PERFDATA_DROPPED, redacted & cleared, "cleared");
}

static enum pd_flow next(struct pd_stage *stage, struct pd_item *item)
{
    struct redact *redact = (struct redact *)stage;
    enum pd_flow flow;
    while ((flow = pd_pull_after(stage->upstream, &redact->rest, item)) == PD_ITEM) {
        bool goes_on = take(redact, item);
        if (pd_flow_after(stage, &redact->disguise.raw, "a sample") != PD_ITEM ||
            pd_stage_report(stage)->failed || redact->errand->blame->failed)
            return PD_FAILED;
        if (goes_on)
            return PD_ITEM;
    }
    account(redact);
    return flow;
}

static void release(struct pd_stage *stage)
{
    struct redact *redact = (struct redact *)stage;
    pd_new_events_free(&redact->events, stage->reading->allocator.budget);
    pd_recoder_free(&redact->recoder);
    pd_stand_ins_free(&redact->disguise.stand_ins);
    pd_machine_free(&redact->disguise.relocation.machine);
    pd_buffer_free(&redact->disguise.raw);
    pd_buffer_free(&redact->formats);
    pd_buffer_free(&redact->build_ids);
}

struct pd_stage *pd_redact_stage(struct pd_reading *reading, struct pd_stage *upstream,
                                 const struct pd_errand *errand, uint64_t keep)
{
    struct redact *redact = PD_NEW_STAGE(struct redact, reading, upstream, next, release);
    if (!redact)
        return NULL;
    redact->errand = errand;
    redact->keep = redact->disguise.stand_ins.keep = keep;
    redact->disguise.stand_ins.allocator = redact->disguise.relocation.machine.allocator =
        reading->allocator;
    redact->disguise.relocation.stays = keep & PERFDATA_PRIVATE_CODE_ADDRESSES;
    redact->disguise.raw = redact->formats = redact->build_ids = pd_buffer_for(reading);
    redact->recoder = pd_recoder_for(reading);
    redact->recoder.edit_field = redact_field;
    redact->recoder.edit_attr = redact_attr;
    redact->recoder.user = redact;
    return &redact->stage;
}
