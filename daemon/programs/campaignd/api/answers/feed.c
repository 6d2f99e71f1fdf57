#include "api/answers/feed.h"

#include "api/answers/status.h"
#include "campaign/clock.h"
#include "campaign/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { EPOCH_DIGITS = 12, MOST_BYTES = 2 * 1024 * 1024 };
/* Quick enough for the eye. Short runs change a campaign 200 times a second. */
#define PAUSE_SECONDS 0.1

struct feed *feed_create(void)
{
    struct feed *feed = xcalloc(1, sizeof *feed);
    feed->epoch = random_token(EPOCH_DIGITS);
    return feed;
}

static void forget_oldest(struct feed *feed)
{
    struct feed_event *event = &feed->events[++feed->forgotten % FEED_MOST_EVENTS];
    feed->bytes -= event->text.length;
    text_free(&event->text);
}

/* Skipping a number has every client resynchronise. */
static void forget_all(struct feed *feed)
{
    while (feed->forgotten < feed->last)
        forget_oldest(feed);
    feed->forgotten = ++feed->last;
    feed->marked_count = 0;
}

void feed_free(struct feed *feed)
{
    if (!feed)
        return;
    forget_all(feed);
    free(feed->epoch);
    free(feed);
}

bool feed_mark(struct feed *feed, int64_t campaign)
{
    for (size_t i = feed->marked_count; i-- > 0;)
        if (feed->marked[i] == campaign)
            return false;
    if (feed->marked_count == FEED_MOST_EVENTS)
        forget_all(feed);
    feed->marked[feed->marked_count++] = campaign;
    return feed->marked_count == 1;
}

double feed_delay(const struct feed *feed)
{
    return feed->marked_count ? fmax(feed->published + PAUSE_SECONDS - clock_monotonic(), 0)
                              : INFINITY;
}

void feed_write(const struct feed *feed, struct text *text, int64_t number, const char *name,
                const struct record *record, const void *data)
{
    text_printf(text, "id: %s-%" PRId64 "\n", feed->epoch, number);
    if (name) {
        text_printf(text, "event: %s\ndata: ", name);
        append_record_line(text, record, data);
    }
    text_append_char(text, '\n');
}

bool feed_write_campaign(const struct feed *feed, struct text *text, struct request *request,
                         int64_t id)
{
    AUTO_CAMPAIGN struct campaign campaign = {0};
    if (!store_campaign(request->store, id, &campaign))
        return false;
    struct campaign_summary summary = campaign_summary(request, &campaign.arena, &campaign);
    feed_write(feed, text, feed->last, "campaign", TYPED(campaign_summary, &summary));
    return true;
}

int64_t feed_number(const struct feed *feed, const char *id)
{
    int64_t number = 0;
    bool ours = string_starts(id, feed->epoch) && id[EPOCH_DIGITS] == '-' &&
                parse_integer(id + EPOCH_DIGITS + 1, &number) && number <= feed->last;
    return ours ? number : -1;
}

const struct feed_event *feed_event(const struct feed *feed, int64_t number)
{
    return &feed->events[number % FEED_MOST_EVENTS];
}

static void add_event(struct feed *feed, struct request *request, int64_t id)
{
    while (feed->last - feed->forgotten == FEED_MOST_EVENTS || feed->bytes > MOST_BYTES)
        forget_oldest(feed);
    struct feed_event *event = &feed->events[++feed->last % FEED_MOST_EVENTS];
    event->campaign = id;
    event->deleted = !feed_write_campaign(feed, &event->text, request, id);
    if (event->deleted)
        feed_write(feed, &event->text, feed->last, "deleted",
                   TYPED(deletion_notice, &(struct deletion_notice){id}));
    feed->bytes += event->text.length;
}

int feed_publish(struct feed *feed, struct request *request, struct error *err)
{
    for (size_t i = 0; i < feed->marked_count; i++)
        add_event(feed, request, feed->marked[i]);
    feed->marked_count = 0;
    feed->published = clock_monotonic();
    if (request_leave_store(request, err) == 0)
        return 0;
    /* A database that fails finds nothing, which would pass for deletions. */
    forget_all(feed);
    return -1;
}
