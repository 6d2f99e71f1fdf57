#include "schedulers/constraint.h"

#include "campaign/memory.h"

#include <string.h>

enum { DEEPEST_NESTING = 8 };

struct reader {
    const char *at;
    const char *features;
    bool lost;
};

bool comma_list_has(const char *list, const char *item)
{
    size_t length = strlen(item);
    for (const char *at = list; at && *at; at += *at == ',') {
        size_t span = strcspn(at, ",");
        if (span == length && strncmp(at, item, length) == 0)
            return true;
        at += span;
    }
    return false;
}

static bool read_expression(struct reader *reader, int depth);

static bool read_term(struct reader *reader, int depth)
{
    if ((*reader->at == '(' || *reader->at == '[') && depth < DEEPEST_NESTING) {
        char closer = *reader->at++ == '(' ? ')' : ']';
        bool value = read_expression(reader, depth + 1);
        if (*reader->at == closer)
            reader->at++;
        else
            reader->lost = true;
        return value;
    }
    size_t length = strcspn(reader->at, "&,|()[]*! ");
    AUTO_FREE char *feature = xstrndup(reader->at, length);
    reader->at += length;
    reader->lost |= length == 0;
    return comma_list_has(reader->features, feature);
}

/* From left to right: in Slurm, & binds no tighter than |. */
static bool read_expression(struct reader *reader, int depth)
{
    bool value = read_term(reader, depth);
    while (*reader->at && strchr("&,|", *reader->at)) {
        bool either = *reader->at++ == '|';
        bool next = read_term(reader, depth);
        value = either ? value || next : value && next;
    }
    return value;
}

bool constraint_admits(const char *constraint, const char *features)
{
    if (!constraint)
        return true;
    struct reader reader = {.at = constraint, .features = features};
    bool value = read_expression(&reader, 0);
    return value || reader.lost || *reader.at;
}
