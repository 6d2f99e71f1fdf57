/* carried.h - which matches a run has carried over, in a file that it read and wrote again. */
#pragma once

#include "reading/criteria.h"

/* Has the measurement pass over them. Fails, with the remedy, if it is unclear which they are and
 * the value depends on that. */
int carried_find(struct measurement *measurement, const struct result_text *file,
                 struct error *err);
/* For a pattern of `expect`, in a cumulative file. Fails, with the remedy, if all its matches may
 * be earlier runs': there are no more than before, and text has been added after the last. */
int carried_check(struct pattern *pattern, const struct result_text *file, struct error *err);
