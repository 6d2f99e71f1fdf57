/* commands.h - what users do to campaigns. Each is one durable transaction of its own. */
#pragma once

#include "core/decisions/configuration.h"
#include "loop/planning.h"

struct new_campaign {
    const struct planned_campaign *plan;
    const char *configurations; /* the lines that follow the planner's answer */
    struct inheritance inheritance;
    const char *written, *file, *campaign_directory, *idempotency_key;
};

/* A campaign's directory is named before it has an id, as its plan holds paths below it. */
char *commands_new_directory(const struct engine *engine);

/* Gives the new campaign's id, and returns 1; or returns 0 with the id of the one that the same
 * idempotency key has made already. */
int commands_submit(struct engine *engine, const struct new_campaign *submission, int64_t *id,
                    struct error *err);

struct order {
    enum command command;
    struct extension extension;    /* for COMMAND_EXTEND */
    const bool *configurations;    /* by position, those to extend; NULL for all */
    const struct planning *growth; /* or, in place of those, the answer to planning_ask_growth */
    const struct retaken_pins *retaken; /* for COMMAND_RETRY, or NULL */
    bool accept_changes;
};

int commands_obey(struct engine *engine, int64_t id, const struct order *order, struct error *err);

/* Adds the configurations that the campaign's goal has asked for, or else fails the campaign. */
void commands_grow(struct engine *engine, int64_t id, const struct planning *growth);
