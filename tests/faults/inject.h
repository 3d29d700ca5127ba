/* Makes the library's calls to the system and to libzstd fail, through the linker's --wrap. */
#ifndef TESTS_FAULTS_INJECT_H
#define TESTS_FAULTS_INJECT_H

#include <stdbool.h>
#include <stddef.h>

enum fault {
    NO_FAULT,
    ALLOCATION, /* malloc() and its kin, and libzstd's contexts */
    READING,
    WRITING,
    FILE_CALL, /* open, stat, seek, sync, link, rename, close and the like */
    LIBZSTD,
    THREAD_START,
    INTERRUPTION,   /* EINTR from a read, write or sync */
    SHORT_TRANSFER, /* a read or write of half the bytes */
    SHRINKING       /* the input ends halfway through a read, and stays that short */
};

/* Fail the Nth such call, counted from 1, and with `lasting` all later ones too. */
void inject(enum fault fault, long nth, bool lasting);

/* Stop failing. Returns whether the Nth call came. */
bool stop_injecting(void);

/* Blocks, libzstd contexts and descriptors that have been taken and not given back. */
long resources_held(void);

/* While these are set, every descriptor looks like a pipe's, and O_TMPFILE is refused. */
extern bool pretend_pipe, pretend_no_unnamed_files;

#endif
