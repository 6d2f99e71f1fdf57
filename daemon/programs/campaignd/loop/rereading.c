#include "loop/rereading.h"

#include "campaign/clock.h"
#include "campaign/places.h"
#include "campaign/process.h"
#include "store/editions.h"
#include "store/runs.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

/* A batch ends at either: bytes of the reader's input, or of its runs' output. */
enum { BATCH_INPUT = 512 * 1024, BATCH_OUTPUT = 256 << 20 };
/* The reader's deadline is for a file system that hangs, and not for one that is slow. */
enum { READING_SECONDS = 90, SLOWEST_BYTES_PER_SECOND = 256 * 1024 };

int rereading_begin(struct rereading *self, struct engine *engine, int64_t campaign,
                    const struct reread_body *body, struct error *err)
{
    struct store *store = engine->store;
    self->reader = arena_keep(&self->arena, helper_path("campaign-read"));
    if (!self->reader)
        return error_set(err, ERROR_SYSTEM, "campaign-read is missing; install campaignd again");
    store_campaign(store, campaign, &self->campaign);
    self->question = (struct reader_question){.directory = self->campaign.directory,
                                              .pruned_job = store_pruned_job(store, campaign)};
    self->last_run = store_last_run(store, campaign);
    self->edition = store_edition(store, campaign) + 1;
    self->planning = planning_create(engine, &self->arena);
    planning_ask_reread(self->planning, store, &self->campaign, body);
    recount_begin(&self->recount, store, campaign);
    return 0;
}

/* Stored values do not tell in which order they were printed. */
static void keep_members(struct rereading *self, struct metric_traits_list before)
{
    struct named_number_list names = {0};
    FOR_EACH (metric, before)
        if (metric->family)
            APPEND(&self->arena, &names)->name = metric->name;
    members_admit(&self->members, &names);
}

int rereading_take_plan(struct rereading *self, struct error *err)
{
    const struct planned_reread *plan = &self->planning->answer.reread;
    const char *lines = self->planning->lines;
    if (!lines) {
        *err = self->planning->error;
        return -1;
    }
    size_t count = self->recount.before.count;
    self->configurations = arena_zeroed(&self->arena, count, sizeof *self->configurations);
    for (size_t i = 0; i < count && *lines; i++) {
        self->configurations[i].plan = arena_keep(&self->arena, string_next_line(&lines));
        self->configurations[i].spec = arena_keep(&self->arena, string_next_line(&lines));
    }
    struct settings *settings = &self->campaign.settings;
    const struct metric_traits *was = FIND(settings->metrics, settings->primary);
    const struct metric_traits *is = FIND(plan->metrics, plan->primary);
    self->recount.reshuffled = !was || !is || was->better != is->better ||
                               !string_equals(settings->primary, plan->primary);
    settings->primary = plan->primary;
    settings->scaling = plan->scaling;
    struct metric_traits_list earlier = settings->metrics;
    settings->metrics = plan->metrics;
    self->members = (struct members){.campaign = &self->campaign};
    if (self->question.pruned_job)
        keep_members(self, earlier);
    self->question.needs_output = !plan->changes.count;
    return 0;
}

static void batch_clear(struct batch *batch)
{
    text_free(&batch->input);
    table_free(&batch->configurations);
    free(batch->answer);
    *batch = (struct batch){0};
}

void rereading_clear(struct rereading *self)
{
    batch_clear(&self->batch);
    recount_clear(&self->recount);
    members_clear(&self->members);
    table_free(&self->trials);
    table_free(&self->ranges);
    table_free(&self->unread);
    campaign_clear(&self->campaign);
    arena_free(&self->arena);
}

/* ---- To the reader ---- */

static void add_line(struct text *input, char *line)
{
    text_printf(input, "%s\n", line);
    free(line);
}

static void gather_run(struct rereading *self, struct store *store, int64_t id)
{
    struct batch *batch = &self->batch;
    AUTO_ARENA struct arena arena = {0};
    struct run run;
    if (!store_run(store, &arena, self->campaign.id, id, &run))
        return;
    struct reader_line line = {
        .run = {id, run.job, id <= self->recount.before.items[run.configuration].apart_until, run}};
    if (set_add(&batch->configurations, arena_format(&arena, "%d", run.configuration))) {
        line.plan = self->configurations[run.configuration].plan;
        line.spec = self->configurations[run.configuration].spec;
    }
    add_line(&batch->input, record_dump(reader_line, &line));
    batch->bytes += MAX(run.stdout_part.length, 0) + MAX(run.stderr_part.length, 0);
    FOR_EACH (text, run.files)
        batch->bytes += text->part.length;
}

int rereading_gather(struct rereading *self, struct store *store, double deadline)
{
    struct batch *batch = &self->batch;
    if (!batch->input.length) {
        add_line(&batch->input, record_dump(reader_question, &self->question));
        batch->last = self->drafted;
    }
    while (batch->last < self->last_run && batch->input.length < BATCH_INPUT &&
           batch->bytes < BATCH_OUTPUT) {
        gather_run(self, store, ++batch->last);
        if (clock_monotonic() > deadline)
            return 0;
    }
    return 1;
}

/* ---- From the reader ---- */

static void merge_trial(struct rereading *self, struct reading_trial trial)
{
    struct reading_trial *known = TABLE_PUT(&self->trials, trial.key);
    if (!known->key) {
        *known = trial;
        record_keep(reading_trial, known, &self->arena);
    }
    known->succeeded |= trial.succeeded;
    known->fails_runs |= trial.fails_runs;
    known->is_suspect |= trial.is_suspect;
}

void rereading_read(struct rereading *self)
{
    struct batch *batch = &self->batch;
    struct error *err = &self->error;
    struct process_request call = {
        .argv = (char *[]){(char *)self->reader, NULL},
        .input = batch->input.data,
        .deadline = READING_SECONDS + (double)batch->bytes / SLOWEST_BYTES_PER_SECOND,
    };
    batch->answer = process_answer(&call, err);
    if (!batch->answer)
        return;
    AUTO_ARENA struct arena arena = {0};
    struct reader_answer answer;
    batch->rest = helper_answer_parse(batch->answer, TYPED(reader_answer, &answer), &arena, err);
    if (!batch->rest)
        return;
    FOR_EACH (trial, answer.trials)
        merge_trial(self, *trial);
    FOR_EACH (metric, answer.unread)
        if (!map_get(self->unread, metric->name))
            map_set(&self->unread, metric->name, metric->value);
}

static void note_ranges(struct rereading *self, const struct run *run)
{
    FOR_EACH (metric, run->metrics) {
        struct value_range *range = TABLE_PUT(&self->ranges, metric->name);
        range->min = range->runs ? fmin(range->min, metric->value) : metric->value;
        range->max = range->runs ? fmax(range->max, metric->value) : metric->value;
        range->runs++;
    }
}

static const char *metrics_hash_of(struct rereading *self, int position)
{
    struct reading_lines *lines = &self->configurations[position];
    struct reading_plan plan;
    if (!lines->metrics_hash &&
        record_parse(reading_plan, &plan, lines->plan, &self->arena, IGNORED) == 0)
        lines->metrics_hash = plan.metrics_hash;
    return lines->metrics_hash;
}

static int draft_run(struct rereading *self, struct store *store, const char *line,
                     struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    struct reread_run reread;
    if (record_parse(reread_run, &reread, line, &arena, err) < 0)
        return -1;
    struct run *run = &reread.run;
    run->id = self->drafted = reread.id;
    run->job = reread.job;
    recount_run(&self->recount, store, &reread, metrics_hash_of(self, run->configuration), &arena);
    members_admit(&self->members, &run->metrics);
    members_learn_units(&self->members, run, &arena);
    if (run->kind == RUN_TIMED && run->outcome == RUN_OK && !reread.apart)
        note_ranges(self, run);
    store_put_run(store, self->campaign.id, self->edition, run);
    return 0;
}

int rereading_draft(struct rereading *self, struct store *store, double deadline, struct error *err)
{
    struct batch *batch = &self->batch;
    if (!batch->rest) {
        *err = self->error;
        return -1;
    }
    while (*batch->rest) {
        AUTO_FREE char *line = string_next_line(&batch->rest);
        if (draft_run(self, store, line, err) < 0)
            return -1;
        if (clock_monotonic() > deadline)
            return 0;
    }
    batch_clear(batch);
    return 1;
}

/* The draft counts only within this transaction, so nobody else sees it. */
bool rereading_judge(struct rereading *self, struct store *store, double deadline)
{
    store_set_edition(store, self->campaign.id, self->edition);
    bool is_done = recount_judge(&self->recount, store, &self->campaign, deadline);
    store_set_edition(store, self->campaign.id, self->edition - 1);
    return is_done;
}
