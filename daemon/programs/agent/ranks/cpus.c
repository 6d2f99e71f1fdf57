#include "agent/ranks/cpus.h"

#include <sched.h>
#include <stdlib.h>

/* The most that Linux can be built for; cpu_set_t alone holds an eighth of it. */
enum { MOST_CPUS = 8192 };

struct cpus {
    cpu_set_t sets[MOST_CPUS / CPU_SETSIZE];
};

static bool has(const struct cpus *cpus, size_t cpu)
{
    return CPU_ISSET_S(cpu, sizeof cpus->sets, cpus->sets);
}

char *cpus_allowed(void)
{
    struct cpus cpus = {0};
    sched_getaffinity(0, sizeof cpus.sets, cpus.sets);
    struct text mask = {0};
    for (size_t cpu = 0; cpu < MOST_CPUS; cpu++) {
        if (!has(&cpus, cpu))
            continue;
        text_printf(&mask, "%s%zu", mask.length ? "," : "", cpu);
        size_t first = cpu;
        while (has(&cpus, cpu + 1))
            cpu++;
        if (cpu > first)
            text_printf(&mask, "-%zu", cpu);
    }
    return text_take(&mask);
}

static struct cpus parse(const char *mask)
{
    struct cpus cpus = {0};
    for (char *at = (char *)mask; *at; at += *at != '\0') {
        size_t first = strtoul(at, &at, 10);
        size_t last = *at == '-' ? strtoul(at + 1, &at, 10) : first;
        for (size_t cpu = first; cpu <= last && cpu < MOST_CPUS; cpu++)
            CPU_SET_S(cpu, sizeof cpus.sets, cpus.sets);
    }
    return cpus;
}

int cpus_count(const char *mask)
{
    struct cpus cpus = parse(mask);
    return CPU_COUNT_S(sizeof cpus.sets, cpus.sets);
}

static bool is_within(struct cpus inner, const struct cpus *outer)
{
    CPU_OR_S(sizeof inner.sets, inner.sets, inner.sets, outer->sets);
    return CPU_EQUAL_S(sizeof inner.sets, inner.sets, outer->sets);
}

const char *cpus_overloaded(const struct strings *masks, int threads, int *ranks)
{
    for (size_t i = 0; i < masks->count; i++) {
        if (i > 0 && string_equals(masks->items[i], masks->items[i - 1]))
            continue;
        struct cpus outer = parse(masks->items[i]);
        *ranks = 0;
        for (size_t j = 0; j < masks->count; j++)
            *ranks += is_within(parse(masks->items[j]), &outer);
        int count = CPU_COUNT_S(sizeof outer.sets, outer.sets);
        if (count > 0 && *ranks * threads > count)
            return masks->items[i];
    }
    return NULL;
}
