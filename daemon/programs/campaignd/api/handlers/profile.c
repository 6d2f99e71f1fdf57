/* profile.c - serve a campaign's profiles: see model/profile_replies.h.
 * The loop only fetches their text, one configuration at a time. Parsing, merging and writing the
 * reply happen beside it. */
#include "api/handlers/handlers.h"

#include "api/answers/naming.h"
#include "api/answers/reading.h"
#include "api/answers/status.h"
#include "core/profile/merge.h"
#include "store/configurations.h"
#include "store/profiles.h"

#include <math.h>
#include <microhttpd.h>
#include <string.h>

/* Each may come to a few hundred KiB of reply. */
enum { MOST_CONFIGURATIONS_A_PAGE = 32 };

/* A configuration whose runs are to be merged. */
struct profile_subject {
    int position;
    const struct profile_settings *settings;
    struct profile_functions profile; /* until it is merged, only its description */
    struct profile_stacks stacks;
};

/* An entry of the reply: the positions of its subject, and of the one that it is held against. */
struct subject_pair {
    size_t subject, base;
};

struct profile_inquiry {
    struct profile_reply reply;
    bool unfiltered;
    LIST_OF(, struct profile_subject) subjects;
    LIST_OF(, struct subject_pair) pairs;
    size_t merged;
    struct arena arena;   /* of all the above */
    struct arena scratch; /* of the subject at hand */
    struct texts stored;  /* its runs */
    struct text text;     /* the reply */
};

static void inquiry_free(void *state)
{
    struct profile_inquiry *inquiry = state;
    arena_free(&inquiry->arena);
    arena_free(&inquiry->scratch);
    text_free(&inquiry->text);
}

/* ---- Beside the loop ---- */

/* A run that cannot be read is left out. */
static void merge_subject(void *state)
{
    struct profile_inquiry *inquiry = state;
    struct profile_subject *subject = &inquiry->subjects.items[inquiry->merged++];
    struct arena *scratch = &inquiry->scratch;
    struct error ignored;
    if (inquiry->reply.view >= VIEW_STACKS) {
        struct run_stacks_list runs = {0};
        FOR_EACH (json, inquiry->stored)
            if (parse_record(run_stacks_record(), APPEND(scratch, &runs), *json, scratch,
                             &ignored) < 0)
                runs.count--;
        subject->stacks = (struct profile_stacks){.of = subject->profile.outline.of};
        profile_merge_stacks(scratch, runs, &subject->stacks);
        record_keep(profile_stacks, &subject->stacks, &inquiry->arena);
    } else {
        struct run_profile_list runs = {0};
        FOR_EACH (json, inquiry->stored)
            if (parse_record(run_profile_record(), APPEND(scratch, &runs), *json, scratch,
                             &ignored) < 0)
                runs.count--;
        profile_merge(scratch, runs, &subject->profile);
        if (inquiry->reply.view == VIEW_FUNCTIONS && !inquiry->unfiltered && subject->settings)
            profile_filter(&subject->profile.functions, subject->settings);
        record_keep(profile_functions, &subject->profile, &inquiry->arena);
    }
    arena_free(scratch);
}

/* A trace, or a tool's own files, would compare as if they took no time. */
static bool is_comparable(struct profile_inquiry *inquiry, const struct profile_functions *profile)
{
    if (profile->functions.count)
        return true;
    struct warning_list *warnings = &inquiry->reply.warnings;
    AUTO_FREE char *message =
        xformat("campaign %lld has profiles without times by function, which cannot be compared",
                (long long)profile->outline.of.campaign);
    if (!warnings->count || !string_equals(warnings->items[warnings->count - 1].message, message))
        add_warning(&inquiry->arena, warnings, "no-functions", "%s", message);
    return false;
}

static void add_entry(struct profile_inquiry *inquiry, struct profile_subject *subject,
                      const struct profile_functions *base)
{
    struct profile_reply *reply = &inquiry->reply;
    struct profile_functions *profile = &subject->profile;
    struct profile_entry entry = {0};
    if (reply->view == VIEW_FUNCTIONS)
        entry.functions = profile;
    else if (reply->view == VIEW_STACKS)
        entry.stacks = &subject->stacks;
    else if (!is_comparable(inquiry, base) || !is_comparable(inquiry, profile))
        return;
    else if (reply->view == VIEW_DIFF)
        entry.diff = profile_difference(&inquiry->arena, base, profile);
    else
        entry.scaling = profile_loss(&inquiry->arena, base, profile,
                                     reply->scaling == SCALING_WEAK
                                         ? profile->outline.of.scale / base->outline.of.scale
                                         : 1);
    *APPEND(&inquiry->arena, &reply->configurations) = entry;
}

static void compose(void *state)
{
    struct profile_inquiry *inquiry = state;
    FOR_EACH (pair, inquiry->pairs) {
        struct profile_subject *subject = &inquiry->subjects.items[pair->subject];
        if (inquiry->reply.view == VIEW_FOLDED)
            profile_fold(&subject->stacks,
                         inquiry->pairs.count > 1 ? subject->stacks.of.name : NULL, &inquiry->text);
        else
            add_entry(inquiry, subject, &inquiry->subjects.items[pair->base].profile);
    }
    if (inquiry->reply.view != VIEW_FOLDED) {
        AUTO_FREE char *json = record_dump(profile_reply, &inquiry->reply);
        text_append_utf8(&inquiry->text, json, strlen(json));
        text_append_char(&inquiry->text, '\n');
    }
    /* Freeing so many values takes as long as making them. */
    arena_free(&inquiry->arena);
}

/* ---- On the loop ---- */

static int send_reply(struct request *request, struct error *err)
{
    (void)err;
    struct profile_inquiry *inquiry = request->state;
    return reply_content(request, MHD_HTTP_OK,
                         inquiry->reply.view == VIEW_FOLDED ? "text/plain; charset=utf-8"
                                                            : "application/json",
                         &inquiry->text);
}

static int fetch_next(struct request *request, struct error *err)
{
    (void)err;
    struct profile_inquiry *inquiry = request->state;
    if (inquiry->merged == inquiry->subjects.count)
        return request_defer(request, compose, send_reply);
    const struct profile_subject *subject = &inquiry->subjects.items[inquiry->merged];
    inquiry->stored =
        store_profiles(request->store, &inquiry->scratch, subject->profile.outline.of.campaign,
                       subject->position, inquiry->reply.view >= VIEW_STACKS);
    return request_defer(request, merge_subject, fetch_next);
}

static size_t add_subject(struct request *request, int64_t campaign,
                          const struct configuration_row *row)
{
    struct profile_inquiry *inquiry = request->state;
    FOR_EACH (known, inquiry->subjects)
        if (known->profile.outline.of.campaign == campaign && known->position == row->position)
            return (size_t)(known - inquiry->subjects.items);
    AUTO_CAMPAIGN struct campaign owner = {0};
    store_campaign(request->store, campaign, &owner);
    const struct spec *spec = store_spec(request->store, &inquiry->arena, campaign, row->position);
    spec = spec ? spec : arena_new(&inquiry->arena, struct spec);
    struct size_as_run size = size_as_run(request->store, &owner, row, spec);
    struct profile_subject subject = {row->position, .settings = spec->profile};
    subject.profile = BLANK(profile_functions);
    subject.profile.outline.of =
        (struct profiled){.campaign = campaign,
                          .name = spec->name,
                          .key = spec->key,
                          .variant = spec->variant ? spec->variant : null_text,
                          .parameters = spec->parameters,
                          .nodes = spec->nodes,
                          .ranks = size.ranks,
                          .threads = spec->threads,
                          .series = row->series + 1,
                          .scale = round(size.scale)};
    *APPEND(&inquiry->arena, &inquiry->subjects) = subject;
    return inquiry->subjects.count - 1;
}

/* The configurations of one campaign that the request names and that have a profile. */
struct profiled_side {
    int64_t campaign;
    struct configuration_rows rows;
    bool *chosen;
    size_t count;
    const struct configuration_row *last;
};

static void side_free(struct profiled_side *side)
{
    configuration_rows_clear(&side->rows);
}

#define AUTO_SIDE __attribute__((cleanup(side_free)))

static int side_load(struct request *request, int64_t campaign, const char *name,
                     struct profiled_side *side, struct error *err)
{
    struct request about = {.store = request->store, .campaign.id = campaign};
    AUTO_FREE bool *named = NULL;
    *side =
        (struct profiled_side){campaign, .rows = store_configurations(request->store, campaign)};
    side->chosen = arena_zeroed(&request->arena, side->rows.count, sizeof *side->chosen);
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
static const struct configuration_row *base_of(struct request *request,
                                               const struct profiled_side *side,
                                               const struct configuration_row *row,
                                               const struct profiled_side *bases)
{
    enum profile_view view = ((struct profile_inquiry *)request->state)->reply.view;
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
static bool choose_rows(struct request *request, const struct profiled_side *side,
                        const struct profiled_side *bases, struct paging page)
{
    struct profile_inquiry *inquiry = request->state;
    int64_t last = 0;
    bool more = false;
    for (size_t i = (size_t)page.cursor; i < side->rows.count && !more; i++) {
        const struct configuration_row *row = &side->rows.items[i];
        const struct configuration_row *base =
            side->chosen[i] ? base_of(request, side, row, bases) : NULL;
        more = base && (inquiry->pairs.count == MOST_CONFIGURATIONS_A_PAGE ||
                        (int64_t)inquiry->pairs.count == page.limit);
        if (!base || more)
            continue;
        size_t subject = add_subject(request, side->campaign, row);
        *APPEND(&inquiry->arena, &inquiry->pairs) =
            (struct subject_pair){subject, add_subject(request, bases->campaign, base)};
        last = row->position + 1;
    }
    inquiry->reply.next = page_cursor(request, more, last);
    return more;
}

static int load_base(struct request *request, struct profiled_side *other, struct error *err)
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
    struct profile_inquiry *inquiry = request->state =
        arena_new(&request->arena, struct profile_inquiry);
    request->free_state = inquiry_free;
    const char *view = NULL;
    const char *functions = NULL;
    struct paging page;
    AUTO_SIDE struct profiled_side own = {0};
    AUTO_SIDE struct profiled_side other = {0};
    if (request_choice(request, "view", profile_view_names, VIEW_COUNT, &view, err) < 0 ||
        request_choice(request, "functions", (const char *const[]){"all"}, 1, &functions, err) <
            0 ||
        request_page(request, &page, err) < 0 ||
        side_load(request, request->campaign.id, request_parameter(request, "configuration"), &own,
                  err) < 0)
        return -1;
    const struct campaign *campaign = &request->campaign;
    inquiry->reply = (struct profile_reply){
        .id = campaign->id,
        .experiment = arena_text(&inquiry->arena, campaign->experiment),
        .state = campaign->state,
        .generation = campaign->generation,
        .view = view ? (enum profile_view)string_index(view, profile_view_names, VIEW_COUNT)
                     : VIEW_FUNCTIONS,
        .scaling = campaign->settings.scaling};
    inquiry->reply.warnings = lasting_warnings(request, &inquiry->arena, EVERY_CONFIGURATION);
    inquiry->unfiltered = functions != NULL;
    if (inquiry->reply.view == VIEW_DIFF && load_base(request, &other, err) < 0)
        return -1;
    if (choose_rows(request, &own, inquiry->reply.view == VIEW_DIFF ? &other : &own, page) &&
        inquiry->reply.view == VIEW_FOLDED)
        return error_set(err, ERROR_INVALID, "more than %zu configurations have stacks; name some",
                         inquiry->pairs.count);
    return fetch_next(request, err);
}
