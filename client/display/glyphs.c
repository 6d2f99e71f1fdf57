/* glyphs.c - measures text, and draws bars. Names are UTF-8 whatever the user's locale. */
#include "display/glyphs.h"

#include <locale.h>
#include <math.h>
#include <wchar.h>

static size_t character_width(uint32_t character)
{
    static locale_t utf8;
    if (character < 0x80)
        return 1;
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t before = uselocale(utf8);
    int width = wcwidth((wchar_t)character);
    uselocale(before);
    return width < 0 ? 1 : (size_t)width;
}

/* Returns the length of the character or colour at `at`, and adds its width to `width`. */
static size_t advance(const char *at, size_t *width)
{
    if (*at == '\033')
        return strcspn(at, "m") + 1;
    uint32_t character = 0;
    size_t length = utf8_decode(at, &character);
    *width += character_width(character);
    return length;
}

size_t glyphs_width(const char *line, size_t length)
{
    size_t width = 0;
    for (size_t at = 0; at < length;)
        at += advance(line + at, &width);
    return width;
}

size_t glyphs_fitting(const char *line, size_t length, size_t columns)
{
    size_t width = 0;
    for (size_t at = 0; at < length;) {
        size_t step = advance(line + at, &width);
        if (width > columns)
            return at;
        at += step;
    }
    return length;
}

char *glyphs_bar(double share, size_t columns, bool unicode)
{
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    size_t steps = unicode ? COUNT_OF(eighths) : 1;
    size_t length = share > 0 ? (size_t)ceil(fmin(share, 1) * (double)(columns * steps)) : 0;
    struct text bar = {0};
    for (size_t i = 0; i < length / steps; i++)
        text_append(&bar, unicode ? "█" : "#");
    text_append(&bar, eighths[length % steps]);
    return text_take(&bar);
}
