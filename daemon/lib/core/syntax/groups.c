#include "core/syntax/groups.h"

#include "campaign/text.h"
#include "core/syntax/sketch.h"
#include "core/syntax/unit.h"
#include "core/syntax/words.h"

#include <stdlib.h>

/* How far beside a group the pattern is looked at, and how many spellings a unit may have. */
enum { NEARBY = 100, MOST_SPELLINGS = 500 };

static const char structure[] = {MARK_OPEN, MARK_OPTIONAL, '\0'};
static const char spacing[] = {MARK_OPEN, MARK_OPTIONAL, ' ', '\0'};

static bool is_unit_group(const struct bracket *group)
{
    return string_equals(group->name, "unit");
}

static bool is_family(const struct sketch *sketch)
{
    const char *first = NULL;
    FOR_EACH (group, sketch->brackets) {
        if (!group->name || is_unit_group(group))
            continue;
        if (first && !string_equals(first, group->name))
            return true;
        first = group->name;
    }
    return false;
}

/* Whether a match may take its number from this group: see pattern_next. */
static bool gives_value(const struct sketch *sketch, const struct bracket *group, bool family)
{
    if (!group->number || is_unit_group(group))
        return false;
    if (family)
        return group->name && !string_equals(group->name, "name");
    if (string_equals(group->name, "value"))
        return true;
    FOR_EACH (other, sketch->brackets)
        if (other != group && other->number && !is_unit_group(other) &&
            (other < group || string_equals(other->name, "value")) &&
            !brackets_exclude(sketch, other, group))
            return false;
    return true;
}

static const char *marks_after(struct sketch *sketch, const struct bracket *group,
                               const char *omitted)
{
    size_t end = group->close + NEARBY;
    return sketch_between(sketch, group->close, end < sketch->length ? end : sketch->length,
                          omitted);
}

/* ---- Groups that take more of the same quantity ---- */

/* Whether all that `rest` can add to `word` gives a unit. It knows letters, classes and ?. */
static bool spells_only_units(const char *rest, char *word, size_t length, int *budget)
{
    if (--*budget < 0 || length >= NEARBY)
        return false;
    if (is_one_of(*rest, "|)")) {
        struct unit unit = unit_parse(word, length);
        return !length || unit.top.is_known || unit.seconds > 0;
    }
    bool is_class = *rest == '[';
    const char *choices = rest + (is_class || (*rest == '\\' && rest[1] == '/'));
    size_t count = is_class ? strcspn(choices, "]") : 1;
    const char *next = choices + count + is_class;
    for (size_t i = 0; i < count; i++)
        if (!is_letter(choices[i]) && !is_one_of(choices[i], "/%") && choices[i] > 0)
            return false;
    if (!choices[count - !is_class] ||
        (*next == '?' && !spells_only_units(++next, word, length, budget)))
        return false;
    for (size_t i = 0; i < count; i += 1 + (is_class && (unsigned char)choices[i] >= 0xc0)) {
        size_t size = 1 + (is_class && (unsigned char)choices[i] >= 0xc0);
        memcpy(word + length, choices + i, size);
        if (!spells_only_units(next, word, length + size, budget))
            return false;
    }
    return true;
}

static bool matches_only_units(const struct sketch *sketch, const struct bracket *group)
{
    char word[NEARBY + 2];
    int budget = MOST_SPELLINGS * 10;
    for (size_t at = group->body; at <= group->close; at += strcspn(sketch->source + at, "|)") + 1)
        if (!spells_only_units(sketch->source + at, word, 0, &budget))
            return false;
    return true;
}

static bool matches_a_numeral(struct sketch *sketch, const struct bracket *group)
{
    static const char numeric[] = {MARK_DIGIT, MARK_FIELD, MARK_OTHER, '.', ',',
                                   '+',        '-',        'e',        'E', 0};
    const char *body = sketch_between(sketch, group->body, group->close, spacing);
    return !body[strspn(body, numeric)] && (strchr(body, MARK_DIGIT) || strchr(body, MARK_FIELD));
}

static double seconds_at(const char *marks)
{
    marks += strspn(marks, " ");
    return unit_seconds(marks, unit_word_extent(marks, strlen(marks)));
}

/* As the second does in (\d+)\.(\d+), (\d+):(\d+), (\d+)m(\S+)s and (\d+)-(\d+):(\d+). */
static bool continues_number(struct sketch *sketch, const struct bracket *earlier,
                             const struct bracket *group)
{
    if (!matches_a_numeral(sketch, group))
        return false;
    const char *gap = sketch_between(sketch, earlier->close, group->open, structure);
    const char *after = marks_after(sketch, group, structure);
    if (!*gap)
        return is_one_of(sketch->source[group->body + (sketch->source[group->body] == '[')],
                         "eE") ||
               string_starts(sketch->source + group->body, "\\.");
    if (string_is_listed(gap, strlen(gap), ". : e E") || (string_equals(gap, "-") && *after == ':'))
        return true;
    double larger = seconds_at(gap);
    gap += strspn(gap, " ");
    gap += unit_word_extent(gap, strlen(gap));
    return larger > 0 && !gap[strspn(gap, ", ")] &&
           (*after == ':' || (seconds_at(after) > 0 && seconds_at(after) < larger));
}

static bool gives_unit(struct sketch *sketch, const struct bracket *earlier,
                       const struct bracket *group)
{
    return !*sketch_between(sketch, earlier->close, group->open, spacing) &&
           matches_only_units(sketch, group);
}

/* The next that captures, after this one and those within it. */
static const struct bracket *next_group(const struct sketch *sketch, const struct bracket *group)
{
    FOR_EACH (next, sketch->brackets)
        if (next->number && next->open > group->close && !brackets_exclude(sketch, group, next))
            return next;
    return NULL;
}

static void note_use(const struct sketch *sketch, const struct bracket *group, bool *used)
{
    FOR_EACH (inner, sketch->brackets)
        used[inner - sketch->brackets.items] |=
            inner->open >= group->open && inner->open < group->close;
}

int groups_check(const char *source, struct error *err)
{
    AUTO_SKETCH struct sketch sketch = sketch_of(source);
    bool *used = arena_zeroed(&sketch.arena, sketch.brackets.count, sizeof *used);
    bool family = is_family(&sketch);
    bool has_value = false;
    FOR_EACH (group, sketch.brackets) {
        if (is_unit_group(group) || (family && group->name))
            note_use(&sketch, group, used);
        if (!gives_value(&sketch, group, family))
            continue;
        has_value = true;
        note_use(&sketch, group, used);
        for (const struct bracket *part = group, *next;
             !family && (next = next_group(&sketch, part)) &&
             (continues_number(&sketch, part, next) || gives_unit(&sketch, part, next));
             part = next)
            note_use(&sketch, next, used);
    }
    if (!has_value)
        return error_set(err, ERROR_INVALID, "put ( ) around the number, as in 'Time: (\\S+)'");
    FOR_EACH (group, sketch.brackets)
        if (group->number && !group->is_referred_to && !used[group - sketch.brackets.items])
            return error_set(
                err, ERROR_INVALID,
                "the group %.*s would not be used, as %s; write (?:...) for brackets that only "
                "group, (?<unit>...) around a unit, and (?<value>...) around the number",
                (int)(group->close - group->open < NEARBY ? group->close - group->open + 1
                                                          : NEARBY),
                source + group->open,
                family ? "a family reads only its named groups" : "one group gives the value");
    return 0;
}

/* ---- Hints ---- */

static void copy_unit(struct sketch *sketch, const struct bracket *group, char *unit, size_t size)
{
    const char *marks = marks_after(sketch, group, "");
    marks += strspn(marks, (const char[]){' ', MARK_OPTIONAL, '(', '[', '\0'});
    size_t length = unit_extent(marks, strlen(marks));
    length -= length && marks[length] == MARK_OPTIONAL;
    snprintf(unit, size, "%.*s", (int)length, marks);
}

static bool is_field(char mark)
{
    return mark == MARK_DIGIT || mark == MARK_FIELD || is_digit(mark);
}

/* What the brackets that end or start right beside the group say, if anything. */
static bool has_bracket_beside(struct sketch *sketch, const struct bracket *group, bool is_before,
                               enum neighbour *neighbour)
{
    FOR_EACH (other, sketch->brackets) {
        size_t from = is_before ? other->close : group->close;
        size_t to = is_before ? group->open : other->open;
        if (from > to || to - from > NEARBY || brackets_exclude(sketch, group, other))
            continue;
        const char *gap = sketch_between(sketch, from, to, spacing);
        if (gap[strspn(gap, ":,")])
            continue;
        if (other->name && !is_unit_group(other) && is_family(sketch)) {
            AUTO_FREE char *body =
                xstrndup(sketch->source + other->body, other->close - other->body);
            const char *marks = sketch_between(sketch, other->body, other->close, "");
            bool takes_words = strchr(marks, MARK_ANY) || strchr(body, ' ') || strstr(body, "[^");
            *neighbour = takes_words ? NEIGHBOUR_PHRASE : NEIGHBOUR_LABEL;
            return true;
        }
        /* As in (?:\d+m)?(\S+)s, which expects a duration. */
        if (is_before && is_one_of(sketch->source[other->close + 1], "?*")) {
            *neighbour = NEIGHBOUR_UNKNOWN;
            return true;
        }
    }
    return false;
}

/* `marks` end where the group starts. */
static enum neighbour spelt_before(const char *marks)
{
    size_t end = strlen(marks);
    while (end && is_one_of(marks[end - 1], " :,"))
        end--;
    size_t start = end;
    while (start && is_letter(marks[start - 1]))
        start--;
    size_t digits = start - (start && start < end && marks[start - 1] == ' ');
    if (digits && is_digit(marks[digits - 1]))
        return NEIGHBOUR_LABEL;
    return start < end ? NEIGHBOUR_WORD : NEIGHBOUR_UNKNOWN;
}

/* As in time (\S+) GFLOPS, and in (\d+) MB/s: \S+. */
static bool is_unit_a_key(const char *before, const char *after)
{
    after += strspn(after, " ");
    size_t length = unit_extent(after, strlen(after));
    char next = after[length + strspn(after + length, " ")];
    size_t end = strlen(before);
    while (end && is_one_of(before[end - 1], " :="))
        end--;
    size_t start = end;
    while (start && is_letter(before[start - 1]))
        start--;
    if (word_listed(before + start, end - start, "time elapsed took wall runtime"))
        return unit_parse(after, length).top.dimension != DIMENSION_TIME;
    return is_one_of(next, ":=") ||
           word_listed(before + start, end - start, "n iter iters iterations steps ranks threads");
}

static void note_neighbours(struct sketch *sketch, const struct bracket *group,
                            struct group_hints *hints)
{
    const char *after = marks_after(sketch, group, structure);
    const char *before = sketch_between(sketch, group->open > NEARBY ? group->open - NEARBY : 0,
                                        group->open, structure);
    size_t end = strlen(before);
    size_t last = end;
    while (last && before[last - 1] == ' ')
        last--;
    hints->colon_after |= *after == ':';
    hints->colon_before |= end && before[end - 1] == ':';
    hints->field_after |= *after == ' ' && is_field(after[strspn(after, " ")]);
    hints->field_before |=
        last && last < end && (is_field(before[last - 1]) || before[last - 1] == MARK_WORD);
    hints->comma_separates |= *after == ',' || (last && before[last - 1] == ',');
    hints->unit_is_key |= is_unit_a_key(before, after);
    if (!has_bracket_beside(sketch, group, true, &hints->before)) {
        hints->before = spelt_before(before);
        if (!hints->before && hints->field_before)
            hints->before = NEIGHBOUR_COLUMN;
    }
    if (!has_bracket_beside(sketch, group, false, &hints->after))
        hints->after = hints->field_after ? NEIGHBOUR_COLUMN : NEIGHBOUR_UNKNOWN;
}

static bool can_be_widened(struct sketch *sketch)
{
    bool family = is_family(sketch);
    bool is_narrow = false;
    size_t outside = 0;
    AUTO_TEXT struct text literals = {0};
    FOR_EACH (group, sketch->brackets) {
        if (!gives_value(sketch, group, family))
            continue;
        const char *body = sketch_between(sketch, group->body, group->close, "");
        is_narrow |= *body != MARK_FIELD && *body != MARK_ANY;
        text_append(&literals, sketch_between(sketch, outside, group->open, ""));
        outside = group->close;
    }
    text_append(&literals, sketch_between(sketch, outside, sketch->length, ""));
    /* Without a word, nothing shows that a line of stars stands for this metric. */
    bool has_word = false;
    for (const char *mark = text_string(&literals); *mark; mark++)
        has_word |= is_letter(*mark);
    return is_narrow && has_word && !sketch->is_intricate;
}

struct group_hints groups_hints(const char *source, const char *name)
{
    AUTO_SKETCH struct sketch sketch = sketch_of(source);
    struct group_hints hints = {.comma_separates = strstr(source, "[^,") != NULL,
                                .is_widened = can_be_widened(&sketch)};
    bool family = is_family(&sketch);
    bool is_first = true;
    FOR_EACH (group, sketch.brackets) {
        hints.is_bare |= is_unit_group(group) && group->body == group->close;
        if (name ? !string_equals(group->name, name) : !gives_value(&sketch, group, family))
            continue;
        const struct bracket *next = family ? NULL : next_group(&sketch, group);
        const char *body =
            arena_keep(&sketch.arena, xstrndup(source + group->body, group->close - group->body));
        hints.has_parts |= next && continues_number(&sketch, group, next);
        hints.unit_follows |= next && gives_unit(&sketch, group, next);
        hints.comma_groups |= strstr(body, ",\\d{3}") || strstr(body, ",[0-9]{3}");
        hints.comma_is_point |= strstr(body, "(?:,\\d+)?") != NULL;
        hints.comma_within |= strchr(body, ',') && !strstr(body, "[^");
        enum neighbour before = hints.before, after = hints.after;
        note_neighbours(&sketch, group, &hints);
        char unit[sizeof hints.unit];
        copy_unit(&sketch, group, unit, sizeof unit);
        bool agrees = !hints.has_parts && (is_first || string_equals(unit, hints.unit));
        /* Of several alternatives, it is not known which has matched. */
        hints.before = is_first || hints.before < before ? hints.before : before;
        hints.after = is_first || hints.after < after ? hints.after : after;
        hints.minus_before =
            (is_first || hints.minus_before) && group->open && source[group->open - 1] == '-';
        snprintf(hints.unit, sizeof hints.unit, "%s", agrees ? unit : "");
        is_first = false;
    }
    return hints;
}

char *groups_unit(const char *source)
{
    struct group_hints hints = groups_hints(source, NULL);
    size_t length = strlen(hints.unit);
    struct unit unit = unit_parse(hints.unit, length);
    /* A letter alone, like "min", is as often a key or the start of a word. */
    if (hints.is_bare || hints.unit_is_key || strstr(source, "<unit>") ||
        (length == 1 && !is_one_of(*hints.unit, "s%")) || word_listed(hints.unit, length, "min") ||
        (unit.top.dimension == DIMENSION_THINGS && !unit_rate(hints.unit)))
        return NULL;
    static const char *const symbols[] = {"s", "ms", "us", "ns"};
    for (size_t i = 0; i < COUNT_OF(symbols); i++)
        if (unit_factor(hints.unit, symbols[i]) == 1)
            return xstrdup(symbols[i]);
    return xstrdup(hints.unit);
}

char *groups_widened(const char *source)
{
    static const char minus[] = "(?:(?<![^\\s=:(\\[,|])-)?";
    static const char no_number[] =
        "(?<!\\*)\\*{2,}+(?!\\w)|[-+]?(?<![A-Za-z])(?i:nan|inf(?:inity)?)(?![A-Za-z])";
    AUTO_SKETCH struct sketch sketch = sketch_of(source);
    if (!can_be_widened(&sketch))
        return NULL;
    bool family = is_family(&sketch);
    AUTO_TEXT struct text widened = {0};
    text_printf(&widened, "(?|(?:%s)|(?:", source);
    size_t copied = 0;
    FOR_EACH (group, sketch.brackets) {
        if (group->open < copied || !gives_value(&sketch, group, family))
            continue;
        text_append_bytes(&widened, source + copied, group->body - copied);
        text_printf(&widened, "%s(?:%.*s)|%s", minus, (int)(group->close - group->body),
                    source + group->body, no_number);
        copied = group->close;
    }
    /* It must not end within a word: "*** starting" has no value for '([0-9.]+) s'. */
    text_printf(&widened, "%s)(?!(?<=[A-Za-z])[A-Za-z]))", source + copied);
    return text_take(&widened);
}

typedef signed char bytes __attribute__((vector_size(16)));

static inline bytes bytes_at(const char *text)
{
    bytes loaded;
    memcpy(&loaded, text, sizeof loaded);
    return loaded;
}

/* Whether **, nan, inf or a negative number starts at one of 16 places. It reads 3 bytes more. */
static inline bool starts_a_lapse(const char *text)
{
    const bytes at[] = {bytes_at(text), bytes_at(text + 1), bytes_at(text + 2), bytes_at(text + 3)};
    bytes first = at[0] | ' ', second = at[1] | ' ', third = at[2] | ' ';
    bytes word = ((first == 'n') & (second == 'a') & (third == 'n')) |
                 ((first == 'i') & (second == 'n') & (third == 'f'));
    bytes minus = (at[1] == '-') & (at[2] >= '.') & (at[2] <= '9') & (first != 'e');
    bytes found =
        (word & ((at[3] < 'a') | (at[3] == 'i'))) | minus | ((at[0] == '*') & (at[1] == '*'));
    uint64_t halves[2];
    memcpy(halves, &found, sizeof halves);
    return halves[0] | halves[1];
}

bool groups_need_widening(const char *text, size_t length)
{
    char rest[3 * sizeof(bytes)] = {0};
    size_t at = 0;
    for (; at + sizeof(bytes) + 3 <= length; at += sizeof(bytes))
        if (starts_a_lapse(text + at))
            return true;
    memcpy(rest, text + at, length - at);
    return starts_a_lapse(rest) || starts_a_lapse(rest + sizeof(bytes)) || (length && *text == '-');
}
