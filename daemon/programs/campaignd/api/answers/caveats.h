/* caveats.h - the failures and warnings that go with a figure wherever it is shown or exported. */
#pragma once

#include "api/answers/reading.h"
#include "stats/failures.h"

/* Without the runs that the cluster cut short or made fail. */
struct outcomes outcomes_of(struct store *store, const struct campaign *campaign,
                            const struct configuration_row *row);

/* `slow` is from store_slow_nodes. */
void warn_of_slow_nodes(json_object *warnings, json_object *slow);
/* The warnings that weaken every figure of the campaign. */
json_object *campaign_caveats(struct store *store, const struct campaign *campaign);
/* Those that weaken one configuration's figure of this metric, its failures first. */
json_object *configuration_caveats(struct store *store, const struct campaign *campaign,
                                   const struct configuration_row *row,
                                   const struct reading *reading, const char *metric);
/* The reading's view, with `failed` and those `warnings`. */
json_object *reading_with_caveats(struct store *store, const struct campaign *campaign,
                                  const struct configuration_row *row,
                                  const struct reading *reading, const char *metric);
