/* campaign-plan - plan one submission, in a process of its own.
 * Users' Lua may never end, their file systems may hang and the scheduler may not answer. None of
 * that reaches the daemon, which gives this program a question on standard input and a deadline.
 * The answer goes to standard output: see model/plan.h. */
#include "campaign/files.h"
#include "core/plan/inherit.h"
#include "planner/answer.h"
#include "planner/survey.h"

#include <stdio.h>
#include <unistd.h>

/* It is never freed: the process ends next, and a wide plan takes long to free. */
struct planner {
    struct arena arena;
    struct planner_question question;
    struct intake intake;
    struct survey survey;
    struct surroundings surroundings;
    struct plan plan;
    char *answer;
    struct text lines;
};

static int check_and_answer(struct planner *planner, char *const *environment,
                            struct preview *preview, struct error *err)
{
    struct plan *plan = &planner->plan;
    AUTO_SNAPSHOT struct snapshot snapshot = {0};
    snapshot_begin(&snapshot, &planner->question, environment, plan->arena, plan->warnings);
    if (survey_plan(plan, preview, &snapshot, err) < 0 ||
        profilers_check(plan, environment, err) < 0)
        return -1;
    struct dry_run_answer dry = {.result_files = sharing_list_files(plan)};
    if (planner->surroundings.dry_run) {
        if (answer_for_dry_run(plan, &planner->intake, preview, &dry.plan, &planner->lines, err) <
            0)
            return -1;
        planner->answer = planner->question.import ? NULL : record_dump(dry_run_answer, &dry);
        return 0;
    }
    struct planned_campaign answer = answer_for_storing(plan, &planner->intake, &planner->lines);
    answer.files = planner->survey.files;
    answer.pins = pins_list(&snapshot.pins, plan->arena);
    if (plan->baseline)
        answer.baseline_pins = pins_list(&snapshot.baseline_pins, plan->arena);
    planner->answer = record_dump(planned_campaign, &answer);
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
                                  .existing = question->keys};
    if (plan_build(&planner->plan, intake->definition, err) < 0)
        return -1;
    AUTO_STRINGS struct strings inherited = {0};
    inherit_environment(question->submission.environment, &inherited);
    char *const *environment = inherited.count ? inherited.items : (char *[]){NULL};
    struct preview *preview = preview_create(scheduler->allocates, environment);
    int outcome = check_and_answer(planner, environment, preview, err);
    preview_destroy(preview);
    return outcome;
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
    struct import_reply reply;
    if (answer_for_import(intake, &reply, err) < 0)
        return -1;
    planner->answer = record_dump(import_reply, &reply);
    return 0;
}

static int answer_question(struct planner *planner, const char *text, struct error *err)
{
    struct planner_question *question = &planner->question;
    if (record_parse(planner_question, question, text, &planner->arena, err) < 0)
        return -1;
    if (question->specs.items) {
        struct retaken_pins retaken = {0};
        if (snapshot_retake(question, &planner->arena, &retaken, err) < 0)
            return -1;
        planner->answer = record_dump(retaken_pins, &retaken);
        return 0;
    }
    if (intake_read(question, &planner->arena, &planner->intake, err) < 0)
        return -1;
    if (question->import)
        return translate(planner, err);
    return intake_check_program(&planner->intake, err) < 0 ? -1 : plan_definition(planner, err);
}

int main(int argc, char **argv)
{
    if (argc == 2 && string_equals(argv[1], "--version"))
        return puts("campaign-plan " CAMPAIGN_VERSION) < 0;
    AUTO_TEXT struct text input = {0};
    if (read_all(STDIN_FILENO, SIZE_MAX, &input) < 0)
        return 1;
    static struct planner planner;
    struct error err;
    if (answer_question(&planner, text_string(&input), &err) < 0) {
        struct planner_failure failure = {err.message, (int)err.kind};
        planner.answer = record_dump(planner_failure, &failure);
    }
    return printf("%s\n%s", planner.answer, text_string(&planner.lines)) < 0 || fflush(stdout) != 0;
}
