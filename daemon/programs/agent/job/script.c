#include "agent/job/script.h"

#include "core/syntax/shell.h"

#define ON_FAILURE(action)                                                                         \
    "trap '__status=$?; if ((${#BASH_SOURCE[@]} == 0)); then " action "exit $__status; fi' ERR; "

/* The site's own choice first, as a login shell would have it. */
#define DEFINE_MODULE                                                                              \
    "type module >/dev/null 2>&1 || for __file in \"${MODULESHOME:-/nonexistent}/init/bash\" "     \
    "/etc/profile.d/{z00_lmod,z-00-lmod,lmod,modules}.sh "                                         \
    "/usr/share/{lmod/lmod,Modules,modules}/init/bash /opt/cray/pe/lmod/lmod/init/bash; do "       \
    "[ -r \"$__file\" ] && . \"$__file\"; type module >/dev/null 2>&1 && break; done; "

char *script_for_hook(const char *text)
{
    return xformat(ON_FAILURE("") "%s", text);
}

char *script_for_setup(const char *text, char *const *report)
{
    AUTO_FREE char *command = shell_join(report);
    /* The trap is for a text that says `exit 0`, the last line for one that sets its own trap. */
    return xformat(DEFINE_MODULE "__report() { %s; }; trap __report EXIT; " ON_FAILURE(
                       "echo \"setup: line $LINENO failed\" >&2; ") "%s\n\n__report",
                   command, text);
}
