/* catalogue.c - tables of campaigns, experiments and revisions. */
#include "views/views.h"

#include "campaign/clock.h"

static void add_campaign(struct grid *grid, json_object *campaign, double now)
{
    json_object *progress = field(campaign, "progress");
    bool ended = has_ended(campaign);
    double elapsed =
        (ended ? field_number(campaign, "ended") : now) - field_number(campaign, "started");
    double left = ended ? NAN : field_number(progress, "time_left");
    grid_integer(grid, "id", STYLE_PLAIN, field_int(campaign, "id", 0));
    grid_text(grid, "experiment", text_of(campaign, "experiment"));
    grid_state(grid, text_of(campaign, "state"));
    grid_figure(grid, "runs", STYLE_PLAIN, "%" PRId64 "/%" PRId64, field_int(progress, "done", 0),
                field_int(progress, "expected", 0));
    grid_integer(grid, "failed", STYLE_BAD, field_int(progress, "failed", 0));
    grid_text(grid, "submitted", moment_of(campaign, "created").text);
    grid_figure(grid, "elapsed", STYLE_PLAIN, "%s", format_wait(elapsed).text);
    grid_figure(grid, "left", STYLE_PLAIN, "%s", format_wait(left).text);
    grid_list(grid, "tags", field(campaign, "tags"), SIZE_MAX);
    grid_end_row(grid);
}

void view_campaigns(struct page *page, json_object *reply)
{
    AUTO_GRID struct grid grid = {0};
    for (EACH_ITEM(campaign, field(reply, "campaigns")))
        add_campaign(&grid, campaign, clock_now());
    grid_print(&grid, page);
    if (!grid.rows)
        page_line(page, STYLE_PLAIN, "No campaigns.");
}

void view_experiments(struct page *page, json_object *reply)
{
    AUTO_GRID struct grid grid = {0};
    for (EACH_ITEM(experiment, field(reply, "experiments"))) {
        grid_text(&grid, "experiment", text_of(experiment, "name"));
        grid_integer(&grid, "revision", STYLE_PLAIN, field_int(experiment, "revision", 0));
        grid_figure(&grid, "campaigns", STYLE_PLAIN, "%" PRId64,
                    field_int(experiment, "campaigns", 0));
        grid_integer(&grid, "latest", STYLE_PLAIN, field_int(experiment, "last_campaign", 0));
        grid_state(&grid, text_of(experiment, "last_state"));
        grid_text(&grid, "updated", moment_of(experiment, "updated").text);
        grid_end_row(&grid);
    }
    grid_print(&grid, page);
    if (!grid.rows)
        page_line(page, STYLE_PLAIN, "No experiments.");
}

static void add_revisions(struct page *page, json_object *revisions)
{
    AUTO_GRID struct grid grid = {0};
    for (EACH_ITEM(revision, revisions)) {
        grid_integer(&grid, "revision", STYLE_PLAIN, field_int(revision, "revision", 0));
        grid_text(&grid, "created", moment_of(revision, "created").text);
        grid_text(&grid, "file", field_text(revision, "file"));
        grid_text(&grid, "directory", field_text(revision, "directory"));
        grid_end_row(&grid);
    }
    page_gap(page);
    grid_print(&grid, page);
}

static void add_definition(struct page *page, json_object *revision)
{
    int flags = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
    json_object *definition = field(revision, "definition");
    page_gap(page);
    page_line(page, STYLE_STRONG, "Definition of revision %" PRId64,
              field_int(revision, "revision", 0));
    page_block(page, "",
               is_text(definition) ? json_object_get_string(definition)
                                   : json_object_to_json_string_ext(definition, flags));
}

void view_experiment(struct page *page, json_object *experiment)
{
    json_object *revisions = field(experiment, "revisions");
    int64_t latest = field_int(experiment, "last_campaign", 0);
    page_add(page, STYLE_STRONG, "Experiment %s", text_of(experiment, "name"));
    page_add(page, STYLE_PLAIN, ": %s",
             counted(field_int(experiment, "campaigns", 0), "campaign").text);
    if (latest)
        page_add(page, STYLE_PLAIN, "; the latest is %" PRId64 " (%s)", latest,
                 text_of(experiment, "last_state"));
    page_end_line(page);
    add_revisions(page, revisions);
    for (EACH_ITEM(revision, revisions))
        if (field_int(revision, "revision", 0) == field_int(experiment, "revision", 0))
            add_definition(page, revision);
}
