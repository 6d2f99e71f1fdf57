/* Slurm's notations: lists of hosts, generic resources, and what its commands print. */
#include "unit.h"

#include "campaign/text.h"
#include "schedulers/slurm/notation.h"
#include "schedulers/slurm/output.h"
#include "schedulers/slurm/survey.h"

#include <math.h>

static void host_lists(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", ""},
        {"n1,login n1", "n1 login"},
        {"n[08-10,7]", "n08 n09 n10 n7"},
        {"r[1-2]n[9-10]x,z", "r1n9x r1n10x r2n9x r2n10x z"},
        {"a[1-2]b[3-4]c[5,6]", "a1b3c5 a1b3c6 a2b3c5 a2b3c6 a1b4c5 a1b4c6 a2b4c5 a2b4c6"},
        {"n[1234567890-1234567891]", "n1234567890 n1234567891"},
        {"n[2-1]", NULL},
        {"n[1-", NULL},
        {"n[]", NULL},
        {"n1]", NULL},
        {"n[1,]", NULL},
        {"n[a]", NULL},
        {"n[[1]]", NULL},
        {"n[1-999999999]", NULL},
        {"n[1-9999][1-9999][1-9999]", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_TABLE struct text_set set = {0};
        assert_int_equal(hostlist_expand(cases[i][0], &set), cases[i][1] != NULL);
        if (!cases[i][1])
            continue;
        AUTO_TEXT struct text names = {0};
        FOR_EACH_KEY (name, set) {
            text_printf(&names, "%s%s", names.length ? " " : "", name);
        }
        assert_string_equal(text_string(&names), cases[i][1]);
    }
}

static void gpus_among_resources(void **state)
{
    (void)state;
    static const struct {
        const char *gres;
        int count;
        const char *with_three;
    } cases[] = {
        {NULL, 0, "gpu:3"},
        {"gpu", 1, "gpu:3"},
        {"gpu:a100", 1, "gpu:a100:3"},
        {"gpu:a100:4(S:0,2),gpu:1g.5gb:2(S:1)", 6, "gpu:a100:3"},
        {"gpumem:40G,gpu:2,nvme:100", 2, "gpumem:40G,nvme:100,gpu:3"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_FREE char *changed = gres_with_gpus(cases[i].gres, 3);
        assert_int_equal(gres_count_gpus(cases[i].gres), cases[i].count);
        assert_string_equal(changed, cases[i].with_three);
    }
}

static void job_ids(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"12\n", "12"},
        {"12;alpha\n", "12"},
        {"3 days to maintenance\n12\r\nBye\n", "12"},
        {"Submitted batch job 12 on cluster alpha\n", "12"},
        {"", ""},
        {"12 jobs wait\n", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_ARENA struct arena arena = {0};
        assert_true(string_equals(output_job_id(cases[i][0], &arena), unless_empty(cases[i][1])));
    }
}

static void jobs_are_known_by_command_or_comment(void **state)
{
    (void)state;
    AUTO_ARENA struct arena arena = {0};
    struct slurm_job_list jobs = output_jobs(
        "Welcome\n"
        "\0361\037PENDING\037N/A\037Nodes, |down\037/a\nb/one.campaign-job\037site's\037\n"
        "\0362\037RUNNING\0371700\037None\037two.campaign-job /agent /dir\037(null)\037\n"
        "\0363\037RUNNING\0371700\037None\037/x.campaign-job/copy\037three\037\n"
        "\0364\037RUNN",
        &arena);
    static const char *const keys[] = {"one", "two", "three"};
    assert_int_equal(jobs.count, COUNT_OF(keys));
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        assert_string_equal(jobs.items[i].key, keys[i]);
    assert_string_equal(jobs.items[0].reason, "Nodes, |down");
    assert_true(isnan(jobs.items[0].start));
    assert_int_equal(jobs.items[1].start, 1700);
}

static void a_site_from_scontrol(void **state)
{
    (void)state;
    AUTO_ARENA struct arena arena = {0};
    struct slurm_inventory inventory = {0};
    output_inventory("PartitionName=g AllocNodes=ALL Default=YES MaxNodes=UNLIMITED "
                     "MaxTime=1-02:00:00 Nodes=g[01-02] TotalNodes=2\n",
                     &arena, &inventory);
    output_inventory("NodeName=g01 CoresPerSocket=16 CPUTot=64 Gres=gpu:h100:4(S:0-1) Sockets=2 "
                     "CoreSpecCount=2 Reason=had Gres=gpu:8\nand CPUTot=999\n"
                     "NodeName=g02 CoresPerSocket=4 CPUTot=4 Gres=(null) Sockets=1\n",
                     &arena, &inventory);
    struct site site;
    struct error err;
    assert_int_equal(survey_describe(&inventory, &BLANK(resource_request), &site, &err), 0);
    assert_string_equal(site.partition, "g");
    assert_int_equal(site.nodes, 2);
    assert_int_equal(site.cores_per_node, 30);
    assert_int_equal(site.cpus_per_node, 60);
    assert_int_equal(site.gpus_per_node, 4);
    assert_int_equal(site.max_time, 26 * 3600);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(host_lists),
        cmocka_unit_test(gpus_among_resources),
        cmocka_unit_test(job_ids),
        cmocka_unit_test(jobs_are_known_by_command_or_comment),
        cmocka_unit_test(a_site_from_scontrol),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
