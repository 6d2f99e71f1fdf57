#include "launch/result_files.h"

#include "core/syntax/outline.h"
#include "core/syntax/shell.h"
#include "core/syntax/wildcard.h"
#include "launch/spec.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Each is compared with all other files that are in use. */
enum { MOST_WILDCARDS = 16 };

struct file_search {
    struct arena *arena; /* holds the texts of the whole search */
    struct result_files *files;
    struct text_map *given; /* the names of files so far, with the program that got each first */
    const char *run_directory;
    struct staging staging;
    const struct script_reader *scripts;
    const char *home;      /* the spec's `directory` */
    bool in_file;          /* within a script, whose variables may well hold its arguments */
    const char *directory; /* the working directory, as `cd` has left it */
    bool in_hook;          /* what `before_each` writes afresh is for the run to read */
    bool has_started;      /* a program, which may have written any file */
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

bool result_file_is_wildcard(const char *path)
{
    return strchr(path, '*') != NULL;
}

static int depth_of(const char *path)
{
    int depth = 0;
    for (; *path; path++)
        depth += *path == '/';
    return depth;
}

void result_files_merge(struct result_files *files, struct result_files more)
{
    size_t wildcards = 0;
    FOR_EACH_KEY (path, more)
        wildcards += result_file_is_wildcard(path);
    AUTO_TABLE struct text_map widest = {0}; /* by depth */
    FOR_EACH_VALUE (is_read, more) {
        const char *path = KEY_OF(is_read);
        if (wildcards <= MOST_WILDCARDS || !result_file_is_wildcard(path)) {
            *TABLE_PUT(files, path) |= *is_read;
            continue;
        }
        AUTO_FREE char *depth = xformat("%d", depth_of(path));
        AUTO_FREE char *wider =
            outlines_merge(map_get(widest, depth) ? map_get(widest, depth) : path, path);
        map_set(&widest, depth, wider);
    }
    FOR_EACH_VALUE (wildcard, widest)
        *TABLE_PUT(files, *wildcard) = true;
}

/* Where a path leads if it enters one of the run's links; else NULL. */
static char *through_link(const struct file_search *search, const char *path)
{
    if (!path_is_within(path, search->run_directory))
        return NULL;
    const char *inner = path + strlen(search->run_directory);
    inner += strspn(inner, "/");
    return FIND(search->staging.templates, inner) ? NULL
                                                  : staging_origin(search->staging.links, inner);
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

/* A file that one program is given after another may hold the first one's results. */
static void note_handover(struct file_search *search, const char *program,
                          const struct pipe_member *member, size_t position)
{
    struct token token = member->items[position];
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
    inner.in_file = true;
    search_script(&inner, text);
}

/* `prints` if the files that it reads go to the output, and may be a program's work. */
static void search_member(struct file_search *search, const struct pipe_member *member, bool prints)
{
    AUTO_FREE char *program = pipe_member_name(member);
    AUTO_STRINGS struct strings operands = {0};
    bool redirected = false;
    for (size_t i = 0, words = 0; i < member->count; i++) {
        struct token token = member->items[i];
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
    if (search->in_hook && operands.count &&
        (path_is_named(program, "cp ln mv") ||
         (path_is_named(program, "sed perl") && string_starts(member->items[1].start, "-i"))))
        note(search, operands.items[operands.count - 1], true);
    search_file(search, program, operands.count ? operands.items[0] : NULL);
    if (string_equals(program, "cd") && operands.count) {
        /* A directory of the job's own is as good as the run's. */
        search->directory =
            *operands.items[0]
                ? arena_keep(search->arena, path_join(search->directory, operands.items[0]))
                : search->run_directory;
    }
}

static void search_script(struct file_search *search, const char *script)
{
    struct outline outline = outline_read(search->arena, script);
    FOR_EACH (pipeline, outline) {
        struct pipe_members members = pipeline->members;
        bool filters = true;
        FOR_EACH (member, members)
            filters &= is_filter(member);
        FOR_EACH (member, members)
            search_member(search, member,
                          member == members.items && filters && search->has_started);
        search->has_started |= !filters && (members.count > 1 || !only_prepares(members.items));
    }
}

static void search_command(struct file_search *search, struct command_source source,
                           const struct placeholders *placeholders)
{
    AUTO_STRINGS struct strings words = {0};
    AUTO_FREE char *script = spec_text(source.text, TEXT_SHELL, placeholders);
    if (script && !shell_split(script, &words)) {
        search_script(search, script);
        return;
    }
    spec_texts(source.words, TEXT_PLAIN, placeholders, &words, IGNORED);
    if (words.count)
        search_file(search, words.items[0], words.items[1]);
    for (size_t i = 2; i < words.count; i++)
        if (string_equals(words.items[i - 1], "-c") && path_is_named(words.items[i - 2], "sh bash"))
            search_script(search, words.items[i]);
}

static void note_wildcard(struct file_search *search, const char *wildcard)
{
    AUTO_FREE char *outline = wildcard_outline(wildcard);
    note(search, outline, true);
    /* It may enter any of the run's links that its first part matches. */
    AUTO_FREE char *path = path_join(search->directory, outline);
    AUTO_FREE char *plain = tidy(path);
    if (!path_is_within(plain, search->run_directory) ||
        string_equals(plain, search->run_directory))
        return;
    const char *inner = plain + strlen(search->run_directory) + 1;
    AUTO_FREE char *first = xstrndup(inner, strcspn(inner, "/"));
    FOR_EACH (link, search->staging.links) {
        AUTO_FREE char *origin = xformat("%s%s", *link, inner + strlen(first));
        if (outlines_overlap(first, path_basename(*link)))
            note(search, origin, true);
    }
}

static void search_run(struct file_search *search, const struct spec *spec,
                       const struct placeholders *placeholders)
{
    FOR_EACH (metric, spec->metrics) {
        bool is_wild = is_wildcard(metric->from);
        AUTO_FREE char *from =
            spec_text(metric->from, is_wild ? TEXT_PATTERN : TEXT_PLAIN, placeholders);
        if (from && is_wild)
            note_wildcard(search, from);
        else if (!string_equals(from, "stdout") && !string_equals(from, "stderr"))
            note(search, from, true);
    }
    AUTO_FREE char *hook = spec_text(spec->before_each, TEXT_SHELL, placeholders);
    struct file_search apart = *search;
    apart.in_hook = true;
    search_script(&apart, hook ? hook : "");
    search_command(search, spec->command, placeholders);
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
    AUTO_ARENA struct arena arena = {0};
    struct file_search search = {&arena, &files, &given, run_directory, .scripts = scripts};
    search.home = arena_keep(&arena, spec_path(spec, spec->directory, &placeholders, IGNORED));
    if (search.home && staging_read(&arena, spec, &placeholders, &search.staging, IGNORED) == 0) {
        search.directory = spec->stage
                               ? arena_keep(&arena, path_join(run_directory, search.staging.start))
                               : search.home;
        search_run(&search, spec, &placeholders);
    }
    return files;
}
