/* visible.c - the functions of text.h that spell out what a terminal would obey. */
#include "campaign/text.h"

size_t utf8_decode(const char *bytes, uint32_t *character)
{
    unsigned char lead = (unsigned char)*bytes;
    size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : lead >= 0xc0 ? 2 : 1;
    *character = length == 1 ? lead : lead & (0x7fU >> length);
    for (size_t i = 1; i < length; i++)
        *character = *character << 6 | ((unsigned char)bytes[i] & 0x3f);
    return length;
}

static bool reorders_text(uint32_t character)
{
    return (character >= 0x202a && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

static void append_character(struct text *text, uint32_t character, const char *bytes,
                             size_t length)
{
    if (character == '\n' || character == '\t' || character == '\r')
        text_append(text, character == '\n' ? "\\n" : character == '\t' ? "\\t" : "\\r");
    else if (character < 0x20 || character == 0x7f)
        text_printf(text, "\\x%02x", character);
    else if ((character >= 0x80 && character < 0xa0) || reorders_text(character))
        text_printf(text, "\\u%04x", character);
    else
        text_append_bytes(text, bytes, length);
}

static void append_safely(struct text *text, const char *bytes, size_t length, bool keep_layout)
{
    AUTO_TEXT struct text valid = {0};
    text_append_utf8(&valid, bytes, length);
    for (const char *at = text_string(&valid); *at;) {
        uint32_t character = 0;
        size_t step = utf8_decode(at, &character);
        if (keep_layout && (character == '\n' || character == '\t'))
            text_append_char(text, *at);
        else if (!keep_layout || !string_starts(at, "\r\n"))
            append_character(text, character, at, step);
        at += step;
    }
}

void text_append_visible(struct text *text, const char *bytes, size_t length)
{
    append_safely(text, bytes, length, false);
}

void text_append_visible_block(struct text *text, const char *bytes, size_t length)
{
    append_safely(text, bytes, length, true);
}
