/* machine.c - what this node tells of itself. */
#include "agent/work/work.h"

#include "agent/ranks/cpus.h"
#include "campaign/files.h"

#include <sched.h>
#include <string.h>
#include <sys/utsname.h>

/* The start of a file of the kernel's, or "". Of /proc/cpuinfo the first CPU's entry is enough, and
 * the kernel is slow to write the others. */
static char *read_start(const char *path)
{
    struct text start = {0};
    struct error ignored;
    file_read(path, 0, 4096, &start, &ignored);
    return text_take(&start);
}

static char *cpu_model(void)
{
    AUTO_FREE char *start = read_start("/proc/cpuinfo");
    AUTO_FREE char *entry = xformat("\n%s", start);
    /* x86, POWER, RISC-V, and Arm, which gives only a part number. */
    static const char *const labels[] = {"\nmodel name", "\ncpu\t", "\nuarch", "\nCPU part"};
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        const char *line = strstr(entry, labels[i]);
        const char *value = line ? strstr(line, ": ") : NULL;
        if (value)
            return xstrndup(value + 2, strcspn(value + 2, "\n"));
    }
    return NULL;
}

void machine_describe(struct start_event *start, struct arena *arena)
{
    AUTO_FREE char *path =
        xformat("/sys/devices/system/cpu/cpu%d/cpufreq/scaling_governor", sched_getcpu());
    char *governor = arena_keep(arena, read_start(path));
    struct utsname system;
    start->cpu_model = arena_keep(arena, cpu_model());
    start->kernel = uname(&system) == 0 ? arena_text(arena, system.release) : NULL;
    start->governor = *governor ? strsep(&governor, "\n") : NULL;
}

int machine_threads_per_core(void)
{
    AUTO_FREE char *siblings =
        read_start("/sys/devices/system/cpu/cpu0/topology/thread_siblings_list");
    int count = cpus_count(siblings);
    return count > 1 ? count : 1;
}
