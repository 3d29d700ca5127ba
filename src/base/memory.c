#include "base/memory.h"

#include "base/bytes.h"

#include <stdlib.h>
#include <sys/resource.h>

/* Each block remembers its size, so that freeing cannot miscount. */
union block_head {
    size_t size;
    max_align_t alignment;
};

void pd_budget_init(struct pd_budget *budget, uint64_t limit)
{
    budget->limit = limit < SIZE_MAX ? (size_t)limit : SIZE_MAX;
    atomic_init(&budget->used, 0);
    atomic_init(&budget->peak, 0);
    budget->payer = NULL;
}

size_t pd_budget_for_threads(const struct pd_budget *budget)
{
    struct rlimit space;
    size_t limit = budget->payer ? pd_at_most(budget->limit, budget->payer->limit) : budget->limit;
    return (getrlimit(RLIMIT_AS, &space) == 0 ? pd_at_most(limit, space.rlim_cur) : limit) / 4;
}

size_t pd_budget_room(const struct pd_budget *budget)
{
    size_t room = budget->limit - atomic_load(&budget->used);
    return budget->payer ? pd_at_most(room, pd_budget_room(budget->payer)) : room;
}

bool pd_budget_charge_to(struct pd_budget *budget, struct pd_budget *payer,
                         struct pd_shortage *shortage)
{
    size_t used = atomic_load(&budget->used);
    if (payer && !pd_budget_take(payer, used, shortage))
        return false;
    if (budget->payer)
        pd_budget_return(budget->payer, used);
    budget->payer = payer;
    return true;
}

bool pd_budget_take(struct pd_budget *budget, uint64_t size, struct pd_shortage *shortage)
{
    size_t used = atomic_load(&budget->used);
    do {
        if (size > budget->limit - used) {
            shortage->wanted = size;
            shortage->total = size > UINT64_MAX - used ? UINT64_MAX : size + used;
            return false;
        }
    } while (!atomic_compare_exchange_weak(&budget->used, &used, used + (size_t)size));

    if (budget->payer && !pd_budget_take(budget->payer, size, shortage)) {
        atomic_fetch_sub(&budget->used, (size_t)size);
        return false;
    }
    used += (size_t)size;
    size_t peak = atomic_load(&budget->peak);
    while (peak < used && !atomic_compare_exchange_weak(&budget->peak, &peak, used))
        continue;
    return true;
}

void pd_budget_return(struct pd_budget *budget, size_t size)
{
    for (; budget; budget = budget->payer)
        atomic_fetch_sub(&budget->used, size);
}

void *pd_budget_resize(struct pd_budget *budget, void *block, uint64_t size,
                       struct pd_shortage *shortage)
{
    union block_head *head = block ? (union block_head *)block - 1 : NULL;
    size_t old_size = head ? head->size : 0;
    uint64_t new_size = size > UINT64_MAX - sizeof *head ? UINT64_MAX : size + sizeof *head;
    if (new_size <= old_size)
        return block;
    if (!pd_budget_take(budget, new_size - old_size, shortage))
        return NULL;

    head = realloc(head, (size_t)new_size);
    if (!head) {
        pd_budget_return(budget, (size_t)new_size - old_size);
        *shortage = (struct pd_shortage){.wanted = size};
        return NULL;
    }
    head->size = (size_t)new_size;
    return head + 1;
}

void *pd_move_block(void *block)
{
    union block_head *head = block ? (union block_head *)block - 1 : NULL;
    head = head ? realloc(head, head->size) : NULL;
    return head ? head + 1 : block;
}

void pd_free(struct pd_budget *budget, void *block)
{
    if (!block)
        return;
    union block_head *head = (union block_head *)block - 1;
    size_t size = head->size;
    free(head);
    pd_budget_return(budget, size); /* only now, or another thread could take it too early */
}
