/* Kinds of records that the toolkit treats alike. */
#ifndef PERFDATA_TOOLKIT_RECORD_KINDS_H
#define PERFDATA_TOOLKIT_RECORD_KINDS_H

#include "format/features.h"
#include "format/records.h"

/* Whether it is an EVENT_UPDATE that only gives a name, as pipes do. */
static inline bool pd_is_name_update(const perfdata_record *record, bool big_endian)
{
    return record->type == PD_RECORD_EVENT_UPDATE &&
           pd_load64(record->bytes + PD_RECORD_HEADER_SIZE, big_endian) == 2;
}

#endif
