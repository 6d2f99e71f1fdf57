/* distant_unit.c - a unit that does not stand beside its number: see printed.h. */
#include "reading/printed.h"

#include <string.h>

static const struct phrase *unit_at(struct lexicon *lexicon, const struct site *site,
                                    const char *word)
{
    size_t length = is_letter(peek(site, word, 0)) || (unsigned char)peek(site, word, 0) >= 0x80
                        ? unit_extent(word, (size_t)(site->end - word))
                        : 0;
    const struct phrase *phrase = length ? phrase_of_unit(lexicon, word, length) : NULL;
    return phrase && phrase->fit >= FIT_LOOSE && !unit_is_prefix(&phrase->unit) ? phrase : NULL;
}

static int use_unit(const struct lexicon *lexicon, const struct site *site,
                    const struct phrase *phrase, bool is_clear, struct conversion *conversion,
                    struct error *err)
{
    if (!is_clear && lexicon->wanted && phrase->factor != 1)
        return site_refuse(site, err,
                           "is ambiguous, as the '%.*s' further on may or may not be its unit; if "
                           "it is, match on to that and put (?<unit>...) around it, " AS_IT_STANDS,
                           (int)phrase->length, phrase->text);
    if (!is_clear)
        return 0;
    bool is_spelt = !lexicon->wanted && lexicon->source &&
                    memmem(lexicon->source, strlen(lexicon->source), phrase->text, phrase->length);
    conversion->factor *= is_spelt ? 1 : phrase->factor;
    conversion->has_unit = true;
    conversion->base = is_spelt && phrase->factor != 1 ? "" : phrase->base;
    conversion->is_rate = phrase->is_rate;
    return 0;
}

static bool is_separator(char byte)
{
    return byte == '|' || byte == ',' || byte == ';' || byte == '/';
}

/* The next field is a unit and nothing else. Before a number it may be that one's key. */
static int use_field(struct lexicon *lexicon, const struct site *site, const char *joint,
                     const char *word, struct conversion *conversion, struct error *err)
{
    const struct phrase *phrase = unit_at(lexicon, site, word);
    const char *end = phrase ? skip_blanks(site, word + phrase->length) : NULL;
    if (!phrase || (end != line_end(site, end) && *end != *joint) ||
        (phrase->is_weak && (phrase->length == 1 || line_has_word(site, statistic_words))))
        return 0;
    bool is_key =
        end < site->end && *end == *joint && is_digit(peek(site, skip_blanks(site, end + 1), 0));
    return use_unit(lexicon, site, phrase, !is_key && !phrase->is_weak, conversion, err);
}

/* As in "(min/avg/max) = 3.2 | 3.3 | 3.4 Mbytes". */
static bool has_statistics_for_heading(const struct site *site, const char *start)
{
    struct site heading = {site->begin, start, start, start, site->hints};
    return line_has_word(&heading, "min") && line_has_word(&heading, statistic_words);
}

int unit_further_on(struct lexicon *lexicon, const struct site *site, const struct amount *amount,
                    struct conversion *conversion, struct error *err)
{
    struct amount last = *amount;
    const char *next;
    for (;;) {
        const char *joint = skip_blanks(site, last.end);
        bool has_joint = is_separator(peek(site, joint, 0));
        next = has_joint ? skip_blanks(site, joint + 1) : joint;
        if (is_digit(peek(site, next, 0)))
            numeral_at(site, next, &last);
        else if (!has_joint)
            break;
        else if (last.start == amount->start && *joint != '/')
            return use_field(lexicon, site, joint, next, conversion, err);
        else
            return 0;
    }
    const struct phrase *phrase = last.start > amount->start ? unit_at(lexicon, site, next) : NULL;
    if (!phrase || phrase->is_weak ||
        (phrase->unit.top.dimension == DIMENSION_THINGS && !phrase->is_rate))
        return 0;
    return use_unit(lexicon, site, phrase, has_statistics_for_heading(site, amount->start),
                    conversion, err);
}
