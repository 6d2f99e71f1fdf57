#include "campaign/table.h"

#include <json-c/linkhash.h>
#include <stdlib.h>
#include <string.h>

void table_free(void *table)
{
    struct lh_table **entries = table;
    if (*entries)
        lh_table_free(*entries);
    *entries = NULL;
}

void *table_get(struct lh_table *entries, const char *key)
{
    void *value = NULL;
    return entries && key && lh_table_lookup_ex(entries, key, &value) ? value : NULL;
}

static void free_entry(struct lh_entry *entry)
{
    free(lh_entry_v(entry));
}

/* One block holds the value, and the key behind it. */
static void *put_entry(struct lh_table **entries, const char *key, size_t size,
                       lh_entry_free_fn *release)
{
    char *value = table_get(*entries, key);
    if (value)
        return value;
    if (!*entries)
        *entries = lh_kchar_table_new(4, release);
    value = xcalloc(1, size + strlen(key) + 1);
    if (!*entries || lh_table_insert(*entries, memcpy(value + size, key, strlen(key) + 1), value))
        abort();
    return value;
}

void *table_put(struct lh_table **entries, const char *key, size_t size)
{
    return put_entry(entries, key, size, free_entry);
}

void table_remove(struct lh_table *entries, const char *key)
{
    if (entries)
        lh_table_delete(entries, key);
}

size_t table_count(struct lh_table *entries)
{
    return entries ? (size_t)lh_table_length(entries) : 0;
}

const char *table_next(struct lh_table *entries, const char *key)
{
    const struct lh_entry *next = !entries ? NULL
                                  : key    ? lh_table_lookup_entry(entries, key)->next
                                           : entries->head;
    return next ? next->k : NULL;
}

bool set_add(struct text_set *set, const char *text)
{
    bool *member = TABLE_PUT(set, text);
    bool is_new = !*member;
    *member = true;
    return is_new;
}

static void free_text_entry(struct lh_entry *entry)
{
    free_variable(lh_entry_v(entry));
    free_entry(entry);
}

const char *map_set(struct text_map *map, const char *key, const char *text)
{
    char **value = put_entry(&map->entries, key, sizeof *value, free_text_entry);
    AUTO_FREE char *old = *value;
    return *value = xstrdup(text);
}

const char *map_get(struct text_map map, const char *key)
{
    char **value = TABLE_GET(map, key);
    return value ? *value : NULL;
}

static void free_list_entry(struct lh_entry *entry)
{
    strings_free(lh_entry_v(entry));
    free_entry(entry);
}

struct strings *lists_put(struct string_lists *lists, const char *key)
{
    return put_entry(&lists->entries, key, sizeof(struct strings), free_list_entry);
}

uint64_t hash_bytes(const char *bytes, size_t length)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)bytes[i]) * 0x100000001b3;
    return hash;
}
