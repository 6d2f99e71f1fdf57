/* table.h - hash tables from texts to values of one type, in the order of their insertion. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A table starts as {0}. It owns its keys and its values, but not what those point at. */
#define TABLE_OF(name, ...)                                                                        \
    struct name {                                                                                  \
        union {                                                                                    \
            struct lh_table *entries;                                                              \
            __VA_ARGS__ *type; /* for the macros below */                                          \
        };                                                                                         \
    }
TABLE_OF(text_set, bool);
TABLE_OF(counts, long long);

/* Takes the address of any table. */
#define AUTO_TABLE __attribute__((cleanup(table_free)))
void table_free(void *table);

/* Lends the value until it is removed. NULL if there is none, or for a key of NULL. */
#define TABLE_GET(table, key) ((__typeof__((table).type))table_get((table).entries, key))
/* The same, but adds a zeroed value if there is none. */
#define TABLE_PUT(table, key)                                                                      \
    ((__typeof__((table)->type))table_put(&(table)->entries, key, sizeof *(table)->type))
/* Lends the table's copy of the key of such a value. */
#define TABLE_KEY(value) ((const char *)((value) + 1))
#define TABLE_REMOVE(table, key) table_remove((table)->entries, key)
#define TABLE_COUNT(table) table_count((table).entries)
/* Sets `key` to each in turn. The table must not lose one meanwhile. */
#define FOR_EACH_KEY(key, table)                                                                   \
    for (const char *(key) = table_next((table).entries, NULL); (key);                             \
         (key) = table_next((table).entries, key))

/* Returns whether it is new. */
bool set_add(struct text_set *set, const char *text);

void *table_get(struct lh_table *entries, const char *key);
void *table_put(struct lh_table **entries, const char *key, size_t size)
    __attribute__((returns_nonnull));
void table_remove(struct lh_table *entries, const char *key);
size_t table_count(struct lh_table *entries);
const char *table_next(struct lh_table *entries, const char *key);
