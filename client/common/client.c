/* client.c - finds the daemon, names campaigns in paths, and follows the cursors of lists. */
#include "common/client.h"

#include "campaign/places.h"

#include <stdlib.h>

enum { LARGEST_PAGE = 1000 };

static const char *option_or_variable(const struct client *client, const char *option,
                                      const char *variable)
{
    const char *given = option_text(&client->arguments, option);
    const char *value = getenv(variable);
    return given ? given : value && *value ? value : NULL;
}

void client_open_api(struct client *client)
{
    const char *socket = option_text(&client->arguments, "socket");
    const char *url = socket ? NULL : option_or_variable(client, "url", "CAMPAIGN_URL");
    AUTO_FREE char *state_directory = default_state_directory();
    AUTO_FREE char *usual = default_socket(state_directory);
    api_open(&client->api, socket ? socket : usual, url, getenv("CAMPAIGN_TOKEN"));
    client->api.ca_file = option_or_variable(client, "ca-file", "CAMPAIGN_CA_FILE");
}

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

int client_show(struct client *client, json_object *reply,
                void (*view)(struct page *page, json_object *reply))
{
    if (!reply)
        return -1;
    if (!client_prints_json(client))
        view(&client->out, reply);
    json_object_put(reply);
    return EXIT_OK;
}

struct text campaign_path(const struct client *client, const char *below)
{
    struct text path = path_of("/v1/campaigns", client->arguments.campaign);
    if (below)
        path_add_segment(&path, below);
    return path;
}

int path_add_choices(struct text *path, const struct client *client, const char *names,
                     struct error *err)
{
    const struct arguments *arguments = &client->arguments;
    path_add_query(path, "configuration", arguments->configuration);
    FOR_EACH_PART (name, names, " ") {
        const char *text = option_text(arguments, name);
        AUTO_FREE char *typed = xformat("--%s", name);
        bool percent = text && string_equals(option_form(arguments->command, typed), "PERCENT");
        double share = 0;
        if (percent && option_share(arguments, name, &share, err) < 0)
            return -1;
        path_add_query(path, name, percent ? format_number(share).text : text);
    }
    return 0;
}

json_object *client_get(struct client *client, struct text *path, const char *names,
                        struct error *err)
{
    return path_add_choices(path, client, names, err) < 0 ? NULL
                                                          : api_get(&client->api, path->data, err);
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
    AUTO_TEXT struct text paged = path_of(path, NULL);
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
        for (EACH_ITEM(item, field(page, key)))
            list_add(items, json_object_get(item));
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
