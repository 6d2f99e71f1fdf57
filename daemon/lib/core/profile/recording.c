#include "core/profile/recording.h"

#include "campaign/files.h"

#include <stdlib.h>
#include <string.h>

struct recording recording_create(void)
{
    return (struct recording){.facts = json_object_new_object()};
}

void recording_free(struct recording *recording)
{
    json_object_put(recording->facts);
    tally_free(&recording->frames);
    tally_free(&recording->stacks);
}

static void append_name(struct text *key, const char *name)
{
    size_t start = key->length;
    text_append_utf8(key, name, strnlen(name, LONGEST_FRAME_NAME));
    for (size_t i = start; i < key->length; i++)
        if ((unsigned char)key->data[i] < ' ')
            key->data[i] = ' ';
}

size_t recording_frame(struct recording *recording, const char *function, const char *module)
{
    const char *file = module && *path_basename(module) ? path_basename(module) : "[unknown]";
    AUTO_FREE char *stand_in = function ? NULL : xformat(*file == '[' ? "%s" : "[%s]", file);
    AUTO_TEXT struct text key = {0};
    append_name(&key, file);
    text_append_char(&key, '\t');
    append_name(&key, function ? function : stand_in);
    return tally_add(&recording->frames, key.data, 0);
}

char *stack_key(const size_t *frames, size_t depth)
{
    struct text key = {0};
    for (size_t i = 0; i < depth && i < DEEPEST_STACK; i++)
        text_printf(&key, i ? " %zu" : "%zu", frames[i]);
    return text_take(&key);
}

size_t stack_parse(const char *key, size_t frame_count, size_t frames[DEEPEST_STACK])
{
    size_t depth = 0;
    for (char *end = NULL; depth < DEEPEST_STACK; key = end) {
        frames[depth] = strtoul(key, &end, 10);
        if (end == key || frames[depth] >= frame_count)
            break;
        depth++;
    }
    return depth;
}

size_t recording_add(struct recording *recording, const size_t *frames, size_t depth,
                     double seconds)
{
    AUTO_FREE char *key = stack_key(frames, depth);
    return tally_add(&recording->stacks, key, seconds);
}

void recording_add_function(struct recording *recording, const char *function, const char *module,
                            double seconds)
{
    size_t frame = recording_frame(recording, function, module);
    recording_add(recording, &frame, 1, seconds);
}

json_object *recording_to_json(const struct recording *recording)
{
    json_object *object = json_object_new_object();
    json_object_object_foreach (recording->facts, name, value)
        put(object, name, json_object_get(value));
    json_object *frames = put(object, "frames", json_object_new_array());
    for (size_t i = 0; i < recording->frames.count; i++)
        list_add(frames, json_object_new_string(recording->frames.entries[i].key));
    json_object *stacks = put(object, "stacks", json_object_new_object());
    for (size_t i = 0; i < recording->stacks.count; i++)
        if (recording->stacks.entries[i].sum > 0)
            put_number(stacks, recording->stacks.entries[i].key, recording->stacks.entries[i].sum);
    return object;
}

void frame_describe(json_object *entry, const char *key)
{
    size_t length = strcspn(key, "\t");
    AUTO_FREE char *module = xstrndup(key, length);
    put_text(entry, "name", key + length + (key[length] != '\0'));
    put_text(entry, "module", *module ? module : NULL);
}

char *frame_key(json_object *entry)
{
    const char *module = field_text(entry, "module");
    const char *name = field_text(entry, "name");
    return xformat("%s\t%s", module ? module : "", name ? name : "");
}
