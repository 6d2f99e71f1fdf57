/* comparison.h - configurations beside their bases: in pairs, and over an experiment's history. */
#pragma once

#include "model/figures.h"
#include "model/settings.h"
#include "model/states.h"

#define CAMPAIGN_MARK(F)                                                                           \
    F(INT64, id, REQUIRED)                                                                         \
    F(TEXT, experiment, REQUIRED)                                                                  \
    F(ENUM(campaign_state), state, REQUIRED)                                                       \
    F(INT64, generation, REQUIRED)
RECORD(campaign_mark, CAMPAIGN_MARK, "The campaign that figures are of, as it stood.");

#define JUDGED_METRIC(F)                                                                           \
    F(TEXT, metric, REQUIRED)                                                                      \
    F(TEXT, unit, NULLABLE)                                                                        \
    F(ENUM(better), better, NULLABLE)

#define FIGURE(F)                                                                                  \
    F(INT, n, REQUIRED)                                                                            \
    F(NUMBER, median, NULLABLE)                                                                    \
    F(NUMBER, low, NULLABLE)                                                                       \
    F(NUMBER, high, NULLABLE)                                                                      \
    F(INT, failed, REQUIRED, "Runs that failed or timed out.")                                     \
    F(LIST(warning), warnings, REQUIRED, "Those that weaken this figure.")
RECORD(figure, FIGURE);

#define NAMED_FIGURE(F)                                                                            \
    F(TEXT, name, REQUIRED)                                                                        \
    F(INLINE(figure), figure, REQUIRED)
RECORD(named_figure, NAMED_FIGURE, "Null in a pair that lacks this side.");

#define DIFFERENCE(F)                                                                              \
    F(TEXT, what, REQUIRED,                                                                        \
      "Such as program hash, modules, nodes, command, hash of PATH, variable NAME or parameter "   \
      "NAME.")                                                                                     \
    F(TEXTS, base, REQUIRED)                                                                       \
    F(TEXTS, new, REQUIRED)
RECORD(difference, DIFFERENCE, "Lists what only each side has.");

#define CONTRAST(F)                                                                                \
    F(TEXT, reason, NULLABLE, "Why there is no verdict, or what it rests on.")                     \
    F(TEXT, remedy, OPTIONAL, "If the two are incomparable, the command that mends it.")           \
    F(RECORD(estimate), ratio, NULLABLE, "New over base, whichever way is better.")                \
    F(RECORD(estimate), difference, NULLABLE, "New less base, where a value is not above 0.")      \
    F(POINTER(allowance), offset, NULLABLE)
RECORD(contrast, CONTRAST);

#define COMPARED_PAIR(F)                                                                           \
    F(POINTER(named_figure), base, NULLABLE)                                                       \
    F(POINTER(named_figure), new, NULLABLE)                                                        \
    F(ENUM(verdict), verdict, REQUIRED)                                                            \
    F(INLINE(contrast), contrast, REQUIRED)                                                        \
    F(NUMBER, p, NULLABLE, "Of the ranks of this pair alone.")                                     \
    F(NUMBER, adjusted_p, NULLABLE,                                                                \
      "The one that decides. It allows for the other pairs and for allocations.")                  \
    F(LIST(difference), differences, REQUIRED)
RECORD(compared_pair, COMPARED_PAIR);

#define VERDICT_TOTAL(F)                                                                           \
    F(TEXT, verdict, REQUIRED)                                                                     \
    F(INT, count, REQUIRED)
RECORD(verdict_total, VERDICT_TOTAL, .bare = true);

#define COMPARISON_REPLY(F)                                                                        \
    F(RECORD(campaign_mark), base, REQUIRED)                                                       \
    F(RECORD(campaign_mark), new, REQUIRED)                                                        \
    JUDGED_METRIC(F)                                                                               \
    F(NUMBER, threshold, REQUIRED)                                                                 \
    F(NUMBER, alpha, REQUIRED, "A ratio's confidence is 1 - alpha.")                               \
    F(BOOL, sequential, REQUIRED)                                                                  \
    F(LIST(compared_pair), comparisons, REQUIRED, .streamed = true)                                \
    F(MAP(verdict_total), counts, REQUIRED, .names = verdict_names, .name_count = VERDICT_COUNT)   \
    F(BOOL, regression, REQUIRED,                                                                  \
      "One is slower, failing, missing, not-reproduced or incomparable.")                          \
    F(LIST(warning), warnings, REQUIRED)                                                           \
    F(TEXT, finding, REQUIRED)
RECORD(comparison_reply, COMPARISON_REPLY);

#define HISTORY_CAMPAIGN(F)                                                                        \
    F(INT64, id, REQUIRED)                                                                         \
    F(INT, revision, REQUIRED)                                                                     \
    F(ENUM(campaign_state), state, REQUIRED)                                                       \
    F(NUMBER, created, REQUIRED)                                                                   \
    F(TEXT, remedy, OPTIONAL, "If it is left out, the command that brings it in.")                 \
    F(TEXTS, tags, REQUIRED)                                                                       \
    F(LIST(warning), warnings, REQUIRED, "Those that weaken all its figures.")
RECORD(history_campaign, HISTORY_CAMPAIGN);

#define HISTORY_POINT(F)                                                                           \
    F(INT64, campaign, REQUIRED)                                                                   \
    F(INLINE(figure), figure, REQUIRED)                                                            \
    F(INT64, base, NULLABLE, "The campaign that ratio is the step from.")                          \
    F(INLINE(contrast), contrast, REQUIRED)                                                        \
    F(ENUM(verdict), change, NULLABLE, "Faster, slower or failing.")                               \
    F(LIST(difference), differences, NULLABLE, "Only of a change.")
RECORD(history_point, HISTORY_POINT);

#define CONFIGURATION_HISTORY(F)                                                                   \
    F(TEXT, name, REQUIRED)                                                                        \
    F(TEXT, key, REQUIRED)                                                                         \
    F(LIST(history_point), points, REQUIRED)                                                       \
    F(NUMBER, threshold, NULLABLE)
RECORD(configuration_history, CONFIGURATION_HISTORY);

#define HISTORY(F)                                                                                 \
    F(TEXT, experiment, REQUIRED)                                                                  \
    JUDGED_METRIC(F)                                                                               \
    F(LIST(history_campaign), campaigns, REQUIRED)                                                 \
    F(LIST(configuration_history), configurations, REQUIRED, .streamed = true)                     \
    NEXT_PAGE(F)                                                                                   \
    F(TEXT, finding, REQUIRED)
RECORD(history, HISTORY, "Campaigns and points are oldest first.");
