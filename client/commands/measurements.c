/* measurements.c - `results`, `runs` and `outliers`: what a campaign has measured. */
#include "commands/commands.h"

/* Adds the metrics that `name` stands for: itself, or a family's members. NULL stands for all. */
static void add_metric_names(struct strings *names, json_object *reply, const char *name)
{
    const char *first = names->count ? names->items[0] : NULL;
    json_object_object_foreach (map_of(reply, "metrics"), metric, description) {
        if (!string_equals(metric, first) &&
            (!name || string_equals(metric, name) ||
             string_equals(field_text(description, "family"), name)))
            strings_add(names, metric);
    }
}

static int check_metric(json_object *reply, const char *metric, struct error *err)
{
    AUTO_STRINGS struct strings names = {0};
    add_metric_names(&names, reply, metric);
    if (names.count)
        return 0;
    add_metric_names(&names, reply, NULL);
    AUTO_FREE char *known = strings_join(&names, ", ");
    return error_set(err, ERROR_INVALID, "there is no metric '%s'; this campaign has %s", metric,
                     known);
}

static int results(struct client *client, struct error *err)
{
    struct results_choice choice = {.every_metric = option_given(&client->arguments, "all"),
                                    .distributions = option_given(&client->arguments, "histogram")};
    AUTO_TEXT struct text path = campaign_path(client, "results");
    path_add_query(&path, "members", choice.every_metric ? "all" : NULL);
    AUTO_JSON json_object *reply = client_get(client, &path, "metric efficiency", err);
    if (!reply)
        return -1;
    if (!client_prints_json(client))
        view_results(&client->out, reply, choice);
    return EXIT_OK;
}

const struct command results_command = {
    .name = "results",
    .operands = "[ID[:CONFIGURATION]]",
    .first_operand = OPERAND_CONFIGURATION,
    .summary = "Show medians, speed-up and efficiency, with their intervals",
    .details = "A campaign that is still running shows what it has so far.\n",
    .examples = "campaignctl results\n"
                "campaignctl results lj-melt@previous --metric max_rss\n"
                "campaignctl results 12:gcc,ranks=8 --all\n",
    .options = OPTIONS(
        {"metric", "NAME", "show this metric or family instead of the primary metric"},
        {"all", NULL, "show every metric, and every family in full"},
        {"histogram", NULL, "add the metric's deciles and histogram"},
        {"efficiency", "PERCENT", "name the largest scale that keeps this; 70% by default"}),
    .run = results,
};

static void show_runs(struct client *client, json_object *reply)
{
    const char *chosen = option_text(&client->arguments, "metric");
    AUTO_STRINGS struct strings metrics = {0};
    bool all = option_given(&client->arguments, "all");
    const char *first = chosen ? chosen : text_of(reply, "primary");
    if (!all || metric_of(reply, first))
        add_metric_names(&metrics, reply, first);
    if (all)
        add_metric_names(&metrics, reply, NULL);
    view_runs(&client->out, reply, &metrics);
}

static int runs(struct client *client, struct error *err)
{
    AUTO_JSON json_object *status = campaign_resolve(client, err);
    if (!status)
        return -1;
    AUTO_TEXT struct text path = campaign_path(client, "runs");
    path_add_choices(&path, client, "kind outcome", err);
    AUTO_JSON json_object *reply = client_fetch_list(client, path.data, "runs", INT64_MAX, err);
    if (!reply || check_metric(reply, option_text(&client->arguments, "metric"), err) < 0)
        return -1;
    if (!client_prints_json(client))
        show_runs(client, reply);
    return EXIT_OK;
}

const struct command runs_command = {
    .name = "runs",
    .operands = "[ID[:CONFIGURATION]]",
    .first_operand = OPERAND_CONFIGURATION,
    .summary = "List single runs, oldest first",
    .examples = "campaignctl runs last:ranks=2 --all\n"
                "campaignctl runs 12 --outcome failed\n",
    .options =
        OPTIONS({"kind", "KIND", "only warm-up, timed or profiled runs"},
                {"outcome", "OUTCOME", "only ok, failed, timeout or interrupted runs"},
                {"metric", "NAME", "show this metric or family instead of the primary metric"},
                {"all", NULL, "show every metric"}, OPTION_LIMIT, OPTION_CURSOR),
    .run = runs,
};

static int outliers(struct client *client, struct error *err)
{
    AUTO_TEXT struct text path = campaign_path(client, "outliers");
    return client_show(client, client_get(client, &path, "metric", err), view_outliers);
}

const struct command outliers_command = {
    .name = "outliers",
    .operands = "[ID[:CONFIGURATION]]",
    .first_operand = OPERAND_CONFIGURATION,
    .summary = "List runs that lie far from their median, and what set them apart",
    .details = "They are flagged, never dropped: the results include them.\n",
    .examples = "campaignctl outliers\n"
                "campaignctl outliers 12:nodes=4 --metric max_rss\n",
    .options = OPTIONS({"metric", "NAME", "judge by this metric instead of the primary one"}),
    .run = outliers,
};
