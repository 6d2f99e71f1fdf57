#include "core/decisions/extension.h"

#include "core/definition/schema.h"
#include "stats/allocations.h"
#include "stats/stopping.h"

#include <math.h>

static int read_count(json_object *body, const char *key, int least, int *count, struct error *err)
{
    int64_t value = field_int(body, key, 0);
    if (field(body, key) && (value < least || value > MOST_REPETITIONS))
        return error_set(err, ERROR_INVALID, "%s must be a whole number from %d to %d", key, least,
                         MOST_REPETITIONS);
    *count = (int)value;
    return 0;
}

int extension_read(json_object *body, struct extension *extension, struct error *err)
{
    *extension = (struct extension){0};
    if (read_count(body, "by", 1, &extension->by, err) < 0 ||
        read_count(body, "repetitions", 1, &extension->repetitions, err) < 0 ||
        read_count(body, "max", STOPPING_FIRST_LOOK, &extension->max, err) < 0)
        return -1;
    if (field(body, "precision")) {
        extension->precision = field_number(body, "precision");
        if (!(extension->precision > 0 && extension->precision < 1))
            return error_set(err, ERROR_INVALID, "precision must be a fraction between 0 and 1");
    }
    if (field(body, "core_hours")) {
        extension->core_hours = field_number(body, "core_hours");
        if (!(extension->core_hours > 0))
            return error_set(err, ERROR_INVALID, "core_hours must be a number above 0");
    }
    int ways = (extension->by > 0) + (extension->repetitions > 0) +
               (extension->precision > 0 || extension->max > 0);
    if (ways > 1 || (ways == 0 && !field(body, "core_hours")))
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
                            const struct progress *progress, enum standing standing)
{
    int planned =
        (standing_has_timings(standing) ? progress->done : progress_goal(progress, rule)) -
        rule.raced;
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
