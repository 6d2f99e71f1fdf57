/* allotment.h - how much time, and how much of a budget, the next job gets. */
#pragma once

#include "core/decisions/progress.h"

/* What the open configurations of one request still need. Starts as {0}. */
struct demand {
    int configurations;
    double round;   /* seconds for one run of each that has had one */
    double whole;   /* seconds for all that a job could be asked to do; NAN if that is not known */
    bool spread;    /* any of them is */
    int later_jobs; /* that a spread will need after this one, if the cost of a run is known */
};

struct need {
    struct progress progress;
    int quota; /* see progress_quota */
    int warmups;
    bool surprised; /* its last job ended without the result that was expected */
    bool profiles;  /* the job may get to its profiled runs, whose length is not known */
    bool spread;
    int later_jobs; /* that its spread needs after this one */
};

void demand_add(struct demand *demand, struct need need);

/* The time limit to ask for. A shorter job starts sooner, in a gap between larger ones. */
double allot_time(struct demand demand, double limit);

/* A scheduler's record of a job runs from before its agent starts until after it ends, in whole
 * seconds. */
#define JOB_OVERHEAD_SECONDS 2.0

struct budget_left {
    double core_seconds; /* neither spent nor promised to a job */
    int configurations;  /* that wait for a job */
    int running;         /* that have one */
};

/* The core-seconds that a job of this many cores may hold, overhead included; 0 if the budget
 * does not reach to a round. */
double allot_budget(struct demand demand, double cores, struct budget_left left);
