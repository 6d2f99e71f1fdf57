/* notation.h - figures in the units and digits that people read, for every program.
 * The page's common/notation.js is its twin: both must write tests/unit/notation-vectors.json. */
#pragma once

#include "campaign/units.h"
#include "model/common.h"

struct notation {
    const char *unit; /* lent; "" for none */
    double divisor;
    int exponent; /* written after the digits, unless 0 */
    int decimals;
    const char *base; /* the unit of the values, if they are too far apart to share a notation */
};

/* One notation for them all, with three significant digits or more, and enough to tell the ends
 * of each interval apart. "s" and "B" take prefixes; any other unit, or NULL, stays. */
struct notation notation_for(const struct estimate *estimates, size_t count, const char *unit);
/* The same with a digit more, since runs of a quiet program differ only in the fourth. */
struct notation notation_for_runs(const struct estimate *values, size_t count, const char *unit);
/* The same for ratios, written as multiples of `divisor` with `decimals` at least. */
struct notation notation_for_ratios(const struct estimate *estimates, size_t count, double divisor,
                                    int decimals);
/* For one row of a table: the column's notation, or its own if the column spans too much. */
struct notation notation_in(struct notation column, struct estimate row);

/* Without the unit. */
struct label notation_digits(struct notation notation, double value);
/* "1.25 ms" and "[1.21, 1.30]"; "" for what is not known. The caller frees them. */
char *notation_value(struct notation notation, double value);
char *notation_interval(struct notation notation, struct estimate estimate);

/* A value that stands alone. The caller frees it. */
char *format_quantity(double value, const char *unit);
/* "2%" from 0.02, with three significant digits at most. */
struct label format_percent(double fraction);
/* "+20.0% [+19.1, +21.3]" from a ratio. The caller frees it. */
char *format_change(struct estimate ratio);

/* A sentence does with fewer digits: "12%" or "1.5%"; "3.2" or "118"; "3m 20s" or "18.4 MiB". */
struct label rough_percent(double fraction);
struct label rough_factor(double factor);
char *rough_quantity(double value, const char *unit); /* the caller frees it */
