/* status.c - a campaign's facts, jobs, builds and configurations. When not all can be
 * shown, those that failed or run come first. */
#include "views/views.h"

#include "model/scheduler.h"

enum {
    ROWS_IN_FULL = 40,
    ROWS_IN_EXCERPT = 10,
    NODES_SHOWN = 2,
    ROWS_AROUND_CONFIGURATIONS = 4, /* a gap, the titles, the tally and the cursor */
};

static void add_fact(struct page *page, const char *name, const char *value)
{
    if (!*value)
        return;
    page_add(page, STYLE_FAINT, "  %-11s", name);
    page_line(page, STYLE_PLAIN, "%s", value);
}

static void add_progress_fact(struct page *page, json_object *status)
{
    json_object *progress = field(status, "progress");
    AUTO_FREE char *summary = progress_summary(status);
    AUTO_TEXT struct text fact = {0};
    int64_t most = field_int(progress, "max", 0);
    text_append(&fact, summary);
    if (!has_ended(status) && most > field_int(progress, "expected", 0))
        text_printf(&fact, " (up to %" PRId64 " runs if they are noisy)", most);
    add_fact(page, "progress", text_string(&fact));
}

static void add_cost_fact(struct page *page, json_object *status)
{
    json_object *cost = field(status, "core_hours");
    AUTO_TEXT struct text fact = {0};
    if (field_number(cost, "used") > 0 || field(cost, "budget"))
        text_printf(&fact, "%s used", format_core_hours(field_number(cost, "used")).text);
    if (field_number(cost, "expected") > field_number(cost, "used") && fact.length)
        text_printf(&fact, ", %s expected", format_core_hours(field_number(cost, "expected")).text);
    if (field(cost, "budget"))
        text_printf(&fact, ", of a budget of %s",
                    format_core_hours(field_number(cost, "budget")).text);
    add_fact(page, "core-hours", text_string(&fact));
}

static void add_facts(struct page *page, json_object *status, double now)
{
    AUTO_FREE char *obstacle = progress_obstacle(status);
    AUTO_FREE char *tags = join_some(field(status, "tags"), SIZE_MAX);
    double started = field_number(status, "started");
    double ended = field_number(status, "ended");
    add_fact(page, "reason", obstacle);
    add_progress_fact(page, status);
    add_fact(page, "submitted", moment_of(status, "created").text);
    if (isnan(ended))
        add_fact(page, "elapsed", format_wait(now - started).text);
    else
        add_fact(page, "took", format_wait(ended - started).text);
    add_cost_fact(page, status);
    add_fact(page, "scheduler", text_of(status, "scheduler"));
    add_fact(page, "tags", tags);
    add_fact(page, "directory", text_of(status, "directory"));
}

static char *describe_activity(json_object *job, double now)
{
    struct text activity = {0};
    json_object *run = field(job, "current");
    struct label start = moment_of(job, "expected_start");
    struct label age = format_wait(now - field_number(run, "started"));
    if (!run)
        text_append(&activity, text_of(job, "reason"));
    else if (string_equals(field_text(run, "kind"), "timed"))
        text_printf(&activity, "%s, repetition %" PRId64, text_of(run, "configuration"),
                    field_int(run, "repetition", 0));
    else
        text_printf(&activity, "%s, %s", text_of(run, "configuration"), text_of(run, "kind"));
    if (*age.text)
        text_printf(&activity, ", for %s", age.text);
    if (*start.text && has_state(job, "pending"))
        text_printf(&activity, "%sexpected to start %s", activity.length ? "; " : "", start.text);
    return text_take(&activity);
}

static void add_jobs(struct page *page, json_object *status, double now)
{
    const struct scheduler *scheduler = scheduler_find(field_text(status, "scheduler"));
    bool local = scheduler && !scheduler->allocates;
    AUTO_FREE char *id_title = xformat("%s id", scheduler ? scheduler->title : "its");
    AUTO_GRID struct grid grid = {0};
    for (EACH_ITEM(job, field(status, "jobs"))) {
        grid_integer(&grid, "job", STYLE_PLAIN, field_int(job, "id", 0));
        grid_state(&grid, text_of(job, "state"));
        grid_figure(&grid, id_title, STYLE_PLAIN, "%s", local ? "" : text_of(job, "scheduler_id"));
        grid_list(&grid, "nodes", field(job, "nodes"), NODES_SHOWN);
        grid_take(&grid, "now", ALIGN_LEFT, describe_activity(job, now));
        grid_end_row(&grid);
    }
    if (grid.rows)
        page_gap(page);
    grid_print(&grid, page);
}

static void add_build(struct grid *grid, json_object *build)
{
    double elapsed = field_number(build, "elapsed");
    grid_integer(grid, "build", STYLE_PLAIN, field_int(build, "id", 0));
    grid_state(grid, text_of(build, "state"));
    grid_integer(grid, "job", STYLE_PLAIN, field_int(build, "job", 0));
    grid_figure(grid, "time", STYLE_PLAIN, "%s",
                isnan(elapsed) ? "" : format_duration(elapsed).text);
    grid_text(grid, "first used by", text_of(build, "configuration"));
    grid_end_row(grid);
}

static void add_configuration(struct grid *grid, json_object *configuration)
{
    json_object *runs = field(configuration, "runs");
    grid_text(grid, "configuration", text_of(configuration, "name"));
    grid_state(grid, text_of(configuration, "state"));
    if (has_state(configuration, "failed"))
        grid_figure(grid, "runs", STYLE_PLAIN, "%" PRId64, field_int(runs, "ok", 0));
    else
        grid_figure(grid, "runs", STYLE_PLAIN, "%" PRId64 "/%" PRId64, field_int(runs, "ok", 0),
                    field_int(configuration, "expected", 0));
    grid_integer(grid, "failed", STYLE_BAD, field_int(runs, "failed", 0));
    grid_end_row(grid);
}

/* A list of builds or of configurations. */
struct listing {
    json_object *items;
    const char *noun;
    void (*add_row)(struct grid *grid, json_object *item);
    size_t limit;   /* up to this many are listed in full */
    size_t excerpt; /* of more, only this many, and a tally */
};

/* Adds the excerpt, the most urgent first, and returns a count of each state. */
static char *add_urgent_rows(struct grid *grid, struct listing listing)
{
    static const char *const by_urgency[] = {"failed",  "building",  "running",
                                             "waiting", "cancelled", "done"};
    struct text tally = {0};
    size_t shown = 0;
    for (size_t s = 0; s < COUNT_OF(by_urgency); s++) {
        for (EACH_ITEM(item, listing.items))
            if (has_state(item, by_urgency[s]) && shown++ < listing.excerpt)
                listing.add_row(grid, item);
        size_t count = count_in_state(listing.items, by_urgency[s]);
        if (count)
            text_printf(&tally, "%s%zu %s", tally.length ? ", " : "", count, by_urgency[s]);
    }
    return text_take(&tally);
}

static void add_listing(struct page *page, struct listing listing)
{
    size_t count = list_length(listing.items);
    AUTO_GRID struct grid grid = {0};
    AUTO_FREE char *tally = count > listing.limit ? add_urgent_rows(&grid, listing) : NULL;
    for (size_t i = 0; !tally && i < count; i++)
        listing.add_row(&grid, list_item(listing.items, i));
    page_gap(page);
    grid_print(&grid, page);
    if (tally)
        page_line(page, STYLE_PLAIN, "... of %s: %s", counted((int64_t)count, listing.noun).text,
                  tally);
}

static void add_builds(struct page *page, json_object *status, size_t limit)
{
    json_object *builds = field(status, "builds");
    if (!list_length(builds))
        return;
    add_listing(page, (struct listing){builds, "build", add_build, limit, ROWS_IN_EXCERPT});
    page_line(page, STYLE_FAINT, "For a build's log: campaignctl logs %" PRId64 " --build N",
              field_int(status, "id", 0));
}

static void add_configurations(struct page *page, json_object *all, size_t limit, size_t excerpt)
{
    add_listing(page, (struct listing){all, "configuration", add_configuration, limit, excerpt});
}

static void add_heading(struct page *page, json_object *status)
{
    const char *state = text_of(status, "state");
    add_campaign_name(page, status);
    page_add(page, STYLE_PLAIN, ", revision %" PRId64 ": ", field_int(status, "revision", 0));
    page_line(page, state_style(state), "%s", state);
}

void view_status(struct page *page, json_object *status, double now, bool in_full)
{
    json_object *configurations = field(status, "configurations");
    size_t limit = in_full ? SIZE_MAX : ROWS_IN_FULL;
    add_heading(page, status);
    add_facts(page, status, now);
    add_jobs(page, status, now);
    add_builds(page, status, limit);
    add_configurations(page, configurations, limit, ROWS_IN_EXCERPT);
    if (list_length(configurations) > limit)
        add_hint(page, "To list them all", "status --all", status);
    view_rereads(page, status, false);
    view_failures(page, status);
    view_warnings(page, status);
    view_reason(page, status);
}

static size_t lines_on(const struct page *page)
{
    size_t lines = 0;
    for (const char *at = text_string(&page->text); *at; at++)
        lines += *at == '\n';
    return lines;
}

void view_watch(struct page *page, json_object *status, double now)
{
    add_campaign_name(page, status);
    page_end_line(page);
    view_progress_bar(page, status);
    add_jobs(page, status, now);
    size_t taken = lines_on(page) + ROWS_AROUND_CONFIGURATIONS;
    size_t room = page->rows > taken ? page->rows - taken : 0;
    add_configurations(page, field(status, "configurations"), room, room);
}
