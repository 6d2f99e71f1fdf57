#include "unit.h"

#include "agent/ranks/placement.h"

#define WORDS(...) ((char *[]){__VA_ARGS__, NULL})
#define CUDA "CUDA_VISIBLE_DEVICES="
#define ROCR "ROCR_VISIBLE_DEVICES="
#define HIP "HIP_VISIBLE_DEVICES="

static void each_rank_gets_its_share(void **state)
{
    (void)state;
    const struct {
        char **before;
        int per_rank, local_rank;
        const char *after;
    } cases[] = {
        {NULL, 2, 1, CUDA "2,3"},
        {WORDS(CUDA "4,5,GPU-ab,7"), 2, 1, CUDA "GPU-ab,7"},
        {WORDS(CUDA "4,5"), 1, 2, CUDA "4"},
        {WORDS(CUDA "3"), 1, 1, CUDA "3"},
        {WORDS(CUDA ""), 1, 0, CUDA ""},
        {WORDS("ZE_AFFINITY_MASK=0.0,0.1"), 1, 1, "ZE_AFFINITY_MASK=0.1"},
        {WORDS(HIP "2,3"), 1, 1, HIP "3"},
        {WORDS(ROCR "2,3"), 1, 1, ROCR "3"},
        {WORDS(ROCR "4,5,6,7", HIP "2,3"), 1, 1, ROCR "7 " HIP "0"},
        {WORDS(ROCR "1,0", HIP "1,0"), 1, 0, ROCR "1 " HIP "0"},
        {WORDS(CUDA "2,3", ROCR "2,3", "GPU_DEVICE_ORDINAL=2,3"), 1, 1,
         CUDA "3 " ROCR "3 GPU_DEVICE_ORDINAL=0 " HIP "0"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_STRINGS struct strings environment = {0};
        strings_add_all(&environment, cases[i].before);
        gpus_assign(&environment, cases[i].per_rank, cases[i].local_rank);
        AUTO_FREE char *after = strings_join(&environment, " ");
        assert_string_equal(after, cases[i].after);
    }
}

static void a_number_is_the_same_device_only_within_one_scope(void **state)
{
    (void)state;
    AUTO_STRINGS struct strings taken = {0};
    assert_null(gpus_take(&taken, "1100", "0,1"));
    assert_null(gpus_take(&taken, "0011", "0,1"));
    AUTO_FREE char *shared = gpus_take(&taken, "0011", "1");
    assert_string_equal(shared, "1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_rank_gets_its_share),
        cmocka_unit_test(a_number_is_the_same_device_only_within_one_scope)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
