/* catalogue.c - tables of campaigns, experiments and revisions. */
#include "views/catalogue.h"

#include "display/table.h"
#include "views/words.h"

#include <math.h>

static void add_campaign(struct table *table, json_object *campaign, double now)
{
    json_object *progress = field(campaign, "progress");
    const char *state = text_of(campaign, "state");
    bool ended = has_ended(campaign);
    double until = ended ? field_number(campaign, "ended") : now;
    AUTO_FREE char *tags = join_some(field(campaign, "tags"), SIZE_MAX);
    table_integer(table, STYLE_PLAIN, field_int(campaign, "id", 0));
    table_text(table, text_of(campaign, "experiment"));
    table_cell(table, state_style(state), "%s", state);
    table_cell(table, STYLE_PLAIN, "%" PRId64 "/%" PRId64, field_int(progress, "done", 0),
               field_int(progress, "expected", 0));
    table_integer(table, STYLE_BAD, field_int(progress, "failed", 0));
    table_text(table, format_moment(field_number(campaign, "created")).text);
    table_text(table, format_wait(until - field_number(campaign, "started")).text);
    table_text(table, format_wait(ended ? NAN : field_number(progress, "time_left")).text);
    table_text(table, tags);
}

void view_campaigns(struct page *page, json_object *reply, double now)
{
    json_object *campaigns = field(reply, "campaigns");
    AUTO_TABLE struct table table = {0};
    table_column(&table, "id", ALIGN_RIGHT);
    table_column(&table, "experiment", ALIGN_LEFT);
    table_column(&table, "state", ALIGN_LEFT);
    table_column(&table, "runs", ALIGN_RIGHT);
    table_column(&table, "failed", ALIGN_RIGHT);
    table_column(&table, "submitted", ALIGN_LEFT);
    table_column(&table, "elapsed", ALIGN_RIGHT);
    table_column(&table, "left", ALIGN_RIGHT);
    table_column(&table, "tags", ALIGN_LEFT);
    for (size_t i = 0; i < list_length(campaigns); i++)
        add_campaign(&table, list_item(campaigns, i), now);
    table_print(&table, page);
    if (!list_length(campaigns))
        page_line(page, STYLE_PLAIN, "No campaigns.");
}

void view_experiments(struct page *page, json_object *reply)
{
    json_object *experiments = field(reply, "experiments");
    AUTO_TABLE struct table table = {0};
    table_column(&table, "experiment", ALIGN_LEFT);
    table_column(&table, "revision", ALIGN_RIGHT);
    table_column(&table, "campaigns", ALIGN_RIGHT);
    table_column(&table, "latest", ALIGN_RIGHT);
    table_column(&table, "state", ALIGN_LEFT);
    table_column(&table, "updated", ALIGN_LEFT);
    for (size_t i = 0; i < list_length(experiments); i++) {
        json_object *experiment = list_item(experiments, i);
        const char *state = text_of(experiment, "last_state");
        table_text(&table, text_of(experiment, "name"));
        table_integer(&table, STYLE_PLAIN, field_int(experiment, "revision", 0));
        table_cell(&table, STYLE_PLAIN, "%" PRId64, field_int(experiment, "campaigns", 0));
        table_integer(&table, STYLE_PLAIN, field_int(experiment, "last_campaign", 0));
        table_cell(&table, state_style(state), "%s", state);
        table_text(&table, format_moment(field_number(experiment, "updated")).text);
    }
    table_print(&table, page);
    if (!list_length(experiments))
        page_line(page, STYLE_PLAIN, "No experiments.");
}

static void add_revisions(struct page *page, json_object *revisions)
{
    AUTO_TABLE struct table table = {0};
    table_column(&table, "revision", ALIGN_RIGHT);
    table_column(&table, "created", ALIGN_LEFT);
    table_column(&table, "file", ALIGN_LEFT);
    table_column(&table, "directory", ALIGN_LEFT);
    for (size_t i = 0; i < list_length(revisions); i++) {
        json_object *revision = list_item(revisions, i);
        table_integer(&table, STYLE_PLAIN, field_int(revision, "revision", 0));
        table_text(&table, format_moment(field_number(revision, "created")).text);
        table_text(&table, field_text(revision, "file"));
        table_text(&table, field_text(revision, "directory"));
    }
    page_gap(page);
    table_print(&table, page);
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
    for (size_t i = 0; i < list_length(revisions); i++)
        if (field_int(list_item(revisions, i), "revision", 0) ==
            field_int(experiment, "revision", 0))
            add_definition(page, list_item(revisions, i));
}
