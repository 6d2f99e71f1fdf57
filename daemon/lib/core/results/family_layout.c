/* family_layout.c - which configurations make one table of a family: see families.h. */
#include "core/results/families.h"

#include "campaign/table.h"

#include <math.h>
#include <stdlib.h>

TABLE_OF(layout_table_of_keys, struct table_layout);

static bool is_measured(const struct peer *peer)
{
    return peer && !isnan(peer->side->median.value);
}

/* One whose ranks could not be counted has no scale, and comes first. */
static int by_scale(const void *left, const void *right)
{
    const struct peer *a = *(const struct peer *const *)left;
    const struct peer *b = *(const struct peer *const *)right;
    double step = fmax(a->scale, 0) - fmax(b->scale, 0);
    return step != 0 ? (step > 0) - (step < 0) : (a > b) - (a < b);
}

/* Of several at that scale the best counts, as it does for advice. */
static const struct peer *largest_of(const struct table_layout *layout, bool higher_is_better)
{
    const struct peer *largest = NULL;
    FOR_EACH (column, layout->columns) {
        const struct peer *peer = *column;
        if (peer == layout->reference || isnan(peer->scale))
            continue;
        if (!largest || peer->scale > largest->scale ||
            (peer->side->median.value > largest->side->median.value) == higher_is_better)
            largest = peer;
    }
    return largest;
}

/* By series: whether any of it is compared with another scale. The caller frees it. */
static bool *series_with_scales(const struct peer *all, size_t count)
{
    int last = 0;
    for (size_t i = 0; i < count; i++)
        last = all[i].series > last ? all[i].series : last;
    bool *scaled = xcalloc((size_t)last + 1, sizeof *scaled);
    for (const struct peer *peer = all; peer < all + count; peer++)
        scaled[peer->series] |= peer->reference && peer->reference->scale != peer->scale;
    return scaled;
}

struct table_layouts family_layouts(struct arena *arena, const struct peer *all, size_t count,
                                    const bool *chosen, const struct settings *settings)
{
    AUTO_FREE bool *scaled = series_with_scales(all, count);
    AUTO_FREE bool *referred_to = xcalloc(count, sizeof *referred_to);
    AUTO_TABLE struct layout_table_of_keys groups = {0};
    for (const struct peer *peer = all; peer < all + count; peer++) {
        if (!is_measured(peer) || (chosen && !chosen[peer - all]))
            continue;
        const struct peer *reference = is_measured(peer->reference) ? peer->reference : NULL;
        AUTO_FREE char *key = xformat("%d %td", scaled[peer->series] ? peer->series : -1,
                                      peer->reference ? peer->reference - all : -1);
        struct table_layout *layout = TABLE_PUT(&groups, key);
        layout->reference = reference;
        if (reference && !layout->columns.count)
            *APPEND(arena, &layout->columns) = reference;
        if (peer != reference)
            *APPEND(arena, &layout->columns) = peer;
        if (reference && peer != reference)
            referred_to[reference - all] = true;
    }
    bool higher_is_better = primary_metric(settings)->better == BETTER_HIGHER;
    struct table_layouts layouts = {0};
    FOR_EACH_VALUE (layout, groups) {
        struct peer_list columns = layout->columns;
        const struct peer *last = columns.items[columns.count - 1];
        if (columns.count == 1 && referred_to[last - all])
            continue;
        if (scaled[last->series]) {
            qsort((void *)columns.items, columns.count, sizeof(void *), by_scale);
            layout->largest = largest_of(layout, higher_is_better);
        }
        *APPEND(arena, &layouts) = *layout;
    }
    return layouts;
}

struct table_layout layout_narrowed(struct arena *arena, struct table_layout layout, size_t most)
{
    struct peer_list all = layout.columns;
    if (all.count <= most)
        return layout;
    size_t fixed = (size_t)(layout.reference != NULL) + (size_t)(layout.largest != NULL);
    size_t others = all.count - fixed;
    size_t room = most - fixed;
    size_t seen = 0;
    size_t taken = 0;
    layout.columns = (struct peer_list){0};
    FOR_EACH (column, all) {
        bool is_fixed = *column == layout.reference || *column == layout.largest;
        /* Scales are taken from the middles of equal stretches. */
        bool is_due = !is_fixed && taken < room &&
                      seen++ == (layout.largest ? (2 * taken + 1) * others / (2 * room) : taken);
        taken += is_due;
        if (is_fixed || is_due)
            *APPEND(arena, &layout.columns) = *column;
    }
    layout.left_out = all.count - most;
    return layout;
}

/* The terms of a name that `everywhere` of the columns have; or else its other terms. */
static const char *terms_of(struct arena *arena, const char *name, struct counts uses,
                            size_t everywhere, bool shared)
{
    struct text terms = {0};
    FOR_EACH_PART (term, name, ",")
        if (((size_t)*TABLE_GET(uses, term) == everywhere) == shared)
            text_printf(&terms, "%s%s", terms.length ? "," : "", term);
    return arena_keep(arena, terms.data);
}

struct family_table layout_table(struct arena *arena, const struct table_layout *layout)
{
    size_t count = layout->columns.count;
    AUTO_TABLE struct counts uses = {0};
    FOR_EACH (column, layout->columns)
        FOR_EACH_PART (term, (*column)->name, ",")
            ++*TABLE_PUT(&uses, term);
    struct family_table table = {.reference = layout->reference ? layout->reference->name : NULL,
                                 .largest = layout->largest ? layout->largest->name : NULL,
                                 .lost = BLANK(estimate),
                                 .uncovered = BLANK(estimate),
                                 .work = NAN,
                                 .more_columns = (int)layout->left_out};
    bool can_shorten = true;
    FOR_EACH (column, layout->columns) {
        const struct peer *peer = *column;
        const char *label = terms_of(arena, peer->name, uses, count, false);
        can_shorten = can_shorten && label;
        *APPEND(arena, &table.columns) = (struct family_column){
            peer->name, label, .scale = isfinite(peer->scale) ? llround(peer->scale) : -1};
    }
    if (can_shorten && count)
        table.label = terms_of(arena, layout->columns.items[0]->name, uses, count, true);
    FOR_EACH (column, table.columns)
        column->label = can_shorten ? column->label : column->name;
    return table;
}
