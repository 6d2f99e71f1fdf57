/* unsure.h - read a file of which it is not known where the run's part starts. */
#pragma once

#include "reading/criteria.h"

/* Fails, with the remedy, unless the metric has the same values wherever that is. */
int unsure_check(const struct metric *metric, const struct result_text *file, struct error *err);
