#include "formats/export.h"

#include "campaign/units.h"
#include "core/results/phrases.h"
#include "formats/sheet.h"

#include <math.h>
#include <string.h>

static const char *main_metric(const struct export_sheet *sheet)
{
    return sheet->metric ? sheet->metric : field_text(sheet->heading, "primary");
}

static const char *unit_of(const struct export_sheet *sheet, const char *metric)
{
    return field_text(field(field(sheet->heading, "metrics"), metric), "unit");
}

static bool wants(const struct export_sheet *sheet, const char *metric)
{
    return !sheet->metric || string_equals(sheet->metric, metric);
}

/* ---- Warnings ---- */

static void add_codes(json_object *codes, json_object *warnings)
{
    for (size_t i = 0; i < list_length(warnings); i++)
        list_add(codes, json_object_get(field(list_item(warnings, i), "code")));
}

/* Of a configuration's warnings, and then of the campaign's. */
static json_object *codes_of(const struct export_sheet *sheet, json_object *configuration)
{
    json_object *codes = json_object_new_array();
    add_codes(codes, field(configuration, "warnings"));
    add_codes(codes, sheet->warnings);
    return codes;
}

static void add_warnings(json_object *all, json_object *warnings, const char *configuration)
{
    for (size_t i = 0; i < list_length(warnings); i++) {
        json_object *warning = list_item(warnings, i);
        put_text(
            warning_add(all, field_text(warning, "code"), "%s", field_text(warning, "message")),
            "configuration", configuration);
    }
}

/* Those that the rows do not hold. */
static json_object *warnings_beside_rows(const struct export_sheet *sheet)
{
    json_object *all = json_object_new_array();
    add_warnings(all, sheet->warnings, NULL);
    for (size_t i = 0; i < list_length(sheet->caveats); i++) {
        json_object *caveats = list_item(sheet->caveats, i);
        add_warnings(all, field(caveats, "warnings"), field_text(caveats, "name"));
    }
    return all;
}

/* ---- Cells: one function gives a table's titles or a row's values, so that they agree ---- */

struct cells {
    bool titles;
    struct strings list;
};

static void add_text(struct cells *cells, const char *title, const char *text)
{
    strings_add(&cells->list, cells->titles ? title : text ? text : "");
}

static void add_value(struct cells *cells, const char *title, json_object *value)
{
    AUTO_TEXT struct text words = {0};
    for (size_t i = 0; i < list_length(value); i++) {
        const char *word = json_object_get_string(list_item(value, i));
        text_printf(&words, "%s%s", i ? " " : "", word ? word : "");
    }
    add_text(cells, title, is_list(value) ? words.data : json_object_get_string(value));
}

static void add_fields(struct cells *cells, json_object *object, const char *const *keys)
{
    for (; *keys; keys++)
        add_value(cells, *keys, field(object, *keys));
}

/* The user's names come last, so that it is they that give way to a title that is taken. */
static void add_named(struct cells *cells, const char *kind, const char *name, const char *text)
{
    bool taken = cells->titles && strings_contain(&cells->list, name);
    AUTO_FREE char *title = taken ? xformat("%s.%s", kind, name) : NULL;
    add_text(cells, title ? title : name, text);
}

static void add_point(struct cells *cells, const struct points *points, size_t position)
{
    for (size_t i = 0; i < points->column_count; i++)
        add_named(cells, "parameter", points->columns[i].name, points->columns[i].values[position]);
}

static void add_estimate(struct cells *cells, const char *title, json_object *estimate)
{
    AUTO_FREE char *low = cells->titles ? xformat("%s_low", title) : NULL;
    AUTO_FREE char *high = cells->titles ? xformat("%s_high", title) : NULL;
    add_value(cells, title, field(estimate, "value"));
    add_value(cells, low, field(estimate, "low"));
    add_value(cells, high, field(estimate, "high"));
}

static void run_cells(const struct export_sheet *sheet, struct cells *cells, size_t position,
                      json_object *run)
{
    add_value(cells, "run", field(run, "id"));
    add_fields(cells, run,
               (const char *const[]){"configuration", "kind", "repetition", "attempt", "outcome",
                                     "excluded", "job", "started", "error", NULL});
    add_value(cells, "hosts", field(run, "nodes"));
    AUTO_JSON json_object *codes = codes_of(sheet, list_item(sheet->caveats, position));
    add_value(cells, "configuration_warnings", codes);
    add_point(cells, &sheet->points, position);
    json_object_object_foreach (field(sheet->heading, "metrics"), name, traits) {
        (void)traits;
        if (wants(sheet, name))
            add_named(cells, "metric", name,
                      json_object_get_string(field(field(run, "metrics"), name)));
    }
}

static void summary_cells(const struct export_sheet *sheet, struct cells *cells, size_t position,
                          json_object *entry, const char *metric)
{
    json_object *scaling =
        string_equals(metric, field_text(sheet->heading, "primary")) ? entry : NULL;
    add_value(cells, "configuration", field(entry, "name"));
    add_text(cells, "metric", metric);
    add_text(cells, "unit", unit_of(sheet, metric));
    add_fields(
        cells, field(field(entry, "metrics"), metric),
        (const char *const[]){"n", "median", "low", "high", "min", "max", "mean", "stddev", NULL});
    add_value(cells, "reference", field(scaling, "reference"));
    add_estimate(cells, "speedup", field(scaling, "speedup"));
    add_estimate(cells, "efficiency", field(scaling, "efficiency"));
    add_fields(cells, entry, (const char *const[]){"state", "scope", NULL});
    AUTO_JSON json_object *codes = codes_of(sheet, entry);
    add_value(cells, "warnings", codes);
    add_value(cells, "failed_runs", field(field(entry, "runs"), "failed"));
    add_point(cells, &sheet->points, position);
}

/* ---- Cells for people ---- */

static void append_figure(struct text *text, double value, const char *kind, const char *unit)
{
    if (string_equals(kind, "speedup"))
        text_printf(text, "%.2f", value);
    else if (string_equals(kind, "efficiency"))
        text_printf(text, "%.1f%%", value * 100);
    else if (string_equals(unit, "s") && value >= 1) /* "3m 20s" would hide the interval */
        text_printf(text, "%.*f s", value < 100 ? 3 : 1, value);
    else
        phrase_quantity(text, value, unit);
}

static void add_figure(struct cells *cells, const char *title, json_object *object,
                       const char *kind, const char *unit)
{
    double value = field_number(object, string_equals(kind, "median") ? kind : "value");
    double low = field_number(object, "low");
    double high = field_number(object, "high");
    AUTO_TEXT struct text text = {0};
    if (!isnan(value))
        append_figure(&text, value, kind, unit);
    if (low < high) {
        text_append(&text, " (");
        append_figure(&text, low, kind, unit);
        text_append(&text, " to ");
        append_figure(&text, high, kind, unit);
        text_append(&text, ")");
    }
    add_text(cells, title, text.data);
}

/* "7", or "2 (3 failed; given up)". */
static void add_runs(struct cells *cells, json_object *entry, json_object *summary)
{
    long long failed = field_int(field(entry, "runs"), "failed", 0);
    bool given_up = string_equals(field_text(entry, "state"), "failed");
    AUTO_TEXT struct text text = {0};
    text_printf(&text, "%lld", (long long)field_int(summary, "n", 0));
    if (failed)
        text_printf(&text, " (%lld failed%s)", failed, given_up ? "; given up" : "");
    else if (given_up)
        text_append(&text, " (given up)");
    add_text(cells, "Runs", text.data);
}

static void readable_cells(const struct export_sheet *sheet, struct cells *cells,
                           json_object *entry)
{
    const char *metric = main_metric(sheet);
    json_object *summary = field(field(entry, "metrics"), metric);
    add_value(cells, "Configuration", field(entry, "name"));
    add_runs(cells, entry, summary);
    add_figure(cells, "Median", summary, "median", unit_of(sheet, metric));
    if (string_equals(metric, field_text(sheet->heading, "primary"))) {
        add_figure(cells, "Speed-up", field(entry, "speedup"), "speedup", NULL);
        add_figure(cells, "Efficiency", field(entry, "efficiency"), "efficiency", NULL);
    }
    AUTO_JSON json_object *codes = codes_of(sheet, entry);
    add_value(cells, "Warnings", codes);
}

/* ---- Formats ---- */

/* Without a row, the titles. */
static void write_cells(const struct export_sheet *sheet, struct text *out, size_t position,
                        json_object *row, const char *metric)
{
    struct cells cells = {.titles = !row};
    if (sheet->of_runs)
        run_cells(sheet, &cells, position, row);
    else if (sheet->format == EXPORT_CSV)
        summary_cells(sheet, &cells, position, row, metric);
    else
        readable_cells(sheet, &cells, row);
    if (sheet->format == EXPORT_CSV)
        csv_write_row(out, &cells.list);
    else if (row)
        markdown_write_row(out, &cells.list);
    else
        markdown_write_header(out, &cells.list);
    strings_free(&cells.list);
}

static void write_json(struct text *out, json_object *value)
{
    const char *dump = json_dump(value);
    text_append_utf8(out, dump, strlen(dump));
}

/* Extra-P reads only the keys that it knows, and every line must be a sample. So what has no sample
 * can only be named in another's line. */
static void add_extrap_caveats(const struct export_sheet *sheet, json_object *line, size_t position)
{
    json_object *caveats = list_item(sheet->caveats, position);
    put_int(line, "failed_runs", field_int(caveats, "failed", 0));
    put(line, "warnings", codes_of(sheet, caveats));
    if (sheet->has_sample)
        return;
    json_object *names = put(line, "given_up", json_object_new_array());
    for (size_t i = 0; i < list_length(sheet->caveats); i++)
        if (field_bool(list_item(sheet->caveats, i), "given_up"))
            list_add(names, json_object_get(field(list_item(sheet->caveats, i), "name")));
}

static void write_extrap_line(struct export_sheet *sheet, struct text *out, size_t position,
                              json_object *run)
{
    json_object *value = field(field(run, "metrics"), main_metric(sheet));
    if (!value || field_bool(run, "excluded") || !string_equals(field_text(run, "kind"), "timed") ||
        !string_equals(field_text(run, "outcome"), "ok"))
        return;
    AUTO_JSON json_object *line = json_object_new_object();
    json_object *coordinates = put(line, "params", json_object_new_object());
    AUTO_TEXT struct text callpath = {0};
    text_append(&callpath, field_text(sheet->heading, "experiment"));
    for (size_t i = 0; i < sheet->points.column_count; i++) {
        const struct point_column *column = &sheet->points.columns[i];
        const char *text = column->values[position];
        double number = 0;
        if (!column->tells_apart || !text)
            continue;
        if (column->is_numeric && parse_real(text, &number))
            put_number(coordinates, column->name, number);
        else
            text_printf(&callpath, " %s=%s", column->name, text);
    }
    put_text(line, "callpath", callpath.data);
    put_text(line, "metric", main_metric(sheet));
    put(line, "value", json_object_get(value));
    add_extrap_caveats(sheet, line, position);
    sheet->has_sample = true;
    write_json(out, line);
    text_append_char(out, '\n');
}

static void write_title(const struct export_sheet *sheet, struct text *out)
{
    text_append(out, "**");
    markdown_write_text(out, field_text(sheet->heading, "experiment"));
    text_printf(out, "**, campaign %lld (%s)", (long long)field_int(sheet->heading, "id", 0),
                field_text(sheet->heading, "state"));
    if (!sheet->of_runs) {
        text_append(out, ": ");
        markdown_write_text(out, main_metric(sheet));
        text_append(out, ", with 95% intervals");
    }
    text_append(out, "\n\n");
}

int export_check(struct export_sheet *sheet, struct error *err)
{
    if (sheet->format == EXPORT_EXTRAP && !points_choose_axes(&sheet->points))
        return error_set(err, ERROR_CONFLICT,
                         "Extra-P needs a parameter that takes several numbers, and this campaign "
                         "has none; use csv or json");
    return 0;
}

void export_begin(struct export_sheet *sheet, struct text *out)
{
    if (sheet->format == EXPORT_MARKDOWN)
        write_title(sheet, out);
    if (sheet->format == EXPORT_JSON) {
        put(sheet->heading, "warnings", warnings_beside_rows(sheet));
        write_json(out, sheet->heading);
        text_truncate(out, out->length - strlen("}"));
        text_printf(out, ",\"%s\":[", sheet->of_runs ? "runs" : "configurations");
    } else if (sheet->format != EXPORT_EXTRAP) {
        write_cells(sheet, out, 0, NULL, main_metric(sheet));
    }
}

void export_row(struct export_sheet *sheet, struct text *out, size_t position, json_object *row)
{
    if (sheet->format == EXPORT_JSON) {
        text_append(out, sheet->rows ? ",\n" : "\n");
        write_json(out, row);
    } else if (sheet->format == EXPORT_EXTRAP) {
        write_extrap_line(sheet, out, position, row);
    } else if (sheet->of_runs || sheet->format == EXPORT_MARKDOWN) {
        write_cells(sheet, out, position, row, NULL);
    } else {
        json_object_object_foreach (field(row, "metrics"), name, summary)
            if (wants(sheet, name) && (summary || string_equals(name, main_metric(sheet))))
                write_cells(sheet, out, position, row, name);
    }
    sheet->rows++;
}

void export_end(const struct export_sheet *sheet, struct text *out)
{
    if (sheet->format == EXPORT_JSON)
        text_append(out, "\n]}\n");
}

void export_comments(const struct export_sheet *sheet, struct text *out)
{
    AUTO_JSON json_object *warnings = warnings_beside_rows(sheet);
    for (size_t i = 0; i < list_length(warnings); i++) {
        json_object *warning = list_item(warnings, i);
        const char *name = field_text(warning, "configuration");
        AUTO_FREE char *line =
            xformat("# Warning (%s): %s%s%s", field_text(warning, "code"), name ? name : "",
                    name ? ": " : "", field_text(warning, "message"));
        text_append_visible(out, line, strlen(line));
        text_append_char(out, '\n');
    }
}
