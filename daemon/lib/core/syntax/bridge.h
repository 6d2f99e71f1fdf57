/* BRIDGE: typed views of JSON, which last as long as that does. */
#pragma once

#include "model/codec.h"
#include "model/job_files.h"
#include "model/plan.h"

#include <stdio.h>
#include <stdlib.h>

struct typed_view {
    struct arena arena;
    void *value;
};

static inline void free_view(json_object *json, void *view)
{
    (void)json;
    arena_free(view);
    free(view);
}

static inline void *view_of(const struct record *record, json_object *json)
{
    struct typed_view *view = json ? json_object_get_userdata(json) : NULL;
    if (view || !json)
        return view ? view->value : NULL;
    view = xcalloc(1, sizeof *view);
    view->value = arena_zeroed(&view->arena, 1, record->size);
    struct error err;
    if (decode_record(record, view->value, json, false, &view->arena, &err) < 0)
        fprintf(stderr, "BRIDGE: %s\n", err.message);
    json_object_set_userdata(json, view, free_view);
    return view->value;
}
#define VIEW(name, json) ((struct name *)view_of(name##_record(), json))

static inline struct named_text_list named_texts_of(struct arena *arena, json_object *map)
{
    struct named_text_list list = {0};
    if (is_map(map)) {
        json_object_object_foreach (map, key, value)
            *APPEND(arena, &list) = (struct named_text){key, json_object_get_string(value)};
    }
    return list;
}

static inline void add_warnings(json_object *list, struct warning_list warnings)
{
    FOR_EACH (warning, warnings)
        warning_add(list, warning->code, "%s", warning->message);
}

static inline json_object *pins_json(struct pin_list pins)
{
    struct retaken_pins holder = {.pins = pins};
    AUTO_JSON json_object *json = record_encode(retaken_pins, &holder);
    return json_object_get(field(json, "pins"));
}
