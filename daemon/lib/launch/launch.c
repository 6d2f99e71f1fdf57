#include "launch/launch.h"

#include "campaign/units.h"
#include "launch/dialect.h"

#include <stdlib.h>
#include <string.h>

/* A script's OMP_NUM_THREADS beyond this is no thread count. */
enum { MOST_SCRIPT_THREADS = 8192 };

/* ---- The environment ---- */

static bool is_unset(const struct spec *spec, const char *entry)
{
    FOR_EACH (name, spec->unset)
        if (string_starts(entry, *name) && entry[strlen(*name)] == '=')
            return true;
    return false;
}

static bool is_replaced(const char *entry, const struct strings *replacements)
{
    size_t length = strcspn(entry, "=") + 1;
    FOR_EACH (replacement, *replacements)
        if (strncmp(entry, *replacement, length) == 0)
            return true;
    return false;
}

char **launch_environment_with(char *const *environment, const struct strings *variables)
{
    size_t length = 0;
    while (environment && environment[length])
        length++;
    char **merged = xcalloc(variables->count + length + 1, sizeof *merged);
    size_t count = 0;
    for (; count < variables->count; count++)
        merged[count] = variables->items[count];
    for (size_t i = 0; i < length; i++)
        if (!is_replaced(environment[i], variables))
            merged[count++] = environment[i];
    return merged;
}

static void merge_environment(const struct spec *spec, char *const *inherited,
                              struct launch *launch)
{
    bool sizes_gpus = launch->kind == LAUNCHER_SRUN && spec->gpus_per_rank > 0;
    AUTO_FREE char **below = launch_environment_with(inherited, &launch->additions);
    char **kept = below + launch->additions.count;
    for (char **entry = kept; *entry; entry++)
        if (!is_unset(spec, *entry) && !(sizes_gpus && dialect_srun_adds_gpus(*entry)))
            *kept++ = *entry;
    *kept = NULL;
    free(launch->environment);
    launch->environment = launch_environment_with(below, &launch->variables);
}

/* The threads that a job script asks for must not be bound to one core. */
static int count_threads(const struct spec *spec, const struct launch *launch)
{
    static const char name[] = "OMP_NUM_THREADS";
    const char *text = environment_get(launch->environment, name);
    int64_t asked = 0;
    bool stands = spec->in_script && !text_named(spec->environment, name) && text &&
                  parse_integer(text, &asked) && asked <= MOST_SCRIPT_THREADS;
    return stands && asked > spec->threads ? (int)asked : spec->threads;
}

/* ---- The line ---- */

static void join_commands(struct launch *launch)
{
    strings_add_all(&launch->outer, launch->prefix.argv.items);
    strings_add_all(&launch->outer, launch->launcher.argv.items);
    strings_add_all(&launch->inner, launch->wrapper.argv.items);
    strings_add_all(&launch->inner, launch->command.argv.items);

    const struct launch_command *parts[] = {&launch->prefix, &launch->launcher, &launch->wrapper,
                                            &launch->command, NULL};
    struct text line = {0};
    for (size_t i = 0; parts[i]; i++) {
        const struct launch_command *part = parts[i];
        bool first = !line.length;
        if (first && part->argv.count)
            launch->first = part;
        command_show(part, first, &line);
        if (!launch->own_launcher && part != &launch->launcher)
            launch->own_launcher = part->launcher;
    }
    launch->line = text_take(&line);
}

int launch_compose(const struct spec *spec, const struct placeholders *placeholders,
                   const struct launch_site *site, struct launch *launch, struct error *err)
{
    *launch = (struct launch){.kind = spec->launcher.kind};
    AUTO_STRINGS struct strings variables = {0};
    if (!(launch->home = spec_path(spec, spec->directory, placeholders, err)) ||
        (spec->hostfile &&
         !(launch->hostfile = spec_path(spec, spec->hostfile, placeholders, err))) ||
        staging_read(spec, placeholders, &launch->staging, err) < 0 ||
        spec_variables(spec, placeholders, &variables, err) < 0)
        return -1;
    bool moves = spec->stage && placeholders->run_dir;
    launch->directory =
        moves ? path_join(placeholders->run_dir, launch->staging.start) : xstrdup(launch->home);
    FOR_EACH (variable, variables)
        if (!is_unset(spec, *variable))
            strings_add(&launch->variables, *variable);
    environment_set(&launch->additions, "PWD", launch->directory);
    merge_environment(spec, site->environment, launch);
    launch->threads = count_threads(spec, launch);
    size_t additions = launch->additions.count;
    if (parts_compose(spec, placeholders, site, launch, err) < 0)
        return -1;
    if (launch->additions.count > additions)
        merge_environment(spec, site->environment, launch);
    join_commands(launch);
    return 0;
}

bool launch_may_leave_host(const struct launch *launch)
{
    return launch->kind == LAUNCHER_TEXT || launch->wrapper.argv.count;
}

void launch_free(struct launch *launch)
{
    free(launch->home);
    free(launch->directory);
    free(launch->hostfile);
    staging_free(&launch->staging);
    strings_free(&launch->variables);
    strings_free(&launch->additions);
    free(launch->environment);
    command_free(&launch->prefix);
    command_free(&launch->launcher);
    command_free(&launch->wrapper);
    command_free(&launch->command);
    strings_free(&launch->outer);
    strings_free(&launch->inner);
    free(launch->mpi_program);
    free(launch->line);
    *launch = (struct launch){0};
}
