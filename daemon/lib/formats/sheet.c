/* sheet.c - write rows as CSV or Markdown: see export.h. Whatever a cell holds stays text. */
#include "formats/export.h"

#include "campaign/units.h"

#include <ctype.h>
#include <string.h>

static bool looks_like_formula(const char *cell)
{
    double number = 0;
    char first = cell[strspn(cell, " \t\n")];
    return first && strchr("=+-@", first) && !parse_real(cell, &number);
}

static void csv_write_cell(struct text *out, const char *raw, bool guard)
{
    AUTO_TEXT struct text visible = {0};
    text_append_visible_block(&visible, raw, strlen(raw));
    const char *cell = text_string(&visible);
    /* In some locales a semicolon or a tab ends a cell. */
    const char *quote = strpbrk(cell, "\",;\t\n") ? "\"" : "";
    text_append(out, quote);
    if (guard && looks_like_formula(cell))
        text_append_char(out, '\'');
    for (; *cell; cell++) {
        if (*cell == '"')
            text_append_char(out, '"');
        text_append_char(out, *cell);
    }
    text_append(out, quote);
}

void csv_write_row(struct text *out, const struct strings *cells, bool guard)
{
    for (size_t i = 0; i < cells->count; i++) {
        csv_write_cell(out, cells->items[i], guard);
        text_append_char(out, i + 1 < cells->count ? ',' : '\n');
    }
}

void markdown_write_text(struct text *out, const char *text)
{
    AUTO_TEXT struct text visible = {0};
    text_append_visible(&visible, text, strlen(text));
    const char *start = text_string(&visible);
    for (const char *at = start; *at; at++) {
        bool within_word =
            at > start && isalnum((unsigned char)at[-1]) && isalnum((unsigned char)at[1]);
        if (strchr("\\`*[]<>|&~$#", *at) || (*at == '_' && !within_word))
            text_append_char(out, '\\');
        text_append_char(out, *at);
    }
}

void markdown_write_row(struct text *out, const struct strings *cells)
{
    for (size_t i = 0; i < cells->count; i++) {
        text_append(out, "| ");
        markdown_write_text(out, cells->items[i]);
        text_append_char(out, ' ');
    }
    text_append(out, "|\n");
}

void markdown_write_header(struct text *out, const struct strings *cells)
{
    markdown_write_row(out, cells);
    for (size_t i = 0; i < cells->count; i++)
        text_append(out, "|---");
    text_append(out, "|\n");
}
