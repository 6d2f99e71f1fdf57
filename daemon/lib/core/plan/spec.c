#include "core/plan/spec.h"

#include "campaign/files.h"
#include "campaign/units.h"
#include "core/definition/document.h"
#include "core/definition/schema.h"
#include "core/plan/point.h"
#include "core/plan/profiling.h"
#include "core/syntax/selector.h"
#include "stats/stopping.h"

#include <math.h>
#include <string.h>

/* The keys that go into a spec as they resolve. */
static const char *const run_keys[] = {
    "command", "launcher",    "oversubscribe", "hostfile", "directory", "environment",
    "setup",   "before_each", "after_each",    "warmup",   "timeout",   "delay",
    "metrics", "expect",      "wrapper",       "unset",    "freeze",    "fingerprint",
    "build",   "description", "max_output",    "outputs",
};

/* Adds the key to `target`, typed, if the definition has it. */
static int resolve_key(const struct configuration *configuration, const char *key,
                       json_object *target, struct error *err)
{
    return schema_resolve_into(target, &campaign_schema, configuration->sweep->definition, key,
                               configuration->point->values, err);
}

/* A number only if it prints as it was typed: 010, 1e3 and 1.10 stay text. */
static json_object *parameter_value(const char *text)
{
    int64_t whole = 0;
    double number = 0;
    if (!parse_real(text, &number) || !string_equals(format_number(number).text, text) ||
        strchr(text, 'e') || string_equals(text, "-0"))
        return json_object_new_string(text);
    return parse_integer(text, &whole) ? json_object_new_int64(whole) : json_number(number);
}

static void describe_point(const struct plan *plan, struct configuration *configuration)
{
    const struct sweep *sweep = configuration->sweep;
    const struct point *point = configuration->point;
    json_object *spec = configuration->spec;
    AUTO_FREE char *key = configuration_key_json(sweep->variant, &sweep->parameters, point->values);
    put_text(spec, "name", point->name);
    put_text(spec, "key", key);
    put_text(spec, "variant", sweep->variant);
    json_object *parameters = put(spec, "parameters", json_object_new_object());
    for (size_t i = 0; i < sweep->parameters.count; i++) {
        const char *name = sweep->parameters.items[i];
        put(parameters, name, parameter_value(field_text(point->values, name)));
    }
    put(spec, "values", json_object_get(point->values));
    put_int(spec, "nodes", point->sizes.nodes);
    put_int(spec, "ranks", point->sizes.ranks);
    put_int(spec, "ranks_per_node", point->sizes.ranks_per_node);
    put_int(spec, "threads", point->sizes.threads);
    put_int(spec, "gpus_per_rank", point->sizes.gpus_per_rank);
    if (field(field(sweep->definition, "slurm"), "script"))
        put_bool(spec, "in_script", true);
    const struct site *site = &point->placement.site;
    if (site->cpus_per_node > site->cores_per_node) {
        bool fits =
            (int64_t)point->sizes.ranks_per_node * point->sizes.threads <= site->cores_per_node;
        put_text(spec, "smt", fits ? "avoid" : "use");
    }
    put_text(spec, "base", plan->base);
    put_from(spec, "primary", plan->settings);
}

static int settle_launcher(const struct plan *plan, struct configuration *configuration,
                           const char *automatic, struct error *err)
{
    json_object *node = field(configuration->sweep->definition, "launcher");
    json_object *given = field(configuration->spec, "launcher");
    const char *kind = field_text(given, "kind");
    AUTO_JSON json_object *launcher = json_object_new_object();
    if (is_text(given)) {
        /* A parameter may name the kind: `launcher: "{{how}}"`. */
        struct error ignored;
        const struct schema *kinds =
            schema_member(schema_member(&campaign_schema, "launcher"), "kind");
        json_object *named =
            schema_resolve(kinds, given, "launcher", configuration->point->values, &ignored);
        kind = document_text(put(launcher, "kind", named ? named : json_object_new_string("text")));
        if (!named)
            put(launcher, "text", json_object_get(given));
    }
    if (!kind || string_equals(kind, "auto"))
        kind = automatic;
    if (string_equals(kind, "srun") && string_equals(plan->scheduler, "local")) {
        document_fault(node, err,
                       "launcher: srun needs a Slurm job, but this campaign is local; use "
                       "mpirun, or scheduler: slurm");
        if (surroundings_lack(configuration->sweep->surroundings, err) < 0)
            return -1;
    }
    if (string_equals(kind, "none") && list_length(field(given, "args")))
        return document_fault(node, err,
                              "launcher.args has no launcher to go to; set launcher.kind, or give "
                              "ranks under parameters");
    if (is_map(given)) {
        json_object_object_foreach (given, key, value)
            put(launcher, key, json_object_get(value));
    }
    put_text(launcher, "kind", kind);
    put(configuration->spec, "launcher", json_object_get(launcher));
    return 0;
}

static void settle_threads(struct configuration *configuration)
{
    json_object *definition = configuration->sweep->definition;
    json_object *environment = ensure_map(configuration->spec, "environment");
    if (field(field(definition, "slurm"), "sets_threads"))
        return;
    if (!field(environment, "OMP_NUM_THREADS") || gives_size(definition, "threads"))
        put_text(environment, "OMP_NUM_THREADS",
                 format_number(configuration->point->sizes.threads).text);
}

static int check_run(const struct configuration *configuration, struct error *err)
{
    json_object *definition = configuration->sweep->definition;
    json_object *command = field(definition, "command");
    const char *program = document_text(is_list(command) ? list_item(command, 0) : command);
    if (!program[strspn(program, " \t\n")])
        return document_fault(command ? command : definition, err,
                              "command is missing; add a line such as: command: ./app input.dat");
    json_object *setup = field(definition, "setup");
    if (placeholder_used(setup, "repetition") || placeholder_used(setup, "run_dir"))
        return document_fault(
            setup, err,
            "setup runs once per job, so it has no {{repetition}} or {{run_dir}}; use before_each");
    if (field_number(configuration->spec, "timeout") == 0)
        return document_fault(field(definition, "timeout"), err,
                              "timeout: 0 would end every run; leave the key out for no limit");
    return 0;
}

static int read_rule(struct configuration *configuration, json_object *resolved, struct error *err)
{
    json_object *repetitions = field(resolved, "repetitions");
    if (repetitions && !is_map(repetitions)) {
        configuration->rule = (struct rule){.runs = json_object_get_int(repetitions)};
        return 0;
    }
    double precision = field_number(repetitions, "precision");
    configuration->rule =
        (struct rule){.runs = (int)field_int(repetitions, "max", DEFAULT_MAX_RUNS),
                      .precision = isnan(precision) ? DEFAULT_PRECISION : precision};
    if (configuration->rule.runs < STOPPING_FIRST_LOOK)
        return document_fault(field(configuration->sweep->definition, "repetitions"), err,
                              "repetitions.max: precision can only be judged from %d runs; raise "
                              "max, or write repetitions: %d",
                              STOPPING_FIRST_LOOK, configuration->rule.runs);
    return 0;
}

static bool is_inline(json_object *template)
{
    return strchr(document_text(template), '\n');
}

/* A template's own text is filled in for each run, so here a word stands in for it. */
static int resolve_stage(const struct configuration *configuration, struct error *err)
{
    json_object *stage = field(configuration->sweep->definition, "stage");
    if (!stage)
        return 0;
    AUTO_JSON json_object *part = json_object_new_object();
    json_object *templates = field(put(part, "stage", document_copy(stage)), "template");
    if (templates) {
        json_object_object_foreach (templates, name, template) {
            (void)name;
            if (is_inline(template))
                json_object_set_string(template, "text");
        }
    }
    return schema_resolve_into(configuration->spec, &campaign_schema, part, "stage",
                               configuration->point->values, err);
}

static int fill_templates(struct configuration *configuration, struct error *err)
{
    const struct surroundings *surroundings = configuration->sweep->surroundings;
    json_object *templates = field(field(configuration->spec, "stage"), "template");
    if (!templates)
        return 0;
    json_object *nodes = field(field(configuration->sweep->definition, "stage"), "template");
    json_object_object_foreach (templates, name, path) {
        struct bindings any_run = {configuration->point->values, "1", "run"};
        json_object *text =
            is_inline(field(nodes, name))
                ? field(nodes, name)
                : surroundings->read_file(surroundings->context, document_text(path), err);
        AUTO_FREE char *trial =
            text ? placeholder_expand_file(document_text(text), document_text(path), TEXT_PLAIN,
                                           &any_run, err)
                 : NULL;
        if (!trial) {
            error_prefix(err, "stage.template.%s, for %s", name, configuration->point->name);
            return document_blame(field(nodes, name), NULL, err);
        }
        put(templates, name, json_object_get(text));
    }
    return 0;
}

static void anchor_paths(const struct plan *plan, json_object *paths)
{
    for (size_t i = 0; i < list_length(paths); i++) {
        AUTO_FREE char *whole = path_join(plan->base, list_text(paths, i));
        json_object_array_put_idx(paths, i, json_object_new_string(whole));
    }
}

static void settle_files(const struct plan *plan, struct configuration *configuration)
{
    json_object *spec = configuration->spec;
    anchor_paths(plan, field(spec, "fingerprint"));
    anchor_paths(plan, field(spec, "freeze"));
    anchor_paths(plan, field(spec, "outputs"));
    if (configuration->build) {
        json_object *build = json_object_new_object();
        put_int(build, "id", configuration->build);
        put(build, "text", json_object_get(field(spec, "build")));
        put(spec, "build", build);
    }
}

int spec_build(struct plan *plan, struct configuration *configuration,
               const char *automatic_launcher, struct error *err)
{
    configuration->spec = json_object_new_object();
    describe_point(plan, configuration);
    for (size_t i = 0; i < COUNT_OF(run_keys); i++)
        if (resolve_key(configuration, run_keys[i], configuration->spec, err) < 0)
            return -1;
    if (resolve_stage(configuration, err) < 0)
        return -1;
    settle_threads(configuration);
    settle_files(plan, configuration);
    AUTO_JSON json_object *resolved = json_object_new_object();
    if (check_run(configuration, err) < 0 ||
        settle_launcher(plan, configuration, automatic_launcher, err) < 0 ||
        fill_templates(configuration, err) < 0 || profile_resolve(configuration, err) < 0 ||
        resolve_key(configuration, "repetitions", resolved, err) < 0)
        return -1;
    return read_rule(configuration, resolved, err);
}
