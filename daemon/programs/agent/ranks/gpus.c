#include "agent/ranks/gpus.h"

#include "campaign/units.h"

#include <glob.h>
#include <string.h>
#include <unistd.h>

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
