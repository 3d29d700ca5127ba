/* Raw bytes through every formatter of `check`, `info` and `dump`. Nothing in a capture may reach
 * the terminal as a control character, or break out of a JSON string. */
#include "harness/outcome.h"

#include <unistd.h>

/* The program's main(), renamed by the build. */
int program_main(int argc, char **argv);

enum {
    MAX_WORDS = 12
};

static const char *const command_lines[] = {
    "dump",
    "dump --json",
    "dump --hex",
    "dump --json --bytes",
    "dump --sort time",
    "info",
    "info --json",
    "check",
    "check --json",
    "check --strict --target perf-6.1",
    "dump --resolve",
    "dump --resolve --json",
    "dump --resolve --csv",
    "check --deep",
    "check --deep --digest --json --min-samples 2 --max-lost 1",
};

static void require_no_controls(struct span text)
{
    for (size_t i = 0; i < text.size; i++)
        REQUIRE((text.bytes[i] >= ' ' && text.bytes[i] != 0x7f) || text.bytes[i] == '\n');
}

static void require_balanced_json(struct span text)
{
    size_t depth = 0;
    bool quoted = false;
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = text.bytes[i];
        if (quoted) {
            REQUIRE(byte != '\n');
            quoted = byte != '"';
            if (byte == '\\')
                REQUIRE(++i < text.size && strchr("\"\\/bfnrtu", text.bytes[i]));
        } else if (byte == '"') {
            quoted = true;
        } else if (byte == '{' || byte == '[') {
            depth++;
        } else if (byte == '}' || byte == ']') {
            REQUIRE(depth > 0);
            depth--;
        } else {
            REQUIRE(strchr(" \n,:.+-0123456789aeflnrstu", byte));
        }
    }
    REQUIRE(!quoted && depth == 0);
}

/* Sanitizers write to descriptor 2, so only the stream is diverted there. */
static int run_diverted(int argc, char **argv, int output, char **complaints)
{
    size_t size;
    FILE *real_stderr = stderr;
    FILE *diverted = open_memstream(complaints, &size);
    int real_output = dup(STDOUT_FILENO);
    REQUIRE(diverted && real_output >= 0 && fflush(stdout) == 0);
    REQUIRE(dup2(output, STDOUT_FILENO) >= 0);
    stderr = diverted;
    int status = program_main(argc, argv);
    stderr = real_stderr;
    REQUIRE(dup2(real_output, STDOUT_FILENO) >= 0 && close(real_output) == 0);
    REQUIRE(fclose(diverted) == 0);
    return status;
}

static void run(const char *command_line, int input)
{
    char line[160];
    char *words[MAX_WORDS + 1] = {0};
    int count = 0;
    REQUIRE(dup2(input, STDIN_FILENO) >= 0);
    snprintf(line, sizeof line, "perfdata %s --threads=1 --max-unpacked=256K %s", command_line,
             access("/proc/self/fd/0", R_OK) == 0 ? "/proc/self/fd/0" : "-");
    for (char *word = strtok(line, " "); word && count < MAX_WORDS; word = strtok(NULL, " "))
        words[count++] = word;

    char *complaints;
    int output = memory_file((struct span){0});
    int status = run_diverted(count, words, output, &complaints);
    REQUIRE(status >= 0 && status < PERFDATA_IO && status != PERFDATA_MISUSE);
    require_no_controls((struct span){(uint8_t *)complaints, strlen(complaints)});

    struct buffer text = {0};
    append(&text, NULL, (size_t)lseek(output, 0, SEEK_END));
    REQUIRE(pread(output, text.bytes, text.size, 0) == (ssize_t)text.size && close(output) == 0);
    require_no_controls(span_of(&text));
    if (strstr(command_line, "--json"))
        require_balanced_json(span_of(&text));
    free(text.bytes);
    free(complaints);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct input input = begin_run(bytes, size);
    int fd = memory_file(input.capture);
    /* The size stands in for the knob in seeds, which have none. */
    size_t choice = input.capture.size == size ? size / 8 : input.knobs.plan;
    const char *command_line = command_lines[choice % PD_COUNT(command_lines)];
    run(command_line, fd);
    if (strcmp(command_line, "info") == 0)
        run("info --all", fd);
    REQUIRE(close(fd) == 0);
    return 0;
}
