/* api.c - HTTP through libcurl. Requests hold a token and the user's environment, so they never
 * go through a proxy or follow a redirect. */
#include "common/api.h"

#include "common/interrupt.h"

#include <curl/curl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define BLANKS " \t\r\n"

/* Longer than the longest held reply, and than a submission while the scheduler is down. */
enum { REPLY_DEADLINE_SECONDS = 120, CONNECT_DEADLINE_SECONDS = 20 };

enum { HTTP_BAD_REQUEST = 400, HTTP_NOT_FOUND = 404 };

static size_t keep_bytes(char *bytes, size_t size, size_t count, void *reply)
{
    text_append_bytes(reply, bytes, size * count);
    return size * count;
}

struct transfer {
    struct api *api;
    FILE *sink;
};

static size_t pass_bytes(char *bytes, size_t size, size_t count, void *context)
{
    struct transfer *download = context;
    long status = 0;
    curl_easy_getinfo(download->api->curl, CURLINFO_RESPONSE_CODE, &status);
    return status / 100 == 2 ? fwrite(bytes, size, count, download->sink)
                             : keep_bytes(bytes, size, count, &download->api->reply);
}

/* It may take any time, as long as it moves. */
static void prepare_download(CURL *curl, struct transfer *download)
{
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, pass_bytes);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, download);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, 0L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)REPLY_DEADLINE_SECONDS);
}

static int stop_if_interrupted(void *unused, curl_off_t to_receive, curl_off_t received,
                               curl_off_t to_send, curl_off_t sent)
{
    (void)unused, (void)to_receive, (void)received, (void)to_send, (void)sent;
    return interrupted();
}

void api_open(struct api *api, const char *socket, const char *url, const char *token)
{
    api->remote = url;
    if (!url) {
        api->address = xstrdup(socket);
        return;
    }
    size_t length = strlen(url);
    while (length && url[length - 1] == '/')
        length--;
    api->address = xstrndup(url, length);
    /* A token that was pasted or read from a file may bring white space. */
    token = token ? token + strspn(token, BLANKS) : "";
    api->token = xstrndup(token, strcspn(token, BLANKS));
}

void api_close(struct api *api)
{
    if (api->curl) {
        curl_easy_cleanup(api->curl);
        curl_global_cleanup();
    }
    free(api->address);
    free(api->token);
    text_free(&api->reply);
}

static CURL *fresh_handle(struct api *api)
{
    if (!api->curl && (curl_global_init(CURL_GLOBAL_DEFAULT) || !(api->curl = curl_easy_init())))
        abort();
    CURL *curl = api->curl;
    curl_easy_reset(curl);
    if (!api->remote)
        curl_easy_setopt(curl, CURLOPT_UNIX_SOCKET_PATH, api->address);
    if (api->ca_file) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, api->ca_file);
        curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
    }
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_DEADLINE_SECONDS);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, api->patient ? 0L : (long)REPLY_DEADLINE_SECONDS);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "campaignctl/" CAMPAIGN_VERSION);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, keep_bytes);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &api->reply);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, stop_if_interrupted);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    return curl;
}

static CURLcode transfer(const struct api *api, struct call call)
{
    CURL *curl = api->curl;
    AUTO_FREE char *url =
        xformat("%s%s", api->remote ? api->address : "http://localhost", call.path);
    /* Without this, libcurl waits for leave to send a large body. */
    struct curl_slist *headers = curl_slist_append(NULL, "Expect:");
    if (api->remote) {
        AUTO_FREE char *header = xformat("Authorization: Bearer %s", api->token);
        headers = curl_slist_append(headers, header);
    }
    if (call.idempotency_key) {
        AUTO_FREE char *header = xformat("Idempotency-Key: %s", call.idempotency_key);
        headers = curl_slist_append(headers, header);
    }
    if (string_equals(call.method, "POST")) {
        headers = curl_slist_append(headers, "Content-Type: application/json");
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, call.body ? json_dump(call.body) : "{}");
    }
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, call.method);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    CURLcode code = curl_easy_perform(curl);
    curl_slist_free_all(headers);
    return code;
}

static int explain_silence(struct api *api, CURLcode code, struct error *err)
{
    if (code == CURLE_OPERATION_TIMEDOUT)
        return error_set(err, ERROR_UNAVAILABLE, "the daemon at %s gave no reply in time",
                         api->address);
    if (code == CURLE_URL_MALFORMAT)
        return error_set(err, ERROR_INVALID, "'%s' is not a URL", api->address);
    if (code == CURLE_SSL_CACERT_BADFILE && api->ca_file)
        return error_set(err, ERROR_INVALID, "cannot read certificates from %s", api->ca_file);
    if (code == CURLE_SSL_CACERT_BADFILE)
        return error_set(err, ERROR_SYSTEM,
                         "this system has no readable store of certificates; name the authority "
                         "of %s with --ca-file or CAMPAIGN_CA_FILE",
                         api->address);
    if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT)
        return error_set(err, ERROR_SYSTEM,
                         "the certificate of %s is not trusted, has expired or is for another "
                         "host; name its authority with --ca-file or CAMPAIGN_CA_FILE",
                         api->address);
    if (code == CURLE_SSL_CONNECT_ERROR)
        return error_set(err, ERROR_SYSTEM, "%s does not speak TLS; see its --tls-cert",
                         api->address);
    if (code == CURLE_COULDNT_CONNECT || code == CURLE_COULDNT_RESOLVE_HOST)
        return error_set(err, ERROR_UNAVAILABLE, "no daemon answers at %s", api->address);
    api->broke_off = true;
    return error_set(err, ERROR_UNAVAILABLE, "the connection to the daemon at %s broke: %s",
                     api->address, curl_easy_strerror(code));
}

static int explain_refusal(const struct api *api, struct error *err)
{
    AUTO_JSON json_object *problem = json_parse(api->reply.data, api->reply.length, err);
    const char *detail = field_text(problem, "detail");
    enum error_kind kind = api->status == HTTP_BAD_REQUEST ? ERROR_INVALID
                           : api->status == HTTP_NOT_FOUND ? ERROR_NOT_FOUND
                                                           : ERROR_SYSTEM;
    if (detail)
        return error_set(err, kind, "%s", detail);
    if (api->status / 100 == 3)
        return error_set(err, kind,
                         "%s redirects elsewhere, where the token is not sent; use the "
                         "daemon's own URL",
                         api->address);
    return error_set(err, kind, "the daemon replied with HTTP status %ld", api->status);
}

static int check_socket(const char *path, struct error *err)
{
    size_t longest = sizeof(struct sockaddr_un){0}.sun_path - 1;
    if (!*path || strlen(path) > longest)
        return error_set(err, ERROR_INVALID,
                         "the socket's path must have 1 to %zu bytes, unlike '%s'; choose another "
                         "with --socket or CAMPAIGN_SOCKET",
                         longest, path);
    /* Whoever has put a socket there would be sent our environment. */
    struct stat status;
    if (stat(path, &status) < 0)
        return error_set(err, ERROR_UNAVAILABLE, "no daemon answers at %s", path);
    if (status.st_uid != geteuid() && status.st_uid != 0)
        return error_set(err, ERROR_SYSTEM,
                         "%s belongs to another user; each user runs a daemon of their own", path);
    return 0;
}

static int check_url(const struct api *api, struct error *err)
{
    if (strpbrk(api->address, "@?#") ||
        (!string_starts(api->address, "http://") && !string_starts(api->address, "https://")))
        return error_set(err, ERROR_INVALID,
                         "the daemon's URL is http://HOST:PORT or https://HOST:PORT, with no user, "
                         "query or fragment");
    if (!*api->token)
        return error_set(err, ERROR_INVALID,
                         "%s needs a token in CAMPAIGN_TOKEN; make one on the daemon's machine "
                         "with campaignctl token create",
                         api->address);
    return 0;
}

int api_send(struct api *api, struct call call, struct error *err)
{
    text_truncate(&api->reply, 0);
    api->status = 0;
    api->broke_off = false;
    if ((api->remote ? check_url(api, err) : check_socket(api->address, err)) < 0)
        return -1;
    CURL *curl = fresh_handle(api);
    struct transfer download = {api, call.sink};
    if (call.sink)
        prepare_download(curl, &download);
    CURLcode code = transfer(api, call);
    if (call.sink && ferror(call.sink))
        return error_errno(err, "cannot write the download");
    if (code != CURLE_OK)
        return explain_silence(api, code, err);
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &api->status);
    return api->status / 100 == 2 ? 0 : explain_refusal(api, err);
}

json_object *api_call(struct api *api, struct call call, struct error *err)
{
    if (api_send(api, call, err) < 0)
        return NULL;
    json_object *reply = json_parse(api->reply.data, api->reply.length, err);
    if (!reply) {
        error_record_prefix(err, "cannot read the reply from %s", api->address);
        err->kind = ERROR_SYSTEM;
    }
    return reply;
}

json_object *api_get(struct api *api, const char *path, struct error *err)
{
    return api_call(api, (struct call){.path = path}, err);
}

json_object *api_post(struct api *api, const char *path, json_object *body, struct error *err)
{
    return api_call(api, (struct call){.method = "POST", .path = path, .body = body}, err);
}

struct text path_of(const char *start, const char *segment)
{
    struct text path = {0};
    text_append(&path, start);
    if (segment)
        path_add_segment(&path, segment);
    return path;
}

static void append_escaped(struct text *path, const char *text)
{
    char *escaped = curl_easy_escape(NULL, text, 0);
    if (!escaped)
        abort();
    text_append(path, escaped);
    curl_free(escaped);
}

void path_add_segment(struct text *path, const char *segment)
{
    text_append_char(path, '/');
    append_escaped(path, segment);
}

void path_add_query(struct text *path, const char *name, const char *value)
{
    if (!value)
        return;
    text_printf(path, "%c%s=", strchr(text_string(path), '?') ? '&' : '?', name);
    append_escaped(path, value);
}
