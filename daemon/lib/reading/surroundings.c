/* surroundings.c - the words on a capture's line: see printed.h. */
#include "reading/printed.h"

#include "campaign/text.h"

enum { LONGEST_QUOTE = 60 };

const char time_words[] = "time times t elapsed took wall walltime wallclock runtime real user sys "
                          "duration latency timer timing clock";
const char index_words[] = "rank step iter iteration thread node proc process core cpu gpu task "
                           "run trial level epoch pe id";
/* These introduce a number that has no unit. */
const char count_words[] = "n iter iters iteration iterations step steps rank ranks thread threads "
                           "procs np nodes cores count calls ncalls samples runs reps size cells "
                           "atoms residual error";
const char statistic_words[] = "max avg ave mean average median";

size_t site_has(const struct site *site, const char *at, const char *text)
{
    size_t length = 0;
    while (text[length] && peek(site, at, (ptrdiff_t)length) == text[length])
        length++;
    return text[length] ? 0 : length;
}

size_t site_has_before(const struct site *site, const char *at, const char *text)
{
    size_t length = strlen(text);
    return (size_t)(at - site->begin) >= length ? site_has(site, at - length, text) : 0;
}

const char *line_start(const struct site *site, const char *at)
{
    const char *newline = memrchr(site->begin, '\n', (size_t)(at - site->begin));
    return newline ? newline + 1 : site->begin;
}

const char *line_end(const struct site *site, const char *at)
{
    while (at < site->end && *at != '\n' && *at != '\r')
        at++;
    return at;
}

bool line_has_word(const struct site *site, const char *words)
{
    const char *end = line_end(site, site->to);
    for (const char *at = line_start(site, site->from); at < end;) {
        size_t length = unit_word_extent(at, (size_t)(end - at));
        if (word_listed(at, length, words))
            return true;
        at += length ? length : 1;
    }
    return false;
}

bool follows_word(const struct site *site, const char *at, const char *words)
{
    const char *end = back_over_blanks(site, at);
    if (is_one_of(peek(site, end, -1), ":="))
        end = back_over_blanks(site, end - 1);
    const char *start = end;
    while (is_letter(peek(site, start, -1)))
        start--;
    return word_listed(start, (size_t)(end - start), words);
}

bool is_tail_of_word(const struct site *site, const char *digits)
{
    char before = peek(site, digits, -1);
    return is_letter(before) || before == '_' ||
           (is_one_of(before, "-.#") && is_letter(peek(site, digits, -2)));
}

static bool is_of_number(char byte)
{
    return is_digit(byte) || is_one_of(byte, ".,:'_+-");
}

int site_refuse(const struct site *site, struct error *err, const char *format, ...)
{
    char reason[sizeof err->message];
    FORMAT_INTO(reason, format);
    const char *start = site->from;
    const char *end = site->to;
    bool has_digit = start < end && (is_digit(*start) || is_digit(end[-1]));
    while (has_digit && site->from - start < LONGEST_QUOTE / 2 &&
           (is_of_number(peek(site, start, -1)) ||
            (peek(site, start, -1) == ' ' && is_digit(peek(site, start, -2)))))
        start--;
    while (start < site->from && is_one_of(*start, ",:'_"))
        start++;
    while (has_digit && (is_of_number(peek(site, end, 0)) || is_letter(peek(site, end, 0)) ||
                         (peek(site, end, 0) == ' ' && is_digit(peek(site, end, 1)))))
        end++;
    AUTO_TEXT struct text quote = {0};
    bool cut = end - start > LONGEST_QUOTE;
    text_append_utf8(&quote, start, (size_t)(cut ? LONGEST_QUOTE : end - start));
    return error_set(err, ERROR_INVALID, "'%s%s' %s", text_string(&quote), cut ? "..." : "",
                     reason);
}
