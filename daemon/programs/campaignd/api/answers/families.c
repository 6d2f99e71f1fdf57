#include "api/answers/families.h"

#include "core/results/families.h"

enum { USUAL_ROWS = 30, USUAL_COLUMNS = 8, USUAL_TABLES = 4 };
/* Work is counted in samples, and the least that a median costs is that of so many. */
enum { LEAST_WORK = 50, FEW_SAMPLES = 100000, USUAL_SAMPLES = 400000, MOST_SAMPLES = 5000000 };

struct tabulator {
    struct request *request;
    struct summaries *summaries;
    struct table_layouts layouts;
    bool in_full;
    size_t work; /* so far */
};

static size_t work_of(const struct configuration_row *row)
{
    return row->progress.done > LEAST_WORK ? (size_t)row->progress.done : LEAST_WORK;
}

bool members_are_few(const struct settings *settings, const struct summaries *summaries,
                     const bool *chosen)
{
    size_t members = 0;
    size_t work = 0;
    FOR_EACH (metric, settings->metrics)
        members += metric->family != NULL;
    FOR_EACH (row, summaries->primary.rows)
        work += !chosen || chosen[row->position] ? work_of(row) : 0;
    return members * work <= FEW_SAMPLES;
}

static const struct configuration_row *row_of(const struct tabulator *self, const struct peer *peer)
{
    return &self->summaries->primary.rows.items[peer->position];
}

static struct reading load(void *context, const struct peer *peer,
                           const struct metric_traits *metric)
{
    const struct tabulator *self = context;
    return reading_of(self->request->store, &self->request->campaign, row_of(self, peer), metric);
}

static size_t work_of_table(const struct tabulator *self, const struct table_layout *layout,
                            size_t members)
{
    size_t work = 0;
    FOR_EACH (column, layout->columns)
        work += members * work_of(row_of(self, *column));
    return work;
}

static struct metric_traits_list members_of(struct arena *arena, const struct settings *settings,
                                            const char *family)
{
    struct metric_traits_list members = {0};
    FOR_EACH (metric, settings->metrics)
        if (string_equals(metric->family, family))
            *APPEND(arena, &members) = *metric;
    return members;
}

static struct family_result tabulate(struct tabulator *self, const struct metric_traits *traits)
{
    struct arena *arena = &self->request->arena;
    const struct settings *settings = &self->request->campaign.settings;
    struct metric_traits_list members = members_of(arena, settings, traits->name);
    struct family_result family = family_describe(traits, members);
    struct table_order order = {settings,
                                &family,
                                members,
                                .source = {load, reading_clear, self},
                                .widener = summaries_widener(self->summaries, self->request),
                                .most_rows = self->in_full ? SIZE_MAX : USUAL_ROWS};
    for (size_t i = 0; members.count && i < self->layouts.count; i++) {
        struct table_layout layout = layout_narrowed(arena, self->layouts.items[i],
                                                     self->in_full ? SIZE_MAX : USUAL_COLUMNS);
        size_t work = self->work + work_of_table(self, &layout, members.count);
        if (!self->in_full && (family.tables.count == USUAL_TABLES || work > USUAL_SAMPLES)) {
            family.more_tables = (int)(self->layouts.count - i);
            break;
        }
        self->work = work;
        struct family_table table = family_tabulate(arena, &order, &layout);
        if (table.rows.count)
            *APPEND(arena, &family.tables) = table;
    }
    return family;
}

static int check_limit(const struct tabulator *self, const char *family, struct error *err)
{
    size_t members = 0;
    size_t work = 0;
    FOR_EACH (metric, self->request->campaign.settings.metrics)
        members += metric->family && (!family || string_equals(metric->family, family));
    FOR_EACH (layout, self->layouts)
        work += work_of_table(self, layout, members);
    if (work <= MOST_SAMPLES)
        return 0;
    return error_set(err, ERROR_INVALID,
                     "tables of %zu members over all those configurations are past the limit of %d "
                     "medians or %d samples; choose some with ID:CONFIGURATION, or export them as "
                     "CSV",
                     members, MOST_SAMPLES / LEAST_WORK, MOST_SAMPLES);
}

int families_tabulate(struct request *request, struct summaries *summaries,
                      struct family_choice choice, struct family_result_list *families,
                      struct error *err)
{
    const struct settings *settings = &request->campaign.settings;
    struct metric_traits_list wanted = {0};
    FOR_EACH (metric, settings->metrics)
        if (metric->is_family && (!choice.family || string_equals(metric->name, choice.family)))
            *APPEND(&request->arena, &wanted) = *metric;
    if (!wanted.count)
        return 0;
    struct tabulator self = {request, summaries,
                             family_layouts(&request->arena, summaries->peers, summaries->loaded,
                                            choice.chosen, settings),
                             .in_full = choice.in_full || choice.family};
    if (self.in_full && check_limit(&self, choice.family, err) < 0)
        return -1;
    FOR_EACH (traits, wanted)
        *APPEND(&request->arena, families) = tabulate(&self, traits);
    return 0;
}
