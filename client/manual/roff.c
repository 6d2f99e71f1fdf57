#include "manual/roff.h"

#include "campaign/text.h"

/* Otherwise these are typeset, and an example cannot be pasted into a shell. */
static const char *const escapes[] = {
    ['\\'] = "\\e",  ['-'] = "\\-",   ['\''] = "\\(aq", ['"'] = "\\(dq",
    ['`'] = "\\(ga", ['~'] = "\\(ti", ['^'] = "\\(ha",
};

static void put_character(char character)
{
    unsigned char code = (unsigned char)character;
    if (code < COUNT_OF(escapes) && escapes[code])
        fputs(escapes[code], stdout);
    else
        putchar(code);
}

void roff_words(const char *text)
{
    while (*text)
        put_character(*text++);
}

void roff_lines(const char *lines)
{
    while (lines && *lines) {
        AUTO_FREE char *line = string_next_line(&lines);
        fputs(*line == '.' ? "\\&" : "", stdout);
        roff_words(line);
        putchar('\n');
    }
}

void roff_example(const char *lines)
{
    puts(".IP \"\" 4\n.EX");
    roff_lines(lines);
    puts(".EE");
}

void roff_item(const char *name, const char *value)
{
    fputs(".TP\n\\fB", stdout);
    roff_words(name);
    fputs(value ? " \\fI" : "", stdout);
    roff_words(value ? value : "");
    puts("\\fR");
}

void roff_markdown(const char *text)
{
    bool code = false;
    fputs("\\&", stdout);
    for (; *text; text++) {
        if (*text == '`') {
            code = !code;
            fputs(code ? "\\fB" : "\\fR", stdout);
        } else if (!code && string_starts(text, "](") && strchr(text, ')'))
            text = strchr(text, ')');
        else if (code || *text != '[')
            put_character(*text);
    }
    putchar('\n');
}
