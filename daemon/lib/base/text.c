#include "campaign/text.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static void reserve(struct text *text, size_t more)
{
    size_t needed = text->length + more + 1;
    if (text->data && needed <= text->capacity)
        return;
    text->capacity = needed < 32 ? 64 : needed + text->length;
    text->data = xrealloc(text->data, text->capacity, 1);
}

void text_append_bytes(struct text *text, const char *bytes, size_t length)
{
    reserve(text, length);
    if (length)
        memcpy(text->data + text->length, bytes, length);
    text->length += length;
    text->data[text->length] = '\0';
}

void text_append(struct text *text, const char *string)
{
    text_append_bytes(text, string, strlen(string));
}

void text_append_char(struct text *text, char byte)
{
    text_append_bytes(text, &byte, 1);
}

void text_printf(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *piece = xvformat(format, arguments);
    va_end(arguments);
    text_append(text, piece);
}

/* Length of the well-formed sequence at `bytes` (RFC 3629), or 0. */
static size_t sequence_length(const unsigned char *bytes, size_t available)
{
    unsigned char lead = bytes[0];
    if (lead < 0x80)
        return lead != 0;
    size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
    if (lead < 0xc2 || lead > 0xf4 || length > available)
        return 0;
    unsigned char lowest = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    unsigned char highest = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    if (bytes[1] < lowest || bytes[1] > highest)
        return 0;
    for (size_t i = 2; i < length; i++)
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
    return length;
}

void text_append_utf8(struct text *text, const char *bytes, size_t length)
{
    size_t start = 0;
    for (size_t at = 0; at < length;) {
        size_t step = sequence_length((const unsigned char *)bytes + at, length - at);
        if (step) {
            at += step;
            continue;
        }
        text_append_bytes(text, bytes + start, at - start);
        text_append(text, "\xef\xbf\xbd");
        start = ++at;
    }
    text_append_bytes(text, length ? bytes + start : "", length - start);
}

void text_truncate(struct text *text, size_t length)
{
    if (length < text->length) {
        text->length = length;
        text->data[length] = '\0';
    }
}

const char *text_string(const struct text *text)
{
    return text->data ? text->data : "";
}

char *text_take(struct text *text)
{
    char *data = text->data ? text->data : xcalloc(1, 1);
    *text = (struct text){0};
    return data;
}

void text_free(struct text *text)
{
    free(text->data);
    *text = (struct text){0};
}
