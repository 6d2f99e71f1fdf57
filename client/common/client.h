/* client.h - what a command works with, and the steps that most commands share. */
#pragma once

#include "common/api.h"
#include "common/arguments.h"
#include "display/page.h"

struct client {
    struct arguments arguments;
    struct api api;
    bool json;
    struct page out;      /* standard output; written when the command returns */
    struct page messages; /* standard error; written after it */
};

/* With --json, prints the latest reply as it came and returns true. */
bool client_prints_json(struct client *client);

/* The path of the campaign on the command line, then of `below` unless that is NULL. */
struct text campaign_path(const struct client *client, const char *below);
/* Adds the option of this name, if it was given, as a query parameter that is a fraction. */
int path_add_share(struct text *path, const struct client *client, const char *name,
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
