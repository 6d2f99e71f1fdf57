#include "loop/planning.h"

#include "campaign/files.h"
#include "campaign/jobfiles.h"
#include "campaign/process.h"
#include "core/definition/sizes.h"
#include "model/scheduler.h"
#include "store/configurations.h"
#include "store/pins.h"
#include "store/precedents.h"
#include "store/provenance.h"

#include <sys/param.h>

/* Room for a few calls to a controller that is slow to answer. */
enum { PLANNING_SECONDS = 90 };

struct planning *planning_create(const struct engine *engine, struct arena *arena)
{
    struct planning *planning = arena_new(arena, struct planning);
    planning->planner = engine->planner;
    planning->arena = arena;
    planning->question = BLANK(planner_question);
    planning->question.copies = arena_keep(arena, path_join(engine->work_directory, COPIES));
    return planning;
}

const char *helper_answer_parse(const char *lines, const struct record *expected, void *answer,
                                struct arena *arena, struct error *err)
{
    AUTO_FREE char *first = string_next_line(&lines);
    struct planner_failure failure;
    record_parse(planner_failure, &failure, first, arena, err);
    bool passes_on = failure.kind == ERROR_INVALID || failure.kind == ERROR_UNAVAILABLE ||
                     failure.kind == ERROR_CONFLICT;
    if (failure.error)
        error_set(err, passes_on ? failure.kind : ERROR_SYSTEM, "%s", failure.error);
    else if (parse_record(expected, answer, first, arena, err) == 0)
        return lines;
    else
        err->kind = ERROR_SYSTEM;
    return NULL;
}

void planning_run(void *state)
{
    struct planning *planning = state;
    struct arena *arena = planning->arena;
    struct error *err = &planning->error;
    AUTO_FREE char *question = record_dump(planner_question, &planning->question);
    struct process_request call = {
        .argv = (char *[]){(char *)planning->planner, NULL},
        .input = question,
        .deadline = PLANNING_SECONDS,
    };
    const char *lines = arena_keep(arena, process_answer(&call, err));
    if (!lines && err->kind == ERROR_UNAVAILABLE)
        error_set(err, ERROR_UNAVAILABLE,
                  "planning took more than the limit of %d s; %s, or the file system that the "
                  "campaign is on, is not answering",
                  PLANNING_SECONDS, scheduler_first(true)->title);
    if (lines)
        planning->lines =
            helper_answer_parse(lines, planning->expected, &planning->answer, arena, err);
}

/* Returns the revision that the campaign ran. */
static struct revision recall(struct planning *planning, struct store *store,
                              const struct campaign *campaign)
{
    const struct revision *stored = store_revision_of(store, planning->arena, campaign->id);
    struct revision origin = stored ? *stored : BLANK(revision);
    struct submission *submission = &planning->question.submission;
    submission->file = origin.file;
    submission->directory = origin.directory;
    submission->environment = store_inheritance(store, planning->arena, campaign->id).environment;
    planning->question.scheduler = arena_text(planning->arena, campaign->scheduler);
    return origin;
}

void planning_ask_growth(struct planning *planning, struct store *store,
                         const struct campaign *campaign, struct addition_list additions)
{
    struct arena *arena = planning->arena;
    struct planner_question *question = &planning->question;
    struct revision origin = recall(planning, store, campaign);
    question->submission.definition = origin.definition;
    question->files = origin.files;
    question->campaign_directory = arena_text(arena, campaign->directory);
    FOR_EACH (addition, additions)
        *APPEND(arena, &question->additions) = (struct addition){
            arena_text(arena, addition->name), arena_text(arena, addition->value)};
    AUTO_TABLE struct counts keys = store_keys(store, campaign->id);
    FOR_EACH_KEY (key, keys)
        *APPEND(arena, &question->keys) = arena_text(arena, key);
    AUTO_CONFIGURATIONS struct configuration_rows rows = store_configurations(store, campaign->id);
    FOR_EACH (row, rows) {
        *APPEND(arena, &question->references) = row->reference;
        question->builds = MAX(question->builds, row->build);
    }
    const struct spec *first = store_spec(store, arena, campaign->id, 0);
    for (size_t i = 0; first && i < SIZE_COUNT; i++)
        if (FIND(first->values, size_names[i]))
            set_text(arena, &question->sizes, size_names[i],
                     text_named(first->values, size_names[i]));
    if (campaign->settings.against) {
        question->baseline = arena_new(arena, struct baseline);
        *question->baseline = store_baseline(store, arena, campaign->settings.against);
    }
    planning->asked_in = campaign->state;
    planning->revision = campaign->revision;
    planning->expected = planned_campaign_record();
}

static void recall_specs(struct planning *planning, struct store *store, int64_t campaign)
{
    struct arena *arena = planning->arena;
    AUTO_CONFIGURATIONS struct configuration_rows rows = store_configurations(store, campaign);
    FOR_EACH (row, rows)
        *APPEND(arena, &planning->question.specs) = (struct grouped_spec){
            row->group, arena_keep(arena, store_spec_text(store, campaign, row->position))};
}

void planning_ask_pins(struct planning *planning, struct store *store,
                       const struct campaign *campaign)
{
    struct arena *arena = planning->arena;
    struct planner_question *question = &planning->question;
    recall(planning, store, campaign);
    question->requests = campaign->settings.requests;
    question->pins = store_pins(store, (struct pin_set){.campaign = campaign->id}, arena);
    recall_specs(planning, store, campaign->id);
    planning->expected = retaken_pins_record();
}

void planning_ask_reread(struct planning *planning, struct store *store,
                         const struct campaign *campaign, const struct reread_body *body)
{
    struct arena *arena = planning->arena;
    struct planner_question *question = &planning->question;
    struct revision origin = recall(planning, store, campaign);
    question->submission.source = body->source;
    question->submission.file = body->file;
    question->submission.set = body->set;
    question->submission.current_directory = body->directory;
    question->files = origin.files;
    question->reread = arena_new(arena, struct reread_origin);
    *question->reread = (struct reread_origin){
        origin.definition, arena_keep(arena, store_written(store, campaign->id))};
    recall_specs(planning, store, campaign->id);
    planning->expected = planned_reread_record();
}
