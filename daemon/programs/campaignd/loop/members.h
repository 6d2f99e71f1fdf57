/* members.h - a family's members are known only from the runs. Each becomes a metric in the
 * campaign's settings, with its family's traits, in the order in which the program prints them.
 * The unit of a metric that names none is learnt from the runs too. */
#pragma once

#include "campaign/table.h"
#include "model/run.h"
#include "store/campaigns.h"

/* Starts with its campaign, and lasts only as long as nothing else changes that one's metrics. */
struct members {
    struct campaign *campaign;
    TABLE_OF(metric_places, struct metric_place) places;
    bool has_changed;
    struct metric_traits refused; /* the first that was past the limit */
};

#define AUTO_MEMBERS __attribute__((cleanup(members_clear)))
void members_clear(struct members *members);

/* Learns the new members among a run's values, and takes out those that are past the limit. */
void members_admit(struct members *members, struct named_number_list *values);
/* A metric without a unit, and its members, take the one that the runs show. Once two disagree it
 * has none. The run's values are converted to the first unit of their kind that was shown. */
void members_learn_units(struct members *members, struct run *run, struct arena *arena);
/* Stores the settings if they have changed, and warns of the limit. */
void members_save(const struct members *members, struct store *store);
