/* Every feature, field by field, in both byte orders, in a file and in a pipe. */
#include "harness.h"

#include <string.h>

struct row {
    const char *name;
    uint32_t bit;
    const char *bytes;
    const char *expected;
};

/* The attr of 64 bytes that EVENT_DESC repeats. */
#define ATTR "4:1 4:64 8:0 8:1000 8:0x47 8:0 z:8 4:1 4:0 8:0"
#define ATTR_FIELDS                                                                                \
    "type=1 size=64 config=0 sample_period=1000 sample_type=0x47 read_format=0 flags=0 "           \
    "wakeup_events=1 bp_type=0 config1=0"

/* clang-format off */
static const struct row rows[] = {
    {"TRACING_DATA", 1, "x:170844 t7:tracing", "data=#17084474726163696e67"},
    {"BUILD_ID", 2, "4:0 2:0x8001 2:48 4:-1 x:deadbeef z:16 1:4 z:3 t12:/opt/demo",
     "entries[ { type=0 misc=0x8001 size=48 pid=-1 build_id=#deadbeef build_id_size=4 "
     "filename='/opt/demo' } ]"},
    {"HOSTNAME", 3, "s:box", "hostname='box'"},
    {"OSRELEASE", 4, "s:6.1.0-amd64", "os_release='6.1.0-amd64'"},
    {"VERSION", 5, "s:6.1.195", "version='6.1.195'"},
    {"ARCH", 6, "s:s390x", "arch='s390x'"},
    {"NRCPUS", 7, "4:260 4:3", "nr_cpus_available=260 nr_cpus_online=3"},
    {"CPUDESC", 8, "s:Some-CPU", "cpu_desc='Some-CPU'"},
    {"CPUID", 9, "s:Maker,6,85,4", "cpuid='Maker,6,85,4'"},
    {"TOTAL_MEM", 10, "8:0x100000400", "total_mem=0x100000400"},
    {"CMDLINE", 11, "4:3 s:perf s:record s:", "nr=3 argv[ 'perf' 'record' '' ]"},
    {"EVENT_DESC", 12, "4:1 4:64 " ATTR " 4:1 s:cpu-clock 8:11",
     "nr=1 attr_size=64 events[ { attr{ " ATTR_FIELDS " } nr_ids=1 name='cpu-clock' ids[ 11 ] } ]"},
    {"CPU_TOPOLOGY, lists only", 13, "4:1 s:0-1 4:2 s:0 s:1",
     "nr_core_siblings=1 core_siblings[ '0-1' ] nr_thread_siblings=2 thread_siblings[ '0' '1' ]"},
    {"CPU_TOPOLOGY", 13, "4:1 s:0-1 4:1 s:0,1 4:5 4:6 4:7 4:8 4:1 s:0-1 4:9 4:10",
     "nr_core_siblings=1 core_siblings[ '0-1' ] nr_thread_siblings=1 thread_siblings[ '0,1' ] "
     "cpus[ { core_id=5 socket_id=6 } { core_id=7 socket_id=8 } ] "
     "nr_die_siblings=1 die_siblings[ '0-1' ] die_ids[ 9 10 ]"},
    {"NUMA_TOPOLOGY", 14, "4:1 4:2 8:4096 8:1024 s:0-1",
     "nr=1 nodes[ { node=2 mem_total=4096 mem_free=1024 cpus='0-1' } ]"},
    {"BRANCH_STACK", 15, "", ""},
    {"PMU_MAPPINGS", 16, "4:2 4:1 s:software 4:4 s:cpu",
     "nr=2 pmus[ { type=1 name='software' } { type=4 name='cpu' } ]"},
    {"GROUP_DESC", 17, "4:1 s:pair 4:0 4:1",
     "nr=1 groups[ { name='pair' leader_idx=0 nr_members=1 } ]"},
    {"AUXTRACE", 18, "8:1 8:400 8:48", "nr=1 entries[ { file_offset=400 size=48 } ]"},
    {"STAT", 19, "", ""},
    {"CACHE", 20, "4:1 4:1 4:2 4:64 4:1024 4:16 s:Unified s:1024K s:0-1",
     "version=1 nr=1 caches[ { level=2 line_size=64 sets=1024 ways=16 type='Unified' "
     "size='1024K' map='0-1' } ]"},
    {"SAMPLE_TIME", 21, "8:500 8:0x100000000", "first_sample_time=500 last_sample_time=0x100000000"},
    {"MEM_TOPOLOGY", 22, "8:1 8:0x8000000 8:1 8:3 8:65 8:65 8:0xff01 8:1",
     "version=1 block_size=0x8000000 nr=1 "
     "nodes[ { node=3 size=65 bitmap_bits=65 bitmap[ 0xff01 1 ] } ]"},
    {"CLOCKID", 23, "8:4000000", "clockid_res_ns=4000000"},
    {"DIR_FORMAT", 24, "8:1", "version=1"},
    {"BPF_PROG_INFO", 25, "4:1 4:8 4:2 8:5 x:0102030405060708 x:0a0b",
     "nr=1 programs[ { info_len=8 data_len=2 arrays=5 info=#0102030405060708 data=#0a0b } ]"},
    {"BPF_BTF", 26, "4:1 4:7 4:3 x:9feb01", "nr=1 btfs[ { id=7 data_size=3 data=#9feb01 } ]"},
    {"COMPRESSED", 27, "4:0 4:1 4:3 4:5 4:528384",
     "version=0 type=1 level=3 ratio=5 mmap_len=528384"},
    {"CPU_PMU_CAPS", 28, "4:1 s:branches s:32", "nr_caps=1 caps[ { name='branches' value='32' } ]"},
    {"CLOCK_DATA", 29, "4:1 4:4 8:1700000000000000000 8:500",
     "version=1 clockid=4 wall_clock_ns=1700000000000000000 clockid_time_ns=500"},
    {"HYBRID_TOPOLOGY", 30, "4:1 s:cpu_atom s:0-1",
     "nr=1 nodes[ { pmu_name='cpu_atom' cpus='0-1' } ]"},
    {"PMU_CAPS", 31, "4:1 4:1 s:max_precise s:3 s:cpu_core",
     "nr=1 pmus[ { nr_caps=1 caps[ { name='max_precise' value='3' } ] pmu_name='cpu_core' } ]"},
    {"CPU_DOMAIN_INFO, version 15", 32, "4:15 4:1 4:0 4:1 4:0 s:3 s:0-1 4:1 4:0",
     "schedstat_version=15 max_sched_domains=1 cpus[ "
     "{ cpu=0 nr_domains=1 domains[ { domain=0 cpumask='3' cpulist='0-1' } ] } "
     "{ cpu=1 nr_domains=0 domains[ ] } ]"},
    {"CPU_DOMAIN_INFO, version 17", 32, "4:17 4:2 4:0 4:0 4:1 4:1 4:1 s:MC s:3 s:0-1",
     "schedstat_version=17 max_sched_domains=2 cpus[ { cpu=0 nr_domains=0 domains[ ] } "
     "{ cpu=1 nr_domains=1 domains[ { domain=1 name='MC' cpumask='3' cpulist='0-1' } ] } ]"},
    {"E_MACHINE", 33, "4:243 4:5", "e_machine=243 e_flags=5"},
    {"CLN_SIZE", 34, "4:256", "cln_size=256"},
    {"MEMORY_RANGES", 35, "4:2 8:0x100000000 8:0x1000 4:-1 1:2 1:3 8:0 8:0x2000 4:1 1:4 1:5",
     "nr=2 ranges[ { base=0x100000000 length=0x1000 node=-1 local_region_id=2 remote_region_id=3 } "
     "{ base=0 length=0x2000 node=1 local_region_id=4 remote_region_id=5 } ]"},
    {"UNKNOWN", 50, "x:0102", "data=#0102"},
};
/* clang-format on */

static void check(const struct row *row, bool pipe, bool big_endian)
{
    /* With a sample, because DIR_FORMAT in a file that has none means that files are missing. */
    struct recipe recipe = {.attr = ATTR,
                            .pipe = pipe,
                            .type = PERFDATA_RECORD_SAMPLE,
                            .body = "8:0x401000 4:100 4:101 8:500 8:11",
                            .bit = row->bit,
                            .feature = row->bytes};
    struct capture capture;
    capture_open(&capture, &recipe, big_endian);
    const perfdata_section *feature = perfdata_feature(capture.reader, row->bit);
    expect_section(&capture, feature, row->expected);
    assert_int_equal(feature->kind, PERFDATA_SECTION_FEATURE);
    assert_int_equal(feature->number, row->bit);
    assert_int_equal(strlen(feature->name), strcspn(row->name, ","));
    assert_memory_equal(feature->name, row->name, strlen(feature->name));
    if (row->bit == PERFDATA_FEATURE_EVENT_DESC)
        assert_string_equal(perfdata_event_at(capture.reader, 0)->name, "cpu-clock");
    capture_close(&capture);
}

static void decodes(void **state)
{
    for (int form = 0; form < 4; form++)
        check(*state, form & 1, form & 2);
}

int main(void)
{
    return run_table(rows, COUNT(rows), sizeof *rows, decodes);
}
