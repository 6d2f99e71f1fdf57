#include "agent/shells/preload/handover.h"

#include "agent/shells/programs.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define PRELOAD "LD_PRELOAD="
#define SEARCH_PATH "PATH="

struct handover handover;

char **entry_of(char *const *environment, const char *prefix)
{
    while (*environment && strncmp(*environment, prefix, strlen(prefix)) != 0)
        environment++;
    return (char **)environment;
}

static size_t count_of(char *const *list)
{
    size_t count = 0;
    while (list[count])
        count++;
    return count;
}

static void remove_entry(char **entry)
{
    for (; *entry; entry++)
        entry[0] = entry[1];
}

static void take_library(char **preload)
{
    char *colon = strrchr(*preload, ':');
    const char *library = colon ? colon + 1 : *preload + strlen(PRELOAD);
    const char *descriptor = strstr(library, "/fd/");
    if (!descriptor)
        return;
    snprintf(handover.library, sizeof handover.library, "%s", library);
    snprintf(handover.agent, sizeof handover.agent, "%.*s/exe", (int)(descriptor - library),
             library);
    if (colon)
        *colon = '\0';
    else
        remove_entry(preload);
}

/* A script may take the MPI's prefix from where it finds mpirun. */
static void take_stand_ins(char *directories)
{
    size_t length = strcspn(directories, ":") + 1;
    if (!directories[length - 1] || length >= sizeof handover.stand_ins ||
        !memmem(directories, length, STAND_INS, strlen(STAND_INS)))
        return;
    memcpy(handover.stand_ins, directories, length);
    memmove(directories, directories + length, strlen(directories + length) + 1);
}

void handover_take(void)
{
    char **watch = entry_of(environ, WATCH_VARIABLE "=");
    if (!*watch || !*entry_of(environ, PRELOAD))
        return;
    handover.watch_entry = *watch;
    remove_entry(watch);
    take_library(entry_of(environ, PRELOAD));
    char *search_path = *entry_of(environ, SEARCH_PATH);
    if (search_path)
        take_stand_ins(search_path + strlen(SEARCH_PATH));
}

/* A script in the background may outlive it. */
static bool has_agent(void)
{
    return access(handover.library, R_OK) == 0;
}

static int exec_launcher(exec_function *exec, const char *path, char *const *argv,
                         char *const *environment)
{
    size_t count = count_of(argv);
    char *words[count + 3];
    memcpy(words + 2, argv, (count + 1) * sizeof *words);
    words[0] = "campaign-agent";
    words[1] = "launch";
    words[2] = (char *)path;
    return exec(handover.agent, words, environment);
}

int handover_exec(exec_function *exec, const char *path, const char *found, char *const *argv,
                  char *const *environment)
{
    if (!environment || !argv[0])
        return exec(path, argv, environment);
    if (program_is_named(path, launcher_names) && *entry_of(environment, RANKS_VARIABLE "=") &&
        access(found, X_OK) == 0 && has_agent())
        return exec_launcher(exec, found, argv, environment);

    size_t count = count_of(environment);
    char *entries[count + 3];
    memcpy(entries, environment, count * sizeof *entries);
    entries[count] = entries[count + 1] = entries[count + 2] = NULL;
    bool is_watched = program_is_watched(found) && has_agent();

    char **search_path = entry_of(entries, SEARCH_PATH);
    char longer_path[(*search_path ? strlen(*search_path) : 0) + strlen(handover.stand_ins) + 1];
    if (*search_path && (is_watched || strcmp(basename(path), "which") != 0)) {
        stpcpy(stpcpy(stpcpy(longer_path, SEARCH_PATH), handover.stand_ins),
               *search_path + strlen(SEARCH_PATH));
        *search_path = longer_path;
    }
    if (!is_watched)
        return exec(path, argv, entries);

    entries[count] = (char *)handover.watch_entry;
    char **others = entry_of(entries, PRELOAD);
    char preload[strlen(*others ? *others : PRELOAD) + sizeof handover.library + 1];
    stpcpy(*others ? stpcpy(stpcpy(preload, *others), ":") : stpcpy(preload, PRELOAD),
           handover.library);
    *others = preload;
    return exec(path, argv, entries);
}
