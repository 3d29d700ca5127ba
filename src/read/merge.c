/* Time order for a directory, whose files have no rounds and are only nearly sorted.
 *
 * A first pass checks the capture and learns how late a record of each file can be. The second
 * merges the files as streams: a record may go once no file can still hold an older one. */
#include "read/reader.h"

struct input {
    struct pd_stream stream;
    struct pd_salvage salvage;
    uint64_t lateness;
};

struct pd_merge {
    struct pd_report repeats; /* the second pass finds again what the first has reported */
    struct pd_queue inputs;   /* by the oldest time that each may still give */
    struct pd_member main_file;
};

enum {
    ORDER_BITS = 40 /* equal times go by file, then by position */
};

static void close_input(perfdata_reader *reader, struct input *input)
{
    if (!input)
        return;
    pd_salvage_free(&input->salvage, &reader->budget);
    pd_stream_free(&input->stream);
    pd_free(&reader->budget, input);
}

static struct input *open_input(perfdata_reader *reader, size_t index)
{
    struct pd_merge *merge = reader->sorter.merge;
    const struct pd_member *member =
        index ? &reader->directory.members[index - 1] : &merge->main_file;
    struct input *input = pd_alloc_zeroed(reader->heap, sizeof *input, "a file to merge");
    if (!input)
        return NULL;
    input->lateness = member->lateness;
    pd_stream_init(&input->stream, &reader->catalog, &merge->repeats, &reader->options);
    input->stream.unpack.threads = 1;
    pd_directory_start(&reader->directory, member, &input->stream, false);
    if (index == 0)
        pd_stream_start(&input->stream, reader->container, member->name);
    return input;
}

static bool start_merge(perfdata_reader *reader)
{
    static char main_name[] = "data";
    uint64_t main_size = reader->stream.source.size;
    pd_sequence_drain(reader);
    struct pd_merge *merge = pd_alloc_zeroed(reader->heap, sizeof *merge, "merging files");
    reader->sorter.merge = merge;
    if (!merge)
        return false;
    merge->main_file = (struct pd_member){main_name, 0, main_size, reader->main_lateness};
    for (size_t i = 0; i <= reader->directory.count; i++)
        if (!pd_queue_push(&merge->inputs, reader->heap, (struct pd_queue_entry){0, i, NULL}))
            return false;
    return true;
}

/* Failures of the machine are news, though findings about the capture are not. */
static void pass_on_failures(perfdata_reader *reader)
{
    const struct pd_report *repeats = &reader->sorter.merge->repeats;
    for (size_t i = 0; repeats->halted && i < repeats->count; i++) {
        const perfdata_finding *finding = &repeats->findings[i].public;
        if (finding->rule->verdict >= PERFDATA_UNSUPPORTED)
            pd_report(&reader->report, (enum pd_rule)(finding->rule - pd_rules), &finding->location,
                      "%s", finding->message);
    }
}

/* Read a record from the file that holds the others back. Returns it if it need not wait. */
static const perfdata_record *advance(perfdata_reader *reader)
{
    struct pd_sorter *sorter = &reader->sorter;
    struct pd_queue_entry entry = pd_queue_pop(&sorter->merge->inputs);
    struct input *input = entry.item ? entry.item : open_input(reader, (size_t)entry.tie);
    const perfdata_record *record = input ? pd_salvage_next(&input->salvage, &input->stream) : NULL;
    if (!record) {
        close_input(reader, input);
        pass_on_failures(reader);
        return NULL;
    }
    entry.item = input;
    if (record->time > input->lateness && record->time - input->lateness > entry.key)
        entry.key = record->time - input->lateness;
    pd_queue_push(&sorter->merge->inputs, reader->heap, entry); /* into the room just made */
    reader->record_stream = &input->stream;
    if (record->time == 0)
        return record;
    pd_queue_record(&sorter->waiting, reader->heap, record, record->time,
                    entry.tie << ORDER_BITS | sorter->order++);
    return NULL;
}

const perfdata_record *pd_merged_next(perfdata_reader *reader)
{
    struct pd_sorter *sorter = &reader->sorter;
    if (!sorter->merge && (reader->finished || !start_merge(reader)))
        return NULL;
    const struct pd_queue *inputs = &sorter->merge->inputs;
    const perfdata_record *record = NULL;
    while (!record && !reader->report.halted && (inputs->count || sorter->waiting.count)) {
        bool may_go = sorter->waiting.count &&
                      (!inputs->count || sorter->waiting.entries[0].key < inputs->entries[0].key);
        record = may_go ? pd_sorter_release(sorter) : advance(reader);
    }
    return record;
}

void pd_merge_free(perfdata_reader *reader)
{
    struct pd_merge *merge = reader->sorter.merge;
    if (!merge)
        return;
    for (size_t i = 0; i < merge->inputs.count; i++)
        close_input(reader, merge->inputs.entries[i].item);
    pass_on_failures(reader);
    pd_free(&reader->budget, merge->inputs.entries);
    pd_free(&reader->budget, merge);
}
