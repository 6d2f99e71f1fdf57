#include "formats/common/encoding.h"

#include "core/definition/document.h"
#include "formats/common/input.h"

#include <iconv.h>
#include <stdint.h>
#include <string.h>

const char *line_after(const char *at)
{
    at = strchrnul(at, '\n');
    return at + (*at == '\n');
}

/* On failure, `converted` holds what came before the fault. */
static bool convert(const char *encoding, const char *bytes, size_t length, struct text *converted)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return false;
    size_t room = 3 * length + 1;
    AUTO_FREE char *buffer = xcalloc(room, 1);
    char *from = (char *)bytes;
    char *to = buffer;
    iconv(converter, &from, &length, &to, &room);
    iconv_close(converter);
    text_append_bytes(converted, buffer, (size_t)(to - buffer));
    return length == 0;
}

/* Without a mark, it shows in the zero halves of the first two characters. */
static const char *utf16_order(const char *bytes, size_t length)
{
    if (length < 4)
        return NULL;
    if (memcmp(bytes, "\xff\xfe", 2) == 0 || (bytes[0] && !bytes[1] && bytes[2] && !bytes[3]))
        return "UTF-16LE";
    if (memcmp(bytes, "\xfe\xff", 2) == 0 || (!bytes[0] && bytes[1] && !bytes[2] && bytes[3]))
        return "UTF-16BE";
    return NULL;
}

static int read_eight_bits(const char *bytes, size_t length, const char *file,
                           json_object *warnings, struct text *text, struct error *err)
{
    text_append_utf8(text, bytes, length);
    if (text->length == length)
        return 0;
    size_t first = 0;
    while (first < length && bytes[first] == text->data[first])
        first++;
    size_t beyond_ascii = 0;
    for (size_t i = 0; i < length; i++)
        beyond_ascii += (unsigned char)bytes[i] >= 0x80;
    /* Each byte that is not UTF-8 has become three. */
    bool mixed = text->length != length + 2 * beyond_ascii;
    int line = line_number(bytes, bytes + first);
    text_truncate(text, 0);
    if (mixed || !convert("CP1252", bytes, length, text))
        return error_set(err, ERROR_INVALID,
                         "%s:%d: this line is not UTF-8, and the file is not Latin-1 either; save "
                         "it as UTF-8",
                         file, line);
    warning_add(warnings, "encoding", "%s:%d: the file is not UTF-8, so it is read as Latin-1",
                file, line);
    return 0;
}

int encoding_decode(const char *bytes, size_t length, const char *file, json_object *warnings,
                    struct text *decoded, struct error *err)
{
    AUTO_TEXT struct text text = {0};
    const char *order = utf16_order(bytes, length);
    if (order && !convert(order, bytes, length, &text))
        return error_set(err, ERROR_INVALID,
                         "%s:%d: its UTF-16 is cut short or damaged; save it as UTF-8", file,
                         line_number(text_string(&text), text_string(&text) + text.length));
    const char *start = order ? text_string(&text) : bytes;
    const char *nul = memchr(start, '\0', order ? text.length : length);
    if (nul)
        return error_set(err, ERROR_INVALID,
                         "%s:%d: the file is of no known format, as it has a NUL byte; %s", file,
                         line_number(start, nul), IMPORT_FORMATS);
    if (!order && read_eight_bits(bytes, length, file, warnings, &text, err) < 0)
        return -1;

    const char *at = text_string(&text);
    at += string_starts(at, "\xef\xbb\xbf") ? 3 : 0;
    text_append(decoded, "");
    for (; *at; at++)
        if (at[0] != '\r' || at[1] != '\n')
            text_append_bytes(decoded, *at == '\r' ? "\n" : at, 1);
    return 0;
}

void encoding_drop_fence(struct text *text)
{
    const char *opening =
        string_starts(text->data, "```") ? text->data : strstr(text->data, "\n```");
    const char *closing = opening ? strstr(opening + 1, "\n```") : NULL;
    if (closing && !closing[strspn(closing, "` \t\n")])
        text_truncate(text, (size_t)(closing + 1 - text->data));
}
