/* follow.c - long polls, which the daemon answers the moment that the campaign ends.
 * Neither Ctrl-C nor a lost daemon touches the campaign. */
#include "common/follow.h"

#include "campaign/clock.h"
#include "common/interrupt.h"
#include "display/live.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define POLL_SECONDS_ON_TERMINAL "1"
#define POLL_SECONDS_ELSEWHERE "3"

enum {
    RESTART_PATIENCE_SECONDS = 60,
    RECONNECT_PAUSE_MS = 250,
    /* A log gets a line for each such step, and for smaller ones after such a silence. */
    LOG_STEP_PERCENT = 10,
    LOG_SILENCE_SECONDS = 300,
    HTTP_UNAVAILABLE = 503,
};

struct follower {
    struct client *client;
    enum follow_display display;
    struct live live;
    /* Of the latest plain line. */
    char *logged_news;
    int64_t logged_runs;
    double logged_at;
};

static void draw(struct follower *follower, json_object *status)
{
    AUTO_PAGE struct page frame = page_for(stderr);
    if (follower->display == FOLLOW_EVERYTHING)
        view_watch(&frame, status, clock_now());
    else
        view_progress_bar(&frame, status);
    live_draw(&follower->live, &frame);
}

static void log_if_changed(struct follower *follower, json_object *status)
{
    json_object *progress = field(status, "progress");
    int64_t runs = field_int(progress, "done", 0) + field_int(progress, "failed", 0);
    AUTO_FREE char *obstacle = progress_obstacle(status);
    AUTO_FREE char *news = xformat("%s %d %zu %s", text_of(status, "state"),
                                   progress_percent(status) / LOG_STEP_PERCENT,
                                   progress_builds_begun(status), obstacle);
    bool overdue = runs != follower->logged_runs &&
                   clock_monotonic() - follower->logged_at > LOG_SILENCE_SECONDS;
    if (string_equals(news, follower->logged_news) && !overdue)
        return;
    view_progress_line(&follower->client->messages, status);
    page_flush(&follower->client->messages);
    free(follower->logged_news);
    follower->logged_news = xstrdup(news);
    follower->logged_runs = runs;
    follower->logged_at = clock_monotonic();
}

static void announce(struct follower *follower, const char *message)
{
    live_clear(&follower->live, stderr);
    page_prose(&follower->client->messages, STYLE_WARN, "%s", message);
    page_flush(&follower->client->messages);
}

static bool daemon_is_away(const struct api *api, const struct error *err)
{
    return !interrupted() && (err->kind == ERROR_UNAVAILABLE || api->status == HTTP_UNAVAILABLE);
}

static json_object *await_restart(struct follower *follower, struct error *err)
{
    announce(follower, "The daemon does not answer; waiting a minute for it to come back. "
                       "Jobs go on without it.");
    double deadline = clock_monotonic() + RESTART_PATIENCE_SECONDS;
    json_object *status = NULL;
    do {
        interruptible_sleep(RECONNECT_PAUSE_MS);
        status = campaign_resolve(follower->client, err);
    } while (!status && daemon_is_away(&follower->client->api, err) &&
             clock_monotonic() < deadline);
    if (status)
        announce(follower, "The daemon is back.");
    return status;
}

static json_object *next_status(struct follower *follower, struct error *err)
{
    struct client *client = follower->client;
    AUTO_TEXT struct text path = campaign_path(client, NULL);
    path_add_query(&path, "wait",
                   client->messages.redraws ? POLL_SECONDS_ON_TERMINAL : POLL_SECONDS_ELSEWHERE);
    json_object *status = api_get(&client->api, path.data, err);
    return !status && daemon_is_away(&client->api, err) ? await_restart(follower, err) : status;
}

static void say_what_remains(struct page *page, json_object *status)
{
    add_campaign_name(page, status);
    page_line(page, STYLE_PLAIN, " keeps running; only the waiting has stopped.");
    add_hint(page, "  To follow it", "watch", status);
    add_hint(page, "  To cancel it", "cancel", status);
}

json_object *follow_campaign(struct client *client, json_object *status,
                             enum follow_display display, struct error *err)
{
    struct follower follower = {.client = client, .display = display};
    json_object *latest = json_object_get(status);
    campaign_adopt(client, status);
    interrupt_defer();
    page_flush(&client->messages);
    while (latest && !has_ended(latest)) {
        if (client->messages.redraws)
            draw(&follower, latest);
        else
            log_if_changed(&follower, latest);
        json_object_put(latest);
        latest = next_status(&follower, err);
    }
    live_clear(&follower.live, stderr);
    free(follower.logged_news);
    if (!latest && interrupted())
        say_what_remains(&client->messages, status);
    return latest;
}

int exit_status_for(json_object *status)
{
    return has_state(status, "done") ? EXIT_OK : EXIT_CAMPAIGN_FAILED;
}

static bool outputs_meet(void)
{
    struct stat out;
    struct stat messages;
    return fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &messages) == 0 &&
           out.st_dev == messages.st_dev && out.st_ino == messages.st_ino;
}

static void drop_warnings(json_object *results, json_object *warned)
{
    AUTO_TABLE struct text_set said = {0};
    for (EACH_ITEM(warning, warned))
        set_add(&said, text_of(warning, "message"));
    json_object *warnings = field(results, "warnings");
    for (size_t i = list_length(warnings); i-- > 0;)
        if (TABLE_GET(said, text_of(list_item(warnings, i), "message")))
            json_object_array_del_idx(warnings, i, 1);
}

int follow_to_results(struct client *client, json_object *status, json_object *warned,
                      bool json_results, struct error *err)
{
    AUTO_JSON json_object *final = follow_campaign(client, status, FOLLOW_BAR, err);
    if (!final)
        return -1;
    view_ending(&client->messages, final);
    if (!client->json && client->out.terminal)
        page_gap(&client->messages);
    page_flush(&client->messages);
    if (!json_results && client_prints_json(client))
        return exit_status_for(final);
    AUTO_TEXT struct text path = campaign_path(client, "results");
    AUTO_JSON json_object *results = api_get(&client->api, path.data, err);
    if (!results)
        return -1;
    /* Results that go into a file of their own keep every warning. */
    if (outputs_meet())
        drop_warnings(results, warned);
    if (!client_prints_json(client))
        view_results(&client->out, results, (struct results_choice){.status = final});
    return exit_status_for(final);
}
