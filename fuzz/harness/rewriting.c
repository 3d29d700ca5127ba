#include "harness/rewriting.h"

#include "api/reader.h"

#include <unistd.h>

#ifdef __has_feature
#if __has_feature(memory_sanitizer)
#define HAVE_MSAN
#include <sanitizer/msan_interface.h>
#endif
#endif

/* Values of the `threads` knob. */
enum {
    TO_A_NEW_FILE = 240,
    OVER_A_FILE = 248
};

perfdata_write_options chosen_write_options(const struct knobs *knobs)
{
    uint32_t flags = PERFDATA_WRITE_PIPE | PERFDATA_WRITE_COMPRESSED2;
    perfdata_write_options options = {.size = sizeof options, .target = chosen_release(knobs)};
#ifdef PD_HAVE_ZSTD
    options.level = knobs->level % 3U;
#endif
    if (options.level) {
        options.frame_size = knobs->plan * UINT64_C(8);
        options.threads = knobs->threads % 4U;
    }
    if (knobs->limit % 8 == 7) /* from too little for the writer itself, to room for a frame */
        options.max_memory = 192 * PD_KIB + knobs->limit_value * knobs->limit_value * UINT64_C(96);
    if (!options.level || options.target)
        flags = PERFDATA_WRITE_PIPE;
    options.flags = knobs->write_flags & flags;
    return options;
}

void create_output(struct output *output, const perfdata_write_options *options,
                   const struct knobs *knobs)
{
    *output = (struct output){0};
    expect_writer(options);
    if (knobs->threads < TO_A_NEW_FILE) {
        output->is_usable = perfdata_create_memory(options, &output->writer) == PERFDATA_OK;
        return;
    }
    perfdata_write_options for_file = *options;
    for_file.flags |=
        knobs->write_flags & (PERFDATA_WRITE_KEEP_UNFINISHED | PERFDATA_WRITE_NO_SYNC);
    snprintf(output->path, sizeof output->path, "%s/perfdata-fuzz-XXXXXX", scratch_folder());
    REQUIRE(close(mkstemp(output->path)) == 0);
    if (knobs->threads >= OVER_A_FILE)
        for_file.flags |= PERFDATA_WRITE_REPLACE;
    else
        REQUIRE(unlink(output->path) == 0);
    output->is_usable = perfdata_create(output->path, &for_file, &output->writer) == PERFDATA_OK;
}

void close_output(struct output *output, bool finished)
{
    const perfdata_written *written = perfdata_written_by(output->writer);
    size_t size = (size_t)written->output_bytes;
    require_printable(written->error);
    output->records = written->records;
    output->samples = written->samples;
    if (finished)
        output->bytes = copy_in_job(written->bytes, size);
#ifdef HAVE_MSAN
    if (finished && written->bytes)
        __msan_check_mem_is_initialized(written->bytes, size);
#endif
    close_writer(output->writer);
    if (!*output->path)
        return;
    if (finished) {
        FILE *file = fopen(output->path, "rb");
        REQUIRE(file && fread(output->bytes.bytes, 1, size, file) == size && fgetc(file) == EOF);
        REQUIRE(fclose(file) == 0);
    }
    (void)unlink(output->path); /* an unfinished one may not be there */
}

void read_output(const struct output *output, struct outcome *outcome)
{
    read_all(open_fed(FROM_MEMORY, span_of(&output->bytes), NULL), outcome);
    for (size_t i = 0; outcome->summary.verdict != PERFDATA_OK && i < outcome->finding_count; i++)
        fprintf(stderr, "the output has %s\n", outcome->findings[i].rule->id);
    REQUIRE(outcome->summary.verdict == PERFDATA_OK);
    REQUIRE(outcome->summary.records == output->records);
    REQUIRE(outcome->summary.samples == output->samples);
}

static void note_change(void *user, const perfdata_change *change)
{
    require_printable(change->message);
    *(unsigned *)user |= 1U << change->kind;
}

/* By spec/damage.md these records are not sound, though they are no error. */
static bool may_hide_damage(const struct outcome *input)
{
    return input->odd_misc || has_finding(input, "RECORD-UNKNOWN-") ||
           has_finding(input, "RECORD-TRAILING") || has_finding(input, "SAMPLE-TRAILING") ||
           has_finding(input, "RECORD-ID-UNLISTED");
}

/* The three rules that only a salvage can find in a valid input, each with the sign that it needs.
 */
static bool found_hidden_damage(const perfdata_reader *salvager, const struct outcome *input)
{
    return (pd_has_finding(&salvager->report, PD_DATA_REPEATED) && input->may_repeat) ||
           (pd_has_finding(&salvager->report, PD_DATA_SIZE) && input->empty_feature) ||
           (salvager->container.events_are_copies &&
            (has_finding(input, "FEATURE-EVENTS") || has_finding(input, "ATTR-ENTRY-SIZE")));
}

static void require_no_error(perfdata_reader *reader, const struct outcome *input)
{
    if (*perfdata_error(reader))
        fprintf(stderr, "in a valid input: %s\n", perfdata_error(reader));
    const perfdata_summary *summary = perfdata_summary_of(reader);
    REQUIRE(summary->verdict == PERFDATA_OK);
    REQUIRE(summary->records == input->summary.records);
}

struct buffer check_rewrite(perfdata_reader *reader, const struct outcome *input,
                            const struct knobs *knobs, perfdata_rewrite_options how)
{
    unsigned kinds = 0;
    const perfdata_write_options options = chosen_write_options(knobs);
    struct output output;
    how.size = sizeof how;
    how.on_change = note_change;
    how.user = &kinds;
    create_output(&output, &options, knobs);
    perfdata_status status =
        output.is_usable ? perfdata_rewrite(reader, output.writer, &how) : PERFDATA_MISUSE;
    const char *error = perfdata_written_by(output.writer)->error;

    /* An old release may have no room for a valid capture, nor a pipe for a file's large attrs, nor
     * a file for what a pipe says of itself only after its first records. */
    bool valid = input->summary.verdict == PERFDATA_OK &&
                 !(how.flags & PERFDATA_REWRITE_REPAIR && may_hide_damage(input)) &&
                 !found_hidden_damage(reader, input);
    if (valid && status == PERFDATA_OK)
        require_no_error(reader, input);
    perfdata_container container = input->summary.container;
    bool has_room = options.flags & PERFDATA_WRITE_PIPE
                        ? container == PERFDATA_PIPE
                        : container == PERFDATA_FILE || !input->late_header;
    bool must_succeed =
        valid && has_room && !options.target && !options.max_memory && !how.features_from;
    if (status != PERFDATA_OK && must_succeed)
        fprintf(stderr, "refused: %s\n", error);
    REQUIRE(status == PERFDATA_OK || (*error && !must_succeed));
    REQUIRE(status != PERFDATA_IO);
    close_output(&output, status == PERFDATA_OK);
    close_reader(reader);
    if (status == PERFDATA_OK) {
        struct outcome written;
        read_output(&output, &written);
        REQUIRE(valid || how.flags & PERFDATA_REWRITE_REPAIR);
        REQUIRE(!valid || !(kinds & 1U << PERFDATA_LOST));
        if (valid && !(kinds & (1U << PERFDATA_CHANGED | 1U << PERFDATA_DROPPED)))
            REQUIRE(written.kernel_any_order == input->kernel_any_order);
        REQUIRE(!must_succeed || written.summary.samples >= input->summary.samples);
    }
    return output.bytes;
}
