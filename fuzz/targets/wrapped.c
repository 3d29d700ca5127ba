/* Compressing a capture's records, by any plan of cuts, flushes and frame ends, changes neither
 * the records nor their faults. */
#include "harness/outcome.h"
#include "harness/packing.h"

/* replace_data() moves nothing but features, and those only if they are in their place. */
static bool can_be_wrapped(struct span capture, const struct layout *layout,
                           const perfdata_read_options *options)
{
    perfdata_reader *reader = open_bytes(capture, options);
    const perfdata_section *section;
    bool movable = true;
    for (size_t i = 0; layout->file_mode && (section = perfdata_section_at(reader, i)); i++) {
        if (section->kind == PERFDATA_SECTION_DATA)
            movable &= section->offset == layout->data_start;
        else if (section->kind < PERFDATA_SECTION_DATA)
            movable &= section->offset < layout->data_start;
        else
            movable &= section->offset >= layout->data_end;
    }
    struct outcome outcome;
    check_all(reader, &outcome);
    return movable && outcome.summary.complete && !outcome.summary.compressed_records &&
           !has_finding(&outcome, "SECTION-") && !has_finding(&outcome, "DATA-") &&
           !has_finding(&outcome, "FEATURE-CUT") && !has_finding(&outcome, "ATTR-CUT") &&
           !has_finding(&outcome, "PIPE-TEXT");
}

/* The harness frames records as perf does, but no payload follows simpleperf's type 66. */
static size_t size_framed_alike(struct span records, bool big_endian, const struct outcome *plain)
{
    size_t at = 0;
    if (has_finding(plain, "DIALECT-PRIVATE"))
        for (size_t size; (size = record_size(records, at, big_endian)); at += size)
            if (record_type(records, at, big_endian) == PERFDATA_RECORD_HEADER_TRACING_DATA)
                return at;
    return records.size;
}

static void require_faults_kept(const struct outcome *one, const struct outcome *other)
{
    for (size_t i = 0; i < one->finding_count; i++) {
        const perfdata_rule *rule = one->findings[i].rule;
        REQUIRE(rule->severity != PERFDATA_ERROR || has_finding(other, rule->id));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct input input = begin_run(bytes, size);
    perfdata_read_options options = quick_options(input.knobs.read_flags & PERFDATA_READ_SORTED);
    struct layout layout = find_layout(input.capture);
    if (!can_be_wrapped(input.capture, &layout, &options))
        return 0;

    struct outcome plain;
    read_all(open_bytes(input.capture, &options), &plain);

    struct span data = data_of(input.capture, &layout);
    size_t framed = size_framed_alike(data, layout.big_endian, &plain);
    struct buffer records = {0};
    struct buffer capture = {0};
    pack_records(&records, (struct span){data.bytes, framed}, layout.big_endian,
                 seed_of(&input.knobs) + size);
    append(&records, data.bytes + framed, data.size - framed);
    append(&capture, input.capture.bytes, input.capture.size);
    replace_data(&capture, span_of(&records));

    struct outcome wrapped;
    read_all(open_bytes(span_of(&capture), &options), &wrapped);
    if (has_finding(&wrapped, "FILE-CRLF")) {
        /* That rule guesses from the stored bytes why a capture is not valid. */
        REQUIRE(plain.summary.verdict != PERFDATA_OK);
    } else {
        require_faults_kept(&plain, &wrapped);
        require_faults_kept(&wrapped, &plain);
        REQUIRE(plain.summary.verdict == wrapped.summary.verdict);
        REQUIRE(plain.delivered == wrapped.delivered && plain.in_order == wrapped.in_order);
    }
    free(records.bytes);
    free(capture.bytes);
    return 0;
}
