/* A TCP connection on which nothing waits past a deadline. */
#pragma once

#include "engine/base/buffer.h"

/* When to give up, with -ETIMEDOUT, and whether cancel_check() may end the wait before that. */
typedef struct Patience {
    int64_t deadline; /* on the system's steady clock */
    bool cancellable;
} Patience;

/* Returns the descriptor. */
int socket_connect(const char *host, uint16_t port, Patience patience);

int socket_send(int socket, Slice bytes, Patience patience);

/* Appends at least one byte. The end of the stream is -ECONNRESET. */
int socket_receive(int socket, Buffer *into, Patience patience);

/* False if the peer has closed it, or has sent what nobody asked for. */
bool socket_is_quiet(int socket);
