/* options.h - sbatch's options: those of a script's #SBATCH lines or a list, and ours. No I/O. */
#pragma once

#include "model/scheduler.h"

struct sbatch_option {
    const char *name;  /* without dashes; the full long form, if it is one that campaignd acts on */
    const char *value; /* NULL if it has none */
    size_t start, end; /* where a script has it */
};
LIST_OF(sbatch_options, struct sbatch_option);

/* The length of the comments that open a script, which may be NULL. sbatch reads no further. */
size_t script_header_length(const char *script);
struct sbatch_options options_of_script(const char *script, struct arena *arena);
/* An item of the list is "--time=5", "--time 5", or half of "-t", "5". */
struct sbatch_options options_of_words(struct texts words, struct arena *arena);

/* Lend the last that has one of these long names, which commas separate, or its value; or NULL. */
const struct sbatch_option *last_option(struct sbatch_options options, const char *names);
const char *option_value(struct sbatch_options options, const char *name);
/* As one word. `gap` goes between a letter and its value. */
const char *option_word(const struct sbatch_option *option, const char *gap, struct arena *arena);

/* The `read_directives` of a planner's side. */
struct directive_list sbatch_directives(const char *script, struct texts words,
                                        struct arena *arena);

struct sbatch_command {
    struct strings words; /* "sbatch" and its options */
    struct text header;   /* the start of the job's script, with the #SBATCH lines that stand */
};

#define AUTO_COMMAND __attribute__((cleanup(sbatch_command_free)))

/* From weakest to strongest: our defaults, the script's lines, the request's keys, its `options`.
 */
struct sbatch_command sbatch_command(const struct job_launch *launch);
void sbatch_command_free(struct sbatch_command *command);

/* The path of job.log, as --output wants it. The caller frees it. */
char *slurm_log_pattern(const char *directory);
