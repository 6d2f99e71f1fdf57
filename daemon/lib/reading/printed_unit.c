/* printed_unit.c - whether the word after a number is its unit, or the key of the next one. */
#include "reading/printed.h"

#include "campaign/text.h"

#include <strings.h>

enum role { ROLE_OTHER, ROLE_DOUBTFUL, ROLE_UNIT };

struct phrase *phrase_among(struct lexicon *lexicon, struct phrase **known, const char *text,
                            size_t length)
{
    if (!*known)
        *known = arena_zeroed(lexicon->arena, PHRASES, sizeof **known);
    size_t hash =
        length ? length + 3 * (size_t)(unsigned char)text[0] + (unsigned char)text[length / 2] : 0;
    struct phrase *phrase = &(*known)[hash % PHRASES];
    if (phrase->length != length || memcmp(phrase->text, text, length) != 0) {
        *phrase = (struct phrase){.length = length};
        memcpy(phrase->text, text, length);
    }
    return phrase;
}

void phrase_weigh(const struct lexicon *lexicon, struct phrase *phrase)
{
    const char *text = phrase->text + phrase->start;
    size_t length = phrase->end - phrase->start;
    phrase->unit = unit_parse(text, length);
    phrase->fit = length ? unit_convert(&phrase->unit, lexicon->wanted, &phrase->factor) : FIT_NONE;
    phrase->is_rate = unit_rate_of(phrase->unit) != RATE_NONE;
    phrase->base = unit_base(&phrase->unit);
    size_t top = phrase->unit.top.length;
    phrase->is_weak = (length == 1 && !is_one_of(*text, "s%")) ||
                      word_listed(text, length, "second minute hour day week year ps fs") ||
                      word_listed(text, top, "min");
}

const struct phrase *phrase_of_unit(struct lexicon *lexicon, const char *text, size_t length)
{
    length = length < LONGEST_PHRASE ? length : LONGEST_PHRASE;
    struct phrase *phrase = phrase_among(lexicon, &lexicon->named, text, length);
    if (!phrase->is_set) {
        phrase->end = length;
        phrase_weigh(lexicon, phrase);
        phrase->is_set = true;
    }
    return phrase;
}

static const struct phrase *phrase_at(struct lexicon *lexicon, const struct site *site,
                                      const char *at)
{
    size_t length = 0;
    for (char byte; length < LONGEST_PHRASE / 2 &&
                    (unsigned char)(byte = peek(site, at, (ptrdiff_t)length)) >= ' ' &&
                    !is_digit(byte) && byte != ',';)
        length++;
    struct phrase *phrase = phrase_among(lexicon, &lexicon->following, at, length);
    if (phrase->is_set)
        return phrase;
    phrase->is_set = true;
    phrase->end = unit_extent(phrase->text, length);
    phrase_weigh(lexicon, phrase);
    /* "MB" spells MB/s and "sec" spells seconds, but "m" does not spell ms. */
    const char *spelt = site->hints->unit;
    size_t size = strlen(spelt);
    phrase->is_spelt = size && size <= phrase->end && strncasecmp(spelt, at, size) == 0 &&
                       (size > 1 || size == phrase->unit.top.length || *spelt < 'a');
    if (phrase->is_spelt && !lexicon->wanted && phrase->factor != 1) {
        phrase->factor = 1;
        phrase->base = "";
    }
    return phrase;
}

int refuse_unit(const struct lexicon *lexicon, const struct site *site, const char *unit,
                size_t length, struct error *err)
{
    AUTO_TEXT struct text quote = {0};
    text_append_utf8(&quote, unit, length < LONGEST_PHRASE ? length : LONGEST_PHRASE);
    struct unit parsed = unit_parse(unit, length);
    if (unit_is_prefix(&parsed) && lexicon->wanted &&
        lexicon->wanted->top.dimension == DIMENSION_BYTES)
        return site_refuse(site, err,
                           "is in '%s', which does not convert, as it may count in 1000s or 1024s; "
                           "give a `unit` with that prefix, as GB or GiB is for G",
                           text_string(&quote));
    return site_refuse(site, err,
                       "is in '%s', which does not convert to the metric's unit '%.60s'; change "
                       "`unit`, " AS_IT_STANDS,
                       text_string(&quote), lexicon->wanted_name);
}

/* Past the number at `at`, with its sign; or NULL. */
static const char *past_number(const struct site *site, const char *at)
{
    struct amount number;
    return numeral_at(site, at + is_one_of(peek(site, at, 0), "+-"), &number) ? number.end : NULL;
}

static const char *past_separator(const struct site *site, const char *at)
{
    at = skip_blanks(site, at);
    return is_one_of(peek(site, at, 0), ":=") ? skip_blanks(site, at + 1) : at;
}

enum ending { ENDS_IN_NUMBER, ENDS_IN_WORD, ENDS_IN_UNIT };

/* Where words and numbers take turns, the last shows which belongs to which: "1.5 s 20 MB", but
 * "time 1.5 GFLOPS 20". `at` is past a number. */
static enum ending ending_from(const struct site *site, const char *at)
{
    for (;;) {
        const char *word = skip_blanks(site, at);
        size_t length = unit_extent(word, (size_t)(site->end - word));
        if (!length)
            return ENDS_IN_NUMBER;
        const char *next =
            word == at ? NULL : past_number(site, past_separator(site, word + length));
        if (!next) {
            struct unit unit = unit_parse(word, length);
            return unit.top.is_known || unit.seconds > 0 ? ENDS_IN_UNIT : ENDS_IN_WORD;
        }
        at = next;
    }
}

/* A word between two numbers. */
struct between {
    const struct phrase *phrase;
    const char *introduction; /* the end of what stands before the first number */
    ptrdiff_t gap_before, gap_after;
    char separator; /* after the word, or 0 */
    enum ending ending;
};

static enum role role_of_weak_word(const struct site *site, const struct between *word)
{
    bool is_min = word_listed(word->phrase->text, word->phrase->end, "min");
    bool is_counted =
        !unit_is_prefix(&word->phrase->unit) && follows_word(site, word->introduction, count_words);
    if (word->separator || word->phrase->fit == FIT_WRONG || is_counted ||
        (is_min && line_has_word(site, statistic_words)))
        return ROLE_OTHER;
    return is_min || word->ending != ENDS_IN_NUMBER ? ROLE_DOUBTFUL : ROLE_OTHER;
}

static enum role role_between(const struct lexicon *lexicon, const struct site *site,
                              const struct between *word)
{
    const struct phrase *phrase = word->phrase;
    char introducer = peek(site, word->introduction, -1);
    bool is_time = phrase->unit.top.dimension == DIMENSION_TIME && phrase->unit.seconds == 0;
    bool is_wanted = lexicon->wanted && phrase->fit == FIT_EXACT;
    if (!is_letter(introducer) && !is_one_of(introducer, ":=)]") && !word->separator)
        return phrase->is_weak && word->ending != ENDS_IN_UNIT ? ROLE_DOUBTFUL : ROLE_UNIT;
    if (phrase->is_weak)
        return role_of_weak_word(site, word);
    if (word->ending == ENDS_IN_UNIT && phrase->fit != FIT_WRONG && (is_wanted || is_time))
        return ROLE_UNIT;
    if (word->separator && is_one_of(introducer, ":="))
        return is_wanted ? ROLE_DOUBTFUL : ROLE_OTHER;
    if (is_wanted)
        return ROLE_UNIT;
    if (phrase->fit == FIT_WRONG || follows_word(site, word->introduction, count_words))
        return ROLE_OTHER;
    if (follows_word(site, word->introduction, time_words))
        return !is_time ? ROLE_OTHER : phrase->unit.item.length ? ROLE_DOUBTFUL : ROLE_UNIT;
    if (word->ending == ENDS_IN_UNIT || word->gap_before < word->gap_after)
        return ROLE_UNIT;
    return word->gap_before > word->gap_after ? ROLE_OTHER : ROLE_DOUBTFUL;
}

/* Of a word that no number follows. */
static enum role role_alone(const struct lexicon *lexicon, const struct site *site,
                            const struct phrase *phrase, const char *start, const char *end)
{
    if (!phrase->is_weak)
        return ROLE_UNIT;
    bool before_word = peek(site, end, 0) == ' ' && is_letter(peek(site, end, 1));
    char letter = phrase->text[0];
    if (word_listed(phrase->text, phrase->end, "min")) {
        /* As in "9 max 1 min", and in "avg 5 min time 1". */
        const char *word = back_over_blanks(site, start);
        while (is_letter(peek(site, word, -1)))
            word--;
        bool is_listed = follows_word(site, start, statistic_words) &&
                         (before_word || is_digit(peek(site, back_over_blanks(site, word), -1)));
        if (is_listed || (peek(site, end, 0) == ',' && line_has_word(site, statistic_words) &&
                          !follows_word(site, start, statistic_words)))
            return ROLE_DOUBTFUL;
    }
    if (unit_is_prefix(&phrase->unit)) {
        if (letter == 'T' || (lexicon->wanted && lexicon->wanted->top.dimension == DIMENSION_TIME))
            return ROLE_OTHER;
        return letter != 'K' || lexicon->wanted ? ROLE_UNIT
               : before_word                    ? ROLE_DOUBTFUL
                                                : ROLE_OTHER;
    }
    if (phrase->fit == FIT_WRONG)
        return phrase->end > 1 ? ROLE_UNIT : ROLE_OTHER;
    bool may_be_metres = phrase->end == 1 && is_one_of(letter, "md") && !lexicon->wanted;
    return may_be_metres && !line_has_word(site, time_words) ? ROLE_OTHER : ROLE_UNIT;
}

static enum role role_of_attached(const struct lexicon *lexicon, const struct site *site,
                                  const struct amount *amount, const struct phrase *phrase,
                                  const char *end)
{
    if (is_digit(peek(site, end, 0)))
        return is_letter(peek(site, amount->start, -1)) ? ROLE_OTHER : ROLE_DOUBTFUL;
    if (!lexicon->wanted && !phrase->is_spelt && phrase->end == 1 && is_one_of(*phrase->text, "md"))
        return line_has_word(site, time_words) ? ROLE_UNIT : ROLE_DOUBTFUL;
    return ROLE_UNIT;
}

/* As in "GFLOPS 1.5 MFLOPS 1500", but not in "12 ms 14 ms 3". */
static bool has_unit_for_key(struct lexicon *lexicon, const struct site *site, const char *end)
{
    const char *start = end;
    while (is_letter(peek(site, start, -1)) || peek(site, start, -1) == '/')
        start--;
    if (!lexicon->wanted || start == end || is_digit(peek(site, back_over_blanks(site, start), -1)))
        return false;
    const struct phrase *key = phrase_of_unit(lexicon, start, (size_t)(end - start));
    return key->fit == FIT_EXACT && !key->is_weak && key->length > 2;
}

static enum role role_of(struct lexicon *lexicon, const struct site *site,
                         const struct amount *amount, const struct phrase *phrase, const char *word)
{
    const char *end = word + phrase->end;
    if (is_digit(word[-1]) || word[-1] == '.')
        return role_of_attached(lexicon, site, amount, phrase, end);
    if (word < site->to || site->hints->unit_follows)
        return ROLE_UNIT;
    char next = peek(site, end, 0);
    if (next == '=' || next == '_' || is_digit(next))
        return ROLE_OTHER;
    bool is_bracketed = word[-1] == '(' || word[-1] == '[';
    if (is_bracketed && !is_one_of(next, ")]"))
        return ROLE_OTHER;
    if (is_bracketed && is_one_of(peek(site, skip_blanks(site, end + 1), 0), ":="))
        return ROLE_OTHER;
    if (is_bracketed)
        return word_listed(word, phrase->end, "min") ? ROLE_DOUBTFUL : ROLE_UNIT;
    const char *value = past_separator(site, end);
    const char *past = value > end ? past_number(site, value) : NULL;
    if (!past)
        return role_alone(lexicon, site, phrase, amount->start, end);
    const char *introduction =
        back_over_blanks(site, amount->start - is_one_of(peek(site, amount->start, -1), "+-"));
    if (has_unit_for_key(lexicon, site, introduction))
        return ROLE_OTHER;
    char separator = *skip_blanks(site, end);
    if (!is_one_of(separator, ":="))
        separator = '\0';
    if (phrase->fit != FIT_WRONG &&
        (phrase->factor == 1 ||
         (lexicon->wanted && phrase->fit == FIT_EXACT && !phrase->is_weak && !separator)))
        return ROLE_UNIT;
    if (phrase->fit == FIT_WRONG && is_letter(peek(site, introduction, -1)))
        return ROLE_OTHER;
    struct between between = {phrase,      introduction, word - back_over_blanks(site, word),
                              value - end, separator,    ending_from(site, past)};
    return role_between(lexicon, site, &between);
}

/* Numbers share the unit after the last, as in 1.5 +- 0.1 ms, 10-20 ms and 0.1/0.2/0.3 ms. Sets
 * `*tolerance` to the end of one that is a tolerance. */
static const char *past_sharers(const struct site *site, const char *at, const char **tolerance)
{
    static const char *const joints[] = {"\u00b1", "+/-", "+-", "/", "-", "\u2013"};
    enum { TOLERANCES = 3 };
    for (size_t i = 0; i < sizeof joints / sizeof *joints; i++) {
        const char *joint = i < TOLERANCES ? skip_blanks(site, at) : at;
        size_t length = site_has(site, joint, joints[i]);
        struct amount other;
        if (!length || !numeral_at(site, skip_blanks(site, joint + length), &other))
            continue;
        if (i >= TOLERANCES)
            return past_sharers(site, other.end, tolerance);
        *tolerance = other.end + (peek(site, other.end, 0) == '%');
        return *tolerance + (peek(site, *tolerance, 0) == ')');
    }
    return at;
}

static const char *next_word(const struct site *site, const char *at)
{
    at = skip_blanks(site, at);
    if ((unsigned char)peek(site, at, 0) >= 0x80)
        at += site_has(site, at, "\u00a0") + site_has(site, at, "\u202f") +
              site_has(site, at, "\u2009");
    return at + (peek(site, at, 0) == '(' || peek(site, at, 0) == '[');
}

/* Any word may follow a number at once, as in 0.01user. A letter or two is a unit, and if that is
 * one of time or a prefix, the number is wrong without it. */
static bool is_unknown_symbol(const struct lexicon *lexicon, const struct site *site,
                              const struct amount *amount, const struct phrase *phrase)
{
    if (!phrase->end || phrase->end > 2 || phrase->is_spelt ||
        is_letter(peek(site, amount->start, -1)) ||
        word_listed(phrase->text, phrase->end, "x st nd rd th"))
        return false;
    return (lexicon->wanted && lexicon->wanted->top.dimension == DIMENSION_TIME) ||
           string_is_listed(phrase->text, phrase->end, "e E u n p P \u00b5 \u03bc");
}

/* As the word that ends at `end` is in "time 1.5 steps/s 20". */
static bool is_next_key(const struct site *site, const struct amount *amount, const char *end)
{
    return past_number(site, past_separator(site, end)) &&
           (site->hints->unit_is_key || follows_word(site, amount->start, time_words));
}

/* The K of "T = 300K" is no thousand. A small t is a time. */
static bool is_kelvin(const struct site *site, const struct amount *amount,
                      const struct phrase *phrase)
{
    if (phrase->end != 1 || *phrase->text != 'K')
        return false;
    const char *label = amount->start;
    while (is_one_of(peek(site, label, -1), " \t:="))
        label--;
    return follows_word(site, label, "temp temperature temperatures tmin tmax tavg") ||
           (peek(site, label, -1) == 'T' && !is_letter(peek(site, label, -2)));
}

int unit_after(struct lexicon *lexicon, const struct site *site, const struct amount *amount,
               const char *named, struct conversion *conversion, struct error *err)
{
    const char *word = next_word(site, amount->end);
    char first = peek(site, word, 0);
    if (first == '+' || first == '-' || first == '/' || (unsigned char)first >= 0x80)
        word = next_word(site, past_sharers(site, amount->end, &conversion->end));
    first = peek(site, word, 0);
    if (!is_letter(first) && first != '%' && first != '/' && (unsigned char)first < 0x80)
        return 0;
    const struct phrase *phrase = phrase_at(lexicon, site, word);
    const char *end = word + phrase->end;
    if (phrase->fit == FIT_NONE) {
        if (word == amount->end && word_listed(word, phrase->end, "x"))
            conversion->end = end;
        if (word == amount->end && word != named &&
            is_unknown_symbol(lexicon, site, amount, phrase))
            return site_refuse(
                site, err, "ends in '%.*s', which is no known unit; print another, " AS_IT_STANDS,
                (int)phrase->end, word);
        return 0;
    }
    if (is_kelvin(site, amount, phrase) && (!lexicon->wanted || phrase->fit != FIT_EXACT)) {
        conversion->end = end;
        return 0;
    }
    enum role role = word == named ? ROLE_UNIT : role_of(lexicon, site, amount, phrase, word);
    bool changes_nothing = phrase->fit != FIT_WRONG && phrase->factor == 1;
    conversion->is_rate = phrase->is_rate && role != ROLE_OTHER && !lexicon->wanted &&
                          !is_next_key(site, amount, end);
    if (role == ROLE_OTHER || (role == ROLE_DOUBTFUL && changes_nothing))
        return 0;
    if (role == ROLE_DOUBTFUL)
        return site_refuse(site, err,
                           "is ambiguous, as '%.*s' may or may not be its unit; if it is, capture "
                           "it too, " AS_IT_STANDS,
                           (int)phrase->end, word);
    /* A prefix may stand apart from its unit, as in 1.5k MB/s and 3 million cells. */
    bool is_prefix = unit_is_prefix(&phrase->unit) && phrase->fit != FIT_EXACT;
    bool is_noun = !lexicon->wanted && phrase->unit.top.dimension == DIMENSION_THINGS &&
                   phrase->unit.top.scale == 1 && phrase->unit.seconds == 0;
    struct conversion own = {phrase->factor, end, !is_prefix && !is_noun, conversion->is_rate,
                             is_prefix || is_noun ? NULL : phrase->base};
    bool is_wrong = phrase->fit == FIT_WRONG;
    size_t length = phrase->end;
    if (unit_is_prefix(&phrase->unit) && peek(site, end, 0) == ' ') {
        double scale = !lexicon->wanted ? phrase->factor : phrase->unit.top.scale;
        const struct phrase *rest = phrase_at(lexicon, site, end + 1);
        if (rest->fit >= FIT_LOOSE && !unit_is_prefix(&rest->unit) &&
            role_of(lexicon, site, amount, rest, end + 1) == ROLE_UNIT) {
            own = (struct conversion){scale * rest->factor, end + 1 + rest->end, true,
                                      rest->is_rate, rest->base};
            is_wrong = false;
        }
    }
    if (is_wrong)
        return refuse_unit(lexicon, site, word, length, err);
    /* The unit of a range is not a part of its first number. */
    if (word != next_word(site, conversion->end))
        own.end = conversion->end;
    *conversion = own;
    return 0;
}
