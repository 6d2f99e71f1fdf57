/* notation.c - chooses a unit and the number of decimals. It never changes a figure. */
#include "model/notation.h"

#include "campaign/text.h"

#include <math.h>
#include <stdio.h>

enum {
    SIGNIFICANT_DIGITS = 3,
    MOST_DECIMALS = 12,
    WIDEST_SPAN = 1000, /* beyond this ratio, a shared unit makes long rows of zeros */
};

/* Outside these, plain digits are hard to count. */
static const double SMALLEST_PLAIN = 1e-3;
static const double LARGEST_PLAIN = 1e7;

static const double ROUNDING = 1e-13;

static const struct multiple {
    const char *base;
    const char *unit;
    double divisor;
} multiples[] = {
    {"s", "ns", 1e-9},
    {"s", "us", 1e-6},
    {"s", "ms", 1e-3},
    {"s", "s", 1},
    {"B", "B", 1},
    {"B", "KiB", 0x1p10},
    {"B", "MiB", 0x1p20},
    {"B", "GiB", 0x1p30},
    {"B", "TiB", 0x1p40},
    {"B/s", "B/s", 1},
    {"B/s", "kB/s", 1e3},
    {"B/s", "MB/s", 1e6},
    {"B/s", "GB/s", 1e9},
    {"B/s", "TB/s", 1e12},
    {"bit/s", "bit/s", 1},
    {"bit/s", "kbit/s", 1e3},
    {"bit/s", "Mbit/s", 1e6},
    {"bit/s", "Gbit/s", 1e9},
    {"bit/s", "Tbit/s", 1e12},
    {"flop/s", "flop/s", 1},
    {"flop/s", "kflop/s", 1e3},
    {"flop/s", "Mflop/s", 1e6},
    {"flop/s", "Gflop/s", 1e9},
    {"flop/s", "Tflop/s", 1e12},
    {"flop/s", "Pflop/s", 1e15},
};

/* Of the magnitudes that are known and not 0; NAN if there is none. */
struct span {
    double smallest;
    double largest;
};

static struct span span_of(const struct estimate *estimates, size_t count)
{
    struct span span = {NAN, NAN};
    for (size_t i = 0; i < count; i++) {
        if (estimates[i].value == 0)
            continue;
        span.smallest = fmin(span.smallest, fabs(estimates[i].value));
        span.largest = fmax(span.largest, fabs(estimates[i].value));
    }
    return span;
}

static struct notation choose_unit(double size, const char *unit)
{
    struct notation notation = {.unit = unit ? unit : "", .divisor = 1};
    for (size_t i = 0; i < COUNT_OF(multiples); i++)
        if (string_equals(unit, multiples[i].base) && size >= multiples[i].divisor)
            notation = (struct notation){multiples[i].unit, .divisor = multiples[i].divisor};
    double scaled = size / notation.divisor;
    if (scaled < SMALLEST_PLAIN || scaled >= LARGEST_PLAIN) {
        notation.exponent = 3 * (int)fmax(floor(log10(scaled) / 3), -100);
        notation.divisor *= pow(10, notation.exponent);
    }
    return notation;
}

/* The fewest decimals, from `least`, whose last place is no coarser than `step`. */
static int decimals_to_resolve(double step, int least)
{
    /* The slack keeps 0.66 - 0.65, which is just below 0.01 in binary, at two decimals. */
    double needed = step > 0 ? ceil(-log10(step) - 1e-6) : 0;
    return (int)fmax(least, fmin(needed, MOST_DECIMALS));
}

static struct notation separate_ends(struct notation notation, const struct estimate *estimates,
                                     size_t count)
{
    for (size_t i = 0; i < count; i++) {
        double width = (estimates[i].high - estimates[i].low) / notation.divisor;
        /* Anything narrower is the rounding of a computation, and no interval. */
        if (width > ROUNDING * fabs(estimates[i].value) / notation.divisor)
            notation.decimals = decimals_to_resolve(width, notation.decimals);
    }
    return notation;
}

struct notation notation_for(const struct estimate *estimates, size_t count, const char *unit)
{
    struct span span = span_of(estimates, count);
    struct notation notation = choose_unit(span.largest, unit);
    double last_place = span.smallest / notation.divisor / pow(10, SIGNIFICANT_DIGITS - 1);
    notation.decimals = string_equals(notation.unit, "B") ? 0 : decimals_to_resolve(last_place, 0);
    if (span.largest > WIDEST_SPAN * span.smallest)
        notation.base = unit ? unit : "";
    return separate_ends(notation, estimates, count);
}

struct notation notation_for_runs(const struct estimate *values, size_t count, const char *unit)
{
    struct notation notation = notation_for(values, count, unit);
    notation.decimals += notation.decimals > 0 || string_equals(unit, "s");
    return notation;
}

struct notation notation_in(struct notation column, struct estimate row)
{
    return column.base ? notation_for(&row, 1, column.base) : column;
}

struct notation notation_for_ratios(const struct estimate *estimates, size_t count, double divisor,
                                    int decimals)
{
    double smallest = span_of(estimates, count).smallest / divisor;
    struct notation notation = {"", divisor,
                                .decimals = decimals_to_resolve(smallest / 10, decimals)};
    return separate_ends(notation, estimates, count);
}

struct label notation_digits(struct notation notation, double value)
{
    struct label label;
    double scaled = value / notation.divisor;
    int length = notation.exponent
                     ? snprintf(label.text, sizeof label.text, "%.*fe%d", notation.decimals, scaled,
                                notation.exponent)
                     : snprintf(label.text, sizeof label.text, "%.*f", notation.decimals, scaled);
    if (length >= (int)sizeof label.text)
        return format_number(scaled * pow(10, notation.exponent));
    return label;
}

char *notation_value(struct notation notation, double value)
{
    if (isnan(value))
        return xstrdup("");
    return xformat("%s%s%s", notation_digits(notation, value).text, *notation.unit ? " " : "",
                   notation.unit);
}

char *notation_interval(struct notation notation, struct estimate estimate)
{
    if (isnan(estimate.low) || isnan(estimate.high))
        return xstrdup("");
    return xformat("[%s, %s]", notation_digits(notation, estimate.low).text,
                   notation_digits(notation, estimate.high).text);
}

char *format_quantity(double value, const char *unit)
{
    struct estimate alone = {value, NAN, NAN};
    return notation_value(notation_for(&alone, 1, unit), value);
}

struct label format_percent(double fraction)
{
    struct label label;
    double percent = 100 * fraction;
    snprintf(label.text, sizeof label.text, fabs(percent) < 100 ? "%.3g%%" : "%.0f%%", percent);
    return label;
}

char *format_change(struct estimate ratio)
{
    return xformat(isnan(ratio.low) || isnan(ratio.high) ? "%+.1f%%" : "%+.1f%% [%+.1f, %+.1f]",
                   100 * (ratio.value - 1), 100 * (ratio.low - 1), 100 * (ratio.high - 1));
}

struct label rough_percent(double fraction)
{
    struct label label;
    double percent = fmin(100 * fraction, 1e9);
    snprintf(label.text, sizeof label.text, percent < 9.95 ? "%.2g%%" : "%.0f%%",
             percent < 0.001 ? 0 : percent);
    return label;
}

struct label rough_factor(double factor)
{
    struct label label;
    snprintf(label.text, sizeof label.text, "%.*g", factor < 999 ? 3 : 6,
             factor < 999 ? factor : round(factor));
    return label;
}

char *rough_quantity(double value, const char *unit)
{
    if (string_equals(unit, "s") && value > 0)
        return xstrdup(format_duration(value).text);
    if (string_equals(unit, "B") && value >= 0x1p20)
        return xformat("%s MiB", rough_factor(value / 0x1p20).text);
    return xformat("%.*g%s%s", fabs(value) < 9999 ? 4 : 6, value, unit ? " " : "",
                   unit ? unit : "");
}
