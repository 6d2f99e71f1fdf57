#include "api/answers/differences.h"

#include "campaign/files.h"
#include "campaign/text.h"
#include "store/bridge.h" /* BRIDGE */
#include "store/configurations.h"
#include "store/jobs.h"
#include "store/pins.h"
#include "store/provenance.h"

#include <inttypes.h>

/* `facts` maps each subject to the set of its texts. */
static void note_text(json_object *facts, const char *what, json_object *value)
{
    if (!value)
        return;
    json_object *set = ensure_map(facts, what);
    put_bool(set, is_text(value) ? json_object_get_string(value) : json_dump(value), true);
}

static void note_each(json_object *facts, const char *what, json_object *list)
{
    for (size_t i = 0; i < list_length(list); i++)
        note_text(facts, what, list_item(list, i));
}

static void note_members(json_object *facts, const char *kind, json_object *map)
{
    if (!is_map(map))
        return;
    json_object_object_foreach (map, name, value) {
        AUTO_FREE char *what = xformat("%s %s", kind, name);
        note_text(facts, what, value);
    }
}

static void note_definition(json_object *facts, json_object *spec)
{
    static const char *const keys[] = {"launcher",    "wrapper",       "setup",  "stage",
                                       "before_each", "directory",     "warmup", "ranks",
                                       "threads",     "ranks_per_node"};
    json_object *parameters = field(spec, "parameters");
    note_members(facts, "parameter", parameters);
    note_members(facts, "variable", field(spec, "environment"));
    note_members(facts, "metric", field(spec, "metrics"));
    /* In a spec of format 1, `freeze` has put the path of its copy into the command. */
    note_text(facts, "command",
              field(spec, field(spec, "written_command") ? "written_command" : "command"));
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (!field(parameters, keys[i]))
            note_text(facts, keys[i], field(spec, keys[i]));
}

static void note_hashes(json_object *facts, json_object *descriptions)
{
    for (size_t i = 0; i < list_length(descriptions); i++) {
        json_object *description = list_item(descriptions, i);
        const char *path = field_text(description, "path");
        AUTO_FREE char *what = path ? xformat("hash of %s", path) : xstrdup("program hash");
        note_text(facts, what, field(description, "sha256"));
        note_text(facts, "mpi", field(description, "mpi"));
        note_each(facts, "modules", field(description, "modules"));
    }
}

/* By their names, since each build has a directory of its own. The program and the fingerprints
 * are noted with their hashes. */
static void note_identity(json_object *facts, json_object *identity)
{
    json_object *files = field(identity, "files");
    note_text(facts, "cluster", field(identity, "cluster"));
    for (size_t i = 0; i < list_length(files); i++) {
        json_object *file = list_item(files, i);
        AUTO_FREE char *as_fingerprint = xformat("hash of %s", field_text(file, "path"));
        AUTO_FREE char *what =
            xformat("%s %s", field_text(file, "role"), path_basename(field_text(file, "path")));
        if (!field(field(facts, "program hash"), field_text(file, "version")) &&
            !field(facts, as_fingerprint))
            note_text(facts, what, field(file, "version"));
    }
}

static void note_machine(json_object *facts, struct store *store, int64_t campaign, int job_id,
                         json_object *machines)
{
    static const char *const keys[] = {"cpu_model", "kernel", "governor"};
    AUTO_FREE char *name = xformat("%" PRId64 "/%d", campaign, job_id);
    if (!field(machines, name)) {
        AUTO_JOB struct job_row job = {0};
        store_job(store, campaign, job_id, &job);
        put(machines, name, json_object_get(job.start_event));
    }
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        note_text(facts, keys[i], field(field(machines, name), keys[i]));
}

static json_object *facts_of(struct store *store, struct origin origin, json_object *identity,
                             json_object *machines)
{
    AUTO_JSON json_object *spec = json_store_spec(store, origin.campaign, origin.position);
    AUTO_JSON json_object *hashes =
        json_store_linked_hashes(store, origin.campaign, origin.position);
    AUTO_JSON json_object *placements =
        json_store_placements(store, origin.campaign, origin.position);
    json_object *facts = json_object_new_object();
    note_hashes(facts, hashes);
    note_identity(facts, identity);
    note_definition(facts, spec);
    for (size_t i = 0; i < list_length(placements); i++) {
        json_object *placement = list_item(placements, i);
        note_each(facts, "nodes", field(placement, "nodes"));
        note_machine(facts, store, origin.campaign, (int)field_int(placement, "job", 0), machines);
    }
    return facts;
}

static json_object *identity_of(struct store *store, struct origin origin)
{
    AUTO_ARENA struct arena row_arena = {0};
    struct configuration_row row = {0};
    store_configuration(store, &row_arena, origin.campaign, origin.position, &row);
    return row.identity ? json_store_identity(store, origin.campaign, row.identity) : NULL;
}

static json_object *only_in(json_object *set, json_object *other)
{
    json_object *texts = json_object_new_array();
    if (!set)
        return texts;
    json_object_object_foreach (set, text, present) {
        (void)present;
        if (!field(other, text))
            list_add(texts, json_object_new_string(text));
    }
    return texts;
}

static void add_difference(json_object *differences, const char *what, json_object *base,
                           json_object *new)
{
    if (json_object_equal(base, new))
        return;
    json_object *difference = list_add(differences, json_object_new_object());
    put_text(difference, "what", what);
    put(difference, "base", only_in(base, new));
    put(difference, "new", only_in(new, base));
}

json_object *differences_between(struct store *store, struct origin base, struct origin new,
                                 json_object *machines)
{
    AUTO_JSON json_object *earlier = identity_of(store, base);
    AUTO_JSON json_object *later = identity_of(store, new);
    /* Runs of format 1 have none, which does not make all files differ. */
    AUTO_JSON json_object *before = facts_of(store, base, later ? earlier : NULL, machines);
    AUTO_JSON json_object *after = facts_of(store, new, earlier ? later : NULL, machines);
    json_object *differences = json_object_new_array();
    json_object_object_foreach (before, what, texts)
        add_difference(differences, what, texts, field(after, what));
    json_object_object_foreach (after, added, added_texts) {
        if (!field(before, added))
            add_difference(differences, added, NULL, added_texts);
    }
    return differences;
}
