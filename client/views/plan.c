/* plan.c - the reply to a dry run: jobs, run counts, generated texts and every command. */
#include "views/plan.h"

#include "display/table.h"
#include "views/asides.h"
#include "views/remarks.h"
#include "views/words.h"

#include <math.h>
#include <string.h>

/* Each version of a text is shown once, and one that is much like the first only
 * by the lines that differ, which are those that a reader wants to check. */

enum { VERSIONS_SHOWN = 8, LINES_SHOWN = 60 };

#define AGENT_MARK "@CAMPAIGN_AGENT@"

static struct strings split_lines(const char *text)
{
    struct strings lines = {0};
    while (*text)
        strings_add_owned(&lines, string_next_line(&text));
    return lines;
}

static bool are_alike(const struct strings *first, const struct strings *other)
{
    if (!first->count || first->count != other->count)
        return false;
    size_t equal = 0;
    for (size_t i = 0; i < first->count; i++)
        equal += string_equals(first->items[i], other->items[i]);
    return 2 * equal >= first->count && equal < first->count;
}

/* Leaves out the lines that `known`, unless NULL, has in the same place. */
static void add_lines(struct page *page, const struct strings *lines, char *const *known)
{
    size_t count = 0;
    for (size_t i = 0; i < lines->count; i++) {
        if ((known && string_equals(known[i], lines->items[i])) || count++ >= LINES_SHOWN)
            continue;
        AUTO_FREE char *line = xformat("%s\n", lines->items[i]);
        page_add(page, STYLE_FAINT, "%4zu |", i + 1);
        page_block(page, *lines->items[i] ? " " : "", line);
    }
    if (count > LINES_SHOWN)
        page_line(page, STYLE_FAINT, "  ... and %s; --json has them",
                  counted((int64_t)(count - LINES_SHOWN), "more line").text);
}

/* `versions` are remarks: from each text to those who have it, out of `total`. */
static void add_versions(struct page *page, const char *title, json_object *versions, size_t total)
{
    AUTO_STRINGS struct strings first = {0};
    int count = 0;
    json_object_object_foreach (versions, text, names) {
        if (count++ >= VERSIONS_SHOWN)
            continue;
        AUTO_STRINGS struct strings lines = split_lines(text);
        AUTO_FREE char *who = remarks_names(names, total);
        bool alike = are_alike(&first, &lines);
        page_gap(page);
        page_add(page, STYLE_STRONG, "%s", title);
        page_line(page, STYLE_PLAIN, " for %s%s:", who,
                  alike ? ", where it differs from the first" : "");
        add_lines(page, &lines, alike ? first.items : NULL);
        if (count == 1)
            strings_add_all(&first, lines.items);
    }
    if (count > VERSIONS_SHOWN)
        page_line(page, STYLE_FAINT, "... and %s; --json has them",
                  counted(count - VERSIONS_SHOWN, "more version").text);
}

static void add_scripts(struct page *page, json_object *jobs)
{
    AUTO_JSON json_object *versions = json_object_new_object();
    for (size_t i = 0; i < list_length(jobs); i++) {
        json_object *job = list_item(jobs, i);
        const char *script = field_text(field(job, "request"), "script");
        AUTO_FREE char *name = xformat("job %" PRId64, field_int(job, "id", 0));
        if (script)
            remarks_add(versions, script, name);
    }
    add_versions(page, "Job script", versions, 0);
    if (json_object_object_length(versions))
        page_line(page, STYLE_FAINT, "The runs happen at " AGENT_MARK ".");
}

static void add_builds(struct page *page, json_object *configurations)
{
    AUTO_JSON json_object *versions = json_object_new_object();
    for (size_t i = 0; i < list_length(configurations); i++) {
        json_object *configuration = list_item(configurations, i);
        if (field_text(configuration, "build"))
            remarks_add(versions, text_of(configuration, "build"), text_of(configuration, "name"));
    }
    add_versions(page, "Build", versions, list_length(configurations));
}

static void collect_templates(json_object *files, json_object *configuration)
{
    json_object *templates = field(configuration, "templates");
    if (!is_map(templates))
        return;
    json_object_object_foreach (templates, name, text) {
        json_object *versions = ensure_map(files, name);
        if (text)
            remarks_add(versions, json_object_get_string(text), text_of(configuration, "name"));
    }
}

static void view_generated(struct page *page, json_object *plan)
{
    json_object *configurations = field(plan, "configurations");
    AUTO_JSON json_object *files = json_object_new_object();
    add_scripts(page, field(plan, "jobs"));
    add_builds(page, configurations);
    for (size_t i = 0; i < list_length(configurations); i++)
        collect_templates(files, list_item(configurations, i));
    json_object_object_foreach (files, name, versions)
        add_versions(page, name, versions, list_length(configurations));
}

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
