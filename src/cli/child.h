/* The command that `record` runs: held before its exec, and sent the signals that are meant for it.
 * There is at most one. */
#ifndef PERFDATA_CLI_CHILD_H
#define PERFDATA_CLI_CHILD_H

#include <stdbool.h>
#include <sys/types.h>

struct child {
    pid_t pid;
    int channel; /* a byte sent lets it exec; an errno comes back if that fails */
};

/* Fork, and catch SIGINT, SIGTERM and SIGHUP from now on. With `divert_output`, what the command
 * prints goes to standard error. Returns 0 or an errno. */
int child_prepare(struct child *child, char *const *command, bool divert_output);

/* Let it exec. Returns 0 or the exec's errno. */
int child_release(struct child *child);

/* Whether it has ended, or one of those signals has come. */
bool child_is_done(const struct child *child);

/* Wait for its end, and return its status as a shell would. If it was never released, it exits. */
int child_wait(struct child *child);

#endif
