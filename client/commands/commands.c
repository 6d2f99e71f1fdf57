#include "commands/commands.h"

const struct command *const commands[] = {
    &init_command,      &submit_command,  &import_command,      &run_command,
    &list_command,      &status_command,  &watch_command,       &wait_command,
    &results_command,   &runs_command,    &outliers_command,    &exclude_command,
    &include_command,   &compare_command, &history_command,     &profile_command,
    &artifacts_command, &logs_command,    &export_command,      &cancel_command,
    &pause_command,     &resume_command,  &retry_command,       &extend_command,
    &delete_command,    &tag_command,     &experiments_command, &presets_command,
    &dashboard_command, &report_command,  &token_command,       &doctor_command,
    &backup_command,    &prune_command,   &help_command,        NULL,
};
