/* Everything around the records: the header, and in file mode the attrs and features. */
#ifndef PERFDATA_READ_CONTAINER_H
#define PERFDATA_READ_CONTAINER_H

#include "check/catalog.h"
#include "read/source.h"

/* Where the records are. */
struct pd_container {
    bool recognised;
    bool announces_directory;
    uint64_t data_start;
    uint64_t data_end; /* UINT64_MAX: they go on to the end of the input */
    bool cut_reported; /* that the input ends early has been said */
};

/* Fill the catalog. Returns whether records can be read. `file` is for findings. */
bool pd_open_container(struct pd_container *container, struct pd_source *source,
                       struct pd_catalog *catalog, const char *file);

#endif
