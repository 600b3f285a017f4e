/* The gateways that a mount names, and the idle connections to them. Safe from any thread. */
#pragma once

#include "engine/base/references.h"
#include "engine/hbase/socket.h"

#include <pthread.h>

typedef struct Gateway {
    char *host;
    uint16_t port;
    int64_t failed_at; /* on the steady clock; 0 if its last request was answered */
    VECTOR(int) idle;
} Gateway;

typedef struct Gateways {
    pthread_mutex_t lock; /* never held while waiting */
    VECTOR(Gateway) list;
    size_t turn;

    int64_t timeout;
    _Atomic int64_t answered_at; /* 0 until one has answered */
    atomic_bool given_up;        /* a request ran out of time, and none has been answered since */

    Counter requests;
    Counter retries;
    Counter bytes_sent;
    Counter bytes_received;
} Gateways;

typedef struct Connection {
    Gateway *gateway;
    int socket;
} Connection;

/* `hosts` is HOST[:PORT],... Call gateways_deinit() even if it fails. */
int gateways_init(Gateways *gateways, Slice hosts, int64_t timeout);
void gateways_deinit(Gateways *gateways);

/* Takes the gateways in turn, passing over those that failed lately. Always sets `gateway`. */
int gateways_connect(Gateways *gateways, Patience patience, Connection *connection);

typedef enum ConnectionFate {
    CONNECTION_ANSWERED,  /* it can be used again */
    CONNECTION_ABANDONED, /* a reply is on its way that nobody wants */
    CONNECTION_FAILED,
} ConnectionFate;

/* Follows each gateways_connect(), even one that failed. */
void gateways_release(Gateways *gateways, Connection connection, ConnectionFate fate);

void gateways_metrics(Gateways *gateways, Buffer *out);
