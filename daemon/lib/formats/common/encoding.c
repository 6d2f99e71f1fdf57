#include "formats/common/encoding.h"

#include "core/definition/document.h"
#include "formats/common/input.h"

#include <ctype.h>
#include <iconv.h>
#include <magic.h>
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

/* As iconv knows it, or a word such as "binary". Fewer than two bytes are that to libmagic. */
static char *charset_of(const char *bytes, size_t length)
{
    magic_t magic = magic_open(MAGIC_MIME_ENCODING | MAGIC_NO_CHECK_SOFT | MAGIC_NO_CHECK_CDF);
    magic_load(magic, "/dev/null");
#ifdef MAGIC_PARAM_ENCODING_MAX
    /* Since release 5.40 it otherwise looks at only the first 64 KiB. */
    magic_setparam(magic, MAGIC_PARAM_ENCODING_MAX, &length);
#endif
    const char *name = length > 1 ? magic_buffer(magic, bytes, length) : "us-ascii";
    char *copy = xstrdup(name ? name : "binary");
    magic_close(magic);
    return copy;
}

/* Warns of Latin-1, or says where and why the bytes could not be converted. */
static int report(const char *bytes, size_t length, bool converted, const char *file,
                  json_object *warnings, struct error *err)
{
    AUTO_TEXT struct text valid = {0};
    text_append_utf8(&valid, bytes, length);
    size_t at = 0;
    while (at < length && bytes[at] == valid.data[at] &&
           (converted || !iscntrl((unsigned char)bytes[at]) || isspace((unsigned char)bytes[at])))
        at++;
    int line = line_number(bytes, bytes + at);
    if (at == length || (unsigned char)bytes[at] < 0x80)
        return error_set(err, ERROR_INVALID,
                         "%s:%d: the file is of no known format, as it has a NUL or a control "
                         "character; if it is text, save it as UTF-8; %s",
                         file, line, IMPORT_FORMATS);
    size_t beyond_ascii = 0;
    for (size_t i = 0; i < length; i++)
        beyond_ascii += (unsigned char)bytes[i] >= 0x80;
    /* Each byte that is not UTF-8 has become three. Any other would be misread as Latin-1. */
    if (!converted || valid.length != length + 2 * beyond_ascii)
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
    AUTO_FREE char *charset = charset_of(bytes, length);
    bool converted = convert(charset, bytes, length, &text);
    if (!converted && string_starts(charset, "utf-16"))
        return error_set(err, ERROR_INVALID,
                         "%s:%d: its UTF-16 is cut short or damaged; save it as UTF-8", file,
                         line_number(text_string(&text), text_string(&text) + text.length));
    if ((!converted || string_equals(charset, "iso-8859-1")) &&
        report(bytes, length, converted, file, warnings, err) < 0)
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
