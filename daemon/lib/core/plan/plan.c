#include "core/plan/plan.h"

#include "core/definition/definition.h"
#include "core/definition/document.h"
#include "core/definition/schema.h"
#include "core/plan/baseline.h"
#include "core/plan/builds.h"
#include "core/plan/lint.h"
#include "core/plan/request.h"
#include "core/plan/series.h"
#include "core/plan/settings.h"
#include "core/plan/site_script.h"
#include "core/plan/spec.h"
#include "core/plan/strategy.h"

#include <stdlib.h>
#include <string.h>

const char *plan_scheduler(json_object *definition, const char *automatic, struct error *err)
{
    AUTO_JSON json_object *resolved = json_object_new_object();
    if (schema_resolve_into(resolved, &campaign_schema, definition, "version", NULL, err) < 0 ||
        schema_resolve_into(resolved, &campaign_schema, definition, "scheduler", NULL, err) < 0)
        return NULL;
    const char *chosen = field(definition, "hostfile") ? "local" : automatic;
    const char *const *choices = schema_member(&campaign_schema, "scheduler")->choices;
    for (size_t i = 1; choices[i]; i++)
        if (string_equals(choices[i], field_text(resolved, "scheduler")))
            chosen = choices[i];
    return string_equals(chosen, "slurm") && site_script_wanted(definition) ? "sbatch" : chosen;
}

static int check_variant(json_object *variant, json_object *seen, struct error *err)
{
    const char *name = field_text(variant, "name");
    if (!name)
        return document_fault(variant, err, "each variant needs a name, such as name: gcc");
    if (strpbrk(name, ",=\n"))
        return document_fault(variant, err,
                              "variants.name: '%.200s' will not do; leave out , and =", name);
    if (field(seen, name))
        return document_fault(variant, err, "two variants are named '%s'; rename one", name);
    put_bool(seen, name, true);
    return 0;
}

static int expand_variants(struct plan *plan, json_object *definition,
                           const struct surroundings *surroundings, struct error *err)
{
    json_object *variants = field(definition, "variants");
    size_t count = list_length(variants) ? list_length(variants) : 1;
    struct sweep_totals totals = {0};
    size_t points = 0;
    AUTO_JSON json_object *seen = json_object_new_object();
    plan->sweeps = xcalloc(count, sizeof *plan->sweeps);
    for (size_t i = 0; i < count; i++) {
        json_object *variant = list_item(variants, i);
        if (variant && check_variant(variant, seen, err) < 0)
            return -1;
        AUTO_JSON json_object *merged = definition_with_variant(definition, variant);
        if (field(merged, "hostfile") && !string_equals(plan->scheduler, "local"))
            return document_fault(
                field(merged, "hostfile"), err,
                "hostfile: Slurm chooses the nodes itself; remove it, or set scheduler: local");
        if (site_script_adopt(plan, merged, surroundings, err) < 0 ||
            sweep_expand(&plan->sweeps[plan->sweep_count++], merged, surroundings, &totals, err) <
                0)
            return -1;
        points += plan->sweeps[i].count;
    }
    if (points == 0)
        return document_fault(
            field(plan->sweeps[0].definition, "exclude"), err,
            "exclude removes every configuration; it should be true only for those to leave out");
    if (points > MOST_CONFIGURATIONS)
        return document_fault(
            field(plan->sweeps[0].definition, "parameters"), err,
            "%zu configurations are more than the limit of %d; split the campaign", points,
            MOST_CONFIGURATIONS);
    plan->configurations = xcalloc(points, sizeof *plan->configurations);
    return 0;
}

static const char *automatic_launcher(const struct plan *plan)
{
    for (size_t i = 0; i < plan->sweep_count; i++)
        if (plan->sweeps[i].has_ranks)
            return string_equals(plan->scheduler, "local") ? "mpirun" : "srun";
    return "none";
}

static int build_configurations(struct plan *plan, struct error *err)
{
    const char *launcher = automatic_launcher(plan);
    AUTO_JSON json_object *keys = json_object_new_object();
    AUTO_JSON json_object *builds = json_object_new_object();
    int64_t runs = 0;
    size_t bytes = 0;
    for (const struct sweep *sweep = plan->sweeps; sweep < plan->sweeps + plan->sweep_count;
         sweep++) {
        for (size_t i = 0; i < sweep->count; i++) {
            struct configuration *configuration = &plan->configurations[plan->count++];
            *configuration = (struct configuration){.sweep = sweep, .point = &sweep->points[i]};
            if (builds_assign(plan, configuration, builds, err) < 0 ||
                spec_build(plan, configuration, launcher, err) < 0 ||
                request_build(plan, configuration, err) < 0 ||
                sweep_weigh(sweep, configuration->spec, &bytes, err) < 0)
                return -1;
            const char *key = field_text(configuration->spec, "key");
            if (field(keys, key))
                return document_fault(field(sweep->definition, "parameters"), err,
                                      "parameters: %s comes twice; remove the repeated value",
                                      configuration->point->name);
            put_bool(keys, key, true);
            runs += configuration->rule.runs;
            if (runs > MOST_RUNS)
                return document_fault(
                    field(sweep->definition, "repetitions"), err,
                    "repetitions: the campaign would have more than %d runs; split it", MOST_RUNS);
        }
    }
    return 0;
}

int plan_build(struct plan *plan, json_object *definition, const struct surroundings *surroundings,
               struct error *err)
{
    plan->settings = json_object_new_object();
    if (settings_read(plan, definition, err) < 0 || strategy_read(plan, definition, err) < 0 ||
        expand_variants(plan, definition, surroundings, err) < 0 ||
        build_configurations(plan, err) < 0 || settings_list_metrics(plan, err) < 0 ||
        series_assign(plan, field(field(definition, "scaling"), "reference"), err) < 0 ||
        (plan->baseline && baseline_add(plan, err) < 0) ||
        strategy_apply(plan, definition, err) < 0)
        return -1;
    lint_plan(plan);
    return 0;
}

void plan_free(struct plan *plan)
{
    for (size_t i = 0; i < plan->count; i++) {
        json_object_put(plan->configurations[i].spec);
        json_object_put(plan->configurations[i].request);
    }
    free(plan->configurations);
    for (size_t i = 0; i < plan->sweep_count; i++)
        sweep_free(&plan->sweeps[i]);
    free(plan->sweeps);
    json_object_put(plan->settings);
    json_object_put(plan->warnings);
}

bool plan_has_warned(const struct plan *plan, const char *code)
{
    for (size_t i = 0; i < list_length(plan->warnings); i++)
        if (string_equals(field_text(list_item(plan->warnings, i), "code"), code))
            return true;
    return false;
}
