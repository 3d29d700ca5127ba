/* The program that the real captures sample: two threads, each in a chain of three functions. */
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

static uint64_t step(uint64_t state)
{
    for (int i = 0; i < 1000; i++) {
        state = state * UINT64_C(6364136223846793005) + 1;
    }
    return state;
}

static uint64_t walk(uint64_t state)
{
    for (int i = 0; i < 10000; i++) {
        state = step(state);
    }
    return state;
}

static void *work(void *state)
{
    *(uint64_t *)state = walk(*(uint64_t *)state);
    return NULL;
}

int main(void)
{
    uint64_t first = 1;
    uint64_t second = 2;
    pthread_t thread;
    if (pthread_create(&thread, NULL, work, &second) != 0) {
        return EXIT_FAILURE;
    }
    work(&first);
    return pthread_join(thread, NULL) == 0 && first != second ? EXIT_SUCCESS : EXIT_FAILURE;
}
