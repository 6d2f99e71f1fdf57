#include "core/definition/document.h"

#include "core/definition/placeholder.h"

struct origin {
    bool bare;
    char place[];
};

static struct origin *origin_of(json_object *node)
{
    return is_text(node) || is_map(node) || is_list(node) ? json_object_get_userdata(node) : NULL;
}

json_object *document_placed(json_object *node, const char *place)
{
    size_t size = place ? strlen(place) + 1 : 1;
    struct origin *origin = xcalloc(1, sizeof *origin + size);
    memcpy(origin->place, place ? place : "", size);
    json_object_set_userdata(node, origin, json_object_free_userdata);
    return node;
}

const char *document_place(json_object *node)
{
    return origin_of(node) ? origin_of(node)->place : "";
}

json_object *document_bare(json_object *node, bool bare)
{
    if (origin_of(node))
        origin_of(node)->bare = bare;
    return node;
}

bool document_is_bare(json_object *node)
{
    return origin_of(node) && origin_of(node)->bare;
}

json_object *document_like(json_object *node)
{
    return document_placed(is_map(node) ? json_object_new_object() : json_object_new_array(),
                           document_place(node));
}

json_object *document_copy(json_object *node)
{
    if (!is_map(node) && !is_list(node))
        return document_bare(placed_text(document_text(node), document_place(node)),
                             document_is_bare(node));
    json_object *copy = document_like(node);
    for (struct branch each = {0}; document_next(node, &each);)
        document_attach(copy, each.key, document_copy(each.node));
    return copy;
}

json_object *document_own(json_object *map, const char *key)
{
    json_object *shared = field(map, key);
    return put(map, key, shared ? document_copy(shared) : json_object_new_object());
}

const char *document_text(json_object *node)
{
    return is_text(node) ? json_object_get_string(node) : "";
}

bool document_next(json_object *parent, struct branch *branch)
{
    if (!is_map(parent)) {
        branch->node = list_item(parent, branch->count);
        return branch->count++ < list_length(parent);
    }
    branch->entry = branch->entry ? branch->entry->next : json_object_get_object(parent)->head;
    branch->key = branch->entry ? lh_entry_k(branch->entry) : NULL;
    branch->node = branch->entry ? lh_entry_v(branch->entry) : NULL;
    return branch->entry;
}

json_object *document_at(json_object *map, const char *path)
{
    const char *dot = strchr(path, '.');
    if (!dot)
        return *path ? field(map, path) : map;
    AUTO_FREE char *key = xstrndup(path, (size_t)(dot - path));
    return document_at(field(map, key), dot + 1);
}

bool document_uses(json_object *node, const char *name)
{
    for (struct branch each = {0}; document_next(node, &each);)
        if (document_uses(each.node, name))
            return true;
    return text_uses(document_text(node), name);
}

void document_record_blame(json_object *node, const char *key, struct error *err)
{
    if (key)
        error_prefix(err, "%s", key);
    if (*document_place(node))
        error_prefix(err, "%s", document_place(node));
}
