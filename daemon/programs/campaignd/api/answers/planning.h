/* planning.h - ask campaign-plan a question, beside the loop. */
#pragma once

#include "api/http/request.h"
#include "model/plan.h"

struct planning {
    struct planner_question question;
    const struct record *expected;
    union {
        struct planned_campaign campaign;
        struct dry_run_answer dry_run;
        struct import_reply import;
        struct retaken_pins pins;
    } answer;
    const char *lines; /* those that follow the answer; NULL after a failure */
    struct error error;
    struct request *request;
    bool accept_changes; /* of a retry */
};

/* Becomes the request's state, with a blank question that the caller fills from the request's
 * arena. */
struct planning *planning_begin(struct request *request);
/* Calls `next` once the answer, a record of this kind, is there. Returns 0. */
int planning_ask(struct planning *planning, const struct record *expected, handler next);
