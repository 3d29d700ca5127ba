/* Which records `dump` prints: --type, --pid and --time. */
#ifndef PERFDATA_CLI_DUMP_FILTER_H
#define PERFDATA_CLI_DUMP_FILTER_H

#include "cli/cli.h"

struct number_set {
    uint64_t *values;
    size_t count;
};

struct filter {
    bool active;
    struct number_set types, pids;
    bool by_time;
    uint64_t first_time, last_time;
};

/* Parse the options, or complain and return the exit code. Type names are those of the reader's
 * dialect, and perf's own. Free the filter in either case. */
perfdata_status filter_parse(struct filter *filter, const struct cli_call *call,
                             const perfdata_reader *reader);
void filter_free(struct filter *filter);

/* `record` must be the reader's current one. */
bool filter_accepts(const struct filter *filter, perfdata_reader *reader,
                    const perfdata_record *record);

#endif
