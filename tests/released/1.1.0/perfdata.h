/* libperfdata: a strict reader and a small writer for Linux's perf.data format.
 *
 * Ownership  Readers and writers are opaque, and are freed by their close function. Everything
 *            else that the library returns, but for a census, is borrowed. A descriptor or buffer
 *            that you pass in stays yours.
 * Lifetime   A record, and all that is decoded from it, lasts until its reader reads on: the next
 *            record, a piece of payload, or perfdata_check(). Events, features, sections and
 *            findings last until perfdata_close(), and are updated in place as reading goes on;
 *            the summary is updated by each call for it. Rules and names are static.
 * Errors     The library never prints, exits or aborts. What is wrong with a capture, or went
 *            wrong in reading it, is a finding; the findings decide the verdict.
 * Threads    There is no global state. Use a handle from one thread at a time; different handles
 *            are independent. Callbacks run on the calling thread, and must not advance or close
 *            the handle that calls them. No thread is started unless the options ask for it.
 * Growth     A struct that you fill in starts with `size`: set it to the struct's sizeof and leave
 *            the rest zero for the defaults. A struct that the library returns may gain members at
 *            its end, so use it through the pointer that you were given. Enums may gain values.
 * Text       Names and strings from a capture are its own bytes: escape them before display.
 *            Messages are already escaped.
 */
#ifndef PERFDATA_H
#define PERFDATA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#define PERFDATA_API __attribute__((visibility("default")))
#define PERFDATA_MUST_CHECK __attribute__((warn_unused_result))
#else
#define PERFDATA_API
#define PERFDATA_MUST_CHECK
#endif

/* The version of the library in use, such as "1.0.0". */
PERFDATA_API const char *perfdata_version(void);

/* ---- Verdicts, rules and findings ---- */

/* A call's result and a capture's verdict. The values are the program's exit codes. */
typedef enum perfdata_status {
    PERFDATA_OK = 0,          /* no error: the capture is valid */
    PERFDATA_INVALID = 1,     /* damaged, or not perf.data */
    PERFDATA_MISUSE = 2,      /* a wrong argument, or a call out of order */
    PERFDATA_TRUNCATED = 3,   /* sound as far as it goes, but it ends early */
    PERFDATA_UNSUPPORTED = 4, /* recognised, but this build cannot read it */
    PERFDATA_LIMIT = 5,       /* a limit or the machine's memory was reached */
    PERFDATA_IO = 6,          /* a system or libzstd call failed */
    PERFDATA_CANCELLED = 7    /* keep_going() said to stop; the program never exits with this */
} perfdata_status;

/* "valid", "invalid", "misuse", "truncated", "unsupported", "limit", "io-error" or "cancelled". */
PERFDATA_API const char *perfdata_status_name(perfdata_status status);

/* The verdict on two things together. From best to worst: valid, truncated, unsupported, limit,
 * invalid, io-error, cancelled, misuse. */
PERFDATA_API perfdata_status perfdata_worse(perfdata_status one, perfdata_status other);

typedef enum perfdata_severity {
    PERFDATA_NOTE = 0,    /* worth knowing; nothing is wrong */
    PERFDATA_WARNING = 1, /* all can be read, but a rule is broken or perf stumbles */
    PERFDATA_ERROR = 2    /* some data cannot be read whole and unambiguously */
} perfdata_severity;

typedef struct perfdata_rule {
    const char *id;       /* permanent, such as "ZSTD-BLOCK-CUT" */
    const char *headline; /* what a breach means, in a few words */
    const char *advice;   /* what to do next */
    const char *text;     /* the rule as the specification gives it */
    perfdata_severity severity;
    perfdata_status verdict; /* what a breach makes of the capture */
} perfdata_rule;

/* Every rule in turn; NULL after the last. Indexes may differ between versions. */
PERFDATA_API const perfdata_rule *perfdata_rule_at(size_t index);

/* Where a record, section or header starts. This struct is embedded in others and never grows. */
typedef struct perfdata_location {
    const char *file;         /* a directory's member or one of several paths; else NULL */
    uint64_t offset;          /* if compressed, of the compressed record that completes it */
    uint64_t unpacked_offset; /* if compressed, among the file's decompressed bytes */
    uint64_t record_index;    /* if compressed, among the file's inner records, from 0 */
    bool compressed;
} perfdata_location;

/* Whether a location lies among the `size` bytes at `start`. If they are compressed, only `file`
 * and `unpacked_offset` count. A `file` of NULL is the same as a directory's "data". */
PERFDATA_API bool perfdata_location_in(const perfdata_location *location,
                                       const perfdata_location *start, uint64_t size);

/* A broken rule: its first occurrence, and how many there were. For a NEEDS-* rule, the occurrence
 * that blocks the most releases. The library takes copies of this struct, so it never grows. */
typedef struct perfdata_finding {
    const perfdata_rule *rule;
    const char *message; /* the value found and the value required */
    uint64_t count;
    perfdata_location location;
    const char *field;     /* the field at fault, or NULL */
    uint64_t field_offset; /* its distance from the location */
} perfdata_finding;

/* A release of perf, such as PERFDATA_RELEASE(6, 12). Later releases compare greater. */
#define PERFDATA_RELEASE(major, minor) ((uint32_t)(major)*256U + (uint32_t)(minor))

/* The releases whose behaviour the library knows, oldest first; 0 after the last. */
PERFDATA_API uint32_t perfdata_release_at(size_t index);

/* Whether the library's answers were tested by running that release, and not only by its source. */
PERFDATA_API bool perfdata_release_was_run(uint32_t release);

/* Write releases as ranges, such as "5.2 to 6.1, 6.3", cut to `size` bytes with the NUL. */
PERFDATA_API void perfdata_release_ranges(const uint32_t *releases, size_t count, char *text,
                                          size_t size);

/* Whether a little-endian perf of that release refuses the capture, or loses records from it,
 * because of this finding. For a whole capture, ask perfdata_readable_by(). */
PERFDATA_API bool perfdata_finding_blocks(const perfdata_finding *finding, uint32_t release);

/* ---- Events ---- */

/* The kernel's struct perf_event_attr, in host byte order. Of each union it names one member. */
typedef struct perfdata_attr {
    uint32_t type;
    uint32_t size; /* as read, the size in the capture; to write, sizeof(perfdata_attr) */
    uint64_t config;
    uint64_t sample_period; /* a frequency if flags has PERFDATA_ATTR_FREQ */
    uint64_t sample_type;   /* PERFDATA_SAMPLE_* */
    uint64_t read_format;   /* PERFDATA_FORMAT_* */
    uint64_t flags;         /* the bit-fields, `disabled` in bit 0 on every host */
    uint32_t wakeup_events;
    uint32_t bp_type;
    uint64_t config1;
    uint64_t config2;
    uint64_t branch_sample_type;
    uint64_t sample_regs_user;
    uint32_t sample_stack_user;
    int32_t clockid;
    uint64_t sample_regs_intr;
    uint32_t aux_watermark;
    uint16_t sample_max_stack;
    uint16_t reserved_2;
    uint32_t aux_sample_size;
    uint32_t aux_action;
    uint64_t sig_data;
    uint64_t config3;
    uint64_t config4;
    uint16_t sample_simd_regs_enabled;
    uint16_t sample_simd_pred_reg_qwords;
    uint16_t sample_simd_vec_reg_qwords;
    uint16_t reserved_4;
    uint32_t sample_simd_pred_reg_intr;
    uint32_t sample_simd_pred_reg_user;
    uint64_t sample_simd_vec_reg_intr;
    uint64_t sample_simd_vec_reg_user;
} perfdata_attr;

/* Bits of perfdata_attr.flags. perfdata_visit_section() names them all. */
#define PERFDATA_ATTR_MMAP (UINT64_C(1) << 8)
#define PERFDATA_ATTR_COMM (UINT64_C(1) << 9)
#define PERFDATA_ATTR_FREQ (UINT64_C(1) << 10)
#define PERFDATA_ATTR_TASK (UINT64_C(1) << 13)
#define PERFDATA_ATTR_SAMPLE_ID_ALL (UINT64_C(1) << 18)
#define PERFDATA_ATTR_MMAP2 (UINT64_C(1) << 23)
#define PERFDATA_ATTR_WRITE_BACKWARD (UINT64_C(1) << 27)

/* Bits of sample_type. */
enum {
    PERFDATA_SAMPLE_IP = 1 << 0,
    PERFDATA_SAMPLE_TID = 1 << 1,
    PERFDATA_SAMPLE_TIME = 1 << 2,
    PERFDATA_SAMPLE_ADDR = 1 << 3,
    PERFDATA_SAMPLE_READ = 1 << 4,
    PERFDATA_SAMPLE_CALLCHAIN = 1 << 5,
    PERFDATA_SAMPLE_ID = 1 << 6,
    PERFDATA_SAMPLE_CPU = 1 << 7,
    PERFDATA_SAMPLE_PERIOD = 1 << 8,
    PERFDATA_SAMPLE_STREAM_ID = 1 << 9,
    PERFDATA_SAMPLE_RAW = 1 << 10,
    PERFDATA_SAMPLE_BRANCH_STACK = 1 << 11,
    PERFDATA_SAMPLE_REGS_USER = 1 << 12,
    PERFDATA_SAMPLE_STACK_USER = 1 << 13,
    PERFDATA_SAMPLE_WEIGHT = 1 << 14,
    PERFDATA_SAMPLE_DATA_SRC = 1 << 15,
    PERFDATA_SAMPLE_IDENTIFIER = 1 << 16,
    PERFDATA_SAMPLE_TRANSACTION = 1 << 17,
    PERFDATA_SAMPLE_REGS_INTR = 1 << 18,
    PERFDATA_SAMPLE_PHYS_ADDR = 1 << 19,
    PERFDATA_SAMPLE_AUX = 1 << 20,
    PERFDATA_SAMPLE_CGROUP = 1 << 21,
    PERFDATA_SAMPLE_DATA_PAGE_SIZE = 1 << 22,
    PERFDATA_SAMPLE_CODE_PAGE_SIZE = 1 << 23,
    PERFDATA_SAMPLE_WEIGHT_STRUCT = 1 << 24
};

/* Bits of read_format, and the bits of branch_sample_type that change a sample's layout. */
enum {
    PERFDATA_FORMAT_TOTAL_TIME_ENABLED = 1 << 0,
    PERFDATA_FORMAT_TOTAL_TIME_RUNNING = 1 << 1,
    PERFDATA_FORMAT_ID = 1 << 2,
    PERFDATA_FORMAT_GROUP = 1 << 3,
    PERFDATA_FORMAT_LOST = 1 << 4,
    PERFDATA_BRANCH_HW_INDEX = 1 << 17,
    PERFDATA_BRANCH_COUNTERS = 1 << 19
};

typedef enum perfdata_mask {
    PERFDATA_MASK_SAMPLE_TYPE = 0,
    PERFDATA_MASK_READ_FORMAT = 1,
    PERFDATA_MASK_BRANCH_SAMPLE_TYPE = 2
} perfdata_mask;

/* The name of one bit of an attr's mask, such as "ip" for PERFDATA_SAMPLE_IP; else NULL. */
PERFDATA_API const char *perfdata_bit_name(perfdata_mask mask, uint64_t bit);

typedef struct perfdata_event {
    size_t index;
    const char *name; /* NULL if the capture has not named it */
    const perfdata_attr *attr;
    const uint8_t *attr_bytes; /* attr->size bytes as stored, an unknown tail included */
    const uint64_t *ids;
    size_t id_count;
} perfdata_event;

/* ---- Records ---- */

/* The record types that programs most often name. perfdata_record_name() knows them all. */
enum {
    PERFDATA_RECORD_MMAP = 1,
    PERFDATA_RECORD_LOST = 2,
    PERFDATA_RECORD_COMM = 3,
    PERFDATA_RECORD_EXIT = 4,
    PERFDATA_RECORD_FORK = 7,
    PERFDATA_RECORD_READ = 8,
    PERFDATA_RECORD_SAMPLE = 9,
    PERFDATA_RECORD_MMAP2 = 10,
    PERFDATA_RECORD_LOST_SAMPLES = 13,
    PERFDATA_RECORD_HEADER_ATTR = 64,
    PERFDATA_RECORD_HEADER_TRACING_DATA = 66,
    PERFDATA_RECORD_HEADER_BUILD_ID = 67,
    PERFDATA_RECORD_FINISHED_ROUND = 68,
    PERFDATA_RECORD_AUXTRACE = 71,
    PERFDATA_RECORD_HEADER_FEATURE = 80,
    PERFDATA_RECORD_COMPRESSED = 81,
    PERFDATA_RECORD_FINISHED_INIT = 82,
    PERFDATA_RECORD_COMPRESSED2 = 83
};

/* The library takes copies of this struct, so it never grows. */
typedef struct perfdata_record {
    const uint8_t *bytes; /* as stored, header included; not aligned */
    uint32_t size;
    uint32_t type;
    uint16_t misc;
    bool broken;                 /* it breaks a rule; only under PERFDATA_READ_BROKEN */
    uint64_t time;               /* 0 if it has none */
    uint64_t payload_size;       /* the bytes that follow it: see perfdata_read_payload() */
    const perfdata_event *event; /* NULL for user types, and when the attrs are lost */
    perfdata_location location;
} perfdata_record;

/* The bits of `misc` that hold the CPU mode. */
#define PERFDATA_MISC_CPU_MODE 7U

/* The name of a part of `misc`: the CPU mode, such as "kernel", or one higher bit, such as "exec".
 * NULL if it has none in that type of record. */
PERFDATA_API const char *perfdata_misc_name(uint32_t record_type, uint16_t part);

/* If an entry of a call chain says whose addresses follow, a name such as "user"; else NULL. */
PERFDATA_API const char *perfdata_marker_name(uint64_t entry);

/* Parts of a sample. These structs are array elements or members, and never grow. */
typedef struct perfdata_counter {
    uint64_t value, id, lost;
} perfdata_counter;

typedef struct perfdata_branch {
    uint64_t from, to;
    uint64_t flags; /* the bit-fields, `mispred` in bit 0 on every host */
    uint64_t counters;
} perfdata_branch;

typedef struct perfdata_regs {
    uint64_t abi;           /* 0: no registers; 1: 32-bit; 2: 64-bit; plus 4 with SIMD */
    const uint64_t *values; /* one for each bit of the attr's mask, lowest first */
    size_t count;
    uint64_t nr_vectors, vector_qwords, nr_pred, pred_qwords;
    const uint64_t *simd; /* the vectors, then the predicates */
} perfdata_regs;

/* A SAMPLE, or the sample_id of another record, in host byte order. Absent fields are zero. */
typedef struct perfdata_sample {
    size_t size;
    uint64_t sample_type; /* the fields that are present; ignored by the writer */
    uint32_t pid, tid, cpu;
    uint16_t misc;
    uint64_t ip, time, addr, id, stream_id, period;
    uint64_t time_enabled, time_running;
    const perfdata_counter *counters;
    size_t counter_count;
    const uint64_t *callchain;
    size_t callchain_count;
    const uint8_t *raw;
    size_t raw_size;
    uint64_t branch_hw_index;
    const perfdata_branch *branches;
    size_t branch_count;
    perfdata_regs regs_user, regs_intr;
    const uint8_t *stack;
    size_t stack_size;
    uint64_t stack_dyn_size; /* how much of the stack is meaningful */
    uint64_t weight;         /* for WEIGHT_STRUCT, var1_dw | var2_w << 32 | var3_w << 48 */
    uint64_t data_src, transaction, phys_addr, cgroup, data_page_size, code_page_size;
    const uint8_t *aux;
    size_t aux_size;
    const perfdata_event *event; /* ignored by the writer */
    void *unused;                /* never read: on 32-bit ARM it was padding in 1.0.0 */
} perfdata_sample;

/* ---- Sections and features ---- */

/* The features that programs most often name. A section's name covers them all. */
enum {
    PERFDATA_FEATURE_TRACING_DATA = 1,
    PERFDATA_FEATURE_BUILD_ID = 2,
    PERFDATA_FEATURE_HOSTNAME = 3,
    PERFDATA_FEATURE_OSRELEASE = 4,
    PERFDATA_FEATURE_VERSION = 5,
    PERFDATA_FEATURE_ARCH = 6,
    PERFDATA_FEATURE_NRCPUS = 7,
    PERFDATA_FEATURE_CPUDESC = 8,
    PERFDATA_FEATURE_TOTAL_MEM = 10,
    PERFDATA_FEATURE_CMDLINE = 11,
    PERFDATA_FEATURE_EVENT_DESC = 12,
    PERFDATA_FEATURE_AUXTRACE = 18,
    PERFDATA_FEATURE_DIR_FORMAT = 24,
    PERFDATA_FEATURE_COMPRESSED = 27
};

typedef enum perfdata_section_kind {
    PERFDATA_SECTION_HEADER = 0,
    PERFDATA_SECTION_ATTR = 1, /* one entry of the attrs, or the attr in a HEADER_ATTR record */
    PERFDATA_SECTION_IDS = 2,
    PERFDATA_SECTION_EVENT_TYPES = 3,
    PERFDATA_SECTION_DATA = 4,
    PERFDATA_SECTION_FEATURE_TABLE = 5,
    PERFDATA_SECTION_FEATURE = 6 /* also the content of a HEADER_FEATURE record */
} perfdata_section_kind;

/* A part of the capture's file; for a directory, of its file `data`. */
typedef struct perfdata_section {
    perfdata_section_kind kind;
    uint32_t number;  /* a feature's bit, or the event's index for an attr or ids */
    const char *name; /* "header", "attr", "HOSTNAME"...; "UNKNOWN" for an unknown feature */
    uint64_t offset, size;
    const uint8_t *bytes; /* NULL for the data section, and for one that could not be read */
    bool broken;          /* it has an error */
} perfdata_section;

/* ---- Fields ---- */

typedef enum perfdata_field_kind {
    PERFDATA_FIELD_UNSIGNED = 0,
    PERFDATA_FIELD_SIGNED = 1,  /* cast `value` to int64_t */
    PERFDATA_FIELD_HEX = 2,     /* an address or a mask */
    PERFDATA_FIELD_TEXT = 3,    /* `value` bytes at `bytes`, without a NUL */
    PERFDATA_FIELD_BYTES = 4,   /* `value` bytes at `bytes` */
    PERFDATA_FIELD_PADDING = 5, /* likewise, but they mean nothing */
    PERFDATA_FIELD_LIST = 6,    /* its items follow, then an END */
    PERFDATA_FIELD_GROUP = 7,   /* its members follow, then an END */
    PERFDATA_FIELD_END = 8
} perfdata_field_kind;

/* One field, under the name that the specification gives it. Valid during the visitor's call. */
typedef struct perfdata_field {
    const char *name; /* static; an item has its list's name */
    perfdata_field_kind kind;
    uint32_t bits;         /* a number's width */
    uint64_t value;        /* in host byte order */
    const uint8_t *bytes;  /* in the record or section, and as long-lived */
    uint64_t offset, size; /* the bytes that it takes up there; a bit-field has size 0 */
    uint32_t depth;        /* how many lists and groups it is in */
} perfdata_field;

typedef void perfdata_visitor(void *user, const perfdata_field *field);

/* ---- Reading ---- */

typedef struct perfdata_reader perfdata_reader;

/* Bits of perfdata_read_options.flags. */
enum {
    /* Warnings make the verdict PERFDATA_INVALID. */
    PERFDATA_READ_STRICT = 1 << 0,
    /* Deliver records in time order, as perf does. Those without a time come when they are met. */
    PERFDATA_READ_SORTED = 1 << 1,
    /* Also deliver the compressed records themselves, each before the records that it completes. */
    PERFDATA_READ_CARRIERS = 1 << 2,
    /* Also deliver records that have errors, marked `broken`. */
    PERFDATA_READ_BROKEN = 1 << 3,
    /* Resume after damage at the next record that can be trusted, and withhold those that it
     * touches or doubles, and those of a frame that does not match its checksum. Make what can be
     * made of a damaged header, undo CRLF translation, and go on into captures that were joined to
     * this one. If a pipe's attrs come after its records, start with them. */
    PERFDATA_READ_SALVAGE = 1 << 4,
    /* Keep the formats of tracepoints, for perfdata_visit_tracepoint(). */
    PERFDATA_READ_TRACEPOINTS = 1 << 5,
    /* Keep threads and mappings, for perfdata_resolve(). Records come in the order in which perf
     * takes them: time order, unless the side records of a file have no sample_id. */
    PERFDATA_READ_RESOLVE = 1 << 6,
    /* Both of those, and at the end report the PROFILE-* rules: whether perf will show it right. */
    PERFDATA_READ_DEEP = 1 << 7,
    /* Work out the summary's `digest`. */
    PERFDATA_READ_DIGEST = 1 << 8,
    /* Apply `max_lost_ppm`, which may be 0. */
    PERFDATA_READ_MAX_LOST = 1 << 9
};

#define PERFDATA_DEFAULT_MAX_MEMORY (UINT64_C(2) << 30)
#define PERFDATA_DEFAULT_MAX_WINDOW (UINT64_C(128) << 20)
#define PERFDATA_DEFAULT_MAX_ATTRS (UINT64_C(1) << 17)
#define PERFDATA_DEFAULT_MAX_IDS (UINT64_C(1) << 25)
#define PERFDATA_DEFAULT_MAX_UNPACKED (UINT64_C(16) << 40)

typedef struct perfdata_read_options {
    uint64_t size;
    uint32_t flags;   /* PERFDATA_READ_* */
    uint32_t threads; /* how many may work at once; with 0 or 1, none is started */
    uint64_t target;  /* a PERFDATA_RELEASE(): it is an error if that perf cannot read it */
    uint64_t max_memory;
    uint64_t max_window; /* of a zstd frame */
    uint64_t max_attrs;
    uint64_t max_ids;
    uint64_t max_unpacked; /* decompressed bytes in all */
    /* Called once for each rule that is broken, with the first occurrence. */
    void (*on_finding)(void *user, const perfdata_finding *finding);
    /* Called for each MiB that is read or unpacked, with the input bytes read, and their total, or
     * 0 if that is unknown. */
    void (*on_progress)(void *user, uint64_t done, uint64_t total);
    void *user;
    void *unused; /* never read: on 32-bit ARM it was padding in 1.0.0 */
    /* Called as often as on_progress. Return false to stop reading, with PERFDATA_CANCELLED. */
    bool (*keep_going)(void *user);
    /* Called for every breach of a rule, with a finding of count 1 that is valid during the call. A
     * directory's files are then checked one after another. */
    void (*on_occurrence)(void *user, const perfdata_finding *occurrence);
    /* Gates, which perfdata_check() applies. To fail one is an error. */
    uint64_t min_samples;
    uint64_t max_lost_ppm; /* the summary's `lost`, in millionths of it and the samples together */
    /* The ids of warnings and notes whose findings do not count under STRICT. They are read only
     * while opening, and the id of an error is PERFDATA_MISUSE. */
    const char *const *ignore;
    size_t ignore_count;
    /* Releases that count as `target` does. Only read while the reader is opened. */
    const uint32_t *more_targets;
    size_t more_target_count;
} perfdata_read_options;

/* A capture that comes from a function of yours. */
typedef struct perfdata_read_io {
    uint64_t size;
    /* The capture's size, if `read` can give bytes from any offset. With 0, each call goes on where
     * the last one ended, as with a pipe. */
    uint64_t length;
    /* Store from 1 to `capacity` bytes and return how many; 0 at the end; or a negated errno. */
    int64_t (*read)(void *user, uint64_t offset, void *bytes, size_t capacity);
    void *user;
} perfdata_read_io;

typedef enum perfdata_container {
    PERFDATA_FILE = 0,
    PERFDATA_PIPE = 1,
    PERFDATA_DIRECTORY = 2
} perfdata_container;

#define PERFDATA_DIGEST_SIZE 32

/* What is known so far. It is final once the last record has been read. */
typedef struct perfdata_summary {
    perfdata_status verdict;
    perfdata_container container;
    bool recognised; /* it is perf.data, so `container` and `big_endian` hold */
    bool big_endian;
    bool complete;       /* reading reached the end of the input, with no part passed over */
    const char *dialect; /* "perf", "simpleperf", "hiperf", "linux-tracepoints", "gramine-akaros" */
    uint64_t records;    /* read whole and sound; compressed records themselves do not count */
    uint64_t samples;    /* the SAMPLE records among them */
    uint64_t files;
    uint64_t input_bytes;
    uint64_t compressed_records, frames, packed_bytes, unpacked_bytes;
    uint64_t peak_memory; /* as counted against max_memory */
    size_t event_count;
    uint64_t lost;      /* samples and other records that the kernel dropped, each counted once */
    uint64_t throttled; /* how often it paused an event for sampling too fast */
    /* Under PERFDATA_READ_DIGEST, the sum of the records' SHA-256, big-endian; else NULL. */
    const uint8_t *digest;
} perfdata_summary;

/* Open a capture: a file, a saved pipe stream or a directory. `options` may be NULL.
 *
 * PERFDATA_OK means that reading can start, not that the capture is valid. After a failure
 * *reader still holds the findings and must be closed; it is NULL only for PERFDATA_MISUSE or if
 * there was no memory for it. */
PERFDATA_API PERFDATA_MUST_CHECK perfdata_status perfdata_open(const char *path,
                                                               const perfdata_read_options *options,
                                                               perfdata_reader **reader);

/* Likewise for the files of one `perf record --switch-output`, oldest first, as one capture with
 * the events and features of the first. A rewrite also keeps the others' build ids. */
PERFDATA_API PERFDATA_MUST_CHECK perfdata_status
perfdata_open_series(const char *const *paths, size_t count, const perfdata_read_options *options,
                     perfdata_reader **reader);

/* Likewise from a descriptor's current position. A file-mode capture that cannot be seeked is
 * first copied to an unnamed file in $TMPDIR, because its features come last. */
PERFDATA_API PERFDATA_MUST_CHECK perfdata_status
perfdata_open_fd(int fd, const perfdata_read_options *options, perfdata_reader **reader);

/* Likewise from bytes that must outlive the reader. */
PERFDATA_API PERFDATA_MUST_CHECK perfdata_status perfdata_open_memory(
    const void *bytes, size_t size, const perfdata_read_options *options, perfdata_reader **reader);

/* Likewise from a function, which is called until perfdata_close(). */
PERFDATA_API PERFDATA_MUST_CHECK perfdata_status perfdata_open_io(
    const perfdata_read_io *io, const perfdata_read_options *options, perfdata_reader **reader);

/* The next sound record, decompressed and checked, or NULL when there is no more. Records with
 * errors are passed over. NULL does not mean success: ask perfdata_check() for the verdict. */
PERFDATA_API const perfdata_record *perfdata_next(perfdata_reader *reader);

/* The next SAMPLE, decoded, passing over other records; NULL as for perfdata_next(). */
PERFDATA_API const perfdata_sample *perfdata_next_sample(perfdata_reader *reader);

/* Read on to the record that holds a location, such as a finding's; NULL if none does. To find any
 * record, open with PERFDATA_READ_BROKEN and PERFDATA_READ_CARRIERS. */
PERFDATA_API const perfdata_record *perfdata_find_record(perfdata_reader *reader,
                                                         const perfdata_location *location);

/* Check whatever has not been read yet, at full speed, and return the verdict. */
PERFDATA_API PERFDATA_MUST_CHECK perfdata_status perfdata_check(perfdata_reader *reader);

/* Whether a little-endian perf of that release is known to read all of the capture. It calls
 * perfdata_check(), and is false if the release is unknown or the capture could not be checked. */
PERFDATA_API bool perfdata_readable_by(perfdata_reader *reader, uint32_t release);

/* Why that release does not read what has been read so far: of the occurrences that block it, the
 * one that blocks the most releases. NULL if there is none. Valid until more is read. */
PERFDATA_API const perfdata_finding *perfdata_obstacle(const perfdata_reader *reader,
                                                       uint32_t release);

/* Why the verdict is not PERFDATA_OK, in one line, or "". It accepts a NULL reader. */
PERFDATA_API const char *perfdata_error(perfdata_reader *reader);

/* Free the reader, which may be NULL. Fails with PERFDATA_IO if something could not be released. */
PERFDATA_API perfdata_status perfdata_close(perfdata_reader *reader);

/* Decode the current record: all of a SAMPLE, or the sample_id of another. Returns NULL if the
 * record has no event or is broken, or for lack of memory, which is a finding. */
PERFDATA_API const perfdata_sample *perfdata_read_sample(perfdata_reader *reader);

/* The process that the current record is about: its own `pid`, or else that of its sample_id.
 * Returns false if it has neither. */
PERFDATA_API bool perfdata_read_pid(perfdata_reader *reader, const perfdata_record *record,
                                    uint32_t *pid);

/* The next piece of the payload that follows the current record (AUXTRACE, HEADER_TRACING_DATA).
 * Returns its size, or 0 at the end or after an error. A piece lasts until the next call. */
PERFDATA_API size_t perfdata_read_payload(perfdata_reader *reader, const uint8_t **piece);

/* Call the visitor for each field, in stored order. A record's first fields are `type`, `misc` and
 * `size`. Returns false if a fault stopped it early; lists and groups are still closed. The record
 * may be a copy that you keep, with `bytes` pointing to a copy too. */
PERFDATA_API bool perfdata_visit_record(const perfdata_reader *reader,
                                        const perfdata_record *record, perfdata_visitor *visitor,
                                        void *user);
PERFDATA_API bool perfdata_visit_section(const perfdata_reader *reader,
                                         const perfdata_section *section, perfdata_visitor *visitor,
                                         void *user);

/* Find a field by name, such as "filename" or "sample_id.time". The caller provides `size`, which
 * is sizeof(*field). Returns false if there is no such field. */
PERFDATA_API bool perfdata_record_field(const perfdata_reader *reader,
                                        const perfdata_record *record, const char *name,
                                        perfdata_field *field, size_t size);
PERFDATA_API bool perfdata_section_field(const perfdata_reader *reader,
                                         const perfdata_section *section, const char *name,
                                         perfdata_field *field, size_t size);

/* A type's name in the capture's dialect, such as "SAMPLE"; NULL if it is unknown. Without a
 * reader, perf's own name. */
PERFDATA_API const char *perfdata_record_name(const perfdata_reader *reader, uint32_t type);

/* What has been read so far. Each function that takes an index returns NULL after the last. In a
 * pipe, events and features appear as their records are read. */
PERFDATA_API const perfdata_summary *perfdata_summary_of(perfdata_reader *reader);
PERFDATA_API const perfdata_finding *perfdata_finding_at(const perfdata_reader *reader,
                                                         size_t index);
PERFDATA_API const perfdata_event *perfdata_event_at(const perfdata_reader *reader, size_t index);
PERFDATA_API const perfdata_section *perfdata_section_at(const perfdata_reader *reader,
                                                         size_t index);

/* Whether the reader's options name the rule among those to `ignore`. */
PERFDATA_API bool perfdata_ignores(const perfdata_reader *reader, const perfdata_rule *rule);

/* A stretch of the input that PERFDATA_READ_SALVAGE has had to give up. */
typedef struct perfdata_damage {
    uint64_t offset, size;
    const char *file; /* as in a location */
    const perfdata_rule *rule;
} perfdata_damage;

#define PERFDATA_MAX_DAMAGE 1000

/* The first PERFDATA_MAX_DAMAGE stretches, in order; NULL after the last. Each lasts until the
 * reader reads on. */
PERFDATA_API const perfdata_damage *perfdata_damage_at(const perfdata_reader *reader, size_t index);

/* A feature by its bit; NULL if the capture lacks it or it could not be read. */
PERFDATA_API const perfdata_section *perfdata_feature(const perfdata_reader *reader, uint32_t bit);

/* ---- What a sample means ---- */

/* A sample's command and file, as `perf script` gives them. What is not known is NULL or 0. */
typedef struct perfdata_resolved {
    const char *comm;
    const char *file; /* a path, or a name such as "[kernel.kallsyms]" */
    const uint8_t *build_id;
    size_t build_id_size;
    uint64_t file_offset; /* of `ip`; the kernel and anonymous memory have none */
    bool has_file_offset;
} perfdata_resolved;

/* Resolve the current record. NULL unless it is a sound SAMPLE, read under PERFDATA_READ_RESOLVE.
 */
PERFDATA_API const perfdata_resolved *perfdata_resolve(perfdata_reader *reader);

/* Call the visitor for each field of the current SAMPLE's tracepoint, leaving out any that do not
 * fit its `raw`. Returns false, having done nothing, if it has no `raw` or no format, as is always
 * so without PERFDATA_READ_TRACEPOINTS. The visitor may be NULL. Names are C identifiers, and last
 * until perfdata_close(). */
PERFDATA_API bool perfdata_visit_tracepoint(perfdata_reader *reader, perfdata_visitor *visitor,
                                            void *user);

/* The names of those fields in turn, once the event's format has been read; NULL after the last. */
PERFDATA_API const char *perfdata_tracepoint_field_at(const perfdata_reader *reader,
                                                      const perfdata_event *event, size_t index);

/* ---- Counting ---- */

/* These two structs are array elements, and never grow. */
typedef struct perfdata_type_count {
    uint64_t type;
    uint64_t records;
    uint64_t bytes; /* decompressed, payloads included */
} perfdata_type_count;

typedef struct perfdata_event_count {
    uint64_t samples, lost_samples;
} perfdata_event_count;

typedef struct perfdata_census {
    /* The sums in LOST and in LOST_SAMPLES records. perf may report one loss in both. */
    uint64_t lost_records, lost_samples;
    uint64_t first_time, last_time;   /* of the samples; 0 if none has a time */
    perfdata_type_count other_types;  /* all but the first 256 types met that are above 255 */
    const perfdata_type_count *types; /* those that occur, most bytes first */
    size_t type_count;
    const perfdata_event_count *events; /* by each event's index */
    size_t event_count;
    uint64_t build_ids; /* records that hold one; those of the BUILD_ID feature are not counted */
    uint64_t private_kinds; /* the PERFDATA_PRIVATE_* that the capture holds */
} perfdata_census;

/* Read to the end, and count the sound records that were left. perfdata_check() says whether they
 * were all. Returns NULL without a reader or memory. The census is yours to free, at any time. */
PERFDATA_API perfdata_census *perfdata_take_census(perfdata_reader *reader);
PERFDATA_API void perfdata_census_free(perfdata_census *census);

/* ---- Writing ----
 *
 * Create a writer, add events, features and records, then finish and close it. A call that would
 * put an error in the capture is refused with the verdict that the reader would give: it writes
 * nothing, and the writer stays usable. After PERFDATA_IO, or a lack of memory, every call fails.
 * Writing to a closed pipe raises SIGPIPE, unless the program ignores that signal. */

typedef struct perfdata_writer perfdata_writer;

/* Bits of perfdata_write_options.flags. */
enum {
    /* Also refuse what would be a warning, but for NEEDS-OTHER-READER: set a target for that. */
    PERFDATA_WRITE_STRICT = 1 << 0,
    /* Write pipe mode, which needs no seeking. */
    PERFDATA_WRITE_PIPE = 1 << 1,
    /* The capture's byte order; with neither, the host's. */
    PERFDATA_WRITE_LITTLE_ENDIAN = 1 << 2,
    PERFDATA_WRITE_BIG_ENDIAN = 1 << 3,
    /* Compress into type 83, which needs perf 6.16, rather than type 81. */
    PERFDATA_WRITE_COMPRESSED2 = 1 << 4,
    /* perfdata_create() may replace an existing file. */
    PERFDATA_WRITE_REPLACE = 1 << 5,
    /* The file takes its name with the first record and stays even if it is never finished, so
     * that what was flushed can be repaired. */
    PERFDATA_WRITE_KEEP_UNFINISHED = 1 << 6,
    /* Do not wait for the file to reach the disk. */
    PERFDATA_WRITE_NO_SYNC = 1 << 7
};

#define PERFDATA_MAX_LEVEL 22
#define PERFDATA_MAX_FRAME_SIZE (UINT64_C(1) << 28)
#define PERFDATA_DEFAULT_FRAME_SIZE (UINT64_C(1) << 20)

typedef struct perfdata_write_options {
    uint64_t size;
    uint32_t flags;   /* PERFDATA_WRITE_* */
    uint32_t threads; /* as for reading; the bytes written do not depend on it */
    uint64_t target;  /* a PERFDATA_RELEASE(): refuse what that perf cannot read */
    uint64_t level;   /* of zstd, 1 to PERFDATA_MAX_LEVEL; 0 writes plain records */
    /* Record bytes after which a zstd frame is closed. The default is larger for samples that hold
     * a copy of the stack. */
    uint64_t frame_size;
    /* 0 for no limit. Under a tight one fewer threads work; the bytes written stay the same. */
    uint64_t max_memory;
    /* Releases that count as `target` does. Only read while the writer is created. */
    const uint32_t *more_targets;
    size_t more_target_count;
} perfdata_write_options;

/* Where perfdata_create_io() sends a capture. Each callback takes all of its bytes and returns 0,
 * or else an errno value, which makes the writer fail. */
typedef struct perfdata_write_io {
    size_t size;
    int (*write)(void *user, const void *bytes, size_t size);
    /* Overwrite bytes that were written before, counting from the first. Only file mode needs it:
     * its last call completes the header. */
    int (*write_at)(void *user, uint64_t offset, const void *bytes, size_t size);
    void *user;
} perfdata_write_io;

/* What has been written so far. Compressed bytes count once their frame is in the output. */
typedef struct perfdata_written {
    uint64_t records, samples; /* as a reader will count them */
    uint64_t output_bytes;
    uint64_t compressed_records, frames, packed_bytes, unpacked_bytes;
    const char *error;         /* why the last failed call failed, in one line, or "" */
    const perfdata_rule *rule; /* the rule that it would have broken, or NULL */
    /* Where the system has no unnamed files, the file that a signal handler should unlink; else
     * NULL. It does not change before perfdata_writer_close(). */
    const char *temporary_path;
    /* The `output_bytes` of a writer to memory, once it has been finished; else NULL. */
    const uint8_t *bytes;
    uint64_t mended; /* records that perfdata_write_record() has stored in another form */
} perfdata_written;

/* The machine and command that a capture describes. NULL and 0 leave that feature out. */
typedef struct perfdata_host {
    size_t size;
    const char *hostname, *osrelease, *version, *arch, *cpudesc;
    const char *const *cmdline; /* ends with NULL */
    uint32_t cpus_available, cpus_online;
    uint64_t total_mem; /* in KiB */
} perfdata_host;

/* The body of an MMAP2 record. With a build id, the device and inode are not stored. */
typedef struct perfdata_mapping {
    size_t size;
    const char *filename;
    uint64_t addr, len, pgoff;
    uint32_t prot, flags;
    uint32_t maj, min;
    uint64_t ino, ino_generation;
    const uint8_t *build_id;
    size_t build_id_size; /* at most 20 */
} perfdata_mapping;

/* Start a capture that appears under `path`, with mode 0600, only when it is finished and synced.
 * A device or FIFO is written directly. `options` may be NULL.
 *
 * After a failure *writer holds the reason and must be closed; it is NULL only if there was no
 * memory for it. */
PERFDATA_API PERFDATA_MUST_CHECK perfdata_status
perfdata_create(const char *path, const perfdata_write_options *options, perfdata_writer **writer);

/* Likewise from a descriptor's current position. File mode needs one that can be seeked, and is
 * not in append mode. */
PERFDATA_API PERFDATA_MUST_CHECK perfdata_status
perfdata_create_fd(int fd, const perfdata_write_options *options, perfdata_writer **writer);

/* Likewise through callbacks. The struct is copied. */
PERFDATA_API PERFDATA_MUST_CHECK perfdata_status perfdata_create_io(
    const perfdata_write_io *io, const perfdata_write_options *options, perfdata_writer **writer);

/* Likewise in memory, which counts against max_memory. perfdata_written_by() gives the bytes. */
PERFDATA_API PERFDATA_MUST_CHECK perfdata_status
perfdata_create_memory(const perfdata_write_options *options, perfdata_writer **writer);

/* Add an event, before any record of it. Events are numbered from 0 in the order of these calls.
 * The attr is stored without its zero tail, so that old perf reads it. `name` and `ids` may be
 * NULL; names make up the EVENT_DESC feature, and in a pipe also EVENT_UPDATE records. A reader's
 * attr will do; whatever its `size`, nothing past the end of the struct is read or stored. */
PERFDATA_API PERFDATA_MUST_CHECK perfdata_status perfdata_write_event(perfdata_writer *writer,
                                                                      const perfdata_attr *attr,
                                                                      const char *name,
                                                                      const uint64_t *ids,
                                                                      size_t id_count);

/* Add HOSTNAME, OSRELEASE, VERSION, ARCH, NRCPUS, CPUDESC, TOTAL_MEM and CMDLINE. */
PERFDATA_API PERFDATA_MUST_CHECK perfdata_status perfdata_write_host(perfdata_writer *writer,
                                                                     const perfdata_host *host);

/* Add a feature as it is to be stored, in the capture's byte order; each bit once. In pipe mode it
 * must fit a record. COMPRESSED is the writer's own. */
PERFDATA_API PERFDATA_MUST_CHECK perfdata_status perfdata_write_feature(perfdata_writer *writer,
                                                                        uint32_t bit,
                                                                        const void *bytes,
                                                                        size_t size);

/* Add one record as it is to be stored, header included, in the capture's byte order. The payload
 * that an AUXTRACE or HEADER_TRACING_DATA record announces must follow, in any number of pieces.
 *
 * A record that breaks RECORD-THREADS-WRAPPED, RECORD-NO-PROT or RECORD-FALSE-BUILD-ID is mended,
 * and counted in `mended`. A strict writer refuses it. */
PERFDATA_API PERFDATA_MUST_CHECK perfdata_status perfdata_write_record(perfdata_writer *writer,
                                                                       const void *bytes,
                                                                       size_t size);
PERFDATA_API PERFDATA_MUST_CHECK perfdata_status perfdata_write_payload(perfdata_writer *writer,
                                                                        const void *piece,
                                                                        size_t size);

/* Add a SAMPLE with the fields that the event's attr asks for. An id of 0 stands for the event's
 * first. `misc` holds the CPU mode: 1 for the kernel, 2 for user space. */
PERFDATA_API PERFDATA_MUST_CHECK perfdata_status
perfdata_write_sample(perfdata_writer *writer, size_t event, const perfdata_sample *sample);

/* Add a COMM, MMAP2, FORK or EXIT. `task` gives its misc, pid, tid, time and sample_id. */
PERFDATA_API PERFDATA_MUST_CHECK perfdata_status perfdata_write_comm(perfdata_writer *writer,
                                                                     size_t event,
                                                                     const perfdata_sample *task,
                                                                     const char *comm);
PERFDATA_API PERFDATA_MUST_CHECK perfdata_status
perfdata_write_mmap2(perfdata_writer *writer, size_t event, const perfdata_sample *task,
                     const perfdata_mapping *mapping);
PERFDATA_API PERFDATA_MUST_CHECK perfdata_status perfdata_write_fork(perfdata_writer *writer,
                                                                     size_t event,
                                                                     const perfdata_sample *task,
                                                                     uint32_t ppid, uint32_t ptid);
PERFDATA_API PERFDATA_MUST_CHECK perfdata_status perfdata_write_exit(perfdata_writer *writer,
                                                                     size_t event,
                                                                     const perfdata_sample *task,
                                                                     uint32_t ppid, uint32_t ptid);

/* Add a FINISHED_ROUND: no later record is older than the newest before the previous round's end.
 * Without rounds, a reader that sorts must hold the whole capture. */
PERFDATA_API PERFDATA_MUST_CHECK perfdata_status perfdata_write_round(perfdata_writer *writer);

/* Close the open zstd frame and hand every record so far to the system, where it survives the
 * death of the process. */
PERFDATA_API PERFDATA_MUST_CHECK perfdata_status perfdata_flush(perfdata_writer *writer);

/* Complete the capture. Nothing can be added afterwards. */
PERFDATA_API PERFDATA_MUST_CHECK perfdata_status perfdata_finish(perfdata_writer *writer);

/* It lasts until perfdata_writer_close(), and is updated in place. It accepts a NULL writer. */
PERFDATA_API const perfdata_written *perfdata_written_by(const perfdata_writer *writer);

/* Free the writer, which may be NULL, and remove a file that was not finished. Fails with
 * PERFDATA_IO if something could not be released. */
PERFDATA_API perfdata_status perfdata_writer_close(perfdata_writer *writer);

/* ---- Rewriting ---- */

typedef enum perfdata_change_kind {
    PERFDATA_KEPT = 0,    /* carried over */
    PERFDATA_CHANGED = 1, /* carried over in another form, with the same meaning */
    PERFDATA_DROPPED = 2, /* sound, but the output has no place for it */
    PERFDATA_LOST = 3,    /* damaged or missing in the input */
    PERFDATA_ASSUMED = 4  /* not in the input, but perf needs it */
} perfdata_change_kind;

/* One line of a rewrite's report. Valid during the callback. */
typedef struct perfdata_change {
    perfdata_change_kind kind;
    const char *message;       /* what, how much and why */
    const perfdata_rule *rule; /* the rule behind it, or NULL */
} perfdata_change;

/* Bits of perfdata_rewrite_options.flags. */
enum {
    /* Save what is whole from damaged input, rather than refuse it. Open the reader with
     * PERFDATA_READ_SALVAGE. */
    PERFDATA_REWRITE_REPAIR = 1 << 0
};

typedef struct perfdata_rewrite_options {
    uint64_t size;
    uint64_t flags; /* PERFDATA_REWRITE_* */
    /* Called for each line of the report, once the output is complete. */
    void (*on_change)(void *user, const perfdata_change *change);
    void *user;
    /* Called for each sound record but a pipe's attrs and features; perfdata_read_sample() decodes
     * it. Return false to drop it, with its payload. To replace it, set *bytes and *size to a whole
     * record in the capture's byte order, which must last until the next call, and announce as much
     * payload. A replacement is checked like any record that is written. */
    bool (*on_record)(void *user, const perfdata_record *record, const void **bytes, size_t *size);
    void *unused; /* never read: without it, 32-bit ARM would pad the struct */
    /* For a repair: another recording of the same events, just opened, from which to take the
     * features and event names that the input lacks. If the events differ, that is PERFDATA_MISUSE.
     * The caller closes it. */
    perfdata_reader *features_from;
    void *unused_2;
} perfdata_rewrite_options;

/* Copy a capture from a reader that was just opened to a writer that was just created, and finish
 * the writer. The output has the input's byte order; its container, compression and target are the
 * writer's. A directory's records are merged in time order. `options` may be NULL.
 *
 * PERFDATA_OK means that a valid capture was written. Otherwise perfdata_written_by() says why;
 * if the input is at fault, the status is its verdict. Close both handles either way. */
PERFDATA_API PERFDATA_MUST_CHECK perfdata_status perfdata_rewrite(
    perfdata_reader *reader, perfdata_writer *writer, const perfdata_rewrite_options *options);

/* ---- Filtering, merging and redacting ----
 *
 * Each of these is like perfdata_rewrite(), and takes its options but for a repair and on_record().
 * What cannot be done with these inputs fails with PERFDATA_MISUSE, and the writer's error says
 * why.
 */

/* Bits of perfdata_selection.flags. */
enum {
    PERFDATA_SELECT_START = 1 << 0, /* apply `start` */
    PERFDATA_SELECT_END = 1 << 1,
    PERFDATA_SELECT_START_RELATIVE = 1 << 2, /* it counts from the earliest sample */
    PERFDATA_SELECT_END_RELATIVE = 1 << 3
};

/* Samples are selected if they are within the times, and in each list that is not empty. */
typedef struct perfdata_selection {
    uint64_t size;
    uint64_t flags;      /* PERFDATA_SELECT_* */
    uint64_t start, end; /* in nanoseconds; both are included */
    const uint32_t *pids;
    size_t pid_count;
    const uint32_t *tids;
    size_t tid_count;
    const uint32_t *cpus;
    size_t cpu_count;
    const char *const *comms; /* the thread's name at the time */
    size_t comm_count;
    const char *const *events; /* a name, with or without its modifiers, or an index */
    size_t event_count;
} perfdata_selection;

/* Whether the reader's current record, of any type, has all that the selection asks about, and
 * matches. Only samples have a command, and only under PERFDATA_READ_RESOLVE. A relative time is
 * taken to lie after the record: make it absolute at the first sample. */
PERFDATA_API bool perfdata_selects(perfdata_reader *reader, const perfdata_selection *selection);

/* A shortcut for a loop on perfdata_selects(): pass over samples that come next and that it would
 * refuse, and return how many. It reads no input, so it may stop early, and the current record
 * stays valid. */
PERFDATA_API uint64_t perfdata_skip_unselected(perfdata_reader *reader,
                                               const perfdata_selection *selection);

/* Bits of perfdata_filter_options.flags. */
enum {
    PERFDATA_FILTER_DROP_UNKNOWN = 1 << 0 /* the record types that have no name */
};

typedef struct perfdata_filter_options {
    uint64_t size;
    uint64_t flags;       /* PERFDATA_FILTER_* */
    uint64_t drop_fields; /* PERFDATA_SAMPLE_*; the attrs are changed to match */
    const uint32_t *drop_types;
    size_t drop_type_count;
    const perfdata_selection *selection; /* NULL selects all */
    void *unused; /* never read: without it, 32-bit ARM would pad the struct */
} perfdata_filter_options;

/* Copy the selected samples, with the records that give them their meaning. */
PERFDATA_API PERFDATA_MUST_CHECK perfdata_status
perfdata_filter(perfdata_reader *reader, perfdata_writer *writer,
                const perfdata_filter_options *filter, const perfdata_rewrite_options *options);

#define PERFDATA_MAX_MERGED 4096

/* Write several captures as one, in time order and in the byte order of the first. The memory that
 * the merge itself takes counts against the first reader's limit. */
PERFDATA_API PERFDATA_MUST_CHECK perfdata_status
perfdata_merge(perfdata_reader *const *readers, size_t count, perfdata_writer *writer,
               const perfdata_rewrite_options *options);

/* The kinds of things in a capture that may be private. */
enum {
    PERFDATA_PRIVATE_HOST_NAME = 1 << 0,
    PERFDATA_PRIVATE_COMMAND_LINE = 1 << 1,
    PERFDATA_PRIVATE_THREAD_NAMES = 1 << 2,
    PERFDATA_PRIVATE_EVENT_NAMES = 1 << 3, /* other than perf's generic ones */
    PERFDATA_PRIVATE_PATHS = 1 << 4,
    /* Only to keep: the paths and build ids of the kernel, and of files in /usr/lib and the like.
     */
    PERFDATA_PRIVATE_SYSTEM_FILES = 1 << 5,
    PERFDATA_PRIVATE_BUILD_IDS = 1 << 6,
    PERFDATA_PRIVATE_CGROUPS = 1 << 7,
    PERFDATA_PRIVATE_MACHINE = 1 << 8, /* its kernel's release, CPUs, memory and date */
    PERFDATA_PRIVATE_CODE_ADDRESSES = 1 << 9,
    PERFDATA_PRIVATE_DATA_ADDRESSES = 1 << 10,
    PERFDATA_PRIVATE_REGISTERS = 1 << 11,
    PERFDATA_PRIVATE_STACK_COPIES = 1 << 12,
    PERFDATA_PRIVATE_RAW_DATA = 1 << 13, /* with the formats of tracepoints */
    /* These two cannot be kept. */
    PERFDATA_PRIVATE_HARDWARE_TRACE = 1 << 14,
    PERFDATA_PRIVATE_OTHER = 1 << 15 /* records and features that are not known to be safe */
};

/* The name of one kind, such as "stack-copies"; else NULL. */
PERFDATA_API const char *perfdata_private_name(uint64_t kind);

/* Copy only what is known to be safe to publish, and the kinds in `keep`. Names get stand-ins, and
 * code gets new addresses. The records come in time order. */
PERFDATA_API PERFDATA_MUST_CHECK perfdata_status
perfdata_redact(perfdata_reader *reader, perfdata_writer *writer, uint64_t keep,
                const perfdata_rewrite_options *options);

/* ---- Comparing ---- */

/* In the order in which differences are reported. */
typedef enum perfdata_part {
    PERFDATA_PART_EVENT = 0,   /* `number` is its index */
    PERFDATA_PART_FEATURE = 1, /* its bit */
    PERFDATA_PART_COUNT = 2,   /* of "records": their type, or 256 for all from there on; of
                                * "samples": their event's index */
    PERFDATA_PART_RECORD = 3   /* its place among those that are compared, from 0 */
} perfdata_part;

/* One field that differs. Valid during the callback. */
typedef struct perfdata_difference {
    perfdata_part part;
    uint64_t number;
    const char *name;  /* of the event, feature or record type; "" for an event without one */
    const char *field; /* such as "callchain[3]"; "" if one capture lacks the whole part */
    const perfdata_field *values[2];       /* NULL in the capture that lacks it */
    const perfdata_location *locations[2]; /* of a record; else NULL */
} perfdata_difference;

typedef struct perfdata_diff_options {
    uint64_t size;
    uint64_t max_records; /* how many differing records to report; 0 for 3 */
    /* Called once both captures have been read, for at most 32 fields of each part. */
    void (*on_difference)(void *user, const perfdata_difference *difference);
    void *user;
} perfdata_diff_options;

/* Compare the content of two readers that were just opened, whatever their containers, compression
 * and byte orders. Records are compared in the order in which they are stored, or in time order
 * under PERFDATA_READ_SORTED. `options` may be NULL.
 *
 * Returns the worse of their verdicts. Unless that is PERFDATA_OK, `*same` is false. */
PERFDATA_API PERFDATA_MUST_CHECK perfdata_status perfdata_diff(perfdata_reader *one,
                                                               perfdata_reader *other,
                                                               const perfdata_diff_options *options,
                                                               bool *same);

/* ---- Choosing a level ---- */

/* A part of a capture, compressed in one way. Each time is the shortest of the runs. */
typedef struct perfdata_trial {
    uint64_t size;      /* of the records as stored */
    uint64_t frames;    /* of zstd */
    uint64_t pack_ns;   /* to rewrite the plain part, from memory to memory */
    uint64_t unpack_ns; /* for libzstd to decompress it on one thread, and nothing else */
    uint64_t check_ns;  /* for perfdata_check() */
} perfdata_trial;

/* What one level gives. Valid during the callback. */
typedef struct perfdata_level_result {
    uint32_t level;
    /* The part, which is the same for every level. */
    bool whole;    /* it is all of the capture */
    uint64_t size; /* of its plain records, with their payloads */
    uint64_t records, samples;
    const perfdata_trial *as_perf; /* one endless frame, packed on one thread: `perf record -z` */
    const perfdata_trial *as_ours; /* the frames of this library's writer */
} perfdata_level_result;

#define PERFDATA_DEFAULT_BENCH_SIZE (UINT64_C(8) << 20)
/* In perf's framing, the levels above it take from 200 to 900 MiB of memory. */
#define PERFDATA_DEFAULT_BENCH_LEVEL 19

typedef struct perfdata_bench_options {
    uint64_t size;
    uint64_t levels;     /* bit N for level N; 0 for 1 to PERFDATA_DEFAULT_BENCH_LEVEL */
    uint64_t part_size;  /* no record is taken that starts past so many bytes of records */
    uint64_t frame_size; /* as for writing */
    uint64_t runs;       /* of each measurement; 0 for as many as fit 50 ms, from 1 to 10 */
    /* Called for each level, lowest first, once what it packed has unpacked to the same records. */
    void (*on_level)(void *user, const perfdata_level_result *result);
    void *user;
} perfdata_bench_options;

/* Compress the first records of a reader that was just opened at each level, in memory, and measure
 * that. The reader's threads, limit of memory and keep_going() hold throughout. Once the part has
 * been read, its on_progress() counts the bytes that have been packed.
 *
 * PERFDATA_OK means that the part is valid, and says nothing of the rest. Otherwise
 * perfdata_error() says why, unless the arguments are wrong. To check the rest, call
 * perfdata_check(). */
PERFDATA_API PERFDATA_MUST_CHECK perfdata_status
perfdata_bench(perfdata_reader *reader, const perfdata_bench_options *options);

/* ---- Capturing ---- */

/* Bits of perfdata_capture_options.flags. */
enum {
    /* Add each sample's call chain, which the kernel finds through frame pointers. */
    PERFDATA_CAPTURE_CALLCHAINS = 1 << 0
};

#define PERFDATA_DEFAULT_FREQUENCY 4000

typedef struct perfdata_capture_options {
    uint64_t size;
    uint32_t flags;     /* PERFDATA_CAPTURE_* */
    uint32_t frequency; /* samples a second; lowered to the kernel's limit */
    /* Called once all is set up: let the process exec now. Return false to give up. */
    bool (*on_ready)(void *user);
    /* Called about ten times a second, and after a signal. Return false to stop. May be NULL. */
    bool (*keep_going)(void *user);
    void *user;
    void *unused; /* never read: on 32-bit ARM it was padding in 1.0.0 */
} perfdata_capture_options;

/* How a capture went. Set `size` before the call. */
typedef struct perfdata_captured {
    uint64_t size;
    uint64_t lost;   /* samples and other records that the kernel dropped */
    char error[512]; /* why it failed and what to do, in one line, or "" */
    char event[24];  /* "cycles" or "cpu-clock"; with ":u" if only user space may be sampled */
    uint64_t frequency;
} perfdata_captured;

/* Sample a process, with its threads and children, from its next exec until they have all ended or
 * keep_going() says stop. This adds one event and its records to a writer that has no event yet and
 * is in the host's byte order, and flushes it twice a second. Finishing it is up to you.
 *
 * Fails with PERFDATA_UNSUPPORTED except on Linux, and with PERFDATA_IO if the kernel refuses. If
 * on_ready() gives up, no record is written and the result is PERFDATA_OK. */
PERFDATA_API PERFDATA_MUST_CHECK perfdata_status
perfdata_capture(perfdata_writer *writer, int32_t pid, const perfdata_capture_options *options,
                 perfdata_captured *captured);

#ifdef __cplusplus
}
#endif

#endif
