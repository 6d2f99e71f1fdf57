#include "campaign/arena.h"

#include "campaign/text.h"

#include <stdlib.h>
#include <string.h>

void arena_free(struct arena *arena)
{
    for (size_t i = 0; i < arena->count; i++)
        free(arena->blocks[i]);
    free(arena->blocks);
    *arena = (struct arena){0};
}

void *arena_keep(struct arena *arena, void *block)
{
    arena->blocks = xgrow(arena->blocks, arena->count, sizeof(void *));
    return arena->blocks[arena->count++] = block;
}

void *arena_zeroed(struct arena *arena, size_t count, size_t size)
{
    return arena_keep(arena, xcalloc(count, size));
}

void *arena_append(struct arena *arena, void *list, size_t size)
{
    struct any_list grown;
    memcpy(&grown, list, sizeof grown);
    if (grown.count + 1 >= grown.capacity) {
        grown.capacity = 2 * (grown.count + 1);
        void *items = arena_zeroed(arena, grown.capacity, size);
        grown.items = grown.count ? memcpy(items, grown.items, grown.count * size) : items;
    }
    void *item = memset((char *)grown.items + grown.count++ * size, 0, 2 * size);
    memcpy(list, &grown, sizeof grown);
    return item;
}

void *find_named(const void *items, size_t count, size_t size, const char *name)
{
    for (size_t i = 0; i < count; i++) {
        char *item = (char *)items + i * size;
        if (string_equals(*(const char **)item, name))
            return item;
    }
    return NULL;
}
