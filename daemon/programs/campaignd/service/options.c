#include "service/options.h"

#include "campaign/files.h"
#include "campaign/places.h"
#include "campaign/table.h"
#include "core/definition/document.h"
#include "formats/yaml.h"

#include <ctype.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { LARGEST_CONFIG = 64 * 1024 };

static const char usage[] =
    "Usage: campaignd [OPTION]...\n"
    "Runs your benchmark campaigns through Slurm or mpirun, and serves their results.\n"
    "\n"
    "  --state-dir DIR  the database and the lock (default ~/.local/state/campaignd)\n"
    "  --work-dir DIR   job files, which compute nodes must see (default STATE-DIR/work)\n"
    "  --socket PATH    where campaignctl finds it (default $XDG_RUNTIME_DIR/campaignd.sock)\n"
    "  --config FILE    YAML with these options as keys, such as work_dir\n"
    "                   (default ~/.config/campaignd/config.yaml)\n"
    "  --detach         go to the background once ready, and log to STATE-DIR/campaignd.log\n"
    "  --restore FILE   put a backup in the database's place, and exit\n"
    "  --help, --version\n"
    "\n"
    "TCP, for those with a token (campaignctl token create):\n"
    "  --listen HOST:PORT     such as 127.0.0.1:8642 or [::1]:8642; port 0 takes a free one\n"
    "  --tls-cert FILE        speak HTTPS with this certificate chain, in PEM\n"
    "  --tls-key FILE         and this private key\n"
    "  --allow-plain          go without TLS even beyond loopback\n"
    "  --allow-origin ORIGIN  let pages from there call the daemon; may be repeated\n"
    "\n"
    "Examples:\n"
    "  campaignd --detach\n"
    "  campaignd --detach --work-dir /scratch/$USER/campaignd\n";

static const char *path_at(struct options *options, const char *directory, const char *value)
{
    const char *home = getenv("HOME");
    bool at_home = home && string_starts(value, "~/");
    return arena_keep(&options->arena,
                      at_home ? path_join(home, value + 2) : path_join(directory, value));
}

/* Both an option and a key of the configuration file. */
enum setting { STATE_DIR, WORK_DIR, SOCKET, TLS_CERT, TLS_KEY, LISTEN, ALLOW_PLAIN, ALLOW_ORIGIN };

static const char *const keys[] = {"state_dir", "work_dir", "socket",      "tls_cert",
                                   "tls_key",   "listen",   "allow_plain", "allow_origin"};

static const struct option known_options[] = {
    {"state-dir", required_argument, NULL, STATE_DIR},
    {"work-dir", required_argument, NULL, WORK_DIR},
    {"socket", required_argument, NULL, SOCKET},
    {"tls-cert", required_argument, NULL, TLS_CERT},
    {"tls-key", required_argument, NULL, TLS_KEY},
    {"listen", required_argument, NULL, LISTEN},
    {"allow-plain", no_argument, NULL, ALLOW_PLAIN},
    {"allow-origin", required_argument, NULL, ALLOW_ORIGIN},
    {"config", required_argument, NULL, 'c'},
    {"restore", required_argument, NULL, 'r'},
    {"detach", no_argument, NULL, 'd'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'v'},
    {0},
};

/* Stores it as browsers send it: in lower case, with no slash and no default port. */
static int add_origin(struct options *options, const char *text, struct error *err)
{
    AUTO_FREE char *origin = xstrdup(text);
    for (char *at = origin; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    bool secure = string_starts(origin, "https://");
    char *host = secure || string_starts(origin, "http://") ? strchr(origin, '/') + 2 : NULL;
    size_t length = host ? strspn(host, "abcdefghijklmnopqrstuvwxyz0123456789.-_:[]") : 0;
    if (!length || (host[length] && !string_equals(host + length, "/")))
        return error_set(err, ERROR_INVALID,
                         "'%.200s' is not an origin; write each in full and without a path, as in "
                         "https://dash.example.org",
                         text);
    host[length] = '\0';
    char *port = strrchr(host, ':');
    if (port && string_equals(port, secure ? ":443" : ":80"))
        *port = '\0';
    strings_add(&options->origins, origin);
    return 0;
}

static int set(struct options *options, enum setting setting, const char *directory,
               const char *value, struct error *err)
{
    const char **paths[] = {&options->state_directory, &options->work_directory, &options->socket,
                            &options->tcp.certificate, &options->tcp.key};
    if (!*value)
        return error_set(err, ERROR_INVALID, "%s needs a value", keys[setting]);
    switch (setting) {
    case LISTEN:
        options->tcp.address = arena_text(&options->arena, value);
        return tcp_check_address(value, err);
    case ALLOW_PLAIN:
        options->tcp.allow_plain = strcasecmp(value, "true") == 0;
        return options->tcp.allow_plain || strcasecmp(value, "false") == 0
                   ? 0
                   : error_set(err, ERROR_INVALID, "write true or false");
    case ALLOW_ORIGIN:
        return add_origin(options, value, err);
    default:
        *paths[setting] = path_at(options, directory, value);
        return 0;
    }
}

/* `given` has a bit for each setting that the command line has made, which stands. */
static int read_config(struct options *options, unsigned given, const char *path, bool required,
                       struct error *err)
{
    AUTO_TEXT struct text source = {0};
    if (file_read(path, 0, LARGEST_CONFIG + 1, &source, err) < 0)
        return err->kind == ERROR_NOT_FOUND && !required ? 0 : -1;
    if (source.length > LARGEST_CONFIG)
        return error_set(err, ERROR_INVALID, "%s is larger than the limit of 64 KiB", path);
    AUTO_JSON json_object *config =
        yaml_read_settings(text_string(&source), source.length, path, err);
    if (!config)
        return -1;
    AUTO_FREE char *directory = xstrndup(path, (size_t)(path_basename(path) - path));
    json_object_object_foreach (config, key, value) {
        int index = string_index(key, keys, COUNT_OF(keys));
        if (index < 0)
            return document_fault(value, err,
                                  "'%.100s' will not do; the keys are state_dir, work_dir, socket, "
                                  "listen, tls_cert, tls_key, allow_plain and allow_origin",
                                  key);
        bool several = index == ALLOW_ORIGIN && is_list(value);
        size_t count = given & (1U << index) ? 0 : several ? list_length(value) : 1;
        for (size_t i = 0; i < count; i++)
            if (set(options, index, directory, document_text(several ? list_item(value, i) : value),
                    err) < 0)
                return document_blame(value, key, err);
    }
    return 0;
}

/* `seen` has the values so far. */
static int check_repetition(struct text_map *seen, const struct option *option, const char *value,
                            struct error *err)
{
    const char *first = map_get(*seen, option->name);
    if (first && option->val != ALLOW_ORIGIN && !string_equals(first, value))
        return error_set(err, ERROR_INVALID, "--%s is given twice, as '%s' and as '%s'; keep one",
                         option->name, first, value);
    map_set(seen, option->name, value);
    return 0;
}

static int read_arguments(struct options *options, unsigned *given, const char **config, int argc,
                          char **argv, struct error *err)
{
    AUTO_FREE char *here = get_current_dir_name();
    if (!here)
        return error_errno(err, "cannot tell the current directory");
    AUTO_TABLE struct text_map seen = {0};
    for (int option = 0, at = 0;
         (option = getopt_long(argc, argv, ":h", known_options, &at)) != -1;) {
        if (option == 'h' || option == 'v') {
            fputs(option == 'h' ? usage : "campaignd " CAMPAIGN_VERSION "\n", stdout);
            return 1;
        }
        if (option == '?' || option == ':')
            return error_set(err, ERROR_INVALID, "%s %s; see campaignd --help", argv[optind - 1],
                             option == ':' ? "needs a value" : "is not an option");
        if (known_options[at].has_arg &&
            check_repetition(&seen, &known_options[at], optarg, err) < 0)
            return -1;
        if (option == 'd')
            options->detach = true;
        else if (option == 'r')
            options->backup = path_at(options, here, optarg);
        else if (option == 'c')
            *config = path_at(options, here, optarg);
        else if (set(options, option, here, option == ALLOW_PLAIN ? "true" : optarg, err) < 0)
            return -1;
        else
            *given |= 1U << option;
    }
    return optind == argc
               ? 0
               : error_set(err, ERROR_INVALID, "'%s' is not an option; commands go to campaignctl",
                           argv[optind]);
}

static int check_tcp(const struct options *options, struct error *err)
{
    const struct tcp_settings *tcp = &options->tcp;
    if (!tcp->certificate != !tcp->key)
        return error_set(err, ERROR_INVALID, "TLS needs both --tls-cert and --tls-key");
    if (tcp->certificate && !tcp->address)
        return error_set(err, ERROR_INVALID, "TLS needs an address; add --listen HOST:PORT");
    return 0;
}

int options_read(struct options *options, int argc, char **argv, struct error *err)
{
    *options = (struct options){0};
    const char *config = NULL;
    unsigned given = 0;
    int outcome = read_arguments(options, &given, &config, argc, argv, err);
    if (outcome != 0)
        return outcome;
    AUTO_FREE char *usual_config = default_config_file();
    if (read_config(options, given, config ? config : usual_config, config != NULL, err) < 0 ||
        check_tcp(options, err) < 0)
        return -1;
    /* The socket stays where campaignctl looks for it, wherever the state is. */
    const char *usual_state = arena_keep(&options->arena, default_state_directory());
    if (!options->socket)
        options->socket = arena_keep(&options->arena, default_socket(usual_state));
    if (!options->state_directory)
        options->state_directory = usual_state;
    if (!options->work_directory)
        options->work_directory = path_at(options, options->state_directory, "work");
    return 0;
}
