#include "agent/shells/programs.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

const char *const launcher_names[] = {"srun",
                                      "mpirun",
                                      "mpiexec",
                                      "orterun",
                                      "prterun",
                                      "mpirun.mpich",
                                      "mpiexec.openmpi",
                                      "mpiexec.mpich",
                                      "mpiexec.hydra",
                                      "mpirun.openmpi",
                                      NULL};

bool program_is_named(const char *path, const char *const *names)
{
    while (*names && strcmp(basename(path), *names) != 0)
        names++;
    return *names;
}

bool program_is_shell(const char *path)
{
    static const char *const shells[] = {"sh", "bash", "dash", NULL};
    return program_is_named(path, shells);
}

bool program_is_prefix(const char *path)
{
    static const char *const prefixes[] = {"env",  "time",  "timeout", "taskset", "numactl",
                                           "nice", "nohup", "stdbuf",  NULL};
    return program_is_named(path, prefixes);
}

bool program_is_watched(const char *path)
{
    if (program_is_shell(path) || program_is_prefix(path))
        return true;
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return false;
    char head[256] = "";
    ssize_t length = read(file, head, sizeof head - 1);
    close(file);
    /* Text that names no interpreter goes to sh. */
    if (strncmp(head, "#!", 2) != 0)
        return length > 0 && strlen(head) == (size_t)length;
    char *interpreter = head + 2 + strspn(head + 2, " \t");
    interpreter[strcspn(interpreter, " \t\n")] = '\0';
    return program_is_shell(interpreter) || program_is_prefix(interpreter);
}
