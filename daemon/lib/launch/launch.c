#include "launch/launch.h"

#include "campaign/files.h"
#include "campaign/units.h"
#include "launch/launcher.h"
#include "launch/locate.h"
#include "launch/spec.h"

#include <stdlib.h>
#include <string.h>

/* A script's OMP_NUM_THREADS beyond this is no thread count. */
enum { MOST_SCRIPT_THREADS = 8192 };

static int resolve_paths(json_object *spec, const struct bindings *bindings, struct launch *launch,
                         struct error *err)
{
    const char *hostfile = field_text(spec, "hostfile");
    if (!(launch->home = spec_path(spec, field_text(spec, "directory"), bindings, err)) ||
        (hostfile && !(launch->hostfile = spec_path(spec, hostfile, bindings, err))) ||
        staging_read(spec, bindings, &launch->staging, err) < 0)
        return -1;
    bool moves = field(spec, "stage") && bindings->run_dir;
    launch->directory =
        moves ? path_join(bindings->run_dir, launch->staging.start) : xstrdup(launch->home);
    return 0;
}

/* ---- The environment ---- */

static bool is_unset(json_object *spec, const char *entry)
{
    json_object *names = field(spec, "unset");
    for (size_t i = 0; i < list_length(names); i++) {
        const char *name = list_text(names, i);
        if (name && string_starts(entry, name) && entry[strlen(name)] == '=')
            return true;
    }
    return false;
}

static int read_variables(json_object *spec, const struct bindings *bindings, struct launch *launch,
                          struct error *err)
{
    AUTO_STRINGS struct strings all = {0};
    if (spec_variables(spec, bindings, &all, err) < 0)
        return -1;
    for (size_t i = 0; i < all.count; i++)
        if (!is_unset(spec, all.items[i]))
            strings_add(&launch->variables, all.items[i]);
    environment_set(&launch->additions, "PWD", launch->directory);
    return 0;
}

static bool is_replaced(const char *entry, char *const *replacements, size_t count)
{
    size_t length = strcspn(entry, "=") + 1;
    for (size_t i = 0; i < count; i++)
        if (strncmp(entry, replacements[i], length) == 0)
            return true;
    return false;
}

/* sbatch leaves the job's request in these, and srun would add it to the step's. */
static bool would_resize_step(json_object *spec, const struct launch *launch, const char *entry)
{
    static char *const requests[] = {
        "SLURM_GPUS=", "SLURM_GPUS_PER_NODE=", "SLURM_GPUS_PER_SOCKET=", "SLURM_NTASKS_PER_GPU="};
    return launch->kind == LAUNCHER_SRUN && is_replaced(entry, requests, COUNT_OF(requests)) &&
           field_int(spec, "gpus_per_rank", 0) > 0;
}

static void merge_environment(json_object *spec, char *const *inherited, struct launch *launch)
{
    size_t inherited_count = 0;
    while (inherited && inherited[inherited_count])
        inherited_count++;
    char **merged = xcalloc(launch->variables.count + launch->additions.count + inherited_count + 1,
                            sizeof *merged);
    size_t own = 0;
    for (; own < launch->variables.count; own++)
        merged[own] = launch->variables.items[own];
    for (size_t i = 0; i < launch->additions.count; i++)
        if (!is_replaced(launch->additions.items[i], merged, own))
            merged[own++] = launch->additions.items[i];
    for (size_t i = 0, count = own; i < inherited_count; i++)
        if (!is_replaced(inherited[i], merged, own) && !is_unset(spec, inherited[i]) &&
            !would_resize_step(spec, launch, inherited[i]))
            merged[count++] = inherited[i];
    free(launch->environment);
    launch->environment = merged;
}

char **launch_environment_with(char *const *environment, const struct strings *variables)
{
    size_t length = 0;
    while (environment[length])
        length++;
    char **merged = xcalloc(variables->count + length + 1, sizeof *merged);
    size_t count = 0;
    for (; count < variables->count; count++)
        merged[count] = variables->items[count];
    for (size_t i = 0; i < length; i++)
        if (!is_replaced(environment[i], variables->items, variables->count))
            merged[count++] = environment[i];
    return merged;
}

/* The threads that a job script asks for must not be bound to one core. */
static int count_threads(json_object *spec, const struct launch *launch)
{
    static const char name[] = "OMP_NUM_THREADS";
    int64_t planned = field_int(spec, "threads", 1);
    const char *text = environment_get(launch->environment, name);
    int64_t asked = 0;
    bool stands = field_bool(spec, "in_script") && !field(field(spec, "environment"), name) &&
                  text && parse_integer(text, &asked) && asked <= MOST_SCRIPT_THREADS;
    return (int)(stands && asked > planned ? asked : planned);
}

/* ---- The line ---- */

static int read_commands(json_object *spec, const struct bindings *bindings, struct launch *launch,
                         struct error *err)
{
    if (command_parse_prefix(field(field(spec, "launcher"), "prefix"), bindings, &launch->prefix,
                             err) < 0 ||
        command_parse_prefix(field(spec, "wrapper"), bindings, &launch->wrapper, err) < 0 ||
        command_parse(field(spec, "command"), bindings, &launch->command, err) < 0)
        return -1;
    locate_command(launch, &launch->prefix);
    locate_command(launch, &launch->wrapper);
    locate_command(launch, &launch->command);
    return 0;
}

static void join_commands(struct launch *launch)
{
    strings_add_all(&launch->outer, launch->prefix.argv.items);
    strings_add_all(&launch->outer, launch->launcher.argv.items);
    strings_add_all(&launch->inner, launch->wrapper.argv.items);
    strings_add_all(&launch->inner, launch->command.argv.items);

    const struct command *parts[] = {&launch->prefix, &launch->launcher, &launch->wrapper,
                                     &launch->command, NULL};
    struct text line = {0};
    for (size_t i = 0; parts[i]; i++) {
        const struct command *part = parts[i];
        bool first = !line.length;
        if (first && part->argv.count)
            launch->first = part;
        command_show(part, first, &line);
        if (!launch->own_launcher && part != &launch->launcher)
            launch->own_launcher = part->launcher;
    }
    launch->line = text_take(&line);
}

int launch_compose(json_object *spec, const struct bindings *bindings,
                   const struct launch_site *site, struct launch *launch, struct error *err)
{
    static const char *const kinds[] = {"none", "mpirun", "srun", "text"};
    const char *name = field_text(field(spec, "launcher"), "kind");
    int kind = string_index(name ? name : "none", kinds, COUNT_OF(kinds));
    *launch = (struct launch){.programs = site->programs};
    if (kind < 0)
        return error_set(err, ERROR_INVALID, "'%s' is no kind of launcher", name);
    launch->kind = (enum launcher_kind)kind;
    if (resolve_paths(spec, bindings, launch, err) < 0 ||
        read_variables(spec, bindings, launch, err) < 0)
        return -1;
    merge_environment(spec, site->environment, launch);
    launch->threads = count_threads(spec, launch);
    size_t additions = launch->additions.count;
    if (read_commands(spec, bindings, launch, err) < 0 ||
        launcher_compose(spec, bindings, site, launch, err) < 0)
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
