#include "cli/rewriting.h"

static int run(struct cli_call *call)
{
    return run_rewrite(call, 0, false);
}

const struct cli_command decompress_command = {
    .name = "decompress",
    .operands = "[INPUT]... -o OUT",
    .summary = "write a plain copy, for tools that cannot unpack zstd",
    .description =
        "Records keep their bytes and order. A pipe stream or a directory becomes one file.\n"
        "Several inputs are the files of one `perf record --switch-output`, oldest first.\n",
    .examples = "  perfdata decompress perf.data -o plain.data\n"
                "  perfdata decompress --target perf-6.1 new.data -o old.data\n"
                "  perfdata decompress perf.data -o - | perf script -i -\n",
    .options = REWRITING_OPTIONS,
    .max_operands = SIZE_MAX,
    .reads = true,
    .run = run,
};
