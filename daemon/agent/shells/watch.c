#include "agent/shells/watch.h"

#include "agent/process/children.h"
#include "agent/ranks/rank.h"
#include "agent/shells/carriers.h"
#include "agent/shells/pipes.h"
#include "campaign/files.h"
#include "core/syntax/outline.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_SCRIPT_BYTES = 1024 * 1024 };

/* ---- Before the run ---- */

__asm__(".pushsection .rodata\n"
        "watch_library: .incbin \"" WATCH_LIBRARY "\"\n"
        "watch_library_end: .popsection");
extern const char watch_library[], watch_library_end[];

static int library_descriptor(void)
{
    static int file = -1;
    if (file >= 0)
        return file;
    file = memfd_create("campaign-shell-watch", MFD_CLOEXEC);
    size_t size = (uintptr_t)watch_library_end - (uintptr_t)watch_library;
    if (file >= 0 && write_all(file, watch_library, size) < 0) {
        close(file);
        file = -1;
    }
    return file;
}

void watch_variables(const char *program, const char *directory, int run, char *const *environment,
                     struct strings *variables)
{
    if (!program || !carries_watch(program) || library_descriptor() < 0)
        return;
    const char *others = environment_get(environment, "LD_PRELOAD");
    strings_add_owned(variables, xformat("LD_PRELOAD=%s%s/proc/%d/fd/%d", others ? others : "",
                                         others ? ":" : "", (int)getpid(), library_descriptor()));
    strings_add_owned(variables, xformat(WATCH_VARIABLE "=%d:%s", run, directory));
}

/* ---- After a failure ---- */

struct shell {
    char *name; /* of its script, else its own */
    struct text script;
};

static void shell_free(struct shell *shell)
{
    free(shell->name);
    text_free(&shell->script);
}

#define AUTO_SHELL __attribute__((cleanup(shell_free)))

/* Returns false if the process is no shell. */
static bool shell_read(pid_t pid, struct shell *shell)
{
    AUTO_STRINGS struct strings words = process_strings(pid, "cmdline");
    shell->name = xstrdup(words.count ? words.items[0] : "");
    if (!is_watched_shell(shell->name))
        return false;
    bool is_text = false;
    char **word = words.items + 1;
    for (; *word && (**word == '-' || **word == '+'); word++) {
        bool is_long = string_starts(*word, "--");
        is_text |= !is_long && strchr(*word, 'c');
        if (!is_long && strpbrk(*word, "oO") && word[1])
            word++;
    }
    if (*word && is_text) {
        text_append(&shell->script, *word);
    } else if (*word) {
        /* Its first environment tells where it started, whatever `cd` it has done since. */
        AUTO_STRINGS struct strings environment = process_strings(pid, "environ");
        const char *start = environment_get(environment.items, "PWD");
        AUTO_FREE char *path = path_join(start ? start : ".", *word);
        struct error err;
        file_read(path, 0, MOST_SCRIPT_BYTES, &shell->script, &err);
        free(shell->name);
        shell->name = xstrdup(*word);
    }
    return true;
}

/* A word with a variable may stand for any program. */
static bool may_start(const struct pipe_member *member, const char *name)
{
    for (size_t i = 0; i < member->count; i++) {
        AUTO_FREE char *text = token_text(member->tokens[i]);
        char *program = basename(text);
        program += strspn(program, "\"'");
        program[strcspn(program, "\"'")] = '\0';
        if (string_equals(program, path_basename(name)) || (i == 0 && strchr(program, '$')))
            return true;
        if (i == 0 && !is_shell_or_prefix(program))
            break;
    }
    return false;
}

/* Whether `|| true` follows a command that starts this program. */
static bool is_waived_in(const char *script, const char *name)
{
    AUTO_OUTLINE struct outline outline = {0};
    outline_read(script, &outline);
    for (size_t i = 0; i < outline.count; i++)
        for (size_t j = 0; j < outline.pipelines[i].count && outline.pipelines[i].is_waived; j++)
            if (may_start(&outline.pipelines[i].members[j], name))
                return true;
    return false;
}

/* `./run.sh || true` waives what happens within the script as well. */
static bool is_waived(const char *program)
{
    AUTO_FREE char *name = xstrdup(program);
    for (pid_t pid = getppid(); pid > 1; pid = parent_of(pid)) {
        AUTO_SHELL struct shell shell = {0};
        if (!shell_read(pid, &shell)) {
            if (!is_shell_or_prefix(shell.name))
                break;
        } else if (is_waived_in(text_string(&shell.script), name)) {
            return true;
        } else {
            free(name);
            name = xstrdup(shell.name);
        }
    }
    return false;
}

int watch_failure_main(char **words)
{
    struct hidden_failure failure = {.status = (int)strtol(words[2], NULL, 10),
                                     .command = words[3],
                                     .in_pipe = string_equals(words[4], "tee"),
                                     .cut = true};
    AUTO_SHELL struct shell shell = {0};
    shell_read(getppid(), &shell);
    failure.script = is_watched_shell(shell.name) ? NULL : shell.name;
    bool is_expected = failure.in_pipe && (pipes_judges_itself(text_string(&shell.script)) ||
                                           failure.status <= pipes_highest_answer(failure.command));
    if (is_expected || is_waived(failure.command))
        return 0;
    return rank_record_failure(words[0], (int)strtol(words[1], NULL, 10), &failure) ? 0 : 1;
}
