/* comparison.c - work out which configurations a request means to compare. */
#include "api/routes.h"

#include "api/answers/naming.h"
#include "api/answers/verdicts.h"
#include "core/syntax/selector.h"
#include "store/bridge.h" /* BRIDGE */

#include <inttypes.h>
#include <microhttpd.h>
#include <stdlib.h>

/* One side of the request. */
struct party {
    const struct readings *readings;
    const char *selector; /* or NULL */
    bool *chosen;         /* NULL for all */
};

static void party_clear(struct party *party)
{
    free(party->chosen);
}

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

static int choose(struct store *store, struct party *party, struct error *err)
{
    return configurations_among(store, party->readings->campaign->id, party->selector,
                                &party->chosen, err);
}

/* Its key, without the terms that the request itself tells apart: so gcc and clang pair up at each
 * number of ranks. */
static char *match_key(struct store *store, const struct party *party, size_t position,
                       json_object *ignored)
{
    AUTO_JSON json_object *spec =
        json_store_spec(store, party->readings->campaign->id, (int)position);
    AUTO_STRINGS struct strings names = {0};
    if (!is_map(field(spec, "parameters")))
        return xstrdup("");
    json_object_object_foreach (field(spec, "parameters"), name, value) {
        (void)value;
        if (!field(ignored, name))
            strings_add(&names, name);
    }
    return configuration_key_json(field(ignored, "variant") ? NULL : field_text(spec, "variant"),
                                  &names, field(spec, "values"));
}

static json_object *selected_terms(const struct party *base, const struct party *new)
{
    json_object *terms = selector_parse_json(base->selector ? base->selector : "");
    AUTO_JSON json_object *others = selector_parse_json(new->selector ? new->selector : "");
    json_object_object_foreach (others, name, value)
        put(terms, name, json_object_get(value));
    return terms;
}

/* Returns how many have a partner. */
static size_t match(struct store *store, const struct party *base, const struct party *new,
                    struct pairs *pairs)
{
    AUTO_JSON json_object *ignored = selected_terms(base, new);
    AUTO_JSON json_object *positions = json_object_new_object();
    AUTO_FREE bool *matched = xcalloc(base->readings->rows.count, sizeof *matched);
    for (size_t i = 0; i < base->readings->rows.count; i++) {
        AUTO_FREE char *key = is_chosen(base, i) ? match_key(store, base, i, ignored) : NULL;
        if (key && !field(positions, key))
            put_int(positions, key, (int64_t)i);
    }
    size_t common = 0;
    for (size_t i = 0; i < new->readings->rows.count; i++) {
        AUTO_FREE char *key = is_chosen(new, i) ? match_key(store, new, i, ignored) : NULL;
        int partner = key ? (int)field_int(positions, key, -1) : -1;
        if (key)
            pairs_add(pairs, partner, (int)i);
        if (partner >= 0)
            matched[partner] = true;
        common += partner >= 0;
    }
    for (size_t i = 0; i < base->readings->rows.count; i++)
        if (is_chosen(base, i) && !matched[i])
            pairs_add(pairs, (int)i, -1);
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

static int pair_up(struct store *store, struct party *base, struct party *new, struct pairs *pairs,
                   struct error *err)
{
    int64_t base_id = base->readings->campaign->id;
    int64_t new_id = new->readings->campaign->id;
    share_selector(base, new);
    share_selector(new, base);
    if (choose(store, base, err) < 0 || choose(store, new, err) < 0)
        return -1;
    if ((base->selector || new->selector) && only_choice(base) >= 0 && only_choice(new) >= 0)
        pairs_add(pairs, only_choice(base), only_choice(new));
    else if (!match(store, base, new, pairs))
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

static int check_metric(const struct campaign *base, const struct campaign *new, const char *metric,
                        struct error *err)
{
    if (metric_named(base, &metric, err) < 0) {
        AUTO_FREE char *cause = xstrdup(err->message);
        return error_set(err, ERROR_INVALID, "%.900s; choose one that both have with --metric",
                         cause);
    }
    json_object *before = field(field(base->settings_json, "metrics"), metric);
    json_object *after = field(field(new->settings_json, "metrics"), metric);
    if (metrics_agree(before, after))
        return 0;
    return error_set(err, ERROR_INVALID,
                     "campaigns %" PRId64 " and %" PRId64 " give '%.200s' different units or "
                     "directions; choose another metric",
                     base->id, new->id, metric);
}

static int compare_with(struct request *request, const char *name, struct party *new,
                        double threshold, struct error *err)
{
    const char *metric = new->readings->metric;
    int64_t id = 0;
    AUTO_CAMPAIGN struct campaign campaign = {0};
    if (campaign_named(request->store, name, &id, err) < 0)
        return -1;
    if (!store_campaign(request->store, id, &campaign))
        return error_set(err, ERROR_NOT_FOUND, "there is no campaign %" PRId64, id);
    if (check_metric(&campaign, &request->campaign, metric, err) < 0)
        return -1;
    AUTO_READINGS struct readings readings = readings_load(request->store, &campaign, metric);
    __attribute__((cleanup(party_clear))) struct party base = {
        &readings, request_parameter(request, "base_configuration"), NULL};
    AUTO_PAIRS struct pairs pairs = {0};
    if (pair_up(request->store, &base, new, &pairs, err) < 0)
        return -1;
    return reply_json(request, MHD_HTTP_OK,
                      verdicts_reply(request->store, &readings, new->readings, &pairs, threshold));
}

static int compare_as_planned(struct request *request, struct party *new, double threshold,
                              struct error *err)
{
    if (choose(request->store, new, err) < 0)
        return -1;
    AUTO_PAIRS struct pairs pairs = pairs_planned(new->readings, new->chosen);
    if (!pairs.count)
        return error_set(err, ERROR_INVALID,
                         "%s of campaign %" PRId64 " has a reference to be compared with; name a "
                         "base too, as in compare %.200s@previous %" PRId64
                         ", or submit with goal: compare",
                         new->selector ? "no such configuration" : "no configuration",
                         request->campaign.id, request->campaign.experiment, request->campaign.id);
    return reply_json(
        request, MHD_HTTP_OK,
        verdicts_reply(request->store, new->readings, new->readings, &pairs, threshold));
}

int get_comparison(struct request *request, struct error *err)
{
    const char *metric = request_parameter(request, "metric");
    const char *base = request_parameter(request, "base");
    double threshold = verdicts_threshold(&request->campaign);
    if (metric_named(&request->campaign, &metric, err) < 0 ||
        request_fraction(request, "threshold", &threshold, err) < 0)
        return -1;
    AUTO_READINGS struct readings readings =
        readings_load(request->store, &request->campaign, metric);
    __attribute__((cleanup(party_clear))) struct party new = {
        &readings, request_parameter(request, "configuration"), NULL};
    return base ? compare_with(request, base, &new, threshold, err)
                : compare_as_planned(request, &new, threshold, err);
}
