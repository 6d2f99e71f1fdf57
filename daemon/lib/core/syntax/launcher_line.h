/* launcher_line.h - read what somebody wrote for mpirun, mpiexec or srun, in any dialect. */
#pragma once

#include "campaign/text.h"

/* Sizes are the words as written, so they may be placeholders or a shell's variables.
 * What the line does not say is NULL. */
struct launcher_line {
    const char *kind;      /* "mpirun" or "srun" */
    struct strings before; /* the words ahead of the launcher's name, such as `time` */
    char *nodes, *ranks, *ranks_per_node, *threads;
    char *hostfile;
    char *map_by, *bind_to;   /* as the keys of `launcher` take them */
    struct strings variables; /* NAME=VALUE, from -x, -genv and the like */
    struct strings args;      /* its other options, with their values, in order */
    size_t program;           /* the position of the first word after its options */
};

#define AUTO_LAUNCHER_LINE __attribute__((cleanup(launcher_line_free)))

/* `words` end in NULL. Returns false if none of them names a launcher. */
bool launcher_line_read(char *const *words, struct launcher_line *line);
void launcher_line_free(struct launcher_line *line);

/* The programs that start ranks. We read and write the options of the first group, and of srun. */
#define MPIRUN_NAMES "mpirun mpiexec orterun prterun"
#define LAUNCHER_NAMES MPIRUN_NAMES " srun aprun jsrun ibrun"
/* Those that start the program which a later word names. */
#define PREFIX_NAMES                                                                               \
    "env time taskset numactl nice ionice chrt nohup setsid stdbuf timeout flock xargs perf "      \
    "valgrind ltrace strace hwloc-bind likwid-pin likwid-perfctr"

/* With or without a directory or a flavour: /usr/bin/mpirun.mpich. */
bool launcher_is_among(const char *word, const char *names);
