#include "schedulers/slurm/options.h"

#include "campaign/files.h"
#include "campaign/jobfiles.h"
#include "schedulers/slurm/notation.h"
#include "schedulers/slurm/protocol.h"

static const struct known_option {
    const char *name;
    char letter;
    const char *key;     /* of a campaign file, that says the same */
    const char *instead; /* if a submission with it is not one job on this cluster */
} known[] = {
    {"account", 'A', .key = "account"},
    {"array", 'a', .instead = "parameters and repetitions take its place"},
    {"chdir", .letter = 'D'},
    {"clusters", 'M', .instead = "start campaignd on a login node of that cluster"},
    {.name = "comment"},
    {"constraint", 'C', .key = "constraint"},
    {.name = "cpus-per-gpu"},
    {"cpus-per-task", 'c', .key = "threads"},
    {"error", .letter = 'e'},
    {"exclude", 'x', .key = "exclude"},
    {.name = "exclusive"},
    {"gpus", .letter = 'G'},
    {.name = "gpus-per-node"},
    {.name = "gpus-per-socket"},
    {"gpus-per-task", .key = "gpus_per_rank"},
    {.name = "gres"},
    {.name = "hint"},
    {"job-name", .letter = 'J'},
    {"mem", .key = "memory"},
    {.name = "mem-per-cpu"},
    {.name = "mem-per-gpu"},
    {"nodes", 'N', .key = "nodes"},
    {"ntasks", 'n', .key = "ranks"},
    {.name = "ntasks-per-gpu"},
    {"ntasks-per-node", .key = "ranks_per_node"},
    {.name = "open-mode"},
    {"output", .letter = 'o'},
    {"oversubscribe", .letter = 's'},
    {"partition", 'p', .key = "partition"},
    {"qos", 'q', .key = "qos"},
    {"reservation", .key = "reservation"},
    {"tasks-per-node", .key = "ranks_per_node"},
    {"test-only", .instead = "`campaignctl submit --dry-run` takes its place"},
    {.name = "threads-per-core"},
    {"time", 't', .key = "time"},
    {"wait", 'W', .instead = "`campaignctl submit --wait` takes its place"},
    {"wrap", .instead = "command takes its place"},
};

/* sbatch takes any unique abbreviation. A name comes before those that it begins. */
static const char *long_name(const char *typed, size_t length, struct arena *arena)
{
    for (size_t i = 0; length && i < COUNT_OF(known); i++)
        if (strncmp(known[i].name, typed, length) == 0)
            return known[i].name;
    return arena_keep(arena, xstrndup(typed, length));
}

static const char *name_of_letter(char letter, struct arena *arena)
{
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (known[i].letter == letter)
            return known[i].name;
    return arena_format(arena, "%c", letter);
}

/* The options borrow the word. */
static void add_word(struct sbatch_options *options, const char *word, size_t start, size_t end,
                     struct arena *arena)
{
    bool is_option = word[0] == '-' && word[1];
    struct sbatch_option *last = options->count ? &options->items[options->count - 1] : NULL;
    if (!is_option && last && !last->value && !string_equals(word, "hetjob")) {
        last->value = word;
        last->end = end;
        return;
    }
    struct sbatch_option added = {.name = word, .start = start, .end = end};
    if (is_option && word[1] == '-') {
        size_t length = strcspn(word + 2, "= \t");
        const char *rest = word + 2 + length;
        added.name = long_name(word + 2, length, arena);
        if (*rest == '=' || rest[strspn(rest, " \t")])
            added.value = rest + (*rest == '=' ? 1 : strspn(rest, " \t"));
    } else if (is_option) {
        const char *rest = word + 2 + strspn(word + 2, " \t");
        added.name = name_of_letter(word[1], arena);
        added.value = *rest ? rest : NULL;
    }
    *APPEND(arena, options) = added;
}

/* Quotes and backslashes are as in a shell, but a bare # starts a comment even within a word. */
static const char *read_word(const char *at, const char *end, struct text *word)
{
    for (int quote = 0; at < end && (quote || !strchr(" \t\r#", *at)); at++) {
        if (*at == '\\' && at + 1 < end)
            text_append_char(word, *++at);
        else if (quote ? *at == quote : *at == '"' || *at == '\'')
            quote = quote ? 0 : (unsigned char)*at;
        else
            text_append_char(word, *at);
    }
    return at;
}

size_t script_header_length(const char *script)
{
    size_t length = 0;
    while (script && script[length]) {
        const char *end = strchrnul(script + length, '\n');
        const char *first = script + length + strspn(script + length, " \t\r");
        if (first < end && *first != '#')
            break;
        length = (size_t)(end - script) + (*end == '\n');
    }
    return length;
}

struct sbatch_options options_of_script(const char *script, struct arena *arena)
{
    static const char mark[] = "#SBATCH";
    struct sbatch_options options = {0};
    for (size_t line = 0, header = script_header_length(script); line < header;) {
        const char *end = strchrnul(script + line, '\n');
        const char *at = string_starts(script + line, mark) ? script + line + strlen(mark) : end;
        while ((at += strspn(at, " \t\r")) < end && *at != '#') {
            struct text word = {0};
            size_t start = (size_t)(at - script);
            at = read_word(at, end, &word);
            add_word(&options, arena_keep(arena, text_take(&word)), start, (size_t)(at - script),
                     arena);
        }
        line = (size_t)(end - script) + 1;
    }
    return options;
}

struct sbatch_options options_of_words(struct texts words, struct arena *arena)
{
    struct sbatch_options options = {0};
    FOR_EACH (word, words)
        add_word(&options, *word, 0, 0, arena);
    return options;
}

const struct sbatch_option *last_option(struct sbatch_options options, const char *names)
{
    for (size_t i = options.count; i > 0; i--)
        if (comma_list_has(names, options.items[i - 1].name))
            return &options.items[i - 1];
    return NULL;
}

const char *option_value(struct sbatch_options options, const char *name)
{
    const struct sbatch_option *found = last_option(options, name);
    return found ? found->value : NULL;
}

const char *option_word(const struct sbatch_option *option, const char *gap, struct arena *arena)
{
    bool is_letter = strlen(option->name) == 1;
    if (!option->value)
        return arena_format(arena, "%s%s", is_letter ? "-" : "--", option->name);
    return arena_format(arena, "%s%s%s%s", is_letter ? "-" : "--", option->name,
                        is_letter ? gap : "=", option->value);
}

static struct directive directive_of(const struct sbatch_option *option, struct arena *arena)
{
    const char *name = option->name;
    const struct known_option *row = find_named(known, COUNT_OF(known), sizeof *known, name);
    if (string_equals(name, "hetjob"))
        return (struct directive){.refusal = "remove hetjob: a campaign's job has one shape"};
    if (row && row->instead)
        return (struct directive){.refusal =
                                      arena_format(arena, "remove --%s: %s", name, row->instead)};
    if (string_equals(name, "exclusive") && !option->value)
        return (struct directive){name, .value = "true"};
    if (!row || !row->key)
        return (struct directive){.value = option_word(option, " ", arena)};
    if (!option->value)
        return (struct directive){.refusal = arena_format(arena, "--%s needs a value", name)};
    return (struct directive){row->key, .value = option->value};
}

struct directive_list sbatch_directives(const char *script, struct texts words, struct arena *arena)
{
    struct sbatch_options options =
        script ? options_of_script(script, arena) : options_of_words(words, arena);
    struct directive_list directives = {0};
    FOR_EACH (option, options) {
        struct directive *directive = APPEND(arena, &directives);
        *directive = directive_of(option, arena);
        directive->start = option->start;
    }
    return directives;
}

/* ---- From a request to a command line ---- */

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
