/* point.c - give one point of a sweep its sizes. */
#include "core/plan/sweep.h"

#include "campaign/units.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

/* A large sweep meets the same obstacle under many names. */
enum { MOST_OBSTACLES = 8 };

int surroundings_lack(struct surroundings *surroundings, const struct error *err)
{
    if (!surroundings->dry_run)
        return -1;
    FOR_EACH (obstacle, surroundings->obstacles)
        if (string_equals(obstacle->message, err->message))
            return 0;
    if (surroundings->obstacles.count < MOST_OBSTACLES)
        add_warning(surroundings->arena, &surroundings->obstacles, "missing", "%s", err->message);
    return 0;
}

bool gives_size(json_object *definition, const char *name)
{
    return field(field(definition, "parameters"), name) || field(field(definition, "derive"), name);
}

/* The node that a value comes from, or NULL. A parameter's value is its node's own text. */
static json_object *origin_of(const struct key_scope *scope, const char *name)
{
    json_object *all = field(field(scope->definition, "parameters"), name);
    for (size_t i = 0; i < list_length(all); i++)
        if (list_text(all, i) == text_named(scope->values, name))
            return list_item(all, i);
    return field(field(scope->definition, "derive"), name);
}

static int read_size(const struct key_scope *scope, enum size which, int *size, struct error *err)
{
    const char *text = text_named(scope->values, size_names[which]);
    int least = which != SIZE_GPUS_PER_RANK;
    int most = which == SIZE_GPUS_PER_RANK ? MOST_GPUS_PER_RANK : LARGEST_SIZE;
    int64_t number = 0;
    if (text && which == SIZE_THREADS && strcasecmp(text, "auto") == 0)
        number = THREADS_AUTO;
    else if (text && (!parse_integer(text, &number) || number < least || number > most))
        return document_fault(origin_of(scope, size_names[which]), err,
                              "%s: '%.200s' will not do; use a whole number from %d to %d%s",
                              size_names[which], text, least, most,
                              which == SIZE_THREADS ? ", or auto" : "");
    *size = (int)number;
    return 0;
}

static int read_sizes(struct key_scope *scope, struct sizes *sizes, struct error *err)
{
    if (read_size(scope, SIZE_NODES, &sizes->nodes, err) < 0 ||
        read_size(scope, SIZE_RANKS, &sizes->ranks, err) < 0 ||
        read_size(scope, SIZE_RANKS_PER_NODE, &sizes->ranks_per_node, err) < 0 ||
        read_size(scope, SIZE_THREADS, &sizes->threads, err) < 0 ||
        read_size(scope, SIZE_GPUS_PER_RANK, &sizes->gpus_per_rank, err) < 0)
        return -1;
    /* Unless it is swept like the other sizes, it may be a key of its own. */
    struct spec spec = {.gpus_per_rank = sizes->gpus_per_rank};
    if (!FIND(scope->values, "gpus_per_rank") &&
        scope_fill(scope, "gpus_per_rank", spec, &spec, err) < 0)
        return -1;
    sizes->gpus_per_rank = spec.gpus_per_rank;
    json_object *variable = document_at(scope->definition, THREAD_VARIABLE);
    if (sizes->threads || !variable || document_uses(variable, "threads"))
        return 0;
    AUTO_FREE char *text = placeholder_expand(document_text(variable), TEXT_PLAIN,
                                              &(struct placeholders){.values = scope->values}, err);
    if (!text)
        return document_blame(variable, THREAD_VARIABLE, err);
    /* Nested parallel regions multiply: "4,2" is eight threads. */
    sizes->threads = 1;
    FOR_EACH_PART (part, text, ",") {
        int64_t level = 0;
        if (!parse_integer(part, &level) || level < 1 || level > LARGEST_SIZE / sizes->threads)
            return document_fault(variable, err,
                                  THREAD_VARIABLE ": '%.200s' will not do; use a whole number, or "
                                                  "set threads under parameters",
                                  document_text(variable));
        sizes->threads *= (int)level;
    }
    return 0;
}

int read_request_key(struct key_scope *scope, const char *key, struct resource_request *request,
                     struct error *err)
{
    if (!field(field(scope->definition, "slurm"), key))
        return 0;
    AUTO_FREE char *path = schema_path("slurm", key);
    AUTO_JSON json_object *typed = NULL;
    if (scope_resolve(scope, path, &typed, err) < 0)
        return -1;
    if (string_equals(key, "exclude")) {
        struct text nodes = {0};
        for (size_t i = 0; i < list_length(typed); i++)
            text_printf(&nodes, "%s%s", i ? "," : "", list_text(typed, i));
        request->exclude = arena_keep(scope->arena, nodes.length ? text_take(&nodes) : NULL);
        text_free(&nodes);
        return 0;
    }
    if (is_text(typed) ? !*document_text(typed) : is_list(typed) && !list_length(typed))
        return 0;
    return record_decode_field(resource_request, request, key, typed, scope->arena, err);
}

static const char *const placing_keys[] = {"partition", "constraint", "reservation", "exclude"};

static int blame_site(const struct sweep *sweep, struct error *err)
{
    if (sweep_node(sweep, "hostfile"))
        return document_blame(sweep_node(sweep, "hostfile"), "hostfile", err);
    json_object *culprit = sweep_node(sweep, sweep_node(sweep, "slurm") ? "slurm" : "scheduler");
    for (size_t i = 0; i < COUNT_OF(placing_keys); i++) {
        AUTO_FREE char *path = schema_path("slurm", placing_keys[i]);
        if (strstr(err->message, path) && sweep_node(sweep, path))
            culprit = sweep_node(sweep, path);
    }
    return err->kind == ERROR_INVALID
               ? document_blame(culprit ? culprit : sweep->definition, NULL, err)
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

static int place(const struct sweep *sweep, struct key_scope *scope, struct sizes sizes,
                 struct placement *placement, struct error *err)
{
    struct surroundings *surroundings = sweep->surroundings;
    struct resource_request where = BLANK(resource_request);
    for (size_t i = 0; i < COUNT_OF(placing_keys); i++)
        if (read_request_key(scope, placing_keys[i], &where, err) < 0)
            return -1;
    struct spec spec = {0};
    if (scope_fill(scope, "hostfile", spec, &spec, err) < 0 ||
        scope_fill(scope, "oversubscribe", spec, &spec, err) < 0)
        return -1;
    placement->oversubscribe = spec.oversubscribe;
    placement->trust_hosts = spec.hostfile;
    if (surroundings->describe(surroundings->context, &where, spec.hostfile, &placement->site,
                               err) == 0)
        return 0;
    blame_site(sweep, err);
    placement->site = imagined_site(sizes);
    return surroundings_lack(surroundings, err);
}

static void put_sizes(struct key_scope *scope, struct sizes sizes)
{
    const int numbers[SIZE_COUNT] = {sizes.nodes, sizes.ranks, sizes.ranks_per_node, sizes.threads,
                                     sizes.gpus_per_rank};
    struct arena *arena = scope->arena;
    for (size_t i = 0; i < SIZE_COUNT; i++) {
        const char *given = text_named(scope->values, size_names[i]);
        if (!given || !isdigit((unsigned char)*given))
            set_text(arena, &scope->values, size_names[i], arena_format(arena, "%d", numbers[i]));
    }
    if (!FIND(scope->values, "gpus"))
        set_text(arena, &scope->values, "gpus",
                 arena_format(arena, "%lld", (long long)sizes.ranks * sizes.gpus_per_rank));
}

struct named_text_list point_visible_values(const struct sweep *sweep,
                                            struct named_text_list values, struct arena *arena)
{
    struct key_scope scope = {sweep->definition, .arena = arena};
    FOR_EACH (value, values)
        *APPEND(arena, &scope.values) = *value;
    struct sizes sizes = {0};
    struct placement placement = {0};
    struct error ignored;
    if (read_sizes(&scope, &sizes, &ignored) == 0 &&
        (!sizes_need_site(sizes) || place(sweep, &scope, sizes, &placement, &ignored) == 0) &&
        sizes_complete(&sizes, &placement, &ignored) == 0)
        put_sizes(&scope, sizes);
    return scope.values;
}

static int refuse_sizes(const struct key_scope *scope, const struct point *point, struct error *err)
{
    json_object *culprit = field(scope->definition, "gpus_per_rank");
    culprit = culprit ? culprit : document_at(scope->definition, THREAD_VARIABLE);
    for (size_t i = SIZE_COUNT; i-- > 0;)
        if (*document_place(origin_of(scope, size_names[i])))
            culprit = origin_of(scope, size_names[i]);
    return document_blame(culprit, point->name, err);
}

int point_size(const struct sweep *sweep, struct point *point, struct error *err)
{
    struct key_scope scope = {sweep->definition, point->values, .arena = &point->arena};
    if (read_sizes(&scope, &point->sizes, err) < 0)
        return -1;
    bool site_first = sizes_need_site(point->sizes);
    if (site_first && place(sweep, &scope, point->sizes, &point->placement, err) < 0)
        return -1;
    if (sizes_complete(&point->sizes, &point->placement, err) < 0)
        return refuse_sizes(&scope, point, err);
    put_sizes(&scope, point->sizes);
    point->values = scope.values;
    if (!site_first && place(sweep, &scope, point->sizes, &point->placement, err) < 0)
        return -1;
    if (sizes_check_fit(point->sizes, &point->placement, err) == 0)
        return 0;
    refuse_sizes(&scope, point, err);
    return surroundings_lack(sweep->surroundings, err);
}
