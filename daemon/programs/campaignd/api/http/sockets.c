#include "api/http/sockets.h"

#include "campaign/files.h"
#include "campaign/units.h"

#include <netdb.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

/* ---- Unix ---- */

static int clear_way(const struct sockaddr_un *address, struct error *err)
{
    const char *path = address->sun_path;
    struct stat status;
    if (lstat(path, &status) < 0) {
        AUTO_FREE char *folder = xstrndup(path, (size_t)(path_basename(path) - path));
        return *folder ? directory_create(folder, err) : 0;
    }
    if (!S_ISSOCK(status.st_mode))
        return error_set(err, ERROR_CONFLICT,
                         "%s exists and is not a socket; choose another --socket", path);
    AUTO_CLOSE int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (connect(probe, (const struct sockaddr *)address, sizeof *address) == 0)
        return error_set(err, ERROR_CONFLICT,
                         "another daemon listens on %s; choose another --socket", path);
    return unlink(path) == 0 ? 0 : error_errno(err, "cannot replace %s", path);
}

int unix_listen(const char *path, struct error *err)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (strlen(path) >= sizeof address.sun_path)
        return error_set(err, ERROR_INVALID,
                         "%s is longer than the %zu bytes that a socket's path may have; choose a "
                         "shorter --socket",
                         path, sizeof address.sun_path - 1);
    memcpy(address.sun_path, path, strlen(path));
    if (clear_way(&address, err) < 0)
        return -1;
    /* On Linux the file takes its mode from the socket, so it is never open to others. */
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd >= 0 && fchmod(fd, 0600) == 0 &&
        bind(fd, (const struct sockaddr *)&address, sizeof address) == 0 &&
        listen(fd, SOMAXCONN) == 0)
        return fd;
    error_errno(err, "cannot listen on %s", path);
    close_variable(&fd);
    return -1;
}

char *unix_path(int listener)
{
    struct sockaddr_un address = {0};
    getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    return xstrndup(address.sun_path, strnlen(address.sun_path, sizeof address.sun_path));
}

/* ---- TCP ---- */

/* The port is lent. */
static char *split_address(const char *address, const char **port, struct error *err)
{
    const char *colon = strrchr(address, ':');
    size_t length = colon ? (size_t)(colon - address) : 0;
    bool brackets = length > 2 && *address == '[' && colon[-1] == ']';
    int64_t number = 0;
    if (length && (brackets || !memchr(address, ':', length)) &&
        parse_integer(colon + 1, &number) && number >= 0 && number <= UINT16_MAX) {
        *port = colon + 1;
        return brackets ? xstrndup(address + 1, length - 2) : xstrndup(address, length);
    }
    error_set(err, ERROR_INVALID,
              "cannot listen on '%.200s'; write HOST:PORT, as in 127.0.0.1:8642 or [::1]:8642, "
              "with port 0 for any free one",
              address);
    return NULL;
}

int tcp_check_address(const char *address, struct error *err)
{
    const char *port = NULL;
    AUTO_FREE char *host = split_address(address, &port, err);
    return host ? 0 : -1;
}

static bool is_loopback(const struct addrinfo *place)
{
    if (place->ai_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)place->ai_addr)->sin6_addr);
    in_addr_t address = ntohl(((const struct sockaddr_in *)place->ai_addr)->sin_addr.s_addr);
    return address >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

static int bind_place(const struct addrinfo *place, const struct tcp_settings *settings,
                      struct error *err)
{
    if (!settings->certificate && !settings->allow_plain && !is_loopback(place))
        return error_set(err, ERROR_INVALID,
                         "%s is not a loopback address, so tokens would cross the network in the "
                         "clear; give --tls-cert and --tls-key, or accept that with --allow-plain",
                         settings->address);
    int fd = socket(place->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(fd, place->ai_addr, place->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0)
        return fd;
    error_errno(err, "cannot listen on %s", settings->address);
    close_variable(&fd);
    return -1;
}

/* A certificate is for a name. Without one the URL has the number, since another user could
 * listen on the name's other addresses. */
static char *url_of(int fd, const char *certified_host)
{
    struct sockaddr_storage address;
    socklen_t size = sizeof address;
    char number[NI_MAXHOST] = "";
    char port[NI_MAXSERV] = "";
    if (getsockname(fd, (struct sockaddr *)&address, &size) == 0)
        getnameinfo((struct sockaddr *)&address, size, number, sizeof number, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV);
    const char *host = certified_host ? certified_host : number;
    return xformat(strchr(host, ':') ? "%s://[%s]:%s" : "%s://%s:%s",
                   certified_host ? "https" : "http", host, port);
}

int tcp_listen(const struct tcp_settings *settings, char **url, struct error *err)
{
    const char *port = NULL;
    AUTO_FREE char *host = split_address(settings->address, &port, err);
    if (!host)
        return -1;
    struct addrinfo *places = NULL;
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int fault = getaddrinfo(host, port, &hints, &places);
    if (fault)
        return error_set(err, ERROR_INVALID, "cannot listen on %s: %s", settings->address,
                         gai_strerror(fault));
    int fd = -1;
    for (const struct addrinfo *place = places; place && fd < 0; place = place->ai_next)
        fd = bind_place(place, settings, err);
    freeaddrinfo(places);
    if (fd >= 0)
        *url = url_of(fd, settings->certificate ? host : NULL);
    return fd;
}
