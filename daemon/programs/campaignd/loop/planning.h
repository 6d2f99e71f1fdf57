/* planning.h - ask campaign-plan a question, beside the loop. */
#pragma once

#include "loop/engine.h"
#include "model/plan.h"
#include "model/reread.h"

struct planning {
    struct planner_question question;
    const struct record *expected;
    union {
        struct planned_campaign campaign;
        struct dry_run_answer dry_run;
        struct import_reply import;
        struct retaken_pins pins;
        struct planned_reread reread;
    } answer;
    const char *lines; /* those that follow the answer; NULL after a failure */
    struct error error;
    const char *planner;
    struct arena *arena; /* holds all of it, and has no other user while the planner works */
    enum campaign_state asked_in; /* of a campaign that is to grow */
    int revision;                 /* that it had then */
    struct extension extension;   /* that the user has asked for beside the values */
    bool accept_changes;          /* of a retry */
};

/* With a blank question, which the caller fills. */
struct planning *planning_create(const struct engine *engine, struct arena *arena);
/* Blocks until the answer, a record of the `expected` kind, is there. */
void planning_run(void *state);
/* Decodes the first line that a helper has printed, and returns the others. NULL if that line tells
 * of a failure. */
const char *helper_answer_parse(const char *lines, const struct record *expected, void *answer,
                                struct arena *arena, struct error *err);

/* Asks, within a transaction, for the campaign's plan with further values of its parameters. */
void planning_ask_growth(struct planning *planning, struct store *store,
                         const struct campaign *campaign, struct addition_list additions);
/* Asks for the versions that the campaign's files have now. */
void planning_ask_pins(struct planning *planning, struct store *store,
                       const struct campaign *campaign);
/* Asks how the campaign is to be read from now on. */
void planning_ask_reread(struct planning *planning, struct store *store,
                         const struct campaign *campaign, const struct reread_body *body);
