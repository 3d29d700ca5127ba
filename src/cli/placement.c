#include "cli/placement.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool look_up(const char *path, int dash_fd, struct stat *status)
{
    return (strcmp(path, "-") == 0 ? fstat(dash_fd, status) : stat(path, status)) == 0;
}

static bool same_file(const struct stat *one, const struct stat *other)
{
    return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

static bool is_member_name(const char *name)
{
    return strcmp(name, "data") == 0 || strncmp(name, "data.", 5) == 0;
}

static bool is_member(const char *directory, const struct stat *file)
{
    DIR *listing = opendir(directory);
    if (!listing)
        return false;
    bool found = false;
    struct stat member;
    for (const struct dirent *entry; !found && (entry = readdir(listing));)
        found = is_member_name(entry->d_name) &&
                fstatat(dirfd(listing), entry->d_name, &member, 0) == 0 && same_file(&member, file);
    closedir(listing);
    return found;
}

/* A new file named data.* would be read as part of the directory ever after. */
static bool would_be_member(const char *output, const struct stat *directory)
{
    const char *slash = strrchr(output, '/');
    const char *name = slash ? slash + 1 : output;
    char folder[PATH_MAX];
    struct stat status;
    int length = snprintf(folder, sizeof folder, "%.*s.", (int)(name - output), output);
    return is_member_name(name) && length < PATH_MAX && stat(folder, &status) == 0 &&
           same_file(&status, directory);
}

/* `existing` is NULL for a new file. */
static bool touches_input(const char *input, const char *output, const struct stat *existing)
{
    struct stat status;
    if (!look_up(input, STDIN_FILENO, &status))
        return false;
    if (S_ISDIR(status.st_mode))
        return would_be_member(output, &status) || (existing && is_member(input, existing));
    return existing && (S_ISREG(status.st_mode) || S_ISFIFO(status.st_mode)) &&
           same_file(&status, existing);
}

static bool is_terminal(const char *output, const struct stat *status)
{
    if (strcmp(output, "-") == 0)
        return isatty(STDOUT_FILENO);
    int fd = S_ISCHR(status->st_mode) ? open(output, O_WRONLY | O_NOCTTY | O_NONBLOCK) : -1;
    if (fd < 0)
        return false;
    bool terminal = isatty(fd);
    close(fd);
    return terminal;
}

bool place_output(const struct cli_call *call, const char *output, struct placement *placement)
{
    struct stat status;
    struct stat standard_output;
    bool dash = strcmp(output, "-") == 0;
    bool exists = look_up(output, STDOUT_FILENO, &status);
    for (size_t i = 0; i == 0 || i < call->operand_count; i++) {
        if (touches_input(cli_input(call, i), output, exists ? &status : NULL)) {
            cli_complain("the output would change the input %s; choose another name",
                         cli_input(call, i));
            return false;
        }
    }
    if (exists && is_terminal(output, &status)) {
        cli_complain("a capture is binary and will not go to a terminal; redirect it, or name a "
                     "file with -o");
        return false;
    }
    if (exists && !dash && S_ISREG(status.st_mode) && !cli_flag(call, "force")) {
        cli_complain("%s exists; add --force to replace it", output);
        return false;
    }
    placement->is_stdout = exists && fstat(STDOUT_FILENO, &standard_output) == 0 &&
                           same_file(&status, &standard_output) && !S_ISCHR(status.st_mode);
    placement->seekable =
        dash ? lseek(STDOUT_FILENO, 0, SEEK_CUR) >= 0 && !(fcntl(STDOUT_FILENO, F_GETFL) & O_APPEND)
             : !exists || !S_ISFIFO(status.st_mode);
    return true;
}

bool has_kernel_copy(const char *input)
{
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%s/kcore_dir", input) < PATH_MAX && access(path, F_OK) == 0;
}
