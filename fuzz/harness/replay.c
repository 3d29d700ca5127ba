/* Runs a target without an engine: on each file named, and on every file below a folder. */
#define _XOPEN_SOURCE 700 /* nftw */
#include "harness/outcome.h"

#include <ftw.h>

static size_t replayed;

static int replay(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)place;
    const char *suffix = strrchr(path, '.');
    if (kind != FTW_F || (suffix && strcmp(suffix, ".json") == 0))
        return 0;
    /* The block is no larger than the file, so that reading past it shows. */
    size_t size = (size_t)status->st_size;
    uint8_t *bytes = malloc(size ? size : 1);
    FILE *file = fopen(path, "rb");
    REQUIRE(bytes && file && fread(bytes, 1, size, file) == size && fclose(file) == 0);
    fprintf(stderr, "%s\n", path);
    LLVMFuzzerTestOneInput(bytes, size);
    free(bytes);
    replayed++;
    return 0;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (nftw(argv[i], replay, 8, 0) != 0) {
            perror(argv[i]);
            return 2;
        }
    }
    printf("%zu inputs replayed\n", replayed);
    return replayed ? 0 : 2;
}
