#include "schedulers/slurm/command.h"

#include "campaign/files.h"
#include "campaign/jobfiles.h"
#include "schedulers/slurm/notation.h"
#include "schedulers/slurm/options.h"
#include "schedulers/slurm/protocol.h"

#include <string.h>

/* sbatch lets an option replace another of its name, but refuses two of one such family. */
static const char memory_family[] = "mem,mem-per-cpu,mem-per-gpu";
static const char thread_family[] = "threads-per-core,hint";
static const char sharing_family[] = "exclusive,oversubscribe";
static const char gpu_family[] = "gpus,gpus-per-node,gpus-per-socket,gpus-per-task";
static const char task_family[] = "ntasks-per-node,tasks-per-node,ntasks-per-gpu,cpus-per-gpu";

struct sbatch_draft {
    struct sbatch_command command;
    const struct resource_request *request;
    struct sbatch_options script, options;
};

static bool user_sets(const struct sbatch_draft *draft, const char *family)
{
    return last_option(draft->script, family) || last_option(draft->options, family);
}

static void blank_in_script(struct sbatch_draft *draft, const char *family)
{
    FOR_EACH (option, draft->script)
        if (comma_list_has(family, option->name))
            memset(draft->command.header.data + option->start, ' ', option->end - option->start);
}

/* Whether the request's key is to be given. The script loses to it, and both to the options. */
static bool prevails(struct sbatch_draft *draft, const char *family, bool requested)
{
    bool overridden = last_option(draft->options, family) != NULL;
    if (requested || overridden)
        blank_in_script(draft, family);
    return requested && !overridden;
}

static void add_text(struct sbatch_draft *draft, const char *name, const char *value)
{
    if (value)
        strings_add_owned(&draft->command.words, xformat("--%s=%s", name, value));
}

static void add_number(struct sbatch_draft *draft, const char *name, long long value)
{
    strings_add_owned(&draft->command.words, xformat("--%s=%lld", name, value));
}

static void add_defaults(struct sbatch_draft *draft, const struct job_launch *launch)
{
    AUTO_FREE char *log = slurm_log_pattern(launch->directory);
    add_text(draft, "job-name", user_sets(draft, "job-name") ? NULL : launch->name);
    add_text(draft, "comment", user_sets(draft, "comment") ? NULL : launch->key);
    add_text(draft, "output", user_sets(draft, "output") ? NULL : log);
    add_text(draft, "open-mode", user_sets(draft, "output,error,open-mode") ? NULL : "append");
    add_text(draft, "chdir", draft->request->base ? NULL : launch->directory);
    strings_add(&draft->command.words, "--no-requeue"); /* retries are the daemon's */
}

/* Tasks of one CPU suit steps of any shape, but a script is to see its true ranks and threads. */
static void add_size(struct sbatch_draft *draft)
{
    const struct resource_request *request = draft->request;
    int64_t nodes = request->nodes;
    int64_t per_node = request->ranks_per_node ? request->ranks_per_node : request->cpus_per_node;
    int64_t tasks = request->ranks ? request->ranks : nodes * per_node;
    blank_in_script(draft, task_family);
    add_number(draft, "nodes", nodes);
    add_number(draft, "ntasks", tasks);
    if (tasks == nodes * per_node)
        add_number(draft, "ntasks-per-node", per_node);
    add_number(draft, "mincpus", request->cpus_per_node);
    if (request->script)
        add_number(draft, "cpus-per-task", request->threads ? request->threads : 1);
}

/* The number is ours, while the type of GPU and any other resources stay the user's. */
static void add_gpus(struct sbatch_draft *draft)
{
    int count = (int)draft->request->gpus_per_node;
    const char *gres = option_value(draft->options, "gres");
    bool overridden = gres_count_gpus(gres) || last_option(draft->options, gpu_family);
    if (count > 0 || overridden)
        blank_in_script(draft, gpu_family);
    if (count <= 0 || overridden)
        return;
    const struct sbatch_option *typed = last_option(draft->script, gpu_family);
    const char *scripted = option_value(draft->script, "gres");
    AUTO_TEXT struct text users = {0};
    if (gres || scripted)
        text_printf(&users, "%s,", gres ? gres : scripted);
    if (typed && typed->value)
        text_printf(&users, "gpu:%s", typed->value);
    AUTO_FREE char *merged = gres_with_gpus(text_string(&users), count);
    add_text(draft, "gres", merged);
}

static void add_keys(struct sbatch_draft *draft)
{
    static const char *const texts[] = {"partition",  "account",     "qos",
                                        "constraint", "reservation", "exclude"};
    const struct resource_request *request = draft->request;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        add_text(draft, texts[i], request_text(request, texts[i]));
    if (request_minutes(request))
        add_number(draft, "time", request_minutes(request));
    if (prevails(draft, memory_family, request->memory >= 0))
        strings_add_owned(&draft->command.words,
                          xformat("--mem=%lldM", (long long)request->memory));
    if (prevails(draft, thread_family, request->one_thread_per_core))
        add_number(draft, "threads-per-core", 1);
    if (prevails(draft, sharing_family, request->exclusive == SAID_YES))
        strings_add(&draft->command.words, "--exclusive");
    else if (request->exclusive != UNSAID && !option_value(draft->script, "exclusive"))
        blank_in_script(draft, "exclusive");
}

struct sbatch_command sbatch_command(const struct job_launch *launch)
{
    AUTO_ARENA struct arena arena = {0};
    const char *script = launch->request->script;
    struct sbatch_draft draft = {.request = launch->request,
                                 .script = options_of_script(script, &arena),
                                 .options = options_of_words(launch->request->options, &arena)};
    text_append_bytes(&draft.command.header, script ? script : "", script_header_length(script));
    strings_add(&draft.command.words, "sbatch");
    add_defaults(&draft, launch);
    add_size(&draft);
    add_keys(&draft);
    FOR_EACH (option, draft.options)
        strings_add(&draft.command.words, option_word(option, "", &arena));
    add_gpus(&draft);

    /* Bash, because dash would drop exported functions, such as `module`, from the environment. */
    AUTO_FREE char *comments = text_take(&draft.command.header);
    text_printf(&draft.command.header, "#!/bin/bash\n%s\n", comments);
    /* srun would take these for every step's own, whatever its shape. */
    if (!script)
        text_append(&draft.command.header, "unset SLURM_NTASKS_PER_NODE SLURM_THREADS_PER_CORE\n");
    return draft.command;
}

void sbatch_command_free(struct sbatch_command *command)
{
    strings_free(&command->words);
    text_free(&command->header);
}

/* A backslash anywhere in an output path turns off patterns such as %j, and is then removed. */
char *slurm_log_pattern(const char *directory)
{
    AUTO_FREE char *path = path_join(directory, JOB_LOG);
    struct text escaped = {0};
    for (const char *at = path; *at; at++) {
        if (*at == '%' || *at == '\\')
            text_append_char(&escaped, '\\');
        text_append_char(&escaped, *at);
    }
    return text_take(&escaped);
}
