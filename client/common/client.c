/* client.c - names campaigns in paths, and follows the cursors of lists. */
#include "common/client.h"

#include "campaign/units.h"

#include <inttypes.h>
#include <stdlib.h>

enum { LARGEST_PAGE = 1000 };

bool client_prints_json(struct client *client)
{
    const struct text *reply = &client->api.reply;
    if (!client->json)
        return false;
    fwrite(text_string(reply), 1, reply->length, stdout);
    if (reply->length && reply->data[reply->length - 1] != '\n')
        putchar('\n');
    return true;
}

struct text campaign_path(const struct client *client, const char *below)
{
    struct text path = {0};
    text_append(&path, "/v1/campaigns");
    path_add_segment(&path, client->arguments.campaign);
    if (below)
        path_add_segment(&path, below);
    return path;
}

int path_add_share(struct text *path, const struct client *client, const char *name,
                   struct error *err)
{
    double share = 0;
    if (!option_given(&client->arguments, name))
        return 0;
    if (option_share(&client->arguments, name, &share, err) < 0)
        return -1;
    path_add_query(path, name, format_number(share).text);
    return 0;
}

void campaign_adopt(struct client *client, json_object *status)
{
    free(client->arguments.campaign);
    client->arguments.campaign = xformat("%" PRId64, field_int(status, "id", 0));
}

json_object *campaign_resolve(struct client *client, struct error *err)
{
    AUTO_TEXT struct text path = campaign_path(client, NULL);
    json_object *status = api_get(&client->api, path.data, err);
    if (status)
        campaign_adopt(client, status);
    return status;
}

/* A `limit` of 0 leaves it to the daemon. */
static json_object *fetch_page(struct client *client, const char *path, const char *cursor,
                               int64_t limit, struct error *err)
{
    AUTO_TEXT struct text paged = {0};
    text_append(&paged, path);
    path_add_query(&paged, "cursor", cursor);
    if (limit)
        path_add_query(&paged, "limit",
                       format_number(limit < LARGEST_PAGE ? (double)limit : LARGEST_PAGE).text);
    return api_get(&client->api, paged.data, err);
}

static int fetch_rest(struct client *client, const char *path, json_object *list, const char *key,
                      int64_t limit, struct error *err)
{
    json_object *items = field(list, key);
    while (field_text(list, "next") && (int64_t)list_length(items) < limit) {
        AUTO_JSON json_object *page = fetch_page(client, path, field_text(list, "next"),
                                                 limit - (int64_t)list_length(items), err);
        if (!page)
            return -1;
        for (size_t i = 0; i < list_length(field(page, key)); i++)
            list_add(items, json_object_get(list_item(field(page, key), i)));
        put_from(list, "next", page);
    }
    return 0;
}

json_object *client_fetch_list(struct client *client, const char *path, const char *key,
                               int64_t usual_limit, struct error *err)
{
    const char *cursor = option_text(&client->arguments, "cursor");
    int64_t limit = option_count(&client->arguments, "limit");
    if (client->json)
        return fetch_page(client, path, cursor, limit, err);
    limit = limit ? limit : usual_limit;
    AUTO_JSON json_object *list = fetch_page(client, path, cursor, limit, err);
    if (!list || fetch_rest(client, path, list, key, limit, err) < 0)
        return NULL;
    if (field_text(list, "next"))
        page_line(&client->messages, STYLE_FAINT,
                  "There are more %s: raise --limit, or go on with --cursor %s", key,
                  field_text(list, "next"));
    return json_object_get(list);
}
