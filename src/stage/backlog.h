/* Copies of items that must wait, first in, first out. Past a size they wait in a temporary file.
 */
#ifndef PERFDATA_STAGE_BACKLOG_H
#define PERFDATA_STAGE_BACKLOG_H

#include "input/source.h"
#include "pipeline/stage.h"

/* A temporary file, made when it is first needed. Backlogs that are filled one after another may
 * share it. A zeroed one is ready. */
struct pd_spool {
    bool is_open;
    int fd;
    uint64_t size;
};

void pd_spool_close(struct pd_spool *spool);

/* Set the first three members and leave the rest zero. */
struct pd_backlog {
    struct pd_allocator allocator;
    struct pd_spool *spool; /* NULL: all stays in memory */
    size_t most_in_memory;

    uint8_t *bytes;
    size_t size, capacity;
    uint64_t spooled; /* the bytes before those */

    bool emptying;
    struct pd_source source;
    uint8_t *owner; /* the record whose payload is being taken */
    size_t owner_capacity;
};

/* A backlog with its own spool, which holds a fair share of the memory limit. */
struct pd_backlog pd_backlog_of(const struct pd_reading *reading, struct pd_spool *spool);

/* Not while it is emptying. A feature's section and an event are not copied, and a carrier loses
 * its `packed`. */
bool pd_backlog_put(struct pd_backlog *backlog, const struct pd_item *item);

/* The oldest item. After PD_END the backlog can be filled again. */
enum pd_flow pd_backlog_take(struct pd_backlog *backlog, struct pd_item *item);

static inline bool pd_backlog_is_empty(const struct pd_backlog *backlog)
{
    return !backlog->size && !backlog->spooled;
}

void pd_backlog_clear(struct pd_backlog *backlog);
void pd_backlog_free(struct pd_backlog *backlog);

#endif
