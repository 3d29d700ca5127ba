/* A merge has the samples of both its inputs, in time order if theirs were. */
#include "harness/tools.h"

static perfdata_status merge(void *user, perfdata_writer *writer,
                             const perfdata_rewrite_options *how)
{
    const struct span *captures = user;
    const perfdata_read_options options = quick_options(0);
    perfdata_reader *readers[] = {open_bytes(captures[0], &options),
                                  open_bytes(captures[1], &options)};
    perfdata_status status = perfdata_merge(readers, 2, writer, how);
    close_reader(readers[0]);
    close_reader(readers[1]);
    return status;
}

static uint64_t late_records(struct span capture, uint32_t flags)
{
    const perfdata_read_options options = quick_options(flags);
    struct outcome outcome;
    read_all(open_bytes(capture, &options), &outcome);
    return outcome.late;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct input input = begin_run(bytes, size);
    struct span captures[2];
    split_in_two(input.capture, captures);
    struct buffer output = use_tool(merge, captures, &input.knobs).capture;
    if (output.size) {
        struct meaning first = meaning_of_samples(captures[0], NULL);
        struct meaning second = meaning_of_samples(captures[1], NULL);
        struct meaning both = meaning_of_samples(span_of(&output), NULL);
        REQUIRE(first.is_valid && second.is_valid);
        REQUIRE(!both.is_valid || both.samples == first.samples + second.samples);
        REQUIRE(!both.is_valid || both.moments == first.moments + second.moments);
        REQUIRE(!late_records(span_of(&output), 0) ||
                late_records(captures[0], PERFDATA_READ_SORTED) ||
                late_records(captures[1], PERFDATA_READ_SORTED));
    }
    free(output.bytes);
    return 0;
}
