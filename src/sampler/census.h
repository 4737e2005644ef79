/* Counts the samplers of a host, whatever their job or user. */
#ifndef CUROOF_SAMPLER_CENSUS_H
#define CUROOF_SAMPLER_CENSUS_H

/* This process is counted from now until it ends. */
void census_join(void);
/* At least 1. */
int census_count(void);

#endif
