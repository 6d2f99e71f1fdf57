/* carried.h - which matches a run has carried over, in a file that it read and wrote again. */
#pragma once

#include "reading/criteria.h"

/* Has the measurement pass over them. Fails, with the remedy, if it is unclear which they are and
 * the value depends on that. */
int carried_find(struct measurement *measurement, const struct result_text *file,
                 struct error *err);
