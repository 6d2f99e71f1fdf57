/* campaign-plan - plan one submission, in a process of its own.
 * Users' Lua may never end, their file systems may hang and Slurm may not answer. None of that
 * reaches the daemon, which gives this program a submission on standard input and a deadline.
 * The answer goes to standard output: a line with the plan, followed by those of answer.h, or with
 * {"error", "kind"}. */
#include "campaign/files.h"
#include "core/definition/document.h"
#include "core/plan/inherit.h"
#include "core/syntax/bridge.h" /* BRIDGE */
#include "planner/answer.h"
#include "planner/expression.h"
#include "planner/files.h"
#include "planner/intake.h"
#include "planner/profilers.h"
#include "planner/sharing.h"
#include "planner/survey.h"
#include "planner/translation.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct planner {
    struct evaluator *evaluator;
    struct survey survey;
    struct stored_files files;
};

static struct text configuration_lines;
static struct arena bridge_arena;

static json_object *failure(const struct error *err)
{
    json_object *answer = json_object_new_object();
    put_text(answer, "error", err->message);
    put_int(answer, "kind", err->kind);
    return answer;
}

static json_object *evaluate(void *context, json_object *expression, json_object *values,
                             struct error *err)
{
    struct planner *planner = context;
    if (!planner->evaluator)
        planner->evaluator = evaluator_create();
    return evaluator_run(planner->evaluator, document_text(expression), values, err);
}

static int describe(void *context, json_object *where, struct site *site, struct error *err)
{
    return survey_site(&((struct planner *)context)->survey, where, site, err);
}

static json_object *read_file(void *context, const char *path, struct error *err)
{
    return stored_files_read(&((struct planner *)context)->files, path, err);
}

static json_object *check_and_answer(struct planner *planner, struct plan *plan,
                                     json_object *submission, json_object *definition,
                                     struct error *err)
{
    bool dry_run = field_bool(submission, "dry_run");
    AUTO_STRINGS struct strings environment = {0};
    inherit_environment_json(field(submission, "environment"), &environment);
    char *const *variables = environment.count ? environment.items : (char *[]){NULL};
    struct preview *preview = preview_create(!string_equals(plan->scheduler, "local"), variables);
    AUTO_SNAPSHOT struct snapshot snapshot = {0};
    struct warning_list warnings = {0};
    snapshot_begin(&snapshot, VIEW(planner_question, submission), variables, &bridge_arena,
                   &warnings);
    json_object *answer = NULL;
    if (survey_plan(&planner->survey, plan, preview, &snapshot, err) == 0 &&
        profilers_check(plan, variables, err) == 0) {
        AUTO_JSON json_object *result_files = sharing_list_files(plan);
        answer = dry_run ? answer_for_dry_run(plan, definition, preview, &configuration_lines, err)
                         : answer_for_storing(plan, definition, planner->files.used,
                                              &configuration_lines);
        /* Only the daemon knows whether other campaigns use them. */
        if (answer && dry_run)
            put(answer, "result_files", json_object_get(result_files));
        if (answer && !dry_run) {
            put(answer, "pins", pins_json(pins_list(&snapshot.pins, &bridge_arena)));
            put(answer, "baseline_pins",
                pins_json(pins_list(&snapshot.baseline_pins, &bridge_arena)));
        }
    }
    preview_destroy(preview);
    return answer;
}

static const char *choose_scheduler(json_object *definition, json_object *warnings,
                                    struct error *err)
{
    struct scheduler_choice choice = scheduler_choose();
    const char *automatic = choice.scheduler->name;
    const char *scheduler = plan_scheduler(definition, automatic, err);
    bool by_default = string_equals(scheduler, automatic) &&
                      !string_equals(plan_scheduler(definition, "slurm", err), automatic);
    if (choice.warning && by_default)
        warning_add(warnings, choice.warning, "%s", choice.note.message);
    return scheduler;
}

static json_object *plan_definition(json_object *submission, json_object *definition,
                                    const char *base, json_object *warnings, struct error *err)
{
    const char *scheduler = choose_scheduler(definition, warnings, err);
    if (!scheduler)
        return NULL;
    AUTO_JSON json_object *sites = json_object_new_object();
    AUTO_JSON json_object *files = json_object_new_object();
    AUTO_JSON json_object *obstacles =
        field_bool(submission, "dry_run") ? json_object_new_array() : NULL;
    struct baseline *baseline = VIEW(planner_question, submission)->baseline;
    relocate_baseline(&bridge_arena, baseline, base);
    if (baseline) {
        AUTO_JSON json_object *moved = record_encode(baseline, baseline);
        put(submission, "baseline", json_parse(json_dump(moved), strlen(json_dump(moved)), err));
    }
    /* Never freed, like the answer: the process ends next, and a wide plan takes long to free. */
    static struct plan plan;
    plan = (struct plan){.scheduler = scheduler,
                         .base = base,
                         .baseline = field(submission, "baseline"),
                         .directory = field_text(submission, "campaign_directory"),
                         .warnings = json_object_get(warnings)};
    struct planner planner = {.survey = {scheduler_find(scheduler), plan.base, sites},
                              .files = {plan.base, field(submission, "files"), files}};
    struct surroundings surroundings = {&planner, evaluate, describe, read_file, obstacles};
    json_object *answer = NULL;
    if (plan_build(&plan, definition, &surroundings, err) == 0)
        answer = check_and_answer(&planner, &plan, submission, definition, err);
    evaluator_destroy(planner.evaluator);
    return answer;
}

/* A dry run finds what is wrong with the file, and what is missing here. */
static json_object *import_submission(json_object *submission, struct intake *intake,
                                      json_object *warnings, struct error *err)
{
    AUTO_JSON json_object *copy = document_copy(intake->definition);
    bool has_program = intake_check_program(intake, err) == 0;
    AUTO_JSON json_object *plan =
        has_program ? plan_definition(submission, copy, intake->base, warnings, err) : NULL;
    if (!plan && has_program && err->kind == ERROR_INVALID)
        return NULL;
    if (!plan)
        warning_add(warnings, "missing", "%s", err->message);
    return answer_for_import(intake, plan ? field(plan, "warnings") : warnings, err);
}

static json_object *plan_submission(json_object *submission, struct error *err)
{
    struct retaken_pins retaken;
    if (field(submission, "specs"))
        return snapshot_retake(VIEW(planner_question, submission), &bridge_arena, &retaken, err) < 0
                   ? NULL
                   : record_encode(retaken_pins, &retaken);
    AUTO_JSON json_object *warnings = json_object_new_array();
    AUTO_INTAKE struct intake intake = {0};
    if (intake_read(submission, warnings, &intake, err) < 0)
        return NULL;
    if (field_bool(submission, "import"))
        return import_submission(submission, &intake, warnings, err);
    if (intake_check_program(&intake, err) < 0)
        return NULL;
    json_object *answer =
        plan_definition(submission, intake.definition, intake.base, warnings, err);
    if (answer && !field_bool(submission, "dry_run"))
        put_text(answer, "directory", intake.base);
    return answer;
}

int main(int argc, char **argv)
{
    if (argc == 2 && string_equals(argv[1], "--version"))
        return puts("campaign-plan " CAMPAIGN_VERSION) < 0;
    struct error err;
    AUTO_TEXT struct text input = {0};
    if (read_all(STDIN_FILENO, SIZE_MAX, &input) < 0)
        return 1;
    AUTO_JSON json_object *submission = json_parse(input.data, input.length, &err);
    static json_object *answer;
    answer = submission ? plan_submission(submission, &err) : NULL;
    if (!answer)
        answer = failure(&err);
    return printf("%s\n%s", json_dump(answer), text_string(&configuration_lines)) < 0 ||
           fflush(stdout) != 0;
}
