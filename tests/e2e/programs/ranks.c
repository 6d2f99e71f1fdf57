/* ranks.c - an MPI + OpenMP program whose ranks do what a test asks of them.
 *
 *   ranks                 prints the size of its world and of its team of threads
 *   ranks burn SECONDS    rank r uses (r + 1) times that much CPU time
 *   ranks hold MIB        the last rank touches that much memory
 *   ranks fail STATUS     the last rank complains and exits with that status
 *   ranks die SIGNAL      the last rank raises that signal, after MPI_Finalize
 *   ranks hang FILE       each rank appends its pid there, and then ignores SIGTERM for ever */
#include <mpi.h>
#include <omp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static void burn(double seconds)
{
    clock_t end = clock() + (clock_t)(seconds * CLOCKS_PER_SEC);
    while (clock() < end)
        continue;
}

static void hold(size_t bytes)
{
    volatile char *memory = malloc(bytes);
    for (size_t at = 0; memory && at < bytes; at += 1024)
        memory[at] = 1;
    free((void *)memory);
}

static void hang(const char *path)
{
    signal(SIGTERM, SIG_IGN);
    FILE *file = fopen(path, "a");
    if (file) {
        fprintf(file, "%d\n", (int)getpid());
        fclose(file);
    }
    for (;;)
        pause();
}

int main(int argc, char **argv)
{
    int rank = 0;
    int size = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const char *mode = argc > 2 ? argv[1] : "";
    double amount = argc > 2 ? strtod(argv[2], NULL) : 0;

    if (strcmp(mode, "hold") == 0 && rank == size - 1)
        hold((size_t)amount << 20);
    if (strcmp(mode, "hang") == 0)
        hang(argv[2]);
    if (strcmp(mode, "fail") == 0 && rank == size - 1) {
        fprintf(stderr, "rank %d gives up\n", rank);
        return (int)amount;
    }
    if (rank == 0)
        printf("world %d\nthreads %d\n", size, omp_get_max_threads());
    MPI_Finalize();
    /* Only now, since a rank that waits for another within MPI uses CPU time too. */
    if (strcmp(mode, "burn") == 0)
        burn(amount * (rank + 1));
    if (strcmp(mode, "die") == 0 && rank == size - 1)
        raise((int)amount);
    return 0;
}
