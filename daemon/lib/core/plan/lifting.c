#include "core/plan/lifting.h"

#include "campaign/units.h"
#include "core/definition/document.h"
#include "core/plan/point.h"
#include "model/scheduler.h"

struct lifted lifted_create(void)
{
    return (struct lifted){json_object_new_object(), json_object_new_object(),
                           json_object_new_array()};
}

void lifted_free(struct lifted *lifted)
{
    json_object_put(lifted->slurm);
    json_object_put(lifted->sizes);
    json_object_put(lifted->rest);
}

static json_object *placed_text(const char *text, const char *place)
{
    return document_placed(json_object_new_string(text), place);
}

void lift_size(struct lifted *lifted, const char *size, const char *text, const char *place)
{
    int64_t number = 0;
    if (text && parse_integer(text, &number))
        put(lifted->sizes, size, placed_text(text, place));
}

static int lift(struct lifted *lifted, const struct directive *directive, const char *place,
                struct error *err)
{
    if (directive->refusal)
        return error_set(err, ERROR_INVALID, "%s: %s", place, directive->refusal);
    if (!directive->key)
        list_add(lifted->rest, placed_text(directive->value, place));
    else if (size_name(directive->key))
        lift_size(lifted, directive->key, directive->value, place);
    else
        put(lifted->slurm, directive->key, placed_text(directive->value, place));
    return 0;
}

/* BRIDGE */
#define read_directives scheduler_of_this_machine()->planner->read_directives

int lift_options(struct lifted *lifted, json_object *options, struct error *err)
{
    const char *first = list_text(options, 0);
    if (first && *first != '-')
        return document_fault(
            options, err, "slurm.options: '%.100s' is no option; write it like --mail-type=FAIL",
            first);
    AUTO_ARENA struct arena arena = {0};
    struct texts words = {0};
    for (size_t i = 0; i < list_length(options); i++)
        if (list_text(options, i))
            *APPEND(&arena, &words) = list_text(options, i);
    struct directive_list directives = read_directives(NULL, words, &arena);
    for (size_t i = 0; i < directives.count; i++)
        if (lift(lifted, &directives.items[i], document_place(options), err) < 0)
            return -1;
    return 0;
}

int lift_script(struct lifted *lifted, const char *script, const char *file, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    struct directive_list directives = read_directives(script, (struct texts){0}, &arena);
    int line = 1;
    size_t counted = 0;
    for (size_t i = 0; i < directives.count; i++) {
        line += line_number(script + counted, script + directives.items[i].start) - 1;
        counted = directives.items[i].start;
        AUTO_FREE char *place = xformat("%s:%d", file, line);
        if (lift(lifted, &directives.items[i], place, err) < 0)
            return -1;
    }
    return 0;
}

/* A script for 2 nodes of 4 ranks still means 4 ranks on each when the campaign sweeps nodes. */
void lifted_sizes_apply(json_object *sizes, json_object *definition)
{
    bool nodes = gives_size(definition, "nodes");
    bool ranks = gives_size(definition, "ranks");
    bool per_node = gives_size(definition, "ranks_per_node");
    bool has_both = field(sizes, "nodes") && field(sizes, "ranks") && !nodes && !ranks;
    const bool wanted[SIZE_COUNT] = {
        [SIZE_NODES] = !nodes && !ranks,
        [SIZE_RANKS] = !nodes && !ranks && !per_node,
        [SIZE_RANKS_PER_NODE] = !per_node && !(nodes && ranks) && !has_both,
        [SIZE_THREADS] = !gives_size(definition, "threads") &&
                         !field(field(definition, "environment"), "OMP_NUM_THREADS"),
        [SIZE_GPUS_PER_RANK] =
            !gives_size(definition, "gpus_per_rank") && !field(definition, "gpus_per_rank"),
    };
    for (size_t i = 0; i < SIZE_COUNT; i++) {
        json_object *size = field(sizes, size_names[i]);
        if (!size || !wanted[i])
            continue;
        json_object *values = document_placed(json_object_new_array(), document_place(size));
        list_add(values, json_object_get(size));
        put(document_own(definition, "parameters"), size_names[i], values);
    }
}
