/* updates.h - changes to a campaign's rows that several parts of the loop make, each within a
 * transaction. They give core/decisions what it needs from the store. */
#pragma once

#include "core/decisions/configuration.h"
#include "store/campaigns.h"
#include "store/configurations.h"

/* Takes the planner's pairs of lines (see model/plan.h), of which the first are of those that
 * exist. */
int add_configurations(struct store *store, int64_t campaign, const char *lines, struct error *err);

/* Decides the row's state, and does not save it. */
void judge_configuration(struct store *store, const struct campaign *campaign,
                         struct configuration_row *row);
void save_configuration(struct store *store, int64_t campaign, struct configuration_row *row);

/* The row gets no further profiled run. A `cause` that is not NULL becomes a warning. */
void give_up_profiles(struct store *store, int64_t campaign, struct configuration_row *row,
                      const char *cause);
/* The row gets no further run; if it has its timings, it loses only its profile. */
void give_up_configuration(struct store *store, int64_t campaign, struct configuration_row *row,
                           const char *cause, const char *output);

/* Makes the jobs' rows agree with the campaign's new state. */
void tell_jobs(struct store *store, struct campaign *campaign);
