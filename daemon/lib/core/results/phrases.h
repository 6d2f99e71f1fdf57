/* phrases.h - numbers as a sentence has them. */
#pragma once

#include "campaign/text.h"
#include "campaign/units.h"

/* "12%" or "1.5%" from a fraction. */
struct label phrase_percent(double fraction);
/* "3.2" or "118". */
struct label phrase_factor(double factor);
/* "12% slower" or "2.5 times faster", from a ratio of values; of a metric that is no time, "12%
 * worse". */
void phrase_change(struct text *text, double ratio, bool better, const char *unit);
/* "1.25 s", "18.4 MiB" or "3200 GFLOP/s". */
void phrase_quantity(struct text *text, double value, const char *unit);
const char *phrase_plural(size_t count);
