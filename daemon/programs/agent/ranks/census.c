#include "agent/ranks/census.h"

#include "agent/ranks/cpus.h"
#include "agent/ranks/gpus.h"
#include "agent/shells/programs.h"
#include "campaign/files.h"

#include <dirent.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Room for thousands of ranks a node. */
enum { MOST_NEW_BYTES = 1024 * 1024 };

static void add_usage(struct census *census, struct usage usage)
{
    census->ranks++;
    census->usage.cpu_time += usage.cpu_time;
    census->usage.max_rss = fmax(census->usage.max_rss, usage.max_rss);
    census->usage.context_switches += usage.context_switches;
    census->usage.page_faults += usage.page_faults;
    census->longest_cpu_time = fmax(census->longest_cpu_time, usage.cpu_time);
}

static void add_rank(struct census *census, json_object *entry, const char *mask)
{
    add_usage(census, (struct usage){.cpu_time = field_number(entry, "cpu_time"),
                                     .max_rss = field_number(entry, "max_rss"),
                                     .context_switches = field_number(entry, "context_switches"),
                                     .page_faults = field_number(entry, "page_faults")});
    census->longest_time = fmax(census->longest_time, field_number(entry, "time"));
    /* A launcher that numbers no ranks makes each of them rank 0. */
    int64_t place = field_int(entry, "rank", 0);
    while (place >= 0 && place < MOST_MASKS_KEPT && census->masks[place])
        place++;
    if (place < 0 || place >= MOST_MASKS_KEPT)
        return;
    census->masks[place] = xstrdup(mask);
    census->gpus[place] = xstrdup(field_text(entry, "gpus"));
}

static void add_gpus(struct census *census, json_object *entry, const char *node,
                     struct strings *taken)
{
    if (census->sharing)
        return;
    AUTO_FREE char *shared =
        gpus_take(taken, field_text(entry, "gpu_scope"), field_text(entry, "gpus"));
    if (shared)
        census->sharing = xformat("on %s, several ranks saw GPU %s", node, shared);
}

static void add_node(struct census *census, const char *node, const struct strings *masks,
                     int threads)
{
    strings_add(&census->nodes, node);
    int ranks = 0;
    const char *mask =
        threads && !census->crowding ? cpus_overloaded(masks, threads, &ranks) : NULL;
    if (!mask)
        return;
    int cpus = cpus_count(mask);
    census->crowding =
        xformat("on %s, %d threads of %d rank%s had to share %d CPU%s (%s)", node, ranks * threads,
                ranks, ranks == 1 ? "" : "s", cpus, cpus == 1 ? "" : "s", mask);
}

/* A crash has a higher status than the failures that it causes, and being cut may excuse one. Of
 * two records of one failure, that from the pipe says more. */
static int64_t gravity(json_object *failure)
{
    int64_t status = field_int(failure, "status", 0);
    bool may_be_excused = field_bool(failure, "cut") && status <= SIGNAL_BASE;
    return status * (may_be_excused ? 2 : 4) + field_bool(failure, "in_pipe");
}

/* `node` has to outlive the census. */
static void add_event(struct census *census, json_object *entry, const char *node)
{
    const char *event = field_text(entry, "event");
    if (string_equals(event, "started")) {
        roll_add_start(&census->roll, entry, node);
    } else if (string_equals(event, "ended")) {
        roll_add_end(&census->roll, entry, node);
        census->untimed |= field_bool(entry, "untimed");
    } else if (string_equals(event, "launch")) {
        census->own_launches++;
        census->has_unwrapped |= !field_bool(entry, "wrapped");
    } else if (string_equals(event, "failure") &&
               gravity(entry) > gravity(census->hidden_failure)) {
        json_object_put(census->hidden_failure);
        census->hidden_failure = json_object_get(entry);
        put_text(entry, "node", node);
    }
}

static int64_t *offset_of(struct census_reader *reader, const char *node)
{
    int index = string_index(node, (const char *const *)reader->nodes.items, reader->nodes.count);
    if (index >= 0)
        return &reader->offsets[index];
    reader->offsets = xgrow(reader->offsets, reader->nodes.count, sizeof *reader->offsets);
    strings_add(&reader->nodes, node);
    return &reader->offsets[reader->nodes.count - 1];
}

static void read_node(struct census_reader *reader, const char *node, int run, int threads,
                      struct census *census)
{
    int64_t *offset = offset_of(reader, node);
    AUTO_FREE char *path = path_join(reader->directory, node);
    AUTO_TEXT struct text news = {0};
    AUTO_STRINGS struct strings masks = {0};
    AUTO_STRINGS struct strings gpus = {0};
    struct error err;
    file_read(path, *offset, MOST_NEW_BYTES, &news, &err);
    const char *line = text_string(&news);
    const char *last = line + news.length;
    for (const char *end; (end = memchr(line, '\n', (size_t)(last - line))); line = end + 1) {
        *offset += end + 1 - line;
        AUTO_JSON json_object *entry = json_parse(line, (size_t)(end - line), &err);
        if (field_int(entry, "run", -1) != run)
            continue;
        add_event(census, entry, reader->nodes.items[offset - reader->offsets]);
        const char *mask = field_text(entry, "cpus");
        if (!mask)
            continue;
        add_rank(census, entry, mask);
        add_gpus(census, entry, node, &gpus);
        strings_add(&masks, mask);
    }
    if (masks.count)
        add_node(census, node, &masks, threads);
}

void census_take(struct census_reader *reader, int run, int threads, struct census *census)
{
    struct dirent **entries = NULL;
    int count = scandir(reader->directory, &entries, NULL, versionsort);
    for (int i = 0; i < count; i++) {
        if (entries[i]->d_name[0] != '.')
            read_node(reader, entries[i]->d_name, run, threads, census);
        free(entries[i]);
    }
    free(entries);
    /* Ranks that ran one after the other shared nothing. */
    if (census->own_launches > 1) {
        free(census->sharing);
        free(census->crowding);
        census->sharing = census->crowding = NULL;
    }
}

bool census_has_news(struct census_reader *reader, const char *node)
{
    AUTO_FREE char *path = path_join(reader->directory, node);
    struct stat status;
    return stat(path, &status) == 0 && status.st_size > *offset_of(reader, node);
}

void census_of_one(const char *node, const char *mask, struct usage usage, int threads,
                   struct census *census)
{
    add_usage(census, usage);
    census->masks[0] = xstrdup(mask);
    add_node(census, node, &(struct strings){.items = census->masks, .count = 1}, threads);
}

void census_free(struct census *census)
{
    roll_free(&census->roll);
    json_object_put(census->hidden_failure);
    strings_free(&census->nodes);
    for (size_t i = 0; i < MOST_MASKS_KEPT; i++) {
        free(census->masks[i]);
        free(census->gpus[i]);
    }
    free(census->sharing);
    free(census->crowding);
    *census = (struct census){0};
}

void census_reader_free(struct census_reader *reader)
{
    free(reader->directory);
    strings_free(&reader->nodes);
    free(reader->offsets);
    json_object_put(reader->stand_ins);
}
