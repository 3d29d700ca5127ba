#include "cli/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    NOT_RUN = 127,
    KILLED_BY = 128
};

static volatile sig_atomic_t child_pid;
static volatile sig_atomic_t interrupted;
/* A shell starts its background jobs deaf to SIGINT, and the command inherits that. */
static volatile sig_atomic_t child_ignores_sigint;

static void pass_on(int number, siginfo_t *info, void *context)
{
    int saved_errno = errno;
    bool deaf = number == SIGINT && child_ignores_sigint;
    /* Ctrl-C has no sender, and has reached the command too. */
    bool from_keyboard = number == SIGINT && info->si_code != SI_USER && info->si_code != SI_QUEUE;

    (void)context;
    if (child_pid > 0 && (deaf || !from_keyboard))
        kill(child_pid, deaf ? SIGTERM : number);
    interrupted = 1;
    errno = saved_errno;
}

static void wake_up(int number)
{
    (void)number;
}

static bool is_ignored(int number)
{
    struct sigaction current;

    return sigaction(number, NULL, &current) == 0 && current.sa_handler == SIG_IGN;
}

static void catch_signals(void)
{
    struct sigaction stop = {.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART};
    struct sigaction notice = {.sa_handler = wake_up, .sa_flags = SA_RESTART};

    sigemptyset(&stop.sa_mask);
    sigemptyset(&notice.sa_mask);
    child_ignores_sigint = is_ignored(SIGINT);
    sigaction(SIGINT, &stop, NULL);
    sigaction(SIGTERM, &stop, NULL);
    if (!is_ignored(SIGHUP))
        sigaction(SIGHUP, &stop, NULL);
    sigaction(SIGCHLD, &notice, NULL);
}

static _Noreturn void exec_when_released(int channel, char *const *command, bool divert_output)
{
    char go = 0;

    if (read(channel, &go, 1) == 1) {
        if (!divert_output || dup2(STDERR_FILENO, STDOUT_FILENO) >= 0)
            execvp(command[0], command);
        int error = errno;
        send(channel, &error, sizeof error, MSG_NOSIGNAL);
    }
    _exit(NOT_RUN);
}

int child_prepare(struct child *child, char *const *command, bool divert_output)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        return errno;
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    *child = (struct child){.pid = fork(), .channel = ends[0]};
    if (child->pid == 0) {
        close(ends[0]);
        exec_when_released(ends[1], command, divert_output);
    }
    int error = child->pid < 0 ? errno : 0;
    close(ends[1]);
    if (error != 0) {
        close(ends[0]);
        return error;
    }
    child_pid = child->pid;
    catch_signals();
    return 0;
}

int child_release(struct child *child)
{
    int error = 0;

    if (send(child->channel, "", 1, MSG_NOSIGNAL) < 0 ||
        read(child->channel, &error, sizeof error) < 0)
        return interrupted ? EINTR : errno;
    return error;
}

/* It is left unreaped, so that its pid cannot be reused while signals are still passed to it. */
static bool has_ended(const struct child *child, int how)
{
    siginfo_t info = {0};

    return waitid(P_PID, (id_t)child->pid, &info, WEXITED | WNOWAIT | how) != 0 || info.si_pid != 0;
}

bool child_is_done(const struct child *child)
{
    return interrupted || has_ended(child, WNOHANG);
}

int child_wait(struct child *child)
{
    int status = 0;

    close(child->channel);
    has_ended(child, 0);
    child_pid = 0;
    if (waitpid(child->pid, &status, 0) < 0)
        return NOT_RUN;
    return WIFEXITED(status) ? WEXITSTATUS(status) : KILLED_BY + WTERMSIG(status);
}
