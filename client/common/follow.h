/* follow.h - waiting for a campaign's end, with its progress on standard error. */
#pragma once

#include "common/client.h"

#define OPTION_WAIT                                                                                \
    {                                                                                              \
        "wait", NULL, "show progress, and the results at the end"                                  \
    }

enum follow_display { FOLLOW_BAR, FOLLOW_EVERYTHING };

/* Starts from a status that is the latest reply, and returns the final one, which then is.
 * NULL on Ctrl-C, and if the daemon stays away. */
json_object *follow_campaign(struct client *client, json_object *status,
                             enum follow_display display, struct error *err);
/* Follows it, and prints its results and failures. With --json it prints the final status, or
 * the results if `json_results`. `warned` are the warnings that it has just printed, or NULL.
 * Returns the exit status, or -1. */
int follow_to_results(struct client *client, json_object *status, json_object *warned,
                      bool json_results, struct error *err);
int exit_status_for(json_object *status);
