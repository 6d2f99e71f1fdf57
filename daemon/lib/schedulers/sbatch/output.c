#include "schedulers/sbatch/output.h"

#include "schedulers/constraint.h"
#include "schedulers/queue.h"
#include "campaign/text.h"
#include "campaign/units.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ID, STATE, START, REASON, COMMAND, COMMENT, FIELD_COUNT };

json_object *output_jobs(const char *output)
{
    json_object *listing = json_object_new_array();
    AUTO_FREE char *copy = xstrdup(output);
    char *rest = copy;
    for (strsep(&rest, "\036"); rest;) {
        char *line = strsep(&rest, "\036");
        const char *fields[FIELD_COUNT];
        for (int i = 0; i < FIELD_COUNT; i++)
            fields[i] = strsep(&line, "\037");
        if (!line)
            continue;
        int64_t start = 0;
        AUTO_FREE char *key = queue_key(fields[COMMAND], fields[COMMENT]);
        json_object *record = list_add(listing, json_object_new_object());
        put_text(record, "key", key);
        put_text(record, "id", fields[ID]);
        put_text(record, "state", fields[STATE]);
        put_text(record, "reason", string_equals(fields[REASON], "None") ? NULL : fields[REASON]);
        put_number(record, "start", parse_integer(fields[START], &start) ? (double)start : NAN);
    }
    return listing;
}

bool output_job_id(const char *output, char id[JOB_ID_SIZE])
{
    static const char sentence[] = "Submitted batch job "; /* from wrappers that drop --parsable */
    AUTO_FREE char *copy = xstrdup(output);
    id[0] = '\0';
    for (char *rest = copy; rest;) {
        const char *line = strsep(&rest, "\r\n");
        bool worded = string_starts(line, sentence);
        line += worded ? strlen(sentence) : 0;
        size_t digits = strspn(line, "0123456789");
        if (digits && (worded || line[digits] == '\0' || line[digits] == ';'))
            snprintf(id, JOB_ID_SIZE, "%.*s", (int)digits, line);
    }
    return id[0];
}

/* The first is the true one: free text, such as a node's Reason, comes last. NULL for none. */
static char *value_of(const char *line, const char *name)
{
    AUTO_FREE char *label = xformat(" %s=", name);
    const char *found = strstr(line, label);
    if (!found)
        return NULL;
    found += strlen(label);
    return string_starts(found, "(null)") ? NULL : xstrndup(found, strcspn(found, " "));
}

/* 0 for what is missing or UNLIMITED. */
static int64_t number_of(const char *line, const char *name)
{
    AUTO_FREE char *value = value_of(line, name);
    int64_t number = 0;
    return value && parse_integer(value, &number) ? number : 0;
}

static void copy_text(json_object *record, const char *key, const char *line, const char *name)
{
    AUTO_FREE char *value = value_of(line, name);
    put_text(record, key, value);
}

/* From [DAYS-]HH:MM:SS; NAN for UNLIMITED. */
static double seconds_of(const char *time)
{
    const char *dash = time ? strchr(time, '-') : NULL;
    double seconds = 0;
    if (!parse_duration(dash ? dash + 1 : time, &seconds))
        return NAN;
    return seconds + (dash ? strtod(time, NULL) * 24 * 3600 : 0);
}

static void read_partition(json_object *record, const char *line)
{
    AUTO_FREE char *time = value_of(line, "MaxTime");
    put_bool(record, "default", strstr(line, " Default=YES") != NULL);
    copy_text(record, "nodes", line, "Nodes");
    put_number(record, "max_time", seconds_of(time));
    put_int(record, "min_nodes", number_of(line, "MinNodes"));
    put_int(record, "max_cpus_per_node", number_of(line, "MaxCPUsPerNode"));
    if (number_of(line, "MaxNodes"))
        put_int(record, "max_nodes", number_of(line, "MaxNodes"));
}

/* From a state such as IDLE+DRAIN. Older releases mark a silent node with a star. */
static bool is_out_of_service(const char *state)
{
    static const char *const signs[] = {"DRAIN", "FAIL", "FUTURE", "MAINT", "NOT_RESPONDING", "*"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strstr(state, signs[i]))
            return true;
    /* POWERED_DOWN is no fault: a job wakes the node. */
    return string_starts(state, "DOWN");
}

static void read_node(json_object *record, const char *line)
{
    AUTO_FREE char *state = value_of(line, "State");
    put_bool(record, "out_of_service", state && is_out_of_service(state));
    put_bool(record, "reserved", state && strstr(state, "RESERVED"));
    put_int(record, "cpus", number_of(line, "CPUTot"));
    put_int(record, "cores", number_of(line, "Sockets") * number_of(line, "CoresPerSocket"));
    put_int(record, "system_cores", number_of(line, "CoreSpecCount"));
    put_int(record, "memory", number_of(line, "RealMemory"));
    put_int(record, "system_memory", number_of(line, "MemSpecLimit"));
    copy_text(record, "features", line, "AvailableFeatures");
    copy_text(record, "gres", line, "Gres");
}

static void read_reservation(json_object *record, const char *line)
{
    AUTO_FREE char *flags = value_of(line, "Flags");
    copy_text(record, "partition", line, "PartitionName");
    if (!comma_list_has(flags, "FLEX") && !comma_list_has(flags, "ANY_NODES"))
        copy_text(record, "nodes", line, "Nodes");
}

static json_object *read_records(const char *output, const char *opening,
                                 void (*read_record)(json_object *record, const char *line))
{
    json_object *list = json_object_new_array();
    AUTO_FREE char *copy = xstrdup(output);
    for (char *rest = copy; rest;) {
        const char *line = strsep(&rest, "\n");
        if (!string_starts(line, opening))
            continue;
        line += strlen(opening);
        json_object *record = list_add(list, json_object_new_object());
        put(record, "name", json_object_new_string_len(line, (int)strcspn(line, " ")));
        read_record(record, line);
    }
    return list;
}

json_object *output_partitions(const char *output)
{
    return read_records(output, "PartitionName=", read_partition);
}

json_object *output_nodes(const char *output)
{
    return read_records(output, "NodeName=", read_node);
}

json_object *output_reservations(const char *output)
{
    return read_records(output, "ReservationName=", read_reservation);
}
