/* submission.c - every attempt at one submission carries the same key, so a broken connection
 * never makes a second campaign. */
#include "common/submission.h"

#include "campaign/files.h"
#include "common/interrupt.h"

#include <libgen.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { RETRIES = 2, RETRY_PAUSE_MS = 1000 };
/* As JSON. A request takes twice that, and has the campaign file and the environment too. */
enum { LARGEST_SENT_SAMPLE_MIB = 2, LARGEST_SENT_SAMPLE = LARGEST_SENT_SAMPLE_MIB << 20 };

int submission_set_directory(json_object *body, const char *directory, struct error *err)
{
    AUTO_FREE char *absolute = realpath(directory, NULL);
    if (!absolute) {
        error_record_errno(err, "cannot find the directory '%s'", directory);
        err->kind = ERROR_INVALID;
        return -1;
    }
    put_text(body, "directory", absolute);
    return 0;
}

/* Lends the first --set of this key or of one below it, or NULL. */
static const char *override_of(const struct arguments *arguments, const char *key)
{
    const struct strings *all = TABLE_GET(arguments->options, "set");
    size_t length = strlen(key);
    for (size_t i = 0; all && i < all->count; i++)
        if (strncasecmp(all->items[i], key, length) == 0 && strchr(all->items[i], '=') &&
            strchr("=.", all->items[i][length]))
            return all->items[i];
    return NULL;
}

/* These options go into the definition, where an override would replace them. */
static int check_overrides(const struct arguments *arguments, struct error *err)
{
    FOR_EACH_PART (option, "nodes ranks ranks-per-node threads repetitions name", " ") {
        const char *value = option_text(arguments, option);
        AUTO_FREE char *typed = xformat("--%s", option);
        bool is_size = string_equals(option_form(arguments->command, typed), "LIST");
        for (char *dash = option; (dash = strchr(dash, '-'));)
            *dash = '_';
        AUTO_FREE char *nested = xformat("parameters.%s", option);
        const char *whole = override_of(arguments, "parameters");
        const char *rivals[] = {
            override_of(arguments, option), is_size ? override_of(arguments, nested) : NULL,
            is_size && whole && whole[strlen("parameters")] == '=' ? whole : NULL};
        for (size_t i = 0; value && i < COUNT_OF(rivals); i++)
            if (rivals[i] && !string_equals(strchr(rivals[i], '=') + 1, value))
                return error_set(err, ERROR_INVALID,
                                 "--set %s would replace %s %s; give one of them", rivals[i], typed,
                                 value);
    }
    return 0;
}

/* The API takes no more, and a device could go on for ever. */
enum { LARGEST_FILE_MIB = 4, LARGEST_FILE = LARGEST_FILE_MIB << 20 };

static int read_source(const char *file, struct text *source, struct error *err)
{
    if (!string_equals(file, "-"))
        return file_read(file, 0, LARGEST_FILE + 1, source, err);
    if (read_all(STDIN_FILENO, LARGEST_FILE + 1, source) < 0)
        return error_errno(err, "cannot read standard input");
    return 0;
}

int submission_set_file(json_object *body, const char *file, struct error *err)
{
    file = string_equals(file, "/dev/stdin") ? "-" : file;
    struct stat status;
    bool regular = !string_equals(file, "-") && stat(file, &status) == 0 && S_ISREG(status.st_mode);
    AUTO_TEXT struct text source = {0};
    if (read_source(file, &source, err) < 0) {
        err->kind = ERROR_INVALID;
        return -1;
    }
    if (source.length > LARGEST_FILE)
        return error_set(err, ERROR_INVALID, "%s is larger than %d MiB; is it a campaign file?",
                         file, LARGEST_FILE_MIB);
    put(body, "source", json_object_new_string_len(text_string(&source), (int)source.length));
    put_text(body, "file", string_equals(file, "-") ? "stdin" : file);
    AUTO_FREE char *copy = xstrdup(file);
    return submission_set_directory(body, regular ? dirname(copy) : ".", err);
}

void submission_complete(const struct arguments *arguments, json_object *body)
{
    AUTO_JSON json_object *overrides = json_object_new_array();
    if (option_given(arguments, "preset")) {
        AUTO_FREE char *choice = xformat("preset.name=%s", option_text(arguments, "preset"));
        list_add(overrides, json_object_new_string(choice));
    }
    if (option_given(arguments, "profile")) {
        AUTO_FREE char *choice = xformat("profile.tool=%s", option_text(arguments, "profile"));
        list_add(overrides, json_object_new_string(choice));
        /* A tool that the user names has no stand-in, even in an imported file. */
        if (!override_of(arguments, "profile.fallback"))
            list_add(overrides, json_object_new_string("profile.fallback=false"));
    }
    if (list_length(option_values(arguments, "set", overrides)))
        put(body, "set", json_object_get(overrides));
    json_object *environment = put(body, "environment", json_object_new_object());
    for (char **entry = environ; *entry; entry++) {
        const char *equals = strchr(*entry, '=');
        if (!equals || equals == *entry)
            continue;
        AUTO_FREE char *name = xstrndup(*entry, (size_t)(equals - *entry));
        put_text(environment, name, equals + 1);
    }
    mode_t mask = umask(0);
    umask(mask);
    put_int(body, "umask", mask);
    struct rlimit stack;
    if (getrlimit(RLIMIT_STACK, &stack) == 0)
        put_int(body, "stack_limit", stack.rlim_cur > INT64_MAX ? -1 : (int64_t)stack.rlim_cur);
}

static int read_sample(const char *file, struct text *sample, struct error *err)
{
    int outcome = 0;
    if (!string_equals(file, "-"))
        outcome = file_read(file, 0, LARGEST_SENT_SAMPLE + 1, sample, err);
    else if (read_all(STDIN_FILENO, LARGEST_SENT_SAMPLE + 1, sample) < 0)
        outcome = error_errno(err, "cannot read standard input");
    err->kind = ERROR_INVALID;
    return outcome < 0 ? error_prefix(err, "--sample") : 0;
}

/* A daemon on this machine reads a large one itself. */
static int add_sample(const struct client *client, json_object *body, struct error *err)
{
    const char *file = option_text(&client->arguments, "sample");
    if (!file)
        return 0;
    if (!option_given(&client->arguments, "dry-run"))
        return error_set(err, ERROR_INVALID, "--sample only tries the metrics; add --dry-run");
    if (string_equals(file, "-") && string_equals(field_text(body, "file"), "stdin"))
        return error_set(err, ERROR_INVALID,
                         "the campaign file and the sample cannot both be standard input");
    AUTO_TEXT struct text sample = {0};
    if (read_sample(file, &sample, err) < 0)
        return -1;
    AUTO_JSON json_object *sent =
        json_object_new_string_len(text_string(&sample), (int)sample.length);
    if (strlen(json_dump(sent)) <= LARGEST_SENT_SAMPLE) {
        put(body, "sample", json_object_get(sent));
        return 0;
    }
    struct stat status;
    AUTO_FREE char *path = string_equals(file, "-") ? NULL : realpath(file, NULL);
    if (client->api.remote || !path || stat(path, &status) < 0 || !S_ISREG(status.st_mode))
        return error_set(err, ERROR_INVALID,
                         "--sample: %s is larger than the limit of %d MiB that holds over TCP and "
                         "for a pipe; try a part of it, as from tail -c 1M",
                         file, LARGEST_SENT_SAMPLE_MIB);
    put_text(body, "sample_file", path);
    return 0;
}

static json_object *send_with_retries(struct client *client, struct call call, struct error *err)
{
    json_object *reply = api_call(&client->api, call, err);
    if (!client->api.broke_off)
        return reply;
    for (int retry = 0; retry < RETRIES && !client->api.status && !interrupted(); retry++) {
        interruptible_sleep(RETRY_PAUSE_MS);
        reply = api_call(&client->api, call, err);
    }
    if (!client->api.status && !field_bool(call.body, "dry_run"))
        page_prose(&client->messages, STYLE_WARN,
                   "The campaign may have been submitted: see campaignctl list before you try "
                   "again.");
    return reply;
}

json_object *submission_send(struct client *client, json_object *body, struct error *err)
{
    if (add_sample(client, body, err) < 0)
        return NULL;
    if (check_overrides(&client->arguments, err) < 0)
        return NULL;
    uint64_t bits[2];
    if (getentropy(bits, sizeof bits) < 0) {
        error_record_errno(err, "cannot make a key for the submission");
        return NULL;
    }
    AUTO_FREE char *key = xformat("%016" PRIx64 "%016" PRIx64, bits[0], bits[1]);
    options_put(&client->arguments, "dry-run against", body);
    submission_complete(&client->arguments, body);
    interrupt_defer();
    return send_with_retries(client, (struct call){"POST", "/v1/campaigns", body, key, NULL}, err);
}

static void announce(struct page *page, json_object *status)
{
    json_object *progress = field(status, "progress");
    size_t configurations = list_length(field(status, "configurations"));
    add_campaign_name(page, status);
    page_line(page, STYLE_PLAIN, " submitted: %s, %s, scheduler %s",
              counted((int64_t)configurations, "configuration").text,
              run_range(field_int(progress, "expected", 0), field_int(progress, "max", 0)).text,
              text_of(status, "scheduler"));
}

int submission_report(struct client *client, json_object *reply, enum submission_ending ending,
                      struct error *err)
{
    bool dry_run = option_given(&client->arguments, "dry-run");
    view_warnings(&client->messages, reply);
    if (!dry_run && ending != SUBMIT_AND_RETURN) {
        announce(&client->messages, reply);
        return follow_to_results(client, reply, field(reply, "warnings"),
                                 ending == SUBMIT_FOR_RESULTS, err);
    }
    if (client_prints_json(client))
        return EXIT_OK;
    if (dry_run) {
        view_plan(&client->out, reply);
    } else {
        announce(&client->out, reply);
        add_hint(&client->out, "To follow it", "watch", reply);
    }
    return EXIT_OK;
}
