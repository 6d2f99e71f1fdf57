/* race_effects.c - which parameters mattered in a race, by name and in a sentence: see races.h. */
#include "core/results/races.h"

#include "campaign/table.h"
#include "core/syntax/selector.h"
#include "model/notation.h"

#include <math.h>

/* Equal values get one number, and the lack of the parameter 0. */
static const size_t *number_values(struct arena *arena, struct entrant_list entrants,
                                   const char *name)
{
    size_t *values = arena_zeroed(arena, entrants.count, sizeof *values);
    AUTO_TABLE struct counts numbers = {0};
    for (size_t i = 0; i < entrants.count; i++) {
        const char *text = text_named(entrants.items[i].terms, name);
        if (!text)
            continue;
        long long *number = TABLE_PUT(&numbers, text);
        *number = *number ? *number : (long long)TABLE_COUNT(numbers);
        values[i] = (size_t)*number;
    }
    return values;
}

static struct texts names_among(struct arena *arena, struct entrant_list entrants)
{
    struct texts names = {0};
    AUTO_TABLE struct text_set seen = {0};
    FOR_EACH (entrant, entrants)
        FOR_EACH (term, entrant->terms)
            if (set_add(&seen, term->name))
                *APPEND(arena, &names) = term->name;
    return names;
}

static struct parameter_effect name_effect(struct arena *arena, const struct effect *effect,
                                           struct texts names, struct entrant_list entrants)
{
    struct parameter_effect named = {.kind = effect->kind, .ratio = estimate_finite(effect->ratio)};
    FOR_EACH (place, effect->parameters)
        *APPEND(arena, &named.parameters) = names.items[*place];
    if (effect->kind < EFFECT_STEADY)
        return named;
    named.best = arena_keep(
        arena, configuration_name(NULL, named.parameters, entrants.items[effect->best].terms));
    named.worst = arena_keep(
        arena, configuration_name(NULL, named.parameters, entrants.items[effect->worst].terms));
    return named;
}

static bool differ_in(const struct entrant *a, const struct entrant *b,
                      const struct parameter_effect *effect)
{
    FOR_EACH (name, effect->parameters)
        if (!string_equals(text_named(a->terms, *name), text_named(b->terms, *name)))
            return true;
    return false;
}

/* The race has more runs than the effects rest on. If it has shown a lead that no effect accounts
 * for, their first runs were too few. That goes for the runner-up, whom the finding names, and for
 * any entrant that differs from the winner in one thing. */
static void yield_to_race(struct race_result *race, struct entrant_list entrants,
                          const struct entrant *winner)
{
    FOR_EACH (entrant, entrants) {
        if (!entrant->is_behind)
            continue;
        size_t differences = 0;
        bool explained = false;
        FOR_EACH (effect, race->effects) {
            bool differs = differ_in(winner, entrant, effect);
            differences += differs;
            explained |= differs && effect->kind >= EFFECT_STEADY;
        }
        if (explained || (differences > 1 && entrant != winner + 1))
            continue;
        FOR_EACH (effect, race->effects)
            if (effect->kind == EFFECT_UNSEEN && differ_in(winner, entrant, effect))
                effect->kind = EFFECT_UNCLEAR;
    }
}

static void tell_size(struct text *text, double ratio)
{
    if (ratio >= 2)
        text_printf(text, "a factor of %s", rough_factor(ratio).text);
    else
        text_append(text, rough_percent(ratio - 1).text);
}

static void tell_effect(struct text *text, const struct parameter_effect *effect)
{
    if (effect->kind == EFFECT_UNCLEAR)
        text_append(text, "the runs are too few or too coarse to tell how much ");
    FOR_EACH (name, effect->parameters)
        text_printf(text, "%s%s", name > effect->parameters.items ? " and " : "", *name);
    bool several = effect->parameters.count > 1;
    text_append(text, several ? " together" : "");
    if (effect->kind == EFFECT_UNKNOWN) {
        text_append(text, " cannot be told from the others");
    } else if (effect->kind == EFFECT_UNCLEAR) {
        text_append(text, several ? " matter" : " matters");
    } else if (effect->kind == EFFECT_UNSEEN) {
        text_printf(text, " make%s no difference that the runs can show", several ? "" : "s");
        text_append(text, " (at most ");
        tell_size(text, effect->ratio.high);
        text_append(text, " on average)");
    } else {
        text_append(text, effect->kind == EFFECT_MIXED ? " by as much as " : " by ");
        tell_size(text, effect->ratio.value);
        if (effect->kind == EFFECT_MIXED)
            text_append(text, ", depending on the others");
        else
            text_printf(text, " (best at %s)", effect->best);
    }
}

static char *tell_effects(const struct race_result *race, const char *metric)
{
    struct text text = {0};
    text_printf(&text, "What moves %s%s%s: ", metric, race->name ? " for " : "",
                race->name ? race->name : "");
    FOR_EACH (effect, race->effects) {
        text_append(&text, effect > race->effects.items ? "; " : "");
        tell_effect(&text, effect);
    }
    text_append(&text, ".");
    return text_take(&text);
}

void race_explain(struct arena *arena, struct race_result *race, struct entrant_list entrants,
                  const struct entrant *winner, const struct metric_traits *primary)
{
    AUTO_ARENA struct arena scratch = {0};
    struct entrant_list tried = {0};
    struct trial *trials = arena_zeroed(&scratch, entrants.count, sizeof *trials);
    FOR_EACH (entrant, entrants) {
        if (!entrant->has_trial)
            continue;
        /* Effects are ratios. */
        if (!all_positive(entrant->trial.runs, RACE_FIRST_CUT))
            return;
        trials[tried.count] = entrant->trial;
        *APPEND(&scratch, &tried) = *entrant;
    }
    struct texts names = names_among(&scratch, tried);
    if (!names.items || !tried.items)
        return;
    const size_t **values = arena_zeroed(&scratch, names.count, sizeof *values);
    for (size_t i = 0; i < names.count; i++)
        values[i] = number_values(&scratch, tried, names.items[i]);
    struct effect_list effects = effects_find(&scratch, trials, tried.count, values, names.count,
                                              primary->better == BETTER_HIGHER);
    FOR_EACH (effect, effects)
        *APPEND(arena, &race->effects) = name_effect(arena, effect, names, tried);
    yield_to_race(race, entrants, winner);
    if (effects.count)
        race->effects_finding = arena_keep(arena, tell_effects(race, primary->name));
}
