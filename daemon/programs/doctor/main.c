/* campaign-doctor - check this machine for the daemon: from a doctor_order on standard input to
 * diagnoses on standard output. It starts itself once for each check, so that one that hangs is
 * a fault and hides no other. */
#include "campaign/files.h"
#include "campaign/places.h"
#include "campaign/process.h"
#include "core/plan/inherit.h"
#include "doctor/checks.h"

#include <unistd.h>

/* A call to a controller that is down takes up to 18 s. */
enum { CHECK_SECONDS = 45 };

static const struct check {
    const char *name;
    void (*run)(struct examination *examination);
} checks[] = {
    {"database", check_database},
    {"work-directory", check_work_directory},
    {"lingering", check_lingering},
    {0}, /* those of the schedulers */
    {"mpi", check_mpi},
    {"profilers", check_profilers},
};

static void run_apart(struct examination *examination, const char *name, const char *input)
{
    AUTO_FREE char *self = helper_path("campaign-doctor");
    struct process_request request = {
        .argv = (char *[]){self, (char *)name, NULL}, .input = input, .deadline = CHECK_SECONDS};
    struct error err;
    struct diagnoses found = {0};
    AUTO_FREE char *answer = process_answer(&request, &err);
    if (!answer || record_parse(diagnoses, &found, answer, examination->arena, &err) < 0)
        diagnose(examination, name, CHECK_FAULT,
                 err.kind == ERROR_UNAVAILABLE
                     ? "a file system or a program hangs: try again, and then tell the "
                       "administrator"
                     : "install campaignd again",
                 "%s", err.message);
    else
        FOR_EACH (diagnosis, found.list)
            *APPEND(examination->arena, &examination->found) = *diagnosis;
}

static void run_all_apart(struct examination *examination, const char *input)
{
    for (const struct check *check = checks; check < checks + COUNT_OF(checks); check++) {
        if (check->name)
            run_apart(examination, check->name, input);
        FOR_EACH_SCHEDULER (each)
            if (!check->name && (*each)->examine)
                run_apart(examination, (*each)->name, input);
    }
}

static void run_here(struct examination *examination, const char *name)
{
    const struct check *check = find_named(checks, COUNT_OF(checks), sizeof *checks, name);
    const struct scheduler *scheduler = scheduler_find(name);
    if (check)
        check->run(examination);
    else if (scheduler && scheduler->examine)
        scheduler->examine(scheduler, examination);
}

int main(int argc, char **argv)
{
    if (argc == 2 && string_equals(argv[1], "--version"))
        return puts("campaign-doctor " CAMPAIGN_VERSION) < 0;
    struct error err;
    AUTO_TEXT struct text input = {0};
    if (read_all(STDIN_FILENO, SIZE_MAX, &input) < 0)
        return 1;
    AUTO_ARENA struct arena arena = {0};
    struct doctor_order order;
    if (record_parse(doctor_order, &order, input.data, &arena, &err) < 0)
        return 2;
    AUTO_STRINGS struct strings environment = {0};
    inherit_environment(order.environment, &environment);
    struct examination examination = {
        .state_directory = order.state_directory,
        .work_directory = order.work_directory,
        .environment = environment.count ? environment.items : (char *[]){NULL},
        .root = "",
        .arena = &arena,
    };
    if (argc < 2)
        run_all_apart(&examination, input.data);
    else
        run_here(&examination, argv[1]);
    AUTO_FREE char *line = record_dump(diagnoses, &(struct diagnoses){examination.found});
    return write_all(STDOUT_FILENO, line, strlen(line)) < 0;
}
