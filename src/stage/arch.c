#include "stage/arch.h"

#include "format/records.h"

/* Parts of the paths of glibc's and musl's loaders, and of Debian's library folders. */
static const struct {
    const char *arch;
    const char *paths[4];
} by_path[] = {
    {"x86_64", {"/ld-linux-x86-64.so", "/ld-musl-x86_64.so", "/x86_64-linux-gnu/", "[vsyscall]"}},
    {"aarch64", {"/ld-linux-aarch64.so", "/ld-musl-aarch64.so", "/aarch64-linux-gnu/"}},
    {"riscv64", {"/ld-linux-riscv64-", "/ld-musl-riscv64.so", "/riscv64-linux-gnu/"}},
    {"loongarch64", {"/ld-linux-loongarch-", "/ld-musl-loongarch64.so", "/loongarch64-linux-gnu/"}},
    {"ppc64le", {"/ld-musl-powerpc64le.so", "/powerpc64le-linux-gnu/"}},
    {"s390x", {"/ld-musl-s390x.so", "/s390x-linux-gnu/"}},
};

/* The registers that perf asks for with --call-graph dwarf. */
static const struct {
    const char *arch;
    uint64_t mask;
} by_registers[] = {
    {"x86_64", 0xff0fff},
    {"aarch64", UINT64_C(0x1ffffffff)},
    {"aarch64", UINT64_C(0x4001ffffffff)}, /* with SVE */
};

static void add_sign(struct pd_arch_signs *signs, const char *arch)
{
    signs->conflict |= signs->arch && strcmp(signs->arch, arch) != 0;
    signs->arch = arch;
}

void pd_observe_arch(struct pd_arch_signs *signs, const struct pd_catalog *catalog,
                     const perfdata_record *record)
{
    struct pd_search search = {.path = "filename"};
    if (!pd_is_mmap(record->type) ||
        !pd_visit_record(catalog, record, pd_search_visitor, &search) || !search.found)
        return;
    for (size_t i = 0; i < PD_COUNT(by_path); i++)
        for (size_t n = 0; n < PD_COUNT(by_path[i].paths) && by_path[i].paths[n]; n++)
            if (strstr((const char *)search.field.bytes, by_path[i].paths[n]))
                add_sign(signs, by_path[i].arch);
}

const char *pd_arch_shown(struct pd_arch_signs signs, const struct pd_catalog *catalog)
{
    for (size_t event = 0; event < catalog->event_count; event++)
        for (size_t i = 0; i < PD_COUNT(by_registers); i++)
            if (catalog->events[event]->attr.sample_regs_user == by_registers[i].mask)
                add_sign(&signs, by_registers[i].arch);
    return signs.conflict ? NULL : signs.arch;
}
