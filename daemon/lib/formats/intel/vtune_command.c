#include "formats/intel/vtune_command.h"

#include "campaign/files.h"
#include "campaign/units.h"
#include "core/syntax/launcher_line.h"
#include "core/syntax/shell.h"
#include "formats/intel/words.h"

#include <string.h>

/* Otherwise the launcher's name is only an argument of some other program. */
static bool starts_launcher(const struct launcher_line *line)
{
    static const char *const prefixes[] = {"env", "nice", "numactl", "stdbuf", "taskset", "time"};
    return !line->before.count ||
           string_index(path_basename(line->before.items[0]), prefixes, COUNT_OF(prefixes)) >= 0;
}

static bool has_one_program(char *const *words)
{
    for (char *const *word = words; *word; word++)
        if (string_equals(*word, ":"))
            return false;
    return *words;
}

static void set_sizes(struct draft *draft, const struct launcher_line *line)
{
    int64_t nodes = 0;
    int64_t ranks = 0;
    int64_t most = 0;
    /* With both other counts, this one is only a limit. */
    bool limit = line->nodes && line->ranks && line->ranks_per_node &&
                 parse_integer(line->nodes, &nodes) && parse_integer(line->ranks, &ranks) &&
                 parse_integer(line->ranks_per_node, &most) &&
                 (double)nodes * (double)most > (double)ranks;
    draft_set(draft, "parameters.nodes", line->nodes);
    draft_set(draft, "parameters.ranks", line->ranks);
    draft_set(draft, "parameters.ranks_per_node", limit ? NULL : line->ranks_per_node);
    draft_set(draft, "parameters.threads", line->threads);
    if (!line->ranks && !line->nodes)
        draft_warn(draft, "ranks",
                   "%s took the number of ranks from its surroundings; give it with --set ranks=N",
                   line->kind);
}

static void set_other_options(struct draft *draft, const struct launcher_line *line)
{
    AUTO_STRINGS struct strings kept = {0};
    bool mpirun = string_equals(line->kind, "mpirun");
    for (size_t i = 0; i < line->args.count; i++) {
        const char *word = line->args.items[i];
        const char *name = mpirun && *word == '-' ? word + strspn(word, "-") : "";
        if (string_equals(name, "oversubscribe")) {
            draft_set(draft, "oversubscribe", "true");
        } else if (string_equals(name, "wdir") || string_equals(name, "wd")) {
            const char *start = field_text(draft->document, "directory");
            const char *given = line->args.items[++i];
            AUTO_FREE char *directory = start && given ? path_join(start, given) : xstrdup(given);
            draft_set(draft, "directory", directory);
        } else if (string_equals(name, "trace")) {
            draft_warn(draft, "ignored", "-trace is ignored; for traces, use --set profile=itc");
        } else {
            strings_add(&kept, word);
            draft_add(draft, "launcher.args", word);
        }
    }
    AUTO_FREE char *shown = shell_join(kept.items);
    if (mpirun && kept.count)
        draft_warn(draft, "launcher",
                   "launcher.args are passed on as they are, so the MPI here must know them: %s",
                   shown);
}

static void set_launcher(struct draft *draft, const struct launcher_line *line, const char *name)
{
    draft_set(draft, "launcher.kind", line->kind);
    draft_set(draft, "launcher.map_by", line->map_by);
    draft_set(draft, "launcher.bind_to", line->bind_to);
    draft_set(draft, "hostfile", line->hostfile);
    AUTO_FREE char *prefix = shell_join(line->before.items);
    draft_set(draft, "launcher.prefix", *prefix ? prefix : NULL);
    for (size_t i = 0; i < line->variables.count; i++) {
        const char *variable = line->variables.items[i];
        size_t length = strcspn(variable, "=");
        AUTO_FREE char *path = xformat("environment.%.*s", (int)length, variable);
        draft_set(draft, path, variable + length + 1);
    }
    set_sizes(draft, line);
    set_other_options(draft, line);
    if (strchr(name, '/'))
        draft_warn(draft, "launcher", "%s gives way to the %s on PATH; choose another in `setup`",
                   name, line->kind);
}

int vtune_read_command(struct draft *draft, const char *program, const char *arguments,
                       struct error *err)
{
    AUTO_STRINGS struct strings words = {0};
    strings_add(&words, program);
    if (!words_split(arguments, &words))
        return draft_refuse(draft, err, "a quote in launch_app.app_parameters is never closed");
    AUTO_LAUNCHER_LINE struct launcher_line line = {0};
    if (!launcher_line_read(words.items, &line) || !starts_launcher(&line)) {
        draft_set_command(draft, words.items);
    } else if (has_one_program(words.items + line.program)) {
        draft_set_command(draft, words.items + line.program);
        set_launcher(draft, &line, words.items[line.before.count]);
    } else {
        draft_set_command(draft, words.items);
        draft_set(draft, "launcher", "none");
        draft_warn(draft, "launcher",
                   "%s does not start exactly one program, so its line runs as it is, with the "
                   "profiler outside",
                   line.kind);
    }
    return 0;
}
