/* control.c - `cancel`, `pause`, `resume`, `retry` and `extend`: steering a campaign. None has a
 * default ID, so that a slip cannot hit the wrong one. */
#include "common/follow.h"

static void describe_outcome(struct page *page, json_object *status)
{
    const char *state = text_of(status, "state");
    size_t jobs = list_length(field(status, "jobs"));
    bool stopped = has_ended(status) || has_state(status, "paused");
    AUTO_FREE char *summary = progress_summary(status);
    add_campaign_name(page, status);
    page_add(page, STYLE_PLAIN, " is ");
    page_add(page, state_style(state), "%s", state);
    page_add(page, STYLE_PLAIN, ": %s", summary);
    if (stopped && jobs)
        page_add(page, STYLE_PLAIN, "; %s still stopping", counted((int64_t)jobs, "job").text);
    page_end_line(page);
    if (has_state(status, "paused"))
        add_hint(page, "To go on", "resume", status);
    else if (!stopped)
        add_hint(page, "To follow it", "watch", status);
}

/* The route has the name of the command. */
static int post_action(struct client *client, json_object *body, struct error *err)
{
    AUTO_TEXT struct text path = campaign_path(client, client->arguments.command->name);
    AUTO_JSON json_object *status = api_post(&client->api, path.data, body, err);
    if (!status)
        return -1;
    if (option_given(&client->arguments, "wait"))
        return follow_to_results(client, status, NULL, false, err);
    if (!client_prints_json(client))
        describe_outcome(&client->out, status);
    return EXIT_OK;
}

static int act(struct client *client, struct error *err)
{
    AUTO_JSON json_object *body = json_object_new_object();
    options_put(&client->arguments, "accept-changes", body);
    return post_action(client, body, err);
}

const struct command cancel_command = {
    .name = "cancel",
    .operands = "ID",
    .first_operand = OPERAND_CAMPAIGN,
    .summary = "Stop a campaign now, and keep what it has measured",
    .examples = "campaignctl cancel 12\n"
                "campaignctl cancel last\n",
    .run = act,
};

const struct command pause_command = {
    .name = "pause",
    .operands = "ID",
    .first_operand = OPERAND_CAMPAIGN,
    .summary = "Finish the runs in progress, then give up the allocations",
    .details = "Pending jobs are withdrawn. Nothing more runs until you resume it.\n",
    .examples = "campaignctl pause 12\n",
    .run = act,
};

const struct command resume_command = {
    .name = "resume",
    .operands = "ID",
    .first_operand = OPERAND_CAMPAIGN,
    .summary = "Go on with a paused campaign",
    .examples = "campaignctl resume 12 --wait\n",
    .options = OPTIONS(OPTION_WAIT),
    .run = act,
};

const struct command retry_command = {
    .name = "retry",
    .operands = "ID",
    .first_operand = OPERAND_CAMPAIGN,
    .summary = "Run what a failed or cancelled campaign still lacks",
    .details = "Successful runs are kept. To change the definition, submit it again instead.\n",
    .examples = "campaignctl retry last --wait\n"
                "campaignctl retry 12 --accept-changes\n",
    .options =
        OPTIONS({"accept-changes", NULL, "go on with the files as they are now, and count afresh"},
                OPTION_WAIT),
    .run = act,
};

static int extend(struct client *client, struct error *err)
{
    const struct arguments *arguments = &client->arguments;
    const char *precision = option_text(arguments, "precision");
    int ways = option_given(arguments, "by") + option_given(arguments, "repetitions") +
               (precision || option_given(arguments, "max"));
    const char *budget = option_text(arguments, "core-hours");
    if (ways > 1 || (!ways && !budget && !option_given(arguments, "set")))
        return error_set(err, ERROR_INVALID,
                         "say how far to extend it, in one way: --by N, --repetitions N, or "
                         "--precision 1%% and --max N; or add values with --set NAME=VALUES, or "
                         "raise the budget "
                         "with --core-hours");
    AUTO_JSON json_object *body = json_object_new_object();
    double share = 0;
    if (precision && option_share(arguments, "precision", &share, err) < 0)
        return -1;
    if (precision)
        put_number(body, "precision", share);
    double core_hours = 0;
    if (budget && (!parse_real(budget, &core_hours) || core_hours <= 0))
        return error_set(err, ERROR_INVALID, "--core-hours takes a number above 0, not '%s'",
                         budget);
    if (budget)
        put_number(body, "core_hours", core_hours);
    options_put(arguments, "by repetitions max", body);
    if (option_given(arguments, "set"))
        option_values(arguments, "set", put(body, "set", json_object_new_array()));
    if (arguments->configuration)
        put_text(body, "configuration", arguments->configuration);
    return post_action(client, body, err);
}

const struct command extend_command = {
    .name = "extend",
    .operands = "ID[:CONFIGURATION]",
    .first_operand = OPERAND_CONFIGURATION,
    .summary = "Add runs or configurations to a campaign, even after it has ended",
    .details =
        "With --set only the new configurations run, against the same reference. Beside it,\n"
        "--repetitions, --precision and --max are for those alone.\n",
    .examples = "campaignctl extend 12 --by 10\n"
                "campaignctl extend 12 --set ranks=8..64x2\n"
                "campaignctl extend last:ranks=64 --precision 1% --max 100 --wait\n",
    .options = OPTIONS(
        {"by", "N", "this many more runs of each configuration"},
        {"repetitions", "N", "this many runs of each in all"},
        {"precision", "PERCENT", "until half the interval is within this share of the median"},
        {"max", "N", "the most runs of each to spend on the precision"},
        {"set", "NAME=VALUES",
         "further values of a parameter, such as ranks=8,16; may be repeated"},
        {"core-hours", "TOTAL", "raise the budget to this"}, OPTION_WAIT),
    .run = extend,
};
