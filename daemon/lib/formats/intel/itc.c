/* itc.c - the Trace Collector's files, which have a directive on each line. */
#include "formats/intel/intel.h"

#include "core/syntax/tokens.h"
#include "formats/intel/itc_run.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* ---- One line ---- */

enum itc_directive_kind {
    DIRECTIVE_UNKNOWN,
    DIRECTIVE_SWITCH,
    DIRECTIVE_NUMBER, /* a count, a size or a time */
    DIRECTIVE_TEXT,
    DIRECTIVE_FILTER,   /* of functions; their order matters */
    DIRECTIVE_RANKS,    /* PROCESS */
    DIRECTIVE_LIST,     /* may repeat, and has no default */
    DIRECTIVE_OUTPUT,   /* where one run wrote */
    DIRECTIVE_OBSOLETE, /* of Vampirtrace */
    DIRECTIVE_INFO,
};

struct itc_directive {
    char *name; /* in capitals and with hyphens; NULL for a comment or a blank line */
    enum itc_directive_kind kind;
    char *rest;               /* what follows the name, as written */
    struct split_words words; /* the same, split and without quotes */
    const char *fault;        /* what it should have been, or NULL */
    char *unset;              /* NAME, if the line is "# NAME was not set explicitly." */
};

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

static enum itc_directive_kind itc_directive_kind_of(const char *name)
{
    for (size_t kind = 0; kind < COUNT_OF(names); kind++)
        if (word_is_among(name, names[kind]))
            return (enum itc_directive_kind)kind;
    return DIRECTIVE_UNKNOWN;
}

/* The known name that this is most likely a misspelling of, or NULL. */
static const char *itc_directive_nearest(struct arena *arena, const char *name)
{
    struct split_words known = {0};
    for (size_t kind = 0; kind < COUNT_OF(names); kind++)
        words_split(arena, names[kind], &known);
    return strings_nearest(&(struct strings){known.items, .count = known.count}, name);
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
    AUTO_FREE char *name = canonical_name(word, strlen(word));
    return word_is_among(name, "ON OFF TRUE FALSE YES NO 0 1");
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

static struct itc_directive itc_directive_parse(struct arena *arena, const char *line)
{
    struct itc_directive directive = {0};
    line += strspn(line, " \t");
    size_t length = strcspn(line, "\n");
    while (length && strchr(" \t", line[length - 1]))
        length--;
    char *text = arena_keep(arena, xstrndup(line, length));
    if (*text == '#' && strcasestr(text, " was not set explicitly")) {
        const char *name = text + strspn(text, "# \t");
        directive.unset = arena_keep(arena, canonical_name(name, strcspn(name, " \t")));
    }
    if (!*text || *text == '#')
        return directive;
    length = strcspn(text, " \t");
    directive.name = arena_keep(arena, canonical_name(text, length));
    directive.kind = itc_directive_kind_of(directive.name);
    directive.rest = text + length + strspn(text + length, " \t");
    bool closed = words_split(arena, directive.rest, &directive.words);
    directive.fault = closed || !directive.kind ? fault_of(&directive) : "a closing quote";
    return directive;
}

/* ---- The file ---- */

struct itc_file {
    struct draft draft;
    struct traced_run run;
    char *unset;   /* what the latest comment says was not set, until a directive uses it up */
    bool begun;    /* whatever title there is lies behind */
    bool protocol; /* the collector wrote the file */
    size_t defaults, unknowns;
    struct texts filters; /* default ones wait here, as they matter only before one of the user's */
};

/* "Cluster run of May" is a title, though CLUSTER is a directive. */
static bool is_evident(const struct itc_directive *directive, const char *line)
{
    if (!directive->kind || directive->fault)
        return false;
    line += strspn(line, " \t");
    bool capitalised = isupper((unsigned char)line[0]) && islower((unsigned char)line[1]);
    bool checked = directive->kind == DIRECTIVE_FILTER || directive->kind == DIRECTIVE_RANKS;
    return checked || strchr(directive->name, '-') || !capitalised ||
           (directive->words.count == 1 && directive->kind != DIRECTIVE_LIST);
}

bool itc_recognizes(const struct import *import)
{
    size_t evident = 0;
    size_t others = 0;
    for (const char *line = import->bytes; *line; line = line_after(line)) {
        AUTO_ARENA struct arena arena = {0};
        struct itc_directive directive = itc_directive_parse(&arena, line);
        if (directive.unset && itc_directive_kind_of(directive.unset))
            return true;
        if (is_evident(&directive, line))
            evident++;
        else
            others += directive.name != NULL;
    }
    return evident && others <= 2 * evident;
}

static const char *written_out(struct itc_file *itc, const struct itc_directive *directive)
{
    return arena_format(itc->draft.arena, "%s%s%s", directive->name, *directive->rest ? " " : "",
                        directive->rest);
}

/* The comment on one kind of filter may stand above another kind. */
static void read_filter(struct itc_file *itc, const struct itc_directive *directive)
{
    static const char *const defaults[] = {"\"*\" ON", "\"*:*\" ON", "\"SYSTEM:*\" OFF"};
    *APPEND(itc->draft.arena, &itc->filters) = written_out(itc, directive);
    if (itc->unset && itc_directive_kind_of(itc->unset) == DIRECTIVE_FILTER &&
        string_index(directive->rest, defaults, COUNT_OF(defaults)) >= 0)
        return;
    FOR_EACH (filter, itc->filters)
        draft_add(&itc->draft, "profile.directives", *filter);
    itc->filters.count = 0;
    itc->unset = NULL;
}

static void read_option(struct itc_file *itc, const struct itc_directive *directive)
{
    struct draft *draft = &itc->draft;
    bool is_default = string_equals(itc->unset, directive->name) &&
                      directive->kind != DIRECTIVE_LIST && directive->kind != DIRECTIVE_RANKS;
    itc->unset = NULL;
    if (string_equals(directive->name, "PROGNAME")) {
        itc->protocol |= is_default;
        json_object_object_del(draft->document, "command");
        if (*directive->words.items[0])
            draft_set_command(draft, (char *[]){directive->words.items[0], NULL});
    } else if (string_equals(directive->name, "CURRENT-DIR")) {
        draft_set(draft, "directory", directive->words.items[0]);
    } else if (is_default) {
        itc->defaults++;
    } else if (directive->kind == DIRECTIVE_OUTPUT) {
        draft_warn(draft, "ignored", "%s is ignored: each traced run writes to a place of its own",
                   directive->name);
    } else if (directive->kind == DIRECTIVE_OBSOLETE) {
        draft_warn(draft, "ignored", "%s is ignored: only Vampirtrace knew it", directive->name);
    } else {
        draft_add(&itc->draft, "profile.directives", written_out(itc, directive));
    }
}

static void read_unknown(struct itc_file *itc, const struct itc_directive *directive,
                         const char *line)
{
    /* More are no slips of the pen, and the search for a near name is dear. */
    enum { MOST_SUGGESTIONS = 10 };
    const char *name = directive->name;
    bool shaped = !directive->kind && isalpha((unsigned char)*name) &&
                  !name[strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-")];
    const char *nearest = shaped && itc->unknowns++ < MOST_SUGGESTIONS
                              ? itc_directive_nearest(itc->draft.arena, name)
                              : NULL;
    if (!shaped || !(itc->begun || (nearest && strchr(nearest, '-')))) {
        line += strspn(line, " \t");
        draft_warn(&itc->draft, itc->begun ? "ignored" : "title",
                   "'%.*s' is no directive, and is ignored", (int)strcspn(line, "\n"), line);
        return;
    }
    draft_add(&itc->draft, "profile.directives", written_out(itc, directive));
    if (nearest)
        draft_warn(&itc->draft, "unknown", "%s is not known; did you mean %s?", name, nearest);
    else
        draft_warn(&itc->draft, "unknown", "%s is not known, and is passed on as it is", name);
}

static int read_line(struct itc_file *itc, const char *line)
{
    struct itc_directive directive = itc_directive_parse(itc->draft.arena, line);
    bool unfinished = !*strchrnul(line, '\n');
    if (directive.unset)
        itc->unset = directive.unset;
    itc->begun |= directive.unset || is_evident(&directive, line) ||
                  (directive.kind && string_starts(line, directive.name));
    if (!directive.name)
        return 0;
    if (itc->begun && directive.fault)
        return draft_refuse(&itc->draft, "%s%s needs %s",
                            unfinished ? "the file is cut short: " : "", directive.name,
                            directive.fault);
    if (!directive.kind && !directive.words.count && unfinished && itc->begun)
        return draft_refuse(&itc->draft, "the file is cut short after '%s'", directive.name);
    if (directive.kind == DIRECTIVE_INFO && itc->begun)
        return traced_run_note(&itc->run, &itc->draft, directive.words, unfinished);
    if (!itc->begun || (!directive.kind && !string_equals(itc->unset, directive.name)))
        read_unknown(itc, &directive, line);
    else if (directive.kind == DIRECTIVE_FILTER)
        read_filter(itc, &directive);
    else
        read_option(itc, &directive);
    return 0;
}

static int read_lines(struct itc_file *itc)
{
    struct draft *draft = &itc->draft;
    for (const char *line = draft->import->bytes; *line; line = line_after(line)) {
        draft->line++;
        if (read_line(itc, line) < 0)
            return -1;
    }
    bool ends_early =
        itc->protocol || ((itc->defaults || itc->unset) && !field(draft->document, "profile") &&
                          !field(draft->document, "command"));
    if (!itc->run.ranks && ends_early)
        return draft_refuse(draft,
                            "the protocol is cut short: it ends before INFO NUMPROCS; to use it as "
                            "a configuration, remove its comments");
    if (itc->run.ranks && !itc->run.hosts.entries && itc->protocol)
        return draft_refuse(draft, "the protocol is cut short: it has no INFO CLUSTERDEF");
    if (traced_run_finish(&itc->run, draft) < 0)
        return -1;
    draft_set_profiler(draft, "itc");
    const char *file = draft->import->file;
    if (itc->defaults)
        warning_add(draft->import->warnings, "ignored",
                    "%s: the %zu options that it marks as not set are left to the collector", file,
                    itc->defaults);
    if (field(draft->document, "command"))
        warning_add(draft->import->warnings, "unrecorded",
                    "%s: the Trace Collector records no arguments and no threads; if there were "
                    "any, use --set command='PROGRAM ARGUMENTS' and --set threads=N",
                    file);
    if (!itc->run.ranks)
        warning_add(draft->import->warnings, "unrecorded",
                    "%s: it has no number of ranks; give one with --set ranks=N", file);
    return 0;
}

json_object *itc_read(const struct import *import, struct error *err)
{
    AUTO_JSON json_object *document = json_object_new_object();
    AUTO_ARENA struct arena arena = {0};
    struct itc_file itc = {.draft = {import, document, &arena, err, 0}};
    int status = read_lines(&itc);
    table_free(&itc.run.hosts);
    table_free(&itc.run.times);
    return status < 0 ? NULL : json_object_get(document);
}
