/* campaign-read - read one batch of stored runs again, in a process of its own.
 * Their files may hang, and users' patterns and Lua may take long. It gets its question on standard
 * input, and answers on standard output: see model/reread.h. */
#include "campaign/clock.h"
#include "campaign/files.h"
#include "campaign/units.h"
#include "model/plan.h"
#include "reader/verdict.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

/* The daemon cannot foresee what families give, or what the runs' directories hold. Past either of
 * these it gets the runs so far, and asks again for the rest. */
enum { LONGEST_ANSWER = 2 << 20, LONGEST_SECONDS = 10 };

struct session {
    struct reader_question question;
    struct reader reader;
    TABLE_OF(readings, struct reading) readings; /* by configuration */
    struct text lines;
    struct arena arena;
};

static int answer_line(struct session *session, const char *text, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    struct reader_line line;
    if (record_parse(reader_line, &line, text, &arena, err) < 0)
        return -1;
    struct run *run = &line.run.run;
    run->id = line.run.id;
    run->job = line.run.job;
    struct reading *reading = TABLE_PUT(&session->readings, format_number(run->configuration).text);
    if ((line.plan && reading_prepare(reading, &line, &session->reader, err) < 0) ||
        verdict_renew(&session->reader, reading, &line.run, &arena, err) < 0)
        return -1;
    AUTO_FREE char *answer = record_dump(reread_run, &line.run);
    text_printf(&session->lines, "%s\n", answer);
    return 0;
}

/* Returns the first line of the answer. */
static char *answer_question(struct session *session, const char *input, struct error *err)
{
    AUTO_FREE char *first = string_next_line(&input);
    if (record_parse(reader_question, &session->question, first, &session->arena, err) < 0)
        return NULL;
    session->reader.logs.question = &session->question;
    double end = clock_monotonic() + LONGEST_SECONDS;
    while (*input && session->lines.length < LONGEST_ANSWER && clock_monotonic() < end) {
        AUTO_FREE char *line = string_next_line(&input);
        if (answer_line(session, line, err) < 0)
            return NULL;
    }
    struct reader_answer answer = {.trials = trials_list(&session->reader.trials)};
    FOR_EACH_VALUE (cause, session->reader.unread)
        *APPEND(&session->arena, &answer.unread) = (struct named_text){KEY_OF(cause), *cause};
    return record_dump(reader_answer, &answer);
}

static void session_clear(struct session *session)
{
    FOR_EACH_VALUE (reading, session->readings)
        reading_free(reading);
    table_free(&session->readings);
    job_logs_close(&session->reader.logs);
    trials_free(&session->reader.trials);
    table_free(&session->reader.unread);
    text_free(&session->lines);
    arena_free(&session->arena);
}

int main(int argc, char **argv)
{
    if (argc == 2 && string_equals(argv[1], "--version"))
        return puts("campaign-read " CAMPAIGN_VERSION) < 0;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    AUTO_TEXT struct text input = {0};
    if (read_all(STDIN_FILENO, SIZE_MAX, &input) < 0)
        return 1;
    __attribute__((cleanup(session_clear))) struct session session = {0};
    struct error err;
    AUTO_FREE char *answer = answer_question(&session, text_string(&input), &err);
    if (!answer) {
        struct planner_failure failure = {err.message, (int)err.kind};
        answer = record_dump(planner_failure, &failure);
    }
    return printf("%s\n%s", answer, text_string(&session.lines)) < 0 || fflush(stdout) != 0;
}
