/* doctor.c - `doctor`: show the daemon's findings, and see its probe through. */
#include "common/submission.h"

static void show_checks(struct client *client, json_object *reply)
{
    json_object *checks = field(reply, "checks");
    for (size_t i = 0; !client->json && i < list_length(checks); i++) {
        json_object *check = list_item(checks, i);
        const char *status = text_of(check, "status");
        enum style style = string_equals(status, "ok")        ? STYLE_GOOD
                           : string_equals(status, "absent")  ? STYLE_FAINT
                           : string_equals(status, "warning") ? STYLE_WARN
                                                              : STYLE_BAD;
        page_add(&client->out, style, "%-8s", status);
        page_prose(&client->out, STYLE_PLAIN, "%s: %s", text_of(check, "name"),
                   text_of(check, "message"));
        if (field(check, "remedy"))
            page_prose(&client->out, STYLE_FAINT, "        remedy: %s", text_of(check, "remedy"));
    }
    page_flush(&client->out);
}

static int exit_status_of(json_object *reply)
{
    return field_bool(reply, "healthy") ? EXIT_OK : EXIT_REFUSED;
}

/* One that has failed stays, for its logs. */
static int probe(struct client *client, json_object *body, struct error *err)
{
    AUTO_JSON json_object *queued = api_post(&client->api, "/v1/doctor/probes", body, err);
    AUTO_JSON json_object *ended = queued ? follow_campaign(client, queued, FOLLOW_BAR, err) : NULL;
    AUTO_FREE char *path = xformat("/v1/doctor/probes/%" PRId64, field_int(ended, "id", 0));
    AUTO_JSON json_object *verdict = ended ? api_get(&client->api, path, err) : NULL;
    if (!verdict)
        return -1;
    client_prints_json(client);
    show_checks(client, verdict);
    AUTO_TEXT struct text campaign = campaign_path(client, NULL);
    if (field_bool(verdict, "healthy") &&
        api_send(&client->api, (struct call){.method = "DELETE", .path = campaign.data}, err) < 0)
        page_prose(&client->messages, STYLE_WARN, "Its campaign is left: %s", err->message);
    return exit_status_of(verdict);
}

static int doctor(struct client *client, struct error *err)
{
    bool probes = option_given(&client->arguments, "probe");
    if (!probes && option_given(&client->arguments, "set"))
        return error_set(err, ERROR_INVALID, "--set is for the job of --probe");
    AUTO_JSON json_object *submission = json_object_new_object();
    submission_complete(&client->arguments, submission);
    if (probes && client->json)
        return probe(client, submission, err);
    AUTO_JSON json_object *body = json_object_new_object();
    put_from(body, "environment", submission);
    client->api.patient = true;
    AUTO_JSON json_object *reply = api_post(&client->api, "/v1/doctor", body, err);
    if (!reply)
        return -1;
    client_prints_json(client);
    show_checks(client, reply);
    if (probes && !field_bool(reply, "healthy"))
        page_line(&client->messages, STYLE_WARN, "No probe was sent: mend the faults first.");
    return probes && field_bool(reply, "healthy") ? probe(client, submission, err)
                                                  : exit_status_of(reply);
}

const struct command doctor_command = {
    .name = "doctor",
    .operands = "",
    .summary = "Check Slurm, MPI, profilers, lingering and storage, with a remedy for each fault",
    .details = "Programs are looked for in your environment. The exit status is 5 after a fault.\n",
    .examples = "campaignctl doctor\n"
                "campaignctl doctor --probe --set slurm.account=abc\n",
    .options =
        OPTIONS({"probe", NULL, "also run one job of one core, to try a compute node"},
                {"set", "KEY=VALUE", "a key of that job, such as slurm.account; may be repeated"}),
    .run = doctor,
};
