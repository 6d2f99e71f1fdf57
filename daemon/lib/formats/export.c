#include "formats/export_parts.h"

#include <stdlib.h>

struct texts export_warning_codes(struct arena *arena, const struct export_sheet *sheet,
                                  struct warning_list own)
{
    struct texts codes = {0};
    FOR_EACH (warning, own)
        *APPEND(arena, &codes) = warning->code;
    FOR_EACH (warning, sheet->warnings)
        *APPEND(arena, &codes) = warning->code;
    return codes;
}

/* Those that the rows do not hold. */
static struct warning_list warnings_beside_rows(struct arena *arena,
                                                const struct export_sheet *sheet)
{
    struct warning_list all = {.items = arena_new(arena, struct warning)};
    FOR_EACH (warning, sheet->warnings)
        *APPEND(arena, &all) = (struct warning){warning->code, warning->message, null_text};
    for (size_t i = 0; i < sheet->points.count; i++)
        FOR_EACH (warning, sheet->figures[i].figure.warnings)
            *APPEND(arena, &all) =
                (struct warning){warning->code, warning->message, sheet->figures[i].name};
    return all;
}

void export_json(struct text *out, const char *before, char *dump)
{
    text_append(out, before);
    text_append_utf8(out, dump, strlen(dump));
    free(dump);
}

void export_begin(struct export_sheet *sheet, struct text *out)
{
    if (sheet->format == EXPORT_MARKDOWN)
        table_write_title(sheet, out);
    if (sheet->format == EXPORT_JSON) {
        AUTO_ARENA struct arena arena = {0};
        struct export_reply reply = {sheet->heading,
                                     .warnings = warnings_beside_rows(&arena, sheet)};
        export_json(out, "", record_dump(export_reply, &reply));
        text_truncate(out, out->length - strlen("}"));
        text_printf(out, ",\"%s\":[", sheet->of_runs ? "runs" : "configurations");
    } else if (!sheet->of_runs) {
        table_write_summary(sheet, out, 0, NULL);
    } else if (sheet->format != EXPORT_EXTRAP) {
        table_write_run(sheet, out, 0, NULL);
    }
}

void export_run(struct export_sheet *sheet, struct text *out, size_t position,
                const struct run_reply *run)
{
    if (sheet->format == EXPORT_JSON)
        export_json(out, sheet->rows++ ? ",\n" : "\n", record_dump(run_reply, run));
    else if (sheet->format == EXPORT_EXTRAP)
        extrap_write_run(sheet, out, position, run);
    else
        table_write_run(sheet, out, position, run);
}

void export_summary(struct export_sheet *sheet, struct text *out, size_t position,
                    const struct configuration_result *entry)
{
    if (sheet->format == EXPORT_JSON)
        export_json(out, sheet->rows++ ? ",\n" : "\n", record_dump(configuration_result, entry));
    else
        table_write_summary(sheet, out, position, entry);
}

void export_end(const struct export_sheet *sheet, struct text *out)
{
    if (sheet->format == EXPORT_JSON)
        text_append(out, "\n]}\n");
    export_families(sheet, out);
}

void export_comments(const struct export_sheet *sheet, struct text *out)
{
    AUTO_ARENA struct arena arena = {0};
    struct warning_list warnings = warnings_beside_rows(&arena, sheet);
    FOR_EACH (warning, warnings) {
        const char *name = warning->configuration;
        const char *line = arena_format(&arena, "# Warning (%s): %s%s%s", warning->code, name,
                                        *name ? ": " : "", warning->message);
        text_append_visible(out, line, strlen(line));
        text_append_char(out, '\n');
    }
}
