#include "planner/relocation.h"

#include "identity/pins.h"
#include "launch/spec.h"

#include <string.h>
#include <unistd.h>

struct move {
    const char *from, *to;
};

static char *moved_path(struct move move, const char *path)
{
    return path_is_within(path, move.from) ? xformat("%s%s", move.to, path + strlen(move.from))
                                           : xstrdup(path);
}

static void move_spec(struct move move, json_object *spec)
{
    static const char *const keys[] = {"fingerprint", "freeze", "outputs", "observed",
                                       "script_inputs"};
    put_text(spec, "base", move.to);
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        json_object *paths = field(spec, keys[i]);
        for (size_t j = 0; j < list_length(paths); j++) {
            AUTO_FREE char *path = moved_path(move, list_text(paths, j));
            json_object_array_put_idx(paths, j, json_object_new_string(path));
        }
    }
}

static json_object *moved_pins(struct move move, json_object *pins)
{
    json_object *moved = json_object_new_object();
    json_object_object_foreach (pins, path, entry) {
        (void)entry;
        struct pin pin = pin_find(pins, path);
        AUTO_FREE char *new_path = moved_path(move, path);
        AUTO_FREE char *real = moved_path(move, pin.real);
        pin.real = real;
        pin_put(moved, new_path, pin);
    }
    pin_put(moved, "moved from", (struct pin){.version = move.from, .role = ROLE_PLACE});
    pin_put(moved, "moved to", (struct pin){.version = move.to, .role = ROLE_PLACE});
    return moved;
}

void relocate_baseline(json_object *baseline, const char *base)
{
    AUTO_FREE char *old = NULL;
    if (!is_map(field(baseline, "specs")))
        return;
    json_object_object_foreach (field(baseline, "specs"), key, spec) {
        (void)key;
        if (field_bool(spec, "baseline"))
            continue;
        if (!old && access(field_text(spec, "base"), F_OK) == 0)
            return;
        old = old ? old : xstrdup(field_text(spec, "base"));
        move_spec((struct move){old, base}, spec);
    }
    if (old)
        put(baseline, "pins", moved_pins((struct move){old, base}, ensure_map(baseline, "pins")));
}
