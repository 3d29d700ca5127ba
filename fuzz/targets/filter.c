/* A filter leaves the samples that perfdata_selects() picks one by one, and they mean what they
 * did.
 */
#include "harness/tools.h"

struct job {
    struct span capture;
    perfdata_filter_options filter;
    perfdata_selection selection;
    uint32_t pid, tid, cpu;
    char comm[32], event[24];
    const char *words[2];
};

/* Select by some traits of one of the samples, so that something is left. */
static void choose(struct job *job, uint64_t random)
{
    const perfdata_read_options options = quick_options(PERFDATA_READ_RESOLVE);
    perfdata_reader *reader = open_bytes(job->capture, &options);
    uint64_t time = 1;
    const perfdata_sample *sample;
    for (size_t left = 1 + below(&random, 48); left && (sample = perfdata_next_sample(reader));
         left--) {
        const char *comm = perfdata_resolve(reader)->comm;
        (void)snprintf(job->comm, sizeof job->comm, "%s", comm ? comm : "");
        (void)snprintf(job->event, sizeof job->event, "%zu", sample->event->index);
        job->pid = sample->pid;
        job->tid = sample->tid;
        job->cpu = sample->cpu;
        time = sample->time;
    }
    close_reader(reader);

    job->words[0] = job->comm;
    job->words[1] = job->event;
    perfdata_selection *selection = &job->selection;
    *selection = (perfdata_selection){.size = sizeof *selection,
                                      .start = time,
                                      .end = time + 3000,
                                      .pids = &job->pid,
                                      .tids = &job->tid,
                                      .cpus = &job->cpu,
                                      .comms = &job->words[0],
                                      .events = &job->words[1]};
    selection->flags = below(&random, 4);
    selection->pid_count = one_in(&random, 3);
    selection->tid_count = one_in(&random, 5);
    selection->cpu_count = one_in(&random, 9);
    selection->comm_count = one_in(&random, 4);
    selection->event_count = one_in(&random, 5);
    job->filter = (perfdata_filter_options){.size = sizeof job->filter, .selection = selection};
    uint64_t bits = one_in(&random, 3) ? random64(&random) : 0;
    job->filter.drop_fields = bits & bits >> 32 & 0x1ffffff;
}

static perfdata_status filter(void *user, perfdata_writer *writer,
                              const perfdata_rewrite_options *how)
{
    const struct job *job = user;
    const perfdata_read_options options = quick_options(0);
    perfdata_reader *reader = open_bytes(job->capture, &options);
    perfdata_status status = perfdata_filter(reader, writer, &job->filter, how);
    close_reader(reader);
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const uint64_t meaningful =
        PERFDATA_SAMPLE_IP | PERFDATA_SAMPLE_TID | PERFDATA_SAMPLE_TIME | PERFDATA_SAMPLE_PERIOD;
    struct input input = begin_run(bytes, size);
    struct job job = {.capture = input.capture};
    choose(&job, seed_of(&input.knobs) + size);
    struct product product = use_tool(filter, &job, &input.knobs);
    struct buffer output = product.capture;
    struct meaning before = meaning_of_samples(input.capture, &job.selection);
    if (output.size && before.is_regular) {
        struct meaning after = meaning_of_samples(span_of(&output), NULL);
        REQUIRE(after.samples == before.samples);
        REQUIRE(after.names == before.names || job.filter.drop_fields & meaningful ||
                product.replay_may_differ);
    }
    free(output.bytes);
    return 0;
}
