/* tools.c - Slurm, MPI and the profilers, asked as a campaign would ask them. */
#include "doctor/checks.h"

#include "campaign/process.h"
#include "launch/mpi.h"
#include "profilers/profiler.h"
#include "schedulers/backend.h"
#include "schedulers/slurm_conf.h"

enum { VERSION_SECONDS = 10 };

static char *find(const struct examination *examination, const char *name)
{
    return program_find(name, environment_get(examination->environment, "PATH"), "/");
}

static void check_smallest_job(const struct examination *examination, const struct backend *backend)
{
    AUTO_JSON json_object *request = json_object_new_object();
    put_int(request, "nodes", 1);
    put_int(request, "cpus_per_node", 1);
    put_int(request, "time", 60);
    struct site site;
    struct error err;
    if (backend->describe(request, &site, &err) == 0 && backend->check(request, &err) == 0)
        finding_add(examination, "slurm", HEALTH_OK, NULL,
                    "it answers through %s, and its default partition %s has %d nodes of up to %d "
                    "cores",
                    string_equals(backend->name, "slurm") ? "libslurm" : "sbatch", site.partition,
                    site.nodes, site.cores_per_node);
    else if (err.kind == ERROR_INVALID)
        finding_add(examination, "slurm", HEALTH_WARNING,
                    "give each campaign what this site requires: slurm.account, slurm.partition "
                    "or slurm.qos",
                    "it would refuse a job of one core with the defaults: %s", err.message);
    else
        finding_add(examination, "slurm", HEALTH_FAULT,
                    "try scontrol ping; if that works, start the daemon with the same SLURM_CONF "
                    "and PATH, and if not, tell the administrator",
                    "%s", err.message);
}

void check_slurm(const struct examination *examination)
{
    struct error note;
    const struct backend *backend = backend_default(&note);
    const char *theirs = environment_get(examination->environment, "SLURM_CONF");
    if (theirs && *theirs && !string_equals(theirs, slurm_conf_chosen()) &&
        !string_equals(theirs, slurm_conf_find(&(struct error){0})))
        finding_add(examination, "slurm", HEALTH_WARNING, "restart the daemon with that variable",
                    "your SLURM_CONF is %s, which the daemon does not use", theirs);
    if (*note.message)
        finding_add_error(examination, "slurm", HEALTH_WARNING,
                          "build campaignd against this cluster's libslurm, or write `scheduler: "
                          "sbatch`",
                          &note);
    if (string_equals(backend->name, "local")) {
        finding_add(examination, "slurm", HEALTH_ABSENT,
                    "on a cluster, start the daemon with SLURM_CONF set",
                    "the daemon finds no configuration file, so campaigns run on this machine");
        return;
    }
    check_smallest_job(examination, backend);
    AUTO_FREE char *srun = find(examination, "srun");
    if (!srun)
        finding_add(examination, "slurm", HEALTH_WARNING,
                    "add Slurm's commands to PATH, or load them in `setup`",
                    "srun is not in your PATH, and it starts the ranks");
}

static void check_plugin(const struct examination *examination, enum mpi_family family)
{
    struct error none;
    AUTO_FREE char *srun = slurm_conf_find(&none) ? find(examination, "srun") : NULL;
    const char *plugin =
        mpi_wanted_plugin(&(struct mpi_linkage){.family = family}, examination->environment);
    if (!srun || !plugin)
        return;
    AUTO_STRINGS struct strings environment = {0};
    slurm_conf_impose(examination->environment, &environment);
    struct mpi_cache *cache = mpi_cache_create();
    if (!mpi_plugin_offered(cache, srun, environment.items, plugin))
        finding_add(examination, "mpi", HEALTH_WARNING,
                    "write `launcher: mpirun`, or ask the administrator for that plugin",
                    "srun has no --mpi=%s, which this MPI needs to start its ranks", plugin);
    mpi_cache_destroy(cache);
}

void check_mpi(const struct examination *examination)
{
    AUTO_FREE char *name =
        mpi_choose_launcher(&(struct mpi_linkage){0}, examination->environment, "/");
    AUTO_FREE char *path = name ? find(examination, name) : NULL;
    if (!path) {
        finding_add(examination, "mpi", HEALTH_ABSENT,
                    "for MPI programs, load its module before you submit, or in `setup`",
                    "neither mpirun nor mpiexec is in your PATH");
        return;
    }
    struct process_request request = {.argv = (char *[]){path, "--version", NULL},
                                      .environment = examination->environment,
                                      .deadline = VERSION_SECONDS};
    AUTO_RESULT struct process_result result = {0};
    struct error err = {0};
    if (process_run(&request, &result, &err) < 0 || !process_succeeded(&result)) {
        finding_add(examination, "mpi", HEALTH_FAULT,
                    "load its module, so that it finds its libraries, or choose another MPI",
                    "%s --version %s: %s%.300s", path, result.timed_out ? "hangs" : "fails",
                    err.message, text_string(&result.errors));
        return;
    }
    enum mpi_family family = mpi_of_launcher(path);
    finding_add(examination, "mpi", HEALTH_OK, NULL, "%s works, and belongs to %s", path,
                family ? mpi_family_names[family] : "an MPI that is not known here");
    check_plugin(examination, family);
}

void check_profilers(const struct examination *examination)
{
    AUTO_ARENA struct arena arena = {0};
    struct profiler_site site = {examination->environment, "/", .arena = &arena};
    struct profile_settings settings = BLANK(profile_settings);
    for (settings.tool = TOOL_PERF; settings.tool < TOOL_CUSTOM; settings.tool++) {
        const char *tool = profile_tool_names[settings.tool];
        AUTO_FREE char *program = find(examination, tool);
        struct profiler_choice choice;
        struct error err;
        if (profiler_choose(&site, &settings, &choice, &err) == 0)
            finding_add(examination, tool, HEALTH_OK, NULL, "%s can be used",
                        choice.program ? choice.program : "it");
        else
            finding_add_error(examination, tool, program ? HEALTH_WARNING : HEALTH_ABSENT,
                              "load it in `setup`", &err);
    }
}
