#include "loop/commands.h"

#include "core/goals/goal.h"
#include "core/plan/plan.h"
#include "loop/driver.h"
#include "loop/identities.h"
#include "loop/updates.h"
#include "store/builds.h"
#include "store/jobs.h"
#include "store/misses.h"
#include "store/pins.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

static void add_details(struct store *store, int64_t id, const struct planned_campaign *plan)
{
    store_add_builds(store, id, plan->builds);
    store_add_pins(store, (struct pin_set){.campaign = id}, plan->pins);
    store_add_pins(store, (struct pin_set){.campaign = id, .baseline = true}, plan->baseline_pins);
    if (plan->settings.against) {
        store_inherit_installed(store, id, plan->settings.against);
        /* A program that lacks what its baseline printed is due a verdict, not a stop. */
        store_inherit_matches(store, id, plan->settings.against);
    }
    /* A campaign that grows has had most of them, with the lines of its file. */
    AUTO_ARENA struct arena arena = {0};
    struct warning_list earlier = store_warnings(store, &arena, id, WHOLE_CAMPAIGN);
    FOR_EACH (warning, plan->warnings)
        if (!FIND(earlier, warning->code))
            store_add_warning(store, id, WHOLE_CAMPAIGN, warning->code, warning->message);
}

static struct revision revision_of(const struct planned_campaign *plan, const char *file,
                                   double now)
{
    return (struct revision){.created = now,
                             .file = file,
                             .directory = plan->directory,
                             .definition = plan->definition,
                             .files = plan->files};
}

char *commands_new_directory(const struct engine *engine)
{
    char date[16];
    struct tm parts;
    strftime(date, sizeof date, "%Y%m%d", localtime_r(&(time_t){time(NULL)}, &parts));
    AUTO_FREE char *token = random_token(8);
    return xformat("%s/campaigns/%s-%s", engine->work_directory, date, token);
}

int commands_submit(struct engine *engine, const struct new_campaign *submission, int64_t *id,
                    struct error *err)
{
    struct store *store = engine->store;
    engine->platform->begin(store, STORE_DURABLE);
    *id = store_campaign_with_key(store, submission->idempotency_key);
    if (*id)
        return engine->platform->commit(store, err);

    const struct planned_campaign *plan = submission->plan;
    AUTO_FREE char *token = random_token(8);
    struct campaign campaign = {.scheduler = plan->scheduler,
                                .directory = submission->campaign_directory,
                                .seed = strtoll(token, NULL, 16),
                                .created = engine->platform->now(),
                                .settings = plan->settings};
    struct revision revision = revision_of(plan, submission->file, campaign.created);
    *id = store_add_campaign(store, &campaign, store_revision(store, plan->experiment, &revision),
                             submission->idempotency_key, &submission->inheritance);
    if (add_configurations(store, *id, submission->configurations, err) < 0)
        return store_abort(store, err);
    store_set_written(store, *id, submission->written);
    add_details(store, *id, plan);
    FOR_EACH (tag, plan->tags)
        store_set_tag(store, *id, *tag, true);
    if (engine->platform->commit(store, err) < 0)
        return -1;
    engine->platform->log(LOG_INFO, "campaign %lld (%s): submitted", (long long)*id,
                          plan->experiment);
    engine_advance(engine, *id);
    return 1;
}

/* So that `reread` and then `retry` is right, whether or not runs were missing. */
static bool is_done_by_reread(struct store *store, const struct campaign *campaign)
{
    struct reread_list rereads = campaign->settings.rereads;
    return campaign->state == CAMPAIGN_DONE && rereads.count &&
           rereads.items[rereads.count - 1].last_job == store_last_job(store, campaign->id);
}

/* Returns 1 if it has nothing to do, and that is no mistake. */
static int retry(struct store *store, const struct campaign *campaign, const struct order *order,
                 struct error *err)
{
    bool is_quiet = order->retaken && !store_next_active_job(store, campaign->id, 0);
    if (order->accept_changes && !is_quiet)
        return error_set(err, ERROR_CONFLICT,
                         "its jobs still measure the earlier files; pause it, or wait for its end");
    bool any = is_quiet && identities_renew(store, campaign, order->retaken, order->accept_changes);
    struct workload workload = store_workload(store, campaign->id);
    any = any || campaign->state == CAMPAIGN_CANCELLED || workload.stopped ||
          (campaign->state == CAMPAIGN_FAILED && workload.open) ||
          (campaign->state == CAMPAIGN_FAILED && goals[campaign->settings.goal.kind]->adds) ||
          (order->accept_changes && campaign->state == CAMPAIGN_PAUSED);
    AUTO_CONFIGURATIONS struct configuration_rows rows = store_configurations(store, campaign->id);
    store_reopen_builds(store, campaign->id, false);
    store_drop_warnings(store, campaign->id, "profile-failed");
    FOR_EACH (row, rows) {
        if (row->state == PROGRESS_GIVEN_UP)
            configuration_reopen(row);
        else if (!configuration_reopen_profiles(row))
            continue;
        save_configuration(store, campaign->id, row);
        any = true;
    }
    if (!any && is_done_by_reread(store, campaign))
        return 1;
    return any ? 0
               : error_set(err, ERROR_CONFLICT,
                           "nothing %s, so there is nothing to retry; use extend for more runs",
                           order->accept_changes ? "failed or changed" : "failed");
}

static int raise_budget(struct store *store, struct campaign *campaign, double core_hours,
                        struct error *err)
{
    double budget = campaign->settings.budget;
    if (!(core_hours > budget))
        return isnan(budget)
                   ? error_set(err, ERROR_CONFLICT, "it has no budget to raise")
                   : error_set(err, ERROR_CONFLICT,
                               "its budget is %g core-hours already; give the new total", budget);
    campaign->settings.budget = core_hours;
    store_save_settings(store, campaign);
    store_drop_warnings(store, campaign->id, "budget");
    AUTO_CONFIGURATIONS struct configuration_rows rows = store_configurations(store, campaign->id);
    FOR_EACH (row, rows) {
        if (!row->starved)
            continue;
        configuration_reopen(row);
        judge_configuration(store, campaign, row);
        save_configuration(store, campaign->id, row);
    }
    return 0;
}

static int check_total_runs(struct configuration_rows rows, struct error *err)
{
    int64_t runs = 0;
    FOR_EACH (row, rows)
        runs += row->rule.runs;
    return runs <= MOST_RUNS ? 0
                             : error_set(err, ERROR_INVALID,
                                         "it would have more than the limit of %d runs", MOST_RUNS);
}

static int extend(struct store *store, struct campaign *campaign, const struct order *order,
                  struct error *err)
{
    struct extension extension = order->extension;
    if (extension.core_hours > 0 && raise_budget(store, campaign, extension.core_hours, err) < 0)
        return -1;
    if (order->growth || !extension_adds_runs(extension))
        return 0;
    if (campaign->settings.goal.kind &&
        (!campaign_has_ended(campaign->state) || campaign->state == CAMPAIGN_CANCELLED))
        return error_set(err, ERROR_CONFLICT,
                         "its goal decides the number of runs until it is reached; extend it then");
    AUTO_CONFIGURATIONS struct configuration_rows rows = store_configurations(store, campaign->id);
    bool any = false;
    FOR_EACH (row, rows) {
        if ((order->configurations && !order->configurations[row->position]) ||
            row->state == PROGRESS_GIVEN_UP)
            continue;
        struct rule before = row->rule;
        row->rule = extension_apply(extension, before, &row->progress, row->state);
        judge_configuration(store, campaign, row);
        /* One that gains no run keeps the rule, and so the interval, that it was measured with. */
        if (row->state != PROGRESS_OPEN ||
            (before.runs == row->rule.runs && before.precision == row->rule.precision &&
             before.spread == row->rule.spread))
            continue;
        row->starved = false;
        save_configuration(store, campaign->id, row);
        any = true;
    }
    if (check_total_runs(rows, err) < 0)
        return -1;
    if (!order->configurations && !campaign->settings.goal.kind) {
        *APPEND(&campaign->arena, &campaign->settings.extensions) = extension;
        store_save_settings(store, campaign);
    }
    return any ? 0
               : error_set(err, ERROR_CONFLICT,
                           "that would add no run: each configuration has failed, or has that many "
                           "runs or that precision, or is at its maximum; ask for more");
}

/* Only what follows from the sweep changes. The rest may have been amended since the submission. */
static void take_settings(struct campaign *campaign, const struct settings *planned,
                          size_t first_new)
{
    struct settings *settings = &campaign->settings;
    settings->requests = planned->requests;
    settings->goal = planned->goal;
    settings->left_out = planned->left_out;
    /* The specs of release 1.0.0 list none, and are searched instead. */
    if (settings->result_files >= 0)
        settings->result_files = planned->result_files;
    FOR_EACH (metric, planned->metrics)
        if (!FIND(settings->metrics, metric->name))
            *APPEND(&campaign->arena, &settings->metrics) = *metric;
    *APPEND(&campaign->arena, &settings->batches) = (int64_t)first_new;
}

/* They get the runs that they would have by now, unless `own` asks for others. */
static void give_rules(struct store *store, const struct campaign *campaign,
                       struct configuration_rows rows, size_t first_new, struct extension own)
{
    for (struct configuration_row *row = rows.items + first_new; row < rows.items + rows.count;
         row++) {
        FOR_EACH (extension, campaign->settings.extensions)
            row->rule = extension_apply(*extension, row->rule, &row->progress, row->state);
        if (own.repetitions)
            row->rule = (struct rule){.runs = own.repetitions, .spread = row->rule.spread};
        row->rule = extension_apply(own, row->rule, &row->progress, row->state);
        save_configuration(store, campaign->id, row);
    }
}

/* The first pin of a path stands, so the new runs measure the same files as the old. */
static int grow(struct store *store, struct campaign *campaign, const struct planning *growth,
                double now, struct error *err)
{
    const struct planned_campaign *plan = &growth->answer.campaign;
    size_t existing = growth->question.keys.count;
    if (!growth->lines)
        return error_set(err, growth->error.kind, "%s", growth->error.message);
    if (campaign->state == CAMPAIGN_CANCELLED && growth->asked_in != CAMPAIGN_CANCELLED)
        return error_set(err, ERROR_CONFLICT, "it was cancelled meanwhile");
    if (campaign->revision != growth->revision)
        return error_set(err, ERROR_CONFLICT, "its definition has changed meanwhile; try again");
    if (add_configurations(store, campaign->id, growth->lines, err) < 0)
        return -1;
    AUTO_CONFIGURATIONS struct configuration_rows rows = store_configurations(store, campaign->id);
    if (rows.count == existing)
        return error_set(err, ERROR_CONFLICT,
                         "it has all of those values already, or its `exclude` leaves them out");
    give_rules(store, campaign, rows, existing, growth->extension);
    struct revision revision = revision_of(plan, growth->question.submission.file, now);
    store_revise_campaign(store, campaign->id, &revision);
    take_settings(campaign, &plan->settings, existing);
    store_save_settings(store, campaign);
    store_reopen_builds(store, campaign->id, false);
    /* These count configurations or their cost. */
    FOR_EACH_PART (code, "no-baseline baseline-left-out pack-cost", " ")
        store_drop_warnings(store, campaign->id, code);
    add_details(store, campaign->id, plan);
    return check_total_runs(rows, err);
}

static int apply(struct store *store, struct campaign *campaign, const struct order *order,
                 double now, struct error *err)
{
    enum campaign_state state = campaign->state;
    int outcome = campaign_obey(&state, order->command, err);
    if (outcome == 0 && order->command == COMMAND_RETRY)
        outcome = retry(store, campaign, order, err);
    if (outcome > 0)
        return 0;
    if (outcome < 0 || (order->growth && grow(store, campaign, order->growth, now, err) < 0) ||
        (order->command == COMMAND_EXTEND && extend(store, campaign, order, err) < 0))
        return error_prefix(err, "campaign %lld", (long long)campaign->id);
    if (order->command == COMMAND_RETRY || order->command == COMMAND_EXTEND)
        store_lift_stop(store, campaign->id);
    campaign_enter(campaign, state, NULL, now);
    tell_jobs(store, campaign);
    store_save_campaign(store, campaign);
    return 0;
}

int commands_obey(struct engine *engine, int64_t id, const struct order *order, struct error *err)
{
    struct store *store = engine->store;
    AUTO_CAMPAIGN struct campaign campaign = {0};
    engine->platform->begin(store, STORE_DURABLE);
    int outcome = store_campaign(store, id, &campaign)
                      ? apply(store, &campaign, order, engine->platform->now(), err)
                      : error_set(err, ERROR_NOT_FOUND, "there is no campaign %lld", (long long)id);
    if (outcome < 0)
        return store_abort(store, err);
    if (engine->platform->commit(store, err) < 0)
        return -1;
    engine->platform->log(LOG_INFO, "campaign %lld (%s): %s", (long long)id, campaign.experiment,
                          command_names[order->command]);
    if (order->growth)
        locks_outdate(&engine->locks, id);
    drivers_disturb(engine, &campaign);
    engine_advance(engine, id);
    return 0;
}

/* Where even this cannot be stored, the goal is asked again. */
void commands_grow(struct engine *engine, int64_t id, const struct planning *growth)
{
    struct order order = {COMMAND_EXTEND, .growth = growth};
    struct error err;
    if (commands_obey(engine, id, &order, &err) == 0)
        return;
    AUTO_FREE char *reason = xformat("its goal could not add configurations: %s", err.message);
    AUTO_CAMPAIGN struct campaign campaign = {0};
    engine->platform->begin(engine->store, STORE_DURABLE);
    if (store_campaign(engine->store, id, &campaign) && !campaign_has_ended(campaign.state)) {
        campaign_enter(&campaign, CAMPAIGN_FAILED, reason, engine->platform->now());
        store_save_campaign(engine->store, &campaign);
    }
    engine->platform->commit(engine->store, &err);
    engine_advance(engine, id);
}
