/* status.c - a campaign's facts, jobs, builds and configurations. When not all can be
 * shown, those that failed or run come first. */
#include "views/status.h"

#include "display/table.h"
#include "model/scheduler.h"
#include "views/progress.h"
#include "views/remarks.h"
#include "views/words.h"

#include <math.h>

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
    add_fact(page, "submitted", format_moment(field_number(status, "created")).text);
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
    struct label start = format_moment(field_number(job, "expected_start"));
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
    json_object *jobs = field(status, "jobs");
    const struct scheduler *scheduler = scheduler_find(field_text(status, "scheduler"));
    bool local = scheduler && !scheduler->allocates;
    AUTO_FREE char *id_title = xformat("%s id", scheduler ? scheduler->title : "its");
    AUTO_TABLE struct table table = {0};
    table_column(&table, "job", ALIGN_RIGHT);
    table_column(&table, "state", ALIGN_LEFT);
    table_column(&table, id_title, ALIGN_RIGHT);
    table_column(&table, "nodes", ALIGN_LEFT);
    table_column(&table, "now", ALIGN_LEFT);
    for (size_t i = 0; i < list_length(jobs); i++) {
        json_object *job = list_item(jobs, i);
        AUTO_FREE char *nodes = join_some(field(job, "nodes"), NODES_SHOWN);
        AUTO_FREE char *activity = describe_activity(job, now);
        table_integer(&table, STYLE_PLAIN, field_int(job, "id", 0));
        table_cell(&table, state_style(text_of(job, "state")), "%s", text_of(job, "state"));
        table_text(&table, local ? NULL : field_text(job, "scheduler_id"));
        table_text(&table, nodes);
        table_text(&table, activity);
    }
    if (list_length(jobs))
        page_gap(page);
    table_print(&table, page);
}

static void add_build(struct table *table, json_object *build)
{
    double elapsed = field_number(build, "elapsed");
    table_integer(table, STYLE_PLAIN, field_int(build, "id", 0));
    table_cell(table, state_style(text_of(build, "state")), "%s", text_of(build, "state"));
    table_integer(table, STYLE_PLAIN, field_int(build, "job", 0));
    table_text(table, isnan(elapsed) ? NULL : format_duration(elapsed).text);
    table_text(table, text_of(build, "configuration"));
}

static void add_configuration(struct table *table, json_object *configuration)
{
    json_object *runs = field(configuration, "runs");
    const char *state = text_of(configuration, "state");
    table_text(table, text_of(configuration, "name"));
    table_cell(table, state_style(state), "%s", state);
    if (has_state(configuration, "failed"))
        table_cell(table, STYLE_PLAIN, "%" PRId64, field_int(runs, "ok", 0));
    else
        table_cell(table, STYLE_PLAIN, "%" PRId64 "/%" PRId64, field_int(runs, "ok", 0),
                   field_int(configuration, "expected", 0));
    table_integer(table, STYLE_BAD, field_int(runs, "failed", 0));
}

/* A list of builds or of configurations. */
struct listing {
    json_object *items;
    const char *noun;
    void (*add_row)(struct table *table, json_object *item);
    size_t limit;   /* up to this many are listed in full */
    size_t excerpt; /* of more, only this many, and a tally */
};

/* Adds the excerpt, the most urgent first, and returns a count of each state. */
static char *add_urgent_rows(struct table *table, struct listing listing)
{
    static const char *const by_urgency[] = {"failed",  "building",  "running",
                                             "waiting", "cancelled", "done"};
    struct text tally = {0};
    size_t shown = 0;
    for (size_t s = 0; s < COUNT_OF(by_urgency); s++) {
        for (size_t i = 0; i < list_length(listing.items); i++)
            if (has_state(list_item(listing.items, i), by_urgency[s]) && shown++ < listing.excerpt)
                listing.add_row(table, list_item(listing.items, i));
        size_t count = count_in_state(listing.items, by_urgency[s]);
        if (count)
            text_printf(&tally, "%s%zu %s", tally.length ? ", " : "", count, by_urgency[s]);
    }
    return text_take(&tally);
}

static void add_listing(struct page *page, struct table *table, struct listing listing)
{
    size_t count = list_length(listing.items);
    AUTO_FREE char *tally = count > listing.limit ? add_urgent_rows(table, listing) : NULL;
    for (size_t i = 0; !tally && i < count; i++)
        listing.add_row(table, list_item(listing.items, i));
    page_gap(page);
    table_print(table, page);
    if (tally)
        page_line(page, STYLE_PLAIN, "... of %s: %s", counted((int64_t)count, listing.noun).text,
                  tally);
}

static void add_builds(struct page *page, json_object *status, size_t limit)
{
    json_object *builds = field(status, "builds");
    if (!list_length(builds))
        return;
    AUTO_TABLE struct table table = {0};
    table_column(&table, "build", ALIGN_RIGHT);
    table_column(&table, "state", ALIGN_LEFT);
    table_column(&table, "job", ALIGN_RIGHT);
    table_column(&table, "time", ALIGN_RIGHT);
    table_column(&table, "first used by", ALIGN_LEFT);
    add_listing(page, &table, (struct listing){builds, "build", add_build, limit, ROWS_IN_EXCERPT});
    page_line(page, STYLE_FAINT, "For a build's log: campaignctl logs %" PRId64 " --build N",
              field_int(status, "id", 0));
}

static void add_configurations(struct page *page, json_object *all, size_t limit, size_t excerpt)
{
    AUTO_TABLE struct table table = {0};
    table_column(&table, "configuration", ALIGN_LEFT);
    table_column(&table, "state", ALIGN_LEFT);
    table_column(&table, "runs", ALIGN_RIGHT);
    table_column(&table, "failed", ALIGN_RIGHT);
    add_listing(page, &table,
                (struct listing){all, "configuration", add_configuration, limit, excerpt});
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
    view_failures(page, status);
    view_warnings(page, status);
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
