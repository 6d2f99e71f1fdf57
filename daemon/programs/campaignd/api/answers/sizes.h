/* sizes.h - a configuration's size as it ran, which a launcher of the user's own decides. */
#pragma once

#include "store/campaigns.h"
#include "store/configurations.h"

/* NAN if it counts ranks, and their number is unknown. */
double sizes_scale(struct store *store, const struct campaign *campaign,
                   const struct configuration_row *row);
/* Gives an entry its `scale`, and corrects the planned numbers of ranks that it has. */
void sizes_describe(json_object *entry, struct store *store, const struct campaign *campaign,
                    const struct configuration_row *row);
