/* request.h - one HTTP request, as its handler sees it.
 * A handler replies, fails, or defers to a later handler. It runs within a transaction, so that
 * it reads one state and a fault of the database becomes its reply. */
#pragma once

#include "campaign/json.h"
#include "campaign/text.h"
#include "loop/engine.h"
#include "model/api.h"

struct request;
typedef int (*handler)(struct request *request, struct error *err);

struct server {
    /* Set by the caller, in a zeroed server. */
    struct engine *engine;
    const char *state_directory;
    const struct strings *origins; /* whose pages may call us, beside our own */
    /* Sets the request's next handler, or its reply. */
    void (*route)(struct request *request, const char *method, const char *path);
    struct feed *feed;
    struct cache *cache;

    double started;
    struct port *ports;
    struct hold *holds;
    int planners;
    struct request *awaiting; /* a planner; oldest first */
    bool stopping;
};

struct request {
    struct server *server;
    struct engine *engine;
    struct store *store;
    struct MHD_Connection *connection;

    enum scope scope; /* the caller's */
    struct text body;
    struct strings arguments; /* the parts of the path that its route leaves open */
    const char *action;       /* the route's last part, for a handler that serves several */
    struct campaign campaign; /* the one that the path names, read afresh for each handler */

    /* Lasts as long as the request, so a handler that streams or waits for itself needs another. */
    struct arena arena;
    void *state;                     /* a deferring handler's own */
    void (*free_state)(void *state); /* NULL if all of it is in the arena */

    struct text chunk; /* what a streaming handler has to send */

    /* Set in a request that another makes for a part of its reply: names and values in turn, and
     * NULL. It has no connection and no headers, and its reply is left in `chunk`. */
    const char *const *inner_query;
    bool keeps_reply; /* in `chunk` likewise, for the cache */

    /* The rest is the server's. */
    struct port *port;
    struct request *next_awaiting;
    size_t received, chunk_sent;
    bool reads, suspended, in_store, plans, streaming, broken;
    int64_t campaign_id;
    enum durability durability;
    handler next, after_naming;
    void (*work)(void *state);
    double hold_seconds;
    unsigned status;
    struct MHD_Response *response;
};

/* Frees all that the request holds. */
void request_clear(struct request *request);

/* An entity tag is a hash of the reply, so it holds across restarts and restores. */
enum { ETAG_DIGITS = 32 };
struct etag {
    char text[ETAG_DIGITS + sizeof "\"\""];
};
struct etag etag_of(const char *bytes, size_t length);

/* Replies with a record of model/, as JSON, and returns 0. Its streams are filled at once. */
#define reply_record(request, status, name, value) reply_typed(request, status, TYPED(name, value))
int reply_typed(struct request *request, unsigned status, const struct record *record,
                const void *value);

/* Appends one line of JSON, in valid UTF-8. */
void append_record_line(struct text *text, const struct record *record, const void *value);

/* Each takes over the reply's contents, and returns 0. A GET's 200 has an ETag, and becomes a 304
 * if the caller has that already. */
int reply_bytes(struct request *request, struct text *bytes);
int reply_content(struct request *request, unsigned status, const char *type, struct text *bytes);
int reply_tagged(struct request *request, const char *type, struct text *bytes, struct etag etag);
int reply_response(struct request *request, unsigned status, const char *type,
                   struct MHD_Response *response);
void reply_problem(struct request *request, unsigned status, const char *detail);
/* Starts a reply of `size` bytes, or -1 if that is not known. Once the headers are out, `next`
 * appends to the request's chunk. It may defer or wait as well, which takes effect when the chunk
 * is sent; the reply ends when a handler does neither. It breaks off if one fails, the token is
 * revoked or the daemon stops. Only sending shows that the client has left, so send something
 * at least every 15 s. Returns 0. */
int reply_stream(struct request *request, const char *type, int64_t size, handler next);
/* After one of the above. It replaces a default of access.c, such as Cache-Control. */
void reply_header(struct request *request, const char *name, const char *value);

/* Calls `work`, unless NULL, with the request's state beside the loop; then `next`. Returns 0. */
int request_defer(struct request *request, void (*work)(void *state), handler next);
/* The same for work that starts a planner or the like, of which only a few run at once. */
int request_defer_planning(struct request *request, void (*work)(void *state), handler next);
/* Calls `next` after `seconds`, or sooner if the request's campaign ends meanwhile. */
int request_wait(struct request *request, double seconds, handler next);
/* For long work on the loop: the moment, by the monotonic clock, at which a handler that begins
 * now should stop; and the way to have `next` go on once the others have had their turn. */
double request_turn_end(void);
int request_yield(struct request *request, handler next);
/* Calls `next` when the request's campaign has ended and has no job left, or after `seconds`. */
int request_hold(struct request *request, double seconds, handler next);

/* For a handler that calls on the engine, which makes transactions of its own: ends the
 * request's, and opens it again with the campaign read afresh. */
int request_leave_store(struct request *request, struct error *err);
int request_enter_store(struct request *request, struct error *err);

/* NULL if absent. */
const char *request_parameter(struct request *request, const char *name);
const char *request_header(struct request *request, const char *name);
/* Leaves `*value` alone if the parameter is absent. */
int request_integer(struct request *request, const char *name, int64_t least, int64_t most,
                    int64_t *value, struct error *err);
/* The same for a number from 0 to 1. */
int request_fraction(struct request *request, const char *name, double *value, struct error *err);
/* The same for a Unix time, which may be given as a date or an age. */
int request_moment(struct request *request, const char *name, double *value, struct error *err);
/* The same for true or false. */
int request_flag(struct request *request, const char *name, bool *value, struct error *err);
/* NULL if absent, else one of `names`. */
int request_choice(struct request *request, const char *name, const char *const *names,
                   size_t count, const char **value, struct error *err);
/* Decodes the body into the request's arena, and refuses unknown fields. No body is {}. */
#define request_body(request, name, value, err) request_typed(request, TYPED(name, value), err)
/* Without a record, the body must have no fields. */
int request_typed(struct request *request, const struct record *record, void *value,
                  struct error *err);
/* Its two steps. The caller drops the object, which is NULL if the body is none. */
json_object *request_json(struct request *request, struct error *err);
int request_decode(struct request *request, const struct record *record, void *value,
                   json_object *body, struct error *err);

enum { DEFAULT_PAGE = 100, LARGEST_PAGE = 1000 };

struct paging {
    struct request *request;
    int64_t limit;
    int64_t cursor; /* the last id so far: at first that of the page before, or 0 */
    struct integers ids;
    const char *next;
};

int request_page(struct request *request, struct paging *page, struct error *err);
/* Takes the id that follows the cursor, or 0 if none does. Returns whether to go on. */
bool page_add(struct paging *page, int64_t id);
/* One item for each id. `fill` gets the page as its context. */
#define page_stream(page, filler)                                                                  \
    ((struct item_stream){.count = (page)->ids.count, .fill = (filler), .context = (page)})
/* The `next` of a page whose last entry has this id: NULL if no more follow. */
const char *page_cursor(struct request *request, bool more, int64_t last);
