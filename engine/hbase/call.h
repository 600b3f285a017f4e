/*
 * One request to a gateway, and its reply.
 *
 * A connection that fails, or a gateway that hangs, is tried again, on another gateway if there is
 * one, until the mount's time-out. What HBase refuses is not: the gateway has retried already.
 */
#pragma once

#include "engine/hbase/gateways.h"
#include "engine/hbase/thrift.h"

/* A longer reply is -EMSGSIZE. */
#define REPLY_MAX (128 * MIB)

typedef enum CallKind {
    CALL_READ,  /* may be repeated, and cancelled */
    CALL_WRITE, /* may be repeated, since it names the times of its cells */
    CALL_ONCE,  /* once sent, is never repeated; a lost reply is an error */
    CALL_ADMIN, /* likewise, and is given longer */
} CallKind;

/* All zeroes is a call that is ready for call_begin(), as is one that has finished. */
typedef struct Call {
    Gateways *gateways;
    const char *method;
    CallKind kind;
    Buffer request;
    Buffer reply;
    bool sealed;    /* the request is complete */
    bool in_flight; /* it has been sent on `connection` */
    Connection connection;
} Call;

/* Returns the buffer to which the caller appends the arguments, as fields. */
Buffer *call_begin(Call *call, Gateways *gateways, const char *method, CallKind kind);

/* Sends a repeatable request now, so that other work can be done before call_finish(). */
void call_send(Call *call);

/* Waits for the reply. `value`, if not NULL, then reads what the method returned. */
int call_finish(Call *call, Decoder *value);

/* -EPROTO if the decoder met something that no gateway sends. */
int call_check_decoded(const Decoder *value);

/* Abandons the request, if it is in flight. */
void call_free(Call *call);

/* What call_finish() makes of a whole reply: its value, or the error that it stands for. */
int reply_open(Slice reply, const char *method, Decoder *value);
