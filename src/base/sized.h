/* Structs that begin with their own size, so that they can grow between versions. */
#ifndef PERFDATA_BASE_SIZED_H
#define PERFDATA_BASE_SIZED_H

#include "base/bytes.h"

/* Copy a caller's struct into ours, with zero for what it lacks. Fails if its size was never set,
 * or if it is newer than ours and uses a member that we do not know. */
static inline bool pd_copy_sized(void *ours, size_t our_size, const void *theirs,
                                 uint64_t their_size)
{
    enum {
        LARGEST_PLAUSIBLE = 4096
    };
    size_t shared = pd_at_most(our_size, their_size);
    memset(ours, 0, our_size);
    memcpy(ours, theirs, shared);
    return their_size >= sizeof(uint64_t) && their_size <= LARGEST_PLAUSIBLE &&
           pd_all_zero((const uint8_t *)theirs + shared, (size_t)their_size - shared);
}

#endif
