#include "launch/launch.h"

#include "campaign/process.h"
#include "campaign/units.h"
#include "launch/dialect.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A script's OMP_NUM_THREADS beyond this is no thread count. */
enum { MOST_SCRIPT_THREADS = 8192 };
/* Enough to see past any chain of wrappers, without a search of PATH for each of many files. */
enum { MOST_WORDS_INSPECTED = 24 };

struct composer {
    const struct spec *spec;
    const struct placeholders *placeholders;
    const struct launch_site *site;
    struct launch *launch;
    struct mpi_linkage linkage;
};

static const char *search_path(const struct launch *launch)
{
    return environment_get(launch->environment, "PATH");
}

/* ---- The environment ---- */

/* Whether NAME=VALUE sets any of these, which are names or such entries. */
static bool sets_any(const char *entry, struct texts names)
{
    size_t length = strcspn(entry, "=");
    FOR_EACH (name, names)
        if (entry[length] && strncmp(entry, *name, length) == 0 && strchr("=", (*name)[length]))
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
        if (!sets_any(environment[i], texts_of(variables)))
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
        if (!sets_any(*entry, spec->unset) && !(sizes_gpus && dialect_srun_adds_gpus(*entry)))
            *kept++ = *entry;
    *kept = NULL;
    launch->environment =
        arena_keep(&launch->arena, launch_environment_with(below, &launch->variables));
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

/* ---- Programs ---- */

static bool is_relative_path(const char *word)
{
    return *word != '/' && strchr(word, '/');
}

/* The word as a path in the run's directory, or NULL. */
static char *inner_path(const struct launch *launch, const char *word)
{
    return is_relative_path(word) ? staging_path(launch->staging.start, word) : NULL;
}

static char *staged_origin(const struct launch *launch, const char *word)
{
    AUTO_FREE char *inner = inner_path(launch, word);
    AUTO_FREE char *origin = inner ? staging_origin(launch->staging.sources, inner) : NULL;
    /* From a start within what is staged, every path seems to be staged too. */
    if (origin && *launch->staging.start && access(origin, F_OK) < 0)
        return NULL;
    return xstrdup(origin);
}

/* The executable file, or NULL. Of what is staged it gives the original. A wide sweep would send a
 * shared file system the same questions thousands of times, so the answers are kept. */
static char *locate_word(const struct composer *composer, const char *word)
{
    const struct launch *launch = composer->launch;
    struct text_map *known = composer->site->programs;
    AUTO_FREE char *origin = staged_origin(launch, word);
    const char *name = origin ? origin : word;
    const char *path = search_path(launch);
    if (!known)
        return program_find(name, path, launch->home);
    AUTO_FREE char *key = xformat("%s\n%s\n%s", path ? path : "(unset)", launch->home, name);
    if (!TABLE_GET(*known, key)) {
        AUTO_FREE char *program = program_find(name, path, launch->home);
        map_set(known, key, program);
    }
    return xstrdup(map_get(*known, key));
}

/* Also makes a relative path that is not staged work from the run's directory. */
static void locate_command(const struct composer *composer, struct launch_command *command)
{
    struct launch *launch = composer->launch;
    const char *name = command->name;
    if (!name)
        return;
    AUTO_FREE char *inner = inner_path(launch, name);
    command->generated = inner && FIND(launch->staging.templates, inner);
    if (command->generated)
        return;
    AUTO_FREE char *origin = staged_origin(launch, name);
    command->program = arena_keep(&launch->arena, locate_word(composer, name));
    if (strchr(name, '/'))
        command->place =
            arena_keep(&launch->arena, path_join(launch->home, origin ? origin : name));
    if (!is_relative_path(name) || string_equals(launch->directory, launch->home))
        return;
    if (command->program && !origin)
        command_anchor(command, launch->home);
    else if (!command->program)
        command->program = arena_keep(&launch->arena, program_find(name, NULL, launch->directory));
}

/* ---- The launcher ---- */

/* Such a program loads its MPI later, if at all. */
static bool is_interpreter(const char *program)
{
    return string_starts(path_basename(program), "python") ||
           path_is_named(program, "bash sh env julia perl Rscript");
}

static void find_mpi(struct composer *composer)
{
    struct launch *launch = composer->launch;
    const struct strings *words = &launch->command.words;
    bool transparent = launch->command.program != NULL;
    for (size_t i = 0; i < words->count && i < MOST_WORDS_INSPECTED; i++) {
        AUTO_FREE char *path = locate_word(composer, words->items[i]);
        if (!path)
            continue;
        struct mpi_linkage linkage = mpi_linked(composer->site->mpi, path, launch->environment);
        if (linkage.family) {
            composer->linkage = linkage;
            launch->mpi = linkage.family;
            launch->mpi_program = arena_text(&launch->arena, path);
            return;
        }
        transparent = transparent && linkage.dynamic && !is_interpreter(path);
    }
    composer->linkage.dynamic = transparent;
}

static void list_exported(const struct composer *composer, struct strings *names)
{
    const struct launch *launch = composer->launch;
    FOR_EACH (entry, launch->variables)
        strings_add_owned(names, xstrndup(*entry, strcspn(*entry, "=")));
    if (!launch->hostfile)
        return;
    /* Ranks that are started through ssh inherit nothing. */
    char *const *lists[] = {(char *[]){"PATH", "LD_LIBRARY_PATH", "OMP_NUM_THREADS", NULL},
                            composer->site->setup_variables};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (char *const *name = lists[i]; name && *name; name++)
            if (environment_get(launch->environment, *name) && !strings_contain(names, *name))
                strings_add(names, *name);
}

static struct rank_layout read_layout(const struct composer *composer)
{
    const struct spec *spec = composer->spec;
    const struct launch *launch = composer->launch;
    struct rank_layout layout = {
        .nodes = spec->nodes,
        .ranks = spec->ranks,
        .ranks_per_node = spec->ranks_per_node,
        /* srun would refuse more CPUs than the job has, whatever a script asks. */
        .threads = launch->kind == LAUNCHER_MPIRUN ? launch->threads : spec->threads,
        .gpus = spec->gpus_per_rank,
        .map_by = spec->launcher.map_by,
        .bind_to = spec->launcher.bind_to,
        .smt = spec->smt,
        .oversubscribe = spec->oversubscribe,
        .hostfile = launch->hostfile,
        .environment = launch->environment};
    if (!layout.hostfile)
        layout.crowded =
            composer->site->cpus && layout.ranks_per_node * layout.threads > composer->site->cpus;
    else if (layout.nodes == 1 && !FIND(spec->parameters, "nodes") &&
             !FIND(spec->parameters, "ranks_per_node"))
        layout.ranks_per_node = 0;
    return layout;
}

static void name_launcher(struct launch *launch, const char *name)
{
    strings_add(&launch->launcher.argv, name);
    launch->launcher.name = arena_text(&launch->arena, name);
    launch->launcher.program =
        arena_keep(&launch->arena, program_find(name, search_path(launch), launch->home));
}

static void compose_mpirun(struct composer *composer, const struct rank_layout *layout)
{
    struct launch *launch = composer->launch;
    AUTO_FREE char *name =
        mpi_choose_launcher(&composer->linkage, launch->environment, launch->home);
    name_launcher(launch, name ? name : "mpirun");
    launch->launcher_mpi = mpi_of_launcher(launch->launcher.program);
    launch->mpi = launch->mpi ? launch->mpi : launch->launcher_mpi;
    enum mpi_family dialect = launch->launcher_mpi ? launch->launcher_mpi : launch->mpi;
    dialect_mpirun(dialect, layout, &launch->launcher.argv);
    dialect_insist(dialect, layout, &launch->additions);
}

static void compose_srun(struct composer *composer, const struct rank_layout *layout)
{
    struct launch *launch = composer->launch;
    name_launcher(launch, "srun");
    /* A program that plainly has no MPI needs no plugin. Where we cannot see, PATH is the hint. */
    if (!launch->mpi && !composer->linkage.dynamic) {
        AUTO_FREE char *mpirun = program_find("mpirun", search_path(launch), launch->home);
        launch->mpi = composer->linkage.family = mpi_of_launcher(mpirun);
    }
    const char *plugin = mpi_wanted_plugin(&composer->linkage, launch->environment);
    bool offered = plugin && launch->launcher.program && !composer->site->off_cluster &&
                   mpi_plugin_offered(composer->site->mpi, launch->launcher.program,
                                      launch->environment, plugin);
    dialect_srun(offered ? plugin : NULL, layout, &launch->launcher.argv);
}

static int compose_known_launcher(struct composer *composer, struct error *err)
{
    AUTO_STRINGS struct strings arguments = {0};
    AUTO_STRINGS struct strings exported = {0};
    if (spec_texts(composer->spec->launcher.args, TEXT_PLAIN, composer->placeholders, &arguments,
                   err) < 0)
        return -1;
    list_exported(composer, &exported);
    struct rank_layout layout = read_layout(composer);
    layout.arguments = arguments.items;
    layout.exported = exported.items;
    if (composer->launch->kind == LAUNCHER_SRUN)
        compose_srun(composer, &layout);
    else
        compose_mpirun(composer, &layout);
    return 0;
}

static int compose_part(const struct composer *composer, struct command_source source,
                        struct launch_command *part, struct error *err)
{
    bool is_prefix = part != &composer->launch->command;
    if (command_parse(&composer->launch->arena, source, composer->placeholders, is_prefix, part,
                      err) < 0)
        return -1;
    locate_command(composer, part);
    return 0;
}

static int compose_parts(struct composer *composer, struct error *err)
{
    const struct spec *spec = composer->spec;
    struct launch *launch = composer->launch;
    struct command_source prefix = {.text = spec->launcher.prefix};
    struct command_source launcher = {.text = spec->launcher.text};
    if (compose_part(composer, prefix, &launch->prefix, err) < 0 ||
        compose_part(composer, spec->wrapper, &launch->wrapper, err) < 0 ||
        compose_part(composer, spec->command, &launch->command, err) < 0)
        return -1;
    if (launch->kind == LAUNCHER_NONE)
        return 0;
    find_mpi(composer);
    return launch->kind == LAUNCHER_TEXT ? compose_part(composer, launcher, &launch->launcher, err)
                                         : compose_known_launcher(composer, err);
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
    launch->line = arena_keep(&launch->arena, text_take(&line));
}

int launch_compose(const struct spec *spec, const struct placeholders *placeholders,
                   const struct launch_site *site, struct launch *launch, struct error *err)
{
    *launch = (struct launch){.kind = spec->launcher.kind};
    AUTO_STRINGS struct strings variables = {0};
    struct arena *arena = &launch->arena;
    if (!(launch->home = arena_keep(arena, spec_path(spec, spec->directory, placeholders, err))) ||
        (spec->hostfile && !(launch->hostfile = arena_keep(
                                 arena, spec_path(spec, spec->hostfile, placeholders, err)))) ||
        staging_read(arena, spec, placeholders, &launch->staging, err) < 0 ||
        spec_variables(spec, placeholders, &variables, err) < 0)
        return -1;
    bool moves = spec->stage && placeholders->run_dir;
    launch->directory =
        moves ? arena_keep(arena, path_join(placeholders->run_dir, launch->staging.start))
              : launch->home;
    FOR_EACH (variable, variables)
        if (!sets_any(*variable, spec->unset))
            strings_add(&launch->variables, *variable);
    environment_set(&launch->additions, "PWD", launch->directory);
    merge_environment(spec, site->environment, launch);
    launch->threads = count_threads(spec, launch);
    size_t additions = launch->additions.count;
    if (compose_parts(&(struct composer){spec, placeholders, site, .launch = launch}, err) < 0)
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
    arena_free(&launch->arena);
    strings_free(&launch->variables);
    strings_free(&launch->additions);
    struct launch_command *parts[] = {&launch->prefix, &launch->launcher, &launch->wrapper,
                                      &launch->command};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        strings_free(&parts[i]->argv);
        strings_free(&parts[i]->words);
    }
    strings_free(&launch->outer);
    strings_free(&launch->inner);
    *launch = (struct launch){0};
}
