#include "core/profile/tally.h"

#include "stats/order.h"

#include <assert.h>
#include <stdlib.h>

size_t tally_add(struct tally *tally, const char *key, double amount)
{
    struct named_number_list *sums = &tally->sums;
    assert(TABLE_COUNT(tally->positions) == sums->count);
    long long *position = TABLE_PUT(&tally->positions, key);
    if (TABLE_COUNT(tally->positions) > sums->count) {
        sums->items = xgrow(sums->items, sums->count, sizeof *sums->items);
        sums->items[sums->count].name = TABLE_KEY(position);
        *position = (long long)sums->count++;
    }
    sums->items[*position].value += amount;
    return (size_t)*position;
}

double *tally_sum(struct tally *tally, const char *key)
{
    size_t position = tally_add(tally, key, 0);
    return &tally->sums.items[position].value;
}

size_t *tally_order(const struct tally *tally)
{
    AUTO_FREE double *negated = xcalloc(tally->sums.count, sizeof *negated);
    for (size_t i = 0; i < tally->sums.count; i++)
        negated[i] = -tally->sums.items[i].value;
    return order_positions(negated, tally->sums.count);
}

void tally_free(struct tally *tally)
{
    table_free(&tally->positions);
    free(tally->sums.items);
}
