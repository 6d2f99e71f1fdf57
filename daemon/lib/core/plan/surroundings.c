#include "core/plan/surroundings.h"

#include "campaign/text.h"

/* A large sweep meets the same obstacle under many names. */
enum { MOST_OBSTACLES = 8 };

int surroundings_lack(struct surroundings *surroundings, const struct error *err)
{
    if (!surroundings->dry_run)
        return -1;
    FOR_EACH (obstacle, surroundings->obstacles)
        if (string_equals(obstacle->message, err->message))
            return 0;
    if (surroundings->obstacles.count < MOST_OBSTACLES)
        add_warning(surroundings->arena, &surroundings->obstacles, "missing", "%s", err->message);
    return 0;
}
