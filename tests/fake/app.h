/* standin-app: a program for the stand-in driver that does what its arguments say, in order:
 *
 *     standin-app gpu 0 work 50 1e8 0 push step launch copy_kernel 100 pop sync
 *
 * A step is one table row, in app.c or one of the files beside it whose names begin with app_. */
#ifndef CUROOF_TESTS_APP_H
#define CUROOF_TESTS_APP_H

#include <stdlib.h>

struct step {
    const char *name;
    int operands;
    void (*run)(char **operands);
};

/* Each ends with a NULL name. */
extern const struct step cuda_steps[];
extern const struct step graph_steps[];
extern const struct step nvtx_steps[];
extern const struct step library_steps[];
extern const struct step ending_steps[];

/* A CUfunction. A new name gets the work that was last described. */
struct CUfunc_st *find_kernel(const char *name);

static inline long number(const char *text)
{
    return (long)strtod(text, NULL);
}

#endif
