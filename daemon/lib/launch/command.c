/* command.c - read and show one part of a launch's line. */
#include "launch/launch.h"

#include "core/syntax/launcher_line.h"
#include "core/syntax/shell.h"
#include "launch/functions.h"

#include <stdlib.h>
#include <string.h>

enum { SCRIPT_ARGUMENT = 2 };
/* How a prefix in shell syntax takes up the command that follows. */
#define THE_REST " \"$@\""

static void find_launcher(struct arena *arena, struct launch_command *command, char *const *words)
{
    /* The name of a program still follows these. */
    while (*words &&
           (strchr(*words, '=') || path_is_named(*words, "time exec env then else do if {")))
        words++;
    if (!command->launcher && *words && launcher_is_among(*words, LAUNCHER_NAMES " mpirun_rsh"))
        command->launcher = arena_text(arena, path_basename(*words));
}

static void blank_comments(char *script)
{
    for (char *at = script; (at = strchr(at, '#')); at++)
        if (at == script || strchr(" \t\n", at[-1]))
            memset(at, ' ', strcspn(at, "\n"));
}

static void skim_script(struct arena *arena, struct launch_command *command, const char *script)
{
    AUTO_FREE char *copy = xformat("%s", script);
    blank_comments(copy);
    FOR_EACH_PART (part, copy, ";&|()\n") {
        AUTO_STRINGS struct strings words = {0};
        FOR_EACH_PART (word, part, " \t<>\"'")
            if (*word)
                strings_add(&words, word);
        if (words.count)
            find_launcher(arena, command, words.items);
        strings_add_all(&command->words, words.items);
    }
}

static int parse_text(struct arena *arena, const char *source,
                      const struct placeholders *placeholders, struct launch_command *command,
                      struct error *err)
{
    AUTO_FREE char *script = placeholder_expand(source, TEXT_SHELL, placeholders, err);
    if (!script)
        return -1;
    for (size_t end = strlen(script); command->is_prefix && end && strchr(" \t\n", script[end - 1]);
         end--)
        script[end - 1] = '\0';
    const char *own = functions_end(script);
    command->compound = !shell_split(own, &command->argv) || own != script;
    if (!command->compound)
        return 0;
    if (command->argv.count && (own == script || strchr(command->argv.items[0], '/')))
        command->name = arena_text(arena, command->argv.items[0]);
    strings_free(&command->argv);
    AUTO_FREE char *whole =
        xformat("%s%s", script + strspn(script, " \t\n"), command->is_prefix ? THE_REST : "");
    strings_add_all(&command->argv, (char *[]){SHELL_PATH, "-c", whole,
                                               command->is_prefix ? "prefix" : NULL, NULL});
    AUTO_FREE char *functions = xstrndup(script, (size_t)(own - script));
    skim_script(arena, command, own);
    skim_script(arena, command, functions);
    return 0;
}

int command_parse(struct arena *arena, struct command_source source,
                  const struct placeholders *placeholders, bool is_prefix,
                  struct launch_command *command, struct error *err)
{
    *command = (struct launch_command){.is_prefix = is_prefix};
    if (source.text ? parse_text(arena, source.text, placeholders, command, err)
                    : spec_texts(source.words, TEXT_PLAIN, placeholders, &command->argv, err))
        return -1;
    if (command->argv.count && !*command->argv.items[0])
        strings_free(&command->argv);
    if (!command->argv.count)
        return is_prefix ? 0
                         : error_set(err, ERROR_INVALID, "the command is empty; name a program");
    if (!command->compound) {
        command->name = arena_text(arena, command->argv.items[0]);
        strings_add_all(&command->words, command->argv.items);
        find_launcher(arena, command, command->argv.items);
    }
    return 0;
}

void command_show(const struct launch_command *command, bool alone, struct text *line)
{
    if (!command->argv.count)
        return;
    text_append(line, line->length ? " " : "");
    if (command->compound && alone) {
        const char *script = functions_end(command->argv.items[SCRIPT_ARGUMENT]);
        text_append_bytes(line, script,
                          strlen(script) - (command->is_prefix ? strlen(THE_REST) : 0));
        return;
    }
    /* Without the definitions from `setup`, as an array may hold a secret. */
    AUTO_STRINGS struct strings words = {0};
    FOR_EACH (word, command->argv)
        strings_add(&words, functions_end(*word));
    AUTO_FREE char *joined = shell_join(words.items);
    text_append(line, joined);
}

void command_anchor(struct launch_command *command, const char *directory)
{
    char **item = &command->argv.items[command->compound ? SCRIPT_ARGUMENT : 0];
    AUTO_FREE char *relative = *item;
    if (!command->compound) {
        *item = path_join(directory, relative);
        return;
    }
    struct text script = {0};
    const char *own = functions_end(relative);
    text_append_bytes(&script, relative, (size_t)(own - relative));
    shell_quote(&script, directory);
    text_printf(&script, "/%s", own + (string_starts(own, "./") ? 2 : 0));
    *item = text_take(&script);
}
