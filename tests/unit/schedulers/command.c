/* From a request, with its script and options, to sbatch's command line. */
#include "unit.h"

#include "schedulers/slurm/options.h"

#include <string.h>

static void directives_are_read_as_sbatch_reads_them(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"#SBATCH --job-name=a", "a"},
        {"#!/bin/sh\r\n\r\n  # why\r\n#SBATCH\t-J a\r\n", "a"},
        {"#SBATCH -N2 -Ja#b --hold\n", "a"},
        {"#SBATCH --job 'a #b'\n", "a #b"},
        {"#SBATCH -J a\n#SBATCH --job-name=\"b c\"\n", "b c"},
        {"##SBATCH -J a\n #SBATCH -J b\n# SBATCH -J c\n", NULL},
        {"date\n#SBATCH -J a\n", NULL},
        {"#SBATCH -J\n", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_ARENA struct arena arena = {0};
        struct sbatch_options options = options_of_script(cases[i][0], &arena);
        assert_true(string_equals(option_value(options, "job-name"), cases[i][1]));
    }
}

static void the_stronger_word_stands(void **state)
{
    (void)state;
    static const struct {
        const char *request, *present, *absent;
    } cases[] = {
        {"{\"gpus_per_node\":2,\"script\":\"#SBATCH --gres=gpu:a100:4,nvme:9\"}",
         "--gres=nvme:9,gpu:a100:2", NULL},
        {"{\"gpus_per_node\":2,\"script\":\"#SBATCH --gpus-per-node=h100:4\"}", "--gres=gpu:h100:2",
         "--gpus"},
        {"{\"gpus_per_node\":2,\"options\":[\"--gres=nvme:9\"]}", "--gres=nvme:9,gpu:2", NULL},
        {"{\"gpus_per_node\":2,\"options\":[\"-G\",\"8\"]}", "--gpus=8", "--gres"},
        {"{\"script\":\"#SBATCH --gpus-per-node=4\"}", "--gpus-per-node=4", "--gres"},
        {"{\"memory\":0,\"script\":\"#SBATCH --mem-per-cpu 1G -H\"}", "--mem=0M", "1G"},
        {"{\"exclusive\":true,\"options\":[\"-s\"]}", "--oversubscribe", "--exclusive"},
        {"{\"exclusive\":false,\"script\":\"#SBATCH --exclusive=user\"}", "--exclusive=user", NULL},
        {"{\"nodes\":2,\"ranks\":3,\"ranks_per_node\":2,\"script\":\"#SBATCH --tasks-per-node=9\"}",
         "--ntasks=3", "tasks-per-node"},
        {"{\"script\":\"#!/bin/csh\\n#DW jobdw capacity=1GB\\nbody\"}", "#DW jobdw", "body"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error err;
        AUTO_ARENA struct arena arena = {0};
        struct resource_request request;
        assert_int_equal(record_parse(resource_request, &request, cases[i].request, &arena, &err),
                         0);
        AUTO_COMMAND struct sbatch_command command =
            sbatch_command(&(struct job_launch){.directory = "/job", .request = &request});
        AUTO_FREE char *words = strings_join(&command.words, " ");
        AUTO_FREE char *all = xformat("%s %s", words, command.header.data);
        if (!strstr(all, cases[i].present) || (cases[i].absent && strstr(all, cases[i].absent)))
            fail_msg("%s gives %s", cases[i].request, all);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(directives_are_read_as_sbatch_reads_them),
        cmocka_unit_test(the_stronger_word_stands),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
