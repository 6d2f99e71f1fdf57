#include "api/http/request.h"

#include "campaign/clock.h"
#include "campaign/files.h"
#include "campaign/units.h"
#include "model/codec.h"

#include <microhttpd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* json-c takes most of a kilobyte for an object, which three bytes of a body can ask for. */
enum { MOST_BODY_VALUES = 250000, MOST_BODY_OBJECTS = 50000 };

struct etag etag_of(const char *bytes, size_t length)
{
    char hash[SHA256_HEX_SIZE];
    hash_text(bytes, length, hash);
    struct etag etag;
    snprintf(etag.text, sizeof etag.text, "\"%.*s\"", ETAG_DIGITS, hash);
    return etag;
}

/* The quotes delimit it in a list, and after the W/ of a proxy that compresses. */
static bool etag_matches(const struct etag *etag, const char *header)
{
    return header && (string_equals(header, "*") || strstr(header, etag->text));
}

int reply_response(struct request *request, unsigned status, const char *type,
                   struct MHD_Response *response)
{
    if (!response)
        abort();
    if (request->response)
        MHD_destroy_response(request->response);
    request->status = status;
    request->response = response;
    if (type)
        reply_header(request, MHD_HTTP_HEADER_CONTENT_TYPE, type);
    return 0;
}

void reply_header(struct request *request, const char *name, const char *value)
{
    MHD_add_response_header(request->response, name, value);
}

static int reply_buffer(struct request *request, unsigned status, const char *type,
                        struct text *bytes)
{
    size_t length = bytes->length;
    return reply_response(
        request, status, type,
        MHD_create_response_from_buffer(length, text_take(bytes), MHD_RESPMEM_MUST_FREE));
}

/* libmicrohttpd sends no body with a 304. */
int reply_tagged(struct request *request, const char *type, struct text *bytes, struct etag etag)
{
    bool known = etag_matches(&etag, request_header(request, MHD_HTTP_HEADER_IF_NONE_MATCH));
    reply_buffer(request, known ? MHD_HTTP_NOT_MODIFIED : MHD_HTTP_OK, type, bytes);
    reply_header(request, MHD_HTTP_HEADER_ETAG, etag.text);
    return 0;
}

int reply_content(struct request *request, unsigned status, const char *type, struct text *bytes)
{
    if (request->inner_query || request->keeps_reply) {
        request->status = status;
        request->chunk = *bytes;
        *bytes = (struct text){0};
        return 0;
    }
    return request->reads && status == MHD_HTTP_OK
               ? reply_tagged(request, type, bytes, etag_of(text_string(bytes), bytes->length))
               : reply_buffer(request, status, type, bytes);
}

/* Programs print, and files are named, in any encoding; JSON must be UTF-8. */
void append_record_line(struct text *text, const struct record *record, const void *value)
{
    AUTO_JSON json_object *json = encode_record(record, value);
    const char *dump = json_dump(json);
    text_append_utf8(text, dump, strlen(dump));
    text_append_char(text, '\n');
}

int reply_typed(struct request *request, unsigned status, const struct record *record,
                const void *value)
{
    struct text bytes = {0};
    append_record_line(&bytes, record, value);
    return reply_content(request, status, "application/json", &bytes);
}

int reply_bytes(struct request *request, struct text *bytes)
{
    return reply_content(request, MHD_HTTP_OK, "application/octet-stream", bytes);
}

void reply_problem(struct request *request, unsigned status, const char *detail)
{
    struct problem problem = {"about:blank", MHD_get_reason_phrase_for(status), (int)status,
                              detail};
    struct text bytes = {0};
    append_record_line(&bytes, TYPED(problem, &problem));
    reply_content(request, status, "application/problem+json", &bytes);
}

void request_clear(struct request *request)
{
    if (request->free_state)
        request->free_state(request->state);
    if (request->response)
        MHD_destroy_response(request->response);
    text_free(&request->body);
    text_free(&request->chunk);
    strings_free(&request->arguments);
    campaign_clear(&request->campaign);
    arena_free(&request->arena);
}

int request_leave_store(struct request *request, struct error *err)
{
    request->in_store = false;
    return store_commit(request->store, err);
}

int request_enter_store(struct request *request, struct error *err)
{
    store_begin(request->store, request->durability);
    request->in_store = true;
    campaign_clear(&request->campaign);
    if (request->campaign_id &&
        !store_campaign(request->store, request->campaign_id, &request->campaign))
        return error_set(err, ERROR_NOT_FOUND, "there is no campaign %lld",
                         (long long)request->campaign_id);
    return 0;
}

const char *request_parameter(struct request *request, const char *name)
{
    if (!request->inner_query)
        return MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
    for (const char *const *pair = request->inner_query; *pair; pair += 2)
        if (string_equals(pair[0], name))
            return pair[1];
    return NULL;
}

const char *request_header(struct request *request, const char *name)
{
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

int request_integer(struct request *request, const char *name, int64_t least, int64_t most,
                    int64_t *value, struct error *err)
{
    const char *text = request_parameter(request, name);
    if (text && (!parse_integer(text, value) || *value < least || *value > most))
        return error_set(err, ERROR_INVALID,
                         "%s: '%.100s' will not do; use a whole number from %lld to %lld", name,
                         text, (long long)least, (long long)most);
    return 0;
}

int request_fraction(struct request *request, const char *name, double *value, struct error *err)
{
    const char *text = request_parameter(request, name);
    if (text && (!parse_real(text, value) || *value < 0 || *value > 1))
        return error_set(err, ERROR_INVALID, "%s: '%.100s' will not do; use a fraction from 0 to 1",
                         name, text);
    return 0;
}

int request_moment(struct request *request, const char *name, double *value, struct error *err)
{
    const char *text = request_parameter(request, name);
    if (text && !parse_moment(text, clock_now(), value))
        return error_set(err, ERROR_INVALID,
                         "%s: '%.100s' will not do; use an age such as 7d, a date such as "
                         "2026-03-01 or 2026-03-01T14:30, or a Unix time",
                         name, text);
    return 0;
}

int request_choice(struct request *request, const char *name, const char *const *names,
                   size_t count, const char **value, struct error *err)
{
    *value = request_parameter(request, name);
    if (!*value || string_index(*value, names, count) >= 0)
        return 0;
    AUTO_TEXT struct text choices = {0};
    for (size_t i = 0; i < count; i++)
        text_printf(&choices, "%s%s", i ? ", " : "", names[i]);
    return error_set(err, ERROR_INVALID, "%s: '%.100s' will not do; use one of %s", name, *value,
                     choices.data);
}

int request_flag(struct request *request, const char *name, bool *value, struct error *err)
{
    const char *text = NULL;
    if (request_choice(request, name, (const char *const[]){"true", "false"}, 2, &text, err) < 0)
        return -1;
    *value = text ? string_equals(text, "true") : *value;
    return 0;
}

static json_object *parse_body(const struct text *body, struct error *err)
{
    size_t values = 0;
    size_t objects = 0;
    char quote = 0; /* json-c takes either kind */
    for (size_t i = 0; i < body->length; i++) {
        char byte = body->data[i];
        if (quote && byte == '\\')
            i++;
        else if (quote ? byte == quote : byte == '"' || byte == '\'')
            quote = (char)(quote ? 0 : byte);
        values += !quote && (byte == ',' || byte == '[');
        objects += !quote && byte == '{';
    }
    if (values <= MOST_BODY_VALUES && objects <= MOST_BODY_OBJECTS)
        return json_parse(body->data, body->length, err);
    error_set(err, ERROR_INVALID, "over the limit of %d values or %d objects", MOST_BODY_VALUES,
              MOST_BODY_OBJECTS);
    return NULL;
}

json_object *request_json(struct request *request, struct error *err)
{
    AUTO_JSON json_object *body =
        request->body.length ? parse_body(&request->body, err) : json_object_new_object();
    if (is_map(body))
        return json_object_get(body);
    if (body)
        error_set(err, ERROR_INVALID, "not a JSON object");
    error_prefix(err, "the request's body");
    return NULL;
}

int request_typed(struct request *request, const struct record *record, void *value,
                  struct error *err)
{
    AUTO_JSON json_object *body = request_json(request, err);
    return body ? request_decode(request, record, value, body, err) : -1;
}

int request_decode(struct request *request, const struct record *record, void *value,
                   json_object *body, struct error *err)
{
    AUTO_STRINGS struct strings known = {0};
    if (record)
        record_keys(record, &known);
    json_object_object_foreach (body, key, member) {
        (void)member;
        if (!strings_contain(&known, key)) {
            AUTO_FREE char *names = strings_join(&known, ", ");
            return error_set(err, ERROR_INVALID,
                             "the request has the unknown field '%.100s'; it takes %s", key,
                             known.count ? names : "none");
        }
    }
    return record ? decode_record(record, value, body, true, &request->arena, err) : 0;
}

int request_page(struct request *request, struct paging *page, struct error *err)
{
    *page = (struct paging){.request = request, .limit = DEFAULT_PAGE};
    return request_integer(request, "limit", 1, LARGEST_PAGE, &page->limit, err) < 0
               ? -1
               : request_integer(request, "cursor", 0, INT32_MAX, &page->cursor, err);
}

const char *page_cursor(struct request *request, bool more, int64_t last)
{
    return more ? arena_format(&request->arena, "%lld", (long long)last) : NULL;
}

bool page_add(struct paging *page, int64_t id)
{
    if (!id || page->ids.count == (size_t)page->limit) {
        page->next = page_cursor(page->request, id != 0, page->cursor);
        return false;
    }
    *APPEND(&page->request->arena, &page->ids) = page->cursor = id;
    return true;
}
