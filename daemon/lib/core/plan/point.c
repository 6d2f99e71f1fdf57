#include "core/plan/point.h"

#include "campaign/units.h"
#include "core/definition/document.h"
#include "core/definition/schema.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

static json_object *thread_variable(json_object *definition)
{
    return field(field(definition, "environment"), "OMP_NUM_THREADS");
}

bool gives_size(json_object *definition, const char *name)
{
    return field(field(definition, "parameters"), name) || field(field(definition, "derive"), name);
}

static int read_size(json_object *values, enum size which, int *size, struct error *err)
{
    json_object *node = field(values, size_names[which]);
    int least = which != SIZE_GPUS_PER_RANK;
    int most = which == SIZE_GPUS_PER_RANK ? MOST_GPUS_PER_RANK : LARGEST_SIZE;
    int64_t number = 0;
    if (which == SIZE_THREADS && strcasecmp(document_text(node), "auto") == 0)
        number = THREADS_AUTO;
    else if (node &&
             (!parse_integer(document_text(node), &number) || number < least || number > most))
        return document_fault(node, err,
                              "%s: '%.200s' will not do; use a whole number from %d to %d%s",
                              size_names[which], document_text(node), least, most,
                              which == SIZE_THREADS ? ", or auto" : "");
    *size = (int)number;
    return 0;
}

/* It may be swept like the other sizes, or be a key of its own. */
static int read_gpus(json_object *definition, json_object *values, int *gpus, struct error *err)
{
    if (field(values, "gpus_per_rank") || !field(definition, "gpus_per_rank"))
        return read_size(values, SIZE_GPUS_PER_RANK, gpus, err);
    AUTO_JSON json_object *resolved = json_object_new_object();
    int outcome =
        schema_resolve_into(resolved, &campaign_schema, definition, "gpus_per_rank", values, err);
    *gpus = (int)field_int(resolved, "gpus_per_rank", 0);
    return outcome;
}

static int read_sizes(json_object *definition, json_object *values, struct sizes *sizes,
                      struct error *err)
{
    if (read_size(values, SIZE_NODES, &sizes->nodes, err) < 0 ||
        read_size(values, SIZE_RANKS, &sizes->ranks, err) < 0 ||
        read_size(values, SIZE_RANKS_PER_NODE, &sizes->ranks_per_node, err) < 0 ||
        read_size(values, SIZE_THREADS, &sizes->threads, err) < 0 ||
        read_gpus(definition, values, &sizes->gpus_per_rank, err) < 0)
        return -1;
    json_object *variable = thread_variable(definition);
    if (sizes->threads || !variable || placeholder_used(variable, "threads"))
        return 0;
    AUTO_FREE char *text = placeholder_expand(document_text(variable), TEXT_PLAIN,
                                              &(struct bindings){.values = values}, err);
    if (!text)
        return document_blame(variable, "environment.OMP_NUM_THREADS", err);
    /* Nested parallel regions multiply: "4,2" is eight threads. */
    sizes->threads = 1;
    for (char *rest = text; rest;) {
        int64_t level = 0;
        if (!parse_integer(strsep(&rest, ","), &level) || level < 1 ||
            level > LARGEST_SIZE / sizes->threads)
            return document_fault(variable, err,
                                  "environment.OMP_NUM_THREADS: '%.200s' will not do; use a whole "
                                  "number, or set threads under parameters",
                                  document_text(variable));
        sizes->threads *= (int)level;
    }
    return 0;
}

static int blame_site(json_object *definition, const char *const *keys, size_t count,
                      struct error *err)
{
    json_object *slurm = field(definition, "slurm");
    if (field(definition, "hostfile"))
        return document_blame(field(definition, "hostfile"), "hostfile", err);
    json_object *culprit = slurm ? slurm : field(definition, "scheduler");
    for (size_t i = 0; i < count; i++)
        if (strstr(err->message, keys[i]) && field(slurm, keys[i] + strlen("slurm.")))
            culprit = field(slurm, keys[i] + strlen("slurm."));
    return err->kind == ERROR_INVALID ? document_blame(culprit ? culprit : definition, NULL, err)
                                      : -1;
}

/* For a dry run far from its machine: one that is just large enough. */
static struct site imagined_site(struct sizes sizes)
{
    double ranks = fmax(sizes.ranks_per_node ? sizes.ranks_per_node : sizes.ranks, 1);
    int cores = (int)fmin(ranks * fmax(sizes.threads, 1), LARGEST_SIZE);
    return (struct site){.nodes = LARGEST_SIZE,
                         .cores_per_node = cores,
                         .cpus_per_node = cores,
                         .max_time = INFINITY};
}

static int place(const struct sweep *sweep, json_object *values, struct sizes sizes,
                 struct placement *placement, struct error *err)
{
    static const char *const keys[] = {"slurm.partition", "slurm.constraint", "slurm.reservation",
                                       "slurm.exclude"};
    json_object *definition = sweep->definition;
    json_object *slurm = field(definition, "slurm");
    AUTO_JSON json_object *where = json_object_new_object();
    const struct schema *schema = schema_member(&campaign_schema, "slurm");
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (schema_resolve_into(where, schema, slurm, keys[i], values, err) < 0)
            return -1;
    if (schema_resolve_into(where, &campaign_schema, definition, "hostfile", values, err) < 0 ||
        schema_resolve_into(where, &campaign_schema, definition, "oversubscribe", values, err) < 0)
        return -1;
    placement->oversubscribe = field_bool(where, "oversubscribe");
    placement->trust_hosts = field(where, "hostfile") != NULL;
    json_object_object_del(where, "oversubscribe");
    if (sweep->surroundings->describe(sweep->surroundings->context, where, &placement->site, err) ==
        0)
        return 0;
    blame_site(definition, keys, COUNT_OF(keys), err);
    placement->site = imagined_site(sizes);
    return surroundings_lack(sweep->surroundings, err);
}

static void put_sizes(json_object *values, struct sizes sizes)
{
    const int numbers[SIZE_COUNT] = {sizes.nodes, sizes.ranks, sizes.ranks_per_node, sizes.threads,
                                     sizes.gpus_per_rank};
    for (size_t i = 0; i < SIZE_COUNT; i++) {
        const char *given = field_text(values, size_names[i]);
        if (!given || !isdigit((unsigned char)*given))
            put_text(values, size_names[i], format_number(numbers[i]).text);
    }
    if (!field(values, "gpus"))
        put_text(values, "gpus", format_number((double)sizes.ranks * sizes.gpus_per_rank).text);
}

json_object *point_visible_values(const struct sweep *sweep, json_object *values)
{
    json_object *visible = json_object_new_object();
    json_object_object_foreach (values, name, value)
        put(visible, name, json_object_get(value));
    struct sizes sizes = {0};
    struct placement placement = {0};
    struct error ignored;
    if (read_sizes(sweep->definition, values, &sizes, &ignored) == 0 &&
        (!sizes_need_site(sizes) || place(sweep, values, sizes, &placement, &ignored) == 0) &&
        sizes_complete(&sizes, &placement, &ignored) == 0)
        put_sizes(visible, sizes);
    return visible;
}

static int refuse_sizes(const struct sweep *sweep, const struct point *point, struct error *err)
{
    json_object *culprit = field(sweep->definition, "gpus_per_rank");
    culprit = culprit ? culprit : thread_variable(sweep->definition);
    for (size_t i = SIZE_COUNT; i-- > 0;)
        if (*document_place(field(point->values, size_names[i])))
            culprit = field(point->values, size_names[i]);
    return document_blame(culprit, point->name, err);
}

int point_size(const struct sweep *sweep, struct point *point, struct error *err)
{
    if (read_sizes(sweep->definition, point->values, &point->sizes, err) < 0)
        return -1;
    bool site_first = sizes_need_site(point->sizes);
    if (site_first && place(sweep, point->values, point->sizes, &point->placement, err) < 0)
        return -1;
    if (sizes_complete(&point->sizes, &point->placement, err) < 0)
        return refuse_sizes(sweep, point, err);
    put_sizes(point->values, point->sizes);
    if (!site_first && place(sweep, point->values, point->sizes, &point->placement, err) < 0)
        return -1;
    if (sizes_check_fit(point->sizes, &point->placement, err) == 0)
        return 0;
    refuse_sizes(sweep, point, err);
    return surroundings_lack(sweep->surroundings, err);
}

bool names_a_size(json_object *definition, const char *name)
{
    return size_name(name) || placeholder_used(field(definition, "gpus_per_rank"), name) ||
           (!gives_size(definition, "threads") &&
            placeholder_used(thread_variable(definition), name));
}
