/* differences.c - what sets two configurations apart: see lineage.h. */
#include "api/answers/lineage.h"

#include "campaign/files.h"
#include "campaign/text.h"
#include "store/pins.h"
#include "store/provenance.h"

/* The texts that each of two configurations has on one subject. */
struct fact {
    struct text_set of[2];
};

struct facts {
    TABLE_OF(subjects, struct fact) subjects;
    bool later; /* the one that is being noted */
    struct arena arena;
};

static void note(struct facts *facts, const char *what, const char *text)
{
    if (text)
        set_add(&TABLE_PUT(&facts->subjects, what)->of[facts->later], text);
}

static struct text_set noted(const struct facts *facts, const char *what)
{
    return TABLE_GET(facts->subjects, what) ? TABLE_GET(facts->subjects, what)->of[facts->later]
                                            : (struct text_set){0};
}

static void note_named(struct facts *facts, const char *kind, const char *name, const char *text)
{
    note(facts, arena_format(&facts->arena, "%s %s", kind, name), text);
}

static const char *command_text(struct arena *arena, const struct command_source *command)
{
    return command->words.items ? arena_keep(arena, record_dump(command_source, command))
                                : command->text;
}

/* A default that is spelt out makes no difference. */
static const char *metric_text(struct arena *arena, struct metric_definition metric)
{
    metric.name = NULL;
    metric.from = string_equals(metric.from, "stdout") ? NULL : metric.from;
    metric.take = metric.take == TAKE_LAST ? TAKE_UNSAID : metric.take;
    metric.total = metric.total == SAID_NO ? UNSAID : metric.total;
    metric.better = metric.better == BETTER_LOWER ? BETTER_UNSAID : metric.better;
    return arena_keep(arena, record_dump(metric_definition, &metric));
}

/* Its JSON is written anew, so the order of the keys in a stored spec does not count. */
static void note_definition(struct facts *facts, const struct spec *spec)
{
    struct arena *arena = &facts->arena;
    FOR_EACH (parameter, spec->parameters)
        note_named(facts, "parameter", parameter->name, text_named(spec->values, parameter->name));
    FOR_EACH (variable, spec->environment)
        note_named(facts, "variable", variable->name, variable->value);
    FOR_EACH (metric, spec->metrics)
        note_named(facts, "metric", metric->name, metric_text(arena, *metric));
    /* In a spec of format 1, `freeze` has put the path of its copy into the command. */
    const char *written = command_text(arena, &spec->written_command);
    note(facts, "command", written ? written : command_text(arena, &spec->command));
    const struct named_text keys[] = {
        {"launcher", arena_keep(arena, record_dump(launcher, &spec->launcher))},
        {"wrapper", command_text(arena, &spec->wrapper)},
        {"setup", spec->setup},
        {"stage", spec->stage ? arena_keep(arena, record_dump(stage, spec->stage)) : NULL},
        {"before_each", spec->before_each},
        {"directory", spec->directory},
        {"warmup", arena_format(arena, "%d", spec->warmup)},
        {"ranks", arena_format(arena, "%d", spec->ranks)},
        {"threads", arena_format(arena, "%d", spec->threads)},
        {"ranks_per_node", arena_format(arena, "%d", spec->ranks_per_node)}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (!FIND(spec->parameters, keys[i].name))
            note(facts, keys[i].name, keys[i].value);
}

static void note_hashes(struct facts *facts, struct linked_hash_list hashes)
{
    FOR_EACH (linked, hashes) {
        if (linked->path)
            note_named(facts, "hash of", linked->path, linked->hash.sha256);
        else
            note(facts, "program hash", linked->hash.sha256);
        note(facts, "mpi", mpi_family_names[linked->hash.mpi]);
        FOR_EACH (module, linked->hash.modules)
            note(facts, "modules", *module);
    }
}

/* By their names, since each build has a directory of its own. The program and the fingerprints
 * are noted with their hashes. */
static void note_identity(struct facts *facts, const struct identity *identity)
{
    note(facts, "cluster", identity->cluster);
    FOR_EACH (file, identity->files) {
        AUTO_FREE char *as_fingerprint = xformat("hash of %s", file->path);
        if (!TABLE_GET(noted(facts, "program hash"), file->version) &&
            !TABLE_COUNT(noted(facts, as_fingerprint)))
            note_named(facts, role_names[file->role], path_basename(file->path), file->version);
    }
}

static void gather(struct facts *facts, struct lineage *lineage, struct configuration_id id,
                   const struct identity *identity)
{
    struct store *store = lineage->store;
    note_hashes(facts, store_linked_hashes(store, id.campaign, id.position, &facts->arena));
    if (identity)
        note_identity(facts, identity);
    const struct spec *spec = store_spec(store, &facts->arena, id.campaign, id.position);
    if (spec)
        note_definition(facts, spec);
    struct job_placement_list placements =
        store_placements(store, id.campaign, id.position, &facts->arena);
    FOR_EACH (placement, placements) {
        FOR_EACH (node, placement->nodes)
            note(facts, "nodes", *node);
        const struct start_event *machine = lineage_machine(lineage, id.campaign, placement->job);
        note(facts, "cpu_model", machine->cpu_model);
        note(facts, "kernel", machine->kernel);
        note(facts, "governor", machine->governor);
    }
}

static bool read_identity(struct store *store, struct arena *arena, struct configuration_id id,
                          struct identity *identity)
{
    struct configuration_row row;
    return store_configuration(store, arena, id.campaign, id.position, &row) && row.identity &&
           store_identity(store, id.campaign, row.identity, arena, identity);
}

static struct texts only_in(struct arena *arena, struct text_set own, struct text_set other)
{
    struct texts texts = {0};
    FOR_EACH_KEY (text, own)
        if (!TABLE_GET(other, text))
            *APPEND(arena, &texts) = arena_text(arena, text);
    return texts;
}

struct difference_list differences_between(struct lineage *lineage, struct arena *arena,
                                           struct configuration_id base,
                                           struct configuration_id new)
{
    struct facts facts = {0};
    struct identity earlier;
    struct identity later;
    /* Runs of format 1 have none, which does not make all files differ. */
    bool identified = read_identity(lineage->store, &facts.arena, base, &earlier) &&
                      read_identity(lineage->store, &facts.arena, new, &later);
    gather(&facts, lineage, base, identified ? &earlier : NULL);
    facts.later = true;
    gather(&facts, lineage, new, identified ? &later : NULL);
    struct difference_list differences = {.items = arena_new(arena, struct difference)};
    FOR_EACH_VALUE (fact, facts.subjects) {
        struct texts lost = only_in(arena, fact->of[0], fact->of[1]);
        struct texts gained = only_in(arena, fact->of[1], fact->of[0]);
        if (lost.count || gained.count)
            *APPEND(arena, &differences) =
                (struct difference){arena_text(arena, KEY_OF(fact)), lost, gained};
        table_free(&fact->of[0]);
        table_free(&fact->of[1]);
    }
    table_free(&facts.subjects);
    arena_free(&facts.arena);
    return differences;
}
