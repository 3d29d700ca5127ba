/* Whatever a rewrite or a repair writes is valid, and a valid input loses nothing. */
#include "harness/rewriting.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct input input = split_input(bytes, size);
    bool repair = !(input.knobs.read_flags & PERFDATA_READ_BROKEN);
    perfdata_read_options options = quick_options(0);
    struct outcome outcome;
    read_all(open_bytes(input.capture, &options), &outcome);
    options.flags = repair ? PERFDATA_READ_SALVAGE : 0;
    check_rewrite(open_bytes(input.capture, &options), &outcome, &input.knobs, repair);
    return 0;
}
