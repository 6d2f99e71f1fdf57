#include "loop/members.h"

#include "core/definition/metric.h"
#include "core/syntax/unit.h"

#include <math.h>
#include <stdlib.h>

struct metric_place {
    size_t index; /* among the settings' metrics */
    /* Of a family: */
    size_t members;
    size_t end; /* the index after its last member */
};

/* A new member, which goes in front of the metric that has this index. */
struct newcomer {
    struct metric_traits traits;
    size_t before, turn;
};
LIST_OF(newcomers, struct newcomer);

void members_clear(struct members *members)
{
    table_free(&members->places);
}

static void find_places(struct members *members)
{
    struct metric_traits_list all = members->campaign->settings.metrics;
    for (size_t i = 0; i < all.count; i++)
        *TABLE_PUT(&members->places, all.items[i].name) = (struct metric_place){i, .end = i + 1};
    for (size_t i = 0; i < all.count; i++) {
        struct metric_place *family = TABLE_GET(members->places, all.items[i].family);
        if (family) {
            family->members++;
            family->end = i + 1;
        }
    }
}

/* The family that this name would be a member of, or NULL. */
static struct metric_place *family_for(const struct members *members, const char *name)
{
    for (const char *dot = strchr(name, '.'); dot; dot = strchr(dot + 1, '.')) {
        AUTO_FREE char *prefix = xstrndup(name, (size_t)(dot - name));
        struct metric_place *place = TABLE_GET(members->places, prefix);
        if (place && members->campaign->settings.metrics.items[place->index].is_family)
            return place;
    }
    return NULL;
}

static int by_place(const void *left, const void *right)
{
    const struct newcomer *a = left;
    const struct newcomer *b = right;
    if (a->before != b->before)
        return a->before < b->before ? -1 : 1;
    return (a->turn > b->turn) - (a->turn < b->turn);
}

/* Each goes in front of the next known member that the run printed. So a row that only larger
 * scales have stands where the program has it, whichever run comes first. */
static void place_newcomers(const struct members *members, struct newcomers newcomers,
                            struct named_number_list values)
{
    const struct metric_traits *all = members->campaign->settings.metrics.items;
    const struct metric_traits *next = NULL;
    for (size_t turn = values.count, left = newcomers.count; left > 0 && turn-- > 0;) {
        struct newcomer *newcomer = &newcomers.items[left - 1];
        const struct metric_place *known = TABLE_GET(members->places, values.items[turn].name);
        next = known ? &all[known->index] : next;
        if (newcomer->turn != turn)
            continue;
        if (next && string_equals(next->family, newcomer->traits.family))
            newcomer->before = (size_t)(next - all);
        left--;
    }
    qsort(newcomers.items, newcomers.count, sizeof *newcomers.items, by_place);
}

static void insert_newcomers(struct members *members, struct newcomers newcomers)
{
    struct metric_traits_list *all = &members->campaign->settings.metrics;
    size_t old = all->count;
    for (size_t i = 0; i < newcomers.count; i++)
        APPEND(&members->campaign->arena, all);
    for (size_t left = newcomers.count; left > 0; left--) {
        const struct newcomer *newcomer = &newcomers.items[left - 1];
        for (; old > newcomer->before; old--)
            all->items[old + left - 1] = all->items[old - 1];
        all->items[old + left - 1] = newcomer->traits;
    }
    members->has_changed = true;
    find_places(members);
}

static struct metric_traits new_member(struct campaign *campaign, const struct metric_place *family,
                                       const char *name)
{
    return member_traits(&campaign->settings.metrics.items[family->index],
                         arena_text(&campaign->arena, name));
}

void members_admit(struct members *members, struct named_number_list *values)
{
    struct campaign *campaign = members->campaign;
    if (!TABLE_COUNT(members->places))
        find_places(members);
    AUTO_ARENA struct arena arena = {0};
    struct newcomers newcomers = {0};
    size_t kept = 0;
    FOR_EACH (value, *values) {
        struct metric_place *family =
            TABLE_GET(members->places, value->name) ? NULL : family_for(members, value->name);
        if (family && family->members >= MOST_MEMBERS) {
            if (!members->refused.name)
                members->refused = new_member(campaign, family, value->name);
            continue;
        }
        if (family) {
            family->members++;
            *APPEND(&arena, &newcomers) =
                (struct newcomer){new_member(campaign, family, value->name), family->end, kept};
        }
        values->items[kept++] = *value;
    }
    values->count = kept;
    if (!newcomers.count)
        return;
    place_newcomers(members, newcomers, *values);
    insert_newcomers(members, newcomers);
}

/* The first that the runs have shown, of those that `unit` converts to; or NULL. */
static const char *shown_kindred(const struct metric_traits *metric, const char *unit)
{
    FOR_EACH (shown, metric->shown_units)
        if (!isnan(unit_factor(unit, *shown)))
            return *shown;
    return NULL;
}

static void learn_unit(struct members *members, const struct metric_place *place, const char *unit)
{
    struct arena *arena = &members->campaign->arena;
    struct metric_traits *all = members->campaign->settings.metrics.items;
    struct metric_traits *known = &all[place->index];
    struct texts *shown = &known->shown_units;
    if ((known->unit && !known->unit_learnt) || string_index(unit, shown->items, shown->count) >= 0)
        return;
    *APPEND(arena, shown) = arena_text(arena, unit);
    const char *learnt = shown->count == 1 && *unit ? *shown->items : NULL;
    for (size_t i = place->index; i < place->end; i++) {
        if (i > place->index && !string_equals(all[i].family, known->name))
            continue;
        all[i].unit = learnt;
        all[i].unit_implied = learnt != NULL;
        all[i].unit_learnt = true;
    }
    members->has_changed = true;
}

static void rescale(struct named_number_list numbers, const char *name, double factor)
{
    struct named_number *number = FIND(numbers, name);
    if (number)
        number->value = unit_rescale(number->value, factor);
}

void members_learn_units(struct members *members, struct run *run, struct arena *arena)
{
    if (!TABLE_COUNT(members->places))
        find_places(members);
    FOR_EACH (unit, run->units) {
        const struct metric_place *place = TABLE_GET(members->places, unit->name);
        if (!place)
            continue;
        const struct metric_traits *known =
            &members->campaign->settings.metrics.items[place->index];
        const char *kindred = known->is_family ? NULL : shown_kindred(known, unit->value);
        if (!kindred && run->outcome == RUN_OK)
            learn_unit(members, place, unit->value);
        double factor = kindred ? unit_factor(unit->value, kindred) : 1;
        bool converts = factor != 1;
        /* The unit of what release 1.0.0 read in this campaign is not known. */
        if (converts ||
            (members->campaign->settings.result_files < 0 && unit_scale(unit->value) != 1))
            *APPEND(arena, &run->converted) = unit->name;
        if (!converts)
            continue;
        rescale(run->metrics, unit->name, factor);
        rescale(run->ticks, unit->name, factor);
        unit->value = kindred;
    }
}

void members_save(const struct members *members, struct store *store)
{
    const struct campaign *campaign = members->campaign;
    if (members->has_changed)
        store_save_settings(store, campaign);
    if (!members->refused.name)
        return;
    AUTO_ARENA struct arena arena = {0};
    struct warning_list warnings = store_warnings(store, &arena, campaign->id, WHOLE_CAMPAIGN);
    if (FIND(warnings, "too-many-members"))
        return;
    store_add_warning(store, campaign->id, WHOLE_CAMPAIGN, "too-many-members",
                      arena_format(&arena,
                                   "the runs give the family '%s' more than the limit of %d "
                                   "members, so '%.200s' and later ones are left out; if the names "
                                   "differ from run to run, capture only the part that stays, with "
                                   "campaignctl reread %lld",
                                   members->refused.family, MOST_MEMBERS, members->refused.name,
                                   (long long)campaign->id));
}
