#include "core/plan/inherit.h"

#include <string.h>

static bool starts_with_any(const char *name, const char *const *prefixes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (string_starts(name, prefixes[i]))
            return true;
    return false;
}

static bool is_inherited(const char *name, bool inside_job)
{
    static const char *const kept[] = {"SLURM_CONF", "PMIX_MCA_"};
    static const char *const dropped[] = {
        "SLURM_",         "SLURMD_",          "SRUN_",         "PMI_",
        "PMIX_",          "OMPI_COMM_WORLD_", "NOTIFY_SOCKET", "LISTEN_",
        "JOURNAL_STREAM", "INVOCATION_ID",    "WATCHDOG_",     "CAMPAIGN_TOKEN",
    };
    /* Outside a job it is the site's choice of plugin; inside, the parent step's. */
    if (string_equals(name, "SLURM_MPI_TYPE"))
        return !inside_job;
    return starts_with_any(name, kept, COUNT_OF(kept)) ||
           !starts_with_any(name, dropped, COUNT_OF(dropped));
}

void inherit_environment(json_object *variables, struct strings *environment)
{
    if (!is_map(variables))
        return;
    bool inside_job = field(variables, "SLURM_JOB_ID") != NULL;
    json_object_object_foreach (variables, name, value) {
        if (is_text(value) && *name && !strchr(name, '=') && is_inherited(name, inside_job))
            strings_add_owned(environment, xformat("%s=%s", name, json_object_get_string(value)));
    }
}
