/* page.c - collects safe, styled text for a stream, and finds out what that stream can show. */
#include "display/page.h"

#include "display/glyphs.h"

#include <langinfo.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    READABLE_COLUMNS = 100,
    USUAL_COLUMNS = 80, /* for a terminal that does not know its size */
    USUAL_ROWS = 24,
};

static const char *const colours[] = {
    [STYLE_STRONG] = "1", [STYLE_FAINT] = "2", [STYLE_GOOD] = "32",
    [STYLE_BUSY] = "36",  [STYLE_WARN] = "33", [STYLE_BAD] = "31",
};

struct page page_for(FILE *stream)
{
    struct page page = {.stream = stream, .terminal = isatty(fileno(stream))};
    if (!page.terminal)
        return page;
    const char *no_colour = getenv("NO_COLOR");
    struct winsize size = {0};
    ioctl(fileno(stream), TIOCGWINSZ, &size);
    page.columns = size.ws_col ? size.ws_col : USUAL_COLUMNS;
    page.rows = size.ws_row ? size.ws_row : USUAL_ROWS;
    page.redraws = !string_equals(getenv("TERM"), "dumb");
    page.colour = page.redraws && !(no_colour && *no_colour);
    page.unicode = string_equals(nl_langinfo(CODESET), "UTF-8");
    return page;
}

void page_flush(struct page *page)
{
    fwrite(text_string(&page->text), 1, page->text.length, page->stream);
    fflush(page->stream);
    text_truncate(&page->text, 0);
}

void page_free(struct page *page)
{
    text_free(&page->text);
}

size_t page_room(const struct page *page)
{
    return page->columns ? page->columns : READABLE_COLUMNS;
}

static void add_safe(struct page *page, enum style style, const char *safe, size_t length)
{
    bool coloured = page->colour && style != STYLE_PLAIN && length;
    if (coloured)
        text_printf(&page->text, "\033[%sm", colours[style]);
    text_append_bytes(&page->text, safe, length);
    if (coloured)
        text_append(&page->text, "\033[0m");
}

__attribute__((format(printf, 1, 0))) static char *format_safely(const char *format,
                                                                 va_list arguments)
{
    AUTO_FREE char *raw = xvformat(format, arguments);
    struct text safe = {0};
    text_append_visible(&safe, raw, strlen(raw));
    return text_take(&safe);
}

void page_add(struct page *page, enum style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *safe = format_safely(format, arguments);
    va_end(arguments);
    add_safe(page, style, safe, strlen(safe));
}

void page_end_line(struct page *page)
{
    text_append_char(&page->text, '\n');
}

void page_line(struct page *page, enum style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *safe = format_safely(format, arguments);
    va_end(arguments);
    add_safe(page, style, safe, strlen(safe));
    page_end_line(page);
}

static size_t room_on_line(const struct page *page)
{
    const char *text = text_string(&page->text);
    const char *newline = strrchr(text, '\n');
    const char *line = newline ? newline + 1 : text;
    size_t used = glyphs_width(line, strlen(line));
    size_t limit = page->columns < READABLE_COLUMNS ? page->columns : READABLE_COLUMNS;
    return limit > used ? limit - used : 0;
}

/* The length of the whole words that fit, and of one at least. */
static size_t words_fitting(const char *safe, size_t columns)
{
    size_t fitting = glyphs_fitting(safe, strlen(safe), columns);
    if (!safe[fitting])
        return fitting;
    const char *space = memrchr(safe, ' ', fitting + 1);
    return space ? (size_t)(space - safe) : strcspn(safe, " ");
}

void page_prose(struct page *page, enum style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *safe = format_safely(format, arguments);
    va_end(arguments);
    for (const char *rest = safe;; text_append(&page->text, "  ")) {
        size_t length = page->columns ? words_fitting(rest, room_on_line(page)) : strlen(rest);
        add_safe(page, style, rest, length);
        page_end_line(page);
        rest += length + strspn(rest + length, " ");
        if (!*rest)
            return;
    }
}

void page_block(struct page *page, const char *margin, const char *lines)
{
    AUTO_TEXT struct text safe = {0};
    text_append_visible_block(&safe, lines, strlen(lines));
    for (const char *line = text_string(&safe); *line;) {
        size_t length = strcspn(line, "\n");
        text_append(&page->text, margin);
        text_append_bytes(&page->text, line, length);
        page_end_line(page);
        line += length + (line[length] == '\n');
    }
}

void page_gap(struct page *page)
{
    size_t length = page->text.length;
    if (length >= 2 && !string_equals(page->text.data + length - 2, "\n\n"))
        page_end_line(page);
}
