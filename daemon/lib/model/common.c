#include "model/common.h"

#include "campaign/text.h"

#include <math.h>

/* A sweep's configurations have the same names, up to a thousand, in the same order. So the place
 * at which a name was last found is tried first. */
const char *text_named(struct named_text_list map, const char *name)
{
    static _Thread_local uint16_t places[4093];
    size_t hash = 0;
    for (const char *at = name; at && *at; at++)
        hash = hash * 131 + (unsigned char)*at;
    uint16_t *place = &places[hash % COUNT_OF(places)];
    if (*place < map.count && string_equals(map.items[*place].name, name))
        return map.items[*place].value;
    const struct named_text *found = FIND(map, name);
    *place = found ? (uint16_t)(found - map.items) : *place;
    return found ? found->value : NULL;
}

double number_named(struct named_number_list map, const char *name)
{
    const struct named_number *found = FIND(map, name);
    return found ? found->value : NAN;
}

void set_text(struct arena *arena, struct named_text_list *map, const char *name, const char *value)
{
    struct named_text *found = FIND(*map, name);
    *(found ? found : APPEND(arena, map)) = (struct named_text){name, value};
}

void set_number(struct arena *arena, struct named_number_list *map, const char *name, double value)
{
    struct named_number *found = FIND(*map, name);
    *(found ? found : APPEND(arena, map)) = (struct named_number){name, value};
}

struct warning *add_warning(struct arena *arena, struct warning_list *warnings, const char *code,
                            const char *format, ...)
{
    struct warning *warning = APPEND(arena, warnings);
    va_list arguments;
    va_start(arguments, format);
    *warning = (struct warning){code, .message = arena_keep(arena, xvformat(format, arguments))};
    va_end(arguments);
    return warning;
}
