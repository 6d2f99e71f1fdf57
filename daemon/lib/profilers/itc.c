/* itc.c - Intel Trace Collector: a library that is preloaded into every rank, as `mpirun -trace`
 * does. The trace is the result; its protocol file gives each rank's host and time. */
#include "profilers/profiler.h"

#include "campaign/files.h"
#include "profilers/tool.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CONFIGURATION "trace.conf"
#define TRACE "trace"

static const char *library_for(const struct profile_settings *settings)
{
    return FIND(settings->args, "-check_mpi")         ? "libVTmc.so"
           : FIND(settings->args, "-trace-imbalance") ? "libVTim.so"
                                                      : "libVT.so";
}

static int check(const struct profiler_site *site, const struct profile_settings *settings,
                 struct profiler_choice *choice, struct error *err)
{
    static const char *const places[][2] = {
        {"VT_SLIB_DIR", "."}, {"VT_ROOT", "slib"}, {"LD_LIBRARY_PATH", "."}};
    const char *library = library_for(settings);
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        AUTO_FREE char *folders = xstrdup(environment_get(site->environment, places[i][0]));
        for (char *rest = folders; rest;) {
            AUTO_FREE char *folder = path_join(strsep(&rest, ":"), places[i][1]);
            AUTO_FREE char *path = path_join(folder, library);
            if (*folder != '/' || access(path, R_OK) < 0)
                continue;
            if (string_equals(site->mpi, "openmpi"))
                return error_set(err, ERROR_INVALID,
                                 "the Trace Collector cannot trace Open MPI; build the program "
                                 "with Intel MPI or MPICH");
            choice->library = arena_text(site->arena, path);
            return 0;
        }
    }
    return error_set(err, ERROR_NOT_FOUND,
                     "the Trace Collector's %s is not in $VT_ROOT/slib or on LD_LIBRARY_PATH; load "
                     "it in `setup`, as with: source /opt/intel/oneapi/setvars.sh",
                     library);
}

/* The paths come last, so that they override those of an earlier run. */
static int prepare(struct profiling *profiling, struct error *err)
{
    AUTO_STRINGS struct strings lines = {0};
    AUTO_FREE char *trace = path_join(profiling->directory, TRACE);
    strings_add_texts(&lines, profiling->settings.directives);
    strings_add_owned(&lines, xformat("LOGFILE-PREFIX \"%s\"", trace));
    strings_add(&lines, "LOGFILE-NAME \"" TRACE ".stf\"");
    strings_add(&lines, "PROTOFILE-NAME \"" TRACE ".prot\"\n");
    AUTO_FREE char *text = strings_join(&lines, "\n");
    AUTO_FREE char *path = path_join(profiling->directory, CONFIGURATION);
    return directory_create(trace, err) < 0 ? -1
                                            : file_replace(path, text, strlen(text), 0600, err);
}

static void wrap(const struct profiling *profiling, char *const *command, struct strings *argv)
{
    AUTO_FREE char *configuration = path_join(profiling->directory, CONFIGURATION);
    const char *others = getenv("LD_PRELOAD");
    AUTO_FREE char *preload =
        xformat("%s%s%s", profiling->choice.library, others ? ":" : "", others ? others : "");
    setenv("LD_PRELOAD", preload, 1);
    setenv("VT_CONFIG", configuration, 1);
    unsetenv("VT_LOGFILE_PREFIX");
    unsetenv("VT_LOGFILE_NAME");
    unsetenv("VT_PROTOFILE_NAME");
    strings_add_all(argv, command);
}

static int read_run(const struct profiling *profiling, struct recording_list wrapped,
                    struct digest *digest, struct error *err)
{
    (void)wrapped;
    AUTO_STRINGS struct strings protocols = {0};
    AUTO_STRINGS struct strings files = {0};
    paths_matching(profiling->directory, TRACE "/*.prot", &protocols);
    paths_matching(profiling->directory, TRACE "/*", &files);
    if (files.count == protocols.count)
        return error_set(err, ERROR_INVALID,
                         "no trace appeared; the program has to link Intel MPI or MPICH "
                         "dynamically, and to call MPI_Finalize");
    if (!protocols.count)
        return error_set(err, ERROR_INVALID, "the trace has no protocol file, so it is incomplete");
    struct tool_report protocol = {.arena = profiling->arena};
    if (file_read_with(protocols.items[0], itc_protocol_read, &protocol, err) < 0)
        return -1;
    FOR_EACH (rank, protocol.ranks)
        digest_add(digest, rank);
    return 0;
}

const struct profiler itc_profiler = {
    .tool = TOOL_ITC,
    .keys = (const char *const[]){"directives", "args", NULL},
    .check = check,
    .prepare = prepare,
    .wrap = wrap,
    .read_run = read_run,
};
