#include "core/syntax/sketch.h"

#include "campaign/text.h"
#include "core/syntax/words.h"

#include <stdlib.h>

/* A bracket that is open. */
struct level {
    int bracket, branch;
    bool resets; /* each alternative numbers its groups afresh */
    int first, most;
};

struct sketcher {
    struct sketch *sketch;
    LIST_OF(levels, struct level) levels;
    LIST_OF(references, size_t) references; /* where each names its group */
    int count;
    bool has_comments, only_named;
};

static size_t past(const char *source, size_t at, const char *closers)
{
    at += strcspn(source + at, closers);
    return at + (source[at] != '\0');
}

static size_t take_quote(struct sketch *sketch, size_t at)
{
    const char *end = strstr(sketch->source + at, "\\E");
    size_t stop = end ? (size_t)(end - sketch->source) : sketch->length;
    memcpy(sketch->marks + at, sketch->source + at, stop - at);
    sketch->is_intricate |= !end;
    return end ? stop + 2 : stop;
}

static size_t take_escape(struct sketcher *sketcher, size_t at)
{
    struct sketch *sketch = sketcher->sketch;
    const char *source = sketch->source;
    char letter = source[at + 1];
    if (letter == 'Q')
        return take_quote(sketch, at + 2);
    bool is_reference = letter == 'g' || letter == 'k';
    bool has_argument =
        letter && (source[at + 2] == '{' ? is_one_of(letter, "gkpPxo")
                                         : is_reference && !is_digit(source[at + 2]));
    if (is_reference || (is_digit(letter) && letter != '0'))
        *APPEND(&sketch->arena, &sketcher->references) = at + 1 + is_reference + has_argument;
    sketch->marks[at] = (char)(is_one_of(letter, "sht")                ? ' '
                               : letter == 'd'                         ? MARK_DIGIT
                               : letter == 'w'                         ? MARK_WORD
                               : letter == 'S'                         ? MARK_FIELD
                               : is_one_of(letter, "bBKE")             ? 0
                               : is_letter(letter) || is_digit(letter) ? MARK_OTHER
                                                                       : letter);
    return has_argument ? past(source, at + 3, "}>'") : at + 1 + (letter != '\0');
}

static size_t take_class(struct sketch *sketch, size_t start)
{
    const char *source = sketch->source;
    bool negated = source[start + 1] == '^';
    bool digits = false;
    bool only_blanks = true;
    size_t first = start + 1 + negated;
    size_t at = first;
    for (; source[at] && (at == first || source[at] != ']'); at++) {
        if (source[at] == '[' && source[at + 1] == ':' && strstr(source + at, ":]")) {
            digits |= string_starts(source + at, "[:digit:]");
            at = (size_t)(strstr(source + at, ":]") + 1 - source);
        }
        bool escaped = source[at] == '\\' && source[at + 1];
        at += escaped;
        digits |= escaped ? source[at] == 'd' : is_digit(source[at]);
        only_blanks &= escaped ? is_one_of(source[at], "sht ") : is_blank(source[at]);
    }
    sketch->marks[start] = (char)(negated       ? MARK_FIELD
                                  : digits      ? MARK_DIGIT
                                  : only_blanks ? ' '
                                                : MARK_OTHER);
    return at + (source[at] != '\0');
}

/* Reads what follows "(?". Returns where the body starts, or 0 if this opens no bracket. */
static size_t take_extension(struct sketcher *sketcher, size_t at, struct bracket *bracket)
{
    struct sketch *sketch = sketcher->sketch;
    const char *rest = sketch->source + at;
    size_t python = *rest == 'P';
    if (is_one_of(rest[python], "<'") && !is_one_of(rest[python + 1], "=!*")) {
        const char *name = rest + python + 1;
        bracket->name = arena_keep(&sketch->arena, xstrndup(name, strcspn(name, ">'")));
        return past(sketch->source, at + python + 1, ">'");
    }
    if (is_one_of(*rest, "<=!>|*"))
        return at + 1 + (*rest == '<');
    if (*rest == '(' && rest[1] == '?')
        return at;
    if (python || is_one_of(*rest, "(&+R") || is_digit(rest[*rest == '-'])) {
        *APPEND(&sketch->arena, &sketcher->references) =
            at + python + is_one_of(rest[python], "(&=>") + is_one_of(rest[1], "<'");
        sketch->is_intricate = true;
        return *rest == '(' ? past(sketch->source, at, ")") : 0;
    }
    size_t flags = *rest == '#' ? 0 : strcspn(rest, ":)");
    size_t set = strcspn(rest, "-:)");
    sketcher->has_comments |= flags && memchr(rest, 'x', set);
    sketcher->only_named |= flags && memchr(rest, 'n', set);
    sketch->is_intricate |= sketcher->has_comments;
    return rest[flags] == ':' ? at + flags + 1 : 0;
}

static size_t open_bracket(struct sketcher *sketcher, size_t at)
{
    struct sketch *sketch = sketcher->sketch;
    const char *source = sketch->source;
    const struct level *around = &sketcher->levels.items[sketcher->levels.count - 1];
    struct bracket bracket = {at, at + 1, sketch->length, around->bracket,
                              .branch = around->branch};
    if (source[at + 1] == '*') {
        size_t verb = at + strcspn(source + at, ":)");
        sketch->is_intricate = true;
        bracket.body = source[verb] == ':' ? verb + 1 : 0;
    } else if (source[at + 1] == '?') {
        bracket.body = take_extension(sketcher, at + 2, &bracket);
    }
    if (!bracket.body)
        return past(source, at, ")");
    if (bracket.name || (bracket.body == at + 1 && !sketcher->only_named))
        bracket.number = ++sketcher->count;
    sketch->marks[at] = MARK_OPEN;
    *APPEND(&sketch->arena, &sketcher->levels) =
        (struct level){(int)sketch->brackets.count, 0, string_starts(source + at, "(?|"),
                       sketcher->count, sketcher->count};
    *APPEND(&sketch->arena, &sketch->brackets) = bracket;
    return bracket.body;
}

static void end_branch(struct sketcher *sketcher, size_t at)
{
    struct level *level = &sketcher->levels.items[sketcher->levels.count - 1];
    level->most = sketcher->count > level->most ? sketcher->count : level->most;
    if (sketcher->sketch->source[at] == '|') {
        sketcher->sketch->marks[at] = MARK_OTHER;
        sketcher->count = level->resets ? level->first : sketcher->count;
        level->branch++;
    } else if (level->bracket >= 0) {
        sketcher->sketch->brackets.items[level->bracket].close = at;
        sketcher->count = level->most;
        sketcher->levels.count--;
    }
}

static size_t take_item(struct sketcher *sketcher, size_t at)
{
    struct sketch *sketch = sketcher->sketch;
    const char *source = sketch->source;
    char byte = source[at];
    size_t repeat = byte == '{' ? strspn(source + at + 1, "0123456789,") : 0;
    if (byte == '\\')
        return take_escape(sketcher, at);
    if (byte == '[')
        return take_class(sketch, at);
    if (byte == '(')
        return open_bracket(sketcher, at);
    if (sketcher->has_comments && is_one_of(byte, "# \t\n"))
        return byte == '#' ? past(source, at, "\n") : at + 1;
    if (repeat && source[at + 1 + repeat] == '}')
        return at + repeat + 2;
    if (byte == '|' || byte == ')')
        end_branch(sketcher, at);
    else if (byte != '+')
        sketch->marks[at] = (char)(is_one_of(byte, "?*")   ? MARK_OPTIONAL
                                   : is_one_of(byte, "^$") ? '\n'
                                   : byte == '.'           ? MARK_ANY
                                                           : byte);
    return at + 1;
}

/* One that counts from where it stands could mean any. */
static bool refers_to(const char *reference, const struct bracket *group)
{
    if (is_digit(*reference))
        return strtol(reference, NULL, 10) == group->number;
    return is_one_of(*reference, "+-") || (group->name && string_starts(reference, group->name) &&
                                           is_one_of(reference[strlen(group->name)], ")}>'"));
}

struct sketch sketch_of(const char *source)
{
    struct sketch sketch = {.source = source, .length = strlen(source)};
    sketch.marks = arena_zeroed(&sketch.arena, sketch.length + 1, 1);
    struct sketcher sketcher = {.sketch = &sketch};
    APPEND(&sketch.arena, &sketcher.levels)->bracket = -1;
    for (size_t at = 0; at < sketch.length;)
        at = take_item(&sketcher, at);
    FOR_EACH (group, sketch.brackets)
        FOR_EACH (reference, sketcher.references)
            group->is_referred_to |=
                *reference < sketch.length && refers_to(source + *reference, group);
    return sketch;
}

void sketch_free(struct sketch *sketch)
{
    arena_free(&sketch->arena);
}

const char *sketch_between(struct sketch *sketch, size_t from, size_t to, const char *omitted)
{
    char *marks = arena_zeroed(&sketch->arena, (to > from ? to - from : 0) + 1, 1);
    for (size_t length = 0; from < to; from++)
        if (sketch->marks[from] && !is_one_of(sketch->marks[from], omitted))
            marks[length++] = sketch->marks[from];
    return marks;
}

bool brackets_exclude(const struct sketch *sketch, const struct bracket *a, const struct bracket *b)
{
    while (a->parent != b->parent) {
        if (a->parent > b->parent)
            a = &sketch->brackets.items[a->parent];
        else
            b = &sketch->brackets.items[b->parent];
    }
    return a->branch != b->branch;
}
