/* submit.c - take a submission to the planner, and its plan to the engine. */
#include "api/handlers/submit.h"

#include "api/answers/naming.h"
#include "api/answers/status.h"
#include "api/handlers/handlers.h"
#include "core/plan/plan.h"
#include "loop/commands.h"
#include "store/experiments.h"
#include "store/precedents.h"

#include <microhttpd.h>
#include <string.h>
#include <unistd.h>

static bool body_is_file(const struct request *request, const struct submission *submission)
{
    return submission->source.data && submission->source.data == request->body.data;
}

/* It is one line, with a comment or several keys, and no braces around them. */
static bool has_lost_line_ends(const char *text)
{
    const char *key = strstr(text, ": ");
    return key && !strchr(text, '\n') && *text != '{' && (*text == '#' || strstr(key + 1, ": "));
}

static int explain_failure(const struct request *request, const struct planning *planning,
                           struct error *err)
{
    const struct planner_question *question = &planning->question;
    const struct error *fault = &planning->error;
    const char *hint = "";
    if (question->scratch && strstr(fault->message, question->scratch))
        hint = "; the request names no directory for relative paths, so add ?directory=PATH";
    else if (body_is_file(request, &question->submission) && has_lost_line_ends(request->body.data))
        hint = "; the body has no line ends, which curl -d drops and --data-binary keeps";
    return error_set(err, fault->kind, "%s%s", fault->message, hint);
}

static int reply_dry_run(struct request *request, struct planning *planning)
{
    struct arena *arena = &request->arena;
    struct dry_run *plan = &planning->answer.dry_run.plan;
    AUTO_FREE char *clash =
        locks_describe_clash(&request->engine->locks, planning->answer.dry_run.result_files);
    if (clash)
        add_warning(arena, &plan->warnings, "shared-file", "%s", clash);
    estimate_add(arena, plan, planning->lines,
                 store_precedents(request->store, arena, plan->experiment));
    plan->configurations.lines = planning->lines;
    return reply_record(request, MHD_HTTP_OK, dry_run, plan);
}

/* An experiment that runs again still goes back to the file of its last campaign. */
static const char *file_as_written(struct request *request, const struct planning *planning)
{
    struct campaign_filter filter = {.experiment = planning->question.submission.experiment};
    int64_t last = filter.experiment ? store_find_campaign(request->store, &filter) : 0;
    return last ? arena_keep(&request->arena, store_written(request->store, last))
                : planning->answer.campaign.written;
}

static int reply_planned(struct request *request, struct error *err)
{
    struct planning *planning = request->state;
    const struct submission *submission = &planning->question.submission;
    if (!planning->lines)
        return explain_failure(request, planning, err);
    if (planning->question.import)
        return reply_record(request, MHD_HTTP_OK, import_reply, &planning->answer.import);
    if (submission->dry_run)
        return reply_dry_run(request, planning);
    struct new_campaign campaign = {
        .plan = &planning->answer.campaign,
        .configurations = planning->lines,
        .inheritance = {submission->environment, submission->umask, submission->stack_limit},
        .written = file_as_written(request, planning),
        .file = submission->file,
        .campaign_directory = planning->question.campaign_directory,
        .idempotency_key = request_header(request, "Idempotency-Key"),
    };
    if (request_leave_store(request, err) < 0)
        return -1;
    int created = commands_submit(request->engine, &campaign, &request->campaign_id, err);
    if (created < 0 || request_enter_store(request, err) < 0)
        return -1;
    return reply_status_as(request, created ? MHD_HTTP_CREATED : MHD_HTTP_OK);
}

static int recall_experiment(struct request *request, struct planner_question *question,
                             struct error *err)
{
    struct submission *submission = &question->submission;
    struct revision_list current =
        store_revisions(request->store, &request->arena, submission->experiment, true);
    if (!current.count)
        return error_set(err, ERROR_NOT_FOUND, "there is no experiment named '%.200s'",
                         submission->experiment);
    submission->definition = current.items->definition;
    submission->directory = current.items->directory;
    submission->file = current.items->file;
    question->files = current.items->files;
    return 0;
}

static int recall_baseline(struct request *request, struct planner_question *question,
                           struct error *err)
{
    int64_t id = 0;
    if (campaign_named(request->store, question->submission.against, &id, err) < 0) {
        err->kind = ERROR_INVALID;
        return error_prefix(err, "--against");
    }
    AUTO_CAMPAIGN struct campaign baseline = {0};
    if (!store_campaign(request->store, id, &baseline))
        return error_set(err, ERROR_INVALID, "--against: there is no campaign %lld", (long long)id);
    question->baseline = arena_new(&request->arena, struct baseline);
    *question->baseline = store_baseline(request->store, &request->arena, id);
    return 0;
}

int settle_environment(struct arena *arena, struct named_text_list *environment, struct error *err)
{
    char **own = environment->items ? NULL : environ;
    for (char **entry = own; entry && *entry; entry++) {
        const char *equals = strchr(*entry, '=');
        if (equals)
            *APPEND(arena, environment) = (struct named_text){
                arena_keep(arena, xstrndup(*entry, (size_t)(equals - *entry))), equals + 1};
    }
    size_t kept = 0;
    FOR_EACH (variable, *environment) {
        if (!variable->value)
            return error_set(err, ERROR_INVALID, "environment.%.100s must be a JSON string",
                             variable->name);
        /* The environment is stored, and a token never is. */
        if (!string_equals(variable->name, "CAMPAIGN_TOKEN"))
            environment->items[kept++] = *variable;
    }
    environment->count = kept;
    return 0;
}

static int settle_directory(struct submission *submission, struct error *err)
{
    if (submission->current_directory && *submission->current_directory != '/')
        return error_set(err, ERROR_INVALID, "current_directory must be an absolute path");
    if (!submission->directory)
        submission->directory = submission->current_directory;
    if (!submission->directory || *submission->directory != '/')
        return error_set(err, ERROR_INVALID,
                         "directory must be the absolute path at which relative ones start");
    return 0;
}

static int check_sample(const struct submission *submission, bool import, struct error *err)
{
    const char *file = submission->sample_file;
    if ((submission->sample.data || file) && (import || !submission->dry_run))
        return error_set(err, ERROR_INVALID,
                         "only a dry run reads a sample; submit it with dry_run");
    if (file && (submission->sample.data || *file != '/'))
        return error_set(err, ERROR_INVALID,
                         "sample_file must be an absolute path, and stands in place of sample");
    return 0;
}

int submit(struct request *request, const struct submission *submission, bool import,
           struct error *err)
{
    if (submission->definition && *submission->definition != '{')
        return error_set(err, ERROR_INVALID, "definition must be a JSON object");
    if (!!submission->source.data + !!submission->definition + !!submission->experiment != 1)
        return error_set(err, ERROR_INVALID,
                         "a submission needs exactly one of source, definition and experiment");
    if (check_sample(submission, import, err) < 0)
        return -1;
    struct planning *planning = request->state = planning_create(request->engine, &request->arena);
    struct planner_question *question = &planning->question;
    bool dry_run = import || submission->dry_run;
    question->submission = *submission;
    question->submission.dry_run = dry_run;
    question->import = import;
    if (settle_environment(&request->arena, &question->submission.environment, err) < 0)
        return -1;
    if (!dry_run)
        request->campaign_id =
            store_campaign_with_key(request->store, request_header(request, "Idempotency-Key"));
    if (request->campaign_id)
        return request_defer(request, NULL, reply_status);
    if (body_is_file(request, submission) && !submission->directory)
        question->submission.directory = question->scratch =
            arena_format(&request->arena, "%s/scratch", request->engine->work_directory);
    if ((submission->experiment && recall_experiment(request, question, err) < 0) ||
        (submission->against && recall_baseline(request, question, err) < 0) ||
        settle_directory(&question->submission, err) < 0)
        return -1;
    question->campaign_directory =
        dry_run ? arena_format(&request->arena, "%s/campaigns/NEW", request->engine->work_directory)
                : arena_keep(&request->arena, commands_new_directory(request->engine));
    const struct record *expected = dry_run ? dry_run_answer_record() : planned_campaign_record();
    planning->expected = import ? import_reply_record() : expected;
    return request_defer_planning(request, planning_run, reply_planned);
}

int post_submission(struct request *request, struct error *err)
{
    struct submission submission;
    if (submission_read(request, &submission, err) < 0)
        return -1;
    return submit(request, &submission, string_equals(request->action, "imports"), err);
}
