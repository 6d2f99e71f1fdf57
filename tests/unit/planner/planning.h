/* Plans whole campaign files for an imagined cluster: 4 nodes of 16 cores and 4 GPUs. */
#pragma once

#include "unit.h"

#include "confined/expression.h"
#include "core/definition/document.h"
#include "core/plan/plan.h"
#include "planner/intake.h"
#include "reading/computed.h"

#include <string.h>

static inline char *evaluate(void *context, const char *expression, struct named_text_list values,
                             bool *is_boolean, struct error *err)
{
    return evaluator_run(context, expression, values, is_boolean, err);
}

static inline int try_expressions(void *context, const struct spec *spec,
                                  const struct metric_definition **culprit, struct error *err)
{
    return computed_check(context, spec, culprit, err);
}

static inline int describe(void *context, const struct resource_request *where,
                           const char *hostfile, struct site *site, struct error *err)
{
    (void)context, (void)where, (void)hostfile, (void)err;
    *site = (struct site){"main",
                          .nodes = 4,
                          .cores_per_node = 16,
                          .cpus_per_node = 16,
                          .gpus_per_node = 4,
                          .max_time = 2 * 86400};
    return 0;
}

/* The text of the one file that exists, "in". */
static const char *only_file;

static inline const char *read_file(void *context, const char *path, struct error *err)
{
    (void)context;
    error_set(err, ERROR_INVALID, "no %s", path);
    return string_equals(path, "in") ? only_file : NULL;
}

typedef void (*shower)(struct text *text, const struct plan *plan,
                       const struct configuration *configuration);

/* What `show` says of each configuration, then the warnings' codes; or else the error. */
static inline char *answer_to(struct planner_question question, const char *source, shower show)
{
    question.submission.source = (struct bytes){source, strlen(source)};
    question.submission.file = "f";
    AUTO_ARENA struct arena arena = {0};
    struct error err;
    struct text text = {0};
    struct intake intake;
    struct evaluator evaluator = {0};
    struct surroundings surroundings = {&evaluator, evaluate,  try_expressions,
                                        describe,   read_file, .arena = &arena};
    struct plan plan = {&arena,
                        &intake.warnings,
                        &surroundings,
                        scheduler_find("slurm"),
                        .base = "/",
                        .directory = "/c",
                        .baseline = question.baseline,
                        .existing = question.keys,
                        .references = question.references};
    int outcome = intake_read(&question, &arena, &intake, &err);
    plan.implied = intake.implied;
    if (outcome < 0 || !plan_scheduler(intake.definition, plan.scheduler, &err) ||
        plan_build(&plan, intake.definition, &err) < 0) {
        text_append(&text, err.message);
    } else {
        FOR_EACH (configuration, plan.configurations) {
            text_append(&text, configuration > plan.configurations.items ? " " : "");
            show(&text, &plan, configuration);
        }
        FOR_EACH (warning, intake.warnings)
            text_printf(&text, " !%s", warning->code);
    }
    plan_free(&plan);
    json_object_put(intake.definition);
    if (evaluator.lua)
        confinement_close(evaluator.lua);
    return text_take(&text);
}

static inline char *outcome_of(const char *source, const char *override, shower show)
{
    struct planner_question question = BLANK(planner_question);
    question.submission.set = (struct texts){&override, .count = override != NULL};
    return answer_to(question, source, show);
}

struct example {
    const char *source, *expected, *override;
};

static inline void check(const struct example *examples, size_t count, shower show)
{
    for (size_t i = 0; i < count; i++) {
        AUTO_FREE char *outcome = outcome_of(examples[i].source, examples[i].override, show);
        assert_string_equal(outcome, examples[i].expected);
    }
}

static inline void show_name(struct text *text, const struct plan *plan,
                             const struct configuration *configuration)
{
    (void)plan;
    text_append(text, configuration->point->name);
}

/* The outcome must start with `place`, and hold `words`. */
static inline void check_fault(const char *source, const char *place, const char *words)
{
    AUTO_FREE char *outcome = outcome_of(source, NULL, show_name);
    if (!string_starts(outcome, place) || !strstr(outcome, words))
        fail_msg("%s\ngave: %s", source, outcome);
}
