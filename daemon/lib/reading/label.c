/* label.c - the unit in the words before a number, as in "Time (ms): 12": see printed.h. */
#include "reading/printed.h"

#include "campaign/table.h"
#include "campaign/text.h"

/* Labels have names that look like units: the NS solver, t_min, "it's". */
static bool is_believed(const struct lexicon *lexicon, struct phrase *label, bool in_brackets)
{
    const char *word = label->text + label->start;
    size_t length = label->end - label->start;
    struct site site = {.begin = label->text, .end = label->text + label->length};
    if (label->fit < FIT_LOOSE || follows_word(&site, word - (label->start > 0), "per") ||
        (lexicon->wanted && (label->unit.seconds > 0) != (lexicon->wanted->seconds > 0)))
        return false;
    if (unit_is_prefix(&label->unit))
        return lexicon->wanted && length > 2;
    bool is_said = is_blank(peek(&site, word, -1)) && follows_word(&site, word, "in");
    if (is_said || (in_brackets && label->length == length)) {
        label->is_doubted = !is_said && word_listed(word, length, "min");
        return !label->is_weak || label->is_doubted ||
               (lexicon->wanted && !label->unit.item.length);
    }
    if (label->is_weak)
        return false;
    if (label->unit.top.dimension != DIMENSION_TIME || label->unit.top.length > 3)
        return true;
    const char *rest = skip_blanks(&site, label->text + label->end);
    bool is_last = rest == site.end || is_one_of(*rest, ":=\"'");
    bool is_suffix = is_one_of(peek(&site, word, -1), "_/") || is_letter(peek(&site, word, -1));
    if (is_suffix || in_brackets)
        return is_last || *word >= 'a';
    return *word >= 'a' && length > 1 && (is_last || length > 2 || *word == 'm');
}

static bool try_unit(const struct lexicon *lexicon, struct phrase *label, size_t start, size_t end,
                     bool in_brackets)
{
    label->start = start;
    label->end = end;
    phrase_weigh(lexicon, label);
    return is_believed(lexicon, label, in_brackets);
}

/* The unit may be all of a word, or its end: timeMs, time/ms. */
static bool try_word(const struct lexicon *lexicon, struct phrase *label, size_t start, size_t end,
                     bool in_brackets)
{
    if (try_unit(lexicon, label, start, end, in_brackets))
        return true;
    const char *text = label->text;
    size_t tail = end - 1;
    while (tail > start && text[tail] >= 'a' && is_letter(text[tail - 1]))
        tail--;
    double seconds = unit_seconds(text + tail, end - tail);
    return tail > start + 2 && !label->unit.top.is_known && seconds > 0 && seconds <= 1 &&
           (is_letter(text[tail - 1]) || word_listed(text + start, tail - 1 - start, time_words)) &&
           try_unit(lexicon, label, tail, end, in_brackets);
}

/* NULL if it has no unit. The last word that is a unit counts, unless it is that of a number within
 * the label. */
static const struct phrase *label_of(struct lexicon *lexicon, const char *start, const char *end,
                                     bool in_brackets)
{
    start = end - start > LONGEST_PHRASE ? end - LONGEST_PHRASE : start;
    uint64_t hash = hash_bytes(start, (size_t)(end - start)) + in_brackets;
    if (!lexicon->plain)
        lexicon->plain = arena_zeroed(lexicon->arena, PLAIN_LABELS, sizeof *lexicon->plain);
    uint64_t *plain = &lexicon->plain[(hash >> 32) % PLAIN_LABELS];
    if (*plain == hash)
        return NULL;
    struct phrase *label = phrase_among(
        lexicon, in_brackets ? &lexicon->brackets : &lexicon->labels, start, (size_t)(end - start));
    if (label->is_set)
        return label;
    struct site site = {.begin = label->text, .end = label->text + label->length};
    size_t found[2] = {0, 0};
    for (size_t at = 0, length; at < label->length; at += length ? length : 1) {
        const char *word = label->text + at;
        length = *word == '/' ? 0 : unit_extent(word, label->length - at);
        if (length && !is_digit(peek(&site, back_over_blanks(&site, word), -1)) &&
            !is_digit(peek(&site, word, (ptrdiff_t)length)) && peek(&site, word, -1) != '\'' &&
            try_word(lexicon, label, at, at + length, in_brackets)) {
            found[0] = label->start;
            found[1] = label->end;
        }
    }
    label->is_doubted = false;
    if (!try_unit(lexicon, label, found[0], found[1], in_brackets)) {
        *plain = hash;
        return NULL;
    }
    const char *word = label->text + label->start;
    label->is_spelt = lexicon->source && memmem(lexicon->source, strlen(lexicon->source), word,
                                                label->unit.top.length);
    label->is_set = true;
    return label;
}

static int use_label(const struct site *site, const struct phrase *label, bool is_doubted,
                     struct conversion *conversion, struct error *err)
{
    if (label->factor != 1 && (is_doubted || label->is_doubted))
        return site_refuse(site, err,
                           "is ambiguous, as the '%.*s' before it may or may not be its unit; if "
                           "it is, put (?<unit>...) around that, " AS_IT_STANDS,
                           (int)(label->end - label->start), label->text + label->start);
    conversion->factor *= label->factor;
    conversion->has_unit = true;
    conversion->base = label->base;
    return 0;
}

/* Where the number's own label starts: after the number before it, or a comma. */
static const char *own_label(const struct site *site, const char *line, const char *at)
{
    for (; at > line; at--) {
        char byte = at[-1];
        if (byte == ',' || byte == ';')
            break;
        if (!is_digit(byte))
            continue;
        const char *digits = at - 1;
        while (digits > line && is_digit(digits[-1]))
            digits--;
        if (!is_letter(peek(site, digits, -1)) || is_digit(peek(site, digits, -2)))
            break;
    }
    return at;
}

static bool has_letter(const char *at, const char *end)
{
    while (at < end && !is_letter(*at))
        at++;
    return at < end;
}

/* A heading holds for all that follows, as in "Time (ms): min 1 max 2". But in "setup (ms): 12
 * solve: 3" it may have been the first number's alone. */
static bool is_used_up(const struct site *site, const char *close, const char *start)
{
    const char *at = skip_blanks(site, close + 1);
    at = skip_blanks(site, at + is_one_of(peek(site, at, 0), ":=|"));
    return at < start && is_digit(*at) && has_letter(at, start);
}

static const char *last_closer(const char *line, const char *at)
{
    const char *round = memrchr(line, ')', (size_t)(at - line));
    const char *square = memrchr(line, ']', (size_t)(at - line));
    return !round || (square && square > round) ? square : round;
}

/* Returns 1 if the nearest brackets with a unit have settled it. */
static int use_brackets(struct lexicon *lexicon, const struct site *site, const char *line,
                        const char *start, struct conversion *conversion, struct error *err)
{
    for (const char *close = start; (close = last_closer(line, close));) {
        const char *open = memrchr(line, *close == ')' ? '(' : '[', (size_t)(close - line));
        const struct phrase *label = open ? label_of(lexicon, open + 1, close, true) : NULL;
        if (!label)
            continue;
        bool is_own = own_label(site, line, start) <= close;
        bool is_anothers =
            is_digit(peek(site, back_over_blanks(site, open), -1)) && has_letter(close, start);
        conversion->is_rate |= label->is_rate && is_own && !is_anothers;
        if (is_anothers || (!lexicon->wanted && (!is_own || label->is_spelt)))
            return 1;
        /* As in "3 file(s)". */
        bool may_be_plural = close - open == 2 && open[1] == 's' &&
                             is_letter(peek(site, open, -1)) &&
                             !follows_word(site, open, time_words);
        bool is_doubted = may_be_plural || is_used_up(site, close, start);
        return use_label(site, label, is_doubted, conversion, err) < 0 ? -1 : 1;
    }
    return 0;
}

int unit_before(struct lexicon *lexicon, const struct site *site, const char *start,
                struct conversion *conversion, struct error *err)
{
    const char *line = line_start(site, start);
    const char *end = back_over_blanks(site, start);
    const char *own = lexicon->wanted ? own_label(site, line, end) : end;
    const struct phrase *label = own < end ? label_of(lexicon, own, end, false) : NULL;
    const char *word = label ? end - label->length + label->start : NULL;
    bool has_unit = label != NULL;
    if (has_unit && is_digit(peek(site, back_over_blanks(site, word), -1))) {
        /* It follows another number: "12 ms total 3.5", or "n=100 ms=12". */
        const char *rest = end - label->length + label->end;
        bool is_key = is_one_of(peek(site, skip_blanks(site, rest), 0), ":=");
        bool is_time = label->unit.top.dimension == DIMENSION_TIME;
        if (word > own && (!has_letter(rest, end) && (is_key || rest == end)))
            return use_label(site, label, is_time && *rest != '=', conversion, err);
        has_unit = false;
    }
    if (has_unit && !last_closer(word, start))
        return use_label(site, label, false, conversion, err);
    int outcome = use_brackets(lexicon, site, line, start, conversion, err);
    if (outcome == 0 && has_unit)
        return use_label(site, label, false, conversion, err);
    return outcome < 0 ? -1 : 0;
}
