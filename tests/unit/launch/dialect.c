#include "unit.h"

#include "core/syntax/shell.h"
#include "launch/dialect.h"

#define WORDS(...) ((char *[]){__VA_ARGS__, NULL})
#define SIZES(n, r, p, t) .nodes = (n), .ranks = (r), .ranks_per_node = (p), .threads = (t)
#define SRUN_ALWAYS "--export=ALL --kill-on-bad-exit=1"

static void assert_line(const struct strings *argv, const char *expected)
{
    AUTO_FREE char *line = shell_join(argv->items);
    assert_string_equal(line, expected);
}

static void mpirun_dialects(void **state)
{
    (void)state;
    const struct {
        enum mpi_family family;
        struct rank_layout layout;
        const char *line;
    } cases[] = {
        {MPI_OPEN_MPI,
         {SIZES(2, 8, 4, 3), .exported = WORDS("A", "B")},
         "-np 8 --map-by ppr:4:node:PE=3 --bind-to core -x A -x B"},
        {MPI_OPEN_MPI,
         {SIZES(1, 2, 2, 2), .smt = SMT_USE},
         "-np 2 --map-by ppr:2:node:PE=2 --use-hwthread-cpus --bind-to hwthread"},
        {MPI_OPEN_MPI,
         {SIZES(1, 9, 9, 1), .oversubscribe = true},
         "-np 9 --map-by ppr:9:node --oversubscribe --bind-to none"},
        {MPI_OPEN_MPI,
         {SIZES(1, 4, 0, 1), .hostfile = "/h"},
         "-np 4 --hostfile /h --map-by slot:PE=1 --bind-to core"},
        {MPI_OPEN_MPI, {SIZES(4, 5, 2, 1)}, "-np 5 --map-by node:PE=1 --bind-to core"},
        {MPI_OPEN_MPI,
         {SIZES(1, 2, 2, 2), .arguments = WORDS("--map-by", "numa")},
         "-np 2 --map-by numa"},
        {MPI_OPEN_MPI,
         {SIZES(1, 2, 2, 2), .arguments = WORDS("-bind-to=socket")},
         "-np 2 --map-by ppr:2:node -bind-to=socket"},
        {MPI_OPEN_MPI,
         {SIZES(1, 2, 2, 1), .arguments = WORDS("-n", "3")},
         "--map-by slot:PE=1 --bind-to core -n 3"},
        {MPI_OPEN_MPI,
         {SIZES(1, 2, 2, 1), .exported = WORDS("A"),
          .environment =
              WORDS("OMPI_MCA_hwloc_base_binding_policy=none", "OMPI_MCA_mca_base_env_list=B")},
         "-np 2 --map-by ppr:2:node"},
        {MPI_MPICH,
         {SIZES(2, 8, 4, 3), .hostfile = "/h", .exported = WORDS("A")},
         "-np 8 -ppn 4 -f /h -bind-to core:3"},
        {MPI_MPICH, {SIZES(1, 2, 2, 2), .smt = SMT_USE}, "-np 2 -ppn 2 -bind-to hwthread:2"},
        {MPI_MPICH, {SIZES(4, 5, 2, 8), .crowded = true}, "-np 5 -ppn 1"},
        {MPI_MPICH,
         {SIZES(1, 2, 2, 1), .arguments = WORDS("-bind-to", "numa", "-ppn", "1")},
         "-np 2 -bind-to numa -ppn 1"},
        {MPI_INTEL,
         {SIZES(2, 8, 4, 3), .smt = SMT_AVOID},
         "-np 8 -ppn 4 -genv I_MPI_PIN_DOMAIN 3 -genv I_MPI_PIN_CELL core"},
        {MPI_INTEL, {SIZES(1, 9, 9, 1), .oversubscribe = true}, "-np 9 -ppn 9 -genv I_MPI_PIN off"},
        {MPI_INTEL,
         {SIZES(1, 2, 2, 1), .environment = WORDS("I_MPI_PIN_DOMAIN=socket")},
         "-np 2 -ppn 2"},
        {MPI_UNKNOWN, {SIZES(1, 2, 2, 4), .hostfile = "/h"}, "-np 2 -machinefile /h"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_STRINGS struct strings argv = {0};
        dialect_mpirun(cases[i].family, &cases[i].layout, &argv);
        assert_line(&argv, cases[i].line);
    }
}

static void mapping_and_binding_in_each_dialect(void **state)
{
    (void)state;
    const struct {
        struct rank_layout layout;
        const char *open_mpi, *mpich, *intel, *srun;
    } cases[] = {
        {{SIZES(2, 4, 2, 3), .map_by = DOMAIN_NUMA},
         "--map-by numa:PE=3 --bind-to core",
         "-ppn 2 -bind-to core:3 -map-by numa",
         "-ppn 2 -genv I_MPI_PIN_DOMAIN 3 -genv I_MPI_PIN_ORDER scatter",
         "--ntasks-per-node=2 --distribution=block:cyclic -c 3"},
        {{SIZES(2, 4, 2, 3), .map_by = DOMAIN_NUMA, .hostfile = "/h"},
         "--hostfile /h --map-by ppr:2:node --bind-to numa",
         "-ppn 2 -f /h -bind-to core:3 -map-by numa",
         "-ppn 2 -f /h -genv I_MPI_PIN_DOMAIN 3 -genv I_MPI_PIN_ORDER scatter",
         "--ntasks-per-node=2 --distribution=block:cyclic -c 3 --nodelist=/h"},
        {{SIZES(2, 4, 2, 1), .map_by = DOMAIN_NODE, .bind_to = DOMAIN_NONE},
         "--map-by ppr:2:node --rank-by node --bind-to none",
         "-ppn 1 -bind-to none",
         "-ppn 1 -genv I_MPI_PIN off",
         "--ntasks-per-node=2 --distribution=cyclic -c 1 --cpu-bind=none"},
        {{SIZES(2, 4, 2, 2), .map_by = DOMAIN_CORE, .bind_to = DOMAIN_SOCKET},
         "--map-by ppr:2:node --bind-to socket",
         "-ppn 2 -bind-to socket -map-by core:2",
         "-ppn 2 -genv I_MPI_PIN_DOMAIN socket -genv I_MPI_PIN_ORDER compact",
         "--ntasks-per-node=2 --distribution=block:block -c 2 --cpu-bind=sockets"},
        {{SIZES(2, 4, 3, 2), .bind_to = DOMAIN_HWTHREAD, .smt = SMT_AVOID, .gpus = 2},
         "--map-by ppr:3:node:PE=2 --use-hwthread-cpus --bind-to hwthread",
         "-ppn 3 -bind-to hwthread:2",
         "-ppn 3 -genv I_MPI_PIN_DOMAIN 2 -genv I_MPI_PIN_CELL unit",
         "--distribution=plane=3 -c 2 --cpu-bind=threads --gpus-per-task=2 --threads-per-core=1"},
        {{SIZES(2, 4, 2, 1), .bind_to = DOMAIN_NUMA, .crowded = true,
          .environment = WORDS("HYDRA_BINDING=rr", "I_MPI_PIN_DOMAIN=omp",
                               "OMPI_MCA_hwloc_base_binding_policy=none")},
         "--map-by ppr:2:node --oversubscribe --bind-to numa:overload-allowed",
         "-ppn 2 -bind-to numa",
         "-ppn 2 -genv I_MPI_PIN_DOMAIN numa",
         "--ntasks-per-node=2 -c 1 --cpu-bind=ldoms"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *lines[] = {[MPI_OPEN_MPI] = cases[i].open_mpi,
                               [MPI_MPICH] = cases[i].mpich,
                               [MPI_INTEL] = cases[i].intel};
        for (enum mpi_family family = MPI_OPEN_MPI; family < MPI_FAMILY_COUNT; family++) {
            AUTO_STRINGS struct strings argv = {0};
            AUTO_FREE char *line = xformat("-np 4 %s", lines[family]);
            dialect_mpirun(family, &cases[i].layout, &argv);
            assert_line(&argv, line);
        }
        AUTO_STRINGS struct strings argv = {0};
        AUTO_FREE char *line = xformat("-N 2 -n 4 %s " SRUN_ALWAYS, cases[i].srun);
        dialect_srun(NULL, &cases[i].layout, &argv);
        assert_line(&argv, line);
    }
}

static void srun_is_told_every_size(void **state)
{
    (void)state;
    const struct {
        const char *plugin;
        struct rank_layout layout;
        const char *line;
    } cases[] = {
        {"pmix", {SIZES(2, 8, 4, 3)}, "-N 2 -n 8 --ntasks-per-node=4 -c 3 --mpi=pmix " SRUN_ALWAYS},
        {NULL,
         {SIZES(2, 5, 4, 1), .smt = SMT_AVOID},
         "-N 2 -n 5 --distribution=plane=4 -c 1 --threads-per-core=1 " SRUN_ALWAYS},
        {"pmi2",
         {SIZES(1, 1, 1, 1), .oversubscribe = true, .environment = WORDS("SLURM_MPI_TYPE=pmix")},
         "-N 1 -n 1 --ntasks-per-node=1 -c 1 --overcommit " SRUN_ALWAYS},
        {"pmi2",
         {SIZES(1, 2, 2, 1), .smt = SMT_AVOID,
          .arguments = WORDS("--mpi=none", "-c4", "--ntasks=1", "--hint=nomultithread")},
         "-N 1 " SRUN_ALWAYS " --mpi=none -c4 --ntasks=1 --hint=nomultithread"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_STRINGS struct strings argv = {0};
        dialect_srun(cases[i].plugin, &cases[i].layout, &argv);
        assert_line(&argv, cases[i].line);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(mpirun_dialects),
                                       cmocka_unit_test(mapping_and_binding_in_each_dialect),
                                       cmocka_unit_test(srun_is_told_every_size)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
