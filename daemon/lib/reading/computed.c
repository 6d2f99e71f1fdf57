#include "reading/computed.h"

#include "campaign/text.h"
#include "core/definition/metric.h"
#include "core/syntax/unit.h"

#include <math.h>

/* A trial gives every metric this value, which few expressions divide by zero with. */
#define TRIAL_VALUE 1.2345

struct pending {
    const char *name;
    const struct metric_definition *metric;
    bool was_tried, is_done;
};

struct computation {
    struct arena arena;
    struct evaluator *evaluator;
    struct variables variables;
    LIST_OF(pending_list, struct pending) pending;
    bool is_trial; /* which notes only the faults that hold for any values */
};

static bool has_expressions(const struct spec *spec)
{
    FOR_EACH (metric, spec->metrics)
        if (metric->expression)
            return true;
    return false;
}

/* What the run lacks has the value `otherwise`. Expressions are unknown until computed. */
static void declare(struct computation *work, const struct spec *spec, double otherwise)
{
    struct named_number_list *numbers = &work->variables.numbers;
    work->variables.are_real = true;
    FOR_EACH (metric, built_in_metrics)
        if (!FIND(*numbers, metric->name))
            *APPEND(&work->arena, numbers) = (struct named_number){metric->name, otherwise};
    FOR_EACH (metric, spec->metrics) {
        const char *name = metric_is_family(metric, spec->values)
                               ? arena_format(&work->arena, "%s.", metric->name)
                               : metric->name;
        if (FIND(*numbers, name))
            continue;
        if (metric->expression)
            *APPEND(&work->arena, &work->pending) =
                (struct pending){metric->name, .metric = metric};
        else
            *APPEND(&work->arena, numbers) = (struct named_number){name, otherwise};
    }
}

/* What the last digits of its inputs are worth in the result. */
static double spread_of_ticks(struct computation *work, const char *expression, const bool *used,
                              struct named_number_list ticks, double value)
{
    double spread = 0;
    struct named_number_list numbers = work->variables.numbers;
    for (size_t i = 0; i < numbers.count; i++) {
        struct named_number input = numbers.items[i];
        double tick = used[i] ? number_named(ticks, input.name) : NAN;
        double moved = 0;
        numbers.items[i].value += tick;
        if (tick > 0 &&
            evaluator_number(work->evaluator, expression, &work->variables, &moved, IGNORED) == 0)
            spread += fabs(moved - value);
        numbers.items[i] = input;
    }
    return spread;
}

/* A metric without a unit is in the one that this run has printed, which the next may change. */
static int check_units(struct named_number_list numbers, const bool *used,
                       struct named_text_list units, struct error *err)
{
    for (size_t i = 0; units.count && i < numbers.count; i++) {
        const char *unit = used[i] ? text_named(units, numbers.items[i].name) : NULL;
        if (unit && unit_scale(unit) != 1)
            return error_set(err, ERROR_INVALID,
                             "%s is printed in %s, which may change from run to run; give that "
                             "metric the `unit` that the expression needs",
                             numbers.items[i].name, unit);
    }
    return 0;
}

static int compute(struct computation *work, const struct metric_definition *metric,
                   struct findings *findings, struct error *err)
{
    AUTO_FREE bool *used = xcalloc(work->variables.numbers.count, sizeof *used);
    struct variables noting = work->variables;
    noting.used = used;
    double value = NAN;
    int outcome = evaluator_number(work->evaluator, metric->expression, &noting, &value, err);
    if (outcome < 0 && work->evaluator->fault == FAULT_UNKNOWN_NAME)
        return -1;
    if (outcome == 0)
        outcome = check_units(work->variables.numbers, used, findings->units, err);
    if (outcome == 0) {
        double tick = isnan(metric->resolution)
                          ? spread_of_ticks(work, metric->expression, used, findings->ticks, value)
                          : metric->resolution;
        findings_set(findings, metric->name, value);
        if (tick > 0)
            set_number(findings->arena, &findings->ticks, metric->name, tick);
    }
    *APPEND(&work->arena, &work->variables.numbers) =
        (struct named_number){metric->name, outcome == 0 ? value : NAN};
    return outcome;
}

static void note_fault(const struct metric_definition *metric, const struct error *err,
                       struct findings *findings)
{
    *APPEND(findings->arena, &findings->misreadings) = (struct misreading){
        .kind = MISREAD_METRIC,
        .metric = metric,
        .source = metric->expression,
        .text.fd = -1,
        .cause = err->kind,
        .message = arena_format(findings->arena, "metric %s: %s", metric->name, err->message)};
}

/* Computes it, after the expressions that it turns out to need. Returns false if it waits for
 * itself. */
static bool settle(struct computation *work, struct pending *pending, struct findings *findings)
{
    if (pending->was_tried)
        return false;
    pending->was_tried = true;
    struct error err;
    while (compute(work, pending->metric, findings, &err) < 0) {
        enum expression_fault fault = work->evaluator->fault;
        struct pending *needed =
            fault == FAULT_UNKNOWN_NAME ? FIND(work->pending, work->evaluator->name) : NULL;
        if (needed && !needed->is_done) {
            if (settle(work, needed, findings))
                continue;
            return false;
        }
        if (!work->is_trial || fault != FAULT_OF_VALUES)
            note_fault(pending->metric, &err, findings);
        break;
    }
    return pending->is_done = true;
}

static void compute_all(struct computation *work, struct findings *findings)
{
    FOR_EACH (pending, work->pending)
        settle(work, pending, findings);
    struct error err;
    error_record(&err, ERROR_INVALID, "it needs its own value, or that of an expression that does");
    FOR_EACH (pending, work->pending)
        if (!pending->is_done)
            note_fault(pending->metric, &err, findings);
    arena_free(&work->arena);
}

void computed_add(struct evaluator *evaluator, const struct spec *spec, int ranks,
                  struct findings *findings)
{
    if (!has_expressions(spec))
        return;
    struct computation work = {.evaluator = evaluator};
    FOR_EACH (value, spec->values)
        *APPEND(&work.arena, &work.variables.values) = *value;
    if (ranks)
        set_text(&work.arena, &work.variables.values, "ranks",
                 arena_format(&work.arena, "%d", ranks));
    FOR_EACH (sample, findings->metrics)
        *APPEND(&work.arena, &work.variables.numbers) = *sample;
    declare(&work, spec, NAN);
    compute_all(&work, findings);
}

int computed_check(struct evaluator *evaluator, const struct spec *spec,
                   const struct metric_definition **culprit, struct error *err)
{
    if (!has_expressions(spec))
        return 0;
    AUTO_ARENA struct arena arena = {0};
    struct findings findings = {.arena = &arena};
    struct computation work = {
        .evaluator = evaluator, .variables.values = spec->values, .is_trial = true};
    declare(&work, spec, TRIAL_VALUE);
    compute_all(&work, &findings);
    if (!findings.misreadings.count)
        return 0;
    *culprit = findings.misreadings.items->metric;
    return error_set(err, ERROR_INVALID, "%s", findings.misreadings.items->message);
}
