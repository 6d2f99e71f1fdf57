/* document.c - libyaml reads both formats, and keeps a number's digits, which give its resolution.
 */
#include "reading/document.h"

#include "campaign/text.h"

#include <yaml.h>

enum { DEEPEST = 100, BUFFER_BYTES = 16 * 1024, LONGEST_KEY_LIST = 300 };

/* ---- The bytes that the parser gets ---- */

struct feed {
    struct plain_text text;
    char buffer[BUFFER_BYTES];
    size_t next, length;
    size_t line; /* from 0 */
    bool at_line_start;
    bool has_failed;
    struct error failure;

    /* Of one JSON value, which must end before the parser sees the lines that follow it. */
    bool is_json, has_ended, in_string;
    int depth;
    int escaped; /* bytes of an escape so far */
};

static int feed_peek(struct feed *feed)
{
    if (feed->next == feed->length && !feed->has_failed) {
        ssize_t count = plain_text_read(&feed->text, feed->buffer, BUFFER_BYTES, &feed->failure);
        feed->has_failed = count < 0;
        feed->next = 0;
        feed->length = count < 0 ? 0 : (size_t)count;
    }
    return feed->next < feed->length ? (unsigned char)feed->buffer[feed->next] : EOF;
}

static int feed_take(struct feed *feed)
{
    int byte = feed_peek(feed);
    feed->next += byte != EOF;
    feed->line += byte == '\n';
    return byte;
}

static int follow_json(struct feed *feed, int byte)
{
    int escaped = feed->escaped;
    feed->escaped = escaped == 1 && byte == 'u' ? 2 : feed->in_string && !escaped && byte == '\\';
    /* YAML has no surrogate pairs, in which JSON writes an emoji. They start at d800. */
    if (escaped)
        return escaped == 2 && (byte == 'd' || byte == 'D') && feed_peek(feed) >= '8' ? 'e' : byte;
    if (byte == '"')
        feed->in_string = !feed->in_string;
    else if (!feed->in_string)
        feed->depth += (byte == '{' || byte == '[') - (byte == '}' || byte == ']');
    feed->has_ended = !feed->depth || (feed->in_string && byte == '\n');
    return byte == '\t' ? ' ' : byte;
}

/* A line at a time, so that a value which turns out to be no JSON hides no more than it must. */
static int feed_parser(void *context, unsigned char *bytes, size_t room, size_t *count)
{
    struct feed *feed = context;
    *count = 0;
    for (int byte = 0; *count < room && byte != '\n' && !feed->has_ended;) {
        if ((byte = feed_take(feed)) == EOF)
            break;
        bytes[(*count)++] = (unsigned char)(feed->is_json ? follow_json(feed, byte) : byte);
    }
    feed->at_line_start = *count ? bytes[*count - 1] == '\n' : feed->at_line_start;
    return !feed->has_failed;
}

/* ---- The walk ---- */

struct selection {
    const char *path;
    scalar_taker *take;
    void *context;
    struct feed feed;
    yaml_parser_t parser;
    yaml_event_t event;
    size_t first_line; /* of what the parser reads */
    struct text member;
    int64_t found;
    bool parsed_json;
    bool is_prose;        /* which YAML takes for a single value */
    const char *farthest; /* the rest of the path where it came nearest */
    struct error miss;
    struct error fault;
};

static int advance(struct selection *selection)
{
    yaml_event_delete(&selection->event);
    const yaml_parser_t *parser = &selection->parser;
    if (yaml_parser_parse(&selection->parser, &selection->event))
        return 0;
    size_t line = parser->error == YAML_READER_ERROR
                      ? selection->feed.line - selection->feed.at_line_start
                      : selection->first_line + parser->problem_mark.line;
    return error_set(&selection->fault, ERROR_INVALID, "it is neither JSON nor YAML: line %zu: %s",
                     line + 1, parser->problem ? parser->problem : "it is too large");
}

/* `rest` is what the path still asks for at a node that is `what`. */
static void note_miss(struct selection *selection, const char *rest, enum error_kind kind,
                      const char *what, const char *detail)
{
    if (selection->farthest && rest <= selection->farthest)
        return;
    selection->farthest = rest;
    int done = (int)(rest - selection->path);
    error_record(&selection->miss, kind, "%.*s %s%s", done ? done : (int)strlen("the top"),
                 done ? selection->path : "the top", what, detail);
}

/* What is left of the path if its next step is `step`, or NULL. A key may thus hold dots, with or
 * without the quotes of other tools. */
static const char *after_step(const char *rest, const char *step)
{
    if (!rest || !*rest)
        return NULL;
    static const char *const wrappings[][2] = {
        {"", ""}, {"\"", "\""}, {"[\"", "\"]"}, {"['", "']"}};
    rest += *rest == '.' && *step != '.';
    for (size_t i = 0; *step && i < COUNT_OF(wrappings); i++) {
        const char *parts[] = {wrappings[i][0], step, wrappings[i][1]};
        const char *end = rest;
        for (size_t j = 0; end && j < COUNT_OF(parts); j++)
            end = string_starts(end, parts[j]) ? end + strlen(parts[j]) : NULL;
        if (end && strchr(".[", *end))
            return end;
    }
    return NULL;
}

static int walk(struct selection *selection, const char *rest, int depth);

static int walk_child(struct selection *selection, const char *rest, const char *key, bool is_item,
                      int depth)
{
    bool has_star = rest && rest[*rest == '.'] == '*';
    const char *starred = has_star ? after_step(rest, "*") : NULL;
    const char *inner = starred ? starred : after_step(rest, key);
    if (!inner && rest && is_item) {
        AUTO_FREE char *index = xformat("[%s]", key);
        inner = after_step(rest, index);
        inner = inner ? inner : after_step(rest, "[*]");
    }
    size_t length = selection->member.length;
    if (starred)
        text_printf(&selection->member, "%s%s", length ? "." : "", key);
    int outcome = walk(selection, inner, depth + 1);
    text_truncate(&selection->member, length);
    return outcome;
}

static int walk_map(struct selection *selection, const char *rest, int depth)
{
    AUTO_TEXT struct text keys = {0};
    const yaml_event_t *event = &selection->event;
    while (advance(selection) == 0) {
        if (event->type == YAML_MAPPING_END_EVENT) {
            if (rest)
                note_miss(selection, rest, *rest ? ERROR_NOT_FOUND : ERROR_INVALID,
                          keys.length ? "has the keys " : "is empty", text_string(&keys));
            return 0;
        }
        AUTO_TEXT struct text key = {0};
        if (rest && event->type == YAML_SCALAR_EVENT)
            text_append_utf8(&key, (const char *)event->data.scalar.value,
                             event->data.scalar.length);
        if (key.length && keys.length < LONGEST_KEY_LIST) {
            text_printf(&keys, "%s%.80s", keys.length ? ", " : "", key.data);
            text_append(&keys, keys.length < LONGEST_KEY_LIST ? "" : " and perhaps more");
        }
        if (walk(selection, NULL, depth + 1) < 0 || advance(selection) < 0 ||
            walk_child(selection, rest, text_string(&key), false, depth) < 0)
            return -1;
    }
    return -1;
}

static int walk_list(struct selection *selection, const char *rest, int depth)
{
    for (size_t index = 0; advance(selection) == 0; index++) {
        AUTO_FREE char *key = rest ? xformat("%zu", index) : NULL;
        if (selection->event.type == YAML_SEQUENCE_END_EVENT) {
            AUTO_FREE char *list = rest ? xformat("is a list of %s", key) : NULL;
            if (rest)
                note_miss(selection, rest, *rest ? ERROR_NOT_FOUND : ERROR_INVALID, list,
                          "; [0] is its first item, and [*] is each");
            return 0;
        }
        if (walk_child(selection, rest, key, true, depth) < 0)
            return -1;
    }
    return -1;
}

static void reach_scalar(struct selection *selection, const char *rest)
{
    const yaml_event_t *event = &selection->event;
    char *scalar = (char *)event->data.scalar.value;
    size_t length = event->data.scalar.length;
    if (!length || string_is_listed(scalar, length, "null Null NULL ~")) {
        note_miss(selection, rest, ERROR_NOT_FOUND, "is null", "");
    } else if (*rest && rest == selection->path) {
        selection->is_prose = true;
    } else if (*rest) {
        note_miss(selection, rest, ERROR_NOT_FOUND, "is a single value", "");
    } else {
        selection->found++;
        selection->take(selection->context, text_string(&selection->member), scalar, length);
    }
}

/* From the first event of a node to its last. `rest` is NULL off the path. */
static int walk(struct selection *selection, const char *rest, int depth)
{
    if (depth > DEEPEST)
        return error_set(&selection->fault, ERROR_INVALID,
                         "it is nested more deeply than the limit of %d", DEEPEST);
    yaml_event_type_t type = selection->event.type;
    if (type == YAML_MAPPING_START_EVENT)
        return walk_map(selection, rest, depth);
    if (type == YAML_SEQUENCE_START_EVENT)
        return walk_list(selection, rest, depth);
    if (rest && type == YAML_ALIAS_EVENT)
        return error_set(&selection->fault, ERROR_INVALID,
                         "the path leads through the alias *%.80s; give that of its anchor",
                         (const char *)selection->event.data.alias.anchor);
    if (rest)
        reach_scalar(selection, rest);
    return 0;
}

static int walk_documents(struct selection *selection)
{
    yaml_parser_initialize(&selection->parser);
    yaml_parser_set_input(&selection->parser, feed_parser, &selection->feed);
    selection->first_line = selection->feed.line;
    int outcome = 0;
    while (outcome == 0 && (outcome = advance(selection)) == 0 &&
           selection->event.type != YAML_STREAM_END_EVENT)
        if (selection->event.type == YAML_DOCUMENT_START_EVENT)
            outcome = advance(selection) < 0 ? -1 : walk(selection, selection->path, 0);
    yaml_event_delete(&selection->event);
    yaml_parser_delete(&selection->parser);
    return outcome;
}

/* A line of a log may start with a bracket by chance, so a fault counts only where the path has
 * led to something. */
static int walk_json_values(struct selection *selection)
{
    struct feed *feed = &selection->feed;
    const char *path = selection->path + (*selection->path == '.');
    bool may_be_list = *path && strchr("[*0123456789", *path);
    for (int byte; (byte = feed_peek(feed)) != EOF;) {
        feed->at_line_start = false;
        if (byte == '{' || (byte == '[' && may_be_list)) {
            int64_t found = selection->found;
            feed->has_ended = feed->in_string = false;
            feed->depth = feed->escaped = 0;
            if (walk_documents(selection) == 0)
                selection->parsed_json = true;
            else if (selection->found > found)
                return -1;
        }
        while (!feed->at_line_start && (byte = feed_take(feed)) != EOF)
            feed->at_line_start = byte == '\n';
    }
    return 0;
}

int document_select(struct excerpt text, const char *path, scalar_taker *take, void *context,
                    struct error *err)
{
    AUTO_FREE struct selection *selection = xcalloc(1, sizeof *selection);
    selection->path = path + (string_starts(path, "$.") || string_starts(path, "$["));
    selection->take = take;
    selection->context = context;
    selection->feed = (struct feed){.text.excerpt = text, .is_json = true};
    int outcome = walk_json_values(selection);
    if (!selection->found && !selection->feed.has_failed) {
        selection->feed = (struct feed){.text.excerpt = text};
        outcome = walk_documents(selection);
        if (selection->parsed_json && !selection->found)
            outcome = 0;
    }
    text_free(&selection->member);
    if (selection->feed.has_failed || outcome < 0) {
        *err = selection->feed.has_failed ? selection->feed.failure : selection->fault;
        return -1;
    }
    if (selection->found)
        return 0;
    if (!selection->farthest)
        return error_set(err, ERROR_NOT_FOUND, "there is no %.200s, as it %s", path,
                         selection->is_prose ? "holds no JSON or YAML" : "is empty");
    *err = selection->miss;
    return error_prefix(
        err, err->kind == ERROR_INVALID ? "%.200s is not a number" : "there is no %.200s", path);
}
