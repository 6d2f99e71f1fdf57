#include "core/profile/recording.h"

#include "campaign/files.h"
#include "stats/summary.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

size_t tally_add(struct tally *tally, const char *key, double amount)
{
    struct named_number_list *sums = &tally->sums;
    assert(TABLE_COUNT(tally->positions) == sums->count);
    long long *position = TABLE_PUT(&tally->positions, key);
    if (TABLE_COUNT(tally->positions) > sums->count) {
        sums->items = xgrow(sums->items, sums->count, sizeof *sums->items);
        sums->items[sums->count].name = TABLE_KEY(position);
        *position = (long long)sums->count++;
    }
    sums->items[*position].value += amount;
    return (size_t)*position;
}

double *tally_sum(struct tally *tally, const char *key)
{
    size_t position = tally_add(tally, key, 0);
    return &tally->sums.items[position].value;
}

size_t *tally_order(const struct tally *tally)
{
    AUTO_FREE double *negated = xcalloc(tally->sums.count, sizeof *negated);
    for (size_t i = 0; i < tally->sums.count; i++)
        negated[i] = -tally->sums.items[i].value;
    return order_positions(negated, tally->sums.count);
}

void tally_free(struct tally *tally)
{
    table_free(&tally->positions);
    free(tally->sums.items);
}

void recording_free(struct recording *recording)
{
    tally_free(&recording->counters);
    tally_free(&recording->summary);
    tally_free(&recording->frames);
    tally_free(&recording->stacks);
}

static void append_name(struct text *key, const char *name)
{
    size_t start = key->length;
    text_append_utf8(key, name, strnlen(name, LONGEST_FRAME_NAME));
    for (size_t i = start; i < key->length; i++)
        if ((unsigned char)key->data[i] < ' ')
            key->data[i] = ' ';
}

size_t recording_frame(struct recording *recording, const char *function, const char *module)
{
    const char *file = module && *path_basename(module) ? path_basename(module) : "[unknown]";
    AUTO_FREE char *stand_in = function ? NULL : xformat(*file == '[' ? "%s" : "[%s]", file);
    AUTO_TEXT struct text key = {0};
    append_name(&key, file);
    text_append_char(&key, '\t');
    append_name(&key, function ? function : stand_in);
    return tally_add(&recording->frames, key.data, 0);
}

char *stack_key(const size_t *frames, size_t depth)
{
    struct text key = {0};
    for (size_t i = 0; i < depth && i < DEEPEST_STACK; i++)
        text_printf(&key, i ? " %zu" : "%zu", frames[i]);
    return text_take(&key);
}

size_t stack_parse(const char *key, size_t frame_count, const size_t *renumbered,
                   size_t frames[DEEPEST_STACK])
{
    size_t depth = 0;
    for (char *end = NULL; depth < DEEPEST_STACK; key = end) {
        size_t frame = strtoul(key, &end, 10);
        if (end == key || frame >= frame_count)
            break;
        frames[depth++] = renumbered ? renumbered[frame] : frame;
    }
    return depth;
}

size_t stacks_add(struct tally *stacks, const size_t *frames, size_t depth, double seconds)
{
    AUTO_FREE char *key = stack_key(frames, depth);
    return tally_add(stacks, key, seconds);
}

void recording_add_function(struct recording *recording, const char *function, const char *module,
                            double seconds)
{
    size_t frame = recording_frame(recording, function, module);
    stacks_add(&recording->stacks, &frame, 1, seconds);
}

char *frame_key(const struct code_name *code)
{
    return xformat("%s\t%s", code->module ? code->module : "", code->name);
}

struct code_name frame_parse(struct arena *arena, const char *key)
{
    char *name = arena_text(arena, key);
    const char *module = strsep(&name, "\t");
    return (struct code_name){name ? name : "", .module = module};
}

double profile_round(double seconds)
{
    return round(seconds * 1e6) / 1e6;
}

/* ---- Function names as their source has them ---- */

/* Fortran's names reach the linker in lower case, so capitals in them are the compiler's. */
#define FORTRAN_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_"

static char *in_module(const char *module, const char *mark, size_t mark_length, size_t cut)
{
    const char *name = mark + mark_length;
    return xformat("%.*s::%.*s", (int)(mark - module), module, (int)(strlen(name) - cut), name);
}

static char *demangle_fortran(const char *name)
{
    size_t length = strlen(name);
    const char *mark = NULL;
    if (string_starts(name, "__") && (mark = strstr(name + 2, "_MOD_")))
        return in_module(name + 2, mark, strlen("_MOD_"), 0); /* GNU */
    if (string_starts(name, "_QM") && *(mark = name + 3 + strspn(name + 3, FORTRAN_LETTERS)) == 'P')
        return in_module(name + 3, mark, 1, 0); /* Flang */
    if (string_starts(name, "_QP"))
        return xstrdup(name + 3);
    if (string_equals(name, "MAIN__") || string_equals(name, "_QQmain"))
        return xstrdup("MAIN");
    if (length < 2 || name[0] == '_' || name[length - 1] != '_' ||
        strspn(name, FORTRAN_LETTERS) != length)
        return xstrdup(name);
    if ((mark = strstr(name, "_mp_")) && mark[4])
        return in_module(name, mark, strlen("_mp_"), 1); /* Intel */
    return xstrndup(name, length - 1);
}

char *symbol_demangle(const char *symbol)
{
    if (strstr(symbol, "::"))
        return xstrdup(symbol);
    /* Clones and outlined regions keep their suffix, as in "._omp_fn.0". */
    size_t length = strcspn(symbol, ".@");
    AUTO_FREE char *stem = xstrndup(symbol, length);
    AUTO_FREE char *name = demangle_fortran(stem);
    bool versioned = symbol[length] == '@' && !string_equals(symbol + length, "@plt");
    return xformat("%s%s", name, versioned ? "" : symbol + length);
}
