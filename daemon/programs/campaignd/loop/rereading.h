/* rereading.h - one `reread`, from its plan to the transaction that makes it count.
 * The runs go through campaign-read in batches, and then into the store's next edition. So memory
 * is flat, no step on the loop is long, and until the last one the campaign is as it was. */
#pragma once

#include "loop/members.h"
#include "loop/planning.h"
#include "loop/recount.h"

struct rereading {
    struct planning *planning;
    struct campaign campaign; /* as it was asked in; from the plan on, with the new settings */
    const char *reader;
    struct reader_question question;
    struct reading_lines {
        const char *plan, *spec, *metrics_hash;
    } * configurations; /* by position */
    struct recount recount;
    struct members members;
    TABLE_OF(trial_table, struct reading_trial) trials;
    TABLE_OF(range_table, struct value_range) ranges;
    struct text_map unread;
    int64_t edition, last_run, drafted;

    struct batch {
        struct text input;
        struct text_set configurations;
        int64_t last, bytes; /* its last run, and the size of its runs' output */
        char *answer;
        const char *rest; /* its lines that are not drafted yet */
    } batch;
    struct error error;
    struct arena arena;
};

/* Sets the question for the planner, which the caller runs. */
int rereading_begin(struct rereading *self, struct engine *engine, int64_t campaign,
                    const struct reread_body *body, struct error *err);
int rereading_take_plan(struct rereading *self, struct error *err);
void rereading_clear(struct rereading *self);

/* These three follow each other for as long as rereading_has_runs_left. Those with a deadline, by
 * the monotonic clock, return 0 if they must be called again, and 1 when they are done. */
int rereading_gather(struct rereading *self, struct store *store, double deadline);
/* Blocks. */
void rereading_read(struct rereading *self);
int rereading_draft(struct rereading *self, struct store *store, double deadline,
                    struct error *err);
#define rereading_has_runs_left(self) ((self)->drafted < (self)->last_run)

/* Then this, which returns whether it is done. */
bool rereading_judge(struct rereading *self, struct store *store, double deadline);

/* Makes the new reading the campaign's, unless it looks like a mistake. The reply points into
 * `self`. */
int rereading_adopt(struct rereading *self, struct store *store, double now,
                    struct reread_reply *reply, struct error *err);
