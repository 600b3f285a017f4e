/*
 * One request to a gateway, and its reply.
 *
 * A connection that fails, or a gateway that hangs, is tried again, on another gateway if there is
 * one, until the mount's time-out. What HBase refuses is not: the gateway has retried already.
 */
#pragma once

#include "engine/hbase/gateways.h"
#include "engine/hbase/thrift.h"

#define REPLY_MAX (128 * MIB)

typedef enum RpcKind {
    RPC_READ,  /* may be repeated, and cancelled */
    RPC_WRITE, /* may be repeated, since it names the times of its cells */
    RPC_ONCE,  /* once sent, is never repeated; a lost reply is an error */
    RPC_ADMIN, /* likewise, and is given longer */
} RpcKind;

/* All zeroes is ready for rpc_begin(), as is one that has finished. */
typedef struct Rpc {
    Gateways *gateways;
    const char *method;
    RpcKind kind;
    Buffer request;
    Buffer reply;
    size_t reply_max; /* a longer one is -EMSGSIZE; may be lowered after rpc_begin() */
    bool patient;     /* gets its whole time-out, even if the request before it ran out of time */
    bool sealed;      /* the request is complete */
    bool in_flight;   /* it has been sent on `connection` */
    bool answered;    /* so a failure is a refusal by HBase */
    Connection connection;
} Rpc;

/* Returns the buffer to which the caller appends the arguments, as fields. */
Buffer *rpc_begin(Rpc *rpc, Gateways *gateways, const char *method, RpcKind kind);

/* Sends a repeatable request now, so that other work can be done before rpc_finish(). */
void rpc_send(Rpc *rpc);

/* Waits for the reply. `value`, if not NULL, then reads what the method returned. */
int rpc_finish(Rpc *rpc, Decoder *value);

/* -EPROTO if the decoder met something that no gateway sends. */
int rpc_check_decoded(const Decoder *value);

/* Abandons the request, if it is in flight. */
void rpc_free(Rpc *rpc);

/* What rpc_finish() makes of a whole reply: its value, or the error that it stands for. */
int reply_open(Slice reply, const char *method, Decoder *value);
