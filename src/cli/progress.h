/* A progress bar on standard error, if that is a terminal and the work takes a while. */
#ifndef PERFDATA_CLI_PROGRESS_H
#define PERFDATA_CLI_PROGRESS_H

#include "perfdata.h"

struct progress {
    double next_draw;
    bool drawn;
};

/* Sets the options' on_progress and user. */
void progress_start(struct progress *progress, perfdata_read_options *options);
void progress_clear(struct progress *progress);

#endif
