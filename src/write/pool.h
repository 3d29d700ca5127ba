/* Packs batches on several threads, and hands them back in the order in which they were filled.
 * The caller counts as one of the threads: it packs whenever it would otherwise wait. */
#ifndef PERFDATA_WRITE_POOL_H
#define PERFDATA_WRITE_POOL_H

#include "write/batch.h"

struct pd_pool;

/* NULL for lack of memory. No thread starts before a second batch is waiting. */
struct pd_pool *pd_pool_new(const struct pd_packing *packing, uint32_t threads);

/* False if libzstd fails to free a context. */
bool pd_pool_free(struct pd_pool *pool);

/* An empty batch to fill, or NULL for lack of memory. The pool must not be full. */
struct pd_batch *pd_pool_vacant(struct pd_pool *pool);

/* Queue that batch. */
void pd_pool_submit(struct pd_pool *pool);

bool pd_pool_is_full(const struct pd_pool *pool);

/* Take back the oldest batch, packed; it lasts until the next pd_pool_vacant(). NULL if there is
 * none, or if it is not ready and the caller will not wait. */
const struct pd_batch *pd_pool_collect(struct pd_pool *pool, bool wait);

#endif
