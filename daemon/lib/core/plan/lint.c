/* lint.c - warn of what a definition allows but its author is unlikely to mean. */
#include "core/plan/steps.h"

#include "core/definition/ranges.h"
#include "stats/stopping.h"

static bool is_used(const struct plan *plan, const char *name)
{
    FOR_EACH (sweep, plan->sweeps)
        if (document_uses(sweep->definition, name) ||
            expression_reads(json_dump(sweep_node(sweep, "derive")), name))
            return true;
    FOR_EACH (configuration, plan->configurations) {
        FOR_EACH (metric, configuration->spec.metrics)
            if (metric->expression && expression_reads(metric->expression, name))
                return true;
        const struct stage *stage = configuration->spec.stage;
        for (size_t i = 0; stage && i < stage->templates.count; i++)
            if (text_uses(stage->templates.items[i].value, name))
                return true;
    }
    return false;
}

static void lint_unused(struct plan *plan, const char *name, const char *place)
{
    if (size_name(name) || FIND(*plan->warnings, "unused-parameter") || is_used(plan, name))
        return;
    struct strings sizes = {(char **)size_names, .count = SIZE_COUNT};
    const char *size = strings_nearest(&sizes, name);
    if (size)
        plan_warn(plan, "unused-parameter",
                  "%s: nothing uses the parameter '%s'; did you mean '%s'?", place, name, size);
    else
        plan_warn(plan, "unused-parameter",
                  "%s: nothing uses the parameter '%s', so it changes no run; write {{%s}} where "
                  "it belongs",
                  place, name, name);
}

static json_object *first_like_several(json_object *values)
{
    for (size_t i = 0; i < list_length(values); i++)
        if (document_is_bare(list_item(values, i)) && range_is_suggested(list_text(values, i)))
            return list_item(values, i);
    return NULL;
}

static void lint_single_value(struct plan *plan, const char *name, json_object *values)
{
    json_object *value = first_like_several(values);
    if (!value)
        return;
    const char *text = document_text(value);
    AUTO_FREE char *message = xformat(
        "%s: %s takes '%.200s' as one value; %s; if one is meant, quote it, as in [\"%.200s\"]",
        document_place(values), name, text, range_advice(text), text);
    /* Variants share the definition's parameters. */
    FOR_EACH (warning, *plan->warnings)
        if (string_equals(warning->message, message))
            return;
    plan_warn(plan, "one-value", "%s", message);
}

static void lint_sweep(struct plan *plan, const struct sweep *sweep)
{
    FOR_EACH (name, sweep->parameters) {
        lint_unused(plan, *name, document_place(field(sweep_node(sweep, "parameters"), *name)));
        lint_single_value(plan, *name, field(sweep_node(sweep, "parameters"), *name));
        if (document_uses(sweep_node(sweep, "parameters"), *name))
            plan_warn_once(plan, "literal-parameter",
                           "%s: {{%s}} is not filled in within a parameter's value; compute that "
                           "value under derive",
                           document_place(sweep_node(sweep, "parameters")), *name);
    }
    if (sweep_node(sweep, "build") && !document_uses(sweep->definition, "build_dir") &&
        plan->build_count > 1)
        plan_warn_once(
            plan, "shared-build",
            "%s: all builds come before the runs, so they overwrite each other unless each "
            "writes into {{build_dir}}",
            document_place(sweep_node(sweep, "build")));
    if (sweep_node(sweep, "slurm") && !plan->scheduler->allocates &&
        !sweep_node(sweep, "scheduler"))
        plan_warn_once(plan, "slurm-unused",
                       "%s: the campaign runs on this machine, without %s, so the slurm keys do "
                       "nothing; scheduler: %s would insist on it",
                       document_place(sweep_node(sweep, "slurm")), scheduler_first(true)->title,
                       scheduler_first(true)->name);
}

static void lint_configuration(struct plan *plan, const struct configuration *configuration)
{
    const struct sweep *sweep = configuration->sweep;
    const struct point *point = configuration->point;
    const struct spec *spec = &configuration->spec;
    const char *given = field_text(sweep_node(sweep, "environment"), "OMP_NUM_THREADS");
    const char *used = text_named(spec->environment, "OMP_NUM_THREADS");
    struct placeholders own = {.values = spec->values};
    AUTO_FREE char *asked =
        given ? placeholder_expand(given, TEXT_PLAIN, &own, &(struct error){0}) : NULL;
    if (given && !string_equals(used, given) && !string_equals(used, asked))
        plan_warn_once(
            plan, "threads-override",
            "%s: threads sets OMP_NUM_THREADS, so the value given here is not used; remove it",
            document_place(sweep_node(sweep, THREAD_VARIABLE)));
    if (spec->smt == SMT_USE && !point->placement.oversubscribe)
        plan_warn_once(plan, "hardware-threads",
                       "%s needs more than the %d cores of a node, so it shares cores between "
                       "hardware threads; expect lower efficiency",
                       point->name, point->placement.site.cores_per_node);
    if (configuration->rule.precision > 0 && configuration->rule.runs > STOPPING_LAST_LOOK)
        plan_warn_once(plan, "past-last-look",
                       "precision is last judged at %d runs, and more cannot narrow the interval; "
                       "lower repetitions.max, or use a fixed number",
                       STOPPING_LAST_LOOK);
    if (spec->launcher.kind == LAUNCHER_NONE && spec->ranks > 1 &&
        !FIND(*plan->warnings, "no-launcher") && !document_uses(sweep->definition, "ranks") &&
        !document_uses(sweep->definition, "nodes"))
        plan_warn(plan, "no-launcher",
                  "with launcher: none the command starts once, whatever the number of ranks; "
                  "pass it {{ranks}}, or choose a launcher");
}

void lint_plan(struct plan *plan)
{
    FOR_EACH (sweep, plan->sweeps)
        lint_sweep(plan, sweep);
    FOR_EACH (configuration, plan->configurations)
        lint_configuration(plan, configuration);
}
