/* caveats.h - the failures and warnings that go with a figure wherever it is shown or exported. */
#pragma once

#include "api/answers/reading.h"

/* Without the runs that the cluster cut short or made fail. */
struct outcomes outcomes_of(struct store *store, const struct campaign *campaign,
                            const struct configuration_row *row);

void warn_of_slow_nodes(struct arena *arena, struct warning_list *warnings,
                        struct slow_node_list slow);
/* The warnings that weaken every figure of the campaign. */
struct warning_list campaign_caveats(struct store *store, struct arena *arena,
                                     const struct campaign *campaign);
/* With the warnings that weaken it, its failures first. */
struct figure figure_of(struct store *store, struct arena *arena, const struct campaign *campaign,
                        const struct configuration_row *row, const struct reading *reading);
