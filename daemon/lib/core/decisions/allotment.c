#include "core/decisions/allotment.h"

#include <math.h>

/* Runs vary, and a job keeps some of its time back. */
static const double safety_factor = 1.25;
/* For `setup` and the like. A job that this does not suffice for is followed by a whole one. */
static const double start_up_seconds = 120;
static const double shortest_useful_seconds = 1;

void demand_add(struct demand *demand, struct need need)
{
    double run = need.progress.longest;
    demand->configurations++;
    demand->spread |= need.spread;
    demand->round += run * (need.warmups + 1) * (need.surprised ? 2 : 1);
    bool foreseeable = need.progress.done && !need.surprised && !need.profiles;
    if (need.progress.done && need.later_jobs > demand->later_jobs)
        demand->later_jobs = need.later_jobs;
    demand->whole += foreseeable ? run * (need.warmups + need.quota - need.progress.done) : NAN;
}

double allot_time(struct demand demand, double limit)
{
    return fmin(limit, ceil((demand.whole * safety_factor + start_up_seconds) / 60) * 60);
}

double allot_budget(struct demand demand, double cores, struct budget_left left)
{
    double least =
        cores * (demand.round * safety_factor + shortest_useful_seconds + JOB_OVERHEAD_SECONDS);
    /* Under a spread, those that are running will come back for more. */
    int sharers = left.configurations + (demand.spread ? left.running : 0);
    double share = left.core_seconds * demand.configurations / sharers / (demand.later_jobs + 1);
    return least > left.core_seconds ? 0 : fmax(share, least);
}
