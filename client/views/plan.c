/* plan.c - the reply to a dry run: jobs, run counts, generated texts and every command. */
#include "views/parts.h"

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
    for (EACH_ITEM(job, jobs)) {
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
    for (EACH_ITEM(configuration, configurations))
        if (field_text(configuration, "build"))
            remarks_add(versions, text_of(configuration, "build"), text_of(configuration, "name"));
    add_versions(page, "Build", versions, list_length(configurations));
}

static void view_generated(struct page *page, json_object *plan)
{
    json_object *configurations = field(plan, "configurations");
    AUTO_JSON json_object *files = json_object_new_object();
    add_scripts(page, field(plan, "jobs"));
    add_builds(page, configurations);
    for (EACH_ITEM(configuration, configurations)) {
        json_object_object_foreach (map_of(configuration, "templates"), name, text) {
            json_object *versions = ensure_map(files, name);
            if (text)
                remarks_add(versions, json_object_get_string(text), text_of(configuration, "name"));
        }
    }
    json_object_object_foreach (files, name, versions)
        add_versions(page, name, versions, list_length(configurations));
}

static void add_heading(struct page *page, json_object *plan)
{
    json_object *runs = field(plan, "runs");
    json_object *requests = field(plan, "jobs");
    int64_t jobs = 0;
    for (EACH_ITEM(request, requests))
        jobs += field_int(request, "allocations", 1);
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
    page_block(page, "  ", text_of(plan, "description"));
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
static char *describe_request(json_object *job)
{
    AUTO_STRINGS struct strings described = {0};
    json_object_object_foreach (map_of(job, "request"), key, value)
        if (!asks_for_nothing(key, value))
            strings_add_owned(&described, describe_term(key, value));
    return strings_join(&described, ", ");
}

static char *describe_environment(json_object *configuration)
{
    AUTO_STRINGS struct strings assignments = {0};
    json_object_object_foreach (map_of(configuration, "environment"), name, value)
        if (value)
            strings_add_owned(&assignments, xformat("%s=%s", name, json_object_get_string(value)));
    return strings_join(&assignments, " ");
}

static void add_jobs(struct page *page, json_object *jobs)
{
    AUTO_GRID struct grid grid = {0};
    for (EACH_ITEM(job, jobs)) {
        int64_t allocations = field_int(job, "allocations", 1);
        grid_integer(&grid, "job", STYLE_PLAIN, field_int(job, "id", 0));
        grid_integer(&grid, "configurations", STYLE_PLAIN, field_int(job, "configurations", 0));
        grid_integer(&grid, "allocations", STYLE_PLAIN, allocations > 1 ? allocations : 0);
        grid_take(&grid, "request", ALIGN_LEFT, describe_request(job));
        grid_end_row(&grid);
    }
    page_gap(page);
    grid_print(&grid, page);
}

static char *describe_repetitions(json_object *configuration, const char *goal)
{
    double precision = field_number(field(configuration, "repetitions"), "precision");
    int64_t runs = field_int(field(configuration, "repetitions"), "runs", 0);
    if (goal)
        return xformat("%" PRId64 ", then as the %s needs", runs,
                       string_equals(goal, "best") ? "race" : "verdict");
    if (precision > 0)
        return xformat("until %s, at most %" PRId64, format_percent(precision).text, runs);
    return runs > 0 ? xformat("%" PRId64, runs) : NULL;
}

static void add_configurations(struct page *page, json_object *configurations, const char *goal)
{
    static const char *const counts[] = {"job", "nodes", "ranks", "threads", "gpus_per_rank"};
    AUTO_GRID struct grid grid = {0};
    for (EACH_ITEM(configuration, configurations)) {
        grid_text(&grid, "configuration", text_of(configuration, "name"));
        for (size_t c = 0; c < COUNT_OF(counts); c++)
            grid_integer(&grid, counts[c], STYLE_PLAIN, field_int(configuration, counts[c], 0));
        grid_take(&grid, "runs", ALIGN_LEFT, describe_repetitions(configuration, goal));
        grid_end_row(&grid);
    }
    page_gap(page);
    grid_print(&grid, page);
}

static void add_command(struct page *page, json_object *configuration)
{
    AUTO_FREE char *environment = describe_environment(configuration);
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
    for (EACH_ITEM(configuration, configurations))
        add_command(page, configuration);
    page_gap(page);
    add_estimate(page, plan);
    view_sample(page, plan);
    if (field(plan, "sample"))
        page_gap(page);
    page_line(page, STYLE_FAINT, "This was a dry run: nothing was submitted.");
    if (field(plan, "runnable") && !field_bool(plan, "runnable"))
        page_prose(page, STYLE_BAD,
                   "A submission would be refused: the warnings say what is missing here.");
}
