/* unsure.h - read a file of which it is not known where the run's part starts. */
#pragma once

#include "reading/criteria.h"

/* Fails, with the remedy, unless the metric has the same values wherever that is. */
int unsure_check(const struct metric *metric, const struct result_text *file, struct error *err);
/* Whether it takes only the last match. */
bool unsure_needs_no_start(const struct metric *metric);
/* `state` continues the file's name. Returns -1. */
int unsure_refuse(const struct result_text *file, const char *state, struct error *err);
