/* permissions.c - who else a file is open to. */
#include "campaign/files.h"

#include <grp.h>
#include <pwd.h>
#include <unistd.h>

/* Many systems give each user a group of the same name, and let it write by default. */
static bool is_private_group(gid_t id)
{
    const struct passwd *user = getpwuid(geteuid());
    const struct group *group = getgrgid(id);
    return user && group && string_equals(group->gr_name, user->pw_name) && !*group->gr_mem;
}

bool others_can_write(const struct stat *status)
{
    return (status->st_mode & S_IWOTH) ||
           ((status->st_mode & S_IWGRP) && !is_private_group(status->st_gid));
}
