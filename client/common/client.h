/* client.h - what a command works with, and the steps that most commands share. */
#pragma once

#include "common/api.h"
#include "common/arguments.h"
#include "views/views.h"

struct client {
    struct arguments arguments;
    struct api api;
    bool json;
    struct page out;      /* standard output; written when the command returns */
    struct page messages; /* standard error; written after it */
};

/* Finds the daemon from the options and the environment. */
void client_open_api(struct client *client);
/* With --json, prints the latest reply as it came and returns true. */
bool client_prints_json(struct client *client);
/* Takes over the latest reply, which is NULL after a failure, and prints it as JSON or through the
 * view. Returns the exit status, or -1. */
int client_show(struct client *client, json_object *reply,
                void (*view)(struct page *page, json_object *reply));

/* The path of the campaign on the command line, then of `below` unless that is NULL. */
struct text campaign_path(const struct client *client, const char *below);
/* Adds the configuration on the command line, and the options in `names`, which blanks separate,
 * as query parameters. Only a PERCENT, which goes as a fraction, can fail. */
int path_add_choices(struct text *path, const struct client *client, const char *names,
                     struct error *err);
/* Adds those, and fetches the path. NULL on failure. */
json_object *client_get(struct client *client, struct text *path, const char *names,
                        struct error *err);
/* Fetches its status, and from then on calls it by its number, since a name such as `last` may
 * come to mean another campaign between two requests. NULL on failure. */
json_object *campaign_resolve(struct client *client, struct error *err);
/* Makes the campaign of this status the one that the command is about. */
void campaign_adopt(struct client *client, json_object *status);

#define OPTION_LIMIT                                                                               \
    {                                                                                              \
        "limit", "N", "show at most this many"                                                     \
    }
#define OPTION_CURSOR                                                                              \
    {                                                                                              \
        "cursor", "CURSOR", "go on where an earlier page ended"                                    \
    }

/* Fetches a list, honouring --limit and --cursor. With --json that is one page. Otherwise pages
 * are joined under `key`, up to --limit or `usual_limit` items, with a message if more remain. */
json_object *client_fetch_list(struct client *client, const char *path, const char *key,
                               int64_t usual_limit, struct error *err);
