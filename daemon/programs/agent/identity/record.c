#include "agent/identity/record.h"

#include <stdlib.h>
#include <string.h>

/* Hexadecimal digits: 64 bits tell apart far more identities than a campaign can have. */
enum { ID_LENGTH = 16 };

static json_object *add_file(json_object *files, const char *path, enum role role,
                             const char *version)
{
    json_object *file = list_add(files, json_object_new_object());
    put_text(file, "path", path);
    put_text(file, "role", role_names[role]);
    put_text(file, "version", version);
    return file;
}

json_object *record_sources(struct ledger *ledger, json_object *spec, char *const *environment)
{
    json_object *sources = json_object_new_array();
    AUTO_DEPENDENCIES struct dependencies found = {0};
    dependencies_of_build(&ledger->finder, spec, environment, &found);
    for (size_t i = 0; i < found.count; i++) {
        struct pin pin = pin_find(ledger->pinner.pins, found.items[i].path);
        if (pin.version && pin.role == ROLE_SOURCE)
            add_file(sources, found.items[i].path, ROLE_SOURCE, pin.version);
    }
    return sources;
}

/* What a job makes itself is known by its name alone. */
static void note_code(json_object *code, const char *path, const char *version, json_object *made)
{
    if (field(made, path_basename(path)))
        version = "made";
    AUTO_FREE char *key = xformat("%s %s", version, path_basename(path));
    put_text(code, key, path);
}

static const char *first_only_in(json_object *code, json_object *other)
{
    json_object_object_foreach (code, key, path)
        if (!field(other, key))
            return json_object_get_string(path);
    return NULL;
}

static json_object *counted_identity(const struct watch *watch)
{
    json_object *known =
        watch->identity ? field(watch->ledgers->identities, watch->identity) : NULL;
    const char *text = known ? json_dump(known) : "";
    return json_next_line(&text);
}

void record_recall_observed(struct watch *watch)
{
    AUTO_JSON json_object *counted = counted_identity(watch);
    json_object *files = field(counted, "files");
    for (size_t i = 0; i < list_length(files); i++)
        if (field_bool(list_item(files, i), "observed"))
            strings_add(&watch->observed, field_text(list_item(files, i), "path"));
}

char *record_other_code(const struct watch *watch)
{
    AUTO_JSON json_object *counted = counted_identity(watch);
    if (!counted)
        return NULL;
    AUTO_JSON json_object *now = json_object_new_object();
    AUTO_JSON json_object *before = json_object_new_object();
    AUTO_JSON json_object *made = json_object_new_object();
    for (size_t i = 0; i < watch->count; i++)
        if (field_bool(watch->files[i].pin, "made"))
            put_bool(made, path_basename(watch->files[i].file->path), true);
    json_object *files = field(counted, "files");
    for (size_t i = 0; i < list_length(files); i++)
        if (field_bool(list_item(files, i), "made"))
            put_bool(made, path_basename(field_text(list_item(files, i), "path")), true);
    for (size_t i = 0; i < watch->count; i++)
        if (role_is_code(watch->files[i].role) && !watch->files[i].observed)
            note_code(now, watch->files[i].file->path, watched_version(&watch->files[i]), made);
    for (size_t i = 0; i < list_length(files); i++) {
        json_object *file = list_item(files, i);
        int role = string_index(field_text(file, "role"), role_names, ROLE_COUNT);
        if (role >= 0 && role_is_code((enum role)role) && !field_bool(file, "observed"))
            note_code(before, field_text(file, "path"), field_text(file, "version"), made);
    }
    const char *path = first_only_in(now, before);
    return xstrdup(path ? path : first_only_in(before, now));
}

static json_object *describe(const struct watch *watch, json_object *spec)
{
    json_object *identity = json_object_new_object();
    char hash[SHA256_HEX_SIZE];
    const char *metrics = json_dump(field(spec, "metrics"));
    hash_text(metrics, strlen(metrics), hash);
    put_text(identity, watch->ledgers->place_kind, watch->ledgers->place);
    put_text(identity, "metrics", hash);
    json_object *files = put(identity, "files", json_object_new_array());
    for (size_t i = 0; i < watch->count; i++) {
        const struct watched *watched = &watch->files[i];
        bool is_input = watched->settled || watched->copied || watched->guarded;
        if (!is_input || watched->is_output)
            continue;
        json_object *file = add_file(files, watched->file->path,
                                     watched->role == ROLE_ARGUMENT ? ROLE_INPUT : watched->role,
                                     watched_version(watched));
        if (field_bool(watched->pin, "made"))
            put_bool(file, "made", true);
        if (watched->observed)
            put_bool(file, "observed", true);
    }
    for (size_t i = 0; i < list_length(watch->sources); i++)
        list_add(files, json_object_get(list_item(watch->sources, i)));
    return identity;
}

/* Returns its id. */
static char *announce(const struct watch *watch, json_object *identity, struct journal *journal)
{
    char hash[SHA256_HEX_SIZE];
    const char *text = json_dump(identity);
    hash_text(text, strlen(text), hash);
    hash[ID_LENGTH] = '\0';
    if (!field(watch->ledgers->announced, hash)) {
        put_bool(watch->ledgers->announced, hash, true);
        json_object *event = journal_event("identity", -1);
        put_text(event, "id", hash);
        put_bool(event, "baseline", watch->ledger->is_baseline);
        put(event, "identity", json_object_get(identity));
        journal_write_json(journal, event);
    }
    return xstrdup(hash);
}

void record_identity(struct watch *watch, json_object *spec, bool succeeded,
                     struct journal *journal, json_object *event)
{
    ledger_flush(watch->ledger, journal);
    if (watch->identity) {
        put_text(event, "identity", watch->identity);
        return;
    }
    AUTO_JSON json_object *identity = describe(watch, spec);
    AUTO_FREE char *id = announce(watch, identity, journal);
    put_text(event, "identity", id);
    if (!succeeded)
        return;
    watch->identity = xstrdup(id);
    /* As text, since the agent's own size counts in the max_rss of small programs. */
    if (!field(watch->ledgers->identities, id))
        put(watch->ledgers->identities, id, json_verbatim(json_dump(identity)));
}
