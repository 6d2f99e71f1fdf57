/* plan.c - the reply to a dry run: jobs, run counts, generated texts and every command. */
#include "views/plan.h"

#include "display/table.h"
#include "views/asides.h"
#include "views/generated.h"
#include "views/words.h"

#include <math.h>
#include <string.h>

static void add_heading(struct page *page, json_object *plan)
{
    json_object *runs = field(plan, "runs");
    json_object *requests = field(plan, "jobs");
    int64_t jobs = 0;
    for (size_t i = 0; i < list_length(requests); i++)
        jobs += field_int(list_item(requests, i), "allocations", 1);
    page_add(page, STYLE_STRONG, "Plan for %s", text_of(plan, "experiment"));
    page_line(page, STYLE_PLAIN, ": %s, %s in %s%s",
              counted((int64_t)list_length(field(plan, "configurations")), "configuration").text,
              run_range(field_int(runs, "min", 0), field_int(runs, "max", 0)).text,
              jobs > (int64_t)list_length(requests) ? "at least " : "", counted(jobs, "job").text);
    if (field(runs, "profiled"))
        page_line(page, STYLE_PLAIN, "then %s",
                  counted(field_int(runs, "profiled", 0), "profiled run").text);
    page_line(page, STYLE_PLAIN, "scheduler: %s, primary metric: %s, scaling: %s",
              text_of(plan, "scheduler"), text_of(plan, "primary"), text_of(plan, "scaling"));
    view_description(page, plan);
}

static void add_estimate(struct page *page, json_object *plan)
{
    json_object *estimate = field(plan, "estimate");
    size_t count = list_length(field(plan, "configurations"));
    int64_t known = field_int(estimate, "configurations", 0);
    if (!estimate) {
        page_prose(page, STYLE_PLAIN,
                   "Its cost cannot be estimated, as no earlier campaign of this experiment has "
                   "run these configurations.");
        return;
    }
    page_add(page, STYLE_PLAIN, "Going by campaign %" PRId64 ", ",
             field_int(estimate, "campaign", 0));
    if ((size_t)known < count)
        page_add(page, STYLE_PLAIN, "%" PRId64 " of the %zu configurations take", known, count);
    else
        page_add(page, STYLE_PLAIN, "it takes");
    page_add(page, STYLE_PLAIN, " %s %s core-hours", field(plan, "goal") ? "at least" : "about",
             format_core_hours(field_number(estimate, "core_hours")).text);
    if (field_number(estimate, "max_core_hours") > field_number(estimate, "core_hours"))
        page_add(page, STYLE_PLAIN, ", and up to %s",
                 format_core_hours(field_number(estimate, "max_core_hours")).text);
    page_line(page, STYLE_PLAIN, ".");
}

static char *describe_term(const char *key, json_object *value)
{
    if (json_object_is_type(value, json_type_boolean))
        return xformat("%s%s", json_object_get_boolean(value) ? "" : "not ", key);
    if (string_equals(key, "time"))
        return xformat("time=%s", format_duration(json_object_get_double(value)).text);
    if (string_equals(key, "memory")) {
        double mebibytes = json_object_get_double(value);
        AUTO_FREE char *amount = format_quantity(mebibytes * 0x1p20, "B");
        return xformat("memory=%s", mebibytes > 0 ? amount : "all");
    }
    if (string_equals(key, "script"))
        return xstrdup("your script");
    if (is_list(value)) {
        AUTO_FREE char *items = join_some(value, SIZE_MAX);
        return xformat("%s=[%s]", key, items);
    }
    return xformat("%s=%s", key, is_text(value) ? json_object_get_string(value) : json_dump(value));
}

static bool asks_for_nothing(const char *key, json_object *value)
{
    return !value || string_equals(key, "base") || (is_list(value) && !list_length(value)) ||
           (string_equals(key, "gpus_per_node") && !json_object_get_int(value));
}

/* Whatever terms there are, so that a new one shows without a change here. */
static char *describe_request(json_object *request)
{
    AUTO_STRINGS struct strings described = {0};
    if (is_map(request)) {
        json_object_object_foreach (request, key, value) {
            if (!asks_for_nothing(key, value))
                strings_add_owned(&described, describe_term(key, value));
        }
    }
    return strings_join(&described, ", ");
}

static char *describe_environment(json_object *environment)
{
    AUTO_STRINGS struct strings assignments = {0};
    if (is_map(environment)) {
        json_object_object_foreach (environment, name, value) {
            if (value)
                strings_add_owned(&assignments,
                                  xformat("%s=%s", name, json_object_get_string(value)));
        }
    }
    return strings_join(&assignments, " ");
}

static void add_jobs(struct page *page, json_object *jobs)
{
    AUTO_TABLE struct table table = {0};
    table_column(&table, "job", ALIGN_RIGHT);
    table_column(&table, "configurations", ALIGN_RIGHT);
    table_column(&table, "allocations", ALIGN_RIGHT);
    table_column(&table, "request", ALIGN_LEFT);
    for (size_t i = 0; i < list_length(jobs); i++) {
        json_object *job = list_item(jobs, i);
        AUTO_FREE char *request = describe_request(field(job, "request"));
        int64_t allocations = field_int(job, "allocations", 1);
        table_integer(&table, STYLE_PLAIN, field_int(job, "id", 0));
        table_integer(&table, STYLE_PLAIN, field_int(job, "configurations", 0));
        table_integer(&table, STYLE_PLAIN, allocations > 1 ? allocations : 0);
        table_text(&table, request);
    }
    page_gap(page);
    table_print(&table, page);
}

static void add_repetitions(struct table *table, json_object *repetitions, const char *goal)
{
    double precision = field_number(repetitions, "precision");
    int64_t runs = field_int(repetitions, "runs", 0);
    if (goal)
        table_cell(table, STYLE_PLAIN, "%" PRId64 ", then as the %s needs", runs,
                   string_equals(goal, "best") ? "race" : "verdict");
    else if (precision > 0)
        table_cell(table, STYLE_PLAIN, "until %s, at most %" PRId64, format_percent(precision).text,
                   runs);
    else
        table_integer(table, STYLE_PLAIN, runs);
}

static void add_configurations(struct page *page, json_object *configurations, const char *goal)
{
    static const char *const counts[] = {"job", "nodes", "ranks", "threads", "gpus_per_rank"};
    AUTO_TABLE struct table table = {0};
    table_column(&table, "configuration", ALIGN_LEFT);
    for (size_t c = 0; c < COUNT_OF(counts); c++)
        table_column(&table, counts[c], ALIGN_RIGHT);
    table_column(&table, "runs", ALIGN_LEFT);
    for (size_t i = 0; i < list_length(configurations); i++) {
        json_object *configuration = list_item(configurations, i);
        table_text(&table, text_of(configuration, "name"));
        for (size_t c = 0; c < COUNT_OF(counts); c++)
            table_integer(&table, STYLE_PLAIN, field_int(configuration, counts[c], 0));
        add_repetitions(&table, field(configuration, "repetitions"), goal);
    }
    page_gap(page);
    table_print(&table, page);
}

static void add_command(struct page *page, json_object *configuration)
{
    AUTO_FREE char *environment = describe_environment(field(configuration, "environment"));
    const char *directory = text_of(configuration, "directory");
    page_gap(page);
    page_add(page, STYLE_STRONG, "%s", text_of(configuration, "name"));
    page_line(page, STYLE_FAINT, "%s%s%s%s", *directory ? " in " : "", directory,
              *environment ? " with " : "", environment);
    page_block(page, "  ", text_of(configuration, "command"));
    if (field_bool(configuration, "provisional"))
        page_line(page, STYLE_WARN,
                  "  (provisional: the job may find another MPI, and launch it differently)");
}

void view_plan(struct page *page, json_object *plan)
{
    json_object *configurations = field(plan, "configurations");
    add_heading(page, plan);
    add_jobs(page, field(plan, "jobs"));
    add_configurations(page, configurations, field_text(plan, "goal"));
    view_configuration_descriptions(page, plan);
    view_past_result(page, plan);
    view_generated(page, plan);
    for (size_t i = 0; i < list_length(configurations); i++)
        add_command(page, list_item(configurations, i));
    page_gap(page);
    add_estimate(page, plan);
    page_line(page, STYLE_FAINT, "This was a dry run: nothing was submitted.");
    if (field(plan, "runnable") && !field_bool(plan, "runnable"))
        page_prose(page, STYLE_BAD,
                   "A submission would be refused: the warnings say what is missing here.");
}
