#include "agent/shells/watch.h"

#include "agent/shells/programs.h"
#include "campaign/files.h"
#include "core/syntax/outline.h"
#include "core/syntax/shell.h"

#include <signal.h>
#include <stdlib.h>

/* Statuses up to this one are the command's answer, such as "nothing found", and no failure. */
static int highest_answer(const char *name)
{
    const char *queries = "grep egrep fgrep zgrep rg pgrep diff cmp find which test [";
    return path_is_named(name, "ls") ? 2 : path_is_named(name, queries);
}

/* Whether it may stop reading before the end of its input. */
static bool may_leave_early(const struct pipe_member *member)
{
    AUTO_FREE char *name = pipe_member_name(member);
    const char *program = name ? path_basename(name) : "";
    for (size_t i = 0; i < member->count && strstr(program, "grep"); i++) {
        AUTO_FREE char *word = token_text(member->items[i]);
        if (*word == '-' && strpbrk(word, "qm"))
            return true;
    }
    return string_equals(program, "head");
}

static void append_test(struct text *script, const struct pipeline *pipeline, const char *report)
{
    text_append(script, "; __last=$? __pipe=(\"${PIPESTATUS[@]}\")");
    for (size_t i = 0; i + 1 < pipeline->members.count; i++) {
        AUTO_FREE char *name = pipe_member_name(&pipeline->members.items[i]);
        text_printf(script, "; ((__pipe[%zu] <= %d || __pipe[%zu] == %d)) || %s ${__pipe[%zu]} ", i,
                    pipeline->may_fail ? SIGNAL_BASE : highest_answer(name), i,
                    SIGNAL_BASE + SIGPIPE, report, i);
        shell_quote(script, name ? name : "a command");
        bool cut = false;
        for (size_t j = i + 1; j < pipeline->members.count; j++)
            cut |= may_leave_early(&pipeline->members.items[j]);
        text_append(script, cut ? " cut" : " whole");
        /* A container may lack the means to report. */
        text_printf(script, " || exit ${__pipe[%zu]}", i);
    }
    text_append(script, "; ((__last == 0)) || (exit $__last); }");
}

/* Around one in the background, braces would change what $! stands for. */
static bool needs_test(const struct pipeline *pipeline)
{
    return pipeline->members.count > 1 && !pipeline->in_background;
}

char *pipes_guard_script(const char *script, const char *report)
{
    AUTO_ARENA struct arena arena = {0};
    /* A script that reads the statuses judges them itself, and would get those of our test. */
    if (!strchr(script, '|') || strstr(script, "PIPESTATUS"))
        return NULL;
    struct outline outline = outline_read(&arena, script);
    AUTO_FREE bool *opens = xcalloc(strlen(script) + 1, sizeof *opens);
    for (size_t i = 0; i < outline.count; i++)
        opens[outline.items[i].start - script] |= needs_test(&outline.items[i]);
    struct text guarded = {0};
    const char *at = script;
    for (size_t i = 0; i < outline.count; i++) {
        if (!needs_test(&outline.items[i]))
            continue;
        for (; at < outline.items[i].end; at++) {
            text_append(&guarded, opens[at - script] ? " { " : "");
            text_append_char(&guarded, *at);
        }
        append_test(&guarded, &outline.items[i], report);
    }
    if (!guarded.length)
        return NULL;
    text_append(&guarded, at);
    return text_take(&guarded);
}

void pipes_guard(struct strings *argv, const char *executable, const char *directory, int run)
{
    for (size_t i = 2; i < argv->count; i++) {
        if (!string_equals(argv->items[i - 1], "-c") ||
            !string_equals(path_basename(argv->items[i - 2]), "bash"))
            continue;
        AUTO_TEXT struct text report = {0};
        shell_quote(&report, executable);
        text_append(&report, " pipe ");
        shell_quote(&report, directory);
        text_printf(&report, " %d", run);
        char *guarded = pipes_guard_script(argv->items[i], report.data);
        if (guarded) {
            free(argv->items[i]);
            argv->items[i] = guarded;
        }
    }
}
