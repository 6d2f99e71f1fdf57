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

char *path_directory(const char *path)
{
    size_t length = (size_t)(path_basename(path) - path);
    return xstrndup(path, length > 1 ? length - 1 : length);
}

bool path_is_named(const char *path, const char *names)
{
    const char *name = path ? path_basename(path) : "";
    return *name && string_is_listed(name, strlen(name), names);
}

bool path_has_extension(const char *path, const char *extensions)
{
    const char *dot = strrchr(path_basename(path), '.');
    return dot && string_is_listed(dot + 1, strlen(dot + 1), extensions);
}

bool path_is_within(const char *path, const char *directory)
{
    if (!path || !directory || !string_starts(path, directory))
        return false;
    char next = path[strlen(directory)];
    return !next || next == '/';
}
