/* api.h - calls to the daemon: see docs/api.md.
 * A failure is ERROR_UNAVAILABLE if no reply came. Otherwise the message is the daemon's, and the
 * kind ERROR_INVALID for status 400, ERROR_NOT_FOUND for 404, and ERROR_SYSTEM for the rest. */
#pragma once

#include "campaign/json.h"
#include "campaign/text.h"

struct api {
    void *curl;
    char *address; /* the socket's path, or the URL without a final slash */
    bool remote;
    char *token;
    const char *ca_file; /* lent; NULL for the system's authorities */
    bool patient;        /* set by a command whose work has no deadline */
    /* Of the latest call. */
    struct text reply; /* as it came */
    long status;       /* 0 if no reply came */
    bool broke_off;    /* the daemon may have acted on the request, but the connection ended */
};

struct call {
    const char *method; /* NULL for GET */
    const char *path;
    json_object *body;           /* or NULL */
    const char *idempotency_key; /* or NULL */
    FILE *sink; /* unless NULL, it takes a successful reply of any size as it comes */
};

/* The daemon is at the URL, or at the socket if that is NULL. Only the first call connects. */
void api_open(struct api *api, const char *socket, const char *url, const char *token);
void api_close(struct api *api);

/* Leaves the reply in `api->reply`. Gives up at a deferred Ctrl-C. */
int api_send(struct api *api, struct call call, struct error *err);
/* The same, and returns the reply decoded, or NULL. */
json_object *api_call(struct api *api, struct call call, struct error *err);
json_object *api_get(struct api *api, const char *path, struct error *err);
json_object *api_post(struct api *api, const char *path, json_object *body, struct error *err);

/* `start`, and then the segment unless it is NULL. */
struct text path_of(const char *start, const char *segment);
/* Appends "/" and the escaped segment. */
void path_add_segment(struct text *path, const char *segment);
/* Appends an escaped query parameter, unless `value` is NULL. */
void path_add_query(struct text *path, const char *name, const char *value);
