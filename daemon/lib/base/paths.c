/* paths.c - the functions of files.h that touch no file. */
#include "campaign/files.h"

#include <string.h>

char *path_join(const char *directory, const char *path)
{
    if (*path == '/')
        return xformat("%s", path);
    while (string_starts(path, "./"))
        path += 1 + strspn(path + 1, "/");
    if (!*path || string_equals(path, "."))
        return xformat("%s", directory);
    bool has_slash = *directory && directory[strlen(directory) - 1] == '/';
    return xformat("%s%s%s", directory, has_slash ? "" : "/", path);
}

const char *path_basename(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
