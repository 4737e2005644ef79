/* Finds the samples that show work which is not in the trace. */
#include <math.h>

#include "base/units.h"
#include "trace/settle/insert.h"
#include "trace/settle/step.h"

/* The sampler's clock is at most this far from the trace's. */
static const int64_t CLOCK_SLACK_NS = 64 * NS_PER_US;
/* Less than this share of the DRAM roof is background traffic. */
static const double BUSY_SHARE = 0.02;
/* The share of a sample that must be beyond what the traced work in it could have moved. */
static const double EXCESS_SHARE = 0.3;
/* Where children are expected, this share shows that they ran on into the start of a sample. */
static const double CHILDREN_EXCESS_SHARE = 0.05;

/* A time in which a GPU had traced work. */
struct busy_span {
    struct span span;
    int64_t total_ns; /* of it and all before it */
};

/* A sample that waits for the operations around it to be seen. */
struct open_sample {
    struct span span;
    double dram_ns; /* the least time in which DRAM can move its bytes */
    bool is_active;
};

struct gpu {
    double bytes_per_ns; /* the most that DRAM can move */
    bool is_watched;     /* it has both samples and operations */
    int64_t busy_until_ns;
    int64_t busy_ns;
    ARRAY(struct busy_span) busy; /* the recent ones */
    size_t next_busy;             /* where the last search ended */
    ARRAY(struct open_sample) samples;
    int64_t untraced_until_ns;
};

struct untraced {
    ARRAY(struct gpu) gpus; /* as the devices */
    event_list found;
    bool expects_children;
    int64_t seen_ns;  /* what the last batch that was taken reaches */
    int64_t given_ns; /* and the last that was given */
};

static void *open_untraced(const struct trace *trace)
{
    struct untraced *untraced = xcalloc(1, sizeof *untraced);
    ARRAY_EACH (device, trace->devices) {
        struct figure roof = ceiling_theoretical(&device->info, CEILING_DRAM_READ);
        ARRAY_PUSH(untraced->gpus)->bytes_per_ns = figure_value(roof) / NS_PER_S;
    }
    ARRAY_EACH (stream, trace->streams)
        untraced->gpus.at[stream->device].is_watched =
            trace->devices.at[stream->device].sample_count > 0;
    return untraced;
}

static void *open_children(const struct trace *trace)
{
    struct untraced *untraced = open_untraced(trace);
    untraced->expects_children = true;
    return untraced;
}

static void take_op(struct gpu *gpu, const struct gpu_op *op)
{
    struct span span = {op->start_ns > gpu->busy_until_ns ? op->start_ns : gpu->busy_until_ns,
                        op_end_ns(op)};
    if (!gpu->is_watched || span.end_ns <= span.start_ns)
        return;
    gpu->busy_until_ns = span.end_ns;
    gpu->busy_ns += span.end_ns - span.start_ns;
    *ARRAY_PUSH(gpu->busy) = (struct busy_span){span, gpu->busy_ns};
}

static void take_sample(struct gpu *gpu, const struct record_sample *sample)
{
    if (!gpu->is_watched || sample->merged)
        return;
    const uint64_t *values = sample->values;
    double dram_bytes =
        (double)values[SAMPLE_DRAM_READ_BYTES] + (double)values[SAMPLE_DRAM_WRITE_BYTES];
    double l2_bytes = (double)values[SAMPLE_L2_BYTES];
    double arithmetic = (double)values[SAMPLE_FMA_INSTRUCTIONS] +
                        (double)values[SAMPLE_FP64_CYCLES] + (double)values[SAMPLE_TENSOR_CYCLES];
    double background = BUSY_SHARE * (double)sample->duration_ns;
    *ARRAY_PUSH(gpu->samples) = (struct open_sample){
        .span = {sample->start_ns, sample->start_ns + sample->duration_ns},
        .dram_ns = dram_bytes / gpu->bytes_per_ns,
        .is_active =
            fmax(dram_bytes, l2_bytes) / gpu->bytes_per_ns > background || arithmetic > background,
    };
}

/* Moves `next_busy` to the first span that ends after the time. */
static void seek_busy(struct gpu *gpu, int64_t time_ns)
{
    size_t next = gpu->next_busy;
    while (next > 0 && gpu->busy.at[next - 1].span.end_ns > time_ns)
        next--;
    while (next < gpu->busy.count && gpu->busy.at[next].span.end_ns <= time_ns)
        next++;
    gpu->next_busy = next;
}

static int64_t busy_ns_until(struct gpu *gpu, int64_t time_ns)
{
    seek_busy(gpu, time_ns);
    if (gpu->next_busy == gpu->busy.count)
        return gpu->busy_ns;
    const struct busy_span *busy = &gpu->busy.at[gpu->next_busy];
    int64_t from_ns = busy->span.start_ns > time_ns ? busy->span.start_ns : time_ns;
    return busy->total_ns - (busy->span.end_ns - from_ns);
}

/* For how long, from its start, the sample shows untraced work. Any part of it that is after
 * `seen_ns` may turn out to be traced, and counts as that. */
static int64_t find_untraced_ns(const struct untraced *untraced, struct gpu *gpu,
                                const struct open_sample *sample)
{
    int64_t end_ns = sample->span.end_ns + CLOCK_SLACK_NS;
    int64_t unseen_ns = end_ns > untraced->seen_ns ? end_ns - untraced->seen_ns : 0;
    int64_t before_ns = busy_ns_until(gpu, sample->span.start_ns - CLOCK_SLACK_NS);
    int64_t traced_ns = busy_ns_until(gpu, end_ns - unseen_ns) - before_ns + unseen_ns;
    int64_t duration_ns = sample->span.end_ns - sample->span.start_ns;
    if (traced_ns <= 0)
        return sample->is_active ? duration_ns : 0;
    double excess_ns = sample->dram_ns - (double)traced_ns;
    if (excess_ns > EXCESS_SHARE * (double)duration_ns)
        return duration_ns;
    if (untraced->expects_children && excess_ns > CHILDREN_EXCESS_SHARE * (double)duration_ns)
        return llround(fmin(sample->dram_ns, (double)duration_ns));
    return 0;
}

/* It continues the GPU's last span if that is near. */
static void add_span(struct untraced *untraced, struct gpu *gpu, struct span span)
{
    if (span.start_ns - gpu->untraced_until_ns <= CLOCK_SLACK_NS)
        span.start_ns = gpu->untraced_until_ns;
    if (span.start_ns < untraced->given_ns)
        span.start_ns = untraced->given_ns;
    if (span.end_ns <= span.start_ns)
        return;
    gpu->untraced_until_ns = span.end_ns;
    uint32_t device = (uint32_t)(gpu - untraced->gpus.at);
    event_list *found = &untraced->found;
    struct untraced_event *last = found->count ? &found->at[found->count - 1].untraced : NULL;
    if (last && last->device == device && last->span.end_ns == span.start_ns)
        last->span.end_ns = span.end_ns;
    else
        *ARRAY_PUSH(*found) = (struct event){.untraced = {span, device}, .kind = EVENT_UNTRACED};
}

/* Judges the samples whose operations have all been seen, and any that start by `due_ns`. */
static void judge_samples(struct untraced *untraced, struct gpu *gpu, int64_t due_ns)
{
    size_t judged = 0;
    ARRAY_EACH (sample, gpu->samples) {
        if (sample->span.end_ns + CLOCK_SLACK_NS > untraced->seen_ns &&
            sample->span.start_ns > due_ns)
            break;
        int64_t start_ns = sample->span.start_ns;
        int64_t length_ns = find_untraced_ns(untraced, gpu, sample);
        if (length_ns > 0)
            add_span(untraced, gpu, (struct span){start_ns, start_ns + length_ns});
        judged++;
    }
    ARRAY_DROP_FIRST(gpu->samples, judged);
}

/* Returns the earliest time that a sample which is still to be judged can touch. */
static int64_t forget_the_past(struct gpu *gpu, int64_t seen_ns)
{
    int64_t from_ns = gpu->samples.count ? gpu->samples.at[0].span.start_ns : seen_ns;
    seek_busy(gpu, from_ns - CLOCK_SLACK_NS);
    ARRAY_DROP_FIRST(gpu->busy, gpu->next_busy);
    gpu->next_busy = 0;
    return from_ns - CLOCK_SLACK_NS;
}

static int64_t take_batch(void *state, struct event_batch *batch, int64_t reach_ns)
{
    struct untraced *untraced = state;
    ARRAY_EACH (event, batch->events) {
        if (event->kind == EVENT_OP)
            take_op(&untraced->gpus.at[event->op.device], &event->op);
        else if (event->kind == EVENT_SAMPLE)
            take_sample(&untraced->gpus.at[event->sample.device], event->sample.sample);
    }
    untraced->seen_ns = reach_ns;
    int64_t undecided_ns = END_OF_TIME;
    ARRAY_EACH (gpu, untraced->gpus) {
        judge_samples(untraced, gpu, untraced->given_ns);
        int64_t from_ns = forget_the_past(gpu, reach_ns);
        if (from_ns < undecided_ns && reach_ns != END_OF_TIME)
            undecided_ns = from_ns;
    }
    return undecided_ns;
}

static void give_batch(void *state, struct event_batch *batch, int64_t reach_ns)
{
    struct untraced *untraced = state;
    ARRAY_EACH (gpu, untraced->gpus)
        judge_samples(untraced, gpu, reach_ns);
    insert_events(batch, &untraced->found, reach_ns);
    untraced->given_ns = reach_ns;
}

static void close_untraced(void *state)
{
    struct untraced *untraced = state;
    ARRAY_EACH (gpu, untraced->gpus) {
        ARRAY_RELEASE(gpu->busy);
        ARRAY_RELEASE(gpu->samples);
    }
    ARRAY_RELEASE(untraced->gpus);
    ARRAY_RELEASE(untraced->found);
    free(untraced);
}

const struct step untraced_step = {open_untraced, take_batch, give_batch, close_untraced};
const struct step untraced_children_step = {open_children, take_batch, give_batch, close_untraced};
