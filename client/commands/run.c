/* run.c - `run`: a definition made from options. The program's words go as a list, which no
 * shell sees. */
#include "common/submission.h"

static const struct size_option {
    const char *option;
    const char *parameter;
} sizes[] = {
    {"nodes", "nodes"},
    {"ranks", "ranks"},
    {"ranks-per-node", "ranks_per_node"},
    {"threads", "threads"},
};

static int parse_counts(json_object *values, const char *option, const char *list,
                        struct error *err)
{
    FOR_EACH_PART (item, list, ",") {
        int64_t count = 0;
        if (parse_integer(item, &count) && count > 0)
            list_add(values, json_object_new_int64(count));
        else if (string_equals(option, "threads") && string_equals(item, "auto"))
            list_add(values, json_object_new_string(item));
        else
            return error_set(err, ERROR_INVALID,
                             "--%s takes whole numbers from 1, as in 1,2,4, not '%s'", option,
                             list);
    }
    return 0;
}

static int add_sizes(json_object *definition, const struct arguments *arguments, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        const char *list = option_text(arguments, sizes[i].option);
        json_object *parameters = list ? ensure_map(definition, "parameters") : NULL;
        if (list && parse_counts(put(parameters, sizes[i].parameter, json_object_new_array()),
                                 sizes[i].option, list, err) < 0)
            return -1;
    }
    return 0;
}

static int define(json_object *definition, const struct arguments *arguments, struct error *err)
{
    options_put(arguments, "name", definition);
    json_object *command = put(definition, "command", json_object_new_array());
    for (size_t i = 0; i < arguments->operands.count; i++)
        list_add(command, json_object_new_string(operand(arguments, i)));
    options_put(arguments, "repetitions", definition);
    return add_sizes(definition, arguments, err);
}

static int run(struct client *client, struct error *err)
{
    AUTO_JSON json_object *body = json_object_new_object();
    if (define(put(body, "definition", json_object_new_object()), &client->arguments, err) < 0 ||
        submission_set_directory(body, ".", err) < 0)
        return -1;
    AUTO_JSON json_object *reply = submission_send(client, body, err);
    return reply ? submission_report(client, reply, SUBMIT_FOR_RESULTS, err) : -1;
}

const struct command run_command = {
    .name = "run",
    .operands = "-- PROGRAM [ARGUMENT]...",
    .first_operand = OPERAND_PROGRAM,
    .summary = "Measure a program without a file: submit, wait and print the results",
    .details = "Every combination of the lists is measured. No shell sees the arguments, but\n"
               "placeholders such as {{ranks}} are filled in.\n",
    .examples =
        "campaignctl run --ranks 1,2,4 -- lmp -in in.lj\n"
        "campaignctl run --threads 1,2,4,8 --repetitions 11 -- ./stream\n"
        "campaignctl run --nodes 1,2 --ranks-per-node 64 --set slurm.account=abc -- ./app\n",
    .options =
        OPTIONS({"ranks", "LIST", "numbers of MPI ranks, such as 1,2,4"},
                {"threads", "LIST", "numbers of threads a rank, or auto"},
                {"nodes", "LIST", "numbers of nodes"},
                {"ranks-per-node", "LIST", "numbers of ranks on each node"},
                {"repetitions", "N", "a fixed number of runs, instead of as many as are needed"},
                {"name", "NAME", "the experiment's name"}, OPTION_SET, OPTION_PROFILE,
                OPTION_AGAINST, OPTION_DRY_RUN, OPTION_SAMPLE),
    .run = run,
};
