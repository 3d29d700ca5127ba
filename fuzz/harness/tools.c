#include "harness/tools.h"

static void note_change(void *user, const perfdata_change *change)
{
    struct product *product = user;
    product->replay_may_differ |=
        change->kind == PERFDATA_ASSUMED && strstr(change->message, "without a time");
    require_printable(change->message);
    REQUIRE(change->kind != PERFDATA_LOST);
}

struct product use_tool(tool_call *tool, void *user, const struct knobs *knobs)
{
    struct product product = {0};
    const perfdata_rewrite_options how = {
        .size = sizeof how, .on_change = note_change, .user = &product};
    perfdata_write_options options = chosen_write_options(knobs);
    options.target = 0;
    struct output output;
    create_output(&output, &options, knobs);
    REQUIRE(output.is_usable || options.max_memory);
    perfdata_status status = output.is_usable ? tool(user, output.writer, &how) : PERFDATA_LIMIT;
    REQUIRE(status != PERFDATA_IO);
    REQUIRE((status == PERFDATA_OK) == !*perfdata_written_by(output.writer)->error);
    close_output(&output, status == PERFDATA_OK);
    if (status == PERFDATA_OK)
        read_output(&output, &(struct outcome){0});
    product.capture = output.bytes;
    return product;
}

static uint64_t add_text(uint64_t sum, const char *text)
{
    return text ? digest(sum, text, strlen(text) + 1) : sum + 1;
}

static void add_sample(struct meaning *meaning, perfdata_reader *reader)
{
    const perfdata_sample *sample = perfdata_read_sample(reader);
    const perfdata_resolved *resolved = perfdata_resolve(reader);
    if (!sample || !resolved)
        return;
    const uint64_t moment[] = {sample->time, sample->period};
    const uint64_t task[] = {sample->pid, sample->tid,
                             resolved->file && *resolved->file == '/' ? resolved->file_offset : 0};
    uint64_t sum = digest(0, moment, sizeof moment);
    meaning->samples++;
    meaning->has_address_as_offset |=
        resolved->has_file_offset && resolved->file_offset == sample->ip;
    meaning->moments += sum;
    meaning->tasks += sum = digest(sum, task, sizeof task);
    meaning->names += add_text(add_text(sum, resolved->comm), resolved->file);
}

struct meaning meaning_of_samples(struct span capture, const perfdata_selection *selection)
{
    const perfdata_read_options options = quick_options(PERFDATA_READ_DEEP);
    perfdata_reader *reader = open_bytes(capture, &options);
    struct meaning meaning = {0};
    bool has_records = false;
    bool has_late_header = false;
    for (const perfdata_record *record; (record = perfdata_next(reader));) {
        has_late_header |= has_records && (record->type == PERFDATA_RECORD_HEADER_ATTR ||
                                           record->type == PERFDATA_RECORD_HEADER_FEATURE);
        has_records |= record->event != NULL;
        if (record->type == PERFDATA_RECORD_SAMPLE && perfdata_selects(reader, selection))
            add_sample(&meaning, reader);
    }
    meaning.is_valid = perfdata_check(reader) == PERFDATA_OK;
    meaning.is_regular = meaning.is_valid && !has_late_header;
    const perfdata_finding *finding;
    for (size_t i = 0; (finding = perfdata_finding_at(reader, i)); i++)
        meaning.is_regular &= finding->rule->severity == PERFDATA_NOTE &&
                              strcmp(finding->rule->id, "PROFILE-STRAY") != 0;
    close_reader(reader);
    return meaning;
}

void split_in_two(struct span input, struct span captures[2])
{
    captures[0] = next_file(&input);
    captures[1] = input.bytes ? next_file(&input) : captures[0];
}
