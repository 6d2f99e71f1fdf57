/* oneview.c - a whole report of MAQAO's ONE View, which starts the launcher itself. */
#include "profilers/maqao.h"

#include "campaign/files.h"
#include "campaign/units.h"
#include "core/profile/settings.h"
#include "core/syntax/shell.h"
#include "profilers/tool.h"

#include <string.h>
#include <unistd.h>

#define CONFIGURATION "oneview.lua"
#define EXPERIMENT "oneview"

static void append_string(struct text *lua, const char *text)
{
    text_append_char(lua, '"');
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        text_printf(lua, *at < ' ' || *at == '"' || *at == '\\' ? "\\%03d" : "%c", *at);
    text_append_char(lua, '"');
}

static void set_string(struct text *lua, const char *key, const char *text)
{
    if (!text || !*text)
        return;
    text_printf(lua, "%s = ", key);
    append_string(lua, text);
    text_append_char(lua, '\n');
}

static char *join_words(json_object *list)
{
    AUTO_STRINGS struct strings words = {0};
    strings_add_list(&words, list);
    return words.count ? shell_join(words.items) : NULL;
}

/* Each item between `before` and `after`, within braces. */
static void append_list(struct text *lua, json_object *list, const char *before, const char *after)
{
    text_append_char(lua, '{');
    for (size_t i = 0; i < list_length(list); i++) {
        text_printf(lua, "%s%s", i ? ", " : "", before);
        append_string(lua, list_text(list, i));
        text_append(lua, after);
    }
    text_append_char(lua, '}');
}

static void set_list(struct text *lua, const char *key, json_object *list, const char *before,
                     const char *after)
{
    if (!list_length(list))
        return;
    text_printf(lua, "%s = ", key);
    append_list(lua, list, before, after);
    text_append_char(lua, '\n');
}

static void set_moment(struct text *lua, const char *key, const char *text)
{
    if (text)
        text_printf(lua, "%s = {unit = \"%s\", value = %s}\n", key, strchr(text, '%') ? "p" : "s",
                    format_number(profile_span(text, 100)).text);
}

static void set_categories(struct text *lua, json_object *categories)
{
    if (!is_map(categories))
        return;
    text_append(lua, "custom_categories = {\n");
    json_object_object_foreach (categories, name, libraries) {
        text_append(lua, "  {type = \"library_group\", name = ");
        append_string(lua, name);
        text_append(lua, ", value = ");
        append_list(lua, libraries, "", "");
        text_append(lua, "},\n");
    }
    text_append(lua, "}\n");
}

static void set_analysis(struct text *lua, json_object *settings)
{
    json_object *filter = field(settings, "filter");
    const char *threads = field_text(settings, "thread_threshold");
    AUTO_FREE char *args = join_words(field(settings, "args"));
    set_moment(lua, "profile_start", field_text(settings, "start"));
    set_moment(lua, "profile_stop", field_text(settings, "stop"));
    if (filter)
        text_printf(lua, "filter = {type = \"%s\", value = %s}\n", field_text(filter, "type"),
                    field(filter, "value") ? json_dump(field(filter, "value")) : "nil");
    if (field(settings, "function_threshold"))
        text_printf(lua, "object_coverage_threshold = %g\n",
                    100 * field_number(settings, "function_threshold"));
    if (threads)
        text_printf(lua, "thread_filter_threshold = \"%g%s\"\n", profile_span(threads, 100),
                    strchr(threads, '%') ? "%" : "s");
    set_list(lua, "external_libraries", field(settings, "libraries"), "", "");
    set_list(lua, "additional_hwc", field(settings, "events"), "{names = ", "}");
    set_categories(lua, field(settings, "categories"));
    set_string(lua, "lprof_params", args);
    if (!is_map(field(settings, "maqao")))
        return;
    json_object_object_foreach (field(settings, "maqao"), key, value)
        text_printf(lua, "%s = %s\n", key, json_object_get_string(value));
}

static int prepare(const struct profiling *profiling, struct error *err)
{
    json_object *run = profiling->run;
    AUTO_STRINGS struct strings command = {0};
    strings_add_list(&command, field(run, "command"));
    const char *program = field_text(run, "program");
    if (!program)
        return error_set(err, ERROR_INVALID,
                         "ONE View needs a command that is one program with its arguments; move "
                         "the shell syntax into `before_each`, or use analysis: lprof");
    AUTO_FREE char *arguments = shell_join(command.items + 1);
    AUTO_FREE char *line = xformat("<executable> %s", arguments);
    AUTO_FREE char *launcher = join_words(field(run, "launcher"));
    AUTO_TEXT struct text lua = {0};
    set_string(&lua, "executable", program);
    set_string(&lua, "run_command", line);
    set_string(&lua, "mpi_command", launcher);
    set_string(&lua, "run_directory", field_text(run, "directory"));
    text_printf(&lua, "number_processes = %s\nkeep_executable_location = true\n",
                json_dump(field(run, "ranks")));
    set_analysis(&lua, profiling->settings);
    AUTO_FREE char *path = path_join(profiling->directory, CONFIGURATION);
    return file_replace(path, lua.data, lua.length, 0600, err);
}

static void wrap(const struct profiling *profiling, char *const *command, struct strings *argv)
{
    (void)command;
    tool_begin(profiling, argv, "oneview", "-R1", NULL);
    strings_add_owned(argv, xformat("-c=%s/" CONFIGURATION, profiling->directory));
    strings_add_owned(argv, xformat("-xp=%s/" EXPERIMENT, profiling->directory));
}

/* The report is the result. Its tables of functions are read where the release writes them. */
static int read_rank(const struct profiling *profiling, struct recording *recording,
                     struct error *err)
{
    AUTO_FREE char *experiment = path_join(profiling->directory, EXPERIMENT);
    if (access(experiment, F_OK) < 0)
        return error_set(err, ERROR_INVALID, "ONE View left no experiment directory");
    put(recording->facts, "rank", NULL);
    put_from(recording->facts, "ranks", profiling->run);
    return maqao_read_threads(profiling, experiment, recording, err) < 0 ? -1 : 0;
}

const struct profiler oneview_profiler = {
    .name = "maqao",
    .analysis = "oneview",
    .keys = (const char *const[]){"analysis", "args", "events", "start", "stop", "thread_threshold",
                                  "maqao", NULL},
    .starts_ranks = true,
    .check = maqao_check,
    .prepare = prepare,
    .wrap = wrap,
    .read_rank = read_rank,
};
