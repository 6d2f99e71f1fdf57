/* campaign-agent - the program that a job runs: see docs/running.md and docs/job-files.md. */
#include "agent/job/setup.h"
#include "agent/ranks/rank.h"
#include "agent/shells/programs.h"
#include "agent/work/work.h"
#include "profilers/session.h"

static const char usage[] = "usage: campaign-agent job [--detach] DIRECTORY\n"
                            "Runs the plan in a job's directory. campaignd starts it for you.\n";

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    if (argc > 0 && program_is_named(argv[0], launcher_names))
        return intercept_main(argv);
    if (string_equals(mode, "launch") && argc > 2)
        return intercept_main(argv + 2);
    if (string_equals(mode, "pipe") && argc == 7)
        return rank_pipe_main(argv + 2);
    if (string_equals(mode, "crash") && argc == 6)
        return rank_crash_main(argv + 2);
    if (string_equals(mode, "rank") && argc > 2 + RANK_ORDER_WORDS)
        return rank_main(argv + 2);
    if (string_equals(mode, "profile") && argc > 3)
        return rank_profile_main(argv + 2);
    if (string_equals(mode, "reduce") && argc == 3)
        return session_reduce_main(argv[2]);
    if (string_equals(mode, "report") && argc == 3)
        return setup_report(argv[2]);
    bool detach = argc == 4 && string_equals(argv[2], "--detach");
    if (string_equals(mode, "job") && argc == 3 + detach)
        return work_main(argv[argc - 1], detach);
    if (string_equals(mode, "--version"))
        return puts("campaign-agent " CAMPAIGN_VERSION) < 0;
    bool asked = string_equals(mode, "--help");
    fputs(usage, asked ? stdout : stderr);
    return asked ? 0 : 2;
}
