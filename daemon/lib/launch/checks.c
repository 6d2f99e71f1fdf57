/* checks.c - what would keep a launch from working. */
#include "launch/launch.h"

#include "campaign/process.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int check_directory(const char *directory, struct error *err)
{
    struct stat status;
    if (stat(directory, &status) == 0 && !S_ISDIR(status.st_mode))
        return error_set(err, ERROR_INVALID, "%s is not a directory", directory);
    if (access(directory, F_OK) < 0)
        return error_set(err, ERROR_INVALID,
                         "the directory %s does not exist; create it, or correct `directory`",
                         directory);
    if (access(directory, X_OK) < 0)
        return error_set(err, ERROR_INVALID, "you may not enter the directory %s", directory);
    return 0;
}

static int explain_missing(const char *what, const char *name, const char *home, struct error *err)
{
    AUTO_FREE char *path = path_join(home, name);
    if (!strchr(name, '/')) {
        AUTO_FREE char *local = program_find(path, NULL, home);
        if (local)
            return error_set(err, ERROR_INVALID, "the %s %s is not on PATH; write ./%s for %s",
                             what, name, name, local);
        return error_set(err, ERROR_INVALID,
                         "the %s %s was not found on PATH; give its path, or load it in `setup`",
                         what, name);
    }
    struct stat status;
    if (stat(path, &status) < 0)
        return error_set(err, ERROR_INVALID,
                         "the %s %s does not exist; build it, or correct the path", what, path);
    if (S_ISDIR(status.st_mode))
        return error_set(err, ERROR_INVALID, "the %s %s is a directory", what, path);
    return error_set(err, ERROR_INVALID, "the %s %s is not executable; run chmod +x on it", what,
                     path);
}

int check_found(const struct launch *launch, const struct launch_command *part, struct error *err)
{
    if (part->program || part->generated || !part->name)
        return 0;
    if (part == &launch->launcher && launch->kind != LAUNCHER_TEXT)
        return error_set(err, ERROR_INVALID,
                         "the launcher %s was not found on PATH; load it in `setup`, or choose "
                         "another `launcher`",
                         part->name);
    const char *what = part == &launch->prefix     ? "prefix"
                       : part == &launch->launcher ? "launcher"
                       : part == &launch->wrapper  ? "wrapper"
                                                   : "program";
    return explain_missing(what, part->place ? part->place : part->name, launch->home, err);
}

int check_same_mpi(const struct launch *launch, struct error *err)
{
    /* MPICH and Intel MPI can start each other's ranks. */
    if (!launch->launcher_mpi ||
        (launch->mpi == MPI_OPEN_MPI) == (launch->launcher_mpi == MPI_OPEN_MPI))
        return 0;
    return error_set(err, ERROR_INVALID,
                     "%s links %s, but %s belongs to %s, so each rank may run alone; load the "
                     "program's MPI in `setup`",
                     launch->mpi_program, mpi_family_names[launch->mpi], launch->launcher.program,
                     mpi_family_names[launch->launcher_mpi]);
}

int check_single_launcher(const struct launch *launch, struct error *err)
{
    const char *own = launch->command.launcher;
    if (launch->kind != LAUNCHER_NONE && launch->wrapper.launcher)
        return error_set(
            err, ERROR_INVALID,
            "the wrapper starts %s, which would run once per rank; give it as `launcher`",
            launch->wrapper.launcher);
    if (!own || launch->kind == LAUNCHER_NONE)
        return 0;
    return error_set(err, ERROR_INVALID,
                     "the command starts %s itself, and the launcher would start that once per "
                     "rank; take %s and its options out of the command, or set `launcher: none`",
                     own, own);
}
