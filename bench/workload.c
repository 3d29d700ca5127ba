/* Something to profile: two threads that parse, sort and hash at varying call depths.
 *
 * usage: workload [--random-stack] [SECONDS]
 *
 * Each thread runs for SECONDS of its own CPU time, so a busy machine changes how long a recording
 * takes but not how many samples it holds. With --random-stack the stack is kept full of noise,
 * which makes `perf record --call-graph dwarf` copy data that zstd cannot compress.
 */
#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#endif

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Profiles must show these functions under their own names. */
#define NAMED __attribute__((noinline))

enum {
    ITEMS = 160,
    MAX_DEPTH = 4,
    STEPS_PER_CLOCK_READ = 64,
    NOISE_WORDS = 2048 /* twice the 8 KiB that perf copies by default */
};

struct job {
    double seconds;
    bool random_stack;
    uint64_t state;
    uint64_t result;
};

static uint64_t next_random(struct job *job)
{
    job->state ^= job->state << 13;
    job->state ^= job->state >> 7;
    job->state ^= job->state << 17;
    return job->state;
}

static NAMED void parse_numbers(struct job *job, uint32_t *items)
{
    for (size_t i = 0; i < ITEMS; i++) {
        uint32_t number = 0;
        for (uint64_t digits = next_random(job); digits != 0; digits /= 10)
            number = number * 10 + (uint32_t)(digits % 10);
        items[i] = number;
    }
}

static NAMED void sort_items(uint32_t *items)
{
    for (size_t i = 1; i < ITEMS; i++) {
        uint32_t item = items[i];
        size_t place = i;
        for (; place > 0 && items[place - 1] > item; place--)
            items[place] = items[place - 1];
        items[place] = item;
    }
}

static NAMED void hash_items(struct job *job, const uint32_t *items)
{
    for (int pass = 0; pass < 32; pass++)
        for (size_t i = 0; i < ITEMS; i++)
            job->result = (job->result ^ items[i]) * UINT64_C(0x100000001b3);
}

/* The items live on the stack, so that copies of it compress about as a real program's do. */
static NAMED void run_batch(struct job *job)
{
    uint32_t items[ITEMS];

    parse_numbers(job, items);
    sort_items(items);
    hash_items(job, items);
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is what varies the call chains. */
static NAMED void descend(struct job *job, uint64_t depth)
{
    if (depth > 0)
        descend(job, depth - 1);
    else
        run_batch(job);
    job->result++;
}

static NAMED void churn_stack(struct job *job)
{
    volatile uint64_t noise[NOISE_WORDS];

    for (size_t i = 0; i < NOISE_WORDS; i++)
        noise[i] = next_random(job);
    descend(job, 0);
    job->result ^= noise[job->result % NOISE_WORDS];
}

static double thread_seconds(void)
{
    struct timespec now;

    if (clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now) != 0)
        abort();
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static NAMED void *run_job(void *argument)
{
    struct job *job = argument;

    while (thread_seconds() < job->seconds) {
        for (int step = 0; step < STEPS_PER_CLOCK_READ; step++) {
            if (job->random_stack)
                churn_stack(job);
            else
                descend(job, next_random(job) % MAX_DEPTH);
        }
    }
    return NULL;
}

static bool parse_arguments(int argc, char **argv, struct job *job)
{
    for (int i = 1; i < argc; i++) {
        char *end = NULL;

        if (strcmp(argv[i], "--random-stack") == 0) {
            job->random_stack = true;
            continue;
        }
        job->seconds = strtod(argv[i], &end);
        if (*end != '\0' || !(job->seconds > 0))
            return false;
    }
    return true;
}

int main(int argc, char **argv)
{
    static struct job first = {.seconds = 0.1, .state = 1};
    static struct job second;
    pthread_t thread;

    if (!parse_arguments(argc, argv, &first)) {
        (void)fputs("usage: workload [--random-stack] [SECONDS]\n", stderr);
        return 2;
    }
    second = first;
    second.state = 2;
    if (pthread_create(&thread, NULL, run_job, &second) != 0) {
        (void)fputs("workload: cannot start a thread\n", stderr);
        return 1;
    }
    run_job(&first);
    return pthread_join(thread, NULL) != 0;
}
