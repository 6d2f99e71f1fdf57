/* identity.c - the identity of a run, as the journal has it: see docs/job-files.md. */
#include "agent/identity/watch.h"

#include "campaign/jobfiles.h"

static struct identity_file watched_as_file(const struct watched *watched)
{
    return (struct identity_file){.path = watched->file->path,
                                  .role =
                                      watched->role == ROLE_ARGUMENT ? ROLE_INPUT : watched->role,
                                  .version = watched->pin->version,
                                  .made = watched->pin->made,
                                  .observed = watched->observed};
}

/* A run that has failed settles nothing, but lists what a success would have. */
static bool is_measured(const struct watched *watched)
{
    return !watched->is_output && (watched->settled || watched->copied || watched->guarded ||
                                   watched->file->writes == watched->writes);
}

/* Their texts last as long as the ledgers. */
static struct identity_file_list list_files(const struct watch *watch, struct arena *arena)
{
    struct identity_file_list files = {0};
    FOR_EACH (watched, watch->files)
        if (is_measured(watched))
            *APPEND(arena, &files) = watched_as_file(watched);
    FOR_EACH (source, watch->sources)
        *APPEND(arena, &files) = *source;
    return files;
}

/* ---- Comparing code ---- */

TABLE_OF(code_table, const char *);

static void note_made(struct text_set *made, struct identity_file_list files)
{
    FOR_EACH (file, files)
        if (file->made)
            set_add(made, path_basename(file->path));
}

/* From version and name to path. What a job makes itself is known by its name alone. */
static struct code_table code_of(struct identity_file_list files, struct text_set made)
{
    struct code_table code = {0};
    FOR_EACH (file, files) {
        const char *name = path_basename(file->path);
        AUTO_FREE char *key =
            xformat("%s %s", TABLE_GET(made, name) ? "made" : file->version, name);
        if (role_is_code(file->role) && !file->observed)
            *TABLE_PUT(&code, key) = file->path;
    }
    return code;
}

static const char *first_only_in(struct code_table code, struct code_table other)
{
    FOR_EACH_VALUE (path, code)
        if (!TABLE_GET(other, KEY_OF(path)))
            return *path;
    return NULL;
}

const char *identity_other_code(const struct watch *watch)
{
    const struct identity_file_list *counted =
        TABLE_GET(watch->ledgers->identities, watch->identity);
    if (!counted)
        return NULL;
    AUTO_ARENA struct arena arena = {0};
    struct identity_file_list files = {0};
    FOR_EACH (watched, watch->files)
        *APPEND(&arena, &files) = watched_as_file(watched);
    AUTO_TABLE struct text_set made = {0};
    note_made(&made, files);
    note_made(&made, *counted);
    AUTO_TABLE struct code_table now = code_of(files, made);
    AUTO_TABLE struct code_table before = code_of(*counted, made);
    const char *path = first_only_in(now, before);
    return path ? path : first_only_in(before, now);
}

/* ---- The journal ---- */

const char *identity_of_run(struct watch *watch, const struct spec *spec, bool succeeded,
                            struct journal *journal)
{
    struct ledgers *ledgers = watch->ledgers;
    ledger_flush(watch->ledger, journal);
    if (watch->identity)
        return watch->identity;
    AUTO_ARENA struct arena arena = {0};
    AUTO_FREE char *metrics = identity_hash_metrics(spec->metrics_text);
    struct identity identity = {ledgers->host, ledgers->cluster, metrics,
                                list_files(watch, &arena)};
    AUTO_FREE char *id = identity_id(&identity);
    if (set_add(&ledgers->announced, id))
        journal_write(journal, identity, .id = id, .baseline = watch->ledger->is_baseline,
                      .identity = identity);
    const char *lasting = KEY_OF(TABLE_GET(ledgers->announced, id));
    if (succeeded)
        watch->identity = lasting;
    if (succeeded && !TABLE_GET(ledgers->identities, id))
        *TABLE_PUT(&ledgers->identities, id) = list_files(watch, &ledgers->arena);
    return lasting;
}
