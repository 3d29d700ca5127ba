/* The fast path: samples that raise no finding. At anything else it stops, for a closer look. */
#include "check/checker.h"

#include "format/records.h"

#define SPECIALISED static inline __attribute__((always_inline))
#define RARELY(condition) __builtin_expect(!!(condition), 0)

enum {
    PREFETCH_DISTANCE = 1024
};

struct run {
    const uint8_t *next, *end;
    uint64_t count;
    struct pd_times times;
    uint32_t cpu_bound;
};

/* The event of the next sample, if nothing about its id would be reported. */
static const struct pd_event *plain_event(const struct pd_catalog *catalog, const struct run *run,
                                          uint64_t *id)
{
    uint32_t id_at = catalog->events[0]->plan.id_at;
    if ((size_t)(run->end - run->next) < id_at + 8)
        return NULL;
    *id = id_at ? pd_load64(run->next + id_at, catalog->context.big_endian) : 0;
    const struct pd_id_slot *slot = *id ? pd_id_find(&catalog->ids, *id) : NULL;
    if (slot)
        return slot->ambiguous ? NULL : catalog->events[slot->event];
    return *id == 0 || (catalog->event_count == 1 && !catalog->ids.count) ? catalog->events[0]
                                                                          : NULL;
}

/* Take samples while they have that id. */
SPECIALISED void take_samples(struct run *run, const struct pd_plan *plan, uint64_t id,
                              const struct pd_step *steps, uint32_t step_count, bool big_endian)
{
    const uint32_t id_at = plan->id_at;
    const uint32_t cpu_at = plan->cpu_at;
    const uint32_t time_at = plan->time_at;
    const uint32_t fixed_size = plan->fixed_size;
    const uint64_t oldest = run->times.released ? run->times.released : 1;
    struct pd_times times = run->times;
    const uint8_t *record = run->next;
    uint64_t count = 0;

    for (size_t left = (size_t)(run->end - record); left >= fixed_size; count++) {
        uint32_t size = pd_load16(record + 6, big_endian);
        if (left > PREFETCH_DISTANCE) {
            __builtin_prefetch(record + PREFETCH_DISTANCE);
            if (step_count)
                __builtin_prefetch(record + PREFETCH_DISTANCE - 64);
        }
        if (RARELY(pd_load32(record, big_endian) != PERFDATA_RECORD_SAMPLE) ||
            RARELY(step_count && (size > left || size % 8)) ||
            RARELY(!pd_plan_fits(fixed_size, steps, step_count, record, size, big_endian)))
            break;
        if (RARELY(id_at | cpu_at) &&
            ((id_at && pd_load64(record + id_at, big_endian) != id) ||
             (cpu_at && pd_load32(record + cpu_at, big_endian) >= run->cpu_bound)))
            break;
        if (!RARELY(time_at == 0)) {
            uint64_t time = pd_load64(record + time_at, big_endian);
            if (RARELY(time - oldest >= PD_NO_TIME - oldest))
                break;
            pd_note_time(&times, time);
        }
        /* With a constant stride, the processor need not wait for each size before going on. */
        size_t stride = step_count ? size : fixed_size;
        record += stride;
        left -= stride;
    }
    run->next = record;
    run->count += count;
    run->times = times;
}

/* Each shape that matters gets a loop of its own, with the registers to itself. */
__attribute__((noinline)) static void take_fixed(struct run *run, const struct pd_plan *plan,
                                                 uint64_t id)
{
    take_samples(run, plan, id, NULL, 0, PD_HOST_BIG_ENDIAN);
}

__attribute__((noinline)) static void take_one_list(struct run *run, const struct pd_plan *plan,
                                                    uint64_t id)
{
    const struct pd_step list = {PD_STEP_LIST, plan->steps[0].unit, plan->steps[0].fixed};
    take_samples(run, plan, id, &list, 1, PD_HOST_BIG_ENDIAN);
}

static void take_any(struct run *run, const struct pd_plan *plan, uint64_t id, bool big_endian)
{
    if (big_endian == PD_HOST_BIG_ENDIAN && plan->step_count == 0)
        take_fixed(run, plan, id);
    else if (big_endian == PD_HOST_BIG_ENDIAN && plan->step_count == 1 &&
             plan->steps[0].kind == PD_STEP_LIST)
        take_one_list(run, plan, id);
    else
        take_samples(run, plan, id, plan->steps, plan->step_count, big_endian);
}

/* Returns the event of the last sample taken. */
static const struct pd_event *take_all(struct pd_checker *checker, struct run *run)
{
    const struct pd_catalog *catalog = checker->catalog;
    const struct pd_event *last = NULL;
    if (!catalog->event_count || catalog->sample_ids_differ || catalog->events_uncompared ||
        checker->in_split)
        return NULL;
    run->times = checker->times;
    run->cpu_bound = pd_cpu_bound(&catalog->context);
    uint64_t id;
    for (const struct pd_event *event; (event = plain_event(catalog, run, &id)); last = event) {
        const uint64_t before = run->count;
        take_any(run, &event->plan, id, catalog->context.big_endian);
        if (run->count == before)
            break;
    }
    checker->times = run->times;
    checker->records += run->count;
    checker->samples += run->count;
    return last;
}

size_t pd_check_samples(struct pd_checker *checker, const uint8_t *bytes, size_t size)
{
    struct run run = {.next = bytes, .end = bytes + size};
    take_all(checker, &run);
    return (size_t)(run.next - bytes);
}

bool pd_check_plain_sample(struct pd_checker *checker, perfdata_record *record)
{
    struct run run = {.next = record->bytes, .end = record->bytes + record->size};
    const struct pd_event *event = take_all(checker, &run);
    if (!event)
        return false;
    record->event = &event->public;
    if (event->plan.time_at)
        record->time =
            pd_load64(record->bytes + event->plan.time_at, checker->catalog->context.big_endian);
    return true;
}
