/* Room on disk for what is too large to hold in memory. */
#ifndef PERFDATA_BASE_TEMPORARY_H
#define PERFDATA_BASE_TEMPORARY_H

/* A file in $TMPDIR that has no name, so is gone once closed. -1, with errno, on failure. */
int pd_open_temporary(void);

#endif
