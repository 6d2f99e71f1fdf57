#include "core/plan/lint.h"

#include "core/definition/document.h"
#include "core/definition/placeholder.h"
#include "stats/stopping.h"

static bool is_used(const struct plan *plan, const char *name)
{
    for (size_t i = 0; i < plan->sweep_count; i++) {
        json_object *definition = plan->sweeps[i].definition;
        if (placeholder_used(definition, name) ||
            expression_reads(json_dump(field(definition, "derive")), name))
            return true;
    }
    for (size_t i = 0; i < plan->count; i++)
        if (placeholder_used(field(plan->configurations[i].spec, "stage"), name))
            return true;
    return false;
}

static void lint_unused(struct plan *plan, const char *name, json_object *node)
{
    if (size_name(name) || plan_has_warned(plan, "unused-parameter") || is_used(plan, name))
        return;
    AUTO_STRINGS struct strings sizes = {0};
    for (size_t i = 0; i < SIZE_COUNT; i++)
        strings_add(&sizes, size_names[i]);
    const char *size = strings_nearest(&sizes, name);
    if (size)
        warning_add(plan->warnings, "unused-parameter",
                    "%s: nothing uses the parameter '%s'; did you mean '%s'?", document_place(node),
                    name, size);
    else
        warning_add(plan->warnings, "unused-parameter",
                    "%s: nothing uses the parameter '%s', so it changes no run; write {{%s}} where "
                    "it belongs",
                    document_place(node), name, name);
}

static void lint_sweep(struct plan *plan, const struct sweep *sweep)
{
    json_object *parameters = field(sweep->definition, "parameters");
    for (size_t i = 0; i < sweep->parameters.count; i++) {
        const char *name = sweep->parameters.items[i];
        lint_unused(plan, name, field(parameters, name));
        if (placeholder_used(parameters, name) && !plan_has_warned(plan, "literal-parameter"))
            warning_add(plan->warnings, "literal-parameter",
                        "%s: {{%s}} is not filled in within a parameter's value; compute that "
                        "value under derive",
                        document_place(parameters), name);
    }
    json_object *build = field(sweep->definition, "build");
    if (build && !placeholder_used(sweep->definition, "build_dir") && plan->build_count > 1 &&
        !plan_has_warned(plan, "shared-build"))
        warning_add(plan->warnings, "shared-build",
                    "%s: all builds come before the runs, so they overwrite each other unless each "
                    "writes into {{build_dir}}",
                    document_place(build));
    json_object *slurm = field(sweep->definition, "slurm");
    if (slurm && string_equals(plan->scheduler, "local") &&
        !field(sweep->definition, "scheduler") && !plan_has_warned(plan, "slurm-unused"))
        warning_add(plan->warnings, "slurm-unused",
                    "%s: the campaign runs on this machine, without Slurm, so the slurm keys do "
                    "nothing; scheduler: slurm would insist on it",
                    document_place(slurm));
}

static void lint_configuration(struct plan *plan, const struct configuration *configuration)
{
    const struct point *point = configuration->point;
    json_object *variable =
        field(field(configuration->sweep->definition, "environment"), "OMP_NUM_THREADS");
    struct error ignored;
    AUTO_FREE char *asked = placeholder_expand(
        document_text(variable), TEXT_PLAIN, &(struct bindings){.values = point->values}, &ignored);
    const char *used = field_text(field(configuration->spec, "environment"), "OMP_NUM_THREADS");
    if (variable && !string_equals(used, document_text(variable)) && !string_equals(used, asked) &&
        !plan_has_warned(plan, "threads-override"))
        warning_add(
            plan->warnings, "threads-override",
            "%s: threads sets OMP_NUM_THREADS, so the value given here is not used; remove it",
            document_place(variable));
    if (string_equals(field_text(configuration->spec, "smt"), "use") &&
        !point->placement.oversubscribe && !plan_has_warned(plan, "hardware-threads"))
        warning_add(plan->warnings, "hardware-threads",
                    "%s needs more than the %d cores of a node, so it shares cores between "
                    "hardware threads; expect lower efficiency",
                    point->name, point->placement.site.cores_per_node);
    if (configuration->rule.precision > 0 && configuration->rule.runs > STOPPING_LAST_LOOK &&
        !plan_has_warned(plan, "past-last-look"))
        warning_add(plan->warnings, "past-last-look",
                    "precision is last judged at %d runs, and more cannot narrow the interval; "
                    "lower repetitions.max, or use a fixed number",
                    STOPPING_LAST_LOOK);
    if (string_equals(field_text(field(configuration->spec, "launcher"), "kind"), "none") &&
        point->sizes.ranks > 1 && !plan_has_warned(plan, "no-launcher") &&
        !placeholder_used(configuration->sweep->definition, "ranks") &&
        !placeholder_used(configuration->sweep->definition, "nodes"))
        warning_add(plan->warnings, "no-launcher",
                    "with launcher: none the command starts once, whatever the number of ranks; "
                    "pass it {{ranks}}, or choose a launcher");
}

void lint_plan(struct plan *plan)
{
    for (size_t i = 0; i < plan->sweep_count; i++)
        lint_sweep(plan, &plan->sweeps[i]);
    for (size_t i = 0; i < plan->count; i++)
        lint_configuration(plan, &plan->configurations[i]);
}
