#include "profilers/tool.h"

#include "campaign/files.h"
#include "campaign/process.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONGEST_COMPLAINT = 300, COMPLAINT_TAIL = 2048 };

void close_file(FILE **file)
{
    if (*file)
        fclose(*file);
    *file = NULL;
}

int tool_find(const struct profiler_site *site, const char *const *names, const char *remedy,
              struct profiler_choice *choice, struct error *err)
{
    for (const char *const *name = names; *name; name++) {
        choice->program =
            arena_keep(site->arena, program_find(*name, environment_get(site->environment, "PATH"),
                                                 site->directory));
        if (choice->program)
            return 0;
    }
    return error_set(err, ERROR_NOT_FOUND, "%s is not on PATH; %s", names[0], remedy);
}

void strings_add_texts(struct strings *strings, struct texts texts)
{
    FOR_EACH (text, texts)
        strings_add(strings, *text);
}

static pid_t start(char *const *argv, const posix_spawn_file_actions_t *actions, struct error *err)
{
    pid_t pid = 0;
    errno = posix_spawnp(&pid, argv[0], actions, NULL, argv, environ);
    return errno ? error_errno(err, "cannot start %s", argv[0]) : pid;
}

static int wait_for(pid_t pid)
{
    int status = 0;
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}

int tool_execute(char *const *argv, struct error *err)
{
    pid_t pid = start(argv, NULL, err);
    return pid < 0 ? -1 : wait_for(pid);
}

char *tool_complaint(const char *errors)
{
    AUTO_TEXT struct text words = {0};
    for (const char *at = errors;
         *(at += strspn(at, " \t\r\n")) && words.length < LONGEST_COMPLAINT;
         at += strcspn(at, " \t\r\n"))
        text_printf(&words, "%s%.*s", words.length ? " " : "", (int)strcspn(at, " \t\r\n"), at);
    struct text clean = {0};
    text_append_utf8(&clean, text_string(&words), strnlen(text_string(&words), LONGEST_COMPLAINT));
    return text_take(&clean);
}

static int explain_failure(char *const *argv, int status, int errors, struct error *err)
{
    AUTO_TEXT struct text said = {0};
    off_t size = lseek(errors, 0, SEEK_END);
    lseek(errors, size > COMPLAINT_TAIL ? size - COMPLAINT_TAIL : 0, SEEK_SET);
    read_all(errors, COMPLAINT_TAIL, &said);
    AUTO_FREE char *how = process_describe_status(status);
    AUTO_FREE char *complaint = tool_complaint(text_string(&said));
    return error_set(err, ERROR_INVALID, "`%s %s` failed with %s%s%s", path_basename(argv[0]),
                     argv[1], how, *complaint ? ": " : "", complaint);
}

int tool_read(char *const *argv, tool_reader read, struct tool_report *report, struct error *err)
{
    int ends[2];
    AUTO_CLOSE int errors = memfd_create("errors", MFD_CLOEXEC);
    if (errors < 0 || pipe2(ends, O_CLOEXEC) < 0)
        return error_errno(err, "cannot start %s", argv[0]);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    pid_t pid = start(argv, &actions, err);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    AUTO_FILE FILE *stream = fdopen(ends[0], "r");
    if (pid < 0)
        return -1;
    int outcome = read ? read(stream, report, err) : 0;
    while (!feof(stream) && !ferror(stream))
        (void)getc_unlocked(stream);
    int status = wait_for(pid);
    return status ? explain_failure(argv, status, errors, err) : outcome;
}

int file_read_with(const char *path, tool_reader read, struct tool_report *report,
                   struct error *err)
{
    AUTO_FILE FILE *stream = fopen(path, "re");
    if (!stream)
        return error_errno(err, "cannot read %s", path);
    return read(stream, report, err) < 0 ? error_prefix(err, "%s", path_basename(path)) : 0;
}

static int compare_paths(const void *first, const void *second)
{
    return strverscmp(*(char *const *)first, *(char *const *)second);
}

void paths_matching(const char *directory, const char *pattern, struct strings *paths)
{
    AUTO_TEXT struct text literal = {0};
    for (const char *at = directory; *at; at++)
        text_printf(&literal, strchr("\\*?[", *at) ? "\\%c" : "%c", *at);
    AUTO_FREE char *whole = path_join(text_string(&literal), pattern);
    glob_t found;
    if (glob(whole, GLOB_NOSORT, NULL, &found) == 0) {
        qsort(found.gl_pathv, found.gl_pathc, sizeof *found.gl_pathv, compare_paths);
        strings_add_all(paths, found.gl_pathv);
    }
    globfree(&found);
}
