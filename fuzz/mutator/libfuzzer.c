/* The mutator as libFuzzer calls it. */
#include "mutator/mutator.h"

/* Weak, because OSS-Fuzz also links the targets with engines that lack it. */
__attribute__((weak)) size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                 size_t second_size, uint8_t *out, size_t room, unsigned seed);

static size_t mutate_into(uint8_t *out, size_t room, struct span input, struct span donor,
                          unsigned seed, byte_mutator *engine)
{
    struct buffer result = {0};
    mutate(&result, input, donor, seed, engine);
    size_t size = pd_at_most(result.size, room);
    memcpy(out, result.bytes, size);
    free(result.bytes);
    return size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed)
{
    if (LLVMFuzzerMutate && seed % 8 == 0)
        return LLVMFuzzerMutate(bytes, size, room);
    return mutate_into(bytes, room, (struct span){bytes, size}, (struct span){0}, seed,
                       LLVMFuzzerMutate);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                 size_t second_size, uint8_t *out, size_t room, unsigned seed)
{
    return mutate_into(out, room, (struct span){first, first_size},
                       (struct span){second, second_size}, seed, NULL);
}
