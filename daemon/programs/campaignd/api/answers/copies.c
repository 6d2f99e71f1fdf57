#include "api/answers/copies.h"

#include "campaign/clock.h"
#include "campaign/files.h"
#include "campaign/jobfiles.h"
#include "store/pins.h"

#include <stdlib.h>
#include <unistd.h>

/* Seconds. A younger copy that nobody holds may belong to a submission or a journal on its way. */
enum { ORPHAN_AGE = 7 * 86400 };

void disposal_release(struct disposal *disposal, struct store *store, int64_t campaign)
{
    store_list_copies(store, campaign, !disposal->dry_run, &disposal->released);
}

void disposal_prepare(struct disposal *disposal, struct store *store, const char *work_directory)
{
    disposal->directory = path_join(work_directory, COPIES);
    disposal->held = store_held_copies(store);
}

static bool is_unwanted(const struct disposal *disposal, const char *name,
                        const struct stat *status)
{
    const long long *released = TABLE_GET(disposal->released, name);
    const long long *held = TABLE_GET(disposal->held, name);
    long long holders = (held ? *held : 0) - (disposal->dry_run && released ? *released : 0);
    return !S_ISDIR(status->st_mode) && holders <= 0 &&
           (released || clock_now() - (double)status->st_mtime > ORPHAN_AGE);
}

static int remove_within(struct disposal *disposal, const char *directory, struct error *err)
{
    AUTO_STRINGS struct strings names = {0};
    int outcome = directory_list(directory, &names, err);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *path = path_join(directory, names.items[i]);
        struct stat status;
        if (lstat(path, &status) < 0 || !is_unwanted(disposal, names.items[i], &status))
            continue;
        disposal->bytes += S_ISREG(status.st_mode) ? status.st_size : 0;
        if (!disposal->dry_run && unlink(path) < 0)
            outcome = error_errno(err, "cannot remove %s", path);
    }
    return outcome;
}

int disposal_remove(struct disposal *disposal, struct error *err)
{
    AUTO_FREE char *hashes = path_join(disposal->directory, REMEMBERED_HASHES);
    return remove_within(disposal, hashes, err) < 0
               ? -1
               : remove_within(disposal, disposal->directory, err);
}

void disposal_clear(struct disposal *disposal)
{
    free(disposal->directory);
    table_free(&disposal->released);
    table_free(&disposal->held);
}
