#include "harness/outcome.h"

#include "harness/layout.h"

#include <inttypes.h>

enum {
    MISC_UNASSIGNED = 0x0ff8
};

perfdata_read_options quick_options(uint32_t flags)
{
    return (perfdata_read_options){.size = sizeof(perfdata_read_options),
                                   .flags = flags,
                                   .max_memory = 256 * PD_MIB,
                                   .max_window = 16 * PD_MIB,
                                   .max_unpacked = 4 * PD_MIB};
}

uint32_t chosen_release(const struct knobs *knobs)
{
    return knobs->release ? perfdata_release_at(knobs->release - 1U) : 0;
}

perfdata_read_options chosen_options(const struct knobs *knobs)
{
    perfdata_read_options options = quick_options(knobs->read_flags % (2 * PERFDATA_READ_SALVAGE));
    uint64_t value = knobs->limit_value + UINT64_C(1);
    options.target = chosen_release(knobs);
    switch (knobs->limit % 8) {
    case 1:
        options.max_memory = value * value * value;
        break;
    case 2:
        options.max_window = value * value * value * 16;
        options.max_memory *= 2;
        break;
    case 3:
        options.max_attrs = value;
        break;
    case 4:
        options.max_ids = value;
        break;
    case 5:
        options.max_unpacked = value * value;
        break;
    case 6: /* any window is allowed, and the memory stops a large one */
        options.max_window = UINT64_MAX;
        options.max_memory = 32 * PD_MIB;
        break;
    default:
        break;
    }
    return options;
}

/* FNV-1a, so that the pieces in which bytes come make no difference. */
uint64_t digest(uint64_t state, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        state = (state ^ ((const uint8_t *)bytes)[i]) * UINT64_C(0x100000001b3);
    return state;
}

static uint64_t mix(uint64_t state, uint64_t value)
{
    state ^= value;
    return random64(&state);
}

void require_printable(const char *text)
{
    REQUIRE(text);
    for (; *text; text++)
        REQUIRE((uint8_t)*text >= ' ' && *text != 0x7f);
}

static void note_record(perfdata_reader *reader, const perfdata_record *record,
                        struct outcome *outcome)
{
    uint64_t sum = digest(1, record->bytes, record->size);
    if (record->type < FIRST_USER_TYPE)
        outcome->kernel_any_order += mix(sum, 0);
    const uint8_t *piece;
    uint64_t payload = 0;
    for (size_t size; (size = perfdata_read_payload(reader, &piece)); payload += size)
        sum = digest(sum, piece, size);
    REQUIRE(payload <= record->payload_size);
    sum = mix(mix(sum, record->time), record->event ? record->event->index + 1 : 0);
    outcome->delivered++;
    outcome->any_order += sum;
    outcome->in_order = mix(outcome->in_order, sum);
    outcome->places =
        mix(mix(outcome->places, record->location.offset), record->location.unpacked_offset);
}

void read_all(perfdata_reader *reader, struct outcome *outcome)
{
    struct outcome records = {0};
    uint64_t latest = 0;
    bool past_header = false;
    for (const perfdata_record *record; (record = perfdata_next(reader));) {
        bool of_header = record->type == PERFDATA_RECORD_HEADER_ATTR ||
                         record->type == PERFDATA_RECORD_HEADER_FEATURE;
        records.late_header |= of_header && past_header;
        records.odd_misc |= (record->misc & MISC_UNASSIGNED) != 0;
        past_header |= !of_header;
        note_record(reader, record, &records);
        records.late += record->time && record->time < latest;
        latest = record->time > latest ? record->time : latest;
    }
    bool may_repeat = records.late;
    const perfdata_event *event;
    for (size_t i = 0; (event = perfdata_event_at(reader, i)); i++)
        if (event->attr->flags & PERFDATA_ATTR_WRITE_BACKWARD)
            records.late = 0; /* its rounds promise nothing */
    const perfdata_section *section;
    for (size_t i = 0; (section = perfdata_section_at(reader, i)); i++)
        records.empty_feature |= section->kind == PERFDATA_SECTION_FEATURE && !section->size;
    check_all(reader, outcome);
    outcome->delivered = records.delivered;
    outcome->in_order = records.in_order;
    outcome->any_order = records.any_order;
    outcome->kernel_any_order = records.kernel_any_order;
    outcome->places = records.places;
    outcome->late = records.late;
    outcome->may_repeat = may_repeat;
    outcome->odd_misc = records.odd_misc;
    outcome->late_header = records.late_header;
    outcome->empty_feature = records.empty_feature;
}

/* With $FUZZ_RULES set, name each rule on standard output the first time that it is broken. */
static void announce(const perfdata_rule *rule)
{
    static const perfdata_rule *announced[MAX_RULES];
    if (!getenv("FUZZ_RULES"))
        return;
    size_t i = 0;
    while (announced[i] && announced[i] != rule)
        i++;
    if (!announced[i])
        printf("rule %s\n", rule->id);
    announced[i] = rule;
}

void check_all(perfdata_reader *reader, struct outcome *outcome)
{
    perfdata_status verdict = perfdata_check(reader);
    *outcome = (struct outcome){.summary = *perfdata_summary_of(reader)};
    REQUIRE(verdict == outcome->summary.verdict);
    REQUIRE(verdict != PERFDATA_MISUSE && verdict != PERFDATA_IO);
    REQUIRE(verdict != PERFDATA_OK || outcome->summary.complete);
    REQUIRE((verdict == PERFDATA_OK) == !*perfdata_error(reader));
    require_printable(perfdata_error(reader));
    for (const perfdata_finding *finding;
         (finding = perfdata_finding_at(reader, outcome->finding_count));) {
        REQUIRE(outcome->finding_count < MAX_RULES && finding->count > 0 && *finding->message);
        REQUIRE(finding->rule->severity != PERFDATA_ERROR || verdict != PERFDATA_OK);
        require_printable(finding->message);
        announce(finding->rule);
        outcome->findings[outcome->finding_count++] =
            (struct noted){finding->rule, finding->count, finding->location.offset,
                           digest(1, finding->message, strlen(finding->message))};
    }
    close_reader(reader);
}

bool has_finding(const struct outcome *outcome, const char *id_prefix)
{
    for (size_t i = 0; i < outcome->finding_count; i++)
        if (strncmp(outcome->findings[i].rule->id, id_prefix, strlen(id_prefix)) == 0)
            return true;
    return false;
}

static bool same_findings(const struct outcome *one, const struct outcome *other)
{
    bool same = one->finding_count == other->finding_count;
    for (size_t i = 0; same && i < one->finding_count; i++) {
        const struct noted *first = &one->findings[i];
        const struct noted *second = &other->findings[i];
        same = first->rule == second->rule && first->count == second->count &&
               first->offset == second->offset && first->message == second->message;
    }
    return same;
}

static void show_findings(const char *title, const struct outcome *outcome)
{
    for (size_t i = 0; i < outcome->finding_count; i++) {
        const struct noted *noted = &outcome->findings[i];
        fprintf(stderr, "%s: %s x%" PRIu64 " at %#" PRIx64 ", message %" PRIx64 "\n", title,
                noted->rule->id, noted->count, noted->offset, noted->message);
    }
}

void require_same_findings(const struct outcome *one, const struct outcome *other)
{
    if (!same_findings(one, other)) {
        show_findings("one", one);
        show_findings("other", other);
    }
    REQUIRE(same_findings(one, other));
    REQUIRE(one->summary.verdict == other->summary.verdict);
    REQUIRE(one->summary.complete == other->summary.complete);
    REQUIRE(one->summary.records == other->summary.records);
    REQUIRE(one->summary.samples == other->summary.samples);
}

void require_same_records(const struct outcome *one, const struct outcome *other)
{
    require_same_findings(one, other);
    REQUIRE(one->delivered == other->delivered && one->in_order == other->in_order);
    REQUIRE(one->places == other->places);
}

const char *scratch_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder ? folder : "/tmp";
}
