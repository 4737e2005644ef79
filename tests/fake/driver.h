/* What the files of the stand-in driver share. */
#ifndef CUROOF_TESTS_DRIVER_H
#define CUROOF_TESTS_DRIVER_H

#include "tests/fake/standin.h"

struct call {
    CUpti_CallbackId id;
    CUpti_CallbackData data;
};

/* These reach CUPTI. */
void tell(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data);
struct call enter(CUpti_CallbackId id, const void *parameters, const char *symbol);
CUresult leave(struct call call);
CUresult leave_with(struct call call, CUresult result);
void submit(struct standin_work work, const struct call *call);

bool is_capturing(void);
/* Returns true if the work has become a node of the graph that this thread is capturing. */
bool capture(const struct standin_work *work);

#endif
