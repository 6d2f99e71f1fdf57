/* changes.h - where a configuration changed, over campaigns that each had allocations of their
 * own. Those differ by more than runs do, so a significant step is not yet a change. */
#pragma once

#include <stddef.h>

/* The least step that counts as a change, as a fraction. `ratios` are those of each campaign to the
 * one before it, and show what is usual. */
double changes_limit(const double *ratios, size_t count);
