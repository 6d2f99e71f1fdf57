/* Reads the first match of a pattern, as a metric with this unit would. */
#pragma once

#include "unit.h"

#include "campaign/text.h"
#include "reading/quantity.h"

#include <math.h>

struct attempt {
    bool has_matched, is_read;
    struct quantity quantity;
    struct error err;
};

static inline struct attempt attempt(const char *text, const char *source, const char *unit)
{
    struct attempt made = {0};
    struct pattern *pattern = pattern_compile(source, &made.err);
    if (!pattern)
        fail_msg("%s", made.err.message);
    AUTO_ARENA struct arena arena = {0};
    struct pattern_match all = {text, strlen(text)};
    struct pattern_match match;
    made.has_matched = pattern_next(pattern, text, all.length, &(size_t){0}, &match, &made.err) > 0;
    made.is_read =
        made.has_matched &&
        quantity_read(quantity_reader_new(&arena, source, NULL, unit), all, match,
                      pattern_capture(pattern, GROUP_UNIT), &made.quantity, &made.err) == 0;
    pattern_destroy(pattern);
    return made;
}

static inline bool is_close(double value, double expected)
{
    return fabs(value - expected) <= 1e-12 * fabs(expected);
}
