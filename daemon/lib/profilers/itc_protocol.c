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

struct itc_protocol {
    int64_t size;
    struct arena *arena;
    TABLE_OF(, struct recording) ranks; /* by number: the file need not be as long as it claims */
};

/* "RANK" or "RANK:PID". NULL if there is no such rank. */
static struct recording *rank_named(struct itc_protocol *protocol, char *word)
{
    int64_t number = 0;
    if (!word || !parse_integer(strsep(&word, ":"), &number) || number < 0 || number >= MOST_RANKS)
        return NULL;
    struct label key = format_number((double)number);
    if (!TABLE_GET(protocol->ranks, key.text))
        *TABLE_PUT(&protocol->ranks, key.text) = BLANK(recording);
    return TABLE_GET(protocol->ranks, key.text);
}

static bool read_node(struct itc_protocol *protocol, char **state)
{
    const char *name = strtok_r(NULL, SEPARATORS, state);
    AUTO_TEXT struct text host = {0};
    text_append_utf8(&host, name, name ? strnlen(name, LONGEST_FRAME_NAME) : 0);
    const char *kept = arena_text(protocol->arena, text_string(&host));
    for (char *word = NULL; name && (word = strtok_r(NULL, SEPARATORS, state));) {
        struct recording *rank = rank_named(protocol, word);
        if (!rank)
            return false;
        rank->place.host = kept;
    }
    return name != NULL;
}

static bool read_line(struct itc_protocol *protocol, char *line)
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
    struct recording *rank = rank_named(protocol, strtok_r(NULL, SEPARATORS ":", &state));
    const char *figure = rank ? strtok_r(NULL, SEPARATORS ":", &state) : NULL;
    return figure && parse_real(figure, &rank->elapsed);
}

static int read_protocol(FILE *stream, struct itc_protocol *protocol, struct recording_list *ranks,
                         struct error *err)
{
    AUTO_FREE char *line = NULL;
    size_t capacity = 0;
    for (size_t number = 1; getline(&line, &capacity, stream) > 0; number++)
        if (!read_line(protocol, line))
            return error_set(err, ERROR_INVALID, "line %zu is damaged", number);
    if (protocol->size < 1)
        return error_set(err, ERROR_INVALID, "it is no protocol file: it has no INFO NUMPROCS");
    for (int number = 0; number < protocol->size; number++) {
        struct recording *rank = TABLE_GET(protocol->ranks, format_number(number).text);
        if (!rank)
            return error_set(err, ERROR_INVALID, "it is cut short: rank %d of %lld is missing",
                             number, (long long)protocol->size);
        rank->place.rank = number;
        *APPEND(protocol->arena, ranks) = *rank;
    }
    return 0;
}

int itc_protocol_read(FILE *stream, struct tool_report *report, struct error *err)
{
    struct itc_protocol protocol = {.arena = report->arena};
    int outcome = read_protocol(stream, &protocol, &report->ranks, err);
    table_free(&protocol.ranks);
    return outcome;
}
