/* perfdata info: what a capture holds, on one screen. */
#include "cli/info.h"

#include "cli/findings.h"
#include "cli/progress.h"

#include <unistd.h>

static perfdata_status describe(const struct cli_call *call, struct out *out, const char *path,
                                perfdata_reader *reader, struct progress *progress)
{
    struct census census = {.path = path};
    bool taken = census_take(&census, reader);
    perfdata_status verdict = taken ? perfdata_check(reader) : PERFDATA_LIMIT;
    progress_clear(progress);
    if (taken && cli_flag(call, "json")) {
        print_info_json(out, &census);
    } else if (taken) {
        if (census.summary->recognised)
            print_info_text(out, &census, cli_flag(call, "all"));
        out_flush(out);
        complain_of_errors(path, reader);
    }
    census_free(&census);
    return verdict;
}

static int run_info(struct cli_call *call)
{
    const char *path = cli_input(call, 0);
    struct progress progress;
    progress_start(&progress, &call->read);
    perfdata_reader *reader;
    perfdata_status status = cli_open(path, &call->read, &reader);
    if (!reader) {
        complain_of_errors(path, NULL);
        return (int)status;
    }
    struct out out;
    out_open(&out, STDOUT_FILENO);
    status = describe(call, &out, path, reader, &progress);
    return out_close(&out, (int)cli_close(reader, status));
}

static const struct cli_option options[] = {
    {"json", 0, NULL, "print one JSON object, with every attr and feature decoded"},
    {"all", 0, NULL, "cut no list short, and print the fields of every attr and feature"},
    {0},
};

const struct cli_command info_command = {
    .name = "info",
    .operands = "[INPUT]",
    .summary = "summarise a capture",
    .description =
        "Read a capture to its end, and print its producer, machine, events, record counts, "
        "losses,\n"
        "compression and sections, and which perf releases read it. Exits as `check` does.\n",
    .examples = "perfdata info perf.data\n"
                "perfdata info --json perf.data | jq .features.CMDLINE\n",
    .options = options,
    .max_operands = 1,
    .reads = true,
    .run = run_info,
};
