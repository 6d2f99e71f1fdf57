/* vtune.c - Intel VTune. Under a launcher its ranks share one result directory for each host. */
#include "profilers/profiler.h"

#include "campaign/files.h"
#include "campaign/units.h"
#include "profilers/tool.h"

#include <stdlib.h>
#include <string.h>

#define RESULT "vtune"

static const char *analysis(const struct profiling *profiling)
{
    const char *name = profiling->settings.analysis;
    return name ? name : "hotspots";
}

/* Whether the user's options hold this text. */
static bool is_given(const struct profiling *profiling, const char *text)
{
    AUTO_STRINGS struct strings args = {0};
    strings_add_texts(&args, profiling->settings.args);
    AUTO_FREE char *joined = strings_join(&args, "=");
    return strstr(joined, text) != NULL;
}

static void wrap(const struct profiling *profiling, char *const *command, struct strings *argv)
{
    ADD_WORDS(argv, profiling->choice.program, "-collect", analysis(profiling));
    strings_add_texts(argv, profiling->settings.args);
    if (profiling->launcher.count && !getenv("PMI_RANK") && !getenv("PMI_ID") &&
        !is_given(profiling, "-trace-mpi"))
        strings_add(argv, "-trace-mpi");
    ADD_WORDS(argv, "-return-app-exitcode", "-result-dir",
              session_format(profiling, "%s/" RESULT, profiling->directory), "--");
    strings_add_all(argv, command);
}

/* `suffix` is "" or ".HOST", or in old releases ".RANK". */
static int read_report(const struct profiling *profiling, const char *result, const char *suffix,
                       const char *kind, tool_reader read, struct recording *recording,
                       struct error *err)
{
    const char *path = session_format(profiling, "%s/%s%s.csv", profiling->directory, kind, suffix);
    if (tool_run(profiling, err, "-report", kind, "-r", result, "-format", "csv", "-csv-delimiter",
                 "comma", "-report-output", path) < 0)
        return -1;
    return file_read_with(path, read, &(struct tool_report){.recording = recording}, err);
}

static int read_result(const struct profiling *profiling, const char *result, const char *suffix,
                       struct recording *recording, struct error *err)
{
    bool deferred = is_given(profiling, "-finalization-mode=deferred") ||
                    is_given(profiling, "-finalization-mode=none");
    if (deferred && tool_run(profiling, err, "-finalize", "-r", result) < 0)
        return -1;
    /* Some analyses only count, and so have no times by function. */
    if (read_report(profiling, result, suffix, "hotspots", function_table_read, recording, err) <
            0 &&
        (recording->stacks.sums.count || string_equals(analysis(profiling), "hotspots")))
        return -1;
    return read_report(profiling, result, suffix, "summary", vtune_summary_read, recording, err);
}

/* The scheduler may know a host by another name, and then they are taken to have equal shares. */
static void place_result(struct recording *result, const char *suffix, struct recording_list ranks,
                         size_t results)
{
    int64_t rank = 0;
    if (!*suffix++ || parse_integer(suffix, &rank)) {
        if (results > 1 || ranks.count == 1) {
            result->place.rank = (int)rank;
            return;
        }
        suffix = ranks.items->place.host;
    }
    size_t length = strcspn(suffix, ".");
    size_t there = 0;
    FOR_EACH (wrapped, ranks) {
        const char *host = wrapped->place.host;
        there += strcspn(host, ".") == length && strncmp(host, suffix, length) == 0;
    }
    result->place.host = suffix;
    result->ranks = there && results > 1 ? (double)there : (double)ranks.count / (double)results;
}

static int read_run(const struct profiling *profiling, struct recording_list ranks,
                    struct digest *digest, struct error *err)
{
    AUTO_STRINGS struct strings results = {0};
    paths_matching(profiling->directory, RESULT, &results);
    paths_matching(profiling->directory, RESULT ".*", &results);
    if (!results.count)
        return error_set(err, ERROR_INVALID, "VTune left no result directory");
    for (size_t i = 0; i < results.count; i++) {
        const char *suffix = path_basename(results.items[i]) + strlen(RESULT);
        AUTO_RECORDING struct recording recording = BLANK(recording);
        if (read_result(profiling, results.items[i], suffix, &recording, err) < 0)
            return -1;
        place_result(&recording, suffix, ranks, results.count);
        digest_add(digest, &recording);
    }
    return 0;
}

const struct profiler vtune_profiler = {
    .tool = TOOL_VTUNE,
    .keys = "ranks analysis args",
    .programs = {"vtune", "amplxe-cl"},
    .remedy = "load VTune in `setup`, as with: source /opt/intel/oneapi/setvars.sh",
    .wrap = wrap,
    .read_run = read_run,
};
