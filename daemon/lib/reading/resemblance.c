#include "reading/resemblance.h"

#include "core/syntax/sketch.h"

#include <ctype.h>
#include <stdbool.h>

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

static void end_wording(struct wordings *wordings, struct wording *wording)
{
    if (!wording->length)
        return;
    struct wording *shortest = &wordings->items[wordings->count % MOST_WORDINGS];
    if (wordings->count < MOST_WORDINGS)
        wordings->count++;
    else
        for (int i = 0; i < MOST_WORDINGS; i++)
            shortest =
                wordings->items[i].length < shortest->length ? &wordings->items[i] : shortest;
    if (wording->length > shortest->length)
        *shortest = *wording;
    *wording = (struct wording){0};
}

void wordings_of_pattern(struct wordings *wordings, const char *pattern)
{
    *wordings = (struct wordings){0};
    struct wording wording = {0};
    AUTO_SKETCH struct sketch sketch = sketch_of(pattern);
    for (size_t i = 0; i < sketch.length; i++) {
        unsigned char mark = (unsigned char)sketch.marks[i];
        /* Blanks and digits part no wording, since a folded line has none. */
        if ((mark >= MARK_FIELD && mark <= MARK_OPEN) || wording.length == LONGEST_WORDING)
            end_wording(wordings, &wording);
        if (counts(mark))
            wording.places[tolower(mark)] |= UINT64_C(1) << wording.length++;
    }
    end_wording(wordings, &wording);
}

/* ---- Lines ---- */

/* The fewest edits that make the wording of any part of the line, by Myers's bit vectors. */
static int distance(const struct wording *wording, const char *folded, size_t length)
{
    uint64_t last = UINT64_C(1) << (wording->length - 1);
    uint64_t rises = UINT64_MAX;
    uint64_t falls = 0;
    int edits = wording->length;
    int fewest = edits;
    for (size_t i = 0; i < length && fewest; i++) {
        uint64_t equal = wording->places[(unsigned char)folded[i]];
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

int resemblance(const struct wordings *wordings, const char *folded, size_t length)
{
    int total = 0;
    for (int i = 0; i < wordings->count; i++) {
        /* Any long line has half of a wording's letters somewhere. */
        int score = wordings->items[i].length - 2 * distance(&wordings->items[i], folded, length);
        total += score > 0 ? score : 0;
    }
    return total;
}
