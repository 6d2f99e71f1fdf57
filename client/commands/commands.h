/* commands.h - all commands. To add one, define its `struct command` in this folder, and name it
 * here and in the table of commands.c: parsing, help, the man page and completion follow.
 * completion/completion.c knows the words for operands and values, such as ID and FILE. */
#pragma once

#include "common/client.h"

extern const struct command init_command, presets_command, submit_command, import_command,
    run_command, list_command, status_command, watch_command, wait_command, results_command,
    runs_command, outliers_command, profile_command, artifacts_command, logs_command,
    export_command, cancel_command, pause_command, resume_command, retry_command, extend_command,
    delete_command, tag_command, experiments_command, dashboard_command, report_command,
    token_command, doctor_command, backup_command, prune_command, help_command, exclude_command,
    include_command, compare_command, history_command, reread_command;

/* In the order of the help, and ending in NULL. */
extern const struct command *const commands[];

/* Help, made from that table. NULL stands for the program as a whole. */
void help_print(struct page *page, const struct command *command);
/* The usage line, and how to get the rest. */
void help_print_pointer(struct page *page, const struct command *command);
