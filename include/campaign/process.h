/* process.h - run a short-lived program to its end. Blocks; safe in any thread. */
#pragma once

#include "campaign/error.h"
#include "campaign/text.h"

struct process_request {
    char *const *argv;        /* argv[0] is a path: PATH is not searched */
    char *const *environment; /* NULL for our own */
    const char *input;        /* NULL for none */
    double deadline;          /* seconds; then its whole process group is killed */
    const char *give_up_at;   /* on standard error, this text counts as the deadline; or NULL */
};

struct process_result {
    int status; /* as from waitpid */
    bool timed_out;
    struct text output;
    struct text errors;
};

#define AUTO_RESULT __attribute__((cleanup(process_result_free)))

/* Fails only if the program cannot be started. Returns once it has exited and its output is
 * closed, so a child that it leaves behind must not keep those descriptors. */
int process_run(const struct process_request *request, struct process_result *result,
                struct error *err);
/* What a helper of ours has printed, to be freed; or NULL. The deadline gives ERROR_UNAVAILABLE,
 * and any other failure ERROR_SYSTEM. */
char *process_answer(const struct process_request *request, struct error *err);
bool process_succeeded(const struct process_result *result);
/* "exit status 3" or "signal 11 (Segmentation fault)". The caller frees it. */
char *process_describe_status(int status);
void process_result_free(struct process_result *result);

/* Copies one field of /proc/PID/stat, from the third on as proc(5) counts; "" if the process is
 * gone. */
char *process_stat_field(int pid, int number);

/* The executable file that a shell in `directory`, with this PATH, would run; or NULL. */
char *program_find(const char *name, const char *search_path, const char *directory);
