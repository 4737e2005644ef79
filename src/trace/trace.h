/* An open recording: its processes, GPUs, streams and kernel shapes, and an index of its events.
 * The events themselves are not held: trace/cursor.h reads them. Times are nanoseconds since the
 * epoch. Strings belong to the trace.
 *
 * Unlike the reader's records, a trace can be trusted: indexes and enum values are in range. */
#ifndef CUROOF_TRACE_TRACE_H
#define CUROOF_TRACE_TRACE_H

#include "base/intern.h"
#include "recording/reader.h"
#include "roofs/ceilings.h"
#include "trace/pc_samples.h"

#define NO_INDEX UINT32_MAX
#define DURATION_SUM_MAX_NS (INT64_MAX / 4)
#define CONTEXT_DEPTH_MAX 2048

enum op_kind {
    OP_KERNEL,
    OP_COPY,
    OP_MEMSET,
    OP_GRAPH, /* a whole replay, under --graphs=whole */
};

enum op_flag {
    OP_COUNTED = 1 << 0,     /* --counters distorted its time */
    OP_UNTRACED = 1 << 1,    /* a counted launch that had no kernel record: its start is rough */
    OP_MAY_LAUNCH = 1 << 2,  /* a whole replay that may hold a kernel which launches others */
    OP_BEGINS_CALL = 1 << 3, /* it was watched, and is the first work of its operator's call */
    OP_ROUGH_END = 1 << 4,   /* a parent whose children nothing was seen to wait for */
};

struct trace_copy {
    uint64_t bytes;
    uint64_t from_address; /* 0 if not known */
    uint64_t to_address;
    int64_t host_ns; /* how long the call held its thread; 0 if not known */
    enum copy_direction direction;
    enum memory_kind from;
    enum memory_kind to;
    enum upload_content content;
};

/* One stream of one context. */
struct stream {
    uint32_t process;
    uint32_t device;
    uint32_t context;
    uint32_t id;
};

struct span {
    int64_t start_ns;
    int64_t end_ns;
};

typedef ARRAY(struct span) span_list;

struct trace_graph {
    uint32_t process;
    uint32_t id;
    bool may_launch; /* a whole replay of it has OP_MAY_LAUNCH */
};

struct driver_function {
    const char *name; /* without its _v2 or _ptsz; NULL if it was not recorded */
    enum call_kind kind;
};

/* One step on a path from a thread's outermost frame to the operator that launched work. Processes
 * share equal nodes. Strings are never NULL, and equal strings have one address. */
struct context_node {
    /* A native frame's name is demangled, and `file` is its source. Where those are not known they
     * are empty. An inlined call is a node of its own. */
    const char *name;
    const char *file;
    const char *binary;    /* of a native frame */
    const char *arguments; /* of an operator or a library's call, as JSON; empty if not known */
    uint32_t line;         /* 0 if not known */
    uint32_t parent;       /* parents come first; NO_INDEX for none */
    uint32_t depth;        /* 0 for a root, and below CONTEXT_DEPTH_MAX */
    enum context_kind kind;
};

/* A driver call that can hold a host thread: all but launches and memsets. */
struct host_call {
    struct span span;
    uint32_t process;
    uint32_t thread;
    uint32_t range; /* the slot of the innermost range around it, or NO_INDEX */
    enum call_kind kind;
    uint32_t function; /* index in `functions` */
    uint32_t stack;    /* index in `contexts`, or NO_INDEX */
};

/* Whether it does nothing but wait for a GPU. */
static inline bool call_waits(enum call_kind kind)
{
    return kind == CALL_WAIT_DEVICE || kind == CALL_WAIT_STREAM || kind == CALL_WAIT_EVENT;
}

struct peak_holder {
    uint32_t context; /* an index in `contexts`, or NO_INDEX */
    uint64_t bytes;
};

/* As struct record_peak: one for each GPU and allocator of a process. */
struct trace_peak {
    int64_t time_ns;
    uint64_t bytes;
    uint64_t reserved_bytes;
    uint32_t device;
    uint32_t listing;
    enum allocator allocator;
    ARRAY(struct peak_holder) holders;
};

struct trace_process {
    struct record_process info;
    const char
        *rerun; /* its command for the user to copy, with a placeholder for hidden arguments */
    int64_t end_ns;
    span_list off;     /* when recording was switched off, had stopped, or was later trimmed away */
    span_list yielded; /* the part of that in which the program's own profiler had the records */
    ARRAY(struct record_pause) pauses;
    ARRAY(struct record_uncounted) uncounted;
    ARRAY(struct trace_peak) peaks;
    uint64_t launch_calls; /* to compare with the kernels that came back */
    uint64_t kernels;      /* that came back, whole graphs included */
    int64_t answered_ns;   /* the time of the last call whose work came back */
    uint64_t unanswered;   /* launch calls after that, whose work should have by now */
    int64_t untimed_ns;    /* when work first came back with no times, or 0 */
    int64_t clock_step_ns; /* the largest jump of the wall clock */
    uint64_t unfinished;   /* work that a signal broke off */
    uint32_t signal;       /* that ended it, or 0 */
    bool complete;         /* it was traced to a clean end, and all of its file was read */
    bool ended;            /* it wrote its last record */
    bool live;
    bool trimmed;
};

/* One GPU, across all processes. */
struct trace_device {
    struct device_info info;
    const char *host;
    int32_t rank;                  /* the lowest that used it, whose ordinal `info` has; or -1 */
    struct record_sampler sampler; /* zeroed if it was not sampled */
    ARRAY(struct record_neighbours) neighbours;
    bool has_sampler;
    uint64_t sample_count;
    span_list sampled; /* by start; gaps of a millisecond or less are closed */
};

/* All that --counters measured of one launch. Passes of a replay are one launch, here and in
 * a cursor's events. */
struct counted_launch {
    int64_t start_ns; /* of its operation */
    uint32_t process;
    uint32_t correlation;
    bool replayed;
    double values[COUNTER_COUNT]; /* NaN where not measured */
};

struct trace_note {
    struct record_note note;
    uint32_t process; /* NO_INDEX for a sampler's */
};

/* A part of the job that the recording does not hold. */
struct absence {
    char *text;   /* a sentence, without its full stop */
    bool is_loss; /* else it may have been left out on purpose */
};

struct trace {
    struct recording recording;
    struct span span; /* from the first process's start to the last one's end */
    ARRAY(struct trace_process) processes; /* by rank, then by start */
    ARRAY(struct trace_device) devices;    /* those that were used: by rank, host and ordinal */
    ARRAY(struct stream) streams;
    ARRAY(struct record_shape) shapes;
    ARRAY(struct driver_function) functions;
    ARRAY(struct trace_graph) graphs;
    ARRAY(struct context_node) contexts;
    ARRAY(struct counted_launch) counted; /* by start */
    struct pc_samples pc;
    ARRAY(struct trace_note) notes;
    ARRAY(const char *) problems; /* the parts of files that could not be read */
    ARRAY(struct absence) absent;
    ceilings_list ceilings;           /* those in the recording */
    ARRAY(const char *) bad_ceilings; /* why the others could not be read */
    uint64_t lost[LOST_HOST_EVENTS + 1];
    uint64_t unknown_records; /* of types that a later version added */
    bool complete;
    struct intern texts;
    struct trace_index *index; /* for cursors */
};

struct trace_options {
    bool keep_args; /* shows the arguments that older versions recorded without being asked to */
    /* Cursors then give only this part of the run, with a wide margin, and the ranges and
     * allocations that reach into it. They count from the trace's start; a `to_ns` of 0 is its end.
     */
    int64_t from_ns;
    int64_t to_ns;
};

int trace_open(struct trace *trace, const char *path, const struct trace_options *options,
               struct error *error);
/* Fails if a cursor has missed events, because a file was cut short or failed after trace_open. */
int trace_check_reads(const struct trace *trace, struct error *error);
void trace_release(struct trace *trace);

/* What was asked of any of its processes. */
static inline uint32_t trace_modes(const struct trace *trace)
{
    uint32_t modes = 0;
    ARRAY_EACH (process, trace->processes)
        modes |= process->info.modes;
    return modes;
}

#endif
