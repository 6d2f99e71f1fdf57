#include "api/answers/planning.h"

#include "campaign/files.h"
#include "campaign/jobfiles.h"
#include "campaign/process.h"
#include "model/scheduler.h"

/* Room for a few calls to a controller that is slow to answer. */
enum { PLANNING_SECONDS = 90 };

struct planning *planning_begin(struct request *request)
{
    struct planning *planning = request->state = arena_new(&request->arena, struct planning);
    planning->request = request;
    planning->question = BLANK(planner_question);
    planning->question.copies =
        arena_keep(&request->arena, path_join(request->engine->work_directory, COPIES));
    return planning;
}

/* The request waits meanwhile, so nothing else uses its arena. */
static void run_planner(void *state)
{
    struct planning *planning = state;
    struct arena *arena = &planning->request->arena;
    struct error *err = &planning->error;
    AUTO_FREE char *question = record_dump(planner_question, &planning->question);
    struct process_request call = {
        .argv = (char *[]){(char *)planning->request->planner, NULL},
        .input = question,
        .deadline = PLANNING_SECONDS,
    };
    const char *lines = arena_keep(arena, process_answer(&call, err));
    if (!lines && err->kind == ERROR_UNAVAILABLE)
        error_set(err, ERROR_UNAVAILABLE,
                  "planning took more than the limit of %d s; %s, or the file system that the "
                  "campaign is on, is not answering",
                  PLANNING_SECONDS, scheduler_first(true)->title);
    if (!lines)
        return;
    AUTO_FREE char *answer = string_next_line(&lines);
    struct planner_failure failure;
    record_parse(planner_failure, &failure, answer, arena, err);
    bool passes_on = failure.kind == ERROR_INVALID || failure.kind == ERROR_UNAVAILABLE;
    if (failure.error)
        error_set(err, passes_on ? failure.kind : ERROR_SYSTEM, "%s", failure.error);
    else if (parse_record(planning->expected, &planning->answer, answer, arena, err) == 0)
        planning->lines = lines;
    else
        err->kind = ERROR_SYSTEM;
}

int planning_ask(struct planning *planning, const struct record *expected, handler next)
{
    planning->expected = expected;
    return request_defer_planning(planning->request, run_planner, next);
}
