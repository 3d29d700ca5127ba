/* A check for a producer's own test suite: no warnings, readable by perf 6.1, and all there.
 *
 *     validate CAPTURE SAMPLES */
#include <perfdata.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void show(void *user, const perfdata_finding *finding)
{
    if (finding->rule->severity != PERFDATA_NOTE)
        (void)fprintf(user, "%s at offset %" PRIu64 ": %s\n", finding->rule->id,
                      finding->location.offset, finding->message);
}

static bool capture_is_right(const char *path, uint64_t samples)
{
    const perfdata_read_options options = {.size = sizeof options,
                                           .flags = PERFDATA_READ_STRICT,
                                           .target = PERFDATA_RELEASE(6, 1),
                                           .on_finding = show,
                                           .user = stderr};
    perfdata_reader *reader;
    bool right = perfdata_open(path, &options, &reader) == PERFDATA_OK &&
                 perfdata_check(reader) == PERFDATA_OK &&
                 perfdata_summary_of(reader)->samples == samples;
    perfdata_close(reader);
    return right;
}

int main(int argc, char **argv)
{
    bool right = argc == 3 && capture_is_right(argv[1], strtoull(argv[2], NULL, 10));
    puts(right ? "ok" : "not ok");
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
