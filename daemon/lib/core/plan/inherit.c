#include "core/plan/inherit.h"

#include "model/scheduler.h"

#include <string.h>

static bool is_inherited(const char *name, struct named_text_list variables)
{
    static const char *const dropped[] = {
        "PMI_",           "PMIX_",         "OMPI_COMM_WORLD_", "NOTIFY_SOCKET",  "LISTEN_",
        "JOURNAL_STREAM", "INVOCATION_ID", "WATCHDOG_",        "CAMPAIGN_TOKEN",
    };
    for (size_t i = 0; i < COUNT_OF(dropped); i++)
        if (string_starts(name, dropped[i]))
            return string_starts(name, "PMIX_MCA_");
    FOR_EACH_SCHEDULER (each) {
        const struct agent_side *side = (*each)->agent;
        if (side && side->describes_job && side->describes_job(name, variables))
            return false;
    }
    return true;
}

void inherit_environment(struct named_text_list variables, struct strings *environment)
{
    FOR_EACH (each, variables)
        if (each->value && *each->name && !strchr(each->name, '=') &&
            is_inherited(each->name, variables))
            strings_add_owned(environment, xformat("%s=%s", each->name, each->value));
}
