/* An option is one table row. The same row parses a flag, reads a variable and prints help. */
#ifndef CUROOF_BASE_OPTIONS_H
#define CUROOF_BASE_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

enum option_type {
    OPTION_FLAG,    /* bool */
    OPTION_TEXT,    /* const char *, not copied */
    OPTION_LIST,    /* struct option_list; may be given many times */
    OPTION_CHOICE,  /* int: the index in `choices` */
    OPTION_INTEGER, /* int64_t */
    OPTION_NUMBER,  /* double; a trailing % is allowed and ignored */
    OPTION_TIME,    /* int64_t nanoseconds */
    OPTION_SIZE,    /* int64_t bytes */
};

enum {
    OPTION_LIST_MAX = 64
};

struct option_list {
    const char *at[OPTION_LIST_MAX];
    size_t count;
};

/* A table ends with a row whose name is NULL. */
struct option_spec {
    const char *name; /* without the dashes */
    const char *help;
    const char *value_name;     /* "FILE"; a choice shows its choices instead */
    const char *const *choices; /* ends with NULL; with `implied`, one is "off" */
    const char *implied;        /* makes the value optional: what a bare --name stands for */
    const char *variable;       /* the environment variable that also sets it */
    size_t offset;              /* of the value in the settings struct */
    double min;                 /* both bounds apply if max > min; else only a time's min */
    double max;
    enum option_type type;
    char letter;
};

/* Parses `text` into the option's field of `settings`. The error does not name the option. */
int option_set(const struct option_spec *option, void *settings, const char *text,
               struct error *error);
/* Applies every option of `table` whose variable is set and not empty. */
int options_from_environment(const struct option_spec *table, void *settings, struct error *error);

#endif
