/* live.c - redraws without a mode to restore, so a killed client leaves the terminal usable.
 * No line wraps and no frame scrolls, or moving up would miss its start. */
#include "display/live.h"

#include "display/glyphs.h"

#include <unistd.h>

/* A job in the background would draw over what the user is typing. */
static bool in_background(FILE *stream)
{
    pid_t foreground = tcgetpgrp(fileno(stream));
    return foreground > 0 && foreground != getpgrp();
}

static size_t crop(const struct page *frame, struct text *cropped)
{
    size_t lines = 0;
    for (const char *line = text_string(&frame->text); *line; lines++) {
        if (lines && lines + 1 >= frame->rows)
            break;
        size_t length = strcspn(line, "\n");
        size_t fitting = glyphs_fitting(line, length, frame->columns - 1);
        text_append_bytes(cropped, line, fitting);
        text_append(cropped, fitting < length && frame->colour ? "\033[0m\033[K\n" : "\033[K\n");
        line += length + (line[length] == '\n');
    }
    return lines;
}

static void overwrite(const struct live *live, FILE *stream, const char *lines)
{
    if (live->lines)
        fprintf(stream, "\r\033[%zuA%s\033[J", live->lines, lines);
    else
        fputs(lines, stream);
    fflush(stream);
}

void live_draw(struct live *live, const struct page *frame)
{
    struct live next = {0};
    if (!in_background(frame->stream)) {
        next.lines = crop(frame, &next.shown);
        if (!string_equals(next.shown.data, live->shown.data))
            overwrite(live, frame->stream, text_string(&next.shown));
    }
    text_free(&live->shown);
    *live = next;
}

void live_clear(struct live *live, FILE *stream)
{
    if (!in_background(stream))
        overwrite(live, stream, "");
    text_free(&live->shown);
    live->lines = 0;
}
