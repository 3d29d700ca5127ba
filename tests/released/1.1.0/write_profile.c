/* A complete producer: one process, one mapping and a thousand samples with call chains.
 *
 *     write_profile OUT [LEVEL] */
#include <perfdata.h>

#include <stdio.h>
#include <stdlib.h>

static perfdata_status write_profile(perfdata_writer *writer)
{
    const perfdata_attr attr = {.size = sizeof attr,
                                .type = 1 /* software: cpu-clock */,
                                .sample_period = 1000000,
                                .flags = PERFDATA_ATTR_SAMPLE_ID_ALL,
                                .sample_type = PERFDATA_SAMPLE_IP | PERFDATA_SAMPLE_TID |
                                               PERFDATA_SAMPLE_TIME | PERFDATA_SAMPLE_CALLCHAIN};
    const perfdata_host host = {.size = sizeof host, .hostname = "example", .cpus_available = 1};
    const perfdata_mapping code = {.size = sizeof code,
                                   .filename = "/usr/bin/app",
                                   .addr = 0x400000,
                                   .len = 0x10000,
                                   .prot = 5 /* r-x */};
    perfdata_sample sample = {.size = sizeof sample, .misc = 2 /* user */, .pid = 7, .tid = 7};

    perfdata_status status = perfdata_write_event(writer, &attr, "cpu-clock", NULL, 0);
    if (status || (status = perfdata_write_host(writer, &host)) ||
        (status = perfdata_write_comm(writer, 0, &sample, "app")) ||
        (status = perfdata_write_mmap2(writer, 0, &sample, &code)))
        return status;
    for (uint64_t i = 0; i < 1000 && !status; i++) {
        const uint64_t chain[] = {0x401000 + i % 4 * 0x100, 0x400500};
        sample.ip = chain[0];
        sample.time += attr.sample_period;
        sample.callchain = chain;
        sample.callchain_count = 2;
        status = perfdata_write_sample(writer, 0, &sample);
    }
    return status ? status : perfdata_finish(writer);
}

int main(int argc, char **argv)
{
    perfdata_write_options options = {.size = sizeof options};
    options.level = argc > 2 ? strtoul(argv[2], NULL, 10) : 0;
    perfdata_writer *writer;
    perfdata_status status = perfdata_create(argc > 1 ? argv[1] : "perf.data", &options, &writer);
    if (status || (status = write_profile(writer)))
        fprintf(stderr, "%s\n", perfdata_written_by(writer)->error);
    perfdata_writer_close(writer);
    return (int)status;
}
