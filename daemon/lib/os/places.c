#include "campaign/places.h"

#include "campaign/files.h"

#include <limits.h>
#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

/* The XDG specification has relative values ignored. */
static const char *absolute_variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value == '/' ? value : NULL;
}

static char *xdg_path(const char *variable, const char *below_home, const char *name)
{
    const char *base = absolute_variable(variable);
    if (base)
        return path_join(base, name);
    const char *home = absolute_variable("HOME");
    if (!home) {
        const struct passwd *account = getpwuid(getuid());
        home = account ? account->pw_dir : "";
    }
    return xformat("%s/%s/%s", home, below_home, name);
}

char *default_state_directory(void)
{
    return xdg_path("XDG_STATE_HOME", ".local/state", "campaignd");
}

char *default_config_file(void)
{
    return xdg_path("XDG_CONFIG_HOME", ".config", "campaignd/config.yaml");
}

char *own_presets_directory(void)
{
    return xdg_path("XDG_CONFIG_HOME", ".config", "campaignd/presets");
}

char *default_socket(const char *state_directory)
{
    const char *chosen = getenv("CAMPAIGN_SOCKET");
    if (chosen && *chosen)
        return xstrdup(chosen);
    const char *runtime = absolute_variable("XDG_RUNTIME_DIR");
    return path_join(runtime ? runtime : state_directory, "campaignd.sock");
}

static char *own_file(const char *name, const char *installed, int mode)
{
    char own[PATH_MAX] = "";
    char *slash = readlink("/proc/self/exe", own, sizeof own - 1) > 0 ? strrchr(own, '/') : NULL;
    if (!slash)
        return NULL;
    *slash = '\0';
    const char *const folders[] = {"", installed};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        char *path = xformat("%s/%s%s", own, folders[i], name);
        if (access(path, mode) == 0)
            return path;
        free(path);
    }
    return NULL;
}

char *helper_path(const char *name)
{
    return own_file(name, HELPERS_FROM_BIN "/", X_OK);
}

char *data_path(const char *name)
{
    AUTO_FREE char *path = own_file(name, DATA_FROM_BIN "/", R_OK);
    if (!path)
        path = own_file(name, DATA_FROM_HELPERS "/", R_OK);
    return path ? realpath(path, NULL) : NULL;
}

char *host_name(void)
{
    char name[HOST_NAME_MAX + 1] = "";
    gethostname(name, sizeof name - 1);
    return xstrdup(name);
}
