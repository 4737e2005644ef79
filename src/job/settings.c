#include "job/settings.h"

#include <inttypes.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/units.h"

#define FIELD(member) .offset = offsetof(struct settings, member)

static const char *const counters_choices[] = {"off", "roofline", "full", NULL};
static const char *const graphs_choices[] = {"nodes", "whole", NULL};
static const char *const from_start_choices[] = {"on", "off", NULL};

const struct option_spec settings_options[] = {
    {"output", "where to record (default: PROGRAM.N.curoof)", "NAME.curoof", FIELD(output),
     .type = OPTION_TEXT, .letter = 'o', .variable = "CUROOF_OUTPUT"},
    {"counters",
     "count exact FLOPs and bytes instead of sampling; full adds coalescing, divergence, "
     "occupancy, bank conflicts and stalls",
     "full", FIELD(counters), .type = OPTION_CHOICE, .choices = counters_choices,
     .implied = "roofline", .variable = "CUROOF_COUNTERS"},
    {"replay", "collect all counters from one launch, by replaying it; implies --counters=full",
     FIELD(replay), .variable = "CUROOF_REPLAY"},
    {"kernel", "count only kernels whose name matches", "REGEX", FIELD(kernel), .type = OPTION_TEXT,
     .variable = "CUROOF_KERNEL"},
    {"exclude", "never count kernels whose name matches", "REGEX", FIELD(exclude),
     .type = OPTION_TEXT, .variable = "CUROOF_EXCLUDE"},
    {"range", "count only while an NVTX range of this name is open", "NAME", FIELD(range),
     .type = OPTION_TEXT, .variable = "CUROOF_RANGE"},
    {"skip", "start counting after N of the chosen launches", "N", FIELD(skip),
     .type = OPTION_INTEGER, .max = 1e15, .variable = "CUROOF_SKIP"},
    {"lines", "find the source lines at which kernels stall, in turns with the sampler",
     FIELD(lines), .variable = "CUROOF_LINES"},
    {"lines-period",
     "cycles between an SM's samples under --lines, as a power of two (default: 65536 on an H100)",
     "CYCLES", FIELD(lines_period), .type = OPTION_INTEGER, .min = 32, .max = 2147483648.0,
     .variable = "CUROOF_LINES_PERIOD"},
    {"no-sample", "do not sample the GPU's counters; with --lines, sample only lines",
     FIELD(no_sample), .variable = "CUROOF_NO_SAMPLE"},
    {"no-context", "do not record which line and operator launched each kernel", FIELD(no_context),
     .variable = "CUROOF_NO_CONTEXT"},
    {"interval",
     "time between samples (default: 173us, 311us in PyTorch, or more if the CPU is slow)", "TIME",
     FIELD(interval_ns), .type = OPTION_TIME, .min = 20 * NS_PER_US, .max = NS_PER_S,
     .variable = "CUROOF_INTERVAL"},
    {"graphs", "trace each node of a graph (the default), or only whole replays, which costs less",
     FIELD(graphs), .type = OPTION_CHOICE, .choices = graphs_choices, .variable = "CUROOF_GRAPHS"},
    {"unified-memory", "record migrations and page faults of managed memory", FIELD(unified_memory),
     .variable = "CUROOF_UNIFIED_MEMORY"},
    {"paused", "record nothing until 'curoof start'", FIELD(paused), .variable = "CUROOF_PAUSED"},
    {"profile-from-start", "if off, record nothing until the program calls cudaProfilerStart",
     FIELD(from_start), .type = OPTION_CHOICE, .choices = from_start_choices,
     .variable = "CUROOF_PROFILE_FROM_START"},
    {"delay", "start recording this long after the program starts", "TIME", FIELD(delay_ns),
     .type = OPTION_TIME, .variable = "CUROOF_DELAY"},
    {"duration", "stop recording after this long; the program keeps running", "TIME",
     FIELD(duration_ns), .type = OPTION_TIME, .min = 1, .variable = "CUROOF_DURATION"},
    {"max-size", "keep the recording near this size by deleting its oldest data", "SIZE",
     FIELD(max_bytes), .type = OPTION_SIZE, .min = 1e5, .max = 1e15, .variable = "CUROOF_MAX_SIZE"},
    {"no-children", "record only the program itself, not the processes that it starts",
     FIELD(no_children), .variable = "CUROOF_NO_CHILDREN"},
    {"keep-args", "record the program's arguments, which may hold secrets", FIELD(keep_args),
     .variable = "CUROOF_KEEP_ARGS"},
    {"quiet", "print only warnings and errors", FIELD(quiet), .letter = 'q',
     .variable = "CUROOF_QUIET"},
    {0},
};

static int check_pattern(const char *flag, const char *pattern, struct error *error)
{
    if (!pattern)
        return 0;
    regex_t compiled;
    int result = regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB);
    if (result == 0) {
        regfree(&compiled);
        return 0;
    }
    regerror(result, &compiled, error->text, sizeof error->text);
    return error_set(error, "%s: '%s' is not a regular expression: %s", flag, pattern, error->text);
}

int settings_check(struct settings *settings, struct error *error)
{
    if (settings->replay)
        settings->counters = COUNTERS_FULL;
    if (!settings->counters &&
        (settings->kernel || settings->exclude || settings->range || settings->skip))
        return error_set(error, "--kernel, --exclude, --range and --skip choose what to count: add "
                                "--counters, or filter later with 'curoof report'");
    if (settings->lines && settings->counters)
        return error_set(
            error, "--lines and --counters both need the GPU's counters: record once with each");
    if (settings->lines_period && !settings->lines)
        return error_set(error, "--lines-period says how often --lines samples: add --lines");
    if (settings->lines_period & (settings->lines_period - 1))
        return error_set(error, "--lines-period must be a power of two, such as 4096");
    if (settings->paused && settings->delay_ns)
        return error_set(error, "--paused and --delay both say when to start: give only one");
    if (check_pattern("--kernel", settings->kernel, error) != 0)
        return -1;
    return check_pattern("--exclude", settings->exclude, error);
}

/* NULL for a setting at its default. */
static const char *setting_text(const struct option_spec *option, const void *field,
                                char number[32])
{
    switch (option->type) {
    case OPTION_FLAG:
        return *(const bool *)field ? "1" : NULL;
    case OPTION_TEXT:
        return *(const char *const *)field;
    case OPTION_CHOICE:
        return *(const int *)field ? option->choices[*(const int *)field] : NULL;
    default:
        snprintf(number, 32, "%" PRId64 "%s", *(const int64_t *)field,
                 option->type == OPTION_TIME ? "ns" : "");
        return *(const int64_t *)field ? number : NULL;
    }
}

void settings_export(const struct settings *settings)
{
    for (const struct option_spec *option = settings_options; option->name; option++) {
        char number[32];
        const char *text = setting_text(option, (const char *)settings + option->offset, number);
        if (text)
            setenv(option->variable, text, 1);
        else
            unsetenv(option->variable);
    }
}
