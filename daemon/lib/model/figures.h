/* figures.h - what samples say: of one metric of a configuration, and of two side by side. */
#pragma once

#include "model/common.h"

#define HISTOGRAM(F)                                                                               \
    F(NUMBER, from, REQUIRED)                                                                      \
    F(NUMBER, width, REQUIRED)                                                                     \
    F(INTEGERS, counts, REQUIRED)
RECORD(histogram, HISTOGRAM, "Equal values give one bin of width 0.");

#define BASIC_FIGURES(F)                                                                           \
    F(INT, n, REQUIRED, "Without excluded runs.")                                                  \
    F(NUMBER, median, REQUIRED)                                                                    \
    F(NUMBER, min, REQUIRED)                                                                       \
    F(NUMBER, max, REQUIRED)                                                                       \
    F(NUMBER, mean, REQUIRED)

#define TRIMMED_SUMMARY(F)                                                                         \
    BASIC_FIGURES(F)                                                                               \
    F(INTEGERS, left_out, REQUIRED, "Repetition numbers.")
RECORD(trimmed_summary, TRIMMED_SUMMARY, "With the key trim.");

enum diagnostic {
    DIAGNOSTIC_DRIFT,
    DIAGNOSTIC_DEPENDENCE,
    DIAGNOSTIC_WARM_UP,
    DIAGNOSTIC_TWO_MODES,
    DIAGNOSTIC_OUTLIER_GROUP,
    DIAGNOSTIC_COUNT
};
ENUM_NAMES(diagnostic, DIAGNOSTIC_COUNT, "drift", "dependence", "warm-up", "two-modes",
           "outlier-group");
#define ONE_DIAGNOSTIC(F) F(ENUM(diagnostic), value, REQUIRED)
RECORD(one_diagnostic, ONE_DIAGNOSTIC, .bare = true);

#define DISTRIBUTION(F)                                                                            \
    F(NUMBERS, deciles, REQUIRED, "For 10% to 100%.")                                              \
    F(RECORD(histogram), histogram, NULLABLE)                                                      \
    F(POINTER(trimmed_summary), trimmed, NULLABLE)                                                 \
    F(LIST(one_diagnostic), diagnostics, REQUIRED, "Each has a warning of that code.")             \
    F(NUMBER, drift, NULLABLE, "The change over the runs, as a signed fraction.")                  \
    F(BOOL, reliable, REQUIRED,                                                                    \
      "False if the runs drift or depend on each other by more than the interval can allow for.")
RECORD(distribution, DISTRIBUTION);

#define METRIC_SUMMARY(F)                                                                          \
    BASIC_FIGURES(F)                                                                               \
    F(NUMBER, low, NULLABLE)                                                                       \
    F(NUMBER, high, NULLABLE)                                                                      \
    F(NUMBER, stddev, NULLABLE)                                                                    \
    F(NUMBER, q1, NULLABLE)                                                                        \
    F(NUMBER, q3, NULLABLE)                                                                        \
    F(INTEGERS, outliers, REQUIRED, "Repetition numbers.")                                         \
    F(INLINE(distribution), distribution, OPTIONAL)
RECORD(metric_summary, METRIC_SUMMARY,
       "One metric of a configuration. The optional fields are those of the primary metric, and of "
       "the one asked for.");

#define NAMED_SUMMARY(F)                                                                           \
    F(TEXT, name, REQUIRED)                                                                        \
    F(POINTER(metric_summary), summary, NULLABLE, "Null without samples.")
RECORD(named_summary, NAMED_SUMMARY, .bare = true);

#define ALLOCATION(F)                                                                              \
    F(INT, job, REQUIRED)                                                                          \
    F(INT, n, REQUIRED)                                                                            \
    F(NUMBER, median, REQUIRED)
RECORD(allocation, ALLOCATION);

#define ALLOCATIONS_SUMMARY(F)                                                                     \
    F(NUMBER, variation, NULLABLE)                                                                 \
    F(BOOL, widened, REQUIRED)                                                                     \
    F(LIST(allocation), each, REQUIRED)
RECORD(allocations_summary, ALLOCATIONS_SUMMARY, "With several, for the primary metric.");

#define PRECISION(F)                                                                               \
    F(POSITIVE, target, NULLABLE)                                                                  \
    F(NUMBER, achieved, NULLABLE)                                                                  \
    F(MAYBE, reached, NULLABLE)
RECORD(precision, PRECISION, "With a fixed number of runs, target and reached are null.");

/* What the interval of a ratio says of allocations. */
enum ratio_scope {
    RATIO_NO_SCOPE,
    RATIO_SAME_ALLOCATIONS,  /* the sides were interleaved, so the offsets cancel */
    RATIO_ANY_ALLOCATIONS,   /* they were not, and it takes in what differs between allocations */
    RATIO_THESE_ALLOCATIONS, /* it leaves that out */
    RATIO_APART, /* they ran at different times, and it allows for an offset between those */
    RATIO_SCOPE_COUNT,
};
ENUM_NAMES(ratio_scope, RATIO_SCOPE_COUNT, NULL, "same-allocations", "any-allocations",
           "these-allocations", "apart");

/* Values alone give one of the first four. "Slower" is the worse direction of any metric. */
enum verdict {
    VERDICT_UNDECIDED,
    VERDICT_SAME,
    VERDICT_FASTER,
    VERDICT_SLOWER,
    VERDICT_FAILING,
    VERDICT_MISSING,
    VERDICT_NOT_REPRODUCED,
    VERDICT_INCOMPARABLE,
    VERDICT_ADDED,
    VERDICT_COUNT
};
ENUM_NAMES(verdict, VERDICT_COUNT, "undecided", "same", "faster", "slower", "failing", "missing",
           "not-reproduced", "incomparable", "added");

enum offset_source { OFFSET_NONE, OFFSET_ASSUMED, OFFSET_MEASURED, OFFSET_SOURCE_COUNT };
ENUM_NAMES(offset_source, OFFSET_SOURCE_COUNT, NULL, "assumed", "measured");

#define ALLOWANCE(F)                                                                               \
    F(ENUM(offset_source), source, REQUIRED)                                                       \
    F(NUMBER, deviation, REQUIRED, .key = "value")                                                 \
    F(NUMBER, load, OPTIONAL,                                                                      \
      "The change that other work on the machine may have made, as a signed fraction.")
RECORD(allowance, ALLOWANCE,
       "The standard deviation between allocations that a change allows for, as a fraction. Null "
       "where the sides were interleaved, the metric is exact, or nothing shows that their one "
       "host has changed.");

#define OUTCOMES(F)                                                                                \
    F(INT, ok, REQUIRED, "Successful timed runs, excluded ones too.")                              \
    F(INT, failed, REQUIRED, "Or timed out.")
RECORD(outcomes, OUTCOMES);

enum scaling_model { SCALING_AMDAHL, SCALING_LOGARITHMIC, SCALING_MODEL_COUNT };
ENUM_NAMES(scaling_model, SCALING_MODEL_COUNT, "amdahl", "logarithmic");

/* Neither a nor b is negative. The serial fraction is a / (a + b), of Amdahl's model alone. */
#define SCALING_FIT(F)                                                                             \
    F(ENUM(scaling_model), model, REQUIRED,                                                        \
      "1 / speed-up = a + b / scale; or 1 / efficiency = a + b log2(scale).")                      \
    F(NUMBER, a, NULLABLE)                                                                         \
    F(NUMBER, b, NULLABLE)                                                                         \
    F(NUMBER, error, NULLABLE, "The mean relative miss on a scale left out.")                      \
    F(RECORD(estimate), serial_fraction, NULLABLE)
RECORD(scaling_fit, SCALING_FIT);

#define SLOW_NODE(F)                                                                               \
    F(TEXT, node, REQUIRED)                                                                        \
    F(NUMBER, ratio, REQUIRED, "Above 1, whichever way is better.")                                \
    F(INT, runs, REQUIRED)                                                                         \
    F(NUMBER, p, REQUIRED)
RECORD(slow_node, SLOW_NODE);
