/* members.h - a family's members are known only from the runs. Each becomes a metric in the
 * campaign's settings, with its family's traits, in the order in which the program prints them. */
#pragma once

#include "campaign/table.h"
#include "store/campaigns.h"

/* Starts with its campaign, and lasts only as long as nothing else changes that one's metrics. */
struct members {
    struct campaign *campaign;
    TABLE_OF(metric_places, struct metric_place) places;
    bool has_grown;
    struct metric_traits refused; /* the first that was past the limit */
};

#define AUTO_MEMBERS __attribute__((cleanup(members_clear)))
void members_clear(struct members *members);

/* Learns the new members among a run's values, and takes out those that are past the limit. */
void members_admit(struct members *members, struct named_number_list *values);
/* Stores the settings if they have grown, and warns of the limit. */
void members_save(const struct members *members, struct store *store);
