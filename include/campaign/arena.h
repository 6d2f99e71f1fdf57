/* arena.h - memory that is freed all at once, and the lists that grow in it.
 * A struct of the model owns nothing: it points into an arena, or at whatever outlives it. */
#pragma once

#include "campaign/memory.h"

/* Starts as {0}. */
struct arena {
    void **blocks;
    size_t count;
};

#define AUTO_ARENA __attribute__((cleanup(arena_free)))
void arena_free(struct arena *arena);

/* Takes over a block from malloc, which may be NULL, and returns it. */
void *arena_keep(struct arena *arena, void *block);
void *arena_zeroed(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
#define arena_new(arena, type) ((type *)arena_zeroed(arena, 1, sizeof(type)))
/* NULL gives NULL. */
#define arena_text(arena, string) ((char *)arena_keep(arena, xstrdup(string)))
#define arena_format(arena, ...) ((char *)arena_keep(arena, xformat(__VA_ARGS__)))

/* A list starts as {0}, or as a view of any array. One that has grown ends in a zeroed item, so
 * that a list of texts serves as argv. */
#define LIST_OF(name, ...)                                                                         \
    struct name {                                                                                  \
        __VA_ARGS__ *items;                                                                        \
        size_t count, capacity;                                                                    \
    }
LIST_OF(any_list, void);

/* Appends a zeroed item, and lends it until the next is added. */
#define APPEND(arena, list)                                                                        \
    ((__typeof__((list)->items))arena_append(arena, list, sizeof(__typeof__(*(list)->items))))
void *arena_append(struct arena *arena, void *list, size_t size) __attribute__((returns_nonnull));

/* Points `item` at each in turn. */
#define FOR_EACH(item, list)                                                                       \
    for (__typeof__ (&*(list).items)(item) = (list).items;                                         \
         (item) && (item) < (list).items + (list).count; (item)++)

/* Lends the first item whose first member is this text, or NULL. It looks at each in turn. */
#define FIND(list, name)                                                                           \
    ((__typeof__((list).items))find_named((list).items, (list).count,                              \
                                          sizeof(__typeof__(*(list).items)), name))
void *find_named(const void *items, size_t count, size_t size, const char *name);
