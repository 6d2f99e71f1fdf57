/* oneview.c - a whole report of MAQAO's ONE View, which starts the launcher itself. */
#include "profilers/maqao.h"

#include "campaign/files.h"
#include "campaign/units.h"
#include "core/profile/settings.h"
#include "core/syntax/shell.h"
#include "profilers/tool.h"

#include <math.h>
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

static char *join_words(struct texts list, size_t first)
{
    AUTO_STRINGS struct strings words = {0};
    strings_add_texts(&words, list);
    return shell_join(words.items ? words.items + first : NULL);
}

/* Each item between `before` and `after`, within braces. */
static void append_list(struct text *lua, struct texts list, const char *before, const char *after)
{
    text_append_char(lua, '{');
    for (size_t i = 0; i < list.count; i++) {
        text_printf(lua, "%s%s", i ? ", " : "", before);
        append_string(lua, list.items[i]);
        text_append(lua, after);
    }
    text_append_char(lua, '}');
}

static void set_list(struct text *lua, const char *key, struct texts list, const char *before,
                     const char *after)
{
    if (!list.count)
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

static void set_categories(struct text *lua, struct user_category_list categories)
{
    if (!categories.items)
        return;
    text_append(lua, "custom_categories = {\n");
    FOR_EACH (category, categories) {
        text_append(lua, "  {type = \"library_group\", name = ");
        append_string(lua, category->name);
        text_append(lua, ", value = ");
        append_list(lua, category->libraries, "", "");
        text_append(lua, "},\n");
    }
    text_append(lua, "}\n");
}

static void set_analysis(struct text *lua, const struct profile_settings *settings)
{
    struct function_filter filter = settings->filter;
    const char *threads = settings->thread_threshold;
    AUTO_FREE char *args = join_words(settings->args, 0);
    set_moment(lua, "profile_start", settings->start);
    set_moment(lua, "profile_stop", settings->stop);
    if (filter.type)
        text_printf(lua, "filter = {type = \"%s\", value = %s}\n", filter_type_names[filter.type],
                    filter.value > 0 ? format_number(filter.value).text : "nil");
    if (!isnan(settings->function_threshold))
        text_printf(lua, "object_coverage_threshold = %g\n", 100 * settings->function_threshold);
    if (threads)
        text_printf(lua, "thread_filter_threshold = \"%g%s\"\n", profile_span(threads, 100),
                    strchr(threads, '%') ? "%" : "s");
    set_list(lua, "external_libraries", settings->libraries, "", "");
    set_list(lua, "additional_hwc", settings->events, "{names = ", "}");
    set_categories(lua, settings->categories);
    set_string(lua, "lprof_params", args);
    FOR_EACH (setting, settings->maqao)
        text_printf(lua, "%s = %s\n", setting->name, setting->value);
}

static int prepare(struct profiling *profiling, struct error *err)
{
    if (!profiling->program)
        return error_set(err, ERROR_INVALID,
                         "ONE View needs a command that is one program with its arguments; move "
                         "the shell syntax into `before_each`, or use analysis: lprof");
    AUTO_FREE char *arguments = join_words(profiling->command, 1);
    AUTO_FREE char *line = xformat("<executable> %s", arguments);
    AUTO_FREE char *launcher = join_words(profiling->launcher, 0);
    AUTO_TEXT struct text lua = {0};
    set_string(&lua, "executable", profiling->program);
    set_string(&lua, "run_command", line);
    set_string(&lua, "mpi_command", launcher);
    set_string(&lua, "run_directory", profiling->working_directory);
    text_printf(&lua, "number_processes = %d\nkeep_executable_location = true\n", profiling->ranks);
    set_analysis(&lua, &profiling->settings);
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
    recording->place.rank = -1;
    recording->ranks = profiling->ranks;
    return maqao_read_threads(profiling, experiment, recording, err) < 0 ? -1 : 0;
}

const struct profiler oneview_profiler = {
    .tool = TOOL_MAQAO,
    .analysis = "oneview",
    .keys = (const char *const[]){"analysis", "args", "events", "start", "stop", "thread_threshold",
                                  "maqao", NULL},
    .starts_ranks = true,
    .check = maqao_check,
    .prepare = prepare,
    .wrap = wrap,
    .read_rank = read_rank,
};
