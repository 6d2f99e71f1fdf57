#include "agent/job/setup.h"

#include "campaign/clock.h"
#include "campaign/process.h"
#include "core/syntax/outline.h"
#include "core/syntax/shell.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define ON_FAILURE(action)                                                                         \
    "trap '__status=$?; if ((${#BASH_SOURCE[@]} == 0)); then " action "exit $__status; fi' ERR; "

/* The site's own choice first, as a login shell would have it. */
#define DEFINE_MODULE                                                                              \
    "type module >/dev/null 2>&1 || for __file in \"${MODULESHOME:-/nonexistent}/init/bash\" "     \
    "/etc/profile.d/{z00_lmod,z-00-lmod,lmod,modules}.sh "                                         \
    "/usr/share/{lmod/lmod,Modules,modules}/init/bash /opt/cray/pe/lmod/lmod/init/bash; do "       \
    "[ -r \"$__file\" ] && . \"$__file\"; type module >/dev/null 2>&1 && break; done; "

/* __describe prints each name that the environment cannot hand over, after a letter for its kind,
 * and then its text. Each ends in a NUL. The kinds are function, inherited function, declared
 * variable, plain variable and option. Options for a terminal or for debugging stay behind. */
#define DEFINE_DESCRIBE                                                                            \
    "__among() { [[ $'\\n'$1$'\\n' == *$'\\n'\"$__name\"$'\\n'* ]]; }; "                           \
    "__print() { builtin printf '%%s\\0' \"$1$__name\"; shift; builtin \"$@\"; builtin printf "    \
    "'\\0'; }; "                                                                                   \
    "__describe() ( __set=:$SHELLOPTS:; set +eux -f; trap - ERR; IFS=$'\\n'; "                     \
    "for __name in extglob nullglob failglob dotglob globstar nocaseglob nocasematch lastpipe "    \
    "inherit_errexit xpg_echo; do shopt -q $__name && __print o echo -n shopt -s $__name; done; "  \
    "for __name in errexit nounset pipefail noglob noclobber allexport; do "                       \
    "[[ $__set == *:$__name:* ]] && __print o echo -n set -o $__name; done; "                      \
    "shopt -u nocasematch; "                                                                       \
    "for __name in $(compgen -A function); do __kind=f; __among \"$__known\" && __kind=i; "        \
    "__print $__kind declare -f -- \"$__name\"; done; "                                            \
    "__exported=$(compgen -e); "                                                                   \
    "for __name in $(compgen -v); do "                                                             \
    "if __among \"$__known\" || [[ $__name =~ ^__(known|name|kind|set|exported|status|file)$ || "  \
    "$__name == BASH* || $__name == FUNCNAME || $__name == "                                       \
    "PIPESTATUS ]]; then :; "                                                                      \
    "elif [[ $(declare -p \"$__name\") =~ ^declare.-[a-z]*[aAinlu] ]]; then __print a declare -p " \
    "\"$__name\"; "                                                                                \
    "elif ! __among \"$__exported\"; then __print v printf %%s \"${!__name}\"; fi; done ); "

char *hook_script(const char *text, const struct placeholders *placeholders, struct error *err)
{
    AUTO_FREE char *filled = placeholder_expand(text, TEXT_SHELL, placeholders, err);
    return filled ? xformat(ON_FAILURE("") "%s", filled) : NULL;
}

/* Has `module` defined where it is installed. At the end it writes its names to the file `names`,
 * and runs the command `report`. */
static char *setup_script(const char *text, const char *names, char *const *report)
{
    AUTO_FREE char *command = shell_join(report);
    /* The trap is for a text that says `exit 0`, the last line for one that sets its own trap. */
    return xformat(
        DEFINE_MODULE DEFINE_DESCRIBE
        "__report() { __describe >|%s 2>/dev/null || :; %s; }; "
        "__known=$(compgen -A function -A variable 2>/dev/null); trap __report EXIT; " ON_FAILURE(
            "echo \"setup: line $LINENO failed\" >&2; ") "%s\n\n__report",
        names, command, text);
}

/* A report is a struct limits, then the environment as it lies in memory. */
int setup_report(const char *path)
{
    struct limits limits = limits_current();
    AUTO_TEXT struct text report = {0};
    text_append_bytes(&report, (const char *)&limits, sizeof limits);
    for (char **entry = environ; *entry; entry++)
        text_append_bytes(&report, *entry, strlen(*entry) + 1);
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
    if (fd >= 0 && write_all(fd, report.data, report.length) == 0)
        return 0;
    perror("campaign-agent: cannot hand over the environment");
    return 1;
}

static void adopt_limits(struct setup *setup, const char *report)
{
    struct limits own = limits_current();
    memcpy(&setup->limits, report, sizeof setup->limits);
    for (int i = 0; i < RLIM_NLIMITS; i++)
        if (own.resources[i].rlim_cur != setup->limits.resources[i].rlim_cur ||
            own.resources[i].rlim_max != setup->limits.resources[i].rlim_max)
            setup->limits.changed |= 1U << i;
}

static bool adopt_report(struct setup *setup, int fd, struct arena *arena)
{
    AUTO_TEXT struct text report = {0};
    if (read_all(fd, SIZE_MAX, &report) < 0 || report.length < sizeof setup->limits)
        return false;
    adopt_limits(setup, report.data);
    LIST_OF(variable_list, char *) environment = {arena_new(arena, char *), 0, 1};
    struct variable_list changed = {0};
    for (size_t at = sizeof setup->limits; at < report.length; at += strlen(report.data + at) + 1) {
        const char *entry = report.data + at;
        size_t length = strcspn(entry, "=");
        if (!entry[length] || string_is_listed(entry, length, "_ PWD OLDPWD SHLVL"))
            continue;
        AUTO_FREE char *name = xstrndup(entry, length);
        *APPEND(arena, &environment) = arena_text(arena, entry);
        if (!string_equals(getenv(name), entry + length + 1) && !string_starts(name, "BASH_FUNC_"))
            *APPEND(arena, &changed) = arena_text(arena, name);
    }
    setup->environment = environment.items;
    setup->changed = changed.items;
    return true;
}

/* It may be declared twice, so it must not be read-only. */
static void make_writable(char *declaration)
{
    char *flags = declaration + strcspn(declaration, "-");
    char *flag = memchr(flags, 'r', strcspn(flags, " "));
    if (flag)
        *flag = 'g';
}

/* An inherited function, such as `module`, needs no help from us unless the text defines it anew.
 */
static void adopt_names(struct setup *setup, int fd, struct arena *arena)
{
    AUTO_TEXT struct text report = {0};
    AUTO_ARENA struct arena scratch = {0};
    struct function_definitions own = outline_functions(&scratch, setup->text);
    read_all(fd, SIZE_MAX, &report);
    const char *end = text_string(&report) + report.length;
    for (const char *at = text_string(&report), *text;
         at < end && (text = at + strlen(at) + 1) < end; at = text + strlen(text) + 1) {
        enum shell_name_kind kind = *at == 'v'   ? SHELL_VARIABLE
                                    : *at == 'a' ? SHELL_DECLARED
                                    : *at == 'o' ? SHELL_OPTION
                                                 : SHELL_FUNCTION;
        if (!*at || (*at == 'i' && !FIND(own, at + 1)))
            continue;
        char *definition = arena_text(arena, text);
        if (kind == SHELL_DECLARED)
            make_writable(definition);
        *APPEND(arena, &setup->names) =
            (struct shell_name){arena_text(arena, at + 1), kind, definition};
    }
}

static char *explain(const struct ending *ending)
{
    if (ending->kind == ENDED_UNSTARTED || ending->kind == ENDED_FLOOD || ending->fatal)
        return xformat("`setup` could not run: %s", ending->cause.message);
    if (ending->kind != ENDED_BY_ITSELF)
        return xformat("`setup` was cut short");
    if (ending->status == 0)
        return xformat("`setup` ended without handing over its environment; take `exec` out of it");
    AUTO_FREE char *status = process_describe_status(ending->status);
    return xformat("`setup` failed with %s", status);
}

static void perform(struct job *job, struct setup *setup)
{
    /* The environment holds secrets, so it comes back through memory and not through a file. */
    AUTO_CLOSE int report = memfd_create("report", MFD_CLOEXEC);
    AUTO_FREE char *path = xformat("/proc/%d/fd/%d", (int)getpid(), report);
    AUTO_CLOSE int names = memfd_create("names", MFD_CLOEXEC);
    AUTO_FREE char *names_path = xformat("/proc/%d/fd/%d", (int)getpid(), names);
    AUTO_FREE char *script =
        setup_script(setup->text, names_path, (char *[]){job->executable, "report", path, NULL});
    struct log *log = &job->journal.messages;
    struct task task = {.spawn = {.path = SHELL_PATH,
                                  .argv = (char *[]){SHELL_PATH, "-c", script, "setup", NULL},
                                  .environment = environ,
                                  .directory = setup->directory,
                                  .limits = &job->limits},
                        .output = log,
                        .errors = log};
    journal_sync_before(&job->journal, 0);
    log_refresh(log);
    int64_t offset = log->size;
    struct ending ending;
    keeper_run(&job->supervisor, &task, log, &ending);
    setup->ending = ending.kind;
    adopt_names(setup, names, &job->arena);
    if (ending.fatal)
        job_fail(job, &ending.cause);
    else if (ending.kind == ENDED_BY_ITSELF && ending.status == 0 &&
             adopt_report(setup, report, &job->arena))
        return;
    if (job_was_signalled(job, &ending))
        setup->ending = ENDED_SIGNAL;
    setup->failure = arena_keep(&job->arena, explain(&ending));
    setup->output = arena_keep(&job->arena, excerpt_tail(log_since(log, offset)));
}

static const struct setup *obtain(struct job *job, const char *text, const char *directory)
{
    for (const struct setup *known = job->setups; known; known = known->next)
        if (string_equals(known->text, text) &&
            (!text || string_equals(known->directory, directory)))
            return known;
    struct setup *setup = arena_new(&job->arena, struct setup);
    *setup = (struct setup){.next = job->setups,
                            .text = arena_text(&job->arena, text),
                            .directory = arena_text(&job->arena, directory),
                            .environment = environ,
                            .limits = job->limits};
    job->setups = setup;
    if (text) {
        setup->began = clock_now();
        perform(job, setup);
        setup->ended = clock_now();
    }
    return setup;
}

const struct setup *setup_obtain(struct job *job, const struct spec *spec, struct error *err)
{
    if (!spec->setup)
        return obtain(job, NULL, NULL);
    struct placeholders placeholders = {.values = spec->values};
    AUTO_FREE char *text = placeholder_expand(spec->setup, TEXT_SHELL, &placeholders, err);
    AUTO_FREE char *directory = spec_home(spec, err);
    if (!text || !directory || check_directory(directory, err) < 0)
        return NULL;
    return obtain(job, text, directory);
}

const struct spec *setup_spec(struct job *job, const struct lease *lease, struct arena *arena,
                              struct error *err)
{
    const struct spec *spec = lease_spec(&job->leases, lease, arena, err);
    return spec ? functions_bind(spec, lease->setup->names, arena) : NULL;
}

bool setup_was_cut(const struct setup *setup)
{
    return setup->ending != ENDED_BY_ITSELF && setup->ending != ENDED_UNSTARTED &&
           setup->ending != ENDED_FLOOD;
}
