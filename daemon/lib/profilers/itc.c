/* itc.c - Intel Trace Collector: a library that is preloaded into every rank, as `mpirun -trace`
 * does. The trace is the result; its protocol file gives each rank's host and time. */
#include "profilers/profiler.h"

#include "campaign/files.h"
#include "campaign/text.h"
#include "campaign/units.h"
#include "profilers/tool.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

/* ---- The INFO lines of a protocol ----
 *     INFO NUMPROCS 2
 *     INFO CLUSTERDEF "n1" 0:4711 1:4712
 *     INFO TIMING "1":2.329000e-03                                                          */

#define SEPARATORS " \t\r\n\""

enum { MOST_RANKS = 10 * 1000 * 1000 };

TABLE_OF(traced_ranks, struct recording);

struct itc_protocol {
    int64_t size;
    struct arena *arena;
    struct traced_ranks *ranks; /* by number: the file need not be as long as it claims */
};

/* "RANK" or "RANK:PID". NULL if there is no such rank. */
static struct recording *rank_named(struct itc_protocol *protocol, char *word)
{
    int64_t number = 0;
    if (!word || !parse_integer(strsep(&word, ":"), &number) || number < 0 || number >= MOST_RANKS)
        return NULL;
    struct label key = format_number((double)number);
    if (!TABLE_GET(*protocol->ranks, key.text))
        *TABLE_PUT(protocol->ranks, key.text) = BLANK(recording);
    return TABLE_GET(*protocol->ranks, key.text);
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

int itc_protocol_read(FILE *stream, struct tool_report *report, struct error *err)
{
    AUTO_TABLE struct traced_ranks ranks = {0};
    struct itc_protocol protocol = {0, report->arena, &ranks};
    AUTO_FREE char *line = NULL;
    size_t capacity = 0;
    for (size_t number = 1; getline(&line, &capacity, stream) > 0; number++)
        if (!read_line(&protocol, line))
            return error_set(err, ERROR_INVALID, "line %zu is damaged", number);
    if (protocol.size < 1)
        return error_set(err, ERROR_INVALID, "it is no protocol file: it has no INFO NUMPROCS");
    for (int number = 0; number < protocol.size; number++) {
        struct recording *rank = TABLE_GET(ranks, format_number(number).text);
        if (!rank)
            return error_set(err, ERROR_INVALID, "it is cut short: rank %d of %lld is missing",
                             number, (long long)protocol.size);
        rank->place.rank = number;
        *APPEND(report->arena, &report->ranks) = *rank;
    }
    return 0;
}

/* ---- Tracing ---- */

#define CONFIGURATION "trace.conf"
#define TRACE "trace"

static const char *library_for(const struct profile_settings *settings)
{
    return FIND(settings->args, "-check_mpi")         ? "libVTmc.so"
           : FIND(settings->args, "-trace-imbalance") ? "libVTim.so"
                                                      : "libVT.so";
}

static int check(const struct profiler_site *site, const struct profile_settings *settings,
                 struct profiler_choice *choice, struct error *err)
{
    static const char *const places[][2] = {
        {"VT_SLIB_DIR", "."}, {"VT_ROOT", "slib"}, {"LD_LIBRARY_PATH", "."}};
    const char *library = library_for(settings);
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        FOR_EACH_PART (start, environment_get(site->environment, places[i][0]), ":") {
            AUTO_FREE char *folder = path_join(start, places[i][1]);
            AUTO_FREE char *path = path_join(folder, library);
            if (*folder != '/' || access(path, R_OK) < 0)
                continue;
            if (string_equals(site->mpi, "openmpi"))
                return error_set(err, ERROR_INVALID,
                                 "the Trace Collector cannot trace Open MPI; build the program "
                                 "with Intel MPI or MPICH");
            choice->library = arena_text(site->arena, path);
            return 0;
        }
    }
    return error_set(err, ERROR_NOT_FOUND,
                     "the Trace Collector's %s is not in $VT_ROOT/slib or on LD_LIBRARY_PATH; load "
                     "it in `setup`, as with: source /opt/intel/oneapi/setvars.sh",
                     library);
}

/* The paths come last, so that they override those of an earlier run. */
static int prepare(struct profiling *profiling, struct error *err)
{
    AUTO_STRINGS struct strings lines = {0};
    AUTO_FREE char *trace = path_join(profiling->directory, TRACE);
    strings_add_texts(&lines, profiling->settings.directives);
    strings_add_owned(&lines, xformat("LOGFILE-PREFIX \"%s\"", trace));
    strings_add(&lines, "LOGFILE-NAME \"" TRACE ".stf\"");
    strings_add(&lines, "PROTOFILE-NAME \"" TRACE ".prot\"\n");
    AUTO_FREE char *text = strings_join(&lines, "\n");
    AUTO_FREE char *path = path_join(profiling->directory, CONFIGURATION);
    return directory_create(trace, err) < 0 ? -1
                                            : file_replace(path, text, strlen(text), 0600, err);
}

static void wrap(const struct profiling *profiling, char *const *command, struct strings *argv)
{
    const char *others = getenv("LD_PRELOAD");
    AUTO_FREE char *preload =
        xformat("%s%s%s", profiling->choice.library, others ? ":" : "", others ? others : "");
    setenv("LD_PRELOAD", preload, 1);
    setenv("VT_CONFIG", session_format(profiling, "%s/" CONFIGURATION, profiling->directory), 1);
    unsetenv("VT_LOGFILE_PREFIX");
    unsetenv("VT_LOGFILE_NAME");
    unsetenv("VT_PROTOFILE_NAME");
    strings_add_all(argv, command);
}

static int read_run(const struct profiling *profiling, struct recording_list wrapped,
                    struct digest *digest, struct error *err)
{
    (void)wrapped;
    AUTO_STRINGS struct strings protocols = {0};
    AUTO_STRINGS struct strings files = {0};
    paths_matching(profiling->directory, TRACE "/*.prot", &protocols);
    paths_matching(profiling->directory, TRACE "/*", &files);
    if (files.count == protocols.count)
        return error_set(err, ERROR_INVALID,
                         "no trace appeared; the program has to link Intel MPI or MPICH "
                         "dynamically, and to call MPI_Finalize");
    if (!protocols.count)
        return error_set(err, ERROR_INVALID, "the trace has no protocol file, so it is incomplete");
    struct tool_report protocol = {.arena = profiling->arena};
    if (file_read_with(protocols.items[0], itc_protocol_read, &protocol, err) < 0)
        return -1;
    FOR_EACH (rank, protocol.ranks)
        digest_add(digest, rank);
    return 0;
}

const struct profiler itc_profiler = {
    .tool = TOOL_ITC,
    .keys = "directives args",
    .check = check,
    .prepare = prepare,
    .wrap = wrap,
    .read_run = read_run,
};
