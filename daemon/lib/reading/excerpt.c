#include "reading/excerpt.h"

#include <stdbool.h>
#include <string.h>
#include <unistd.h>

enum { ESCAPE = 0x1b, NOTHING = -1 };

/* Takes one byte of an escape sequence, as ECMA-48 has them, and returns what is left to see. */
static int pass_escape(struct plain_text *text, unsigned char byte)
{
    __typeof__(text->place) place = text->place;
    text->place = byte == ESCAPE ? AFTER_ESCAPE : OUTSIDE_ESCAPE;
    if (byte == ESCAPE || (place == IN_TITLE && byte == '\a'))
        return NOTHING;
    /* A stray escape must not swallow the lines that follow it. */
    if (byte < ' ')
        return byte;
    if (place == IN_TITLE || (place == AFTER_ESCAPE && byte == ']'))
        text->place = IN_TITLE;
    else if (place == IN_CONTROL ? byte < '@' : place == AFTER_ESCAPE && byte == '[')
        text->place = IN_CONTROL;
    else if (byte < '0')
        text->place = IN_CHARSET;
    /* Digits on both sides of a move are two numbers. */
    else if (place == IN_CONTROL && byte >= 'A' && byte <= 'H')
        return ' ';
    return NOTHING;
}

static size_t strip_escapes(struct plain_text *text, char *bytes, size_t length)
{
    const char *first = text->place ? bytes : memchr(bytes, ESCAPE, length);
    size_t kept = first ? (size_t)(first - bytes) : length;
    for (size_t i = kept; i < length; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        int seen = text->place || byte == ESCAPE ? pass_escape(text, byte) : byte;
        if (seen != NOTHING)
            bytes[kept++] = (char)seen;
    }
    return kept;
}

ssize_t plain_text_read(struct plain_text *text, char *bytes, size_t room, struct error *err)
{
    static const char mark[] = "\xef\xbb\xbf";
    struct excerpt *excerpt = &text->excerpt;
    size_t filled = 0;
    while (filled < room && text->consumed < excerpt->length) {
        size_t left = (size_t)(excerpt->length - text->consumed);
        ssize_t count =
            pread(excerpt->fd, bytes + filled, left < room - filled ? left : room - filled,
                  excerpt->offset + text->consumed);
        if (count < 0)
            return error_errno(err, "cannot read the output");
        if (count == 0)
            break;
        bool is_marked = !text->consumed && (size_t)count >= strlen(mark) &&
                         memcmp(bytes, mark, strlen(mark)) == 0;
        text->consumed += is_marked ? (int64_t)strlen(mark) : count;
        if (!is_marked)
            filled += strip_escapes(text, bytes + filled, (size_t)count);
    }
    return (ssize_t)filled;
}
