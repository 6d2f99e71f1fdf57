/* events.c - streams of server-sent events: each client's way through the feed. */
#include "api/handlers/handlers.h"

#include "api/answers/feed.h"
#include "api/http/flow.h"
#include "api/http/port.h"
#include "campaign/clock.h"

#include <math.h>

enum {
    /* Fewer than a port's connections, so that streams cannot crowd out other requests. */
    MOST_CLIENTS = 224,
    HEARTBEAT_SECONDS = 10,
    RECONNECT_MILLISECONDS = 2000,
    PIECE_BYTES = 64 * 1024,
};

struct subscription {
    struct feed *feed;
    int64_t campaign; /* 0 for all */
    int64_t position; /* the number of the last event that it has passed */
    double heartbeat; /* when it is due, by the monotonic clock */
    bool ended;
};

static void unsubscribe(void *state)
{
    ((struct subscription *)state)->feed->clients--;
}

/* One campaign's stream goes on with that campaign as it is now. */
static void resynchronise(struct request *request, const char *reason)
{
    struct subscription *self = request->state;
    self->position = self->feed->last;
    feed_write(self->feed, &request->chunk, self->position, "resync",
               TYPED(resync_notice, &(struct resync_notice){reason}));
    self->ended = self->campaign &&
                  !feed_write_campaign(self->feed, &request->chunk, request, self->campaign);
}

static void catch_up(struct request *request)
{
    struct subscription *self = request->state;
    if (self->position < self->feed->forgotten)
        resynchronise(request, "expired");
    while (!self->ended && self->position < self->feed->last &&
           request->chunk.length < PIECE_BYTES) {
        const struct feed_event *event = feed_event(self->feed, ++self->position);
        if (self->campaign && self->campaign != event->campaign)
            continue;
        text_append_bytes(&request->chunk, event->text.data, event->text.length);
        self->ended = self->campaign && event->deleted;
    }
}

static int send_events(struct request *request, struct error *err)
{
    struct subscription *self = request->state;
    struct feed *feed = self->feed;
    if (port_peer_has_left(request->connection))
        return 0;
    if (feed_delay(feed) == 0) {
        flow_hasten(request->server, send_events, 0);
        if (feed_publish(feed, request, err) < 0 || request_enter_store(request, err) < 0)
            return -1;
    }
    catch_up(request);
    double now = clock_monotonic();
    if (self->ended)
        return 0;
    if (!request->chunk.length && now < self->heartbeat)
        return request_wait(request, fmin(feed_delay(feed), self->heartbeat - now), send_events);
    /* A bare id keeps a quiet campaign's place from expiring while others are busy. */
    if (!request->chunk.length)
        feed_write(feed, &request->chunk, self->position, NULL, NULL, NULL);
    self->heartbeat = now + HEARTBEAT_SECONDS;
    /* A wait would begin only once the chunk is sent, and miss what happened meanwhile. */
    return request_defer(request, NULL, send_events);
}

static int greet(struct request *request, struct error *err)
{
    (void)err;
    struct subscription *self = request->state;
    const char *id = request_header(request, "Last-Event-ID");
    text_printf(&request->chunk, "retry: %d\n\n", RECONNECT_MILLISECONDS);
    self->heartbeat = clock_monotonic() + HEARTBEAT_SECONDS;
    self->position = id ? feed_number(self->feed, id) : -1;
    if (self->position < 0)
        resynchronise(request, id && *id ? "restarted" : "new");
    return request_defer(request, NULL, send_events);
}

int get_events(struct request *request, struct error *err)
{
    struct feed *feed = request->server->feed;
    if (feed->clients >= MOST_CLIENTS) {
        /* Those that have left find that out when they wake. */
        flow_hasten(request->server, send_events, 0);
        return error_set(err, ERROR_UNAVAILABLE,
                         "%d event streams are open, which is the limit; try again shortly",
                         MOST_CLIENTS);
    }
    feed->clients++;
    struct subscription *self = arena_new(&request->arena, struct subscription);
    *self = (struct subscription){.feed = feed, .campaign = request->campaign_id};
    request->state = self;
    request->free_state = unsubscribe;
    /* The stream outlives its campaign, to tell of the deletion. */
    request->campaign_id = 0;
    reply_stream(request, "text/event-stream", -1, greet);
    /* nginx would hold events back until it has a buffer full. */
    reply_header(request, "X-Accel-Buffering", "no");
    return 0;
}

void events_on_change(void *listener, int64_t campaign)
{
    struct server *server = listener;
    if (feed_mark(server->feed, campaign))
        flow_hasten(server, send_events, feed_delay(server->feed));
}
