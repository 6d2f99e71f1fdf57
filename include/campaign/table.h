/* table.h - hash tables from texts to values of one type, in the order of their insertion. */
#pragma once

#include "campaign/text.h"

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
/* These two own their texts too, and grow only through map_set and lists_put. */
TABLE_OF(text_map, char *);
TABLE_OF(string_lists, struct strings);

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
#define FOR_EACH_VALUE(value, table)                                                               \
    for (__typeof__ (&*(table).type)(value) = TABLE_GET(table, table_next((table).entries, NULL)); \
         (value); (value) = TABLE_GET(table, table_next((table).entries, KEY_OF(value))))
/* Lends the key of a value that a table has lent. */
#define KEY_OF(value) ((const char *)((value) + 1))

/* FNV-1a: quick and the same everywhere, but no defence against chosen collisions. */
uint64_t hash_bytes(const char *bytes, size_t length);

/* Returns whether it is new. */
bool set_add(struct text_set *set, const char *text);
/* Lends the copy of `text`, which may be NULL, until the key is set again. */
const char *map_set(struct text_map *map, const char *key, const char *text);
const char *map_get(struct text_map map, const char *key);
struct strings *lists_put(struct string_lists *lists, const char *key);

void *table_get(struct lh_table *entries, const char *key);
void *table_put(struct lh_table **entries, const char *key, size_t size)
    __attribute__((returns_nonnull));
void table_remove(struct lh_table *entries, const char *key);
size_t table_count(struct lh_table *entries);
const char *table_next(struct lh_table *entries, const char *key);
