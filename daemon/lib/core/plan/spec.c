/* spec.c - resolve the definition for one configuration. */
#include "core/plan/steps.h"

#include "campaign/files.h"
#include "campaign/units.h"
#include "core/decisions/progress.h"
#include "core/profile/settings.h"
#include "stats/stopping.h"

#include <math.h>

/* A number only if it prints as it was typed: 010, 1e3 and 1.10 stay text. */
static struct parameter parameter_of(const char *name, const char *text)
{
    double number = 0;
    if (!parse_real(text, &number) || !string_equals(format_number(number).text, text) ||
        strchr(text, 'e') || string_equals(text, "-0"))
        return (struct parameter){name, NAN, text};
    return (struct parameter){name, number, NULL};
}

static void describe_point(const struct plan *plan, struct configuration *configuration)
{
    const struct sweep *sweep = configuration->sweep;
    const struct point *point = configuration->point;
    struct spec *spec = &configuration->spec;
    spec->name = point->name;
    spec->variant = sweep->variant;
    FOR_EACH (name, sweep->parameters)
        *APPEND(plan->arena, &spec->parameters) =
            parameter_of(*name, text_named(spec->values, *name));
    spec->nodes = point->sizes.nodes;
    spec->ranks = point->sizes.ranks;
    spec->ranks_per_node = point->sizes.ranks_per_node;
    spec->threads = point->sizes.threads;
    spec->gpus_per_rank = point->sizes.gpus_per_rank;
    spec->in_script = sweep_node(sweep, "slurm.script");
    const struct site *site = &point->placement.site;
    bool fits = (int64_t)spec->ranks_per_node * spec->threads <= site->cores_per_node;
    if (site->cpus_per_node > site->cores_per_node)
        spec->smt = fits ? SMT_AVOID : SMT_USE;
    spec->base = plan->base;
    spec->primary = plan->settings.primary;
}

static int read_launcher(const struct plan *plan, struct spec *spec, struct key_scope *scope,
                         struct error *err)
{
    AUTO_JSON json_object *given = NULL;
    if (scope_resolve(scope, "launcher", &given, err) < 0)
        return -1;
    AUTO_JSON json_object *keys = is_map(given) ? json_object_get(given) : json_object_new_object();
    /* A parameter may name the kind: `launcher: "{{how}}"`. */
    if (is_text(given) && !put(keys, "kind",
                               schema_resolve(schema_at("launcher.kind"), given, "", scope->values,
                                              &(struct error){0}))) {
        spec->launcher = (struct launcher){LAUNCHER_TEXT, .text = document_text(given)};
        return 0;
    }
    if (!field(keys, "kind") || string_equals(field_text(keys, "kind"), "auto"))
        put_text(keys, "kind", plan->has_ranks ? plan->scheduler->launcher : "none");
    return record_decode_exactly(launcher, &spec->launcher, keys, scope->arena, err);
}

static int check_launcher(const struct plan *plan, const struct configuration *configuration,
                          struct error *err)
{
    const struct launcher *launcher = &configuration->spec.launcher;
    if (launcher->kind == LAUNCHER_NONE && launcher->args.count)
        return sweep_fault(configuration->sweep, "launcher", err,
                           "launcher.args has no launcher to go to; set launcher.kind, or give "
                           "ranks under parameters");
    if (launcher->kind != LAUNCHER_SRUN ||
        string_equals(plan->scheduler->launcher, launcher_kind_names[LAUNCHER_SRUN]))
        return 0;
    sweep_fault(configuration->sweep, "launcher", err,
                "launcher: srun needs a %s job, but this campaign is %s; use mpirun, or "
                "scheduler: %s",
                scheduler_first(true)->title, plan->scheduler->name, scheduler_first(true)->name);
    return surroundings_lack(plan->surroundings, err);
}

static int check_run(const struct sweep *sweep, const struct spec *spec, struct error *err)
{
    const char *program =
        spec->command.words.count ? spec->command.words.items[0] : spec->command.text;
    if (!program || !program[strspn(program, " \t\n")])
        return sweep_fault(sweep, sweep_node(sweep, "command") ? "command" : "", err,
                           "command is missing; add a line such as: command: ./app input.dat");
    if (text_uses(spec->setup, "repetition") || text_uses(spec->setup, "run_dir"))
        return sweep_fault(
            sweep, "setup", err,
            "setup runs once per job, so it has no {{repetition}} or {{run_dir}}; use before_each");
    if (sweep_node(sweep, "timeout") && spec->timeout == 0)
        return sweep_fault(sweep, "timeout", err,
                           "timeout: 0 would end every run; leave the key out for no limit");
    return 0;
}

static int read_rule(struct configuration *configuration, struct key_scope *scope,
                     struct error *err)
{
    struct rule *rule = &configuration->rule;
    if (is_text(sweep_node(configuration->sweep, "repetitions")))
        return scope_fill_as(scope, "repetitions", rule, rule, "runs", err);
    *rule = (struct rule){.runs = DEFAULT_MAX_RUNS, .precision = DEFAULT_PRECISION};
    if (scope_fill(scope, "repetitions.precision", rule, rule, err) < 0 ||
        scope_fill_as(scope, "repetitions.max", rule, rule, "runs", err) < 0)
        return -1;
    if (rule->runs < STOPPING_FIRST_LOOK)
        return sweep_fault(configuration->sweep, "repetitions", err,
                           "repetitions.max: precision can only be judged from %d runs; raise "
                           "max, or write repetitions: %d",
                           STOPPING_FIRST_LOOK, rule->runs);
    return 0;
}

/* A template is its own text if that has several lines, and else a file's path. */
static int add_template(const struct configuration *configuration, struct key_scope *scope,
                        const char *name, json_object *node, struct error *err)
{
    const struct surroundings *surroundings = configuration->sweep->surroundings;
    const char *text = document_text(node);
    AUTO_JSON json_object *path = NULL;
    if (!strchr(text, '\n')) {
        AUTO_FREE char *key = schema_path("stage.template", name);
        path = schema_resolve(schema_at("stage.template")->item, node, key, scope->values, err);
        if (!path)
            return -1;
        text = surroundings->read_file(surroundings->context, document_text(path), err);
    }
    struct placeholders any_run = {scope->values, "1", "run"};
    const char *file = path ? document_text(path) : "text";
    AUTO_FREE char *trial =
        text ? placeholder_expand_file(text, file, TEXT_PLAIN, &any_run, err) : NULL;
    if (!trial) {
        error_prefix(err, "stage.template.%s, for %s", name, configuration->point->name);
        return document_blame(node, NULL, err);
    }
    scope->bytes += strlen(text);
    *APPEND(scope->arena, &configuration->spec.stage->templates) = (struct named_text){name, text};
    return 0;
}

static int read_stage(struct configuration *configuration, struct key_scope *scope,
                      struct error *err)
{
    json_object *keys = sweep_node(configuration->sweep, "stage");
    if (!keys)
        return 0;
    struct stage *stage = configuration->spec.stage = arena_new(scope->arena, struct stage);
    *stage = BLANK(stage);
    for (struct branch each = {0}; document_next(keys, &each);) {
        AUTO_FREE char *path = schema_path("stage", each.key);
        if (!string_equals(each.key, "template") && scope_fill(scope, path, stage, stage, err) < 0)
            return -1;
    }
    for (struct branch each = {0}; document_next(field(keys, "template"), &each);)
        if (add_template(configuration, scope, each.key, each.node, err) < 0)
            return -1;
    return 0;
}

enum { DEFAULT_PROFILED_RUNS = 3 };

static int check_ranks(const struct sweep *sweep, const struct spec *spec, struct error *err)
{
    int covers = profile_covers_any_rank(spec->profile, spec->ranks);
    if (covers < 0)
        return sweep_fault(sweep, "profile.ranks", err,
                           "profile.ranks: use all, first, per-node, or ranks such as [0, 4-7]");
    if (!covers)
        return sweep_fault(sweep, "profile.ranks", err,
                           "profile.ranks: %s has none of these ranks, which count from 0",
                           spec->name);
    return 0;
}

static int check_spans(const struct sweep *sweep, const struct profile_settings *settings,
                       struct error *err)
{
    const struct named_text spans[] = {{"profile.start", settings->start},
                                       {"profile.stop", settings->stop},
                                       {"profile.thread_threshold", settings->thread_threshold}};
    for (size_t i = 0; i < COUNT_OF(spans); i++)
        if (spans[i].value && isnan(profile_span(spans[i].value, 1)))
            return sweep_fault(sweep, spans[i].name, err,
                               "%s: '%.200s' will not do; use a duration such as 5s, or a share of "
                               "the run such as 20%%",
                               spans[i].name, spans[i].value);
    const char *start = settings->start ? settings->start : "0";
    /* A duration and a share are in order for some length of run. */
    const double longest = 1e9;
    if (profile_span(settings->stop, 0) <= profile_span(start, 0) &&
        profile_span(settings->stop, longest) <= profile_span(start, longest))
        return sweep_fault(sweep, "profile.stop", err,
                           "profile.stop: it must come after the start, %.200s", start);
    return 0;
}

static int check_tool(const struct sweep *sweep, const struct profile_settings *settings,
                      struct error *err)
{
    const char *analysis = settings->analysis;
    struct function_filter filter = settings->filter;
    if (settings->tool == TOOL_CUSTOM && !settings->wrapper)
        return sweep_fault(sweep, "profile", err,
                           "profile.wrapper is missing; a custom tool needs a line such as: "
                           "wrapper: valgrind --tool=callgrind");
    if (text_uses(settings->wrapper, "run_dir"))
        return sweep_fault(sweep, "profile.wrapper", err,
                           "profile.wrapper: write $CAMPAIGN_PROFILE_DIR for {{run_dir}}");
    if (settings->tool == TOOL_MAQAO && analysis && !string_equals(analysis, "lprof") &&
        !string_equals(analysis, "oneview"))
        return sweep_fault(sweep, "profile.analysis", err,
                           "profile.analysis: MAQAO's is lprof or oneview, not '%.200s'", analysis);
    if (filter.type && filter.value == 0 && filter.type != FILTER_ALL)
        return sweep_fault(sweep, "profile.filter", err,
                           "profile.filter: give its value too, as in {type: %s, value: 10}",
                           filter_type_names[filter.type]);
    if (settings->timeout == 0)
        return sweep_fault(sweep, "profile.timeout", err,
                           "profile.timeout: 0 would end every profiled run; leave the key out");
    return 0;
}

/* With `tool: none` the spec gets no `profile`. */
static int read_profile(struct configuration *configuration, struct key_scope *scope,
                        struct error *err)
{
    const struct sweep *sweep = configuration->sweep;
    struct spec *spec = &configuration->spec;
    if (scope_fill(scope, "profile", spec, spec, err) < 0)
        return -1;
    struct profile_settings *settings = spec->profile;
    if (!settings || settings->tool == NO_TOOL) {
        spec->profile = NULL;
        return 0;
    }
    if (!settings->tool)
        settings->tool = settings->wrapper ? TOOL_CUSTOM : TOOL_PERF;
    if (!settings->runs)
        settings->runs = DEFAULT_PROFILED_RUNS;
    if (check_tool(sweep, settings, err) < 0 || check_spans(sweep, settings, err) < 0)
        return -1;
    return check_ranks(sweep, spec, err);
}

static void anchor_paths(const struct plan *plan, struct texts paths)
{
    FOR_EACH (path, paths)
        *path = arena_keep(plan->arena, path_join(plan->base, *path));
}

int spec_build(const struct plan *plan, struct configuration *configuration,
               struct key_scope *scope, struct error *err)
{
    static const char *const paths[] = {SPEC_KEYS(KEY_PATH)};
    const struct sweep *sweep = configuration->sweep;
    struct spec *spec = &configuration->spec;
    describe_point(plan, configuration);
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (scope_fill(scope, paths[i], spec, spec, err) < 0)
            return -1;
    if (!sweep_node(sweep, "slurm.sets_threads") &&
        (!FIND(spec->environment, "OMP_NUM_THREADS") || gives_size(sweep->definition, "threads")))
        set_text(plan->arena, &spec->environment, "OMP_NUM_THREADS",
                 arena_format(plan->arena, "%d", spec->threads));
    anchor_paths(plan, spec->fingerprint);
    anchor_paths(plan, spec->freeze.paths);
    anchor_paths(plan, spec->outputs);
    if (scope_fill_as(scope, "build", build_source, &spec->build, "text", err) < 0 ||
        read_launcher(plan, spec, scope, err) < 0 || check_run(sweep, spec, err) < 0 ||
        check_launcher(plan, configuration, err) < 0 || read_stage(configuration, scope, err) < 0 ||
        read_profile(configuration, scope, err) < 0)
        return -1;
    return read_rule(configuration, scope, err);
}

/* ---- Builds ---- */

/* Texts that change from run to run fail here, and are not there when the build is. */
static void add_trait(struct text *traits, const char *key, const char *source,
                      struct named_text_list values)
{
    struct error ignored;
    AUTO_FREE char *text =
        placeholder_expand(source, TEXT_SHELL, &(struct placeholders){.values = values}, &ignored);
    if (text)
        text_printf(traits, " %s=%zu:%s", key, strlen(text), text);
}

/* All that could change the product: the same `make` gives another program under another CC. */
static char *traits_of(const struct sweep *sweep, struct named_text_list values)
{
    static const char *const keys[] = {"build", "setup", "directory"};
    struct text traits = {0};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        add_trait(&traits, keys[i], document_text(sweep_node(sweep, keys[i])), values);
    text_append(&traits, json_dump(sweep_node(sweep, "unset")));
    for (struct branch each = {0}; document_next(sweep_node(sweep, "environment"), &each);)
        if (!string_starts(each.key, "OMP_"))
            add_trait(&traits, each.key, document_text(each.node), values);
    return text_take(&traits);
}

int builds_assign(struct plan *plan, struct configuration *configuration, struct counts *known,
                  struct error *err)
{
    const struct sweep *sweep = configuration->sweep;
    struct spec *spec = &configuration->spec;
    const char *text = spec->build.text = field_text(sweep->definition, "build");
    if (!text)
        return 0;
    if (text_uses(text, "repetition") || text_uses(text, "run_dir"))
        return sweep_fault(sweep, "build", err,
                           "build runs once per campaign, so it has no {{repetition}} or "
                           "{{run_dir}}; use before_each");
    set_text(plan->arena, &spec->values, "build_dir", "BUILD_DIR");
    AUTO_FREE char *traits = traits_of(sweep, spec->values);
    if (!TABLE_GET(*known, traits))
        *TABLE_PUT(known, traits) = ++plan->build_count;
    spec->build.id = (int)*TABLE_GET(*known, traits);
    set_text(plan->arena, &spec->values, "build_dir",
             arena_keep(plan->arena, build_directory(plan->directory, spec->build.id)));
    return 0;
}
