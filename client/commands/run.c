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

/* The planner reads their lists and ranges, as it does a file's. */
static void add_sizes(json_object *definition, const struct arguments *arguments)
{
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        if (option_given(arguments, sizes[i].option))
            put_text(ensure_map(definition, "parameters"), sizes[i].parameter,
                     option_text(arguments, sizes[i].option));
}

static void define(json_object *definition, const struct arguments *arguments)
{
    options_put(arguments, "name", definition);
    json_object *command = put(definition, "command", json_object_new_array());
    for (size_t i = 0; i < arguments->operands.count; i++)
        list_add(command, json_object_new_string(operand(arguments, i)));
    options_put(arguments, "repetitions", definition);
    add_sizes(definition, arguments);
}

static int run(struct client *client, struct error *err)
{
    AUTO_JSON json_object *body = json_object_new_object();
    define(put(body, "definition", json_object_new_object()), &client->arguments);
    if (submission_set_directory(body, ".", err) < 0)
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
               "placeholders such as {{ranks}} are filled in. A list may have ranges: 1..4 counts\n"
               "up, 8..32+8 goes in steps of 8, and 1..64x2 doubles.\n",
    .examples =
        "campaignctl run --ranks 1,2,4 --preset lammps -- lmp -in in.lj\n"
        "campaignctl run --threads 1..8x2 --repetitions 11 -- ./stream\n"
        "campaignctl run --nodes 1,2 --ranks-per-node 64 --set slurm.account=abc -- ./app\n",
    .options =
        OPTIONS({"ranks", "LIST", "numbers of MPI ranks, such as 1,2,4 or 1..4 or 1..64x2"},
                {"threads", "LIST", "numbers of threads a rank, or auto"},
                {"nodes", "LIST", "numbers of nodes"},
                {"ranks-per-node", "LIST", "numbers of ranks on each node"},
                {"repetitions", "N", "a fixed number of runs, instead of as many as are needed"},
                {"name", "NAME", "the experiment's name"}, OPTION_SET, OPTION_PRESET,
                OPTION_PROFILE, OPTION_AGAINST, OPTION_DRY_RUN, OPTION_SAMPLE),
    .run = run,
};
