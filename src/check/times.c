#include "check/times.h"

#include <inttypes.h>

#define MINUTE (UINT64_C(60) * 1000 * 1000 * 1000)

static bool is_far_after(uint64_t late, uint64_t early)
{
    return late > early && late - early > MINUTE;
}

static bool is_late(const struct pd_times *times, const struct pd_catalog *catalog, uint64_t time)
{
    return time < times->released && !catalog->writes_backward;
}

static void widen(struct pd_times *times, uint64_t oldest, uint64_t latest, uint64_t lateness)
{
    if (times->latest > oldest && times->latest - oldest > lateness)
        lateness = times->latest - oldest;
    times->lateness = lateness > times->lateness ? lateness : times->lateness;
    times->latest = latest > times->latest ? latest : times->latest;
}

bool pd_times_take_run(struct pd_times *times, const struct pd_catalog *catalog,
                       const struct pd_run *run)
{
    if (!run->time_at)
        return true;
    /* A run does not show which of its samples is a leap, and the first time of all is one. */
    if (!times->latest || is_far_after(run->latest, times->latest) ||
        is_late(times, catalog, run->oldest))
        return false;
    times->leap.samples_followed |= run->latest >= times->leap.to;
    widen(times, run->oldest, run->latest, run->lateness);
    return true;
}

/* Whether a late record only went on from where the times were before the leap. */
static bool leap_is_at_fault(const struct pd_times *times, uint64_t time)
{
    const struct pd_leap *leap = &times->leap;
    return leap->to <= times->released && is_far_after(leap->to, time) &&
           (leap->from ? !is_far_after(leap->from, time) : !leap->samples_followed);
}

void pd_times_take_record(struct pd_times *times, const struct pd_catalog *catalog,
                          struct pd_report *report, const perfdata_record *record)
{
    uint64_t time = record->time;
    if (!times->latest || is_far_after(time, times->latest))
        times->leap = (struct pd_leap){times->latest, time, record->location, false};
    else if (record->type == PERFDATA_RECORD_SAMPLE && time >= times->leap.to)
        times->leap.samples_followed = true;
    widen(times, time, time, 0);
    if (!is_late(times, catalog, time))
        return;
    if (leap_is_at_fault(times, time))
        pd_report(report, PD_ROUND_ORDER, &times->leap.location,
                  "its time is %" PRIu64 ", far ahead of a record in a later round, at %" PRIu64
                  ", which it makes late; is it from another clock?",
                  times->leap.to, time);
    else
        pd_report(report, PD_ROUND_ORDER, &record->location,
                  "its time is %" PRIu64 ", but the rounds before it promised nothing older than "
                  "%" PRIu64,
                  time, times->released);
}
