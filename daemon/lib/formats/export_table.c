/* export_table.c - summaries and runs as rows of CSV or Markdown. */
#include "formats/export_parts.h"

#include "campaign/table.h"
#include "campaign/units.h"
#include "core/results/figures.h"
#include "model/notation.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool wants(const struct export_sheet *sheet, const struct metric_traits *metric)
{
    return sheet->every_metric ||
           string_equals(sheet->metric, sheet->of_family ? metric->family : metric->name);
}

/* That of Markdown's first table, which is also where failures and warnings stand. */
static const char *leading_metric(const struct export_sheet *sheet)
{
    return sheet->of_family ? sheet->heading.primary : sheet->metric;
}

/* A run may have a thousand members. */
TABLE_OF(run_values, double);

static struct run_values values_of(const struct run_reply *run)
{
    struct run_values values = {0};
    FOR_EACH (metric, run->metrics)
        *TABLE_PUT(&values, metric->name) = metric->value;
    return values;
}

static double value_in(struct run_values values, const char *metric)
{
    const double *value = TABLE_GET(values, metric);
    return value ? *value : NAN;
}

/* ---- Cells: one function gives a table's titles or a row's values, so that they agree ---- */

struct cells {
    bool titles;
    struct strings list;
    struct arena arena;
};

static void add_text(struct cells *cells, const char *title, const char *text)
{
    strings_add(&cells->list, cells->titles ? title : text ? text : "");
}

static struct label number_cell(double value)
{
    return isfinite(value) ? format_number(value) : (struct label){""};
}

static void add_number(struct cells *cells, const char *title, double value)
{
    add_text(cells, title, number_cell(value).text);
}

static void add_words(struct cells *cells, const char *title, struct texts words)
{
    AUTO_TEXT struct text text = {0};
    FOR_EACH (word, words)
        text_printf(&text, "%s%s", word > words.items ? " " : "", *word);
    add_text(cells, title, text.data);
}

/* Frees the cells. */
static void write_cells(const struct export_sheet *sheet, struct text *out, struct cells *cells)
{
    if (sheet->format == EXPORT_CSV)
        csv_write_row(out, &cells->list, !sheet->unguarded);
    else if (cells->titles)
        markdown_write_header(out, &cells->list);
    else
        markdown_write_row(out, &cells->list);
    strings_free(&cells->list);
    arena_free(&cells->arena);
}

#define PARAMETER_PREFIX "parameter."

/* A metric gives way to a title that is taken, or that may be a parameter's. */
static void add_metric(struct cells *cells, const char *name, double value)
{
    bool taken = cells->titles &&
                 (strings_contain(&cells->list, name) || string_starts(name, PARAMETER_PREFIX));
    add_number(cells, taken ? arena_format(&cells->arena, "metric.%s", name) : name, value);
}

/* Under their bare names, where those are free. The titles come first, and find that out. */
static void add_point(struct cells *cells, const struct points *points, size_t position)
{
    FOR_EACH (column, points->columns) {
        if (cells->titles)
            column->is_shadowed = strings_contain(&cells->list, column->name);
        if (!column->is_shadowed)
            add_text(cells, column->name, column->values[position]);
    }
}

/* Under the names that they have in every table. The first column is the variant. */
static void add_parameters(struct cells *cells, const struct points *points, size_t position)
{
    FOR_EACH (column, points->columns) {
        if (!column->is_swept || column == points->columns.items)
            continue;
        AUTO_FREE char *title = cells->titles ? xformat(PARAMETER_PREFIX "%s", column->name) : NULL;
        add_text(cells, title, column->values[position]);
    }
}

void table_write_run(const struct export_sheet *sheet, struct text *out, size_t position,
                     const struct run_reply *given)
{
    const struct run_reply *run = given ? given : &BLANK(run_reply);
    struct cells *cells = &(struct cells){.titles = !given};
    add_number(cells, "run", (double)run->id);
    add_text(cells, "configuration", run->configuration);
    add_text(cells, "kind", run_kind_names[run->kind]);
    add_number(cells, "repetition", run->repetition);
    add_number(cells, "attempt", run->attempt);
    add_text(cells, "outcome", run_outcome_names[run->outcome]);
    add_text(cells, "excluded", run->excluded ? "true" : "false");
    add_number(cells, "job", run->job);
    add_number(cells, "started", run->started);
    add_text(cells, "error", run->error);
    add_words(cells, "hosts", run->nodes);
    add_words(cells, "configuration_warnings",
              export_warning_codes(&cells->arena, sheet, sheet->figures[position].figure.warnings));
    add_point(cells, &sheet->points, position);
    AUTO_TABLE struct run_values values = values_of(run);
    FOR_EACH (metric, sheet->heading.metrics)
        if (wants(sheet, metric))
            add_metric(cells, metric->name, value_in(values, metric->name));
    add_parameters(cells, &sheet->points, position);
    write_cells(sheet, out, cells);
}

static void summary_cells(const struct export_sheet *sheet, struct cells *cells, size_t position,
                          const struct configuration_result *entry,
                          const struct metric_traits *metric)
{
    const struct metric_summary *found = summary_in(entry, metric->name);
    struct metric_summary summary = found ? *found : BLANK(metric_summary);
    bool leads = string_equals(metric->name, sheet->heading.primary);
    struct estimate speedup = leads ? entry->speedup : BLANK(estimate);
    struct estimate efficiency = leads ? entry->efficiency : BLANK(estimate);
    add_text(cells, "configuration", entry->name);
    add_text(cells, "metric", metric->name);
    add_text(cells, "unit", metric->unit);
    add_number(cells, "n", found ? (double)summary.n : NAN);
    add_number(cells, "median", summary.median);
    add_number(cells, "low", summary.low);
    add_number(cells, "high", summary.high);
    add_number(cells, "min", summary.min);
    add_number(cells, "max", summary.max);
    add_number(cells, "mean", summary.mean);
    add_number(cells, "stddev", summary.stddev);
    add_text(cells, "reference", leads ? entry->reference : NULL);
    add_number(cells, "speedup", speedup.value);
    add_number(cells, "speedup_low", speedup.low);
    add_number(cells, "speedup_high", speedup.high);
    add_number(cells, "efficiency", efficiency.value);
    add_number(cells, "efficiency_low", efficiency.low);
    add_number(cells, "efficiency_high", efficiency.high);
    add_text(cells, "state", configuration_state_names[entry->status.state]);
    add_text(cells, "scope", interval_scope_names[entry->scope]);
    add_words(cells, "warnings", export_warning_codes(&cells->arena, sheet, entry->warnings));
    add_number(cells, "failed_runs", entry->status.runs.failed);
    add_point(cells, &sheet->points, position);
    add_parameters(cells, &sheet->points, position);
    if (sheet->heading.goal != GOAL_BEST)
        return;
    /* With dots, which no parameter's name has. */
    add_text(cells, "race.name", entry->race_name);
    add_number(cells, "race.rank", entry->rank ? (double)entry->rank : NAN);
    add_text(cells, "race.standing", race_standing_names[entry->race]);
}

/* ---- Cells for people ---- */

enum figure_kind { AS_QUANTITY, AS_FACTOR, AS_PERCENTAGE };

static char *readable(double value, enum figure_kind kind, const char *unit)
{
    if (kind != AS_QUANTITY)
        return kind == AS_FACTOR ? xformat("%.2f", value) : xformat("%.1f%%", value * 100);
    if (string_equals(unit, "s") && value >= 1) /* "3m 20s" would hide the interval */
        return xformat("%.*f s", value < 100 ? 3 : 1, value);
    return rough_quantity(value, unit);
}

static void add_figure(struct cells *cells, const char *title, struct estimate figure,
                       enum figure_kind kind, const char *unit)
{
    AUTO_FREE char *value = readable(figure.value, kind, unit);
    AUTO_FREE char *low = readable(figure.low, kind, unit);
    AUTO_FREE char *high = readable(figure.high, kind, unit);
    AUTO_FREE char *all =
        figure.low < figure.high ? xformat("%s (%s to %s)", value, low, high) : NULL;
    add_text(cells, title, isnan(figure.value) ? "" : all ? all : value);
}

/* "7", or "2 (3 failed; given up)". */
static void add_runs(struct cells *cells, struct configuration_status status, int n)
{
    bool given_up = status.state == CONFIGURATION_FAILED;
    AUTO_TEXT struct text text = {0};
    text_printf(&text, "%d", n);
    if (status.runs.failed)
        text_printf(&text, " (%d failed%s)", status.runs.failed, given_up ? "; given up" : "");
    else if (given_up)
        text_append(&text, " (given up)");
    add_text(cells, "Runs", text.data);
}

static void readable_cells(const struct export_sheet *sheet, struct cells *cells,
                           const struct configuration_result *entry,
                           const struct metric_traits *metric)
{
    const struct metric_summary *found = summary_in(entry, metric->name);
    struct metric_summary summary = found ? *found : BLANK(metric_summary);
    add_text(cells, "Configuration", entry->name);
    add_runs(cells, entry->status, summary.n);
    add_figure(cells, "Median", (struct estimate){summary.median, summary.low, summary.high},
               AS_QUANTITY, metric->unit);
    if (sheet->heading.goal == GOAL_BEST) {
        add_number(cells, "Rank", entry->rank ? (double)entry->rank : NAN);
        add_text(cells, "Race",
                 arena_format(&cells->arena, "%s%s%s", entry->race_name ? entry->race_name : "",
                              entry->race_name ? ": " : "",
                              entry->race ? race_standing_names[entry->race] : ""));
    } else if (string_equals(metric->name, sheet->heading.primary)) {
        add_figure(cells, "Speed-up", entry->speedup, AS_FACTOR, NULL);
        add_figure(cells, "Efficiency", entry->efficiency, AS_PERCENTAGE, NULL);
    }
    add_words(cells, "Warnings", export_warning_codes(&cells->arena, sheet, entry->warnings));
}

/* ---- Tables ---- */

void table_write_summary(const struct export_sheet *sheet, struct text *out, size_t position,
                         const struct configuration_result *entry)
{
    struct configuration_result row = entry ? *entry : BLANK(configuration_result);
    bool csv = sheet->format == EXPORT_CSV;
    AUTO_TABLE TABLE_OF(summary_table, struct named_summary) summaries = {0};
    FOR_EACH (summary, row.metrics)
        *TABLE_PUT(&summaries, summary->name) = *summary;
    FOR_EACH (metric, sheet->heading.metrics) {
        struct named_summary *own = TABLE_GET(summaries, metric->name);
        bool leads =
            string_equals(metric->name, csv && entry ? sheet->metric : leading_metric(sheet));
        if (!leads && !(csv && wants(sheet, metric) && own && own->summary))
            continue;
        row.metrics = (struct named_summary_list){own, .count = own != NULL};
        struct cells cells = {.titles = !entry};
        if (csv)
            summary_cells(sheet, &cells, position, &row, metric);
        else
            readable_cells(sheet, &cells, &row, metric);
        write_cells(sheet, out, &cells);
    }
}

void table_write_title(const struct export_sheet *sheet, struct text *out)
{
    text_append(out, "**");
    markdown_write_text(out, sheet->heading.campaign.experiment);
    text_printf(out, "**, campaign %lld (%s)", (long long)sheet->heading.campaign.id,
                campaign_state_names[sheet->heading.campaign.state]);
    if (!sheet->of_runs) {
        text_append(out, ": ");
        markdown_write_text(out, leading_metric(sheet));
        text_append(out, ", with 95% intervals");
    }
    text_append(out, "\n\n");
}
