/* One CPU's event, and the ring buffer through which the kernel delivers its records. */
#ifndef PERFDATA_CAPTURE_RING_H
#define PERFDATA_CAPTURE_RING_H

#include "perfdata.h"

struct pd_ring {
    int cpu;
    int fd;                               /* or -1 */
    struct perf_event_mmap_page *control; /* or NULL */
    const uint8_t *data;
    size_t data_size; /* a power of two */
};

/* Takes one whole record. Anything but PERFDATA_OK stops the draining. */
typedef perfdata_status pd_record_taker(void *user, const uint8_t *record, size_t size);

/* These return 0 or an errno. */
int pd_ring_open(struct pd_ring *ring, const perfdata_attr *attr, int32_t pid);
int pd_ring_map(struct pd_ring *ring, size_t data_size);
int pd_ring_id(const struct pd_ring *ring, uint64_t *id);
int pd_ring_disable(const struct pd_ring *ring);
/* For an attr whose read_format is PERFDATA_FORMAT_LOST. */
int pd_ring_lost(const struct pd_ring *ring, uint64_t *lost);

/* Hand over the records that are there now. One that wraps is joined in `spare`, which holds
 * UINT16_MAX bytes. A record whose size cannot be right gives PERFDATA_INVALID. */
perfdata_status pd_ring_drain(struct pd_ring *ring, uint8_t *spare, pd_record_taker *take,
                              void *user);

void pd_ring_unmap(struct pd_ring *ring);
void pd_ring_close(struct pd_ring *ring);

#endif
