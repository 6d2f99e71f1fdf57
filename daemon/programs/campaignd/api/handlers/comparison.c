/* comparison.c - work out which configurations a request means to compare. */
#include "api/handlers/handlers.h"

#include "api/answers/naming.h"
#include "api/answers/verdicts.h"
#include "campaign/table.h"
#include "core/syntax/selector.h"

#include <inttypes.h>
#include <math.h>
#include <microhttpd.h>

/* One side of the request. */
struct party {
    const struct readings *readings;
    const char *selector; /* or NULL */
    bool *chosen;         /* NULL for all */
};

/* A baseline's twin is another campaign's program, so it stands for this one only by its name. */
static bool is_chosen(const struct party *party, size_t position)
{
    const struct configuration_row *row = &party->readings->rows.items[position];
    if (is_baseline_twin(party->readings->campaign, row))
        return string_equals(party->selector, row->name);
    return !party->chosen || party->chosen[position];
}

/* The position of the only one that is chosen, or -1. */
static int only_choice(const struct party *party)
{
    int only = -1;
    for (size_t i = 0; i < party->readings->rows.count; i++) {
        if (is_chosen(party, i) && only >= 0)
            return -1;
        only = is_chosen(party, i) ? (int)i : only;
    }
    return only;
}

static int choose(struct request *request, struct party *party, struct error *err)
{
    int outcome = configurations_among(request->store, party->readings->campaign->id,
                                       party->selector, &party->chosen, err);
    arena_keep(&request->arena, party->chosen);
    return outcome;
}

/* Its key, without the terms that the request itself tells apart: so gcc and clang pair up at each
 * number of ranks. */
static char *match_key(struct store *store, const struct party *party, size_t position,
                       struct named_text_list ignored)
{
    AUTO_ARENA struct arena arena = {0};
    const struct spec *spec =
        store_spec(store, &arena, party->readings->campaign->id, (int)position);
    AUTO_STRINGS struct strings names = {0};
    if (!spec)
        return xstrdup("");
    FOR_EACH (parameter, spec->parameters)
        if (!FIND(ignored, parameter->name))
            strings_add(&names, parameter->name);
    return configuration_key(FIND(ignored, "variant") ? NULL : spec->variant, texts_of(&names),
                             spec->values);
}

/* Returns how many have a partner. */
static size_t match(struct request *request, const struct party *base, const struct party *new,
                    struct pairs *pairs)
{
    struct store *store = request->store;
    struct arena *arena = &request->arena;
    struct named_text_list ignored = selector_parse(arena, base->selector ? base->selector : "");
    struct named_text_list others = selector_parse(arena, new->selector ? new->selector : "");
    FOR_EACH (term, others)
        *APPEND(arena, &ignored) = *term;
    AUTO_TABLE struct counts positions = {0};
    AUTO_FREE bool *matched = xcalloc(base->readings->rows.count, sizeof *matched);
    for (size_t i = 0; i < base->readings->rows.count; i++) {
        AUTO_FREE char *key = is_chosen(base, i) ? match_key(store, base, i, ignored) : NULL;
        if (key && !TABLE_GET(positions, key))
            *TABLE_PUT(&positions, key) = (long long)i;
    }
    size_t common = 0;
    for (size_t i = 0; i < new->readings->rows.count; i++) {
        AUTO_FREE char *key = is_chosen(new, i) ? match_key(store, new, i, ignored) : NULL;
        const long long *partner = TABLE_GET(positions, key);
        if (key)
            *APPEND(arena, pairs) = (struct pair){partner ? (int)*partner : -1, (int)i};
        if (partner)
            matched[*partner] = true;
        common += partner != NULL;
    }
    for (size_t i = 0; i < base->readings->rows.count; i++)
        if (is_chosen(base, i) && !matched[i])
            *APPEND(arena, pairs) = (struct pair){(int)i, -1};
    return common;
}

static const char *first_name(const struct party *party)
{
    for (size_t i = 0; i < party->readings->rows.count; i++)
        if (is_chosen(party, i))
            return party->readings->rows.items[i].name;
    return "";
}

/* A configuration that is named on one side alone stands for both. */
static void share_selector(struct party *to, const struct party *from)
{
    if (!to->selector && only_choice(to) < 0)
        to->selector = from->selector;
}

static int pair_up(struct request *request, struct party *base, struct party *new,
                   struct pairs *pairs, struct error *err)
{
    int64_t base_id = base->readings->campaign->id;
    int64_t new_id = new->readings->campaign->id;
    share_selector(base, new);
    share_selector(new, base);
    if (choose(request, base, err) < 0 || choose(request, new, err) < 0)
        return -1;
    if ((base->selector || new->selector) && only_choice(base) >= 0 && only_choice(new) >= 0)
        *APPEND(&request->arena, pairs) = (struct pair){only_choice(base), only_choice(new)};
    else if (!match(request, base, new, pairs))
        return error_set(err, ERROR_INVALID,
                         "the two sides have no configuration in common; name one of each, as in "
                         "compare %" PRId64 ":%.200s %" PRId64 ":%.200s",
                         base_id, first_name(base), new_id, first_name(new));
    for (size_t i = 0; base_id == new_id && i < pairs->count; i++)
        if (pairs->items[i].base == pairs->items[i].new)
            return error_set(err, ERROR_INVALID,
                             "both sides are %.200s of campaign %" PRId64
                             "; name two campaigns, or two configurations",
                             new->readings->rows.items[pairs->items[i].new].name, new_id);
    return 0;
}

/* Reads the campaign that `name` stands for, which must mean the same by the metric. */
static int read_base(struct request *request, const char *name, const char *metric,
                     struct campaign *base, struct error *err)
{
    const struct campaign *new = &request->campaign;
    int64_t id = 0;
    if (campaign_named(request->store, name, &id, err) < 0)
        return -1;
    if (!store_campaign(request->store, id, base))
        return error_set(err, ERROR_NOT_FOUND, "there is no campaign %" PRId64, id);
    if (metric_named(base, &metric, err) < 0) {
        AUTO_FREE char *cause = xstrdup(err->message);
        return error_set(err, ERROR_INVALID, "%.900s; choose one that both have with --metric",
                         cause);
    }
    if (!isnan(metrics_factor(FIND(base->settings.metrics, metric),
                              FIND(new->settings.metrics, metric))))
        return 0;
    return error_set(err, ERROR_INVALID,
                     "campaigns %" PRId64 " and %" PRId64 " give '%.200s' different units or "
                     "directions; choose another metric, or give both the same definition:\n  %s",
                     base->id, new->id, metric,
                     reread_like(request->store, &request->arena, base->id, new->id, metric));
}

static int pair_as_planned(struct request *request, struct party *new, struct pairing *pairing,
                           struct error *err)
{
    if (choose(request, new, err) < 0)
        return -1;
    *pairing = pairing_planned(&request->arena, new->readings, new->chosen);
    if (pairing->pairs.count)
        return 0;
    return error_set(err, ERROR_INVALID,
                     "%s of campaign %" PRId64 " has a reference to be compared with; name a "
                     "base too, as in compare %.200s@previous %" PRId64
                     ", or submit with goal: compare",
                     new->selector ? "no such configuration" : "no configuration",
                     request->campaign.id, request->campaign.experiment, request->campaign.id);
}

int get_comparison(struct request *request, struct error *err)
{
    const char *metric = request_parameter(request, "metric");
    const char *name = request_parameter(request, "base");
    double threshold = verdicts_threshold(&request->campaign);
    AUTO_CAMPAIGN struct campaign campaign = {0};
    if (metric_named(&request->campaign, &metric, err) < 0 ||
        request_fraction(request, "threshold", &threshold, err) < 0 ||
        (name && read_base(request, name, metric, &campaign, err) < 0))
        return -1;
    AUTO_READINGS struct readings before = {0};
    if (name)
        before = readings_load(request->store, &campaign, metric);
    for (size_t i = 0; i < before.rows.count; i++)
        reading_convert(&before.items[i], &campaign, &before.rows.items[i],
                        FIND(request->campaign.settings.metrics, metric));
    AUTO_READINGS struct readings after = readings_load(request->store, &request->campaign, metric);
    struct party base = {&before, request_parameter(request, "base_configuration"), NULL};
    struct party new = {&after, request_parameter(request, "configuration"), NULL};
    struct pairing pairing = {.base = &before, .new = &after};
    if ((name ? pair_up(request, &base, &new, &pairing.pairs, err)
              : pair_as_planned(request, &new, &pairing, err)) < 0)
        return -1;
    struct comparison_reply *reply =
        verdicts_reply(request->store, &request->arena, &pairing, threshold);
    return reply_record(request, MHD_HTTP_OK, comparison_reply, reply);
}
