#include "agent/ranks/placement.h"

#include "campaign/units.h"

#include <glob.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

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

/* ---- GPUs ---- */

#define CUDA "CUDA_VISIBLE_DEVICES"
#define ROCR "ROCR_VISIBLE_DEVICES"
#define HIP "HIP_VISIBLE_DEVICES"
#define OPENCL "GPU_DEVICE_ORDINAL"

const char *const gpus_variables[] = {CUDA, ROCR, HIP, "ZE_AFFINITY_MASK", OPENCL, NULL};

static struct strings split(const char *list)
{
    struct strings devices = {0};
    FOR_EACH_PART (device, list, ", ")
        if (*device)
            strings_add(&devices, device);
    return devices;
}

static void set_numbers(struct strings *environment, const char *name, size_t first, size_t count)
{
    AUTO_TEXT struct text list = {0};
    for (size_t i = 0; i < count; i++)
        text_printf(&list, "%s%zu", i ? "," : "", first + i);
    environment_set(environment, name, text_string(&list));
}

static void narrow(struct strings *environment, const char *name, size_t first, size_t count)
{
    AUTO_STRINGS struct strings devices = split(environment_get(environment->items, name));
    if (devices.count <= count)
        return;
    AUTO_TEXT struct text list = {0};
    for (size_t i = 0; i < count; i++)
        text_printf(&list, "%s%s", i ? "," : "", devices.items[(first + i) % devices.count]);
    environment_set(environment, name, text_string(&list));
}

/* HIP's numbers count within ROCr's list, unless they are just a copy of it. */
static void fold_hip_into_rocr(struct strings *environment)
{
    const char *lower = environment_get(environment->items, ROCR);
    const char *upper = environment_get(environment->items, HIP);
    AUTO_STRINGS struct strings devices = split(lower);
    AUTO_STRINGS struct strings places = split(upper);
    AUTO_TEXT struct text list = {0};
    for (size_t i = 0; i < places.count; i++) {
        int64_t place = 0;
        if (!parse_integer(places.items[i], &place) || (size_t)place >= devices.count)
            return;
        text_printf(&list, "%s%s", i ? "," : "", devices.items[place]);
    }
    if (places.count && !string_equals(lower, upper))
        environment_set(environment, ROCR, text_string(&list));
}

/* The filters above ROCr's must let all of its devices through. A scheduler may set CUDA's beside
 * it on any hardware; that has to stay for NVIDIA's sake, and HIP ignores it once it has its own.
 */
static void open_upper_filters(struct strings *environment)
{
    AUTO_STRINGS struct strings devices = split(environment_get(environment->items, ROCR));
    if (!devices.count)
        return;
    if (environment_get(environment->items, HIP) || environment_get(environment->items, CUDA))
        set_numbers(environment, HIP, 0, devices.count);
    if (environment_get(environment->items, OPENCL))
        set_numbers(environment, OPENCL, 0, devices.count);
}

void gpus_assign(struct strings *environment, int per_rank, int local_rank)
{
    size_t count = (size_t)per_rank;
    size_t first = (size_t)local_rank * count;
    if (!gpus_visible(environment->items)) {
        set_numbers(environment, CUDA, first, count);
        return;
    }
    fold_hip_into_rocr(environment);
    for (const char *const *name = gpus_variables; *name; name++)
        narrow(environment, *name, first, count);
    open_upper_filters(environment);
}

const char *gpus_visible(char *const *environment)
{
    const char *devices = NULL;
    for (const char *const *name = gpus_variables; *name && !devices; name++)
        devices = environment_get(environment, *name);
    return devices;
}

char *gpus_scope(void)
{
    struct text scope = {0};
    glob_t files = {0};
    glob("/dev/{nvidia[0-9]*,dri/renderD*}", GLOB_BRACE, NULL, &files);
    /* Opening one could take seconds, as it may wake the device. */
    for (size_t i = 0; i < files.gl_pathc; i++)
        text_append_char(&scope, access(files.gl_pathv[i], R_OK) == 0 ? '1' : '0');
    globfree(&files);
    return text_take(&scope);
}

char *gpus_take(struct strings *taken, const char *scope, const char *devices)
{
    AUTO_STRINGS struct strings list = split(devices);
    for (size_t i = 0; i < list.count; i++) {
        AUTO_FREE char *key = xformat("%s/%s", scope ? scope : "", list.items[i]);
        if (strings_contain(taken, key))
            return xstrdup(list.items[i]);
        strings_add(taken, key);
    }
    return NULL;
}
