/* changes.h - what comparisons and histories find, in counts and in plain sentences. */
#pragma once

#include "campaign/text.h"
#include "model/comparison.h"

/* "12% slower" or "2.5 times faster", from a ratio of values; of a metric that is no time, "12%
 * worse". */
void tell_change(struct text *text, double ratio, bool better, const char *unit);

/* Gives `counts`, `regression` and `finding`, from the pairs. */
void comparison_conclude(struct arena *arena, struct comparison_reply *reply);
/* The caller frees the text. */
char *finding_of_history(const struct history *history);
