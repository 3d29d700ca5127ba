#include "cli/progress.h"

#include "cli/output.h"

#include <time.h>
#include <unistd.h>

enum {
    BAR_WIDTH = 30
};

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void draw(void *user, uint64_t done, uint64_t total)
{
    struct progress *progress = user;
    if (now() < progress->next_draw)
        return;
    progress->next_draw = now() + 0.1;
    progress->drawn = true;

    struct out out;
    out_open(&out, STDERR_FILENO);
    out_char(&out, '\r');
    if (total) {
        double share = done < total ? (double)done / (double)total : 1;
        out_char(&out, '[');
        for (int i = 0; i < BAR_WIDTH; i++)
            out_char(&out, i < share * BAR_WIDTH ? '#' : '.');
        out_printf(&out, "] %3.0f%%  ", 100 * share);
    }
    out_size(&out, done);
    out_str(&out, "\033[K");
    out_flush(&out);
}

void progress_start(struct progress *progress, perfdata_read_options *options)
{
    *progress = (struct progress){.next_draw = now() + 0.3};
    if (isatty(STDERR_FILENO)) {
        options->on_progress = draw;
        options->user = progress;
    }
}

void progress_clear(struct progress *progress)
{
    if (!progress->drawn)
        return;
    progress->drawn = false;
    struct out out;
    out_open(&out, STDERR_FILENO);
    out_str(&out, "\r\033[K");
    out_flush(&out);
}
