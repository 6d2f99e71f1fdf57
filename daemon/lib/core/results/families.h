/* families.h - a family of metrics as tables, with the time that each timer loses against ideal
 * scaling: see docs/statistics.md. */
#pragma once

#include "campaign/text.h"
#include "core/results/figures.h"

/* A smaller share of a loss does not explain it. */
static const double LEAST_EXPLANATION = 0.2;

/* Whether a share is clearly more than the whole. */
static inline bool share_is_excessive(struct estimate share)
{
    return share.value > 1.1 && !(share.low <= 1);
}

/* family_layout.c: which configurations make a table. */

LIST_OF(peer_list, const struct peer *);

struct table_layout {
    struct peer_list columns;
    const struct peer *reference; /* one of the columns, or NULL */
    const struct peer *largest;   /* another; NULL unless they are a series of scales */
    size_t left_out;
};
LIST_OF(table_layouts, struct table_layout);

/* Of those that are chosen and measured, with their references. `chosen` may be NULL for all. */
struct table_layouts family_layouts(struct arena *arena, const struct peer *all, size_t count,
                                    const bool *chosen, const struct settings *settings);
/* Keeps the reference, the largest scale, and others at even steps. */
struct table_layout layout_narrowed(struct arena *arena, struct table_layout layout, size_t most);
/* A table with its labels and columns, and no rows yet. */
struct family_table layout_table(struct arena *arena, const struct table_layout *layout);

/* family_table.c: the rows. */

/* Without tables. */
struct family_result family_describe(const struct metric_traits *family,
                                     struct metric_traits_list members);

struct table_order {
    const struct settings *settings;
    const struct family_result *family;
    struct metric_traits_list members;
    struct reading_source source;
    struct widener widener;
    size_t most_rows;
};

struct family_table family_tabulate(struct arena *arena, const struct table_order *order,
                                    const struct table_layout *layout);

/* family_losses.c: gathers a table's timers run by run, and then shares out the loss. */

struct loss_end {
    const struct reading *primary;
    LIST_OF(timer_runs, struct timer_run) timers; /* by row */
    bool *has_family;                             /* by run */
};

/* Starts with the primary's readings, `ideal` and `offset`, and nothing else. */
struct losses {
    struct loss_end reference, largest;
    double ideal;  /* the fraction of the reference's time that the largest scale should take */
    double offset; /* by what fraction the machine may have changed between the two */
    struct arena arena;
};

/* For each row in turn. */
void losses_add(struct losses *losses, const struct reading *reference,
                const struct reading *largest);
/* Gives the table and its rows their `lost`, and what goes with that. */
void losses_share_out(struct losses *losses, struct family_table *table,
                      const struct family_result *family);

/* family_finding.c: clauses of a finding, without a full stop. */

/* Adds which timer lost most at this configuration, if any explains much of its loss. */
void tell_culprit(struct text *text, const struct results *results, const char *configuration);
/* All that there is to say when the results are about a family. It must have a table. */
void tell_family(struct text *text, const struct results *results,
                 const struct family_result *family);
