/* feed.h - the latest changes to campaigns, as numbered events that all clients share.
 * A change only marks its campaign. It becomes an event when a client asks, so a daemon that nobody
 * watches pays nothing, and a client is no more than a number: a slow one holds nothing back. */
#pragma once

#include "api/http/request.h"

enum { FEED_MOST_EVENTS = 1024 };

struct feed_event {
    int64_t campaign;
    bool deleted;
    struct text text; /* as it is sent */
};

struct feed {
    char *epoch; /* tells this process's numbers from those before a restart */
    struct feed_event events[FEED_MOST_EVENTS];
    int64_t forgotten, last; /* it holds the events after the one, up to the other */
    size_t bytes;
    int64_t marked[FEED_MOST_EVENTS];
    size_t marked_count;
    double published; /* by the monotonic clock */
    int clients;
};

struct feed *feed_create(void);
void feed_free(struct feed *feed);

/* Returns whether it is the first mark since the last events. */
bool feed_mark(struct feed *feed, int64_t campaign);
/* Seconds until the marks may become events: 0 for now, INFINITY if there are none. */
double feed_delay(const struct feed *feed);
/* Turns the marks into events. Ends the request's transaction. */
int feed_publish(struct feed *feed, struct request *request, struct error *err);
/* For a number that the feed holds. */
const struct feed_event *feed_event(const struct feed *feed, int64_t number);

/* Appends an event with this number, whose data is TYPED(...). Without a name, only the id. */
void feed_write(const struct feed *feed, struct text *text, int64_t number, const char *name,
                const struct record *record, const void *data);
/* Appends a campaign as it is now, with the last number; or nothing and false if it is gone. */
bool feed_write_campaign(const struct feed *feed, struct text *text, struct request *request,
                         int64_t id);
/* The number in one of this feed's ids, or -1. */
int64_t feed_number(const struct feed *feed, const char *id);
