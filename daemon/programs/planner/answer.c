#include "planner/answer.h"

#include "core/decisions/progress.h"
#include "core/definition/definition.h"
#include "core/goals/goal.h"
#include "core/profile/settings.h"
#include "formats/yaml.h"

#include <stdlib.h>
#include <sys/param.h>

static void append_line(struct text *lines, char *dump)
{
    text_append(lines, dump);
    text_append_char(lines, '\n');
    free(dump);
}

struct planned_campaign answer_for_storing(const struct plan *plan, const struct intake *intake,
                                           struct text *lines)
{
    FOR_EACH (configuration, plan->configurations) {
        const struct spec *spec = &configuration->spec;
        struct planned_configuration row = {.rule = configuration->rule,
                                            .name = spec->name,
                                            .key = spec->key,
                                            .profiles = profiled_runs(spec),
                                            .group = configuration->group,
                                            .build = spec->build.id,
                                            .cores = configuration->cores,
                                            .warmups = spec->warmup < 0 ? 0 : spec->warmup,
                                            .series = configuration->series,
                                            .scale = configuration->scale,
                                            .reference = configuration->reference,
                                            .ranking = configuration->ranking};
        append_line(lines, record_dump(planned_configuration, &row));
        append_line(lines, record_dump(spec, spec));
    }
    return (struct planned_campaign){.experiment = intake->experiment,
                                     .scheduler = plan->scheduler->name,
                                     .definition = json_dump(intake->definition),
                                     .directory = plan->base,
                                     .tags = intake->tags,
                                     .builds = plan->build_count,
                                     .settings = plan->settings,
                                     .warnings = *plan->warnings};
}

static struct planned_runs count_runs(const struct plan *plan)
{
    struct rule afresh = plan->configurations.items[0].spec.afresh;
    struct planned_runs runs = {progress_expected(&(struct progress){0}, afresh),
                                .max = afresh.runs};
    FOR_EACH (configuration, plan->configurations) {
        runs.min += progress_expected(&(struct progress){0}, configuration->rule);
        runs.max += goal_most_runs(goals[plan->settings.goal.kind], configuration->rule.runs);
        runs.profiled += profiled_runs(&configuration->spec);
    }
    return runs;
}

static struct dry_job_list list_jobs(const struct plan *plan)
{
    struct dry_job_list jobs = {.count = plan->settings.requests.count};
    jobs.items = arena_zeroed(plan->arena, jobs.count, sizeof *jobs.items);
    FOR_EACH (configuration, plan->configurations) {
        struct dry_job *job = &jobs.items[configuration->group];
        job->id = configuration->group + 1;
        job->request = plan->settings.requests.items[configuration->group];
        job->cores = configuration->cores;
        job->allocations = MAX(job->allocations, rule_allocations(configuration->rule));
        job->configurations++;
    }
    return jobs;
}

int answer_for_dry_run(const struct plan *plan, const struct intake *intake,
                       struct preview *preview, struct dry_run *answer, struct text *lines,
                       struct error *err)
{
    FOR_EACH (configuration, plan->configurations) {
        AUTO_ARENA struct arena scratch = {0};
        const struct spec *spec = &configuration->spec;
        int reference = configuration->reference;
        struct dry_configuration entry = {
            .name = spec->name,
            .key = spec->key,
            .variant = spec->variant,
            .parameters = spec->parameters,
            .nodes = spec->nodes,
            .ranks = spec->ranks,
            .ranks_per_node = spec->ranks_per_node,
            .threads = spec->threads,
            .gpus_per_rank = spec->gpus_per_rank,
            .description = spec->description,
            .reference = reference < 0 ? NULL : plan->configurations.items[reference].spec.name,
            .repetitions = configuration->rule,
            .afresh = spec->afresh,
            .profile = spec->profile,
            .warmup = spec->warmup < 0 ? 0 : spec->warmup,
            .job = configuration->group + 1};
        if (preview_describe(preview, spec, &scratch, &entry.launch, err) < 0)
            return -1;
        append_line(lines, record_dump(dry_configuration, &entry));
    }
    FOR_EACH (obstacle, plan->surroundings->obstacles)
        *APPEND(plan->arena, plan->warnings) = *obstacle;
    const struct settings *settings = &plan->settings;
    *answer = (struct dry_run){.experiment = intake->experiment,
                               .scheduler = plan->scheduler->name,
                               .primary = settings->primary,
                               .scaling = settings->scaling,
                               .description = settings->description,
                               .past_result = settings->past_result,
                               .goal = settings->goal.kind,
                               .budget = settings->budget,
                               .runs = count_runs(plan),
                               .jobs = list_jobs(plan),
                               .runnable = !plan->surroundings->obstacles.count,
                               .warnings = *plan->warnings};
    return 0;
}

int answer_for_import(struct intake *intake, struct import_reply *answer, struct error *err)
{
    if (!string_equals(intake->base, intake->current_directory))
        definition_anchor(intake->definition, intake->base, intake->arena, &intake->warnings);
    answer->format = intake->format;
    answer->yaml = arena_keep(intake->arena, yaml_write_definition(intake->definition, err));
    answer->definition = json_dump(intake->definition);
    answer->warnings = intake->warnings;
    return answer->yaml ? 0 : -1;
}
