#include "reading/resemblance.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

static bool counts(unsigned char byte)
{
    return byte > ' ' && byte != '.' && (byte < '0' || byte > '9');
}

size_t resemblance_fold(const char *line, size_t length, char *folded)
{
    size_t kept = 0;
    for (size_t i = 0; i < length; i++)
        if (counts((unsigned char)line[i]))
            folded[kept++] = (char)tolower((unsigned char)line[i]);
    return kept;
}

/* ---- The plain text of a pattern ---- */

static void end_phrase(struct phrases *phrases, struct phrase *phrase)
{
    if (!phrase->length)
        return;
    struct phrase *shortest = &phrases->items[phrases->count % MOST_PHRASES];
    if (phrases->count < MOST_PHRASES)
        phrases->count++;
    else
        for (int i = 0; i < MOST_PHRASES; i++)
            shortest = phrases->items[i].length < shortest->length ? &phrases->items[i] : shortest;
    if (phrase->length > shortest->length)
        *shortest = *phrase;
    *phrase = (struct phrase){0};
}

static const char *after(const char *at, const char *ends)
{
    at += strcspn(at, ends);
    return at + (*at != '\0');
}

static const char *after_class(const char *at)
{
    at += 1 + (at[1] == '^');
    for (at += *at == ']'; *at && *at != ']';)
        at = at[0] == '[' && at[1] == ':' ? after(at, "]") : at + 1 + (*at == '\\' && at[1]);
    return at + (*at != '\0');
}

/* Past the syntax that starts a group: (?<name>, (?i), (?:, (?<= and the like. */
static const char *after_opening(const char *at)
{
    return at[1] == '?' || at[1] == '*' ? after(at + 2, ">:=!)|") : at + 1;
}

void phrases_of_pattern(struct phrases *phrases, const char *pattern)
{
    *phrases = (struct phrases){0};
    struct phrase phrase = {0};
    for (const char *at = pattern; *at;) {
        bool is_escaped = *at == '\\' && at[1];
        unsigned char byte = (unsigned char)at[is_escaped];
        if (is_escaped ? isalnum(byte) : strchr("[(.|", byte) != NULL) {
            /* Blanks and digits part no phrase, since a folded line has none. */
            if (!is_escaped || !strchr("shtdbQE", byte))
                end_phrase(phrases, &phrase);
            at = is_escaped    ? at + 2
                 : byte == '[' ? after_class(at)
                 : byte == '(' ? after_opening(at)
                               : at + 1;
        } else if (!is_escaped && strchr("{)*+?^$", byte)) {
            at = byte == '{' ? after(at, "}") : at + 1;
        } else {
            if (phrase.length == LONGEST_PHRASE)
                end_phrase(phrases, &phrase);
            if (counts(byte))
                phrase.places[tolower(byte)] |= UINT64_C(1) << phrase.length++;
            at += 1 + is_escaped;
        }
    }
    end_phrase(phrases, &phrase);
}

/* ---- Lines ---- */

/* The fewest edits that make the phrase of any part of the line, by Myers's bit vectors. */
static int distance(const struct phrase *phrase, const char *folded, size_t length)
{
    uint64_t last = UINT64_C(1) << (phrase->length - 1);
    uint64_t rises = UINT64_MAX;
    uint64_t falls = 0;
    int edits = phrase->length;
    int fewest = edits;
    for (size_t i = 0; i < length && fewest; i++) {
        uint64_t equal = phrase->places[(unsigned char)folded[i]];
        uint64_t same = (((equal & rises) + rises) ^ rises) | equal | falls;
        uint64_t up = falls | ~(same | rises);
        uint64_t down = rises & same;
        edits += ((up & last) != 0) - ((down & last) != 0);
        rises = (down << 1) | ~(same | (up << 1));
        falls = (up << 1) & same;
        fewest = edits < fewest ? edits : fewest;
    }
    return fewest;
}

int resemblance(const struct phrases *phrases, const char *folded, size_t length)
{
    int total = 0;
    for (int i = 0; i < phrases->count; i++) {
        /* Any long line has half of a phrase's letters somewhere. */
        int score = phrases->items[i].length - 2 * distance(&phrases->items[i], folded, length);
        total += score > 0 ? score : 0;
    }
    return total;
}
