#include "core/decisions/extension.h"

#include "core/definition/schema.h"
#include "stats/allocations.h"
#include "stats/stopping.h"

#include <math.h>

static int check_count(int *count, const char *key, int least, struct error *err)
{
    if (*count == INT_MIN)
        *count = 0;
    else if (*count < least || *count > MOST_REPETITIONS)
        return error_set(err, ERROR_INVALID, "%s must be a whole number from %d to %d", key, least,
                         MOST_REPETITIONS);
    return 0;
}

int extension_check(struct extension *extension, struct error *err)
{
    if (check_count(&extension->by, "by", 1, err) < 0 ||
        check_count(&extension->repetitions, "repetitions", 1, err) < 0 ||
        check_count(&extension->max, "max", STOPPING_FIRST_LOOK, err) < 0)
        return -1;
    if (extension->precision <= 0 || extension->precision >= 1)
        return error_set(err, ERROR_INVALID, "precision must be a fraction between 0 and 1");
    if (extension->core_hours <= 0)
        return error_set(err, ERROR_INVALID, "core_hours must be a number above 0");
    extension->precision = fmax(extension->precision, 0);
    extension->core_hours = fmax(extension->core_hours, 0);
    int ways = (extension->by > 0) + (extension->repetitions > 0) +
               (extension->precision > 0 || extension->max > 0);
    if (ways > 1 || (ways == 0 && extension->core_hours == 0))
        return error_set(err, ERROR_INVALID,
                         "say how far to extend in one way: by, or repetitions, or precision and "
                         "max; or raise the budget with core_hours");
    return 0;
}

static int larger(int a, int b)
{
    return a > b ? a : b;
}

struct rule extension_apply(struct extension extension, struct rule rule,
                            const struct progress *progress, enum progress_state state)
{
    int planned =
        (progress_has_timings(state) ? progress->done : progress_goal(progress, rule)) - rule.raced;
    if (extension.by || extension.repetitions > planned) {
        rule.runs = extension.by ? (int)fmin((double)planned + extension.by, MOST_REPETITIONS)
                                 : extension.repetitions;
        rule.precision = 0;
    } else if (extension.max || extension.precision > 0) {
        rule.runs = extension.max ? extension.max : larger(rule.runs, DEFAULT_MAX_RUNS);
        rule.runs = larger(rule.runs, progress->done - rule.raced);
        rule.precision = extension.precision > 0 ? extension.precision
                         : rule.precision > 0    ? rule.precision
                                                 : DEFAULT_PRECISION;
        /* A small spread stops short of a precision that only more allocations can give. */
        if (rule.spread && extension.precision > 0)
            rule.spread = larger(rule.spread, ENOUGH_ALLOCATIONS);
    }
    return rule;
}
