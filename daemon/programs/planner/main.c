/* campaign-plan - plan one submission, in a process of its own.
 * Users' Lua may never end, their file systems may hang and the scheduler may not answer. None of
 * that reaches the daemon, which gives this program a question on standard input and a deadline.
 * The answer goes to standard output: see model/plan.h. */
#include "campaign/files.h"
#include "core/decisions/progress.h"
#include "core/definition/definition.h"
#include "core/goals/goal.h"
#include "core/plan/inherit.h"
#include "core/profile/settings.h"
#include "formats/yaml.h"
#include "os/presets.h"
#include "planner/intake.h"
#include "planner/presets.h"
#include "planner/reread.h"
#include "planner/sample.h"
#include "planner/survey.h"

#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

/* It is never freed: the process ends next, and a wide plan takes long to free. */
struct planner {
    struct arena arena;
    struct planner_question question;
    struct intake intake;
    struct survey survey;
    struct surroundings surroundings;
    struct plan plan;
    struct strings inherited;
    struct preview *preview;
    struct snapshot snapshot;
    char *answer;
    struct text lines;
};

static void append_line(struct text *lines, char *dump)
{
    text_append(lines, dump);
    text_append_char(lines, '\n');
    free(dump);
}

static void answer_for_storing(struct planner *planner)
{
    const struct plan *plan = &planner->plan;
    FOR_EACH (configuration, plan->configurations) {
        const struct spec *spec = &configuration->spec;
        struct planned_configuration row = {.rule = configuration->rule,
                                            .name = spec->name,
                                            .key = spec->key,
                                            .profiles = profiled_runs(spec),
                                            .group = configuration->group,
                                            .build = spec->build.id,
                                            .cores = configuration->cores,
                                            .warmups = spec->warmup,
                                            .series = configuration->series,
                                            .scale = configuration->scale,
                                            .reference = configuration->reference,
                                            .ranking = configuration->ranking};
        append_line(&planner->lines, record_dump(planned_configuration, &row));
        append_line(&planner->lines, record_dump(spec, spec));
    }
    struct planned_campaign answer = {.experiment = planner->intake.experiment,
                                      .scheduler = plan->scheduler->name,
                                      .definition = json_dump(planner->intake.definition),
                                      .files = planner->intake.files,
                                      .written = planner->intake.written,
                                      .directory = plan->base,
                                      .tags = planner->intake.tags,
                                      .builds = plan->build_count,
                                      .settings = plan->settings,
                                      .warnings = *plan->warnings,
                                      .pins = pins_list(&planner->snapshot.pins, plan->arena)};
    FOR_EACH_KEY (path, planner->survey.files)
        *APPEND(plan->arena, &answer.files) =
            (struct named_text){path, map_get(planner->survey.files, path)};
    if (plan->baseline)
        answer.baseline_pins = pins_list(&planner->snapshot.baseline_pins, plan->arena);
    planner->answer = record_dump(planned_campaign, &answer);
}

static struct planned_runs count_runs(const struct plan *plan)
{
    struct planned_runs runs = {0};
    AUTO_TABLE struct text_set races = {0};
    FOR_EACH (configuration, plan->configurations) {
        const struct spec *spec = &configuration->spec;
        if (set_add(&races, spec->race ? spec->race : "")) {
            runs.min += progress_expected(&(struct progress){0}, spec->afresh);
            runs.max += spec->afresh.runs;
        }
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

static int answer_for_dry_run(struct planner *planner, struct result_file_list result_files,
                              struct error *err)
{
    const struct plan *plan = &planner->plan;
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
            .race_name = spec->race,
            .afresh = spec->afresh,
            .profile = spec->profile,
            .warmup = spec->warmup,
            .job = configuration->group + 1};
        if (preview_describe(planner->preview, spec, &scratch, &entry.launch, err) < 0)
            return -1;
        append_line(&planner->lines, record_dump(dry_configuration, &entry));
    }
    FOR_EACH (obstacle, plan->surroundings->obstacles)
        *APPEND(plan->arena, plan->warnings) = *obstacle;
    const struct settings *settings = &plan->settings;
    struct dry_run dry = {.experiment = planner->intake.experiment,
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
    if (sample_read(plan, &planner->question.submission, &dry.sample, err) < 0)
        return -1;
    struct dry_run_answer answer = {dry, result_files};
    planner->answer = planner->question.import ? NULL : record_dump(dry_run_answer, &answer);
    return 0;
}

static const struct scheduler *choose_scheduler(struct intake *intake, const char *own,
                                                struct error *err)
{
    if (scheduler_find(own))
        return scheduler_find(own);
    struct scheduler_choice choice = scheduler_choose();
    const struct scheduler *chosen = plan_scheduler(intake->definition, choice.scheduler, err);
    /* The note matters only if some cluster would have given another. */
    bool by_default = false;
    FOR_EACH_SCHEDULER (other)
        by_default |=
            (*other)->allocates && plan_scheduler(intake->definition, *other, err) != chosen;
    if (choice.warning && by_default && chosen == choice.scheduler)
        add_warning(intake->arena, &intake->warnings, choice.warning, "%s", choice.note.message);
    return chosen;
}

static int plan_definition(struct planner *planner, struct error *err)
{
    const struct planner_question *question = &planner->question;
    struct intake *intake = &planner->intake;
    struct arena *arena = &planner->arena;
    const struct scheduler *scheduler = choose_scheduler(intake, question->scheduler, err);
    if (!scheduler)
        return -1;
    if (question->baseline)
        relocate_baseline(arena, question->baseline, intake->base);
    planner->survey = (struct survey){scheduler, intake->base, arena, .recalled = question->files};
    planner->surroundings = survey_surroundings(&planner->survey, question->submission.dry_run);
    planner->plan = (struct plan){.arena = arena,
                                  .warnings = &intake->warnings,
                                  .surroundings = &planner->surroundings,
                                  .scheduler = scheduler,
                                  .base = intake->base,
                                  .directory = question->campaign_directory,
                                  .baseline = question->baseline,
                                  .existing = question->keys,
                                  .references = question->references,
                                  .implied = intake->implied};
    if (plan_build(&planner->plan, intake->effective, err) < 0)
        return -1;
    /* The stored definition is to mean the same when it is submitted anew. */
    if (planner->plan.kept_references)
        put(document_own(intake->definition, "scaling"), "reference",
            json_object_get(planner->plan.kept_references));
    inherit_environment(question->submission.environment, &planner->inherited);
    char *const *environment =
        planner->inherited.count ? planner->inherited.items : (char *[]){NULL};
    planner->preview = preview_create(scheduler->allocates, environment);
    snapshot_begin(&planner->snapshot, question, environment, arena, &intake->warnings);
    if (survey_plan(&planner->plan, planner->preview, &planner->snapshot, err) < 0)
        return -1;
    struct result_file_list result_files = sharing_list_files(&planner->plan);
    if (question->submission.dry_run)
        return answer_for_dry_run(planner, result_files, err);
    answer_for_storing(planner);
    return 0;
}

/* A dry run finds what is wrong with the file, and what is missing here. */
static int translate(struct planner *planner, struct error *err)
{
    struct intake *intake = &planner->intake;
    bool has_program = intake_check_program(intake, err) == 0;
    if (!has_program || plan_definition(planner, err) < 0) {
        if (has_program && err->kind == ERROR_INVALID)
            return -1;
        add_warning(intake->arena, &intake->warnings, "missing", "%s", err->message);
    }
    text_free(&planner->lines);
    if (!string_equals(intake->base, intake->current_directory))
        definition_anchor(intake->definition, intake->base, intake->arena, &intake->warnings);
    AUTO_FREE char *yaml = yaml_write_definition(intake->definition, err);
    if (!yaml)
        return -1;
    struct import_reply reply = {intake->format, yaml, json_dump(intake->definition),
                                 intake->warnings};
    planner->answer = record_dump(import_reply, &reply);
    return 0;
}

/* What a command opens cannot be told from its text, so the warning is for all that run there. */
static int use_scratch(const char *scratch, struct intake *intake, struct error *err)
{
    if (*document_text(field(intake->definition, "directory")) != '/')
        add_warning(intake->arena, &intake->warnings, "no-directory",
                    "the request names no directory, so relative paths start at %s, which has none "
                    "of your files; if the program needs any, add ?directory=PATH",
                    scratch);
    return directory_create(scratch, err);
}

static int answer_question(struct planner *planner, const char *text, struct error *err)
{
    struct planner_question *question = &planner->question;
    if (record_parse(planner_question, question, text, &planner->arena, err) < 0)
        return -1;
    if (question->reread) {
        planner->answer = reread_answer(question, &planner->arena, &planner->lines, err);
        return planner->answer ? 0 : -1;
    }
    if (question->specs.items) {
        struct retaken_pins retaken = {0};
        if (snapshot_retake(question, &planner->arena, &retaken, err) < 0)
            return -1;
        planner->answer = record_dump(retaken_pins, &retaken);
        return 0;
    }
    if (intake_read(question, &planner->arena, &planner->intake, err) < 0)
        return -1;
    if (question->scratch && use_scratch(question->scratch, &planner->intake, err) < 0)
        return -1;
    if (question->import)
        return translate(planner, err);
    presets_suggest(&planner->intake);
    return intake_check_program(&planner->intake, err) < 0 ? -1 : plan_definition(planner, err);
}

int main(int argc, char **argv)
{
    if (argc == 2 && string_equals(argv[1], "--version"))
        return puts("campaign-plan " CAMPAIGN_VERSION) < 0;
    static struct planner planner;
    if (argc == 2 && string_equals(argv[1], PRESETS_OPTION)) {
        struct preset_catalogue catalogue = presets_list(&planner.arena);
        planner.answer = record_dump(preset_catalogue, &catalogue);
        return puts(planner.answer) < 0 || fflush(stdout) != 0;
    }
    AUTO_TEXT struct text input = {0};
    if (read_all(STDIN_FILENO, SIZE_MAX, &input) < 0)
        return 1;
    struct error err;
    if (answer_question(&planner, text_string(&input), &err) < 0) {
        struct planner_failure failure = {err.message, (int)err.kind};
        planner.answer = record_dump(planner_failure, &failure);
    }
    return printf("%s\n%s", planner.answer, text_string(&planner.lines)) < 0 || fflush(stdout) != 0;
}
