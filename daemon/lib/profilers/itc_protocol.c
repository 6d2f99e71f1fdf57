/* itc_protocol.c - the INFO lines of a Trace Collector's protocol file:
 *     INFO NUMPROCS 2
 *     INFO CLUSTERDEF "n1" 0:4711 1:4712
 *     INFO TIMING "1":2.329000e-03                                                          */
#include "profilers/reports.h"

#include "campaign/text.h"
#include "campaign/units.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SEPARATORS " \t\r\n\""

enum { MOST_RANKS = 10 * 1000 * 1000 };

struct protocol {
    int64_t size;
    json_object *ranks; /* by number, as text: the file need not be as long as it claims */
};

/* "RANK" or "RANK:PID". NULL if there is no such rank. */
static json_object *rank_named(const struct protocol *protocol, char *word)
{
    int64_t number = 0;
    if (!word || !parse_integer(strsep(&word, ":"), &number) || number < 0 || number >= MOST_RANKS)
        return NULL;
    struct label key = format_number((double)number);
    if (!field(protocol->ranks, key.text))
        put_int(put(protocol->ranks, key.text, json_object_new_object()), "rank", number);
    return field(protocol->ranks, key.text);
}

static bool read_node(const struct protocol *protocol, char **state)
{
    const char *name = strtok_r(NULL, SEPARATORS, state);
    AUTO_TEXT struct text host = {0};
    text_append_utf8(&host, name, name ? strnlen(name, LONGEST_FRAME_NAME) : 0);
    for (char *word = NULL; name && (word = strtok_r(NULL, SEPARATORS, state));) {
        json_object *rank = rank_named(protocol, word);
        if (!rank)
            return false;
        put_text(rank, "host", text_string(&host));
    }
    return name != NULL;
}

static bool read_line(struct protocol *protocol, char *line)
{
    char *state = NULL;
    const char *first = strtok_r(line, SEPARATORS, &state);
    const char *kind = first ? strtok_r(NULL, SEPARATORS, &state) : NULL;
    if (!kind || strcasecmp(first, "INFO") != 0)
        return true;
    if (strcasecmp(kind, "NUMPROCS") == 0)
        return parse_integer(strtok_r(NULL, SEPARATORS, &state), &protocol->size);
    if (strcasecmp(kind, "CLUSTERDEF") == 0)
        return read_node(protocol, &state);
    if (strcasecmp(kind, "TIMING") != 0)
        return true;
    json_object *rank = rank_named(protocol, strtok_r(NULL, SEPARATORS ":", &state));
    const char *figure = rank ? strtok_r(NULL, SEPARATORS ":", &state) : NULL;
    double seconds = 0;
    if (!figure || !parse_real(figure, &seconds))
        return false;
    put_number(rank, "elapsed", seconds);
    return true;
}

int itc_protocol_read(FILE *stream, void *report, struct error *err)
{
    AUTO_JSON json_object *ranks = json_object_new_object();
    struct protocol protocol = {.ranks = ranks};
    AUTO_FREE char *line = NULL;
    size_t capacity = 0;
    for (size_t number = 1; getline(&line, &capacity, stream) > 0; number++)
        if (!read_line(&protocol, line))
            return error_set(err, ERROR_INVALID, "line %zu is damaged", number);
    if (protocol.size < 1)
        return error_set(err, ERROR_INVALID, "it is no protocol file: it has no INFO NUMPROCS");
    json_object *list =
        put(((struct report *)report)->recording->facts, "ranks", json_object_new_array());
    for (int64_t number = 0; number < protocol.size; number++)
        if (!list_add(list, json_object_get(field(ranks, format_number((double)number).text))))
            return error_set(err, ERROR_INVALID, "it is cut short: rank %lld of %lld is missing",
                             (long long)number, (long long)protocol.size);
    return 0;
}
