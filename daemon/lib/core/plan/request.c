/* request.c - what configurations ask of the scheduler, which of them can share a job, and over
 * how many allocations their runs are spread. */
#include "core/plan/steps.h"

#include "campaign/units.h"
#include "core/decisions/progress.h"
#include "stats/allocations.h"

#include <math.h>
#include <sys/param.h>

enum { DEFAULT_JOB_SECONDS = 3600 };

static int size_request(struct configuration *configuration, struct error *err)
{
    const struct spec *spec = &configuration->spec;
    const struct site *site = &configuration->point->placement.site;
    struct resource_request *request = &configuration->request;
    request->nodes = spec->nodes;
    request->cpus_per_node =
        (int)fmin((double)spec->ranks_per_node * spec->threads, site->cpus_per_node);
    request->one_thread_per_core = spec->smt == SMT_AVOID;
    request->gpus_per_node = (int64_t)spec->ranks_per_node * spec->gpus_per_rank;
    request->partition = request->partition ? request->partition : site->partition;
    if (request->time == 0)
        request->time = fmin(DEFAULT_JOB_SECONDS, site->max_time);
    if (request->time <= site->max_time)
        return 0;
    sweep_fault(configuration->sweep, "slurm.time", err,
                "slurm.time: partition '%s' allows at most %s; ask for less, and what does not fit "
                "goes into follow-up jobs",
                site->partition ? site->partition : "", format_duration(site->max_time).text);
    return surroundings_lack(configuration->sweep->surroundings, err);
}

/* The script sees the true sizes in the scheduler's variables, so other sizes need another job. */
static int add_script(struct arena *arena, struct configuration *configuration, struct error *err)
{
    const struct spec *spec = &configuration->spec;
    struct resource_request *request = &configuration->request;
    json_object *script = sweep_node(configuration->sweep, "slurm.script");
    struct placeholders own = {.values = spec->values};
    request->script =
        arena_keep(arena, placeholder_expand_file(document_text(script), document_place(script),
                                                  TEXT_SHELL, &own, err));
    request->ranks = spec->ranks;
    request->ranks_per_node = spec->ranks_per_node;
    request->threads = spec->threads;
    return request->script ? 0 : error_prefix(err, "slurm.script, for %s", spec->name);
}

int request_build(const struct plan *plan, struct configuration *configuration,
                  struct key_scope *scope, struct error *err)
{
    struct resource_request *request = &configuration->request;
    bool in_script = configuration->spec.in_script;
    *request = BLANK(resource_request);
    request->exclusive = in_script ? SAID_NO : SAID_YES;
    for (const struct schema *key = schema_at("slurm")->members; key->name; key++)
        if (!key->campaign_wide && !string_equals(key->name, "script") &&
            read_request_key(scope, key->name, request, err) < 0)
            return -1;
    if (!plan->scheduler->allocates)
        *request = BLANK(resource_request);
    else if (size_request(configuration, err) < 0)
        return -1;
    if (in_script || request->options.count)
        request->base = plan->base;
    return in_script ? add_script(plan->arena, configuration, err) : 0;
}

/* Sharers of whole nodes may differ in CPUs and GPUs, as those cost the same however much of them a
 * run uses. A run without GPUs still does not hold a job's. */
static char *sharing_key(struct resource_request request)
{
    if (request.exclusive == SAID_YES) {
        request.cpus_per_node = 0;
        request.gpus_per_node = request.gpus_per_node > 0;
    }
    return record_dump(resource_request, &request);
}

/* The cores that a job with this request holds while the configuration runs. */
static double cores_held(const struct configuration *configuration,
                         const struct resource_request *request)
{
    const struct placement *placement = &configuration->point->placement;
    double cores = placement->site.cores_per_node;
    double threads = (double)configuration->spec.ranks * configuration->spec.threads;
    if (!request->nodes)
        return placement->trust_hosts ? threads : fmin(threads, cores);
    return request->nodes *
           (request->exclusive == SAID_YES ? cores : fmin(request->cpus_per_node, cores));
}

static void widen(struct resource_request *request, const struct resource_request *other)
{
    request->nodes = MAX(request->nodes, other->nodes);
    request->cpus_per_node = MAX(request->cpus_per_node, other->cpus_per_node);
    request->gpus_per_node = MAX(request->gpus_per_node, other->gpus_per_node);
    request->one_thread_per_core = request->one_thread_per_core && other->one_thread_per_core;
}

/* Under a goal, all have to share an allocation; or all of one race. */
static int pack_of(const struct plan *plan, const struct configuration *member)
{
    return member->spec.race ? member->ranking : plan->settings.goal.kind ? 0 : member->series;
}

/* Gives each member of a series the sizes of its largest, and warns of what that costs. */
static int pack_series(struct plan *plan, struct error *err)
{
    AUTO_FREE struct resource_request *largest =
        xcalloc(plan->configurations.count, sizeof *largest);
    FOR_EACH (member, plan->configurations) {
        if (member->request.script)
            return error_set(err, ERROR_INVALID,
                             "a job script is filled in for one size; remove one of the two keys");
        struct resource_request *shape = &largest[pack_of(plan, member)];
        if (!shape->nodes)
            *shape = member->request;
        widen(shape, &member->request);
    }
    double apart = 0;
    double packed = 0;
    FOR_EACH (member, plan->configurations) {
        double time = plan->settings.scaling == SCALING_STRONG ? 1 / member->scale : 1;
        apart += time * cores_held(member, &member->request);
        widen(&member->request, &largest[pack_of(plan, member)]);
        packed += time * cores_held(member, &member->request);
    }
    if (packed > apart)
        plan_warn(plan, "pack-cost",
                  "slurm.pack: series holds the largest size's nodes while smaller ones run, "
                  "which takes %.1f times the core-hours if the program scales perfectly",
                  packed / apart);
    return 0;
}

static int spread_as_asked(struct configuration *configuration, int spread, struct error *err)
{
    const struct sweep *sweep = configuration->sweep;
    struct rule *rule = &configuration->rule;
    int least = spread * FEWEST_IN_ALLOCATION;
    rule->spread = spread;
    if (!is_text(sweep_node(sweep, "repetitions")) && !sweep_node(sweep, "repetitions.max"))
        rule->runs = MAX(rule->runs, spread * RUNS_PER_ALLOCATION);
    else if (rule->runs < least)
        return sweep_fault(sweep, "repetitions", err,
                           "repetitions: slurm.spread needs %d runs in each of its %d "
                           "allocations; allow at least %d",
                           FEWEST_IN_ALLOCATION, spread, least);
    return 0;
}

static size_t root_of(size_t *parents, size_t at)
{
    while (parents[at] != at)
        at = parents[at] = parents[parents[at]];
    return at;
}

/* Spreads all that are compared with each other, by a reference or a ranking, if they are not all
 * in one job. That takes in the sizes that share their reference's job: they have to follow it to
 * stay interleaved with it. */
static void spread_what_crosses(struct configuration *all, size_t count)
{
    /* A forest of the configurations, and after them of the rankings. */
    AUTO_FREE size_t *parents = xcalloc(2 * count, sizeof *parents);
    for (size_t i = 0; i < 2 * count; i++)
        parents[i] = i;
    for (size_t i = 0; i < count; i++) {
        size_t own = root_of(parents, i);
        if (all[i].reference >= 0)
            parents[root_of(parents, (size_t)all[i].reference)] = own;
        if (all[i].ranking >= 0)
            parents[root_of(parents, count + (size_t)all[i].ranking)] = own;
    }
    AUTO_FREE bool *crosses = xcalloc(count, sizeof *crosses);
    for (size_t i = 0; i < count; i++) {
        size_t root = root_of(parents, i);
        crosses[root] |= all[i].group != all[root].group;
    }
    for (size_t i = 0; i < count; i++) {
        if (!crosses[root_of(parents, i)])
            continue;
        all[i].rule.spread = DEFAULT_SPREAD;
        if (all[i].spec.afresh.runs)
            all[i].spec.afresh.spread = DEFAULT_SPREAD;
    }
}

int requests_group(struct plan *plan, const struct key_scope *campaign, struct error *err)
{
    if (plan->settings.pack == PACK_SERIES && pack_series(plan, err) < 0)
        return document_blame(document_at(campaign->definition, "slurm.pack"), "slurm.pack", err);
    struct resource_request_list *requests = &plan->settings.requests;
    AUTO_TABLE struct counts groups = {0};
    FOR_EACH (member, plan->configurations) {
        AUTO_FREE char *key = sharing_key(member->request);
        if (!TABLE_GET(groups, key)) {
            *TABLE_PUT(&groups, key) = (long long)requests->count;
            *APPEND(plan->arena, requests) = member->request;
        }
        member->group = (int)*TABLE_GET(groups, key);
        widen(&requests->items[member->group], &member->request);
    }
    AUTO_FREE double *cores = xcalloc(requests->count, sizeof *cores);
    FOR_EACH (member, plan->configurations)
        cores[member->group] =
            fmax(cores[member->group], cores_held(member, &requests->items[member->group]));
    int spread = plan->settings.spread;
    FOR_EACH (member, plan->configurations) {
        member->cores = cores[member->group];
        if (spread > 1 && spread_as_asked(member, spread, err) < 0)
            return -1;
    }
    if (!spread && plan->scheduler->allocates)
        spread_what_crosses(plan->configurations.items, plan->configurations.count);
    return 0;
}
