#include "schedulers/slurm/conf.h"

#include <stdbool.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const usual_places[] = {
    "/etc/slurm/slurm.conf",     "/etc/slurm-llnl/slurm.conf", "/usr/local/etc/slurm.conf",
    "/opt/slurm/etc/slurm.conf", "/run/slurm/conf/slurm.conf", /* the copy on a node of a
                                                                  "configless" cluster */
};

static bool is_readable_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, R_OK) == 0;
}

const char *slurm_conf_chosen(void)
{
    const char *chosen = getenv("SLURM_CONF");
    return chosen && *chosen ? chosen : NULL;
}

void slurm_conf_impose(char *const *environment, struct strings *result)
{
    for (char *const *entry = environment; entry && *entry; entry++)
        if (!string_starts(*entry, "SLURM_CONF=") && !string_starts(*entry, "SLURM_CONF_SERVER="))
            strings_add(result, *entry);
    const char *conf = slurm_conf_chosen();
    const char *server = getenv("SLURM_CONF_SERVER");
    AUTO_FREE char *absolute = conf && *conf != '/' ? realpath(conf, NULL) : NULL;
    if (conf)
        environment_set(result, "SLURM_CONF", absolute ? absolute : conf);
    if (server)
        environment_set(result, "SLURM_CONF_SERVER", server);
}

const char *slurm_conf_find(struct error *err)
{
    const char *chosen = slurm_conf_chosen();
    if (chosen) {
        if (is_readable_file(chosen))
            return chosen;
        error_record(err, ERROR_INVALID,
                     "the daemon's SLURM_CONF names %s, which is not a readable file; restart "
                     "campaignd with the right path, or use `scheduler: local`",
                     chosen);
        return NULL;
    }
    for (size_t i = 0; i < COUNT_OF(usual_places); i++)
        if (is_readable_file(usual_places[i]))
            return usual_places[i];
    error_record(err, ERROR_INVALID,
                 "this machine has no Slurm configuration, such as %s; start campaignd with "
                 "SLURM_CONF set, or use `scheduler: sbatch` on a cluster that has no such file, "
                 "or else `scheduler: local`",
                 usual_places[0]);
    return NULL;
}
