/* download.h - send a file of a campaign's, of any size, reading it beside the loop. */
#pragma once

#include "api/http/request.h"

/* `path` is as for confined_open in the directory of the request's campaign. A browser saves the
 * reply under the file's name, and never shows it. It takes the request's state. */
int reply_download(struct request *request, const char *path);
/* After any reply: has a browser save it, under the harmless characters of this name. */
void reply_as_attachment(struct request *request, const char *file);
