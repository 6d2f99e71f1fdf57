#include "formats/intel/itc.h"

#include "formats/encoding.h"
#include "formats/intel/itc_directive.h"
#include "formats/intel/itc_run.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct reading {
    struct draft draft;
    struct traced_run run;
    char *unset;   /* what the latest comment says was not set, until a directive uses it up */
    bool begun;    /* whatever title there is lies behind */
    bool protocol; /* the collector wrote the file */
    size_t defaults, unknowns;
    struct strings default_filters; /* these matter only before a filter of the user's */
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
        AUTO_DIRECTIVE struct itc_directive directive = itc_directive_parse(line);
        if (directive.unset && itc_directive_kind_of(directive.unset))
            return true;
        if (is_evident(&directive, line))
            evident++;
        else
            others += directive.name != NULL;
    }
    return evident && others <= 2 * evident;
}

static char *written_out(const struct itc_directive *directive)
{
    return xformat("%s%s%s", directive->name, *directive->rest ? " " : "", directive->rest);
}

static void keep(struct reading *reading, const struct itc_directive *directive)
{
    AUTO_FREE char *line = written_out(directive);
    draft_add(&reading->draft, "profile.directives", line);
}

/* The comment on one kind of filter may stand above another kind. */
static void read_filter(struct reading *reading, const struct itc_directive *directive)
{
    static const char *const defaults[] = {"\"*\" ON", "\"*:*\" ON", "\"SYSTEM:*\" OFF"};
    struct strings *waiting = &reading->default_filters;
    if (reading->unset && itc_directive_kind_of(reading->unset) == DIRECTIVE_FILTER &&
        string_index(directive->rest, defaults, COUNT_OF(defaults)) >= 0) {
        strings_add_owned(waiting, written_out(directive));
        return;
    }
    for (size_t i = 0; i < waiting->count; i++)
        draft_add(&reading->draft, "profile.directives", waiting->items[i]);
    strings_free(waiting);
    keep(reading, directive);
    free(reading->unset);
    reading->unset = NULL;
}

static void read_option(struct reading *reading, const struct itc_directive *directive)
{
    struct draft *draft = &reading->draft;
    bool is_default = string_equals(reading->unset, directive->name) &&
                      directive->kind != DIRECTIVE_LIST && directive->kind != DIRECTIVE_RANKS;
    free(reading->unset);
    reading->unset = NULL;
    if (string_equals(directive->name, "PROGNAME")) {
        reading->protocol |= is_default;
        json_object_object_del(draft->document, "command");
        if (*directive->words.items[0])
            draft_set_command(draft, (char *[]){directive->words.items[0], NULL});
    } else if (string_equals(directive->name, "CURRENT-DIR")) {
        draft_set(draft, "directory", directive->words.items[0]);
    } else if (is_default) {
        reading->defaults++;
    } else if (directive->kind == DIRECTIVE_OUTPUT) {
        draft_warn(draft, "ignored", "%s is ignored: each traced run writes to a place of its own",
                   directive->name);
    } else if (directive->kind == DIRECTIVE_OBSOLETE) {
        draft_warn(draft, "ignored", "%s is ignored: only Vampirtrace knew it", directive->name);
    } else {
        keep(reading, directive);
    }
}

static void read_unknown(struct reading *reading, const struct itc_directive *directive,
                         const char *line)
{
    /* More are no slips of the pen, and the search for a near name is dear. */
    enum { MOST_SUGGESTIONS = 10 };
    const char *name = directive->name;
    bool shaped = !directive->kind && isalpha((unsigned char)*name) &&
                  !name[strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-")];
    AUTO_FREE char *nearest =
        shaped && reading->unknowns++ < MOST_SUGGESTIONS ? itc_directive_nearest(name) : NULL;
    if (!shaped || !(reading->begun || (nearest && strchr(nearest, '-')))) {
        line += strspn(line, " \t");
        draft_warn(&reading->draft, reading->begun ? "ignored" : "title",
                   "'%.*s' is no directive, and is ignored", (int)strcspn(line, "\n"), line);
        return;
    }
    keep(reading, directive);
    if (nearest)
        draft_warn(&reading->draft, "unknown", "%s is not known; did you mean %s?", name, nearest);
    else
        draft_warn(&reading->draft, "unknown", "%s is not known, and is passed on as it is", name);
}

static int read_line(struct reading *reading, const char *line, struct error *err)
{
    AUTO_DIRECTIVE struct itc_directive directive = itc_directive_parse(line);
    bool unfinished = !*strchrnul(line, '\n');
    if (directive.unset) {
        free(reading->unset);
        reading->unset = xstrdup(directive.unset);
    }
    reading->begun |= directive.unset || is_evident(&directive, line) ||
                      (directive.kind && string_starts(line, directive.name));
    if (!directive.name)
        return 0;
    if (reading->begun && directive.fault)
        return draft_refuse(&reading->draft, err, "%s%s needs %s",
                            unfinished ? "the file is cut short: " : "", directive.name,
                            directive.fault);
    if (!directive.kind && !directive.words.count && unfinished && reading->begun)
        return draft_refuse(&reading->draft, err, "the file is cut short after '%s'",
                            directive.name);
    if (directive.kind == DIRECTIVE_INFO && reading->begun)
        return traced_run_note(&reading->run, &reading->draft, &directive.words, unfinished, err);
    if (!reading->begun || (!directive.kind && !string_equals(reading->unset, directive.name)))
        read_unknown(reading, &directive, line);
    else if (directive.kind == DIRECTIVE_FILTER)
        read_filter(reading, &directive);
    else
        read_option(reading, &directive);
    return 0;
}

static int read_lines(struct reading *reading, struct error *err)
{
    struct draft *draft = &reading->draft;
    for (const char *line = draft->import->bytes; *line; line = line_after(line)) {
        draft->line++;
        if (read_line(reading, line, err) < 0)
            return -1;
    }
    bool ends_early = reading->protocol ||
                      ((reading->defaults || reading->unset) &&
                       !field(draft->document, "profile") && !field(draft->document, "command"));
    if (!reading->run.ranks && ends_early)
        return draft_refuse(draft, err,
                            "the protocol is cut short: it ends before INFO NUMPROCS; to use it as "
                            "a configuration, remove its comments");
    if (reading->run.ranks && !reading->run.hosts && reading->protocol)
        return draft_refuse(draft, err, "the protocol is cut short: it has no INFO CLUSTERDEF");
    if (traced_run_finish(&reading->run, draft, err) < 0)
        return -1;
    draft_set_profiler(draft, "itc");
    const char *file = draft->import->file;
    if (reading->defaults)
        warning_add(draft->import->warnings, "ignored",
                    "%s: the %zu options that it marks as not set are left to the collector", file,
                    reading->defaults);
    if (field(draft->document, "command"))
        warning_add(draft->import->warnings, "unrecorded",
                    "%s: the Trace Collector records no arguments and no threads; if there were "
                    "any, use --set command='PROGRAM ARGUMENTS' and --set threads=N",
                    file);
    if (!reading->run.ranks)
        warning_add(draft->import->warnings, "unrecorded",
                    "%s: it has no number of ranks; give one with --set ranks=N", file);
    return 0;
}

json_object *itc_read(const struct import *import, struct error *err)
{
    AUTO_JSON json_object *document = json_object_new_object();
    struct reading reading = {.draft = {import, document, 0}};
    int status = read_lines(&reading, err);
    traced_run_free(&reading.run);
    free(reading.unset);
    strings_free(&reading.default_filters);
    return status < 0 ? NULL : json_object_get(document);
}
