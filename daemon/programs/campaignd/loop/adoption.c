/* adoption.c - the last step of a reread: see rereading.h. */
#include "loop/rereading.h"

#include "core/decisions/clues.h"
#include "store/editions.h"
#include "store/jobs.h"

/* They are in the settings, which each request reads. */
enum { MOST_REREADS_KEPT = 10, MOST_CHANGES_KEPT = 50 };

/* What the agent says of a reading. */
static const char *const reading_warnings[] = {"several-matches", "one-rank-worlds",
                                               "too-many-members", "unsaid-rate"};

static char *explain(const struct reading_trial *trial,
                     void (*add_clues)(struct text *, const struct clues *))
{
    struct text text = {0};
    text_printf(&text, "no run %s; in run %lld, %s", trial->name, (long long)trial->run,
                trial->cause);
    add_clues(&text, &trial->nearest);
    return text_take(&text);
}

static int check_for_mistakes(const struct rereading *self, struct error *err)
{
    const struct recount *recount = &self->recount;
    FOR_EACH_VALUE (trial, self->trials)
        if (!trial->succeeded &&
            (trial->is_suspect || (trial->fails_runs && !recount->successes))) {
            AUTO_FREE char *message = explain(trial, clues_tell);
            return error_set(err, ERROR_INVALID, "%s", message);
        }
    if (recount->successes_before && !recount->successes)
        return error_set(err, ERROR_INVALID, "that would fail every run; in run %lld, %s",
                         (long long)recount->first_failure, recount->first_error);
    return 0;
}

static void store_definition(struct rereading *self, struct store *store, double now)
{
    const struct planned_reread *plan = &self->planning->answer.reread;
    struct campaign *campaign = &self->campaign;
    struct revision *revision = store_revision_of(store, &self->arena, campaign->id);
    if (revision && plan->changes.count) {
        revision->created = now;
        revision->definition = plan->definition;
        revision->files = plan->files;
        campaign->revision = store_revise_campaign(store, campaign->id, revision);
    }
    if (plan->changes.count)
        store_drop_warnings(store, campaign->id, "preset");
    store_set_written(store, campaign->id, plan->written);
    FOR_EACH (row, self->recount.before)
        store_replace_spec(store, campaign->id, row->position,
                           self->configurations[row->position].spec);
}

static struct reread record(struct rereading *self, struct store *store, double now)
{
    struct campaign *campaign = &self->campaign;
    struct reread reread = self->recount.totals;
    reread.at = now;
    reread.revision = campaign->revision;
    reread.last_job = store_last_job(store, campaign->id);
    reread.changes = self->planning->answer.reread.changes;
    struct reread_list *kept = &campaign->settings.rereads;
    if (kept->count == MOST_REREADS_KEPT)
        *kept = (struct reread_list){kept->items + 1, .count = kept->count - 1};
    struct reread *entry = APPEND(&campaign->arena, kept);
    *entry = reread;
    if (entry->changes.count > MOST_CHANGES_KEPT)
        entry->changes.count = MOST_CHANGES_KEPT;
    return reread;
}

static struct value_range_list list_ranges(struct rereading *self)
{
    struct value_range_list ranges = {0};
    FOR_EACH (metric, self->campaign.settings.metrics) {
        const struct value_range *range = TABLE_GET(self->ranges, metric->name);
        if (range && !metric->built_in)
            *APPEND(&self->arena, &ranges) = (struct value_range){
                metric->name, metric->unit, range->runs, range->min, range->max};
    }
    return ranges;
}

static struct warning_list list_warnings(struct rereading *self)
{
    struct warning_list warnings = self->planning->answer.reread.warnings;
    FOR_EACH_VALUE (cause, self->unread)
        add_warning(&self->arena, &warnings, "not-reread",
                    "metric %s keeps its stored values where they cannot be read again: %s",
                    KEY_OF(cause), *cause);
    FOR_EACH_VALUE (trial, self->trials)
        if (!trial->succeeded)
            add_warning(&self->arena, &warnings, "never-matched", "%s",
                        (char *)arena_keep(&self->arena, explain(trial, clues_mention)));
    AUTO_TABLE struct text_set codes = {0};
    for (size_t i = 0; i < self->recount.warning_count; i++)
        if (set_add(&codes, self->recount.warnings[i].warning.code))
            *APPEND(&self->arena, &warnings) = self->recount.warnings[i].warning;
    return warnings;
}

int rereading_adopt(struct rereading *self, struct store *store, double now,
                    struct reread_reply *reply, struct error *err)
{
    struct campaign *campaign = &self->campaign;
    if (check_for_mistakes(self, err) < 0)
        return -1;
    store_set_edition(store, campaign->id, self->edition);
    store_definition(self, store, now);
    /* Those about pruned output could not be found again. */
    for (size_t i = 0; i < COUNT_OF(reading_warnings) && !self->question.pruned_job; i++)
        store_drop_warnings(store, campaign->id, reading_warnings[i]);
    struct reread reread = record(self, store, now);
    members_save(&self->members, store);
    store_save_settings(store, campaign);
    int64_t missing = recount_store(&self->recount, store, campaign, now);
    store_save_campaign(store, campaign);
    /* Their twins are held against this one's values. */
    for (int64_t id = 0; (id = store_next_rematch(store, campaign->id, id));)
        store_touch_campaign(store, id);
    *reply = (struct reread_reply){.id = campaign->id,
                                   .experiment = campaign->experiment,
                                   .state = campaign->state,
                                   .reread = reread,
                                   .missing = missing,
                                   .metrics = list_ranges(self),
                                   .warnings = list_warnings(self)};
    return 0;
}
