#include "profile/audit.h"

#include "catalog/tracing.h"
#include "format/records.h"
#include "profile/mapping.h"

#include <inttypes.h>

#define RARELY(condition) __builtin_expect(!!(condition), 0)
#define SPECIALISED static inline __attribute__((always_inline))
#define COLD __attribute__((cold, noinline))
#define COMM_EXEC (1U << 13)
#define EXCLUDE_KERNEL (UINT64_C(1) << 5)
#define EXCLUDE_HOST (UINT64_C(1) << 19)

/* User code runs in these pages of the kernel's. */
#define X86_VSYSCALL_PAGE UINT64_C(0xffffffffff600000)
#define ARM_VECTOR_PAGE UINT64_C(0xffff0000)

/* Where the top 16 bits are set, every 64-bit kernel that shares the address space has its code. */
static bool is_kernel_address(const struct pd_machine *machine, uint64_t address)
{
    const struct pd_space *kernel = pd_space_find(machine->kernel, address);
    uint64_t page = address - address % PD_SMALLEST_PAGE;
    if (page == X86_VSYSCALL_PAGE || page == ARM_VECTOR_PAGE)
        return false;
    if (address >> 48 == 0xffff)
        return true;
    /* Old releases start the kernel's map at 0, and give its real start as `pgoff`. */
    return kernel &&
           (kernel->start || (kernel->mapping->pgoff && address >= kernel->mapping->pgoff));
}

COLD static void blame_mode(struct pd_audit *audit, const struct pd_sample_head *sample,
                            const struct pd_thread *thread)
{
    if (sample->mode == PD_MODE_GUEST_KERNEL || sample->mode == PD_MODE_GUEST_USER) {
        if (!(sample->event->attr.flags & EXCLUDE_HOST))
            pd_blame(&audit->flaws, PD_FLAW_GUEST, 1, sample->location,
                     "CPU mode %u is a guest's; in `misc`, 1 is the kernel and 2 user space",
                     sample->mode);
    } else if (sample->mode != PD_MODE_HYPERVISOR ||
               pd_space_find(thread->process->space, sample->ip) ||
               is_kernel_address(audit->machine, sample->ip)) {
        pd_blame(&audit->flaws, PD_FLAW_MODE_MISSING, 1, sample->location,
                 "ip 0x%" PRIx64 " has CPU mode %u; in `misc`, 1 is the kernel and 2 user space",
                 sample->ip, sample->mode);
    }
}

COLD static void blame_no_mapping(struct pd_audit *audit, const struct pd_sample_head *sample,
                                  const struct pd_thread *thread)
{
    const uint64_t needed = PERFDATA_SAMPLE_IP | PERFDATA_SAMPLE_TID;
    const perfdata_attr *attr = &sample->event->attr;
    bool in_kernel = sample->mode == PD_MODE_KERNEL;
    if (!(attr->sample_type & PERFDATA_SAMPLE_IP) && attr->type == PD_TYPE_TRACEPOINT)
        return; /* its fields are all that it means to say */
    if (!in_kernel && sample->mode != PD_MODE_USER) {
        blame_mode(audit, sample, thread);
    } else if (needed & ~attr->sample_type & (in_kernel ? PERFDATA_SAMPLE_IP : needed)) {
        pd_blame(&audit->flaws, PD_FLAW_NO_ADDRESS, 1, sample->location,
                 "the `sample_type` of event %zu lacks %s", sample->event->public.index,
                 attr->sample_type & PERFDATA_SAMPLE_IP ? "TID" : "IP");
    } else if (in_kernel ? pd_space_find(thread->process->space, sample->ip) != NULL
                         : is_kernel_address(audit->machine, sample->ip)) {
        pd_blame(&audit->flaws, PD_FLAW_MODE_WRONG, 1, sample->location,
                 "ip 0x%" PRIx64 " is in %s, but the sample's CPU mode is %u, not %u", sample->ip,
                 in_kernel ? "user space" : "the kernel", sample->mode,
                 in_kernel ? PD_MODE_USER : PD_MODE_KERNEL);
    } else if (in_kernel && attr->flags & EXCLUDE_KERNEL) {
        pd_blame(&audit->flaws, PD_FLAW_KERNEL_SKID, 1, sample->location,
                 "the event excludes the kernel, but the CPU raised its interrupt a little late, "
                 "at ip 0x%" PRIx64,
                 sample->ip);
    } else {
        struct pd_witness *witness = pd_count_unmapped(in_kernel ? &audit->unmapped_in_kernel
                                                                 : &audit->unmapped_in_user_space,
                                                       sample->location);
        if (!witness)
            return;
        witness->ip = sample->ip;
        witness->time = sample->time;
        witness->pid = sample->pid;
        witness->tid = sample->tid;
        witness->in_kernel = in_kernel;
        pd_explain_witness(witness, thread, audit->machine, &audit->recent);
    }
}

COLD static void blame_mapping(struct pd_audit *audit, const struct pd_sample_head *sample,
                               const struct pd_mapping *mapping)
{
    static const char *const causes[PD_FLAW_COUNT] = {
        [PD_FLAW_KERNEL_PGOFF] = "the kernel's `pgoff` must be the address of its symbol _text",
        [PD_FLAW_FILE_UNNAMED] = "its name is empty; anonymous code is called //anon",
        [PD_FLAW_FILE_BLANKS] = "its name has a blank before it or a line feed after it",
        [PD_FLAW_LENGTH_IS_END] = "`len` looks like the address of its end",
        [PD_FLAW_PGOFF_IS_ADDRESS] = "`pgoff` looks like an address, not an offset in the file",
        [PD_FLAW_PGOFF_IN_PAGES] = "`pgoff` seems to count pages, but must count bytes",
        [PD_FLAW_CODE_AS_DATA] = "it is not executable, so perf looks for no /tmp/perf-PID.map",
    };
    char name[PD_QUOTED_NAME_SIZE];
    pd_blame(&audit->flaws, mapping->flaw, 1, sample->location,
             "\"%s\" is mapped at 0x%" PRIx64 " with `len` 0x%" PRIx64 " and `pgoff` 0x%" PRIx64
             ": %s",
             pd_quote(name, mapping->file), mapping->addr, mapping->len, mapping->pgoff,
             causes[mapping->flaw]);
}

COLD static void blame_name(struct pd_audit *audit, const struct pd_sample_head *sample,
                            struct pd_thread *thread)
{
    const struct pd_thread_name *name = thread->name;
    char quoted[PD_QUOTED_NAME_SIZE];
    if (sample->mode == PD_MODE_GUEST_KERNEL || sample->mode == PD_MODE_GUEST_USER)
        return;
    if (!(sample->event->attr.sample_type & PERFDATA_SAMPLE_TID)) {
        pd_blame(&audit->flaws, PD_FLAW_NAME_MISSING, 1, sample->location,
                 "the `sample_type` of event %zu lacks TID", sample->event->public.index);
    } else if (!name) {
        thread->nameless_samples++;
        pd_blame(&audit->flaws, PD_FLAW_NAME_MISSING, 1, sample->location,
                 "no earlier COMM names tid %" PRId32 " of pid %" PRId32
                 ", and no FORK from a thread that had a name; a FORK also undoes an earlier COMM",
                 (int32_t)sample->tid, (int32_t)sample->pid);
    } else if (name->flaw == PD_FLAW_NAME_BLANK) {
        pd_blame(&audit->flaws, name->flaw, 1, sample->location,
                 "tid %" PRId32 " is named \"%s\", which is empty or ends in a line feed",
                 (int32_t)sample->tid, pd_quote(quoted, name->text));
    } else if (sample->mode == PD_MODE_USER) {
        pd_blame(&audit->flaws, name->flaw, 1, sample->location,
                 "tid %" PRId32 " runs user code, but %s the idle thread, tid 0",
                 (int32_t)sample->tid, sample->tid ? "its FORK makes it a child of" : "it is");
    }
}

COLD static void blame_period(struct pd_audit *audit, const struct pd_sample_head *sample)
{
    const char *field = sample->event->attr.sample_type & PERFDATA_SAMPLE_PERIOD
                            ? "`period`"
                            : "they have no `period`, and the attr's `sample_period`";
    if (sample->period)
        pd_blame(&audit->flaws, PD_FLAW_PERIOD_HUGE, 1, sample->location,
                 "%s is 0x%" PRIx64 ", which looks negative, or like a time or an address", field,
                 sample->period);
    else
        pd_blame(&audit->flaws, PD_FLAW_PERIOD_ZERO, 1, sample->location, "%s is 0", field);
}

/* What the last sample of a run resolved to, which the next one most often shares. */
struct last_sample {
    uint32_t pid, tid;
    struct pd_thread *thread;
    const struct pd_space *user_leaf;
};

static inline const struct pd_space *find_leaf(const struct pd_machine *machine,
                                               const struct pd_sample_head *sample,
                                               struct last_sample *last)
{
    if (sample->mode != PD_MODE_USER)
        return pd_machine_find(machine, last->thread, sample->mode, sample->ip);
    if (!last->user_leaf || sample->ip < last->user_leaf->start ||
        sample->ip >= last->user_leaf->end)
        last->user_leaf = pd_space_find(last->thread->process->space, sample->ip);
    return last->user_leaf;
}

SPECIALISED void audit_place(struct pd_audit *audit, const struct pd_sample_head *sample,
                             struct last_sample *last)
{
    struct pd_thread *thread = last->thread;
    const struct pd_space *leaf = find_leaf(audit->machine, sample, last);
    if (RARELY(!leaf))
        blame_no_mapping(audit, sample, thread);
    else if (RARELY(leaf->mapping->flaw))
        blame_mapping(audit, sample, leaf->mapping);
    if (RARELY(!thread->name || thread->name->flaw))
        blame_name(audit, sample, thread);
    /* The kernel still works for a thread after its EXIT, but user code does not run. */
    if (RARELY(thread->exit_number && sample->mode == PD_MODE_USER))
        pd_blame(&audit->flaws, PD_FLAW_AFTER_EXIT, 1, sample->location,
                 "tid %" PRId32 " runs user code at time %" PRIu64 ", after its EXIT",
                 (int32_t)sample->tid, sample->time);
}

SPECIALISED bool audit_sample(struct pd_audit *audit, const struct pd_sample_head *sample,
                              struct last_sample *last)
{
    const struct pd_event *event = sample->event;
    if (!last->thread || sample->pid != last->pid || sample->tid != last->tid)
        *last =
            (struct last_sample){sample->pid, sample->tid,
                                 pd_machine_thread(audit->machine, sample->pid, sample->tid), NULL};
    if (RARELY(!last->thread))
        return false;
    audit_place(audit, sample, last);
    pd_clock_sample(&audit->clocks, sample->time, sample->location);
    if (audit->catalog->event_count > 1 && event->plan.id_at &&
        RARELY(!pd_load64(sample->bytes + event->plan.id_at, sample->big_endian)))
        pd_blame(&audit->flaws, PD_FLAW_ID_ZERO, 1, sample->location,
                 "their id is 0, and there are %zu events", audit->catalog->event_count);
    if (event->attr.sample_type & PERFDATA_SAMPLE_CALLCHAIN)
        pd_audit_chain(audit, sample, last->thread);
    if (event->attr.type == PD_TYPE_TRACEPOINT && audit->trace_formats)
        pd_audit_tracepoint(audit, sample);
    if (event->attr.sample_type & PERFDATA_SAMPLE_READ)
        return pd_audit_counters(audit, sample);
    if (RARELY(sample->period == 0 || sample->period >= PD_ABSURD_PERIOD))
        blame_period(audit, sample);
    return true;
}

SPECIALISED bool audit_run(struct pd_audit *audit, struct pd_run *run, bool big_endian)
{
    struct last_sample last = {0};
    for (; run->count; pd_run_advance(run, pd_load16(run->bytes + 6, big_endian), 1)) {
        const perfdata_event *event = pd_run_event(run, audit->catalog, run->bytes);
        struct pd_sample_head sample =
            pd_read_sample_head(event, run->bytes, big_endian, &run->location);
        if (!audit_sample(audit, &sample, &last))
            return false;
    }
    return true;
}

bool pd_audit_samples(struct pd_audit *audit, struct pd_run run)
{
    audit->samples += run.count;
    return audit->catalog->context.big_endian ? audit_run(audit, &run, true)
                                              : audit_run(audit, &run, false);
}

/* Samples that were counted as nameless had only come too early. */
static void audit_comm(struct pd_audit *audit, const struct pd_side_record *comm)
{
    struct pd_thread *thread = pd_table_find(&audit->machine->threads, comm->tid);
    if (!thread->nameless_samples)
        return;
    audit->flaws.of[PD_FLAW_NAME_MISSING].samples -= thread->nameless_samples;
    pd_blame(&audit->flaws, PD_FLAW_NAME_LATE, thread->nameless_samples, &comm->record->location,
             "the COMM of tid %" PRId32 " comes too late, at time %" PRIu64, (int32_t)comm->tid,
             comm->record->time);
    thread->nameless_samples = 0;
}

static void audit_deferred_chain(struct pd_audit *audit, const struct pd_side_record *chain)
{
    struct pd_thread *thread = pd_table_find(&audit->machine->threads, chain->sample_id_tid);
    if (thread && thread->cookie == chain->cookie) {
        audit->flaws.of[PD_FLAW_CHAIN_UNFINISHED].samples -= thread->deferred_samples;
        thread->deferred_samples = 0;
    }
}

void pd_audit_side_record(struct pd_audit *audit, const struct pd_side_record *side)
{
    uint32_t type = side->record->type;
    bool is_mmap = pd_is_mmap(type);
    if (is_mmap || type == PERFDATA_RECORD_COMM || type == PERFDATA_RECORD_FORK)
        pd_clock_side_record(&audit->clocks, side->record);
    if (is_mmap) {
        pd_remember_mmap(&audit->recent, audit->machine, side);
        pd_confront_witnesses(&audit->unmapped_in_user_space, side);
        pd_confront_witnesses(&audit->unmapped_in_kernel, side);
    } else if (type == PERFDATA_RECORD_COMM) {
        audit_comm(audit, side);
        if (side->record->misc & COMM_EXEC)
            pd_close_witnesses(&audit->unmapped_in_user_space, (uint32_t)side->pid);
    } else if (type == PD_RECORD_CALLCHAIN_DEFERRED) {
        audit_deferred_chain(audit, side);
    }
}

static void audit_formats(const struct pd_audit *audit)
{
    for (size_t i = 0; i < audit->catalog->event_count; i++) {
        const struct pd_event *event = audit->catalog->events[i];
        if (event->attr.type == PD_TYPE_TRACEPOINT &&
            !pd_trace_format_of(audit->trace_formats, &event->attr))
            pd_report(audit->machine->allocator.report, PD_PROFILE_TRACEPOINT_FORMAT,
                      &event->location,
                      "event %zu is a tracepoint, but no tracing data has a format with `ID` "
                      "%" PRIu64 "; perf refuses the capture",
                      i, event->attr.config);
    }
}

void pd_audit_finish(struct pd_audit *audit, bool complete)
{
    struct pd_report *report = audit->machine->allocator.report;
    pd_blame_unmapped(&audit->unmapped_in_user_space, &audit->flaws, PD_FLAW_UNMAPPED);
    pd_blame_unmapped(&audit->unmapped_in_kernel, &audit->flaws, PD_FLAW_KERNEL_UNMAPPED);
    pd_blame_clocks(&audit->clocks, audit->samples, &audit->flaws);
    pd_report_flaws(&audit->flaws, audit->samples, report);
    /* What a damaged capture lacks has been reported as damage. */
    if (!complete)
        return;
    if (!pd_is_stat_capture(audit->catalog))
        audit_formats(audit);
    if (!audit->samples && !audit->catalog->perf.has_auxtrace_info &&
        !pd_is_stat_capture(audit->catalog))
        pd_report(report, PD_PROFILE_EMPTY, NULL,
                  "there is no SAMPLE record, so perf will show nothing: the event never fired, or "
                  "the producer did not write its last buffer");
}

void pd_audit_free(struct pd_audit *audit)
{
    pd_table_free(&audit->counters, audit->machine->allocator.budget);
    pd_free(audit->machine->allocator.budget, audit->scratch);
}
