#include "format/plan.h"

static uint32_t words(uint64_t mask)
{
    return 8 * pd_count_bits(mask);
}

static void add_fixed(struct pd_plan *plan, uint32_t size)
{
    if (plan->step_count)
        plan->steps[plan->step_count - 1].fixed += size;
    else
        plan->fixed_size += size;
}

static void add_step(struct pd_plan *plan, uint64_t bit, struct pd_step step)
{
    if (plan->attr->sample_type & bit)
        plan->steps[plan->step_count++] = step;
}

/* Returns the offset of a word among a sample's first, or 0 if the event does not have it. */
static uint32_t add_word(struct pd_plan *plan, uint64_t bit)
{
    if (!(plan->attr->sample_type & bit))
        return 0;
    plan->fixed_size += 8;
    return plan->fixed_size - 8;
}

static void plan_counters(struct pd_plan *plan)
{
    uint64_t format = plan->attr->read_format;
    uint32_t times =
        words(format & (PERFDATA_FORMAT_TOTAL_TIME_ENABLED | PERFDATA_FORMAT_TOTAL_TIME_RUNNING));
    uint32_t counter = 8 + words(format & (PERFDATA_FORMAT_ID | PERFDATA_FORMAT_LOST));
    if (format & PERFDATA_FORMAT_GROUP)
        add_step(plan, PERFDATA_SAMPLE_READ, (struct pd_step){PD_STEP_LIST, counter, 8 + times});
    else if (plan->attr->sample_type & PERFDATA_SAMPLE_READ)
        add_fixed(plan, counter + times);
}

static void plan_sample(struct pd_plan *plan)
{
    const perfdata_attr *attr = plan->attr;
    uint64_t type = attr->sample_type;
    plan->fixed_size = 8;
    uint32_t identifier_at = add_word(plan, PERFDATA_SAMPLE_IDENTIFIER);
    add_fixed(plan, words(type & (PERFDATA_SAMPLE_IP | PERFDATA_SAMPLE_TID)));
    plan->time_at = add_word(plan, PERFDATA_SAMPLE_TIME);
    add_word(plan, PERFDATA_SAMPLE_ADDR);
    uint32_t id_at = add_word(plan, PERFDATA_SAMPLE_ID);
    plan->id_at = identifier_at ? identifier_at : id_at;
    add_word(plan, PERFDATA_SAMPLE_STREAM_ID);
    plan->cpu_at = add_word(plan, PERFDATA_SAMPLE_CPU);
    add_word(plan, PERFDATA_SAMPLE_PERIOD);

    plan_counters(plan);
    add_step(plan, PERFDATA_SAMPLE_CALLCHAIN, (struct pd_step){PD_STEP_LIST, 8, 8});
    add_step(plan, PERFDATA_SAMPLE_RAW, (struct pd_step){PD_STEP_RAW, 1, 4});
    add_step(plan, PERFDATA_SAMPLE_BRANCH_STACK,
             (struct pd_step){PD_STEP_LIST, plan->branch_counters ? 32 : 24,
                              8 + words(attr->branch_sample_type & PERFDATA_BRANCH_HW_INDEX)});
    add_step(plan, PERFDATA_SAMPLE_REGS_USER,
             (struct pd_step){PD_STEP_REGS, words(attr->sample_regs_user), 8});
    add_step(plan, PERFDATA_SAMPLE_STACK_USER, (struct pd_step){PD_STEP_STACK, 1, 8});
    add_fixed(plan, type & (PERFDATA_SAMPLE_WEIGHT | PERFDATA_SAMPLE_WEIGHT_STRUCT) ? 8 : 0);
    add_fixed(plan, words(type & (PERFDATA_SAMPLE_DATA_SRC | PERFDATA_SAMPLE_TRANSACTION)));
    add_step(plan, PERFDATA_SAMPLE_REGS_INTR,
             (struct pd_step){PD_STEP_REGS, words(attr->sample_regs_intr), 8});
    add_fixed(plan,
              words(type & (PERFDATA_SAMPLE_PHYS_ADDR | PERFDATA_SAMPLE_CGROUP |
                            PERFDATA_SAMPLE_DATA_PAGE_SIZE | PERFDATA_SAMPLE_CODE_PAGE_SIZE)));
    add_step(plan, PERFDATA_SAMPLE_AUX, (struct pd_step){PD_STEP_LIST, 1, 8});
}

static void plan_trailer(struct pd_plan *plan)
{
    uint32_t type = (uint32_t)plan->attr->sample_type & PD_TRAILER_FIELDS;
    plan->trailer_type = type;
    plan->trailer_size = words(type);
    if (type & PERFDATA_SAMPLE_IDENTIFIER)
        plan->trailer_id_back = 8;
    else if (type & PERFDATA_SAMPLE_ID)
        plan->trailer_id_back = 8 + words(type & (PERFDATA_SAMPLE_STREAM_ID | PERFDATA_SAMPLE_CPU));
}

void pd_plan_init(struct pd_plan *plan, const perfdata_attr *attr, bool branch_counters)
{
    *plan = (struct pd_plan){.attr = attr, .branch_counters = branch_counters};
    plan_sample(plan);
    if (attr->flags & PERFDATA_ATTR_SAMPLE_ID_ALL)
        plan_trailer(plan);
}
