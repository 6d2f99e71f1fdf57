/* detour.c - find a way for a configuration's runs to the copies of what has changed. */
#include "agent/identity/ledger.h"

#include "identity/mirror.h"

/* Each try may bring further libraries or modules into view. */
enum { MOST_TRIES = 8 };

bool role_is_settled(enum role pinned, enum role in_run)
{
    return pinned != ROLE_OUTPUT && (pinned <= ROLE_INPUT || in_run <= ROLE_INPUT);
}

bool dependency_has_changed(struct ledger *ledger, const struct dependency *dependency)
{
    struct file_table *files = ledger->pinner.files;
    struct pin pin = pin_find(&ledger->pins, dependency->path);
    bool is_input =
        role_is_settled(pin.role, dependency->role) ||
        ((pin.kept || dependency->is_read || dependency->role == ROLE_FINGERPRINT) && !pin.written);
    return pin.version && pin.role != ROLE_OUTPUT && dependency->role != ROLE_OUTPUT && is_input &&
           !file_has_version(files, file_find(files, dependency->path), pin.version);
}

static bool needs_copy(struct ledger *ledger, const struct dependency *dependency)
{
    return pin_find(&ledger->pins, dependency->path).kept &&
           dependency_has_changed(ledger, dependency);
}

static bool any_needs_copy(struct ledger *ledger, const struct dependencies *found)
{
    FOR_EACH_VALUE (dependency, found->files)
        if (needs_copy(ledger, dependency))
            return true;
    return false;
}

/* The loader cannot name a library that is gone, so only a walk through the mirror shows whose it
 * is. The finder remembers the answer. */
static bool any_library_is_gone(struct ledger *ledger)
{
    enum maybe *gone = &ledger->finder.libraries_gone;
    if (*gone == UNSAID) {
        *gone = SAID_NO;
        FOR_EACH_VALUE (pin, ledger->pins.table)
            if (pin->kept && pin->role == ROLE_LIBRARY &&
                !file_find(ledger->pinner.files, pin->path)->real)
                *gone = SAID_YES;
    }
    return *gone == SAID_YES;
}

static bool append_to_search(struct detour *detour, const struct dependency *dependency)
{
    AUTO_FREE char *directory = mirror_path(detour->root, dependency->search_directory);
    struct strings *list = lists_put(&detour->appended, dependency->search_variable);
    if (strings_contain(list, directory))
        return false;
    strings_add(list, directory);
    return true;
}

/* On another file system, what the runs write would take another time. */
static bool can_move(const struct detour *detour, const struct launch *launch, const char *path)
{
    struct stat here;
    struct stat there;
    return !detour->moves && path_is_within(path, launch->directory) &&
           stat(launch->directory, &here) == 0 && stat(detour->root, &there) == 0 &&
           here.st_dev == there.st_dev;
}

/* Returns whether it has found a means that was not tried yet. */
static bool improve(struct ledger *ledger, const struct launch *launch, struct detour *detour,
                    const struct dependencies *found)
{
    bool appended = false;
    bool moves = false;
    FOR_EACH_VALUE (dependency, found->files) {
        if ((dependency->copied && !dependency->guessed) || !needs_copy(ledger, dependency))
            continue;
        appended |= !dependency->copied && dependency->search_variable &&
                    append_to_search(detour, dependency);
        moves |= can_move(detour, launch, dependency->path);
    }
    detour->moves |= moves && !appended;
    return appended || moves;
}

static void find_again(struct ledger *ledger, const struct spec *spec, const struct launch *launch,
                       const struct detour *detour, struct dependencies *found)
{
    struct placeholders placeholders = placeholders_of_any_run(spec);
    dependencies_free(found);
    dependencies_of_run(&ledger->finder, spec, &placeholders, launch, detour, found);
}

int detour_choose(struct ledger *ledger, const struct spec *spec, const struct launch *launch,
                  struct detour *detour, struct dependencies *found, struct error *err)
{
    find_again(ledger, spec, launch, NULL, found);
    if (!any_needs_copy(ledger, found) && !any_library_is_gone(ledger))
        return 0;
    if (mirror_fill(ledger->mirror, ledger->pinner.files, &ledger->pins, err) < 0)
        return -1;
    ledger->pinner.files->epoch++;
    *detour = (struct detour){.root = ledger->mirror};
    detour->moves = !file_find(ledger->pinner.files, launch->directory)->real &&
                    mirror_has_directory(ledger->mirror, launch->directory);
    int tries = 0;
    do
        find_again(ledger, spec, launch, detour, found);
    while (++tries < MOST_TRIES && improve(ledger, launch, detour, found));
    if (any_needs_copy(ledger, found)) {
        mirror_link_outputs(ledger->mirror, found->written);
        return 0;
    }
    table_free(&detour->appended);
    *detour = (struct detour){0};
    find_again(ledger, spec, launch, NULL, found);
    return 0;
}
