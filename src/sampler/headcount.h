/* Counts the samplers of a host, whatever their job or user. */
#ifndef CUROOF_SAMPLER_HEADCOUNT_H
#define CUROOF_SAMPLER_HEADCOUNT_H

/* This process is counted from now until it ends. */
void headcount_join(void);
/* At least 1. */
int headcount_take(void);

#endif
