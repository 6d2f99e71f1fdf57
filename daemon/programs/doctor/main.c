/* campaign-doctor - check this machine for the daemon, which gives it {"state_directory",
 * "work_directory", "environment"} on standard input. The findings go to standard output.
 * It starts itself once for each check, so that one that hangs is a finding and hides no other. */
#include "campaign/files.h"
#include "campaign/places.h"
#include "campaign/process.h"
#include "core/plan/inherit.h"
#include "doctor/checks.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* A call to a controller that is down takes up to 18 s. */
enum { CHECK_SECONDS = 45 };

static const struct check {
    char *name;
    void (*run)(const struct examination *examination);
} checks[] = {
    {"database", check_database},
    {"work-directory", check_work_directory},
    {"lingering", check_lingering},
    {"slurm", check_slurm},
    {"mpi", check_mpi},
    {"profilers", check_profilers},
};

static void run_apart(const struct examination *examination, char *name, const char *input)
{
    AUTO_FREE char *self = helper_path("campaign-doctor");
    struct process_request request = {
        .argv = (char *[]){self, name, NULL}, .input = input, .deadline = CHECK_SECONDS};
    struct error err;
    AUTO_JSON json_object *findings = process_ask(&request, NULL, &err);
    if (!findings)
        finding_add(examination, name, HEALTH_FAULT,
                    err.kind == ERROR_UNAVAILABLE
                        ? "a file system or a program hangs: try again, and then tell the "
                          "administrator"
                        : "install campaignd again",
                    "%s", err.message);
    for (size_t i = 0; i < list_length(findings); i++)
        list_add(examination->findings, json_object_get(list_item(findings, i)));
}

int main(int argc, char **argv)
{
    if (argc == 2 && string_equals(argv[1], "--version"))
        return puts("campaign-doctor " CAMPAIGN_VERSION) < 0;
    struct error err;
    AUTO_TEXT struct text input = {0};
    if (read_all(STDIN_FILENO, SIZE_MAX, &input) < 0)
        return 1;
    AUTO_JSON json_object *order = json_parse(input.data, input.length, &err);
    if (!field_text(order, "state_directory") || !field_text(order, "work_directory"))
        return 2;
    AUTO_STRINGS struct strings environment = {0};
    inherit_environment(field(order, "environment"), &environment);
    AUTO_JSON json_object *findings = json_object_new_array();
    struct examination examination = {
        .state_directory = field_text(order, "state_directory"),
        .work_directory = field_text(order, "work_directory"),
        .environment = environment.count ? environment.items : (char *[]){NULL},
        .root = "",
        .findings = findings,
    };
    for (const struct check *check = checks; check < checks + COUNT_OF(checks); check++) {
        if (argc < 2)
            run_apart(&examination, check->name, input.data);
        else if (string_equals(argv[1], check->name))
            check->run(&examination);
    }
    const char *line = json_dump(findings);
    return write_all(STDOUT_FILENO, line, strlen(line)) < 0;
}
