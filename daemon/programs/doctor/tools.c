/* tools.c - MPI and the profilers, asked as a campaign would ask them. */
#include "doctor/checks.h"

#include "campaign/process.h"
#include "launch/mpi.h"
#include "profilers/profiler.h"

enum { VERSION_SECONDS = 10 };

static char *find(struct examination *examination, const char *name)
{
    return program_find(name, environment_get(examination->environment, "PATH"), "/");
}

static void check_plugin(struct examination *examination, enum mpi_family family)
{
    const struct scheduler *scheduler = scheduler_choose().scheduler;
    AUTO_FREE char *srun =
        string_equals(scheduler->launcher, "srun") ? find(examination, "srun") : NULL;
    const char *plugin =
        mpi_wanted_plugin(&(struct mpi_linkage){.family = family}, examination->environment);
    if (!srun || !plugin || !scheduler->daemon->connect)
        return;
    AUTO_STRINGS struct strings environment = {0};
    scheduler->daemon->connect(examination->environment, &environment);
    struct mpi_cache cache = {0};
    if (!mpi_plugin_offered(&cache, srun, environment.items, plugin))
        diagnose(examination, "mpi", CHECK_WARNING,
                 "write `launcher: mpirun`, or ask the administrator for that plugin",
                 "srun has no --mpi=%s, which this MPI needs to start its ranks", plugin);
    mpi_cache_clear(&cache);
}

void check_mpi(struct examination *examination)
{
    AUTO_FREE char *name =
        mpi_choose_launcher(&(struct mpi_linkage){0}, examination->environment, "/");
    AUTO_FREE char *path = name ? find(examination, name) : NULL;
    if (!path) {
        diagnose(examination, "mpi", CHECK_ABSENT,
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
        diagnose(examination, "mpi", CHECK_FAULT,
                 "load its module, so that it finds its libraries, or choose another MPI",
                 "%s --version %s: %s%.300s", path, result.timed_out ? "hangs" : "fails",
                 err.message, text_string(&result.errors));
        return;
    }
    enum mpi_family family = mpi_of_launcher(path);
    diagnose(examination, "mpi", CHECK_OK, NULL, "%s works, and belongs to %s", path,
             family ? mpi_family_names[family] : "an MPI that is not known here");
    check_plugin(examination, family);
}

void check_profilers(struct examination *examination)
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
            diagnose(examination, tool, CHECK_OK, NULL, "%s can be used",
                     choice.program ? choice.program : "it");
        else
            diagnose_error(examination, tool, program ? CHECK_WARNING : CHECK_ABSENT,
                           "load it in `setup`", &err);
    }
}
