/* goal.h - the question that decides a campaign's runs: see core/goals/goal.h. */
#pragma once

#include "model/rule.h"

enum goal_kind { GOAL_NONE, GOAL_COMPARE, GOAL_BEST, GOAL_KIND_COUNT };
ENUM_NAMES(goal_kind, GOAL_KIND_COUNT, NULL, "compare", "best");

#define GOAL_TERMS(F)                                                                              \
    F(ENUM(goal_kind), kind, OPTIONAL, .key = "goal")                                              \
    F(NUMBER, threshold, OPTIONAL, "The least difference that counts, as a fraction.")             \
    F(INT, challengers, OPTIONAL, "The comparisons in the whole campaign.")                        \
    F(BOOL, in_job, OPTIONAL, "One job holds all that are compared.", .key = "contest_in_job")     \
    F(BOOL, higher_is_better, OPTIONAL, "Of the primary metric; only in a job's plan.")            \
    F(INTEGERS, heats, OPTIONAL, "The settings' batches; only in a job's plan.")
RECORD(goal_terms, GOAL_TERMS);

#define ADDITION(F)                                                                                \
    F(TEXT, name, REQUIRED)                                                                        \
    F(TEXT, value, REQUIRED)
RECORD(addition, ADDITION, "A further value of a parameter, which grows the campaign.");

#define STAGE_RULE(F)                                                                              \
    F(INLINE(rule), rule, REQUIRED)                                                                \
    F(INT, configuration, REQUIRED)
RECORD(stage_rule, STAGE_RULE, "The new rule of a configuration in a goal's next stage.");
