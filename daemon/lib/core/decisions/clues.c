#include "core/decisions/clues.h"

/* Others' text must not start a line of its own, where it could pass for a command of ours. */
void clues_tell(struct text *text, const struct clues *clues)
{
    if (!clues->lines.count || !clues->source)
        return;
    text_append(text, clues->matches ? "\nIt does match in " : "\nThe nearest lines of ");
    text_append_visible(text, clues->source, strlen(clues->source));
    text_append(text, ":");
    FOR_EACH (line, clues->lines) {
        text_append(text, "\n  | ");
        text_append_visible(text, *line, strlen(*line));
    }
}

void clues_mention(struct text *text, const struct clues *clues)
{
    if (clues->lines.count && clues->source)
        text_printf(
            text, clues->matches ? "; it does match in %s: %s" : "; the nearest line of %s is: %s",
            clues->source, clues->lines.items[0]);
}
