/* progress.c - the bar, and the plain lines that stand for it. */
#include "views/views.h"

enum {
    WIDEST_BAR = 30,
    NARROWEST_BAR = 5,
    COLUMNS_BESIDE_BAR = 62, /* the state, the percentage and a long summary */
};

int progress_percent(json_object *status)
{
    json_object *progress = field(status, "progress");
    json_object *profiled = field(progress, "profiled");
    double share =
        (field_number(progress, "done") + (double)field_int(profiled, "done", 0)) /
        (field_number(progress, "expected") + (double)field_int(profiled, "expected", 0));
    return share > 0 ? (int)(100 * fmin(share, 1)) : 0;
}

/* The pending job that best explains the wait; NULL if any job runs. */
static json_object *job_in_the_way(json_object *jobs)
{
    json_object *pending = NULL;
    for (EACH_ITEM(job, jobs)) {
        if (has_state(job, "running"))
            return NULL;
        if (!pending && field_text(job, "reason"))
            pending = job;
    }
    return pending;
}

char *progress_obstacle(json_object *status)
{
    struct text why = {0};
    json_object *job = job_in_the_way(field(status, "jobs"));
    AUTO_FREE char *reason = reason_summary(status);
    text_append(&why, reason);
    if (has_state(status, "paused")) {
        text_printf(&why, "%sto go on: campaignctl resume %" PRId64, why.length ? "; " : "",
                    field_int(status, "id", 0));
        return text_take(&why);
    }
    if (job && !why.length)
        text_printf(&why, "job %" PRId64 " is %s: %s", field_int(job, "id", 0),
                    text_of(job, "state"), text_of(job, "reason"));
    struct label start = moment_of(job, "expected_start");
    if (*start.text)
        text_printf(&why, "; expected to start %s", start.text);
    return text_take(&why);
}

size_t progress_builds_begun(json_object *status)
{
    json_object *builds = field(status, "builds");
    if (!count_in_state(builds, "building"))
        return 0;
    return list_length(builds) - count_in_state(builds, "waiting");
}

char *progress_summary(json_object *status)
{
    json_object *progress = field(status, "progress");
    struct text summary = {0};
    size_t begun = progress_builds_begun(status);
    if (begun)
        text_printf(&summary, "building %zu of %zu, ", begun, list_length(field(status, "builds")));
    text_printf(&summary, "%" PRId64 "/%s", field_int(progress, "done", 0),
                counted(field_int(progress, "expected", 0), "run").text);
    if (field_int(progress, "failed", 0))
        text_printf(&summary, ", %" PRId64 " failed", field_int(progress, "failed", 0));
    json_object *profiled = field(progress, "profiled");
    if (field_int(profiled, "expected", 0))
        text_printf(&summary, ", %" PRId64 "/%" PRId64 " profiled", field_int(profiled, "done", 0),
                    field_int(profiled, "expected", 0));
    double left = field_number(progress, "time_left");
    if (!isnan(left) && !has_ended(status))
        text_printf(&summary, ", about %s left", format_wait(left).text);
    return text_take(&summary);
}

static void add_repeated(struct page *page, enum style style, const char *glyph, size_t count)
{
    AUTO_TEXT struct text row = {0};
    for (size_t i = 0; i < count; i++)
        text_append(&row, glyph);
    page_add(page, style, "%s", text_string(&row));
}

void view_progress_bar(struct page *page, json_object *status)
{
    const char *state = text_of(status, "state");
    double room = (double)page_room(page) - COLUMNS_BESIDE_BAR;
    size_t width = (size_t)fmax(NARROWEST_BAR, fmin(room, WIDEST_BAR));
    int percent = progress_percent(status);
    size_t filled = width * (size_t)percent / 100;
    AUTO_FREE char *summary = progress_summary(status);
    AUTO_FREE char *obstacle = progress_obstacle(status);
    page_add(page, state_style(state), "%-7s ", state);
    page_add(page, STYLE_PLAIN, "[");
    add_repeated(page, state_style(state), page->unicode ? "\u2588" : "#", filled);
    add_repeated(page, STYLE_FAINT, page->unicode ? "\u2591" : "-", width - filled);
    page_line(page, STYLE_PLAIN, "] %3d%%  %s", percent, summary);
    if (*obstacle)
        page_prose(page, STYLE_WARN, "%s", obstacle);
}

void view_progress_line(struct page *page, json_object *status)
{
    AUTO_FREE char *summary = progress_summary(status);
    AUTO_FREE char *obstacle = progress_obstacle(status);
    page_line(page, STYLE_PLAIN, "%s: %s%s%s", text_of(status, "state"), summary,
              *obstacle ? "; " : "", obstacle);
}

void view_ending(struct page *page, json_object *status)
{
    const char *state = text_of(status, "state");
    AUTO_FREE char *reason = reason_summary(status);
    struct label took =
        format_wait(field_number(status, "ended") - field_number(status, "started"));
    AUTO_FREE char *summary = progress_summary(status);
    add_campaign_name(page, status);
    page_add(page, STYLE_PLAIN, "%s",
             has_state(status, "done")        ? " is "
             : has_state(status, "cancelled") ? " was "
                                              : " ");
    page_add(page, state_style(state), "%s", state);
    page_prose(page, STYLE_PLAIN, "%s%s: %s%s%s", *took.text ? " after " : "", took.text, summary,
               *reason ? "; " : "", reason);
}
