#include "core/syntax/launcher_line.h"

#include "campaign/files.h"
#include "core/syntax/tokens.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum meaning {
    MEANS_OTHER,
    MEANS_NODES,
    MEANS_RANKS,
    MEANS_RANKS_PER_NODE,
    MEANS_ONE_PER_NODE,
    MEANS_THREADS,
    MEANS_HOSTFILE,
    MEANS_MAPPING,
    MEANS_BINDING,
    MEANS_VARIABLE,
    MEANS_EXPORT,
};

struct launcher_option {
    const char *names; /* without dashes */
    size_t values;
    enum meaning meaning;
};

/* Open MPI, MPICH and Intel MPI. No name has two meanings among them, and all take one dash or
 * two. Options that are not listed take no value. */
static const struct launcher_option mpirun_options[] = {
    {"n np c", 1, MEANS_RANKS},
    {"N npernode ppn perhost grr", 1, MEANS_RANKS_PER_NODE},
    {"pernode", 0, MEANS_ONE_PER_NODE},
    {"cpus-per-proc cpus-per-rank", 1, MEANS_THREADS},
    {"f hostfile machinefile machine", 1, MEANS_HOSTFILE},
    {"map-by", 1, MEANS_MAPPING},
    {"bind-to", 1, MEANS_BINDING},
    {"x", 1, MEANS_VARIABLE},
    {"genv env", 2, MEANS_VARIABLE},
    {"mca gmca omca pmixmca gpmixmca prtemca", 2, MEANS_OTHER},
    {"H host default-hostfile add-host add-hostfile npersocket ppr rank-by rf rankfile cpu-set"
     " cpu-list slot-list wd wdir path prefix preload-files am tune app timeout stdin xterm"
     " output output-filename xml-file display runtime-options personality debugger hnp cf"
     " cartofile launch-agent max-restarts max-vm-size ompi-server report-events report-pid"
     " report-uri tmpdir",
     1, MEANS_OTHER},
    {"hosts genvlist envlist genvexcl envexcl configfile launcher launcher-exec bootstrap"
     " bootstrap-exec bootstrap-exec-args rmk topolib binding membind demux iface nameserver"
     " prepend-pattern outfile-pattern errfile-pattern outfile errfile order-nodes localhost"
     " usize gpus-per-proc gwdir gpath gumask umask gtool gtoolfile branch-count pmi-connect"
     " hosts-group",
     1, MEANS_OTHER},
    {0},
};

/* An option whose value is optional takes it only when attached, so it need not be listed. */
static const struct launcher_option srun_options[] = {
    {"N nodes", 1, MEANS_NODES},
    {"n ntasks", 1, MEANS_RANKS},
    {"ntasks-per-node tasks-per-node", 1, MEANS_RANKS_PER_NODE},
    {"c cpus-per-task", 1, MEANS_THREADS},
    {"export", 1, MEANS_EXPORT},
    {"A B C D F G J L M S T W b d e i m o p q r t w x accel-bind account acctg-freq bb bbf"
     " bcast-exclude begin chdir cluster-constraint clusters comment constraint container"
     " core-spec cores-per-socket cpu-bind cpu_bind cpu-freq cpus-per-gpu deadline delay-boot"
     " dependency distribution epilog error exclude extra-node-info gid gpu-bind gpu-freq gpus"
     " gpus-per-node gpus-per-socket gpus-per-task gres gres-flags het-group hint input job-name"
     " jobid licenses mail-type mail-user mcs-label mem mem-bind mem_bind mem-per-cpu mem-per-gpu"
     " mincpus mpi msg-timeout network nodefile nodelist ntasks-per-core ntasks-per-gpu"
     " ntasks-per-socket open-mode output partition power prefer priority profile prolog qos"
     " relative reservation signal slurmd-debug sockets-per-node switches task-epilog task-prolog"
     " thread-spec threads threads-per-core time time-min tmp tres-bind tres-per-task uid wait"
     " wckey",
     1, MEANS_OTHER},
    {0},
};

/* One option as it stands on the line. */
struct option_use {
    enum meaning meaning;
    const char *value, *second;
    size_t words;
};

bool launcher_is_among(const char *word, const char *names)
{
    const char *name = path_basename(word);
    return string_is_listed(name, strcspn(name, "."), names) && !strstr(name, ".sh");
}

static const char *kind_of(const char *word)
{
    return string_equals(path_basename(word), "srun") ? "srun"
           : launcher_is_among(word, MPIRUN_NAMES)    ? "mpirun"
                                                      : NULL;
}

static struct option_use read_option(const struct launcher_option *table, char *const *words)
{
    size_t dashes = strspn(words[0], "-");
    const char *name = words[0] + dashes;
    size_t length = strcspn(name, "=");
    const char *attached = name[length] ? name + length + 1 : NULL;
    if (dashes == 1 && name[1] && (table == srun_options || strchr("0123456789$<{", name[1]))) {
        length = 1;
        attached = name + 1;
    }
    const struct launcher_option *option = table;
    while (option->names && !string_is_listed(name, length, option->names))
        option++;
    struct option_use use = {.value = attached, .words = 1};
    if (!option->names) {
        /* A number is no program, so it must be the value of an option that we do not know. */
        const char *next = words[1];
        use.words += !attached && next && *next && !next[strspn(next, "0123456789")];
        return use;
    }
    if (option->values && !attached) {
        if (!words[1])
            return use;
        use.value = words[use.words++];
    }
    bool assigned = option->meaning == MEANS_VARIABLE && use.value && strchr(use.value, '=');
    if (option->values == 2 && !assigned && words[use.words])
        use.second = words[use.words++];
    use.meaning = option->meaning;
    return use;
}

/* Each take_ function returns false for what has no equal among our keys. */

static bool take(char **slot, const char *value)
{
    if (!value || !*value)
        return false;
    free(*slot);
    *slot = xstrdup(value);
    return true;
}

static const char *unit_among(const char *word, const char *units)
{
    static const char *const all[] = {"none", "hwthread", "core", "numa", "socket", "node"};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (strcasecmp(strcasecmp(word, "package") ? word : "socket", all[i]) == 0)
            return word_is_among(all[i], units) ? all[i] : NULL;
    return NULL;
}

/* UNIT or ppr:COUNT:UNIT, and then modifiers such as :PE=2. */
static bool take_mapping(struct launcher_line *line, const char *value)
{
    AUTO_FREE char *copy = xformat("%s", value);
    char *rest = copy;
    const char *policy = strsep(&rest, ":");
    const char *unit = NULL;
    bool understood = strcasecmp(policy, "slot") == 0;
    if (strcasecmp(policy, "ppr") == 0) {
        const char *count = strsep(&rest, ":");
        const char *per = strsep(&rest, ":");
        understood = per && strcasecmp(per, "node") == 0 && take(&line->ranks_per_node, count);
    } else if (!understood) {
        unit = unit_among(policy, "core numa socket node");
        understood = unit;
    }
    while (rest) {
        const char *modifier = strsep(&rest, ":,");
        understood &= strncasecmp(modifier, "PE=", 3) == 0 && take(&line->threads, modifier + 3);
    }
    if (understood)
        take(&line->map_by, unit);
    return understood;
}

/* ALL,NAME=VALUE,... Without ALL the list also says what the ranks do not get. */
static bool take_export(struct launcher_line *line, const char *value)
{
    AUTO_FREE char *copy = xformat("%s", value);
    char *rest = copy;
    if (strcasecmp(strsep(&rest, ","), "ALL") != 0)
        return false;
    AUTO_STRINGS struct strings variables = {0};
    while (rest) {
        const char *item = strsep(&rest, ",");
        if (!strchr(item, '='))
            return false;
        strings_add(&variables, item);
    }
    strings_add_all(&line->variables, variables.items);
    return true;
}

static bool take_option(struct launcher_line *line, struct option_use use)
{
    if (use.meaning == MEANS_ONE_PER_NODE)
        return take(&line->ranks_per_node, "1");
    if (!use.value)
        return false;
    switch (use.meaning) {
    case MEANS_NODES:
        /* A range, such as 2-4, is no count. */
        return !(isdigit((unsigned char)*use.value) && strchr(use.value, '-')) &&
               take(&line->nodes, use.value);
    case MEANS_RANKS:
        return take(&line->ranks, use.value);
    case MEANS_RANKS_PER_NODE:
        return take(&line->ranks_per_node, use.value);
    case MEANS_THREADS:
        return take(&line->threads, use.value);
    case MEANS_HOSTFILE:
        return take(&line->hostfile, use.value);
    case MEANS_MAPPING:
        return take_mapping(line, use.value);
    case MEANS_BINDING:
        return take(&line->bind_to, unit_among(use.value, "none hwthread core numa socket"));
    case MEANS_VARIABLE:
        if (!use.second && !strchr(use.value, '='))
            return false;
        strings_add_owned(&line->variables, use.second ? xformat("%s=%s", use.value, use.second)
                                                       : xstrdup(use.value));
        return true;
    case MEANS_EXPORT:
        return take_export(line, use.value);
    default:
        return false;
    }
}

bool launcher_line_read(char *const *words, struct launcher_line *line)
{
    *line = (struct launcher_line){0};
    size_t at = 0;
    while (words && words[at] && !kind_of(words[at]))
        at++;
    if (!words || !words[at])
        return false;
    for (size_t i = 0; i < at; i++)
        strings_add(&line->before, words[i]);
    line->kind = kind_of(words[at++]);

    const struct launcher_option *table =
        string_equals(line->kind, "srun") ? srun_options : mpirun_options;
    while (words[at] && words[at][0] == '-' && words[at][strspn(words[at], "-")]) {
        struct option_use use = read_option(table, words + at);
        if (!take_option(line, use))
            for (size_t i = 0; i < use.words; i++)
                strings_add(&line->args, words[at + i]);
        at += use.words;
    }
    line->program = at + string_equals(words[at], "--");
    return true;
}

void launcher_line_free(struct launcher_line *line)
{
    char *texts[] = {line->nodes,    line->ranks,  line->ranks_per_node, line->threads,
                     line->hostfile, line->map_by, line->bind_to};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);
    strings_free(&line->before);
    strings_free(&line->variables);
    strings_free(&line->args);
    *line = (struct launcher_line){0};
}
