#include "launch/locate.h"

#include "campaign/files.h"
#include "campaign/process.h"

#include <string.h>
#include <unistd.h>

static bool is_relative_path(const char *word)
{
    return *word != '/' && strchr(word, '/');
}

/* The word as a path in the run's directory, or NULL. */
static char *inner_path(const struct launch *launch, const char *word)
{
    return is_relative_path(word) ? staging_path(launch->staging.start, word) : NULL;
}

static char *staged_origin(const struct launch *launch, const char *word)
{
    AUTO_FREE char *inner = inner_path(launch, word);
    AUTO_FREE char *origin = inner ? staging_origin(&launch->staging, inner) : NULL;
    /* From a start within what is staged, every path seems to be staged too. */
    if (origin && *launch->staging.start && access(origin, F_OK) < 0)
        return NULL;
    return xstrdup(origin);
}

/* A wide sweep would otherwise send a shared file system the same questions thousands of times. */
static char *find_once(const struct launch *launch, const char *name)
{
    const char *path = environment_get(launch->environment, "PATH");
    if (!launch->programs)
        return program_find(name, path, launch->home);
    json_object *known =
        ensure_map(ensure_map(launch->programs, path ? path : "(unset)"), launch->home);
    if (!json_object_object_get_ex(known, name, NULL)) {
        AUTO_FREE char *program = program_find(name, path, launch->home);
        put_text(known, name, program);
    }
    return xstrdup(field_text(known, name));
}

char *locate_word(const struct launch *launch, const char *word)
{
    AUTO_FREE char *origin = staged_origin(launch, word);
    return find_once(launch, origin ? origin : word);
}

void locate_command(const struct launch *launch, struct command *command)
{
    const char *name = command->name;
    if (!name)
        return;
    AUTO_FREE char *inner = inner_path(launch, name);
    command->generated = inner && strings_contain(&launch->staging.generated, inner);
    if (command->generated)
        return;
    AUTO_FREE char *origin = staged_origin(launch, name);
    command->program = locate_word(launch, name);
    if (strchr(name, '/'))
        command->place = path_join(launch->home, origin ? origin : name);
    if (!is_relative_path(name) || string_equals(launch->directory, launch->home))
        return;
    if (command->program && !origin)
        command_anchor(command, launch->home);
    else if (!command->program)
        command->program = program_find(name, NULL, launch->directory);
}
