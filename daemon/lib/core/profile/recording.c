#include "core/profile/recording.h"

#include "campaign/files.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void recording_free(struct recording *recording)
{
    tally_free(&recording->counters);
    tally_free(&recording->summary);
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

size_t stack_parse(const char *key, size_t frame_count, const size_t *renumbered,
                   size_t frames[DEEPEST_STACK])
{
    size_t depth = 0;
    for (char *end = NULL; depth < DEEPEST_STACK; key = end) {
        size_t frame = strtoul(key, &end, 10);
        if (end == key || frame >= frame_count)
            break;
        frames[depth++] = renumbered ? renumbered[frame] : frame;
    }
    return depth;
}

size_t stacks_add(struct tally *stacks, const size_t *frames, size_t depth, double seconds)
{
    AUTO_FREE char *key = stack_key(frames, depth);
    return tally_add(stacks, key, seconds);
}

void recording_add_function(struct recording *recording, const char *function, const char *module,
                            double seconds)
{
    size_t frame = recording_frame(recording, function, module);
    stacks_add(&recording->stacks, &frame, 1, seconds);
}

char *frame_key(const struct code_name *code)
{
    return xformat("%s\t%s", code->module ? code->module : "", code->name);
}

struct code_name frame_parse(struct arena *arena, const char *key)
{
    char *name = arena_text(arena, key);
    const char *module = strsep(&name, "\t");
    return (struct code_name){name ? name : "", .module = module};
}

double profile_round(double seconds)
{
    return round(seconds * 1e6) / 1e6;
}
