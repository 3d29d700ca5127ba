#include "check/samples.h"

#include "compat/records.h"

#define SPECIALISED static inline __attribute__((always_inline))
#define RARELY(condition) __builtin_expect(!!(condition), 0)

enum {
    PREFETCH_DISTANCE = 1024,
    LONGEST_RUN = 256 * 1024 /* so that a stage which copies a run needs little memory */
};

struct search {
    const uint8_t *next, *end;
    uint32_t cpu_bound;
    struct pd_run *run;
};

/* The event of the next sample, if nothing about its id would be reported. */
static const struct pd_event *next_event(const struct pd_catalog *catalog,
                                         const struct search *search, uint64_t *id)
{
    uint32_t id_at = catalog->events[0]->plan.id_at;
    if ((size_t)(search->end - search->next) < id_at + 8)
        return NULL;
    *id = id_at ? pd_load64(search->next + id_at, catalog->context.big_endian) : 0;
    const struct pd_id_slot *slot = *id ? pd_id_find(&catalog->ids, *id) : NULL;
    if (slot)
        return slot->ambiguous ? NULL : catalog->events[slot->event];
    /* In a pipe, a later attr may list the id, and a run could not show whose it was before. */
    bool ignores_ids = catalog->event_count == 1 && !catalog->ids.count && !catalog->context.pipe;
    return *id == 0 || ignores_ids ? catalog->events[0] : NULL;
}

/* Take samples while they have that id. */
SPECIALISED void take_samples(struct search *search, const struct pd_plan *plan, uint64_t id,
                              const struct pd_step *steps, uint32_t step_count, bool big_endian)
{
    const uint32_t id_at = plan->id_at;
    const uint32_t cpu_at = plan->cpu_at;
    const uint32_t time_at = plan->time_at;
    const uint32_t fixed_size = plan->fixed_size;
    struct pd_run *run = search->run;
    uint64_t oldest = run->oldest;
    uint64_t latest = run->latest;
    uint64_t lateness = run->lateness;
    const uint8_t *record = search->next;
    uint64_t count = 0;

    for (size_t left = (size_t)(search->end - record); left >= fixed_size; count++) {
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
             (cpu_at && pd_load32(record + cpu_at, big_endian) >= search->cpu_bound)))
            break;
        if (!RARELY(time_at == 0)) {
            uint64_t time = pd_load64(record + time_at, big_endian);
            if (RARELY(!pd_is_time(time)))
                break;
            oldest = time < oldest ? time : oldest;
            latest = time > latest ? time : latest;
            lateness = latest - time > lateness ? latest - time : lateness;
        }
        /* With a constant stride, the processor need not wait for each size before going on. */
        size_t stride = step_count ? size : fixed_size;
        record += stride;
        left -= stride;
    }
    search->next = record;
    run->count += count;
    run->oldest = oldest;
    run->latest = latest;
    run->lateness = lateness;
}

/* Each shape that matters gets a loop of its own, with the registers to itself. */
__attribute__((noinline)) static void take_fixed(struct search *search, const struct pd_plan *plan,
                                                 uint64_t id)
{
    take_samples(search, plan, id, NULL, 0, PD_HOST_BIG_ENDIAN);
}

__attribute__((noinline)) static void take_one_list(struct search *search,
                                                    const struct pd_plan *plan, uint64_t id)
{
    const struct pd_step list = {PD_STEP_LIST, plan->steps[0].unit, plan->steps[0].fixed};
    take_samples(search, plan, id, &list, 1, PD_HOST_BIG_ENDIAN);
}

static void take_any(struct search *search, const struct pd_plan *plan, uint64_t id,
                     bool big_endian)
{
    if (big_endian == PD_HOST_BIG_ENDIAN && plan->step_count == 0)
        take_fixed(search, plan, id);
    else if (big_endian == PD_HOST_BIG_ENDIAN && plan->step_count == 1 &&
             plan->steps[0].kind == PD_STEP_LIST)
        take_one_list(search, plan, id);
    else
        take_samples(search, plan, id, plan->steps, plan->step_count, big_endian);
}

/* Take the next sample, unless perf would fail on what it holds. */
static void take_one(const struct pd_catalog *catalog, struct search *search,
                     const struct pd_plan *plan, uint64_t id)
{
    bool big_endian = catalog->context.big_endian;
    struct pd_run longer = *search->run;
    struct search one = *search;
    one.run = &longer;
    one.end =
        one.next + pd_at_most((size_t)(one.end - one.next), pd_load16(one.next + 6, big_endian));
    take_any(&one, plan, id, big_endian);
    if (one.next != search->next && !pd_blocked_by_sample(catalog, plan, search->next)) {
        *search->run = longer;
        search->next = one.next;
    }
}

bool pd_find_run(const struct pd_catalog *catalog, const uint8_t *bytes, size_t size,
                 struct pd_run *run)
{
    if (!catalog->event_count || catalog->sample_ids_differ || catalog->events_uncompared ||
        catalog->header_uncompared)
        return false;

    struct search search = {bytes, bytes + pd_at_most(size, LONGEST_RUN),
                            pd_cpu_bound(&catalog->context), run};
    *run = (struct pd_run){.bytes = bytes, .oldest = UINT64_MAX};
    uint64_t id;
    for (const struct pd_event *event; (event = next_event(catalog, &search, &id));) {
        const uint64_t before = run->count;
        if (before && event->plan.time_at != run->time_at)
            break;
        if (RARELY(pd_perf_looks_into_samples(&event->attr)))
            take_one(catalog, &search, &event->plan, id);
        else
            take_any(&search, &event->plan, id, catalog->context.big_endian);
        if (run->count == before)
            break;
        run->time_at = event->plan.time_at;
        run->event = !before || run->event == &event->public ? &event->public : NULL;
    }
    run->size = (size_t)(search.next - bytes);
    return run->count > 0;
}

/* A pipe may add events, and simpleperf adds ids. */
bool pd_runs_are_foreseeable(const struct pd_catalog *catalog)
{
    for (size_t i = 0; i < catalog->event_count; i++)
        if (pd_perf_looks_into_samples(&catalog->events[i]->attr))
            return false;
    return !catalog->context.pipe && catalog->context.dialect != PD_SIMPLEPERF &&
           !catalog->events_uncompared && !catalog->header_uncompared;
}
