#include "core/plan/surroundings.h"

#include "campaign/text.h"

/* A large sweep meets the same obstacle under many names. */
enum { MOST_OBSTACLES = 8 };

int surroundings_lack(const struct surroundings *surroundings, const struct error *err)
{
    json_object *obstacles = surroundings->obstacles;
    if (!obstacles)
        return -1;
    for (size_t i = 0; i < list_length(obstacles); i++)
        if (string_equals(field_text(list_item(obstacles, i), "message"), err->message))
            return 0;
    if (list_length(obstacles) < MOST_OBSTACLES)
        warning_add(obstacles, "missing", "%s", err->message);
    return 0;
}
