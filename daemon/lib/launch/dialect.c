#include "launch/dialect.h"

#include "model/scheduler.h"

#include <string.h>

/* Whether the user gave any of these options, with one dash or two. */
static bool has_option(const struct rank_layout *layout, const char *names)
{
    for (char *const *word = layout->arguments; word && *word; word++) {
        size_t dashes = strspn(*word, "-");
        const char *name = *word + dashes;
        bool attached = dashes == 1 && name[0] && name[1] >= '0' && name[1] <= '9';
        if (dashes && string_is_listed(name, attached ? 1 : strcspn(name, "="), names))
            return true;
    }
    return false;
}

/* Whether the user set any of these, in the environment or through -genv or --mca. */
static bool has_setting(const struct rank_layout *layout, const char *names)
{
    char *const *lists[] = {layout->arguments, layout->environment};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (char *const *word = lists[i]; word && *word; word++) {
            bool is_mca = string_starts(*word, "OMPI_MCA_") || string_starts(*word, "PRTE_MCA_");
            const char *name = *word + (is_mca ? strlen("OMPI_MCA_") : 0);
            if (string_is_listed(name, strcspn(name, "="), names))
                return true;
        }
    }
    return false;
}

#define add_word(argv, ...) strings_add_owned(argv, xformat(__VA_ARGS__))
#define add_value(argv, option, ...) (strings_add(argv, option), add_word(argv, __VA_ARGS__))

static bool can_bind(const struct rank_layout *layout)
{
    return !layout->oversubscribe && !layout->crowded;
}

/* Filling one node after the other would leave the last empty, as with 5 ranks on 4 nodes. */
static bool needs_round_robin(const struct rank_layout *layout)
{
    return layout->ranks_per_node && layout->ranks <= (layout->nodes - 1) * layout->ranks_per_node;
}

static bool is_domain(enum domain level)
{
    return level == DOMAIN_NUMA || level == DOMAIN_SOCKET;
}

static bool deals_over_nodes(const struct rank_layout *layout)
{
    return layout->map_by == DOMAIN_NODE;
}

/* What each rank is confined to. A run that needs more than the cores cannot have whole ones. */
static enum domain binding(const struct rank_layout *layout)
{
    if (layout->bind_to && layout->bind_to != DOMAIN_CORE)
        return layout->bind_to;
    if (!layout->bind_to && !can_bind(layout))
        return DOMAIN_NONE;
    return layout->smt == SMT_USE ? DOMAIN_HWTHREAD : DOMAIN_CORE;
}

/* Whether a rank gets one of these for each of its threads. */
static bool is_per_thread(enum domain level)
{
    return level == DOMAIN_CORE || level == DOMAIN_HWTHREAD;
}

/* ---- Open MPI: every form here means the same to releases 4 and 5 ---- */

/* A mapping by object takes no count per node, and drops -npernode without a word. A hostfile's
 * slots are not ours to set, so there the count comes first. */
static bool maps_by_object(const struct rank_layout *layout)
{
    return is_domain(layout->map_by) && !needs_round_robin(layout) &&
           !(layout->hostfile && layout->ranks_per_node);
}

static void map_open_mpi(const struct rank_layout *layout, bool counts_cores, struct strings *argv)
{
    bool counted = layout->ranks_per_node && !has_option(layout, "np n c host H");
    AUTO_FREE char *cores = counts_cores ? xformat(":PE=%d", layout->threads) : xstrdup("");
    /* Release 5 binds to nothing wider than it maps by. */
    enum domain object = layout->bind_to == DOMAIN_SOCKET ? DOMAIN_SOCKET : layout->map_by;
    if (needs_round_robin(layout) || (deals_over_nodes(layout) && !counted))
        add_value(argv, "--map-by", "node%s", cores);
    else if (maps_by_object(layout))
        add_value(argv, "--map-by", "%s%s", domain_names[object], cores);
    else if (counted)
        add_value(argv, "--map-by", "ppr:%d:node%s", layout->ranks_per_node, cores);
    else
        add_value(argv, "--map-by", "slot%s", cores);
    if (deals_over_nodes(layout) && counted && !has_option(layout, "rank-by"))
        add_value(argv, "--rank-by", "node");
}

static enum domain binding_open_mpi(const struct rank_layout *layout, bool oversubscribes)
{
    if (layout->bind_to)
        return binding(layout);
    if (oversubscribes)
        return DOMAIN_NONE;
    /* Binding to domains spreads the ranks over them where the mapping could not. */
    return is_domain(layout->map_by) && !maps_by_object(layout) ? layout->map_by : binding(layout);
}

static void speak_open_mpi(const struct rank_layout *layout, struct strings *argv)
{
    bool user_maps =
        has_option(layout, "map-by N npernode pernode npersocket ppr bynode byslot bycore "
                           "rankfile rf cpus-per-proc cpus-per-rank") ||
        (!layout->map_by &&
         has_setting(layout, "rmaps_base_mapping_policy rmaps_default_mapping_policy"));
    bool user_binds =
        has_option(layout, "bind-to bind-to-core bind-to-socket cpu-set cpu-list rankfile rf") ||
        (!layout->bind_to &&
         has_setting(layout, "hwloc_base_binding_policy hwloc_default_binding_policy"));
    bool oversubscribes = !can_bind(layout) || has_option(layout, "oversubscribe");
    enum domain level = user_binds ? DOMAIN_UNSAID : binding_open_mpi(layout, oversubscribes);

    if (layout->hostfile && !has_option(layout, "hostfile machinefile"))
        add_value(argv, "--hostfile", "%s", layout->hostfile);
    if (!user_maps)
        map_open_mpi(layout, is_per_thread(level) && !oversubscribes, argv);
    if ((layout->smt == SMT_USE || level == DOMAIN_HWTHREAD) &&
        !has_option(layout, "use-hwthread-cpus"))
        strings_add(argv, "--use-hwthread-cpus");
    if (oversubscribes && !has_option(layout, "oversubscribe"))
        strings_add(argv, "--oversubscribe");
    /* Under the user's own mapping, binding to a core could put all threads on that one. */
    if (level && !(user_maps && is_per_thread(level) && !layout->bind_to)) {
        bool overloads = oversubscribes && level != DOMAIN_NONE;
        add_value(argv, "--bind-to", "%s%s", domain_names[level],
                  overloads ? ":overload-allowed" : "");
    }
    /* Open MPI refuses -x beside a list of variables. */
    if (!has_setting(layout, "mca_base_env_list"))
        for (char *const *name = layout->exported; name && *name; name++)
            add_value(argv, "-x", "%s", *name);
}

/* ---- MPICH and Intel MPI, whose Hydra passes the whole environment on by itself ---- */

static void place_hydra(const struct rank_layout *layout, struct strings *argv)
{
    /* One at a time goes round all of a hostfile's machines, which may be more than the run's. */
    bool in_turn = needs_round_robin(layout) ||
                   (deals_over_nodes(layout) && !(layout->hostfile && layout->ranks_per_node));
    if ((in_turn || layout->ranks_per_node) && !has_option(layout, "ppn perhost grr rr"))
        add_value(argv, "-ppn", "%d", in_turn ? 1 : layout->ranks_per_node);
    if (layout->hostfile && !has_option(layout, "f hostfile machinefile machine hosts"))
        add_value(argv, "-f", "%s", layout->hostfile);
}

static void speak_mpich(const struct rank_layout *layout, struct strings *argv)
{
    place_hydra(layout, argv);
    if (has_option(layout, "bind-to binding") ||
        (!layout->bind_to && (!can_bind(layout) || has_setting(layout, "HYDRA_BINDING"))))
        return;
    enum domain level = binding(layout);
    strings_add(argv, "-bind-to");
    strings_add_owned(argv, is_per_thread(level)
                                ? xformat("%s:%d", domain_names[level], layout->threads)
                                : xstrdup(domain_names[level]));
    if (!layout->map_by || level == DOMAIN_NONE || has_option(layout, "map-by"))
        return;
    if (is_domain(layout->map_by))
        add_value(argv, "-map-by", "%s", domain_names[layout->map_by]);
    else if (is_domain(level) && !deals_over_nodes(layout))
        add_value(argv, "-map-by", "core:%d", layout->threads);
}

/* What a key of `launcher` asks for goes before the environment, but not before `args`. */
static void set_for_intel(const struct rank_layout *layout, bool asked, const char *name,
                          const char *value, struct strings *argv)
{
    struct rank_layout own = {.arguments = layout->arguments};
    if (has_setting(asked ? &own : layout, name))
        return;
    strings_add(argv, "-genv");
    add_value(argv, name, "%s", value);
}

/* It accepts --map-by and ignores it: only its variables pin. */
static void speak_intel(const struct rank_layout *layout, struct strings *argv)
{
    place_hydra(layout, argv);
    bool asked = layout->bind_to != DOMAIN_UNSAID;
    if (has_option(layout, "binding") ||
        (!asked && has_setting(layout, "I_MPI_PIN I_MPI_PIN_DOMAIN I_MPI_PIN_PROCESSOR_LIST")))
        return;
    enum domain level = binding(layout);
    if (level == DOMAIN_NONE) {
        set_for_intel(layout, asked, "I_MPI_PIN", "off", argv);
        return;
    }
    /* Compact is the default. Saying so leaves a lone rank of one thread unbound. */
    AUTO_FREE char *size = xformat("%d", layout->threads);
    set_for_intel(layout, asked, "I_MPI_PIN_DOMAIN", is_domain(level) ? domain_names[level] : size,
                  argv);
    if (layout->smt && is_per_thread(level))
        set_for_intel(layout, asked, "I_MPI_PIN_CELL", level == DOMAIN_CORE ? "core" : "unit",
                      argv);
    if (layout->map_by && !deals_over_nodes(layout))
        set_for_intel(layout, true, "I_MPI_PIN_ORDER",
                      is_domain(layout->map_by) ? "scatter" : "compact", argv);
}

void dialect_mpirun(enum mpi_family family, const struct rank_layout *layout, struct strings *argv)
{
    if (!has_option(layout, family == MPI_OPEN_MPI ? "np n c" : "np n"))
        add_value(argv, "-np", "%d", layout->ranks);
    if (family == MPI_OPEN_MPI)
        speak_open_mpi(layout, argv);
    else if (family == MPI_MPICH)
        speak_mpich(layout, argv);
    else if (family == MPI_INTEL)
        speak_intel(layout, argv);
    else if (layout->hostfile && !has_option(layout, "f hostfile machinefile"))
        add_value(argv, "-machinefile", "%s", layout->hostfile);
    strings_add_all(argv, layout->arguments);
}

/* Within a job, an mpirun reads in the scheduler's variables that a node takes a rank for each CPU.
 * Intel MPI may then ignore -ppn, and Open MPI's mapping by object fills the first nodes. */
void dialect_insist(enum mpi_family family, const struct rank_layout *layout,
                    struct strings *variables)
{
    static const char respect[] = "I_MPI_JOB_RESPECT_PROCESS_PLACEMENT";
    const struct scheduler *scheduler = scheduler_around(layout->environment);
    if (!scheduler)
        return;
    if (family == MPI_INTEL && !environment_get(layout->environment, respect))
        environment_set(variables, respect, "0");
    if (family == MPI_OPEN_MPI && maps_by_object(layout) && layout->ranks_per_node &&
        scheduler->agent->offer_slots)
        scheduler->agent->offer_slots(layout->nodes, layout->ranks_per_node, variables);
}

/* ---- srun, which is told every size, since what a step inherits differs between releases ---- */

/* srun deals out over sockets, which are the NUMA domains only where the site says so. */
static const char *distribution(const struct rank_layout *layout)
{
    return deals_over_nodes(layout)    ? "cyclic"
           : is_domain(layout->map_by) ? "block:cyclic"
                                       : "block:block";
}

static void spread_srun(const struct rank_layout *layout, struct strings *argv)
{
    int per_node =
        has_option(layout, "N nodes n ntasks ntasks-per-node") ? 0 : layout->ranks_per_node;
    /* srun ignores --ntasks-per-node unless the ranks fill every node. */
    bool fills = layout->ranks == layout->nodes * per_node;
    if (fills)
        add_word(argv, "--ntasks-per-node=%d", per_node);
    if (has_option(layout, "m distribution"))
        return;
    if (per_node && !fills && !deals_over_nodes(layout))
        add_word(argv, "--distribution=plane=%d", per_node);
    else if (layout->map_by)
        add_word(argv, "--distribution=%s", distribution(layout));
}

static void bind_srun(const struct rank_layout *layout, struct strings *argv)
{
    static const char *const names[DOMAIN_COUNT] = {[DOMAIN_NONE] = "none",
                                                    [DOMAIN_HWTHREAD] = "threads",
                                                    [DOMAIN_CORE] = "cores",
                                                    [DOMAIN_NUMA] = "ldoms",
                                                    [DOMAIN_SOCKET] = "sockets"};
    if (names[layout->bind_to] && !has_option(layout, "cpu-bind cpu_bind hint"))
        add_word(argv, "--cpu-bind=%s", names[layout->bind_to]);
    if (layout->gpus && !has_option(layout, "G gpus gpus-per-task gpus-per-node gpus-per-socket "
                                            "ntasks-per-gpu tres-per-task"))
        add_word(argv, "--gpus-per-task=%d", layout->gpus);
}

void dialect_srun(const char *plugin, const struct rank_layout *layout, struct strings *argv)
{
    if (!has_option(layout, "N nodes"))
        add_value(argv, "-N", "%d", layout->nodes);
    if (!has_option(layout, "n ntasks"))
        add_value(argv, "-n", "%d", layout->ranks);
    spread_srun(layout, argv);
    if (!has_option(layout, "c cpus-per-task"))
        add_value(argv, "-c", "%d", layout->threads);
    bind_srun(layout, argv);
    if (layout->smt == SMT_AVOID && !has_option(layout, "threads-per-core hint"))
        strings_add(argv, "--threads-per-core=1");
    if (layout->oversubscribe && !has_option(layout, "O overcommit"))
        strings_add(argv, "--overcommit");
    if (layout->hostfile && !has_option(layout, "w nodelist"))
        add_word(argv, "--nodelist=%s", layout->hostfile);
    if (plugin && !has_option(layout, "mpi") && !has_setting(layout, "SLURM_MPI_TYPE"))
        add_word(argv, "--mpi=%s", plugin);
    if (!has_option(layout, "export"))
        strings_add(argv, "--export=ALL");
    if (!has_option(layout, "K kill-on-bad-exit"))
        strings_add(argv, "--kill-on-bad-exit=1");
    strings_add_all(argv, layout->arguments);
}

bool dialect_srun_adds_gpus(const char *entry)
{
    return string_is_listed(
        entry, strcspn(entry, "="),
        "SLURM_GPUS SLURM_GPUS_PER_NODE SLURM_GPUS_PER_SOCKET SLURM_NTASKS_PER_GPU");
}
