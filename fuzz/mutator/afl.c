/* The mutator as AFL++ loads it, from $AFL_CUSTOM_MUTATOR_LIBRARY. */
#include "mutator/mutator.h"

struct state {
    uint64_t random;
    struct buffer result;
};

void *afl_custom_init(void *afl, unsigned seed);
size_t afl_custom_fuzz(void *data, uint8_t *bytes, size_t size, uint8_t **out, uint8_t *other,
                       size_t other_size, size_t room);
void afl_custom_deinit(void *data);

void *afl_custom_init(void *afl, unsigned seed)
{
    (void)afl;
    struct state *state = calloc(1, sizeof *state);
    REQUIRE(state);
    state->random = seed;
    return state;
}

size_t afl_custom_fuzz(void *data, uint8_t *bytes, size_t size, uint8_t **out, uint8_t *other,
                       size_t other_size, size_t room)
{
    struct state *state = data;
    state->result.size = 0;
    mutate(&state->result, (struct span){bytes, size}, (struct span){other, other ? other_size : 0},
           random64(&state->random), NULL);
    *out = state->result.bytes;
    return pd_at_most(state->result.size, room);
}

void afl_custom_deinit(void *data)
{
    struct state *state = data;
    free(state->result.bytes);
    free(state);
}
