#include "agent/job/machine.h"

#include "agent/ranks/cpus.h"

#include "campaign/files.h"
#include "campaign/process.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

/* The first CPU's entry is enough, and the kernel is slow to write the others. */
enum { CPU_ENTRY_BYTES = 4096, SCONTROL_DEADLINE = 10 };

static char *cpu_model(void)
{
    AUTO_TEXT struct text entry = {0};
    struct error err;
    text_append_char(&entry, '\n');
    file_read("/proc/cpuinfo", 0, CPU_ENTRY_BYTES, &entry, &err);
    /* x86, POWER, RISC-V, and Arm, which gives only a part number. */
    static const char *const labels[] = {"\nmodel name", "\ncpu\t", "\nuarch", "\nCPU part"};
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        const char *line = strstr(text_string(&entry), labels[i]);
        const char *value = line ? strstr(line, ": ") : NULL;
        if (value)
            return xstrndup(value + 2, strcspn(value + 2, "\n"));
    }
    return NULL;
}

static char *governor(void)
{
    AUTO_FREE char *path =
        xformat("/sys/devices/system/cpu/cpu%d/cpufreq/scaling_governor", sched_getcpu());
    AUTO_TEXT struct text name = {0};
    struct error err;
    if (file_read(path, 0, CPU_ENTRY_BYTES, &name, &err) < 0)
        return NULL;
    return xstrndup(text_string(&name), strcspn(text_string(&name), "\n"));
}

/* scontrol expands a list such as n[1-4] by itself, without asking the controller. */
static void add_nodes(const char *node_list, json_object *nodes)
{
    AUTO_FREE char *scontrol = program_find("scontrol", getenv("PATH"), "/");
    struct process_request request = {
        .argv = (char *[]){scontrol, "show", "hostnames", (char *)node_list, NULL},
        .deadline = SCONTROL_DEADLINE};
    AUTO_RESULT struct process_result result = {0};
    struct error err;
    if (strpbrk(node_list, "[,") && scontrol && process_run(&request, &result, &err) == 0 &&
        process_succeeded(&result))
        for (char *rest = result.output.data; rest && *rest;)
            list_add(nodes, json_object_new_string(strsep(&rest, "\n")));
    if (!list_length(nodes))
        list_add(nodes, json_object_new_string(node_list));
}

void machine_describe(const char *node, const char *node_list, json_object *event)
{
    AUTO_FREE char *model = cpu_model();
    AUTO_FREE char *policy = governor();
    struct utsname system;
    put_text(event, "host", node);
    add_nodes(node_list ? node_list : node, put(event, "nodes", json_object_new_array()));
    put_text(event, "cpu_model", model);
    put_text(event, "kernel", uname(&system) == 0 ? system.release : NULL);
    put_text(event, "governor", policy);
}

static int threads_per_core(void)
{
    AUTO_TEXT struct text siblings = {0};
    struct error ignored;
    file_read("/sys/devices/system/cpu/cpu0/topology/thread_siblings_list", 0, 256, &siblings,
              &ignored);
    int count = cpus_count(text_string(&siblings));
    return count > 1 ? count : 1;
}

double machine_allocated_cores(void)
{
    /* As in "16(x2),8". */
    double cpus = 0;
    for (char *at = getenv("SLURM_JOB_CPUS_PER_NODE"); at; at = strchr(at, ',')) {
        double each = (double)strtol(at + (*at == ','), &at, 10);
        cpus += each * (string_starts(at, "(x") ? (double)strtol(at + 2, &at, 10) : 1);
    }
    return cpus / threads_per_core();
}
