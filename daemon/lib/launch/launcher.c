#include "launch/launcher.h"

#include "campaign/files.h"
#include "campaign/process.h"
#include "launch/dialect.h"
#include "launch/locate.h"
#include "launch/spec.h"

#include <string.h>

/* Enough to see past any chain of wrappers, without a search of PATH for each of many files. */
enum { MOST_WORDS_INSPECTED = 24 };

struct composer {
    json_object *spec;
    const struct bindings *bindings;
    const struct launch_site *site;
    struct launch *launch;
    struct mpi_linkage linkage;
};

static const char *search_path(const struct launch *launch)
{
    return environment_get(launch->environment, "PATH");
}

/* Such a program loads its MPI later, if at all. */
static bool is_interpreter(const char *program)
{
    static const char *const names[] = {"bash", "sh", "env", "julia", "perl", "Rscript"};
    const char *name = path_basename(program);
    return string_starts(name, "python") || string_index(name, names, COUNT_OF(names)) >= 0;
}

static void find_mpi(struct composer *composer)
{
    struct launch *launch = composer->launch;
    const struct strings *words = &launch->command.words;
    bool transparent = launch->command.program != NULL;
    for (size_t i = 0; i < words->count && i < MOST_WORDS_INSPECTED; i++) {
        AUTO_FREE char *path = locate_word(launch, words->items[i]);
        if (!path)
            continue;
        struct mpi_linkage linkage = mpi_linked(composer->site->mpi, path, launch->environment);
        if (linkage.family) {
            composer->linkage = linkage;
            launch->mpi = linkage.family;
            launch->mpi_program = xstrdup(path);
            return;
        }
        transparent = transparent && linkage.dynamic && !is_interpreter(path);
    }
    composer->linkage.dynamic = transparent;
}

static void list_exported(const struct composer *composer, struct strings *names)
{
    const struct launch *launch = composer->launch;
    for (size_t i = 0; i < launch->variables.count; i++) {
        const char *entry = launch->variables.items[i];
        strings_add_owned(names, xstrndup(entry, strcspn(entry, "=")));
    }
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

static struct layout read_layout(const struct composer *composer)
{
    json_object *spec = composer->spec;
    int smt = string_index(field_text(spec, "smt"), smt_names, COUNT_OF(smt_names));
    struct layout layout = {.nodes = (int)field_int(spec, "nodes", 1),
                            .ranks = (int)field_int(spec, "ranks", 1),
                            .ranks_per_node = (int)field_int(spec, "ranks_per_node", 1),
                            .threads = (int)field_int(spec, "threads", 1),
                            .smt = smt < 0 ? SMT_ABSENT : (enum smt)smt,
                            .oversubscribe = field_bool(spec, "oversubscribe"),
                            .hostfile = composer->launch->hostfile,
                            .environment = composer->launch->environment};
    layout.gpus = (int)field_int(spec, "gpus_per_rank", 0);
    layout.map_by = field_text(field(spec, "launcher"), "map_by");
    layout.bind_to = field_text(field(spec, "launcher"), "bind_to");
    /* srun would refuse more CPUs than the job has, whatever a script asks of OpenMP. */
    if (composer->launch->kind == LAUNCHER_MPIRUN)
        layout.threads = composer->launch->threads;
    json_object *parameters = field(spec, "parameters");
    if (!layout.hostfile)
        layout.crowded =
            composer->site->cpus && layout.ranks_per_node * layout.threads > composer->site->cpus;
    else if (layout.nodes == 1 && !field(parameters, "nodes") &&
             !field(parameters, "ranks_per_node"))
        layout.ranks_per_node = 0;
    return layout;
}

static void name_launcher(struct launch *launch, const char *name)
{
    strings_add(&launch->launcher.argv, name);
    launch->launcher.name = xstrdup(name);
    launch->launcher.program = program_find(name, search_path(launch), launch->home);
}

/* Within a job, an mpirun asks Slurm how many ranks a node takes, and hears of one for each CPU.
 * Intel MPI may then ignore -ppn, and Open MPI fills the first nodes. */
static void insist_on_placement(struct launch *launch, enum mpi_family dialect,
                                const struct layout *layout)
{
    static const char respect[] = "I_MPI_JOB_RESPECT_PROCESS_PLACEMENT";
    if (!environment_get(launch->environment, "SLURM_JOB_ID"))
        return;
    if (dialect == MPI_INTEL && !environment_get(launch->environment, respect))
        environment_set(&launch->additions, respect, "0");
    if (dialect == MPI_OPEN_MPI && dialect_relies_on_slots(layout)) {
        AUTO_FREE char *slots = xformat("%d(x%d)", layout->ranks_per_node, layout->nodes);
        environment_set(&launch->additions, "SLURM_TASKS_PER_NODE", slots);
    }
}

static void compose_mpirun(struct composer *composer, const struct layout *layout)
{
    struct launch *launch = composer->launch;
    AUTO_FREE char *name =
        mpi_choose_launcher(&composer->linkage, launch->environment, launch->home);
    name_launcher(launch, name ? name : "mpirun");
    launch->launcher_mpi = mpi_of_launcher(launch->launcher.program);
    launch->mpi = launch->mpi ? launch->mpi : launch->launcher_mpi;
    enum mpi_family dialect = launch->launcher_mpi ? launch->launcher_mpi : launch->mpi;
    dialect_mpirun(dialect, layout, &launch->launcher.argv);
    insist_on_placement(launch, dialect, layout);
}

static void compose_srun(struct composer *composer, const struct layout *layout)
{
    struct launch *launch = composer->launch;
    name_launcher(launch, "srun");
    /* A program that plainly has no MPI needs no plugin. Where we cannot see, PATH is the hint. */
    if (!launch->mpi && !composer->linkage.dynamic) {
        AUTO_FREE char *mpirun = program_find("mpirun", search_path(launch), launch->home);
        launch->mpi = composer->linkage.family = mpi_of_launcher(mpirun);
    }
    const char *plugin = mpi_wanted_plugin(&composer->linkage, launch->environment);
    bool offered = plugin && launch->launcher.program && !composer->site->lacks_slurm &&
                   mpi_plugin_offered(composer->site->mpi, launch->launcher.program,
                                      launch->environment, plugin);
    dialect_srun(offered ? plugin : NULL, layout, &launch->launcher.argv);
}

static int compose_known_launcher(struct composer *composer, struct error *err)
{
    AUTO_STRINGS struct strings arguments = {0};
    AUTO_STRINGS struct strings exported = {0};
    if (spec_texts(field(field(composer->spec, "launcher"), "args"), TEXT_PLAIN, composer->bindings,
                   &arguments, err) < 0)
        return -1;
    list_exported(composer, &exported);
    struct layout layout = read_layout(composer);
    layout.arguments = arguments.items;
    layout.exported = exported.items;
    if (composer->launch->kind == LAUNCHER_SRUN)
        compose_srun(composer, &layout);
    else
        compose_mpirun(composer, &layout);
    return 0;
}

int launcher_compose(json_object *spec, const struct bindings *bindings,
                     const struct launch_site *site, struct launch *launch, struct error *err)
{
    if (launch->kind == LAUNCHER_NONE)
        return 0;
    struct composer composer = {.spec = spec, .bindings = bindings, .site = site, .launch = launch};
    find_mpi(&composer);
    if (launch->kind != LAUNCHER_TEXT)
        return compose_known_launcher(&composer, err);
    if (command_parse_prefix(field(field(spec, "launcher"), "text"), bindings, &launch->launcher,
                             err) < 0)
        return -1;
    locate_command(launch, &launch->launcher);
    return 0;
}
