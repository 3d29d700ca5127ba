/* Count samples by thread, in time order, and say when each thread was first and last seen.
 *
 *     count_by_thread CAPTURE */
#include <perfdata.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct thread {
    uint32_t tid;
    uint64_t samples, first, last;
};

static struct thread *threads;
static size_t thread_count;

static void count(const perfdata_sample *sample)
{
    size_t i = 0;
    while (i < thread_count && threads[i].tid != sample->tid)
        i++;
    if (i == thread_count) {
        struct thread *more = realloc(threads, ++thread_count * sizeof *threads);
        if (!more)
            abort();
        threads = more;
        threads[i] = (struct thread){.tid = sample->tid, .first = sample->time};
    }
    threads[i].samples++;
    threads[i].last = sample->time;
}

int main(int argc, char **argv)
{
    const perfdata_read_options options = {.size = sizeof options, .flags = PERFDATA_READ_SORTED};
    perfdata_reader *reader;
    perfdata_status status = perfdata_open(argc > 1 ? argv[1] : "perf.data", &options, &reader);
    if (status == PERFDATA_OK) {
        for (const perfdata_sample *sample; (sample = perfdata_next_sample(reader));)
            count(sample);
        status = perfdata_check(reader);
    }
    if (status != PERFDATA_OK)
        (void)fprintf(stderr, "%s\n", perfdata_error(reader));
    perfdata_close(reader);

    for (size_t i = 0; i < thread_count; i++)
        printf("tid %" PRIu32 ": %" PRIu64 " samples from %" PRIu64 " to %" PRIu64 "\n",
               threads[i].tid, threads[i].samples, threads[i].first, threads[i].last);
    free(threads);
    return (int)status;
}
