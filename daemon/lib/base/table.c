#include "campaign/table.h"

#include "campaign/memory.h"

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
void *table_put(struct lh_table **entries, const char *key, size_t size)
{
    char *value = table_get(*entries, key);
    if (value)
        return value;
    if (!*entries)
        *entries = lh_kchar_table_new(4, free_entry);
    value = xcalloc(1, size + strlen(key) + 1);
    if (!*entries || lh_table_insert(*entries, memcpy(value + size, key, strlen(key) + 1), value))
        abort();
    return value;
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
