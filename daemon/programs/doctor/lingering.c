/* lingering.c - whether the daemon outlives its user's last session. We are in its control group.
 */
#include "doctor/checks.h"

#include "campaign/files.h"

#include <pwd.h>
#include <string.h>
#include <unistd.h>

enum { LARGEST_CGROUPS = 16 * 1024 };

void check_lingering(struct examination *examination)
{
    struct error ignored;
    AUTO_TEXT struct text groups = {0};
    AUTO_FREE char *own = xformat("%s/proc/self/cgroup", examination->root);
    file_read(own, 0, LARGEST_CGROUPS, &groups, &ignored);
    const struct passwd *user = getpwuid(geteuid());
    AUTO_FREE char *mark =
        xformat("%s/var/lib/systemd/linger/%s", examination->root, user ? user->pw_name : "?");
    bool lingers = access(mark, F_OK) == 0;
    bool in_service = strstr(text_string(&groups), "/user@");
    bool in_session = strstr(text_string(&groups), "/session-");
    if (!in_service && !in_session)
        diagnose(examination, "lingering", CHECK_OK, NULL,
                 "it is not needed, as the daemon belongs to no login session of systemd");
    else if (in_service && lingers)
        diagnose(examination, "lingering", CHECK_OK, NULL,
                 "it is on, so the daemon goes on after you log out");
    else if (in_service)
        diagnose(examination, "lingering", CHECK_WARNING,
                 "run loginctl enable-linger; if the site forbids that, ask for the system "
                 "unit campaignd@.service",
                 "it is off, so the daemon and its local jobs end when you log out");
    else
        diagnose(examination, "lingering", CHECK_WARNING,
                 lingers ? "stop it, and run systemctl --user enable --now campaignd"
                         : "stop it, and run loginctl enable-linger and systemctl --user "
                           "enable --now campaignd",
                 "the daemon belongs to a login session, at whose end some sites kill it%s",
                 lingers ? "" : ", and a socket in /run/user goes with your last session");
}
