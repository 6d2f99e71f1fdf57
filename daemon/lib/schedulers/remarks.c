#include "schedulers/remarks.h"

#include "campaign/text.h"

/* Leaves room in a message for the sentence that comes first. */
enum { MOST_BYTES = 400 };

/* Less the "PROGRAM: error: " with which Slurm starts each line. */
static const char *substance(const char *line)
{
    static const char label[] = "error: ";
    const char *found = strstr(line, label);
    return found ? found + strlen(label) : line;
}

void remarks_append(struct error *err, const char *output)
{
    AUTO_STRINGS struct strings lines = {0};
    FOR_EACH_PART (line, output, "\r\n")
        if (*substance(line))
            strings_add(&lines, substance(line));
    if (lines.count == 0)
        return;

    AUTO_FREE char *joined = strings_join(&lines, "; ");
    size_t length = strlen(joined);
    size_t skipped = length > MOST_BYTES ? length - MOST_BYTES : 0;
    AUTO_TEXT struct text clean = {0};
    text_append_utf8(&clean, joined + skipped, length - skipped);
    size_t used = strlen(err->message);
    snprintf(err->message + used, sizeof err->message - used, " (%s%s)", skipped ? "..." : "",
             text_string(&clean));
}
