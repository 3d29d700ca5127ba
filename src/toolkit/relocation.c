#include "toolkit/relocation.h"

#include "profile/mapping.h"
#include "toolkit/stand_ins.h"

#define USER_START (UINT64_C(1) << 32)
#define USER_ROOM (UINT64_C(1) << 62)
#define KERNEL_START UINT64_C(0xffff800000000000)
#define KERNEL_ROOM (UINT64_C(1) << 46)
#define SPACING (UINT64_C(1) << 16)

/* A longer mapping has an address for its end or length, which would show where it started. */
#define LONGEST_USER_MAPPING (UINT64_C(1) << 40)
#define LONGEST_KERNEL_MAPPING (UINT64_C(1) << 28)

static uint64_t shown_length(uint64_t length, bool in_kernel)
{
    uint64_t longest = in_kernel ? LONGEST_KERNEL_MAPPING : LONGEST_USER_MAPPING;
    return length < longest ? length : longest;
}

static uint64_t new_place(struct pd_relocation *relocation, uint64_t length, bool in_kernel)
{
    uint64_t *taken = in_kernel ? &relocation->kernel_taken : &relocation->user_taken;
    uint64_t size = (length / SPACING + 2) * SPACING;
    if (size > (in_kernel ? KERNEL_ROOM : USER_ROOM) - *taken)
        *taken = 0;
    *taken += size;
    return (in_kernel ? KERNEL_START : USER_START) + *taken - size;
}

static uint64_t moved_with(const struct pd_relocation *relocation, const struct pd_space *leaf,
                           uint64_t address)
{
    if (relocation->stays)
        return address;
    const struct pd_mapping *mapping = leaf->mapping;
    uint64_t offset = address - mapping->addr;
    return mapping->pgoff +
           (offset < shown_length(mapping->len, mapping->pgoff >= KERNEL_START) ? offset : 0);
}

uint64_t pd_new_address(const struct pd_relocation *relocation, const struct pd_thread *thread,
                        unsigned mode, uint64_t address)
{
    const struct pd_machine *machine = &relocation->machine;
    bool in_kernel = mode == PD_MODE_KERNEL;
    const struct pd_space *leaf =
        pd_machine_find(machine, thread, in_kernel ? PD_MODE_KERNEL : PD_MODE_USER, address);
    if (!leaf)
        leaf = pd_machine_find(machine, thread, in_kernel ? PD_MODE_USER : PD_MODE_KERNEL, address);
    return leaf ? moved_with(relocation, leaf, address) : 0;
}

/* Only a file's `pgoff` is an offset. The kernel's is the address of a symbol, and that of
 * anonymous memory its own. */
static uint64_t shown_pgoff(const struct pd_side_record *old, const struct pd_side_record *new,
                            bool in_kernel)
{
    if (in_kernel && pd_names_the_kernel(old->name))
        return old->pgoff && old->pgoff - old->addr < new->len ? new->addr + old->pgoff - old->addr
                                                               : 0;
    bool is_file = !in_kernel && old->name[0] == '/' && !pd_is_anonymous_name(pd_text(old->name));
    return is_file && old->pgoff < LONGEST_USER_MAPPING && old->pgoff != old->addr ? old->pgoff : 0;
}

static bool move_mapping(struct pd_relocation *relocation, struct pd_side_record *side,
                         bool in_kernel)
{
    struct pd_side_record old = *side;
    bool is_kernel_map = in_kernel && pd_names_the_kernel(old.name);
    /* Old releases start the kernel's map at 0, and give its real start as `pgoff`. */
    if (is_kernel_map && !old.addr && old.pgoff < old.len) {
        old.addr = old.pgoff;
        old.len -= old.pgoff;
    }
    /* Without a start, an offset in the map would be the address itself. All become offset 0. */
    bool covers_all = is_kernel_map && !old.addr;
    old.len = covers_all ? 0 : old.len;
    uint64_t length = covers_all ? LONGEST_KERNEL_MAPPING : shown_length(old.len, in_kernel);
    uint64_t place = new_place(relocation, length, in_kernel) + old.addr % PD_SMALLEST_PAGE;
    if (!relocation->stays) {
        side->addr = place;
        side->len = length;
        side->pgoff = shown_pgoff(&old, side, in_kernel);
    }
    old.pgoff = place;
    old.name = in_kernel ? old.name : "/";
    return pd_machine_apply(&relocation->machine, &old);
}

/* A KSYMBOL makes a mapping only where there is none. */
static bool move_symbol(struct pd_relocation *relocation, struct pd_side_record *side)
{
    const struct pd_space *leaf =
        pd_machine_find(&relocation->machine, NULL, PD_MODE_KERNEL, side->addr);
    if (!leaf)
        return move_mapping(relocation, side, true);
    struct pd_side_record old = *side;
    side->addr = moved_with(relocation, leaf, side->addr);
    return pd_machine_apply(&relocation->machine, &old);
}

bool pd_relocate(struct pd_relocation *relocation, struct pd_side_record *side)
{
    const perfdata_record *record = side->record;
    if (pd_is_mmap(record->type))
        return move_mapping(relocation, side, pd_maps_the_kernel(record->misc));
    if (record->type == PD_RECORD_KSYMBOL)
        return move_symbol(relocation, side);
    return pd_machine_apply(&relocation->machine, side);
}
