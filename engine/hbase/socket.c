#include "engine/hbase/socket.h"

#include "engine/base/cancel.h"
#include "engine/base/error.h"
#include "engine/io/clock.h"

#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#define CANCEL_INTERVAL (20 * MILLISECOND)
#define RECEIVE_MIN (2 * KIB)

static int system_error(int code)
{
    return error_set(code, "%s", strerror(code));
}

static int await(int socket, short events, Patience patience)
{
    for (;;) {
        int64_t left = patience.deadline - clock_steady(clock_system());
        if (left <= 0)
            return error_set(ETIMEDOUT, "no answer in time");
        struct pollfd watch = {.fd = socket, .events = events};
        int ready = poll(&watch, 1, (int)(MIN(left, CANCEL_INTERVAL) / MILLISECOND) + 1);
        if (ready > 0)
            return 0;
        if (ready < 0 && errno != EINTR)
            return system_error(errno);
        if (patience.cancellable && cancel_check() < 0)
            return -EINTR;
    }
}

static int connect_to(const struct addrinfo *address, Patience patience)
{
    int fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return system_error(errno);
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));

    int code = connect(fd, address->ai_addr, address->ai_addrlen) < 0 ? errno : 0;
    int result = code == EINPROGRESS ? await(fd, POLLOUT, patience) : 0;
    if (code == EINPROGRESS && result == 0)
        getsockopt(fd, SOL_SOCKET, SO_ERROR, &code, &(socklen_t){sizeof code});
    if (result == 0 && code)
        result = system_error(code);
    if (result == 0)
        return fd;
    close(fd);
    return result;
}

int socket_connect(const char *host, uint16_t port, Patience patience)
{
    char service[8];
    snprintf(service, sizeof service, "%u", port);
    struct addrinfo *found = NULL;
    int code = getaddrinfo(host, service, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (code)
        return error_set(EHOSTUNREACH, "%s", gai_strerror(code));
    int result = -EHOSTUNREACH;
    for (struct addrinfo *at = found; at && result < 0 && result != -EINTR; at = at->ai_next)
        result = connect_to(at, patience);
    freeaddrinfo(found);
    return result;
}

int socket_send(int socket, Slice bytes, Patience patience)
{
    int result = 0;
    while (result == 0 && bytes.len) {
        ssize_t sent = send(socket, bytes.data, bytes.len, MSG_NOSIGNAL);
        if (sent >= 0)
            bytes = slice_skip(bytes, (size_t)sent);
        else
            result = errno == EAGAIN ? await(socket, POLLOUT, patience) : system_error(errno);
    }
    return result;
}

int socket_receive(int socket, Buffer *into, Patience patience)
{
    char *room = buffer_reserve(into, RECEIVE_MIN);
    for (;;) {
        int result = await(socket, POLLIN, patience);
        if (result < 0)
            return result;
        ssize_t got = recv(socket, room, into->capacity - into->len, 0);
        if (got == 0)
            return error_set(ECONNRESET, "it closed the connection");
        if (got < 0 && errno != EAGAIN)
            return system_error(errno);
        if (got > 0) {
            buffer_commit(into, room + got);
            return 0;
        }
    }
}

bool socket_is_quiet(int socket)
{
    return poll(&(struct pollfd){.fd = socket, .events = POLLIN}, 1, 0) == 0;
}
