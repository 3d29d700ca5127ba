/* Raw bytes through every decoder, under any options. */
#include "harness/outcome.h"

struct visit {
    struct span whole;
    uint32_t depth;
};

static void check_field(void *user, const perfdata_field *field)
{
    struct visit *visit = user;
    size_t size = visit->whole.size;
    if (field->kind == PERFDATA_FIELD_END) {
        REQUIRE(visit->depth > 0);
        visit->depth--;
        return;
    }
    REQUIRE(field->name && field->depth == visit->depth);
    REQUIRE(field->offset <= size && field->size <= size - field->offset);
    if (field->kind == PERFDATA_FIELD_LIST || field->kind == PERFDATA_FIELD_GROUP) {
        visit->depth++;
    } else if (field->kind >= PERFDATA_FIELD_TEXT && field->value) {
        uintptr_t at = (uintptr_t)field->bytes - (uintptr_t)visit->whole.bytes;
        REQUIRE(at <= size && field->value <= size - at);
    }
}

static void visit_record(perfdata_reader *reader, const perfdata_record *record)
{
    /* A sample lies among others, where a sanitizer would not see a read past its end. */
    perfdata_record alone = *record;
    uint8_t *copy = copy_in_job(record->bytes, record->size).bytes;
    struct visit visit = {.whole = {copy, record->size}};
    perfdata_field field;
    alone.bytes = copy;
    bool whole = perfdata_visit_record(reader, &alone, check_field, &visit);
    REQUIRE(visit.depth == 0);
    /* A feature that has no effect, being a repeat or out of place, is delivered unchecked. */
    REQUIRE(whole || record->broken || record->type == PERFDATA_RECORD_HEADER_FEATURE);
    if (record->type == PERFDATA_RECORD_SAMPLE && !record->broken && record->time &&
        perfdata_record_field(reader, &alone, "time", &field, sizeof field))
        REQUIRE(field.value == record->time);
    if (perfdata_record_name(reader, record->type))
        require_printable(perfdata_record_name(reader, record->type));
    free(copy);
}

static void visit_section(perfdata_reader *reader, const perfdata_section *section)
{
    perfdata_section alone = *section;
    uint8_t *copy = copy_in_job(section->bytes, (size_t)section->size).bytes;
    struct visit visit = {.whole = {copy, (size_t)section->size}};
    perfdata_field field;
    alone.bytes = copy;
    perfdata_visit_section(reader, &alone, check_field, &visit);
    REQUIRE(visit.depth == 0);
    if (perfdata_section_field(reader, &alone, "data.size", &field, sizeof field))
        REQUIRE(strcmp(field.name, "size") == 0);
    free(copy);
}

/* An array must be readable, and no larger than its record allows. The bound is on the count, since
 * a wrong count times the item's size can overflow to a likely size. */
static void touch_array(const void *items, size_t count, size_t item_size,
                        const perfdata_record *record)
{
    REQUIRE(count <= 3 * (size_t)record->size / item_size);
    digest(0, items, count * item_size);
}

static void touch_sample(const perfdata_sample *sample, const perfdata_record *record)
{
    touch_array(sample->callchain, sample->callchain_count, sizeof(uint64_t), record);
    touch_array(sample->counters, sample->counter_count, sizeof(perfdata_counter), record);
    touch_array(sample->branches, sample->branch_count, sizeof(perfdata_branch), record);
    touch_array(sample->regs_user.values, sample->regs_user.count, sizeof(uint64_t), record);
    touch_array(sample->regs_intr.values, sample->regs_intr.count, sizeof(uint64_t), record);
    touch_array(sample->raw, sample->raw_size, 1, record);
    touch_array(sample->stack, sample->stack_size, 1, record);
    touch_array(sample->aux, sample->aux_size, 1, record);
    REQUIRE(sample->stack_dyn_size <= sample->stack_size);
    if (record->type == PERFDATA_RECORD_SAMPLE)
        REQUIRE(record->time == (sample->time == UINT64_MAX ? 0 : sample->time));
}

static void visit_catalog(perfdata_reader *reader)
{
    const perfdata_section *section;
    for (size_t i = 0; (section = perfdata_section_at(reader, i)); i++)
        if (section->bytes)
            visit_section(reader, section);
    const perfdata_event *event;
    for (size_t i = 0; (event = perfdata_event_at(reader, i)); i++) {
        REQUIRE(event->index == i);
        digest(0, event->ids, event->id_count * sizeof *event->ids);
        digest(0, event->attr_bytes, event->attr->size);
        digest(0, event->name, event->name ? strlen(event->name) : 0);
    }
}

static void count_finding(void *user, const perfdata_finding *finding)
{
    require_printable(finding->message);
    ++*(size_t *)user;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct input input = begin_run(bytes, size);
    perfdata_read_options options = chosen_options(&input.knobs);
    size_t announced = 0;
    options.on_finding = count_finding;
    options.user = &announced;
    uint8_t *capture = copy_in_job(input.capture.bytes, input.capture.size).bytes;
    perfdata_reader *reader = open_bytes((struct span){capture, input.capture.size}, &options);
    for (const perfdata_record *record; (record = perfdata_next(reader));) {
        REQUIRE(!record->broken || (options.flags & PERFDATA_READ_BROKEN));
        REQUIRE(record->location.offset < input.capture.size);
        visit_record(reader, record);
        const perfdata_sample *sample = perfdata_read_sample(reader);
        if (sample)
            touch_sample(sample, record);
    }
    visit_catalog(reader);

    struct outcome outcome;
    check_all(reader, &outcome);
    REQUIRE(announced == outcome.finding_count);
    REQUIRE(outcome.summary.unpacked_bytes <= options.max_unpacked);
    REQUIRE(!options.max_attrs || outcome.summary.event_count <= options.max_attrs);
    free(capture);
    return 0;
}
