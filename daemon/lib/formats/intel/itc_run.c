#include "formats/intel/itc_run.h"

#include "campaign/files.h"
#include "campaign/units.h"
#include "core/definition/sizes.h"

#include <string.h>
#include <strings.h>

#define AS_TEXT(count) format_number((double)(count)).text

/* The rank with which `word` starts, as in "3" or "3:2298". */
static bool read_rank(const char *word, int64_t *rank)
{
    AUTO_FREE char *digits = xstrndup(word, strcspn(word, ":"));
    return parse_integer(digits, rank) && *rank >= 0 && *rank < LARGEST_SIZE;
}

static bool note_node(struct traced_run *run, char *const *words)
{
    const char *host = *words;
    for (int64_t rank = 0; *++words && read_rank(*words, &rank);)
        *TABLE_PUT(&run->hosts, AS_TEXT(rank)) = host;
    return !*words;
}

/* The collector ends every time with an exponent of two digits, which shows a cut within one. */
static bool note_time(struct traced_run *run, const char *word, bool unfinished)
{
    const char *colon = strchr(word, ':');
    const char *exponent = strpbrk(word, "eE");
    double seconds = 0;
    int64_t rank = 0;
    if (!read_rank(word, &rank) || !colon || !parse_real(colon + 1, &seconds) || seconds < 0 ||
        (unfinished && (!exponent || strlen(exponent) < strlen("e+00"))))
        return false;
    *TABLE_PUT(&run->times, AS_TEXT(rank)) = seconds;
    return true;
}

int traced_run_note(struct traced_run *run, struct draft *draft, struct split_words words,
                    bool unfinished)
{
    const char *kind = words.items[0];
    char *const *values = words.items + 1;
    bool fine = true;
    if (strcasecmp(kind, "NUMPROCS") == 0)
        fine = *values && parse_integer(*values, &run->ranks) && run->ranks > 0 &&
               run->ranks <= LARGEST_SIZE;
    else if (strcasecmp(kind, "CLUSTERDEF") == 0)
        fine = words.count > 2 && note_node(run, values);
    else if (strcasecmp(kind, "TIMING") == 0)
        fine = *values && note_time(run, *values, unfinished);
    else if (strcasecmp(kind, "PROCESS") == 0)
        fine = words.count > 2;
    else if (strcasecmp(kind, "BINMODE") != 0 && unfinished && !*values)
        fine = false;
    else if (strcasecmp(kind, "BINMODE") != 0)
        draft_warn(draft, "ignored", "INFO %s is not known, and is ignored", kind);
    return fine ? 0 : draft_refuse(draft, "INFO %s is cut short or damaged", kind);
}

static int check_coverage(const struct traced_run *run, struct lh_table *map, const char *kind,
                          struct draft *draft)
{
    for (int64_t rank = 0; map && rank < run->ranks; rank++)
        if (!table_get(map, AS_TEXT(rank)))
            return draft_refuse(draft, "the file is cut short: INFO %s lacks rank %s of %s", kind,
                                AS_TEXT(rank), AS_TEXT(run->ranks));
    if ((int64_t)table_count(map) > run->ranks)
        return draft_refuse(draft, "INFO %s has more ranks than INFO NUMPROCS", kind);
    return 0;
}

static void set_nodes(const struct traced_run *run, struct draft *draft)
{
    AUTO_TABLE struct counts loads = {0};
    int64_t most = 0;
    int64_t changes = 0;
    const char *previous = NULL;
    for (int64_t rank = 0; rank < run->ranks; rank++) {
        const char *host = *TABLE_GET(run->hosts, AS_TEXT(rank));
        int64_t load = ++*TABLE_PUT(&loads, host);
        most = load > most ? load : most;
        changes += !string_equals(host, previous);
        previous = host;
    }
    int64_t nodes = (int64_t)TABLE_COUNT(loads);
    draft_set(draft, "parameters.nodes", AS_TEXT(nodes));
    if (changes == run->ranks && nodes < run->ranks)
        draft_set(draft, "launcher.map_by", "node");
    else if (changes > nodes)
        draft_warn(draft, "placement",
                   "the ranks were scattered over the nodes; runs keep them in order");
    if (most * nodes != run->ranks)
        draft_warn(
            draft, "placement",
            "the ranks were spread unevenly, with up to %s on a node; runs spread them evenly",
            AS_TEXT(most));
}

static void set_past_result(const struct traced_run *run, struct draft *draft)
{
    for (int64_t rank = 0; rank < run->ranks; rank++) {
        if (!(*TABLE_GET(run->times, AS_TEXT(rank)) > 0)) {
            draft_warn(draft, "unrecorded",
                       "INFO TIMING gives no time for rank %s, so there is no past result",
                       AS_TEXT(rank));
            return;
        }
    }
    draft_set(draft, "past_result.source", path_basename(draft->import->file));
    for (int64_t rank = 0; rank < run->ranks; rank++)
        draft_add(draft, "past_result.rank_times",
                  format_number(*TABLE_GET(run->times, AS_TEXT(rank))).text);
}

int traced_run_finish(const struct traced_run *run, struct draft *draft)
{
    if (!run->ranks && (run->hosts.entries || run->times.entries))
        return draft_refuse(draft, "the protocol has ranks, but no INFO NUMPROCS");
    if (!run->ranks)
        return 0;
    if (check_coverage(run, run->hosts.entries, "CLUSTERDEF", draft) < 0 ||
        check_coverage(run, run->times.entries, "TIMING", draft) < 0)
        return -1;
    if (run->hosts.entries)
        set_nodes(run, draft);
    draft_set(draft, "parameters.ranks", AS_TEXT(run->ranks));
    if (run->times.entries)
        set_past_result(run, draft);
    else
        draft_warn(draft, "unrecorded",
                   "the protocol ends without INFO TIMING, so there is no past result");
    return 0;
}
