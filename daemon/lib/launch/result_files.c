#include "launch/result_files.h"

#include "core/syntax/outline.h"
#include "core/syntax/shell.h"
#include "launch/staging.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct file_search {
    struct result_files *files;
    struct text_map *given; /* the names of files so far, with the program that got each first */
    const char *run_directory;
    struct staging staging;
    const struct script_reader *scripts;
    char *home;       /* the spec's `directory` */
    bool in_file;     /* within a script, whose variables may well hold its arguments */
    char *directory;  /* the working directory, as `cd` has left it */
    bool in_hook;     /* what `before_each` writes afresh is for the run to read */
    bool has_started; /* a program, which may have written any file */
};

bool result_files_clash(bool first_reads, bool second_reads)
{
    return first_reads || second_reads;
}

static char *tidy(const char *path)
{
    AUTO_FREE char *plain = staging_path("", path + strspn(path, "/"));
    return plain ? xformat("/%s", plain) : xstrdup(path);
}

void result_files_add(struct result_files *files, const char *path, bool is_read)
{
    AUTO_FREE char *plain = tidy(path);
    *TABLE_PUT(files, plain) |= is_read;
}

/* Where a path leads if it enters one of the run's links; else NULL. */
static char *through_link(const struct file_search *search, const char *path)
{
    if (!path_is_within(path, search->run_directory))
        return NULL;
    const char *inner = path + strlen(search->run_directory);
    inner += strspn(inner, "/");
    return strings_contain(&search->staging.generated, inner)
               ? NULL
               : staging_origin(&(struct staging){.sources = search->staging.links}, inner);
}

/* NULL for a device, or a file of the run's own. */
static char *locate(const struct file_search *search, const char *name)
{
    AUTO_FREE char *path = path_join(search->directory, name);
    AUTO_FREE char *plain = tidy(path);
    char *origin = through_link(search, path);
    if (origin || (origin = through_link(search, plain)))
        return origin;
    bool is_device = (string_starts(plain, "/dev/") && !string_starts(plain, "/dev/shm/")) ||
                     string_starts(plain, "/proc/") || string_starts(plain, "/sys/");
    return is_device || path_is_within(plain, search->run_directory) ? NULL : xstrdup(path);
}

static void note(struct file_search *search, const char *name, bool is_read)
{
    AUTO_FREE char *path = name && *name ? locate(search, name) : NULL;
    if (path)
        *TABLE_PUT(search->files, path) |= is_read;
}

/* ---- The command ---- */

/* A word without its quotes. One with an expansion stands for itself, as two jobs may well agree
 * on its value; or it is NULL if they surely do not. */
static char *name_in(const struct file_search *search, const char *start, const char *end)
{
    static const char *const unique[] = {"$$", "BASHPID", "RANDOM", "JOB_ID", "JOBID", "mktemp"};
    AUTO_FREE char *word = xstrndup(start, (size_t)(end - start));
    AUTO_FREE char *line = xformat("echo %s", word);
    AUTO_STRINGS struct strings words = {0};
    if (shell_split(line, &words))
        return words.count > 1 ? xstrdup(words.items[1]) : NULL;
    for (size_t i = 0; i < COUNT_OF(unique); i++)
        if (search->in_file || strstr(word, unique[i]))
            return NULL;
    struct text bare = {0};
    for (const char *at = word; *at; at++)
        text_append_bytes(&bare, at, !strchr("\"'", *at));
    return text_take(&bare);
}

static bool was_written(const struct file_search *search, const char *name)
{
    AUTO_FREE char *path = name ? locate(search, name) : NULL;
    return TABLE_GET(*search->files, path);
}

static bool is_among(const struct pipe_member *member, const char *names)
{
    AUTO_FREE char *name = pipe_member_name(member);
    return path_is_named(name, names);
}

/* What picks results out of the file that it names last. */
static bool is_filter(const struct pipe_member *member)
{
    return is_among(member,
                    "cat tac grep egrep fgrep awk gawk sed head tail cut sort jq uniq tr wc tee");
}

static bool only_prepares(const struct pipe_member *member)
{
    return !member->count ||
           is_among(member, "cd export set ulimit module source . mkdir rm echo printf sleep");
}

static bool rewrites_last_operand(const struct pipe_member *member)
{
    return is_among(member, "cp ln mv") || (is_among(member, "sed perl") && member->count > 1 &&
                                            string_starts(member->tokens[1].start, "-i"));
}

/* A file that one program is given after another may hold the first one's results. */
static void note_handover(struct file_search *search, const char *program,
                          const struct pipe_member *member, size_t position)
{
    struct token token = member->tokens[position];
    const char *equals = memchr(token.start, '=', (size_t)(token.end - token.start));
    AUTO_FREE char *name = position && token.kind == TOKEN_WORD
                               ? name_in(search, equals ? equals + 1 : token.start, token.end)
                               : NULL;
    const char *dot = name ? strrchr(name, '.') : NULL;
    if (!dot || !isalpha((unsigned char)dot[1]) || search->in_hook)
        return;
    if (!map_get(*search->given, name))
        map_set(search->given, name, program);
    else if (!string_equals(map_get(*search->given, name), program))
        note(search, name, true);
}

static void search_redirection(struct file_search *search, struct token token, bool prints)
{
    const char *sign = token.start + strspn(token.start, "&0123456789");
    const char *target = sign + strspn(sign, "<>|");
    if (string_starts(sign, "<<") || (*target == '&' && strchr("-0123456789", target[1])))
        return;
    AUTO_FREE char *name = name_in(search, target + strspn(target, "& \t"), token.end);
    if (*sign == '>' || prints || was_written(search, name))
        note(search, name, *sign == '<' || (search->in_hook && sign[1] != '>'));
}

static void search_script(struct file_search *search, const char *script);

/* Looks into the script that a command starts, if it does. */
static void search_file(struct file_search *search, const char *program, const char *first_operand)
{
    if (!search->scripts || search->in_file || !program)
        return;
    bool is_shell = path_is_named(program, "sh bash");
    if (is_shell ? !first_operand : !strchr(program, '/'))
        return;
    /* A staged run finds its program in `directory` too. */
    bool staged = path_is_within(search->directory, search->run_directory);
    AUTO_FREE char *path =
        path_join(staged ? search->home : search->directory, is_shell ? first_operand : program);
    const char *text = search->scripts->read(search->scripts->context, path);
    if (!text)
        return;
    struct file_search inner = *search;
    inner.directory = xstrdup(search->directory);
    inner.in_file = true;
    search_script(&inner, text);
    free(inner.directory);
}

/* `prints` if the files that it reads go to the output, and may be a program's work. */
static void search_member(struct file_search *search, const struct pipe_member *member, bool prints)
{
    AUTO_FREE char *program = pipe_member_name(member);
    AUTO_STRINGS struct strings operands = {0};
    bool redirected = false;
    for (size_t i = 0, words = 0; i < member->count; i++) {
        struct token token = member->tokens[i];
        if (token.kind == TOKEN_REDIRECTION) {
            search_redirection(search, token, prints);
            redirected |= *token.start == '<';
        } else if (words++ && *token.start != '-') {
            char *name = name_in(search, token.start, token.end);
            strings_add_owned(&operands, name ? name : xstrdup(""));
        }
    }
    for (size_t i = 0; i < operands.count; i++) {
        const char *name = operands.items[i];
        bool is_input = string_equals(program, "cat") || (i + 1 == operands.count && !redirected);
        if (string_equals(program, "tee"))
            note(search, name, false);
        else if ((prints && is_input) || (!only_prepares(member) && was_written(search, name)))
            note(search, name, true);
    }
    for (size_t i = 0; program && !only_prepares(member) && i < member->count; i++)
        note_handover(search, program, member, i);
    /* Two builds in one tree would swap their programs. */
    if (string_equals(program, "make"))
        note(search, "Makefile", true);
    if (search->in_hook && operands.count && rewrites_last_operand(member))
        note(search, operands.items[operands.count - 1], true);
    search_file(search, program, operands.count ? operands.items[0] : NULL);
    if (string_equals(program, "cd") && operands.count) {
        AUTO_FREE char *before = search->directory;
        /* A directory of the job's own is as good as the run's. */
        search->directory = *operands.items[0] ? path_join(before, operands.items[0])
                                               : xstrdup(search->run_directory);
    }
}

static void search_script(struct file_search *search, const char *script)
{
    AUTO_OUTLINE struct outline outline = {0};
    outline_read(script, &outline);
    for (size_t i = 0; i < outline.count; i++) {
        const struct pipeline *pipeline = &outline.pipelines[i];
        bool filters = true;
        for (size_t j = 0; j < pipeline->count; j++)
            filters &= is_filter(&pipeline->members[j]);
        for (size_t j = 0; j < pipeline->count; j++)
            search_member(search, &pipeline->members[j], !j && filters && search->has_started);
        search->has_started |=
            !filters && (pipeline->count > 1 || !only_prepares(pipeline->members));
    }
}

static void search_command(struct file_search *search, struct command_source source,
                           const struct placeholders *placeholders)
{
    AUTO_STRINGS struct strings words = {0};
    struct error ignored;
    if (source.text) {
        AUTO_FREE char *script =
            placeholder_expand(source.text, TEXT_SHELL, placeholders, &ignored);
        if (script && !shell_split(script, &words)) {
            search_script(search, script);
            return;
        }
    }
    spec_texts(source.words, TEXT_PLAIN, placeholders, &words, &ignored);
    if (words.count)
        search_file(search, words.items[0], words.items[1]);
    for (size_t i = 2; i < words.count; i++)
        if (string_equals(words.items[i - 1], "-c") && path_is_named(words.items[i - 2], "sh bash"))
            search_script(search, words.items[i]);
}

static void search_hook(struct file_search search, const char *source,
                        const struct placeholders *placeholders)
{
    struct error ignored;
    AUTO_FREE char *script =
        source ? placeholder_expand(source, TEXT_SHELL, placeholders, &ignored) : NULL;
    if (!script)
        return;
    search.in_hook = true;
    search.directory = xstrdup(search.directory);
    search_script(&search, script);
    free(search.directory);
}

static void search_metrics(struct file_search *search, const struct spec *spec,
                           const struct placeholders *placeholders)
{
    FOR_EACH (metric, spec->metrics) {
        struct error ignored;
        AUTO_FREE char *from =
            metric->from ? placeholder_expand(metric->from, TEXT_PLAIN, placeholders, &ignored)
                         : NULL;
        if (!string_equals(from, "stdout") && !string_equals(from, "stderr"))
            note(search, from, true);
    }
}

struct result_files result_files_of(const struct spec *spec, const char *campaign_directory,
                                    const struct script_reader *scripts)
{
    AUTO_FREE char *some_run = xformat("%s/runs/any", campaign_directory);
    AUTO_FREE char *run_directory = tidy(some_run);
    /* Each configuration counts its repetitions from 1, so the first stands for all. */
    struct placeholders placeholders = spec_placeholders(spec, "1", run_directory);
    AUTO_TABLE struct text_map given = {0};
    struct result_files files = {0};
    struct file_search search = {
        .given = &given, .files = &files, .run_directory = run_directory, .scripts = scripts};
    struct error ignored;
    search.home = spec_path(spec, spec->directory, &placeholders, &ignored);
    if (search.home && staging_read(spec, &placeholders, &search.staging, &ignored) == 0) {
        search.directory =
            spec->stage ? path_join(run_directory, search.staging.start) : xstrdup(search.home);
        search_metrics(&search, spec, &placeholders);
        search_hook(search, spec->before_each, &placeholders);
        search_command(&search, spec->command, &placeholders);
    }
    staging_free(&search.staging);
    free(search.directory);
    free(search.home);
    return files;
}
