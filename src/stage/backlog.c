#include "stage/backlog.h"

#include "base/temporary.h"

#include <errno.h>
#include <unistd.h>

void pd_spool_close(struct pd_spool *spool)
{
    if (spool->is_open)
        (void)close(spool->fd); /* nothing in it is still needed */
    *spool = (struct pd_spool){0};
}

struct pd_backlog pd_backlog_of(const struct pd_reading *reading, struct pd_spool *spool)
{
    return (struct pd_backlog){.allocator = reading->allocator,
                               .spool = spool,
                               .most_in_memory =
                                   pd_at_most(16 * PD_MIB, reading->allocator.budget->limit / 16)};
}

/* Where an item points to its bytes, and how many there are. */
static const uint8_t **bytes_of(struct pd_item *item, size_t *size)
{
    if (item->kind == PD_ITEM_RUN) {
        *size = item->run.size;
        return &item->run.bytes;
    }
    if (item->kind == PD_ITEM_PAYLOAD) {
        *size = item->piece.size;
        return &item->piece.bytes;
    }
    *size = item->record.size;
    return &item->record.bytes;
}

static void copy_location(perfdata_location *copy, const perfdata_location *location)
{
    copy->file = location->file;
    copy->offset = location->offset;
    copy->unpacked_offset = location->unpacked_offset;
    copy->record_index = location->record_index;
    copy->compressed = location->compressed;
}

static void copy_record(perfdata_record *copy, const perfdata_record *record)
{
    copy->bytes = record->bytes;
    copy->size = record->size;
    copy->type = record->type;
    copy->misc = record->misc;
    copy->broken = record->broken;
    copy->time = record->time;
    copy->payload_size = record->payload_size;
    copy->event = record->event;
    copy_location(&copy->location, &record->location);
}

static void copy_run(struct pd_run *copy, const struct pd_run *run)
{
    copy->bytes = run->bytes;
    copy->size = run->size;
    copy->count = run->count;
    copy->event = run->event;
    copy_location(&copy->location, &run->location);
    copy->time_at = run->time_at;
    copy->oldest = run->oldest;
    copy->latest = run->latest;
    copy->lateness = run->lateness;
}

/* Member by member, so that no stale bytes of padding or of the union reach the spool. */
static void copy_item(struct pd_item *copy, const struct pd_item *item)
{
    memset(copy, 0, sizeof *copy);
    copy->kind = item->kind;
    copy->made = item->made;
    copy->awaits_checksum = item->awaits_checksum;
    if (item->record.size || item->kind == PD_ITEM_BROKEN)
        copy_record(&copy->record, &item->record);
    if (item->kind == PD_ITEM_EVENT)
        copy->event = item->event;
    else if (item->kind == PD_ITEM_FEATURE)
        copy->feature = item->feature;
    else if (item->kind == PD_ITEM_RUN)
        copy_run(&copy->run, &item->run);
    else if (item->kind == PD_ITEM_PAYLOAD)
        copy->piece = item->piece;
}

static bool move_to_spool(struct pd_backlog *backlog)
{
    struct pd_spool *spool = backlog->spool;
    if (!spool->is_open)
        spool->is_open = (spool->fd = pd_open_temporary()) >= 0;
    size_t done = 0;
    while (spool->is_open && done < backlog->size) {
        ssize_t written = pwrite(spool->fd, backlog->bytes + done, backlog->size - done,
                                 (off_t)(spool->size + done));
        if (written < 0 && errno != EINTR)
            break;
        done += written > 0 ? (size_t)written : 0;
    }
    if (done < backlog->size)
        return pd_fail_errno(backlog->allocator.report, NULL, "keep records in $TMPDIR", errno);
    spool->size += done;
    backlog->spooled += done;
    backlog->size = 0;
    return true;
}

bool pd_backlog_put(struct pd_backlog *backlog, const struct pd_item *item)
{
    struct pd_item head;
    copy_item(&head, item);
    size_t size;
    const uint8_t *bytes = *bytes_of(&head, &size);
    uint8_t *room = pd_grow(backlog->allocator, backlog->bytes, &backlog->capacity,
                            (uint64_t)backlog->size + sizeof head + size, 1, "records that wait");
    if (!room)
        return false;
    backlog->bytes = room;
    memcpy(room + backlog->size, &head, sizeof head);
    if (size)
        memcpy(room + backlog->size + sizeof head, bytes, size);
    backlog->size += sizeof head + size;
    return !backlog->spool || backlog->size <= backlog->most_in_memory || move_to_spool(backlog);
}

static void free_bytes(struct pd_backlog *backlog)
{
    pd_free(backlog->allocator.budget, backlog->bytes);
    backlog->bytes = NULL;
    backlog->capacity = 0;
}

static bool start_emptying(struct pd_backlog *backlog)
{
    pd_source_from_memory(&backlog->source, backlog->allocator.budget, backlog->bytes,
                          backlog->size);
    backlog->emptying = true;
    if (!backlog->spooled)
        return true;
    if (!move_to_spool(backlog))
        return false;
    free_bytes(backlog);
    backlog->source = (struct pd_source){.budget = backlog->allocator.budget,
                                         .fd = backlog->spool->fd,
                                         .seekable = true,
                                         .base = backlog->spool->size - backlog->spooled,
                                         .size = backlog->spooled};
    return true;
}

static bool read_back(struct pd_backlog *backlog, size_t size, const uint8_t **bytes)
{
    if (pd_source_peek(&backlog->source, size, bytes) < size)
        return !pd_source_failed(&backlog->source, backlog->allocator.report);
    backlog->source.position += size;
    return true;
}

enum pd_flow pd_backlog_take(struct pd_backlog *backlog, struct pd_item *item)
{
    if (!backlog->emptying && !start_emptying(backlog))
        return PD_FAILED;
    if (backlog->source.position == backlog->source.size) {
        pd_backlog_clear(backlog);
        return PD_END;
    }

    const uint8_t *head;
    size_t size;
    if (!read_back(backlog, sizeof *item, &head))
        return PD_FAILED;
    memcpy(item, head, sizeof *item);
    const uint8_t **bytes = bytes_of(item, &size);
    if (!read_back(backlog, size, bytes))
        return PD_FAILED;
    if (item->record.payload_size) {
        uint8_t *owner = pd_grow(backlog->allocator, backlog->owner, &backlog->owner_capacity, size,
                                 1, "a record");
        if (!owner)
            return PD_FAILED;
        *bytes = backlog->owner = memcpy(owner, *bytes, size);
    }
    return PD_ITEM;
}

void pd_backlog_clear(struct pd_backlog *backlog)
{
    const struct pd_spool *spool = backlog->spool;
    bool is_last_in_spool =
        backlog->spooled &&
        (!backlog->emptying || backlog->source.base + backlog->spooled == spool->size);
    if (is_last_in_spool)
        backlog->spool->size -= backlog->spooled;
    if (backlog->emptying)
        pd_source_close(&backlog->source, NULL);
    backlog->emptying = false;
    backlog->size = 0;
    backlog->spooled = 0;
}

void pd_backlog_free(struct pd_backlog *backlog)
{
    pd_backlog_clear(backlog);
    free_bytes(backlog);
    pd_free(backlog->allocator.budget, backlog->owner);
}
