#include "schedulers/sbatch/command.h"

#include "schedulers/constraint.h"
#include "schedulers/gres.h"
#include "schedulers/job_script.h"
#include "schedulers/request.h"
#include "core/syntax/directives.h"

#include <string.h>

/* sbatch lets an option replace another of its name, but refuses two of one such family. */
static const char memory_family[] = "mem,mem-per-cpu,mem-per-gpu";
static const char thread_family[] = "threads-per-core,hint";
static const char sharing_family[] = "exclusive,oversubscribe";
static const char gpu_family[] = "gpus,gpus-per-node,gpus-per-socket,gpus-per-task";
static const char task_family[] = "ntasks-per-node,tasks-per-node,ntasks-per-gpu,cpus-per-gpu";

struct draft {
    struct sbatch_command command;
    json_object *request;
    struct directives script, options;
};

static const struct directive *last_of(const struct directives *directives, const char *family)
{
    for (size_t i = directives->count; i > 0; i--)
        if (comma_list_has(family, directives->items[i - 1].name))
            return &directives->items[i - 1];
    return NULL;
}

static bool user_sets(const struct draft *draft, const char *family)
{
    return last_of(&draft->script, family) || last_of(&draft->options, family);
}

static void blank_in_script(struct draft *draft, const char *family)
{
    for (size_t i = 0; i < draft->script.count; i++) {
        const struct directive *directive = &draft->script.items[i];
        if (comma_list_has(family, directive->name))
            memset(draft->command.header.data + directive->start, ' ',
                   directive->end - directive->start);
    }
}

/* Whether the request's key is to be given. The script loses to it, and both to the options. */
static bool prevails(struct draft *draft, const char *family, bool requested)
{
    bool overridden = last_of(&draft->options, family) != NULL;
    if (requested || overridden)
        blank_in_script(draft, family);
    return requested && !overridden;
}

static void add_text(struct draft *draft, const char *name, const char *value)
{
    if (value)
        strings_add_owned(&draft->command.words, xformat("--%s=%s", name, value));
}

static void add_number(struct draft *draft, const char *name, long long value)
{
    strings_add_owned(&draft->command.words, xformat("--%s=%lld", name, value));
}

static void add_defaults(struct draft *draft, const struct job_launch *launch)
{
    AUTO_FREE char *log = job_script_log_pattern(launch->directory);
    add_text(draft, "job-name", user_sets(draft, "job-name") ? NULL : launch->name);
    add_text(draft, "comment", user_sets(draft, "comment") ? NULL : launch->key);
    add_text(draft, "output", user_sets(draft, "output") ? NULL : log);
    add_text(draft, "open-mode", user_sets(draft, "output,error,open-mode") ? NULL : "append");
    add_text(draft, "chdir", option(draft->request, "base") ? NULL : launch->directory);
    strings_add(&draft->command.words, "--no-requeue"); /* retries are the daemon's */
}

/* Tasks of one CPU suit steps of any shape, but a script is to see its true ranks and threads. */
static void add_size(struct draft *draft)
{
    int64_t nodes = field_int(draft->request, "nodes", 1);
    int64_t cpus = field_int(draft->request, "cpus_per_node", 1);
    int64_t per_node = field_int(draft->request, "ranks_per_node", cpus);
    int64_t tasks = field_int(draft->request, "ranks", nodes * per_node);
    blank_in_script(draft, task_family);
    add_number(draft, "nodes", nodes);
    add_number(draft, "ntasks", tasks);
    if (tasks == nodes * per_node)
        add_number(draft, "ntasks-per-node", per_node);
    add_number(draft, "mincpus", cpus);
    if (option(draft->request, "script"))
        add_number(draft, "cpus-per-task", field_int(draft->request, "threads", 1));
}

/* The number is ours, while the type of GPU and any other resources stay the user's. */
static void add_gpus(struct draft *draft)
{
    int count = (int)field_int(draft->request, "gpus_per_node", 0);
    const char *gres = directives_value(&draft->options, "gres");
    bool overridden = gres_count_gpus(gres) || last_of(&draft->options, gpu_family);
    if (count > 0 || overridden)
        blank_in_script(draft, gpu_family);
    if (count <= 0 || overridden)
        return;
    const struct directive *typed = last_of(&draft->script, gpu_family);
    const char *scripted = directives_value(&draft->script, "gres");
    AUTO_TEXT struct text users = {0};
    if (gres || scripted)
        text_printf(&users, "%s,", gres ? gres : scripted);
    if (typed && typed->value)
        text_printf(&users, "gpu:%s", typed->value);
    AUTO_FREE char *merged = gres_with_gpus(text_string(&users), count);
    add_text(draft, "gres", merged);
}

static void add_keys(struct draft *draft)
{
    static const char *const texts[] = {"partition",  "account",     "qos",
                                        "constraint", "reservation", "exclude"};
    json_object *request = draft->request;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        add_text(draft, texts[i], option(request, texts[i]));
    if (request_minutes(request))
        add_number(draft, "time", request_minutes(request));
    if (prevails(draft, memory_family, field_int(request, "memory", -1) >= 0))
        strings_add_owned(&draft->command.words,
                          xformat("--mem=%lldM", (long long)field_int(request, "memory", 0)));
    if (prevails(draft, thread_family, field_bool(request, "one_thread_per_core")))
        add_number(draft, "threads-per-core", 1);
    if (prevails(draft, sharing_family, field_bool(request, "exclusive")))
        strings_add(&draft->command.words, "--exclusive");
    else if (field(request, "exclusive") && !directives_value(&draft->script, "exclusive"))
        blank_in_script(draft, "exclusive");
}

static void add_options(struct draft *draft)
{
    for (size_t i = 0; i < draft->options.count; i++) {
        const struct directive *given = &draft->options.items[i];
        const char *value = given->value ? given->value : "";
        strings_add_owned(&draft->command.words,
                          given->name[1]
                              ? xformat("--%s%s%s", given->name, given->value ? "=" : "", value)
                              : xformat("-%s%s", given->name, value));
    }
}

struct sbatch_command sbatch_command(const struct job_launch *launch)
{
    const char *script = option(launch->request, "script");
    struct draft draft = {.request = launch->request,
                          .script = directives_from_script(script),
                          .options = directives_from_words(field(launch->request, "options"))};
    text_append_bytes(&draft.command.header, script ? script : "", draft.script.header_length);
    strings_add(&draft.command.words, "sbatch");
    add_defaults(&draft, launch);
    add_size(&draft);
    add_keys(&draft);
    add_options(&draft);
    add_gpus(&draft);
    directives_free(&draft.script);
    directives_free(&draft.options);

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
