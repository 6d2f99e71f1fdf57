#include "formats/oneview/keys.h"

#include "campaign/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static const struct oneview_key keys[] = {
    {"executable", .old_name = "binary"},
    {.name = "run_command"},
    {.name = "mpi_command"},
    {"pinning_command", .old_name = "pinnig_command"},
    {"number_processes", .old_entry_name = "nb_processes"},
    {.name = "number_nodes"},
    {"number_processes_per_node", .old_name = "number_tasks_nodes"},
    {.name = "number_threads_per_process"},
    {"omp_num_threads", .old_entry_name = "nb_threads"},
    {"environment_variables", .is_table = true},
    {"unset_envv", .is_table = true},
    {.name = "run_directory"},
    {.name = "dataset"},
    {.name = "dataset_handler"},
    {"keep_executable_location", .old_name = "keep_binary_location"},
    {.name = "batch_script"},
    {.name = "batch_command"},
    {"script_variables", .is_table = true},
    {"scripts", .is_table = true},
    {"job_submission_threshold", .old_name = "job_submittion_threshold"},
    {.name = "repetitions"},
    {.name = "delay"},
    {.name = "comments"},
    {"name", .role = KEY_OF_VARIANT},

    {"multiruns_params", KEY_OF_CAMPAIGN, .is_table = true, .old_name = "scalability_params"},
    {"base_run_name", .role = KEY_OF_CAMPAIGN},
    {"scalability_reference", .role = KEY_OF_CAMPAIGN},
    {"outliers_count", .role = KEY_OF_CAMPAIGN},
    {"ranges_count", .role = KEY_OF_CAMPAIGN},
    {"experiment_name", .role = KEY_OF_CAMPAIGN},
    {"inputs", KEY_OF_CAMPAIGN, .is_table = true},

    {"profile_start", KEY_OF_PROFILER, .is_table = true},
    {"profile_stop", KEY_OF_PROFILER, .is_table = true},
    {"filter", KEY_OF_PROFILER, .is_table = true, .usual = "{type = \"number\", value = 10}"},
    {"filter_decan", KEY_OF_PROFILER, .is_table = true, .usual = "{type = \"all\"}"},
    {"object_coverage_threshold", KEY_OF_PROFILER, .usual = "0.01"},
    {"thread_filter_threshold", KEY_OF_PROFILER, .usual = "\"1%\""},
    {"external_libraries", KEY_OF_PROFILER, .is_table = true},
    {"external_libraries_mode", KEY_OF_PROFILER, .usual = "\"none\""},
    {"custom_categories", KEY_OF_PROFILER, .is_table = true},
    {"included_areas", KEY_OF_PROFILER, .is_table = true},
    {"excluded_areas", KEY_OF_PROFILER, .is_table = true},
    {"maximal_path_number", KEY_OF_PROFILER, .usual = "4"},
    {"optimizer_loop_count", KEY_OF_PROFILER, .usual = "10"},
    {"summary_loop_count", KEY_OF_PROFILER, .usual = "10"},
    {"source_code_location", .role = KEY_OF_PROFILER},
    {"frequencies", KEY_OF_PROFILER, .is_table = true, .usual = "{0}"},
    {"additional_hwc", KEY_OF_PROFILER, .is_table = true, .old_name = "additionnal_hwc"},
    {"is_sudo_available", KEY_OF_PROFILER, .usual = "false"},
    {"lprof_params", .role = KEY_OF_PROFILER},
    {"lprof_post_process_params", KEY_OF_PROFILER, .is_table = true},
    {"cqa_params", KEY_OF_PROFILER, .is_table = true},
    {"vprof_params", .role = KEY_OF_PROFILER},
    {"decan_params", .role = KEY_OF_PROFILER},
    {"decan_multi_variant", KEY_OF_PROFILER, .usual = "true"},
    {"decan_all_variants", KEY_OF_PROFILER, .usual = "true"},
    {"decan_threshold", KEY_OF_PROFILER, .usual = "500"},
    {"qplot_path", KEY_OF_PROFILER, .old_name = "qplot_script"},
    {"ratelprof_params", .role = KEY_OF_PROFILER},
    {"ratelprof_format_params", .role = KEY_OF_PROFILER},
    {"throughput_core", KEY_OF_PROFILER, .usual = "-1"},
    {"throughput_max_core", KEY_OF_PROFILER, .usual = "0"},

    {"localbinary", .role = KEY_OF_BOOKKEEPING},
    {"basebinary", .role = KEY_OF_BOOKKEEPING},
    {"base_run_index", .role = KEY_OF_BOOKKEEPING},
    {"is_all_external_libraries_in_cc", .role = KEY_OF_BOOKKEEPING},
    {"main_module", .role = KEY_OF_BOOKKEEPING},
    {"bucket_threshold", .role = KEY_OF_BOOKKEEPING},
    {"pinned_core", .role = KEY_OF_BOOKKEEPING},
    {"hwc_reporting_cores", .role = KEY_OF_BOOKKEEPING},
    {"use_emon", .role = KEY_OF_BOOKKEEPING},
};

static bool is_spelling(const char *written, const char *name)
{
    if (!name)
        return false;
    while (*name && (*written == '-' ? '_' : tolower((unsigned char)*written)) == *name) {
        written++;
        name++;
    }
    return !*name && !*written;
}

const struct oneview_key *oneview_key_find(const char *name, bool in_variant)
{
    for (const struct oneview_key *key = keys; key < keys + COUNT_OF(keys); key++) {
        if (key->role == KEY_OF_VARIANT && !in_variant)
            continue;
        if (is_spelling(name, key->name) || is_spelling(name, key->old_name) ||
            (in_variant && is_spelling(name, key->old_entry_name)))
            return key;
    }
    return NULL;
}

bool oneview_key_known(const char *name)
{
    return oneview_key_find(name, false) ||
           strncasecmp(name, VARIABLE_PREFIX, strlen(VARIABLE_PREFIX)) == 0;
}

const char *oneview_key_nearest(const char *name)
{
    AUTO_STRINGS struct strings known = {0};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i].role != KEY_OF_BOOKKEEPING && !string_equals(keys[i].name, name))
            strings_add(&known, keys[i].name);
    const char *nearest = strings_nearest(&known, name);
    return nearest ? oneview_key_find(nearest, true)->name : NULL;
}
