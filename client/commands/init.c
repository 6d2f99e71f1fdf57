/* init.c - `init`: a starting file, written without the daemon. A line that starts with "#" and no
 * space is a key, and is valid as soon as the "#" is gone. */
#include "campaign/files.h"
#include "campaign/places.h"
#include "commands/commands.h"
#include "core/definition/definition.h"
#include "core/definition/placeholder.h"
#include "core/definition/preset.h"
#include "core/definition/sizes.h"
#include "core/syntax/launcher_line.h"
#include "core/syntax/shell.h"
#include "core/syntax/tokens.h"
#include "os/presets.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <yaml.h>

static const char sizes[] =
    "\n# Every combination is measured, through mpirun or srun if there are ranks or nodes.\n"
    "# Add values of your own, and write {{name}} where they belong in the command.\n"
    "#parameters: {ranks: [1, 2], threads: 1}\n";

static const char own_launcher[] =
    "\n# The command starts its ranks itself, so a job is sized for one. To choose or sweep their\n"
    "# number, take the launcher and its options out of it, and replace this line with:\n"
    "#   parameters: {ranks: [1, 2, 4]}\n"
    "launcher: none\n";

static const char own_timer[] =
    "\n# Wall time is always measured. Your program's own timer is better: name it as primary.\n"
    "#metrics: {solve: {pattern: 'Solve time: (\\S+)', unit: s}}\n"
    "#primary: time\n";

static const char further_keys[] =
    "\n# Runs are repeated until the median is this precise. Or give a fixed number.\n"
    "#repetitions: {precision: 2%, max: 31}\n"
    "#timeout: 10m\n"
    "\n# Bash, once per job; and variables for the runs.\n"
    "#setup: module load gcc openmpi\n"
    "#environment: {OMP_PROC_BIND: spread}\n"
    "\n# Slurm is used where there is one. This also takes partition, account and qos.\n"
    "#slurm: {time: \"01:00:00\", exclusive: true}\n";

static int append_output(void *text, unsigned char *bytes, size_t length)
{
    text_append_bytes(text, (const char *)bytes, length);
    return 1;
}

/* Gives 0 for what is not UTF-8. */
static int add_text(yaml_document_t *document, const char *text)
{
    return yaml_document_add_scalar(document, NULL, (yaml_char_t *)text, -1, YAML_ANY_SCALAR_STYLE);
}

/* Placeholders that every campaign has, such as {{ranks}}, stay so. Other braces are text. */
static int add_argument(yaml_document_t *document, const char *word)
{
    AUTO_ARENA struct arena arena = {0};
    struct named_text_list values = {0};
    for (size_t i = 0; i <= SIZE_THREADS; i++)
        set_text(&arena, &values, size_names[i], "1");
    struct error unknown;
    AUTO_FREE char *filled = placeholder_expand(
        word, TEXT_PLAIN,
        &(struct placeholders){.values = values, .repetition = "1", .run_dir = "."}, &unknown);
    AUTO_FREE char *escaped = placeholder_escape(word);
    return add_text(document, filled && !strstr(word, "{{{{") ? word : escaped);
}

/* The words go as a list, which no shell sees, and libyaml quotes those that need it. */
static int append_keys(struct text *file, const char *name, char *const *words, struct error *err)
{
    yaml_document_t document;
    yaml_document_initialize(&document, NULL, NULL, NULL, 1, 1);
    int keys = yaml_document_add_mapping(&document, NULL, YAML_BLOCK_MAPPING_STYLE);
    int command = yaml_document_add_sequence(&document, NULL, YAML_FLOW_SEQUENCE_STYLE);
    for (size_t i = 0; words[i]; i++) {
        int word = add_argument(&document, words[i]);
        if (!word) {
            yaml_document_delete(&document);
            return error_set(err, ERROR_INVALID, "'%s' is not UTF-8, which a campaign file must be",
                             words[i]);
        }
        yaml_document_append_sequence_item(&document, command, word);
    }
    /* A long name may have been cut within a character; the file's own then serves. */
    int named = add_text(&document, name);
    if (named)
        yaml_document_append_mapping_pair(&document, keys, add_text(&document, "name"), named);
    yaml_document_append_mapping_pair(&document, keys, add_text(&document, "command"), command);

    yaml_emitter_t emitter;
    yaml_emitter_initialize(&emitter);
    yaml_emitter_set_output(&emitter, append_output, file);
    yaml_emitter_set_unicode(&emitter, 1);
    yaml_emitter_set_width(&emitter, -1);
    int written = yaml_emitter_dump(&emitter, &document);
    yaml_emitter_delete(&emitter);
    return written ? 0 : error_set(err, ERROR_SYSTEM, "cannot write the command as YAML");
}

/* NULL if none knows the program, or if they cannot be listed. */
static const struct preset *find_preset(char *const *words, struct arena *arena)
{
    AUTO_FREE char *planner = helper_path("campaign-plan");
    struct preset_catalogue catalogue;
    if (!words || !planner || presets_ask(planner, arena, &catalogue, IGNORED) < 0)
        return NULL;
    struct invocation invocation = {0};
    for (size_t i = 0; words[i]; i++)
        *APPEND(arena, &invocation.words) = words[i];
    return preset_suggest(&catalogue, (struct invocations){&invocation, .count = 1});
}

static void append_reading(struct text *file, const struct preset *preset)
{
    if (!preset) {
        text_append(file, own_timer);
        return;
    }
    AUTO_JSON json_object *name = json_object_new_string(preset->name);
    bool is_plain = !preset->name[strspn(preset->name, NAME_BYTES "-.")];
    text_printf(file,
                "\n# The program's own figures and its check of success: see campaignctl presets.\n"
                "preset: %s\n",
                is_plain ? preset->name : json_dump(name));
}

static int compose(struct text *file, char *const *words, const struct preset *preset,
                   struct error *err)
{
    AUTO_FREE char *schema = data_path("campaign.schema.json");
    if (schema)
        text_printf(file, "# yaml-language-server: $schema=%s\n", schema);
    if (!words) {
        text_append(file, "# Your program and its arguments, without mpirun or srun.\n"
                          "command: sleep 0.1\n");
        text_printf(file, "%s%s%s", sizes, own_timer, further_keys);
        return 0;
    }
    AUTO_LAUNCHER_LINE struct launcher_line line = {0};
    bool launches = launcher_line_read(words, &line);
    const char *program = launches && words[line.program] ? words[line.program] : words[0];
    AUTO_FREE char *name = experiment_name_from(program);
    if (append_keys(file, name, words, err) < 0)
        return -1;
    text_append(file, launches ? own_launcher : sizes);
    append_reading(file, preset);
    text_append(file, further_keys);
    return 0;
}

static int create(const char *path, const struct text *file, struct error *err)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0 && errno == EEXIST)
        return error_set(err, ERROR_INVALID,
                         "%s exists, and is left as it is; name another file, as in: campaignctl "
                         "init other.yaml -- PROGRAM",
                         path);
    if (fd < 0) {
        error_record_errno(err, "cannot create %s", path);
        err->kind = ERROR_INVALID;
        return -1;
    }
    bool written = write_all(fd, file->data, file->length) == 0;
    if (close(fd) == 0 && written)
        return 0;
    error_record_errno(err, "cannot write %s", path);
    unlink(path);
    return -1;
}

static void say_what_follows(struct page *page, const char *path, const struct preset *preset)
{
    AUTO_TEXT struct text quoted = {0};
    shell_quote(&quoted, path);
    page_line(page, STYLE_PLAIN, "Wrote %s. Relative paths in it start at its directory.", path);
    if (preset)
        page_line(page, STYLE_PLAIN, "This looks like %s, so the file has preset: %s.",
                  preset->description ? preset->description : preset->name, preset->name);
    page_line(page, STYLE_FAINT, "To see what it would do: campaignctl submit %s --dry-run",
              quoted.data);
}

static int init(struct client *client, struct error *err)
{
    const struct arguments *arguments = &client->arguments;
    size_t own = arguments->operands_before_dashes;
    if (own > 1)
        return error_set(err, ERROR_INVALID, "init takes one file; put -- before the program");
    const char *path = own ? operand(arguments, 0) : "campaign.yaml";
    AUTO_TEXT struct text file = {0};
    char *const *words = operand(arguments, own) ? arguments->operands.items + own : NULL;
    AUTO_ARENA struct arena arena = {0};
    const struct preset *preset = find_preset(words, &arena);
    if (compose(&file, words, preset, err) < 0)
        return -1;
    if (string_equals(path, "-")) {
        text_append(&client->out.text, file.data);
        return EXIT_OK;
    }
    if (create(path, &file, err) < 0)
        return -1;
    say_what_follows(&client->messages, path, preset);
    return EXIT_OK;
}

const struct command init_command = {
    .name = "init",
    .operands = "[FILE] [-- PROGRAM [ARGUMENT]...]",
    .summary = "Write a short, commented campaign file to start from",
    .details =
        "FILE is campaign.yaml unless given, or - for standard output. It is never overwritten.\n"
        "It names a preset if one knows the program. No daemon is needed.\n",
    .examples = "campaignctl init -- lmp -in in.lj\n"
                "campaignctl init scaling.yaml -- ./app --size 512\n",
    .run = init,
};
