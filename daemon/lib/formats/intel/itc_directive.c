#include "formats/intel/itc_directive.h"

#include "formats/intel/words.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *const names[] = {
    [DIRECTIVE_UNKNOWN] = "",
    [DIRECTIVE_SWITCH] =
        " ALTSTACK AUTOFLUSH CHECK-TRACING COMPRESS-RAW-DATA DEMANGLE ENTER-USERCODE ENVIRONMENT"
        " EXTENDED-VTF FLUSH-PID INTERNAL-MPI ITFLOGFILE KEEP-RAW-EVENTS MEM-OVERWRITE"
        " PCTRACE-CACHE PCTRACE-FAST STF-USE-HW-STRUCTURE SYNCED-CLUSTER SYNCED-HOST"
        " SYNCED-RUNTIME TIMER-DUMP UNIFY-COUNTERS UNIFY-GROUPS UNIFY-SCLS UNIFY-SYMBOLS ",
    [DIRECTIVE_NUMBER] =
        " ACTIVITY-HASHSIZE CHECK-LEAK-REPORT-SIZE CHECK-MAX-DATATYPES CHECK-MAX-ERRORS"
        " CHECK-MAX-PENDING CHECK-MAX-REPORTS CHECK-MAX-REQUESTS CHECK-SUPPRESSION-LIMIT"
        " CHECK-TIMEOUT CLASS-HASHSIZE COUNTER-HASHSIZE DEADLOCK-TIMEOUT DEADLOCK-WARNING"
        " DETAILED-STATES EVENT-BITS FILEHANDLE-HASHSIZE FUNCTRACE-HASHSIZE GROUP-HASHSIZE"
        " HASHBUFFER-SIZE LOGFILE-RANK MATCH-HASHSIZE MEM-BLOCKSIZE MEM-FLUSHBLOCKS MEM-INFO"
        " MEM-MAXBLOCKS MEM-MINBLOCKS OS-COUNTER-DELAY PCTRACE SCL-HASHSIZE STATISTICS"
        " STF-ACT-TIMELINE STF-CHUNKSIZE STF-PROCS-PER-FILE SYMBOL-HASHSIZE SYNC-MAX-DURATION"
        " SYNC-MAX-MESSAGES SYNC-PERIOD SYNC-SKEW TIMER-SHIFT TIMER-SKIP VERBOSE ",
    [DIRECTIVE_TEXT] = " CURRENT-DIR HANDLE-SIGNALS LOGFILE-FORMAT NMCMD PROGNAME TIMER ",
    [DIRECTIVE_FILTER] = " ACTIVITY STATE SYMBOL ",
    [DIRECTIVE_RANKS] = " PROCESS ",
    [DIRECTIVE_LIST] =
        " CHECK CLUSTER COUNTER GROUP IGNORE-CODE PLUGIN STOPFILE-NAME TIME-WINDOWS ",
    [DIRECTIVE_OUTPUT] = " FLUSH-PREFIX LOGFILE-NAME LOGFILE-PREFIX PROTOFILE-NAME ",
    [DIRECTIVE_OBSOLETE] =
        " ALL-FRAME ALL-PROCS-FRAME COMMUNICATOR-HASHSIZE DATA-PER-FRAME DYNAMIC-STATS FRAME"
        " FRAME-GROUP FRAME-USE-HW-STRUCTURE FRAMES-MAXNUM FRAMES-PER-RUNTIME MESSAGE-THUMB-SIZE"
        " PARREGION-HASHSIZE PROCS-PER-FRAME SECONDS-PER-FRAME SYNC-DURATION THUMBNAIL ",
    [DIRECTIVE_INFO] = " INFO ",
};

enum itc_directive_kind itc_directive_kind_of(const char *name)
{
    AUTO_FREE char *spaced = xformat(" %s ", name);
    for (size_t kind = 0; kind < COUNT_OF(names); kind++)
        if (strstr(names[kind], spaced))
            return (enum itc_directive_kind)kind;
    return DIRECTIVE_UNKNOWN;
}

char *itc_directive_nearest(const char *name)
{
    AUTO_STRINGS struct strings known = {0};
    for (size_t kind = 0; kind < COUNT_OF(names); kind++)
        for (const char *at = names[kind]; *at && at[1]; at += 1 + strcspn(at + 1, " "))
            strings_add_owned(&known, xstrndup(at + 1, strcspn(at + 1, " ")));
    return xstrdup(strings_nearest(&known, name));
}

static char *canonical_name(const char *word, size_t length)
{
    char *name = xstrndup(word, length);
    for (char *at = name; *at; at++)
        *at = (char)(*at == '_' ? '-' : toupper((unsigned char)*at));
    return name;
}

static bool is_switch(const char *word)
{
    static const char *const values[] = {"on", "off", "true", "false", "yes", "no", "0", "1"};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        if (strcasecmp(word, values[i]) == 0)
            return true;
    return false;
}

static bool is_amount(const char *word)
{
    return is_switch(word) || isdigit((unsigned char)word[strspn(word, "-.")]);
}

static const char *fault_of(const struct itc_directive *directive)
{
    size_t count = directive->words.count;
    const char *first = count ? directive->words.items[0] : "";
    const char *second = count > 1 ? directive->words.items[1] : "";
    switch (directive->kind) {
    case DIRECTIVE_UNKNOWN:
        return NULL;
    case DIRECTIVE_SWITCH:
        return !count || is_switch(first) ? NULL : "ON or OFF";
    case DIRECTIVE_NUMBER:
        return !count || is_amount(first) ? NULL : "a number";
    case DIRECTIVE_FILTER:
        return is_amount(second) || strcasestr(second, "fold") || !strcasecmp(second, "toplevel")
                   ? NULL
                   : "a pattern, and then ON, OFF, FOLD, UNFOLD or a level";
    case DIRECTIVE_RANKS:
        return count && strchr("0123456789Nn", *first) && !first[strspn(first, "0123456789Nn:,-")]
                   ? NULL
                   : "ranks such as 0:N:2, and then ON or OFF";
    default:
        return count && *first != '=' ? NULL : "a value";
    }
}

struct itc_directive itc_directive_parse(const char *line)
{
    struct itc_directive directive = {0};
    line += strspn(line, " \t");
    size_t length = strcspn(line, "\n");
    while (length && strchr(" \t", line[length - 1]))
        length--;
    AUTO_FREE char *text = xstrndup(line, length);
    if (*text == '#' && strcasestr(text, " was not set explicitly")) {
        const char *name = text + strspn(text, "# \t");
        directive.unset = canonical_name(name, strcspn(name, " \t"));
    }
    if (!*text || *text == '#')
        return directive;
    length = strcspn(text, " \t");
    directive.name = canonical_name(text, length);
    directive.kind = itc_directive_kind_of(directive.name);
    directive.rest = xstrdup(text + length + strspn(text + length, " \t"));
    bool closed = words_split(directive.rest, &directive.words);
    directive.fault = closed || !directive.kind ? fault_of(&directive) : "a closing quote";
    return directive;
}

void itc_directive_free(struct itc_directive *directive)
{
    free(directive->name);
    free(directive->rest);
    free(directive->unset);
    strings_free(&directive->words);
}
