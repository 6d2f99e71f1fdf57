/* launcher_line.c - the options of mpirun and srun, alone and within a job script. */
#include "fuzz.h"

#include "core/plan/launch_line.h"
#include "schedulers/slurm/options.h"

#include <string.h>

static void read_as_script(const char *script)
{
    struct error err;
    AUTO_ARENA struct arena arena = {0};
    sbatch_directives(script, (struct texts){0}, &arena);
    AUTO_LAUNCH_LINE struct launch_line line = {0};
    if (launch_line_find(script, "f", "./app", &line, &err) == 0)
        free(launch_line_replace(script, &line, script));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *text = fuzz_text(data, size);
    read_as_script(text);
    AUTO_STRINGS struct strings words = {0};
    for (char *rest = text; rest;)
        strings_add(&words, strsep(&rest, " "));
    AUTO_LAUNCHER_LINE struct launcher_line line = {0};
    if (launcher_line_read(words.items, &line))
        REQUIRE(line.before.count + line.args.count < line.program && line.program <= words.count);
    return 0;
}
