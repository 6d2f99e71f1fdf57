#include "formats/hostfile.h"

#include "campaign/table.h"
#include "campaign/text.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SLOTS = 1000 * 1000 };

int hostfile_read(const char *text, struct site *site, struct error *err)
{
    AUTO_TABLE struct counts slots = {0};
    int64_t largest = 0;
    bool sized = false;
    FOR_EACH_PART (line, text, "\n") {
        line[strcspn(line, "#\r")] = '\0';
        line += strspn(line, " \t");
        size_t length = strcspn(line, " \t:");
        if (length == 0)
            continue;
        const char *option =
            strstr(line, " slots=") ? strstr(line, " slots=") : strstr(line, "\tslots=");
        const char *count = line[length] == ':' ? line + length + 1
                            : option            ? option + strlen(" slots=")
                                                : NULL;
        long given = count ? strtol(count, NULL, 10) : 1;
        line[length] = '\0';
        if (given < 1 || given > MOST_SLOTS)
            return error_set(err, ERROR_INVALID,
                             "the count for %.200s will not do; write HOST slots=N or HOST:N",
                             line);
        sized = sized || count || TABLE_GET(slots, line);
        int64_t total = *TABLE_PUT(&slots, line) += given;
        largest = total > largest && total <= MOST_SLOTS ? total : largest;
    }
    site->nodes = (int)TABLE_COUNT(slots);
    if (site->nodes == 0)
        return error_set(err, ERROR_INVALID, "it names no host; write one on each line");
    if (sized)
        site->cores_per_node = site->cpus_per_node = (int)largest;
    return 0;
}
