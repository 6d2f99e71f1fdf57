#include "core/profile/tally.h"

#include <stdlib.h>

size_t tally_add(struct tally *tally, const char *key, double amount)
{
    if (!tally->positions)
        tally->positions = json_object_new_object();
    size_t position = (size_t)field_int(tally->positions, key, (int64_t)tally->count);
    if (position == tally->count) {
        tally->entries = xgrow(tally->entries, tally->count++, sizeof *tally->entries);
        tally->entries[position].key = xstrdup(key);
        json_object_object_add_ex(tally->positions, tally->entries[position].key,
                                  json_object_new_int64((int64_t)position),
                                  JSON_C_OBJECT_ADD_KEY_IS_NEW | JSON_C_OBJECT_KEY_IS_CONSTANT);
    }
    tally->entries[position].sum += amount;
    return position;
}

static int compare_positions(const void *first, const void *second, void *context)
{
    const struct tally_entry *entries = context;
    size_t a = *(const size_t *)first;
    size_t b = *(const size_t *)second;
    if (entries[a].sum != entries[b].sum)
        return entries[a].sum < entries[b].sum ? 1 : -1;
    return (a > b) - (a < b);
}

size_t *tally_order(const struct tally *tally)
{
    size_t *order = xcalloc(tally->count, sizeof *order);
    for (size_t i = 0; i < tally->count; i++)
        order[i] = i;
    qsort_r(order, tally->count, sizeof *order, compare_positions, tally->entries);
    return order;
}

void tally_free(struct tally *tally)
{
    json_object_put(tally->positions);
    for (size_t i = 0; i < tally->count; i++)
        free(tally->entries[i].key);
    free(tally->entries);
    *tally = (struct tally){0};
}
