#include "schedulers/job_script.h"

#include "campaign/files.h"
#include "campaign/jobfiles.h"
#include "core/syntax/shell.h"

#define USERS_SCRIPT "script"

static const char token[] = "@CAMPAIGN_AGENT@";

/* The user's script is a process of its own, so that any interpreter will do and its messages
 * have the right line numbers. Slurm sends SIGTERM to every process, and the signal of
 * --signal=B: to this one alone. The job lasts as long as its agent, which has runs to clean up
 * even if the script has been killed. */
static const char supervision[] =
    "(trap - INT QUIT; exec \"$1/" USERS_SCRIPT "\") <&0 &\n"
    "script=$!\n"
    "for signal in HUP INT USR1 USR2; do trap \"kill -$signal $script\" $signal; done\n"
    "while wait $script; status=$?; kill -0 $script 2>/dev/null; do :; done\n"
    "if [[ -e $1/" JOB_CLAIM " ]]; then\n"
    "    [[ $(<\"$1/" JOB_CLAIM "\") =~ /([0-9]+)/[0-9]+\\\" ]]\n"
    "    while [[ /proc/${BASH_REMATCH[1]}/exe -ef $2 ]]; do sleep 0.1; done\n"
    "    exit $status\n"
    "fi\n"
    "out=/proc/$$/fd/1 err=/proc/$$/fd/2 log=$1/" JOB_LOG "\n"
    "[[ ! -f $out || $out -ef $log || $out -ef $err ]] || tail -n 5 $out >>\"$log\"\n"
    "[[ ! -f $err || $err -ef $log ]] || tail -n 15 $err >>\"$log\"\n"
    "echo \"the job script ended with exit status $status before it started any run\" >>\"$log\"\n"
    "exit $((status ? status : 1))\n";

static void fill_in(struct text *script, const char *template, const char *command)
{
    for (const char *found; (found = strstr(template, token)); template = found + strlen(token)) {
        text_append_bytes(script, template, (size_t)(found - template));
        text_append(script, command);
    }
    text_append(script, template);
}

char *job_script_write(const struct job_launch *launch, const char *opening, enum job_ending ending,
                       struct error *err)
{
    char *agent = (char *)launch->agent;
    char *directory = (char *)launch->directory;
    AUTO_FREE char *command = shell_join((char *[]){agent, "job", directory, NULL});
    AUTO_TEXT struct text script = {0};
    text_append(&script, opening);
    if (launch->request->script) {
        AUTO_TEXT struct text users = {0};
        fill_in(&users, launch->request->script, command);
        AUTO_FREE char *path = path_join(directory, USERS_SCRIPT);
        if (file_replace(path, users.data, users.length, 0700, err) < 0)
            return NULL;
        AUTO_FREE char *arguments = shell_join((char *[]){directory, agent, NULL});
        text_printf(&script, "set -- %s\ntrap %s TERM\n%s", arguments,
                    ending == ENDS_SCRIPT_ALONE ? "'trap \"\" TERM; kill -TERM 0'" : ":",
                    supervision);
    } else {
        text_printf(&script, "exec %s\n", command);
    }
    AUTO_FREE char *name = xformat("%s" JOB_SCRIPT_SUFFIX, launch->key);
    AUTO_FREE char *path = path_join(directory, name);
    return file_replace(path, script.data, script.length, 0700, err) < 0 ? NULL : xstrdup(path);
}
