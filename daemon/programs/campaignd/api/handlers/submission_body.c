/* submission_body.c - a submission comes as JSON with its fields, or as the campaign file itself.
 * Content-Type cannot tell them apart, since curl sends that of a form with both. */
#include "api/handlers/submit.h"

#include "api/http/query.h"
#include "model/codec.h"

#include <microhttpd.h>

/* A submission has one of these, and no campaign file has any. */
static const char *const marks[] = {"source", "definition", "experiment"};

static bool is_file_in_json(json_object *body)
{
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (json_object_object_get_ex(body, marks[i], NULL))
            return false;
    AUTO_STRINGS struct strings fields = {0};
    record_keys(submission_record(), &fields);
    json_object_object_foreach (body, key, value) {
        (void)value;
        if (!strings_contain(&fields, key))
            return true;
    }
    return false;
}

/* Of a body that is no JSON object. */
static bool was_meant_as_fields(struct request *request)
{
    const char *text = text_string(&request->body);
    const char *start = text + strspn(text, " \t\r\n");
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (*start == '{' && strstr(start, arena_format(&request->arena, "\"%s\"", marks[i])))
            return true;
    return false;
}

static int check_type(struct request *request, struct error *err)
{
    const char *type = request_header(request, MHD_HTTP_HEADER_CONTENT_TYPE);
    if (type && string_starts(type, "multipart/"))
        return error_set(err, ERROR_INVALID,
                         "send the file as the whole body, as with curl --data-binary @FILE");
    return 0;
}

int submission_read(struct request *request, struct submission *submission, struct error *err)
{
    if (check_type(request, err) < 0)
        return -1;
    AUTO_JSON json_object *body = request_json(request, err);
    bool is_file = body ? is_file_in_json(body) : !was_meant_as_fields(request);
    if (!body && !is_file)
        return -1;
    AUTO_JSON json_object *fields = is_file ? json_object_new_object() : json_object_get(body);
    if (query_add_fields(request, submission_record(), fields, err) < 0 ||
        request_decode(request, TYPED(submission, submission), fields, err) < 0)
        return -1;
    if (is_file)
        submission->source = (struct bytes){request->body.data, request->body.length};
    return 0;
}
