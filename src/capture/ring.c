#define _GNU_SOURCE /* syscall() */

#include "capture/ring.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/bytes.h"
#include "format/attr.h"

int pd_ring_open(struct pd_ring *ring, const perfdata_attr *attr, int32_t pid)
{
    uint8_t request[PD_ATTR_KNOWN_SIZE];

    pd_attr_encode(request, attr, PD_HOST_BIG_ENDIAN);
    ring->fd = (int)syscall(SYS_perf_event_open, request, pid, ring->cpu, -1, PERF_FLAG_FD_CLOEXEC);
    return ring->fd < 0 ? errno : 0;
}

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

int pd_ring_map(struct pd_ring *ring, size_t data_size)
{
    void *base =
        mmap(NULL, page_size() + data_size, PROT_READ | PROT_WRITE, MAP_SHARED, ring->fd, 0);

    if (base == MAP_FAILED)
        return errno;
    ring->control = base;
    ring->data = (const uint8_t *)base + page_size();
    ring->data_size = data_size;
    return 0;
}

int pd_ring_id(const struct pd_ring *ring, uint64_t *id)
{
    return ioctl(ring->fd, PERF_EVENT_IOC_ID, id) == 0 ? 0 : errno;
}

int pd_ring_disable(const struct pd_ring *ring)
{
    return ioctl(ring->fd, PERF_EVENT_IOC_DISABLE, 0) == 0 ? 0 : errno;
}

int pd_ring_lost(const struct pd_ring *ring, uint64_t *lost)
{
    uint64_t count_and_lost[2] = {0};

    if (read(ring->fd, count_and_lost, sizeof count_and_lost) < 0)
        return errno;
    *lost = count_and_lost[1];
    return 0;
}

perfdata_status pd_ring_drain(struct pd_ring *ring, uint8_t *spare, pd_record_taker *take,
                              void *user)
{
    uint64_t head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
    uint64_t tail = ring->control->data_tail;
    perfdata_status status = PERFDATA_OK;

    while (status == PERFDATA_OK && tail != head) {
        size_t start = (size_t)(tail & (ring->data_size - 1));
        size_t room = ring->data_size - start;
        const uint8_t *record = ring->data + start;
        struct perf_event_header header;

        /* Records are multiples of 8, so a header never wraps. */
        memcpy(&header, record, sizeof header);
        if (header.size == 0 || header.size % 8 != 0 || header.size > head - tail)
            return PERFDATA_INVALID;
        if (header.size > room) {
            memcpy(spare, record, room);
            memcpy(spare + room, ring->data, header.size - room);
            record = spare;
        }
        status = take(user, record, header.size);
        tail += header.size;
        __atomic_store_n(&ring->control->data_tail, tail, __ATOMIC_RELEASE);
    }
    return status;
}

void pd_ring_unmap(struct pd_ring *ring)
{
    if (ring->control != NULL)
        munmap(ring->control, page_size() + ring->data_size);
    ring->control = NULL;
}

void pd_ring_close(struct pd_ring *ring)
{
    pd_ring_unmap(ring);
    if (ring->fd >= 0)
        close(ring->fd);
    ring->fd = -1;
}
