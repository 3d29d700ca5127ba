/* Starting a worker thread. */
#ifndef PERFDATA_BASE_THREAD_H
#define PERFDATA_BASE_THREAD_H

#include "base/bytes.h"

#include <pthread.h>
#include <signal.h>

/* It gets a small stack, for processes short of address space, and none of the caller's signals. */
static inline bool pd_thread_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
    pthread_attr_t attributes;
    sigset_t all;
    sigset_t before;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, PD_MIB);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = pthread_create(thread, &attributes, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

#endif
