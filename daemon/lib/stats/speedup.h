/* speedup.h - ratios of medians, with intervals. */
#pragma once

#include "stats/summary.h"

/* b over a. No value unless both are positive; no interval unless all four ends are too. */
struct estimate estimate_ratio(struct estimate b, struct estimate a);
struct estimate estimate_times(struct estimate estimate, double factor);
/* What has overflowed is unknown, and so is the interval of an unknown value. */
struct estimate estimate_finite(struct estimate estimate);
/* Mean over maximum of the ranks' useful times. */
double load_balance(double total, double longest, size_t ranks);
/* The same value, with an interval that reaches `low` and `high` too; NAN asks for nothing. An
 * estimate without an interval stays so. */
struct estimate estimate_stretched(struct estimate estimate, double low, double high);
