/* Every key of a campaign file reaches a field of the model, or is named here as one that the
 * planner uses up. And every field that claims to come from the file has its key. */
#include "unit.h"

#include "campaign/text.h"
#include "core/definition/schema.h"
#include "model/settings.h"

#include <string.h>

static const char *const spec_keys[] = {SPEC_KEYS(KEY_PATH) "gpus_per_rank", "launcher", "stage",
                                        "profile"};
static const char *const settings_keys[] = {SETTINGS_KEYS(KEY_PATH)};
static const char *const job_keys[] = {SETTINGS_JOB_KEYS(KEY_PATH)};

static const char *const consumed[] = {"version",
                                       "name",
                                       "tags",
                                       "parameters",
                                       "zip",
                                       "derive",
                                       "exclude",
                                       "variants",
                                       "scheduler",
                                       "build",
                                       "preset",
                                       "repetitions.precision",
                                       "repetitions.max",
                                       "scaling.kind",
                                       "scaling.over",
                                       "scaling.reference",
                                       "goal.kind",
                                       "goal.threshold",
                                       "goal.per",
                                       "budget.core_hours",
                                       "slurm.exclude",
                                       "slurm.script"};

/* Fields that the planner works out, in records that otherwise mirror the file. */
static const char *const computed[] = {
    "launcher.text", "metrics.name",        "past_result.time",          "past_result.load_balance",
    "slurm.nodes",   "slurm.cpus_per_node", "slurm.one_thread_per_core", "slurm.gpus_per_node",
    "slurm.base",    "slurm.ranks",         "slurm.ranks_per_node",      "slurm.threads"};

#define AMONG(names, name) (string_index(name, names, COUNT_OF(names)) >= 0)

static const struct field *field_named(const struct record *record, const char *key)
{
    for (size_t i = 0; i < record->count; i++)
        if (string_equals(field_key(&record->fields[i]), key))
            return &record->fields[i];
    return NULL;
}

static bool holds(const struct field *row, const struct schema *key)
{
    for (const char *const *choice = key->choices; choice && *choice; choice++)
        if (string_index(*choice, row->names, row->name_count) < 0 &&
            !string_equals(*choice, "auto"))
            return false;
    switch (key->type) {
    case SCHEMA_RECORD:
        return row->kind == KIND_RECORD || row->kind == KIND_POINTER;
    case SCHEMA_TABLE:
        return row->kind == KIND_MAP;
    case SCHEMA_LIST:
        return row->kind == (key->otherwise ? KIND_RECORD : KIND_LIST);
    case SCHEMA_CHOICE:
        return row->kind == KIND_ENUM;
    case SCHEMA_BOOLEAN:
        return row->kind == KIND_BOOL || row->kind == KIND_MAYBE;
    case SCHEMA_INTEGER:
    case SCHEMA_MEMORY:
        return row->kind == KIND_INT || row->kind == KIND_INT64;
    default:
        return key->type <= SCHEMA_TEXT ? row->kind == KIND_TEXT
                                        : row->kind == KIND_NUMBER || row->kind == KIND_POSITIVE;
    }
}

static void check_fields(const struct record *record, const struct schema *keys, const char *parent)
{
    for (const struct field *row = record->fields; row < record->fields + record->count; row++) {
        AUTO_FREE char *path = schema_path(parent, field_key(row));
        if (row->presence != INTERNAL && !schema_member(keys, field_key(row)) &&
            !AMONG(computed, path))
            fail_msg("no key of the campaign file fills %s", path);
    }
}

/* `record` is the one that the planner fills from this key, or NULL. */
static void check_key(const struct schema *key, const char *parent, const struct record *record)
{
    AUTO_FREE char *path = schema_path(parent, key->name);
    if (AMONG(consumed, path))
        return;
    const struct field *row = record ? field_named(record, key->name) : NULL;
    if (row ? !holds(row, key) : record || !key->members)
        fail_msg("%s reaches no field of its type: see model/spec.h and model/settings.h", path);
    const struct schema *keys = key->item ? key->item : key;
    const struct record *inner = row && row->record ? row->record() : NULL;
    bool of_jobs = string_equals(path, "slurm");
    if (of_jobs)
        inner = resource_request_record();
    for (const struct schema *member = keys->members; member && member->name; member++) {
        if (of_jobs && member->campaign_wide)
            check_key(member, path, AMONG(job_keys, member->name) ? settings_record() : NULL);
        else
            check_key(member, path, inner);
    }
    if (inner && keys->members)
        check_fields(inner, keys, path);
}

static void every_key_is_used(void **state)
{
    (void)state;
    for (const struct schema *key = campaign_schema.members; key->name; key++) {
        if (key->campaign_wide)
            check_key(key, "", AMONG(settings_keys, key->name) ? settings_record() : NULL);
        else
            check_key(key, "", AMONG(spec_keys, key->name) ? spec_record() : NULL);
    }
}

static void check_listed(const char *parent, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        AUTO_FREE char *path = schema_path(parent, names[i]);
        const struct schema *key = &campaign_schema;
        AUTO_FREE char *parts = xstrdup(path);
        for (char *rest = parts; key && rest;)
            key = schema_member(key, strsep(&rest, "."));
        if (!key)
            fail_msg("%s is no key: see core/definition/schema.c", path);
    }
}

static void every_listed_key_exists(void **state)
{
    (void)state;
    check_listed("", spec_keys, COUNT_OF(spec_keys));
    check_listed("", settings_keys, COUNT_OF(settings_keys));
    check_listed("slurm", job_keys, COUNT_OF(job_keys));
    check_listed("", consumed, COUNT_OF(consumed));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_key_is_used),
                                       cmocka_unit_test(every_listed_key_exists)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
