/* Reads and writes that fail for no lasting reason. */
#ifndef PERFDATA_BASE_RETRY_H
#define PERFDATA_BASE_RETRY_H

#include <errno.h>
#include <poll.h>
#include <stdbool.h>

/* Whether the call that has just failed is worth another try. Another process may have made a
 * shared pipe non-blocking, so this waits for POLLIN or POLLOUT. */
static inline bool pd_may_retry(int fd, short events)
{
    struct pollfd ready = {.fd = fd, .events = events};
    return (errno == EAGAIN && poll(&ready, 1, -1) >= 0) || errno == EINTR;
}

#endif
