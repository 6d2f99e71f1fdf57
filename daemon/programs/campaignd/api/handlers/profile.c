/* profile.c - serve a campaign's profiles: see docs/openapi.json.
 * The loop only fetches their text, one configuration at a time. Parsing, merging and writing the
 * reply happen beside it. */
#include "api/routes.h"

#include "api/answers/naming.h"
#include "api/answers/sizes.h"
#include "api/answers/status.h"
#include "core/profile/compare.h"
#include "core/profile/merge.h"
#include "store/configurations.h"
#include "store/profiles.h"

#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>

/* Each may come to a few hundred KiB of reply. */
enum { MOST_CONFIGURATIONS_A_PAGE = 32 };

enum view { VIEW_FUNCTIONS, VIEW_SCALING, VIEW_DIFF, VIEW_STACKS, VIEW_FOLDED, VIEW_COUNT };
static const char *const view_names[VIEW_COUNT] = {"functions", "scaling", "diff", "stacks",
                                                   "folded"};

/* A configuration whose runs are to be merged. */
struct subject {
    int64_t campaign;
    int position;
    json_object *entry;    /* its description, and then its profile */
    json_object *settings; /* its spec's `profile` */
};

/* An entry of the reply: the positions of its subject, and of the one that it is held against. */
struct row {
    size_t subject, base;
};

struct inquiry {
    enum view view;
    bool unfiltered, weak;
    json_object *reply;
    struct subject *subjects;
    size_t subject_count, merged;
    struct row *rows;
    size_t row_count;
    struct text text; /* the runs of the subject at hand; in the end, the reply */
};

static void inquiry_free(void *state)
{
    struct inquiry *inquiry = state;
    for (size_t i = 0; i < inquiry->subject_count; i++) {
        json_object_put(inquiry->subjects[i].entry);
        json_object_put(inquiry->subjects[i].settings);
    }
    json_object_put(inquiry->reply);
    free(inquiry->subjects);
    free(inquiry->rows);
    text_free(&inquiry->text);
    free(inquiry);
}

/* ---- Beside the loop ---- */

static void merge_subject(void *state)
{
    struct inquiry *inquiry = state;
    const struct subject *subject = &inquiry->subjects[inquiry->merged++];
    struct error ignored;
    AUTO_JSON json_object *runs = json_parse(inquiry->text.data, inquiry->text.length, &ignored);
    text_free(&inquiry->text);
    if (inquiry->view >= VIEW_STACKS)
        profile_merge_stacks(runs, subject->entry);
    else
        profile_merge(runs, subject->entry);
    if (inquiry->view == VIEW_FUNCTIONS && !inquiry->unfiltered)
        profile_filter(subject->entry, subject->settings);
}

static json_object *outline(json_object *entry)
{
    static const char *const keys[] = {
        "campaign", "name",  "key",  "parameters", "nodes",          "ranks",          "threads",
        "series",   "scale", "tool", "runs",       "profiled_ranks", "launched_ranks", "user_only"};
    json_object *copy = json_object_new_object();
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        put_from(copy, keys[i], entry);
    return copy;
}

static json_object *comparison(const struct inquiry *inquiry, json_object *base, json_object *other)
{
    json_object *entry = outline(other);
    put(entry, inquiry->view == VIEW_DIFF ? "base" : "reference", outline(base));
    if (inquiry->view == VIEW_DIFF)
        profile_difference(base, other, entry);
    else
        profile_loss(base, other,
                     inquiry->weak ? field_number(other, "scale") / field_number(base, "scale") : 1,
                     entry);
    return entry;
}

/* A trace, or a tool's own files, would compare as if they took no time. */
static bool is_comparable(const struct inquiry *inquiry, json_object *entry)
{
    if (list_length(field(entry, "functions")))
        return true;
    json_object *warnings = field(inquiry->reply, "warnings");
    AUTO_FREE char *message =
        xformat("campaign %lld has profiles without times by function, which cannot be compared",
                (long long)field_int(entry, "campaign", 0));
    if (!string_equals(field_text(list_item(warnings, list_length(warnings) - 1), "message"),
                       message))
        warning_add(warnings, "no-functions", "%s", message);
    return false;
}

static void compose(void *state)
{
    struct inquiry *inquiry = state;
    json_object *entries = field(inquiry->reply, "configurations");
    for (size_t i = 0; i < inquiry->row_count; i++) {
        json_object *entry = inquiry->subjects[inquiry->rows[i].subject].entry;
        json_object *base = inquiry->subjects[inquiry->rows[i].base].entry;
        if (inquiry->view == VIEW_FOLDED)
            profile_fold(entry, inquiry->row_count > 1 ? field_text(entry, "name") : NULL,
                         &inquiry->text);
        else if (inquiry->view != VIEW_SCALING && inquiry->view != VIEW_DIFF)
            list_add(entries, json_object_get(entry));
        else if (is_comparable(inquiry, base) && is_comparable(inquiry, entry))
            list_add(entries, comparison(inquiry, base, entry));
    }
    if (inquiry->view != VIEW_FOLDED) {
        const char *dump = json_dump(inquiry->reply);
        text_append_utf8(&inquiry->text, dump, strlen(dump));
        text_append_char(&inquiry->text, '\n');
    }
    /* Freeing so many values takes as long as making them. */
    put(inquiry->reply, "configurations", NULL);
    for (size_t i = 0; i < inquiry->subject_count; i++) {
        json_object_put(inquiry->subjects[i].entry);
        inquiry->subjects[i].entry = NULL;
    }
}

/* ---- On the loop ---- */

static int send_reply(struct request *request, struct error *err)
{
    (void)err;
    struct inquiry *inquiry = request->state;
    return reply_content(request, MHD_HTTP_OK,
                         inquiry->view == VIEW_FOLDED ? "text/plain; charset=utf-8"
                                                      : "application/json",
                         &inquiry->text);
}

static int fetch_next(struct request *request, struct error *err)
{
    (void)err;
    struct inquiry *inquiry = request->state;
    if (inquiry->merged == inquiry->subject_count)
        return request_defer(request, compose, send_reply);
    const struct subject *subject = &inquiry->subjects[inquiry->merged];
    store_profiles(request->store, subject->campaign, subject->position,
                   inquiry->view >= VIEW_STACKS, &inquiry->text);
    return request_defer(request, merge_subject, fetch_next);
}

static size_t add_subject(struct request *request, int64_t campaign,
                          const struct configuration_row *row)
{
    static const char *const planned[] = {"name",  "key",   "variant", "parameters",
                                          "nodes", "ranks", "threads"};
    struct inquiry *inquiry = request->state;
    for (size_t i = 0; i < inquiry->subject_count; i++)
        if (inquiry->subjects[i].campaign == campaign &&
            inquiry->subjects[i].position == row->position)
            return i;
    AUTO_JSON json_object *spec = store_spec(request->store, campaign, row->position);
    json_object *entry = json_object_new_object();
    put_int(entry, "campaign", campaign);
    for (size_t i = 0; i < COUNT_OF(planned); i++)
        put_from(entry, planned[i], spec);
    put_int(entry, "series", row->series + 1);
    AUTO_CAMPAIGN struct campaign owner = {0};
    store_campaign(request->store, campaign, &owner);
    sizes_describe(entry, request->store, &owner, row);
    inquiry->subjects = xgrow(inquiry->subjects, inquiry->subject_count, sizeof *inquiry->subjects);
    inquiry->subjects[inquiry->subject_count] =
        (struct subject){campaign, row->position, entry, json_object_get(field(spec, "profile"))};
    return inquiry->subject_count++;
}

/* The configurations of one campaign that the request names and that have a profile. */
struct side {
    int64_t campaign;
    struct configuration_rows rows;
    bool *chosen;
    size_t count;
    const struct configuration_row *last;
};

static void side_free(struct side *side)
{
    configuration_rows_clear(&side->rows);
    free(side->chosen);
}

#define AUTO_SIDE __attribute__((cleanup(side_free)))

static int side_load(struct request *request, int64_t campaign, const char *name, struct side *side,
                     struct error *err)
{
    struct request about = {.store = request->store, .campaign.id = campaign};
    AUTO_FREE bool *named = NULL;
    *side = (struct side){campaign, store_configurations(request->store, campaign), NULL, 0, NULL};
    side->chosen = xcalloc(side->rows.count, sizeof *side->chosen);
    if (!side->rows.count)
        return error_set(err, ERROR_NOT_FOUND, "there is no campaign %lld", (long long)campaign);
    if (configurations_named(&about, name, &named, err) < 0)
        return -1;
    bool asked = false;
    for (size_t i = 0; i < side->rows.count; i++) {
        asked = asked || side->rows.items[i].progress.profiles;
        side->chosen[i] = side->rows.items[i].progress.profiled && (!named || named[i]);
        side->count += side->chosen[i];
        side->last = side->chosen[i] ? &side->rows.items[i] : side->last;
    }
    return asked ? 0
                 : error_set(err, ERROR_NOT_FOUND,
                             "campaign %lld was not profiled; submit it again with --profile perf",
                             (long long)campaign);
}

/* What a row of `side` is held against, among the rows of `bases`; NULL if nothing is. */
static const struct configuration_row *base_of(struct request *request, const struct side *side,
                                               const struct configuration_row *row,
                                               const struct side *bases)
{
    enum view view = ((struct inquiry *)request->state)->view;
    if (view != VIEW_SCALING && view != VIEW_DIFF)
        return row;
    if (view == VIEW_DIFF && bases->count == 1 &&
        (side->count == 1 || request_parameter(request, "base_configuration")))
        return bases->last;
    int position = view == VIEW_DIFF ? store_twin_configuration(request->store, side->campaign,
                                                                row->position, bases->campaign)
                   : row->reference != row->position && row->ranking < 0 ? row->reference
                                                                         : -1;
    if (position < 0 || (size_t)position >= bases->rows.count)
        return NULL;
    const struct configuration_row *base = &bases->rows.items[position];
    return (view == VIEW_DIFF ? bases->chosen[position] : base->progress.profiled) ? base : NULL;
}

/* Returns whether more follow the page. */
static bool choose_rows(struct request *request, const struct side *side, const struct side *bases,
                        struct page page)
{
    struct inquiry *inquiry = request->state;
    int64_t last = 0;
    bool more = false;
    for (size_t i = (size_t)page.cursor; i < side->rows.count && !more; i++) {
        const struct configuration_row *row = &side->rows.items[i];
        const struct configuration_row *base =
            side->chosen[i] ? base_of(request, side, row, bases) : NULL;
        more = base && (inquiry->row_count == MOST_CONFIGURATIONS_A_PAGE ||
                        (int64_t)inquiry->row_count == page.limit);
        if (!base || more)
            continue;
        inquiry->rows = xgrow(inquiry->rows, inquiry->row_count, sizeof *inquiry->rows);
        size_t subject = add_subject(request, side->campaign, row);
        inquiry->rows[inquiry->row_count++] =
            (struct row){subject, add_subject(request, bases->campaign, base)};
        last = row->position + 1;
    }
    put_cursor(inquiry->reply, more, last);
    return more;
}

static void begin_reply(struct request *request)
{
    const struct campaign *campaign = &request->campaign;
    struct inquiry *inquiry = request->state;
    json_object *reply = inquiry->reply = json_object_new_object();
    put_int(reply, "id", campaign->id);
    put_text(reply, "experiment", campaign->experiment);
    put_text(reply, "state", campaign_state_names[campaign->state]);
    put_int(reply, "generation", campaign->generation);
    put_text(reply, "view", view_names[inquiry->view]);
    put_text(reply, "scaling", field_text(campaign->settings, "scaling"));
    put(reply, "configurations", json_object_new_array());
    put(reply, "warnings", lasting_warnings(request, EVERY_CONFIGURATION));
    inquiry->weak = string_equals(field_text(campaign->settings, "scaling"), "weak");
}

static int load_base(struct request *request, struct side *other, struct error *err)
{
    const char *campaign = request_parameter(request, "base");
    const char *name = request_parameter(request, "base_configuration");
    int64_t id = request->campaign.id;
    if (!campaign && !name)
        return error_set(err, ERROR_INVALID,
                         "view=diff needs `base`, `base_configuration` or both");
    if (campaign && campaign_named(request->store, campaign, &id, err) < 0)
        return -1;
    return side_load(request, id, name, other, err);
}

int get_profile(struct request *request, struct error *err)
{
    struct inquiry *inquiry = request->state = xcalloc(1, sizeof *inquiry);
    request->free_state = inquiry_free;
    const char *view = NULL;
    const char *functions = NULL;
    struct page page;
    AUTO_SIDE struct side own = {0};
    AUTO_SIDE struct side other = {0};
    if (request_choice(request, "view", view_names, VIEW_COUNT, &view, err) < 0 ||
        request_choice(request, "functions", (const char *const[]){"all"}, 1, &functions, err) <
            0 ||
        request_page(request, &page, err) < 0 ||
        side_load(request, request->campaign.id, request_parameter(request, "configuration"), &own,
                  err) < 0)
        return -1;
    inquiry->view = view ? (enum view)string_index(view, view_names, VIEW_COUNT) : VIEW_FUNCTIONS;
    inquiry->unfiltered = functions != NULL;
    if (inquiry->view == VIEW_DIFF && load_base(request, &other, err) < 0)
        return -1;
    begin_reply(request);
    if (choose_rows(request, &own, inquiry->view == VIEW_DIFF ? &other : &own, page) &&
        inquiry->view == VIEW_FOLDED)
        return error_set(err, ERROR_INVALID, "more than %zu configurations have stacks; name some",
                         inquiry->row_count);
    return fetch_next(request, err);
}
