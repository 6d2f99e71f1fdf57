#include "agent/shells/carriers.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static bool is_among(const char *path, const char *const *names)
{
    while (*names && strcmp(basename(path), *names) != 0)
        names++;
    return *names;
}

bool is_watched_shell(const char *path)
{
    static const char *const shells[] = {"sh", "bash", "dash", NULL};
    return is_among(path, shells);
}

bool is_shell_or_prefix(const char *path)
{
    static const char *const prefixes[] = {"env",  "time",  "timeout", "taskset", "numactl",
                                           "nice", "nohup", "stdbuf",  NULL};
    return is_watched_shell(path) || is_among(path, prefixes);
}

bool carries_watch(const char *path)
{
    if (is_shell_or_prefix(path))
        return true;
    int file = strchr(path, '/') ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
    if (file < 0)
        return false;
    char head[256] = "";
    bool is_script = read(file, head, sizeof head - 1) > 2 && strncmp(head, "#!", 2) == 0;
    close(file);
    char *interpreter = head + 2 + strspn(head + 2, " \t");
    interpreter[strcspn(interpreter, " \t\n")] = '\0';
    return is_script && is_shell_or_prefix(interpreter);
}
