#include "core/plan/request.h"

#include "campaign/units.h"
#include "core/definition/document.h"
#include "core/definition/schema.h"

#include <math.h>

enum { DEFAULT_JOB_SECONDS = 3600 };

void request_join_exclusions(json_object *request)
{
    json_object *list = field(request, "exclude");
    if (!is_list(list))
        return;
    AUTO_TEXT struct text joined = {0};
    for (size_t i = 0; i < list_length(list); i++)
        text_printf(&joined, "%s%s", i ? "," : "", list_text(list, i));
    if (joined.length)
        put_text(request, "exclude", joined.data);
    else
        json_object_object_del(request, "exclude");
}

static int ask_slurm(struct configuration *configuration, json_object *slurm, struct error *err)
{
    const struct point *point = configuration->point;
    const struct site *site = &point->placement.site;
    json_object *request = configuration->request;
    double time = field_number(slurm, "time");
    if (time > site->max_time) {
        document_fault(field(field(configuration->sweep->definition, "slurm"), "time"), err,
                       "slurm.time: partition '%s' allows at most %s; ask for less, and "
                       "what does not fit goes into follow-up jobs",
                       site->partition, format_duration(site->max_time).text);
        if (surroundings_lack(configuration->sweep->surroundings, err) < 0)
            return -1;
    }
    put_int(request, "nodes", point->sizes.nodes);
    put_int(request, "cpus_per_node",
            (int64_t)fmin((double)point->sizes.ranks_per_node * point->sizes.threads,
                          site->cpus_per_node));
    if (string_equals(field_text(configuration->spec, "smt"), "avoid"))
        put_bool(request, "one_thread_per_core", true);
    put_number(request, "time", fmin(DEFAULT_JOB_SECONDS, site->max_time));
    if (point->sizes.gpus_per_rank)
        put_int(request, "gpus_per_node",
                (int64_t)point->sizes.ranks_per_node * point->sizes.gpus_per_rank);
    put_text(request, "partition", site->partition);
    json_object_object_foreach (slurm, key, value) {
        if (!is_text(value) || *document_text(value))
            put(request, key, json_object_get(value));
    }
    request_join_exclusions(request);
    return 0;
}

/* The script sees the true sizes in Slurm's variables, so other sizes need another job. */
static int add_script(struct configuration *configuration, json_object *script, struct error *err)
{
    static const char *const shape[] = {"ranks", "ranks_per_node", "threads"};
    const struct point *point = configuration->point;
    AUTO_FREE char *text =
        placeholder_expand_file(document_text(script), document_place(script), TEXT_SHELL,
                                &(struct bindings){.values = point->values}, err);
    if (!text)
        return error_prefix(err, "slurm.script, for %s", point->name);
    put_text(configuration->request, "script", text);
    for (size_t i = 0; i < COUNT_OF(shape); i++)
        put_from(configuration->request, shape[i], configuration->spec);
    return 0;
}

int request_build(const struct plan *plan, struct configuration *configuration, struct error *err)
{
    static const char *const keys[] = {"slurm.partition",  "slurm.account",     "slurm.qos",
                                       "slurm.constraint", "slurm.reservation", "slurm.exclude",
                                       "slurm.time",       "slurm.exclusive",   "slurm.memory",
                                       "slurm.options"};
    json_object *given = field(configuration->sweep->definition, "slurm");
    json_object *script = field(given, "script");
    AUTO_JSON json_object *slurm = json_object_new_object();
    configuration->request = json_object_new_object();
    put_bool(slurm, "exclusive", !script);
    const struct schema *schema = schema_member(&campaign_schema, "slurm");
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (schema_resolve_into(slurm, schema, given, keys[i], configuration->point->values, err) <
            0)
            return -1;
    if (!list_length(field(slurm, "options")))
        json_object_object_del(slurm, "options");
    if (!string_equals(plan->scheduler, "local") && ask_slurm(configuration, slurm, err) < 0)
        return -1;
    if (script || field(configuration->request, "options"))
        put_text(configuration->request, "base", plan->base);
    return script ? add_script(configuration, script, err) : 0;
}

/* The sizes in which sharers may differ. Whole nodes cost the same however much of them a run
 * uses. A run without GPUs still does not hold a job's. */
static const char *const elastic[] = {"cpus_per_node", "gpus_per_node"};

static char *sharing_key(json_object *request)
{
    AUTO_JSON json_object *terms = json_object_new_object();
    json_object_object_foreach (request, key, value) {
        if (field_bool(request, "exclusive") && string_index(key, elastic, COUNT_OF(elastic)) >= 0)
            put_bool(terms, key, true);
        else
            put(terms, key, json_object_get(value));
    }
    return xstrdup(json_dump(terms));
}

/* The cores that a job with this request holds while the configuration runs. */
static double cores_held(const struct configuration *configuration, json_object *request)
{
    const struct point *point = configuration->point;
    const struct site *site = &point->placement.site;
    if (!field(request, "nodes"))
        return point->placement.trust_hosts
                   ? (double)point->sizes.ranks * point->sizes.threads
                   : fmin((double)point->sizes.ranks * point->sizes.threads, site->cores_per_node);
    double per_node = field_bool(request, "exclusive")
                          ? site->cores_per_node
                          : fmin(field_number(request, "cpus_per_node"), site->cores_per_node);
    return field_number(request, "nodes") * per_node;
}

static void widen(json_object *request, json_object *other, const char *size)
{
    if (field_int(other, size, 0) > field_int(request, size, 0))
        put_from(request, size, other);
}

/* Under a goal, what has to share an allocation is the whole contest. */
static size_t pack_of(const struct plan *plan, const struct configuration *configuration)
{
    return field(plan->settings, "goal") ? 0 : (size_t)configuration->series;
}

int requests_pack(struct plan *plan, struct error *err)
{
    static const char *const sizes[] = {"nodes", "cpus_per_node", "gpus_per_node"};
    AUTO_JSON json_object *largest = json_object_new_array();
    for (size_t i = 0; i < plan->count; i++) {
        const struct configuration *configuration = &plan->configurations[i];
        if (field(configuration->request, "script"))
            return error_set(err, ERROR_INVALID,
                             "a job script is filled in for one size; remove one of the two keys");
        size_t pack = pack_of(plan, configuration);
        if (!list_item(largest, pack))
            json_object_array_put_idx(largest, pack, json_object_new_object());
        for (size_t j = 0; j < COUNT_OF(sizes); j++)
            widen(list_item(largest, pack), configuration->request, sizes[j]);
        if (!field(configuration->request, "one_thread_per_core"))
            put_bool(list_item(largest, pack), "all_threads", true);
    }
    bool strong = string_equals(field_text(plan->settings, "scaling"), "strong");
    double apart = 0;
    double packed = 0;
    for (size_t i = 0; i < plan->count; i++) {
        const struct configuration *configuration = &plan->configurations[i];
        json_object *shape = list_item(largest, pack_of(plan, configuration));
        double time = strong ? 1 / configuration->scale : 1;
        apart += time * cores_held(configuration, configuration->request);
        for (size_t j = 0; j < COUNT_OF(sizes); j++)
            widen(configuration->request, shape, sizes[j]);
        if (field(shape, "all_threads"))
            json_object_object_del(configuration->request, "one_thread_per_core");
        packed += time * cores_held(configuration, configuration->request);
    }
    if (packed > apart)
        warning_add(plan->warnings, "pack-cost",
                    "slurm.pack: series holds the largest size's nodes while smaller ones run, "
                    "which takes %.1f times the core-hours if the program scales perfectly",
                    packed / apart);
    return 0;
}

static void count_cores(struct plan *plan, json_object *requests)
{
    AUTO_FREE double *cores = xcalloc(list_length(requests), sizeof *cores);
    for (const struct configuration *member = plan->configurations;
         member < plan->configurations + plan->count; member++)
        cores[member->group] = fmax(cores[member->group],
                                    cores_held(member, list_item(requests, (size_t)member->group)));
    for (size_t i = 0; i < plan->count; i++)
        plan->configurations[i].cores = cores[plan->configurations[i].group];
}

json_object *requests_group(struct plan *plan)
{
    json_object *requests = json_object_new_array();
    AUTO_JSON json_object *groups = json_object_new_object();
    for (size_t i = 0; i < plan->count; i++) {
        struct configuration *configuration = &plan->configurations[i];
        AUTO_FREE char *key = sharing_key(configuration->request);
        if (!field(groups, key)) {
            put_int(groups, key, (int64_t)list_length(requests));
            list_add(requests, json_object_get(configuration->request));
        }
        configuration->group = (int)field_int(groups, key, 0);
        json_object *shared = list_item(requests, (size_t)configuration->group);
        for (size_t j = 0; j < COUNT_OF(elastic); j++)
            widen(shared, configuration->request, elastic[j]);
    }
    count_cores(plan, requests);
    return requests;
}
