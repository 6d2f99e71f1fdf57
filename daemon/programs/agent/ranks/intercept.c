#include "agent/ranks/rank.h"
#include "agent/shells/programs.h"
#include "agent/shells/watch.h"
#include "campaign/files.h"
#include "campaign/process.h"
#include "core/syntax/launcher_line.h"

#include <stdlib.h>
#include <unistd.h>

/* ---- Before the run ---- */

/* Only for those that exist, as a script may ask which do. Returns whether any does. */
static bool make_stand_ins(const char *executable, const char *place, const char *search_path)
{
    bool any = false;
    struct error err;
    for (size_t i = 0; launcher_names[i] && !strchr(place, ':'); i++) {
        AUTO_FREE char *real = program_find(launcher_names[i], search_path, "/");
        AUTO_FREE char *link = path_join(place, launcher_names[i]);
        if (real && (any || directory_create(place, &err) == 0))
            any |= symlink(executable, link) == 0;
    }
    return any;
}

void intercept_variables(const char *executable, const struct rank_orders *orders,
                         char *const *environment, struct counts *known, struct strings *variables)
{
    const char *directory = orders->directory;
    AUTO_FREE char *spared = spared_format(orders->spared);
    /* Of one width, as the environment's size moves a program's stack and can change its time. */
    strings_add_owned(variables,
                      xformat(RANKS_VARIABLE "=%09d%s:%s", orders->run, spared, directory));
    const char *search_path = environment_get(environment, "PATH");
    if (!search_path)
        return;
    const long long *earlier = TABLE_GET(*known, search_path);
    long long number = earlier ? *earlier : (long long)TABLE_COUNT(*known);
    AUTO_FREE char *place = xformat("%s" STAND_INS "%lld", directory, number);
    if (!earlier && !make_stand_ins(executable, place, search_path))
        number = -1;
    *TABLE_PUT(known, search_path) = number;
    if (number >= 0)
        strings_add_owned(variables, xformat("PATH=%s:%s", place, search_path));
}

void intercept_command(const char *executable, struct strings *argv)
{
    if (!program_is_named(argv->items[0], launcher_names))
        return;
    AUTO_STRINGS struct strings command = *argv;
    *argv = (struct strings){0};
    strings_add_all(argv, (char *[]){(char *)executable, "launch", NULL});
    strings_add_all(argv, command.items);
}

/* ---- In the launcher's place ---- */

/* The launcher and its ranks get the PATH that they would have had. */
static void leave_search_path(void)
{
    AUTO_STRINGS struct strings kept = {0};
    FOR_EACH_PART (entry, getenv("PATH"), ":")
        if (!strstr(entry, STAND_INS))
            strings_add(&kept, entry);
    AUTO_FREE char *joined = strings_join(&kept, ":");
    if (getenv("PATH"))
        setenv("PATH", joined, 1);
}

/* With these the launcher finds, copies or encloses the program, or reads it from a file. */
static bool handles_program(const char *option)
{
    static const char *const starts[] = {"multi-prog", "bcast",      "container", "preload",
                                         "app",        "configfile", "path",      "test-only"};
    const char *name = option + strspn(option, "-");
    for (size_t i = 0; i < COUNT_OF(starts) && name > option; i++)
        if (string_starts(name, starts[i]))
            return true;
    return string_equals(option, "-s");
}

/* What an mpirun starts through srun, once for each node. */
#define MPI_DAEMONS "orted prted hydra_pmi_proxy pmi_proxy mpispawn hydra_bstrap_proxy"

/* How the wrapper is to name the program. NULL if the word is none, as when it is the value of an
 * option that we do not know. */
static char *name_for_wrapper(const char *word, const struct strings *options)
{
    static const char *const moves[] = {"-wdir", "--wdir", "-wd", "--wd", "-D", "--chdir"};
    const char *directory = ".";
    for (size_t i = 0; i < options->count; i++) {
        if (handles_program(options->items[i]))
            return NULL;
        if (string_starts(options->items[i], "--chdir="))
            directory = strchr(options->items[i], '=') + 1;
        else if (i && string_index(options->items[i - 1], moves, COUNT_OF(moves)) >= 0)
            directory = options->items[i];
    }
    AUTO_FREE char *found = program_find(word, getenv("PATH"), directory);
    if (found)
        return path_is_named(word, MPI_DAEMONS) ? NULL : xstrdup(word);
    /* Launchers also look in the working directory. */
    AUTO_FREE char *nearby = xformat("./%s", word);
    found = program_find(nearby, NULL, directory);
    return found ? xstrdup(nearby) : NULL;
}

/* Appends one program of the line with its options. `part` starts with the launcher's name. */
static bool wrap_part(struct strings *part, const char *executable,
                      const struct rank_orders *orders, struct strings *argv)
{
    AUTO_LAUNCHER_LINE struct launcher_line line;
    if (!launcher_line_read(part->items, &line) || line.program >= part->count)
        return false;
    char *program = name_for_wrapper(part->items[line.program], &line.args);
    if (!program)
        return false;
    free(part->items[line.program]);
    part->items[line.program] = program;
    pipes_guard(part, executable, orders->directory, orders->run);
    for (size_t i = 1; i < line.program; i++)
        strings_add(argv, part->items[i]);
    rank_wrap(executable, orders, part->items + line.program, argv);
    return true;
}

static bool wrap_line(char *const *words, const struct rank_orders *orders, struct strings *argv)
{
    AUTO_FREE char *executable = realpath("/proc/self/exe", NULL);
    strings_add(argv, words[0]);
    for (char *const *word = words + 1; executable; word++) {
        AUTO_STRINGS struct strings part = {0};
        strings_add(&part, words[0]);
        for (; *word && !string_equals(*word, ":"); word++)
            strings_add(&part, *word);
        if (!wrap_part(&part, executable, orders, argv))
            return false;
        if (!*word)
            return true;
        strings_add(argv, ":");
    }
    return false;
}

static bool only_asks(char *const *words)
{
    static const char *const questions[] = {"--version", "-version", "-V",    "--help",    "-help",
                                            "-h",        "--usage",  "-info", "--mpi=list"};
    return !words[1] || string_index(words[1], questions, COUNT_OF(questions)) >= 0;
}

int intercept_main(char **words)
{
    AUTO_FREE char *order = xstrdup(getenv(RANKS_VARIABLE));
    unsetenv(RANKS_VARIABLE);
    leave_search_path();
    /* A script may have asked where the launcher is, and started the stand-in by its path. */
    if (strstr(words[0], STAND_INS))
        words[0] = (char *)path_basename(words[0]);
    AUTO_STRINGS struct strings wrapped = {0};
    AUTO_ARENA struct arena arena = {0};
    if (order && strchr(order, ':') && !only_asks(words)) {
        struct rank_orders orders = {.directory = strchr(order, ':') + 1,
                                     .run = (int)strtol(order, NULL, 10),
                                     .launch = (int)getpid(),
                                     .spared = spared_parse(order, &arena)};
        bool wraps = wrap_line(words, &orders, &wrapped);
        if (rank_record_launch(&orders, wraps) && wraps)
            words = wrapped.items;
    }
    return become_command(words);
}
