#include "toolkit/recode.h"

#include "check/checker.h"
#include "format/attr.h"
#include "format/build.h"

#include <inttypes.h>

/* Room for the arrays of the largest sample, whose counters triple in size when decoded. */
#define SCRATCH_SIZE (3 * (UINT64_C(1) << 16))

enum {
    STRING_ALIGNMENT = 64
};

struct copy {
    struct pd_recoder *recoder;
    const uint8_t *start;
    bool in_attr, in_sample_id;
    bool drops_leftover; /* a reader would take it for the sample_id */
    uint64_t attr_at;
};

struct pd_recoder pd_recoder_for(const struct pd_reading *reading)
{
    return (struct pd_recoder){
        .input = reading->catalog, .allocator = reading->allocator, .out = pd_buffer_for(reading)};
}

void pd_recoder_free(struct pd_recoder *recoder)
{
    pd_buffer_free(&recoder->out);
    pd_free(recoder->allocator.budget, recoder->scratch);
}

static bool is_whole(const struct pd_recoder *recoder)
{
    if (recoder->out.shortage.wanted)
        pd_fail_shortage(recoder->allocator.report, NULL, &recoder->out.shortage, "a changed copy");
    return !recoder->allocator.report->failed;
}

bool pd_decode_record(struct pd_recoder *recoder, const perfdata_record *record,
                      perfdata_sample *sample)
{
    if (!recoder->scratch)
        recoder->scratch = pd_alloc(recoder->allocator, SCRATCH_SIZE, "a decoded sample");
    if (!recoder->scratch)
        return false;
    struct pd_walk walk = pd_record_walk(recoder->input, record);
    walk.scratch = recoder->scratch;
    *sample = (perfdata_sample){.misc = record->misc};
    if (record->type != PERFDATA_RECORD_SAMPLE || !walk.plan) {
        pd_walk_record(&walk, record, sample);
        sample->id = pd_id_for_copy(recoder->input, record, sample->id);
        return true;
    }
    walk.context = &(struct pd_context){.big_endian = recoder->input->context.big_endian};
    walk.cursor.at = PD_RECORD_HEADER_SIZE;
    pd_walk_sample(&walk, sample);
    bool has_stack_id = recoder->input->context.stack_ids && pd_left(&walk) >= 8;
    recoder->stack_id = (struct pd_bytes){record->bytes + walk.cursor.at, has_stack_id ? 8 : 0};
    return true;
}

static void copy_attr(const struct copy *copy, size_t size)
{
    struct pd_recoder *recoder = copy->recoder;
    const uint8_t *stored = copy->start + copy->attr_at;
    perfdata_attr attr;
    pd_attr_decode(&attr, stored, size, recoder->input->context.big_endian);
    if (recoder->edit_attr)
        recoder->edit_attr(recoder->user, &attr);
    uint8_t *space = pd_put_zeros(&recoder->out, size);
    if (space)
        pd_attr_encode(space, &attr, recoder->out.big_endian);
}

static void copy_text(const struct copy *copy, const perfdata_field *old, const perfdata_field *new)
{
    struct pd_buffer *out = &copy->recoder->out;
    size_t size = (size_t) new->value;
    size_t prefix = (size_t)(old->bytes - copy->start) - (size_t)old->offset;
    size_t space = (size_t)old->size - prefix;
    if (new->bytes != old->bytes || new->value != old->value) {
        if (prefix)
            space = (size / STRING_ALIGNMENT + 1) * STRING_ALIGNMENT;
        else if (old->depth == 0)
            space = (size_t)pd_align8(out->size + size + 1) - out->size;
        else
            size = pd_at_most(size, space - 1);
    }
    if (prefix)
        pd_put_number(out, prefix, space);
    pd_put_bytes(out, new->bytes, size);
    pd_put_zeros(out, space - size);
}

static void note_group(struct copy *copy, const perfdata_field *field)
{
    copy->in_sample_id |= strcmp(field->name, "sample_id") == 0;
    if (strcmp(field->name, "attr") != 0)
        return;
    copy->in_attr = field->kind == PERFDATA_FIELD_GROUP;
    if (copy->in_attr)
        copy->attr_at = field->offset;
    else
        copy_attr(copy, (size_t)(field->offset - copy->attr_at));
}

static void copy_field(void *user, const perfdata_field *old)
{
    struct copy *copy = user;
    struct pd_recoder *recoder = copy->recoder;
    if (old->kind > PERFDATA_FIELD_PADDING)
        note_group(copy, old);
    if (old->kind > PERFDATA_FIELD_PADDING || copy->in_attr || copy->in_sample_id || !old->size ||
        (copy->drops_leftover && pd_is_leftover(old)))
        return;

    perfdata_field new = *old;
    if (recoder->edit_field && old->kind != PERFDATA_FIELD_PADDING)
        recoder->edit_field(recoder->user, &new);
    if (old->kind == PERFDATA_FIELD_PADDING)
        pd_put_zeros(&recoder->out, (size_t)old->size);
    else if (old->kind == PERFDATA_FIELD_BYTES)
        pd_put_bytes(&recoder->out, new.bytes, (size_t) new.value);
    else if (old->kind == PERFDATA_FIELD_TEXT)
        copy_text(copy, old, &new);
    else
        pd_put_number(&recoder->out, (size_t)old->size, new.value);
}

static void encode_sample(struct pd_recoder *recoder, const struct pd_context *context,
                          const struct pd_plan *plan, perfdata_sample *sample)
{
    pd_build_record(
        &recoder->out, context,
        &(struct pd_record_values){
            .type = PERFDATA_RECORD_SAMPLE, .misc = sample->misc, .plan = plan, .sample = sample});
    pd_put_bytes(&recoder->out, recoder->stack_id.bytes, recoder->stack_id.size);
}

bool pd_recode_record(struct pd_recoder *recoder, perfdata_record *record,
                      const struct pd_plan *plan, perfdata_sample *sample)
{
    const struct pd_context context = {.big_endian = recoder->out.big_endian};
    recoder->out.size = 0;
    if (record->type == PERFDATA_RECORD_SAMPLE) {
        encode_sample(recoder, &context, plan, sample);
    } else {
        pd_visit_record(recoder->input, record, copy_field,
                        &(struct copy){.recoder = recoder,
                                       .start = record->bytes,
                                       .drops_leftover = pd_may_end_in_junk(record->type)});
        pd_put_padding(&recoder->out);
        if (plan)
            pd_walk_trailer(&(struct pd_walk){.context = &context,
                                              .plan = plan,
                                              .out = &recoder->out,
                                              .values = &PD_NO_VALUE},
                            sample);
    }
    record->size = pd_seal_record(&recoder->out) ? (uint32_t)recoder->out.size : 0;
    record->bytes = recoder->out.bytes;
    return is_whole(recoder);
}

bool pd_copy_fits(const perfdata_record *copy, struct pd_report *blame)
{
    return copy->size || pd_fail(blame, PD_MISUSE, NULL,
                                 "the record at %#" PRIx64
                                 " would have over 65535 bytes, once it is changed and padded",
                                 copy->location.offset);
}

bool pd_recode_feature(struct pd_recoder *recoder, struct pd_item *item)
{
    const perfdata_section *old = item->feature;
    recoder->out.size = 0;
    pd_visit_section(recoder->input, old, copy_field,
                     &(struct copy){.recoder = recoder, .start = old->bytes});
    pd_item_make_feature(item, &recoder->section, old->number,
                         (struct pd_bytes){recoder->out.bytes, recoder->out.size},
                         &recoder->input->context);
    return is_whole(recoder);
}

perfdata_record pd_build_id_as_record(struct pd_bytes entry)
{
    enum {
        NAME_AT = 36
    };
    bool ends = memchr(entry.bytes + NAME_AT, 0, entry.size - NAME_AT) != NULL;
    return (perfdata_record){.bytes = entry.bytes,
                             .size = ends ? (uint32_t)entry.size : 0,
                             .type = PERFDATA_RECORD_HEADER_BUILD_ID};
}
