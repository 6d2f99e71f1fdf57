/* launch.h - turn a spec into what one run executes: arguments, environment and directory.
 * It looks at the file system but changes nothing, so a dry run shows what the agent would do. */
#pragma once

#include "launch/mpi.h"
#include "launch/spec.h"

#define SHELL_PATH "/bin/bash"

/* A spec's `command`, or a prefix to it, as the arguments of one process. */
struct launch_command {
    struct strings argv; /* `bash -c TEXT` if it is compound */
    bool compound;       /* it has shell syntax */
    bool is_prefix;
    char *name; /* the word that it starts with; NULL if that is shell syntax */
    /* Its words, roughly if it is compound: the real program may follow `numactl` or `cd x &&`. */
    struct strings words;
    char *launcher; /* mpirun or the like, if it starts ranks itself; else NULL */

    /* What `name` leads to: see launch.c. */
    char *program;  /* the executable file; NULL if there is none */
    char *place;    /* where that is or should be, if `name` is a path */
    bool generated; /* a template makes it, for each run */
};

/* Where a run is to happen. */
struct launch_site {
    char *const *environment;     /* after `setup`; it must outlive the launch */
    char *const *setup_variables; /* the names that `setup` changed, or NULL */
    int cpus;                     /* that this node really offers; 0 if unknown */
    struct mpi_cache *mpi;
    struct text_map *programs; /* remembers the searches for them; NULL where files may change */
    bool off_cluster; /* then srun is asked nothing, as it would wait long for a configuration */
};

struct launch {
    struct arena arena;
    enum launcher_kind kind;
    char *home;      /* the spec's `directory` */
    char *directory; /* the working directory: `home`, or with `stage` one of the run's own */
    char *hostfile;
    struct staging staging;
    struct strings variables; /* NAME=VALUE, as the definition sets them */
    struct strings additions; /* those that we set */
    char **environment;       /* all of it; the items are lent */
    int threads;              /* of each rank */

    /* The parts of the line, in order. All but the last may be empty. */
    struct launch_command prefix, launcher, wrapper, command;
    const struct launch_command *first; /* that is not */
    struct strings outer;               /* the arguments of the first two, which run once */
    struct strings inner;               /* those of the others, which each rank runs */
    char *line;                         /* the whole, for people to read or to paste */
    const char *own_launcher; /* mpirun or the like in any part but the launcher; or NULL */

    char *mpi_program;            /* the file that links an MPI, if any word of the command does */
    enum mpi_family mpi;          /* what that links, else what the launcher belongs to */
    enum mpi_family launcher_mpi; /* of an mpirun */
};

#define AUTO_LAUNCH __attribute__((cleanup(launch_free)))

/* Fails only on a wrong spec: what is missing on disk is left to the checks. `launch` has
 * to be freed either way. */
int launch_compose(const struct spec *spec, const struct placeholders *placeholders,
                   const struct launch_site *site, struct launch *launch, struct error *err);
void launch_free(struct launch *launch);

/* `environment` with `variables` on top. The caller frees the array, whose items are lent. */
char **launch_environment_with(char *const *environment, const struct strings *variables);

/* Whether the command may run in a container or on another machine, with files of its own. */
bool launch_may_leave_host(const struct launch *launch);

/* ---- command.c: no I/O ---- */

/* A prefix goes before another command, which is to be appended to `argv`; if it is unset or blank,
 * `argv` stays empty. Its two lists have to be freed either way. */
int command_parse(struct arena *arena, struct command_source source,
                  const struct placeholders *placeholders, bool is_prefix,
                  struct launch_command *command, struct error *err);
/* Appends it to a line for a shell. Shell syntax stands bare if `alone`, else within `bash -c`. */
void command_show(const struct launch_command *command, bool alone, struct text *line);
/* Makes it look for its program, a relative path, below `directory` wherever it runs. */
void command_anchor(struct launch_command *command, const char *directory);

/* ---- checks.c: each fails with the cause and the remedy ---- */

int check_directory(const char *directory, struct error *err);
/* That the program of one part of the launch's line is there. */
int check_found(const struct launch *launch, const struct launch_command *part, struct error *err);
/* That the mpirun can start the ranks of the MPI that the program links. */
int check_same_mpi(const struct launch *launch, struct error *err);
/* That the launcher is not given another launcher to start. */
int check_single_launcher(const struct launch *launch, struct error *err);
