#include "toolkit/feature_union.h"

/* More than a wall clock is ever corrected by, and less than a boot takes. */
#define CLOCK_TOLERANCE (UINT64_C(5) * 1000 * 1000 * 1000)
#define USE_CLOCKID (UINT64_C(1) << 25)

void pd_feature_union_free(struct pd_feature_union *all)
{
    for (size_t bit = 0; bit < PD_KNOWN_FEATURES; bit++)
        pd_buffer_free(&all->contents[bit]);
}

/* A merge works these out for itself. */
static bool is_derived(uint32_t bit)
{
    return bit == PERFDATA_FEATURE_NRCPUS || bit == PERFDATA_FEATURE_EVENT_DESC ||
           bit == PD_FEATURE_BRANCH_STACK || bit == PD_FEATURE_GROUP_DESC ||
           bit == PD_FEATURE_SAMPLE_TIME || bit == PERFDATA_FEATURE_AUXTRACE;
}

void pd_unite_feature(struct pd_feature_union *all, const struct pd_merge_input *input,
                      const perfdata_section *feature)
{
    uint32_t bit = feature->number;
    struct pd_bytes content = {feature->bytes, (size_t)feature->size};
    if (feature->kind != PERFDATA_SECTION_FEATURE || is_derived(bit))
        return;
    if (bit >= PD_KNOWN_FEATURES || pd_dialect_feature(&input->catalog->context, bit)) {
        pd_tally(all->ledger, PERFDATA_DROPPED, NULL, feature->name, "feature",
                 "how to merge that is not known");
        return;
    }
    struct pd_buffer *first = &all->contents[bit];
    if (input->number == 1) {
        first->budget = all->budget;
        pd_put_bytes(first, content.bytes, content.size);
    }
    all->agreeing[bit] += pd_same_bytes(content, (struct pd_bytes){first->bytes, first->size});
}

/* When the clock of the samples was zero, by the wall clock; 0 if that is not known. */
static uint64_t boot_time(const struct pd_merge_input *input)
{
    return pd_feature_number(input->catalog, PD_FEATURE_CLOCK_DATA, "wall_clock_ns") -
           pd_feature_number(input->catalog, PD_FEATURE_CLOCK_DATA, "clockid_time_ns");
}

/* -1 for perf's own. */
static int64_t clock_of(const struct pd_merge_input *input)
{
    const struct pd_catalog *catalog = input->catalog;
    return catalog->event_count && catalog->events[0]->attr.flags & USE_CLOCKID
               ? catalog->events[0]->attr.clockid
               : -1;
}

static bool may_be_one_boot(const struct pd_merge_input *one, const struct pd_merge_input *other)
{
    uint64_t first = boot_time(one);
    uint64_t second = clock_of(one) == clock_of(other) ? boot_time(other) : 0;
    return !pd_texts_differ(one, other, PERFDATA_FEATURE_HOSTNAME, "hostname") &&
           !pd_texts_differ(one, other, PERFDATA_FEATURE_OSRELEASE, "os_release") &&
           (!one->kernel_address || !other->kernel_address ||
            one->kernel_address == other->kernel_address) &&
           (!first || !second || first - second + CLOCK_TOLERANCE < 2 * CLOCK_TOLERANCE);
}

static void count_cpus(struct pd_feature_union *all, const struct pd_context *context)
{
    all->lacks_cpus |= !context->has_cpus;
    all->cpus_differ |= all->input_count && (context->cpus_available != all->cpus_available ||
                                             context->cpus_online != all->cpus_online);
    if (context->cpus_available > all->cpus_available)
        all->cpus_available = context->cpus_available;
    if (context->cpus_online > all->cpus_online)
        all->cpus_online = context->cpus_online;
}

static bool refuse_architectures(const struct pd_merge_input *one,
                                 const struct pd_merge_input *other, struct pd_report *blame)
{
    char quoted[2][40];
    struct pd_bytes first = pd_feature_text(one, PERFDATA_FEATURE_ARCH, "arch");
    struct pd_bytes second = pd_feature_text(other, PERFDATA_FEATURE_ARCH, "arch");
    return pd_fail(blame, PD_MISUSE, NULL,
                   "inputs %zu and %zu cannot be one capture: their architectures are %s and %s",
                   one->number, other->number,
                   pd_escape(quoted[0], sizeof *quoted, first.bytes, first.size),
                   pd_escape(quoted[1], sizeof *quoted, second.bytes, second.size));
}

bool pd_place_input(struct pd_feature_union *all, struct pd_merge_input *input,
                    const struct pd_merge_input *earlier, struct pd_report *blame)
{
    input->boot = input->number;
    for (size_t i = all->input_count; i-- > 0;) {
        if (pd_texts_differ(&earlier[i], input, PERFDATA_FEATURE_ARCH, "arch"))
            return refuse_architectures(&earlier[i], input, blame);
        bool fits = earlier[i].boot == earlier[i].number;
        for (size_t j = i; fits && j < all->input_count; j++)
            fits = earlier[j].boot != earlier[i].boot || may_be_one_boot(&earlier[j], input);
        input->boot = fits ? earlier[i].boot : input->boot;
    }
    if (all->input_count && (input->boot != 1 || clock_of(input) != clock_of(earlier)))
        pd_tally(all->ledger, PERFDATA_ASSUMED, NULL, "more", "input",
                 "that its times can be compared with the first's, though its machine, boot or "
                 "clock is another");
    all->has_other_boots |= input->boot != 1;
    count_cpus(all, &input->catalog->context);
    all->input_count++;
    return true;
}

const struct pd_buffer *pd_united_feature(struct pd_feature_union *all, uint32_t bit,
                                          bool big_endian)
{
    struct pd_buffer *content = &all->contents[bit];
    if (bit == PERFDATA_FEATURE_NRCPUS && !all->lacks_cpus) {
        *content = (struct pd_buffer){.budget = all->budget, .big_endian = big_endian};
        pd_put_number(content, 4, all->cpus_available);
        pd_put_number(content, 4, all->cpus_online);
        return content;
    }
    if (!content->size && !content->shortage.wanted)
        return NULL;
    bool lists_cpus = bit == PD_FEATURE_CPU_TOPOLOGY || bit == PD_FEATURE_CPU_DOMAIN_INFO;
    bool all_agree = all->agreeing[bit] == all->input_count;
    bool is_kept = !(lists_cpus && (all->cpus_differ || all->lacks_cpus)) &&
                   (all_agree || !all->has_other_boots || bit == PERFDATA_FEATURE_ARCH);
    if (!is_kept)
        pd_tally(all->ledger, PERFDATA_DROPPED, NULL, "descriptive", "feature",
                 "the machines differ in them");
    else if (!all_agree)
        pd_tally(all->ledger, PERFDATA_CHANGED, NULL, "descriptive", "feature",
                 "the first input's, where the inputs differ, as command lines do");
    return is_kept ? content : NULL;
}
