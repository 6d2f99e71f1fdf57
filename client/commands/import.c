/* import.c - `import`: print the campaign file that equals another tool's file. */
#include "common/source.h"
#include "common/submission.h"
#include "views/remarks.h"

static int import(struct client *client, struct error *err)
{
    AUTO_JSON json_object *body = json_object_new_object();
    if (source_describe(&client->arguments, body, err) < 0)
        return -1;
    submission_complete(&client->arguments, body);
    AUTO_JSON json_object *reply =
        api_call(&client->api, (struct request){"POST", "/v1/imports", body, NULL}, err);
    if (!reply)
        return source_explain(body, err);
    view_warnings(&client->messages, reply);
    const char *yaml = field_text(reply, "yaml");
    /* Not through a page, which would change it. YAML has escaped all control characters. */
    if (!client_prints_json(client) && yaml)
        fputs(yaml, stdout);
    return EXIT_OK;
}

static const struct command_option options[] = {OPTION_SET, OPTIONS_SOURCE, {0}};

const struct command import_command = {
    .name = "import",
    .operands = "FILE|EXPERIMENT",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Print another tool's file as a campaign file",
    .details = "FILE is a MAQAO ONE View configuration; a VTune workload, project or result\n"
               "directory; or a Trace Collector protocol or configuration. Nothing is run or\n"
               "stored. Warnings say what does not carry over, and what is missing here.\n",
    .examples = "campaignctl import config.lua --mode scalability > scaling.yaml\n"
                "campaignctl import r000hs --map-path /home/me/app=.\n"
                "campaignctl import jacobi.prot --program ./jacobi\n",
    .options = options,
    .run = import,
};
