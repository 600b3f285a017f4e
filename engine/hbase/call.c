#include "engine/hbase/call.h"

#include "engine/base/cancel.h"
#include "engine/base/error.h"
#include "engine/io/clock.h"

#include <glib.h>

#define RETRY_PAUSE (50 * MILLISECOND)

/* Once a request has run out of time, those after it fail this soon, until one is answered. */
#define GIVEN_UP_TIMEOUT SECOND

enum { ADMIN_TIMEOUTS = 12 };

Buffer *call_begin(Call *call, Gateways *gateways, const char *method, CallKind kind)
{
    call->gateways = gateways;
    call->method = method;
    call->kind = kind;
    call->sealed = false;
    call->request.len = 0;
    thrift_put_word(&call->request, THRIFT_CALL);
    thrift_put_item(&call->request, slice_of(method));
    thrift_put_word(&call->request, 0);
    return &call->request;
}

static int64_t call_timeout(const Call *call)
{
    int64_t timeout = call->gateways->timeout;
    if (call->kind == CALL_ADMIN)
        return timeout * ADMIN_TIMEOUTS;
    return call->gateways->given_up ? MIN(timeout, GIVEN_UP_TIMEOUT) : timeout;
}

static bool is_repeatable(const Call *call)
{
    return call->kind == CALL_READ || call->kind == CALL_WRITE;
}

/* A gateway that hangs must leave time to ask another. */
static Patience attempt_patience(const Call *call, int64_t timeout)
{
    bool shared = is_repeatable(call) && call->gateways->list.count > 1;
    return (Patience){clock_steady(clock_system()) + timeout / (shared ? 3 : 1),
                      call->kind == CALL_READ};
}

static void release(Call *call, int result)
{
    bool abandoned = result == -EINTR || result == -EMSGSIZE;
    ConnectionFate failure = abandoned ? CONNECTION_ABANDONED : CONNECTION_FAILED;
    gateways_release(call->gateways, call->connection, result < 0 ? failure : CONNECTION_ANSWERED);
    call->in_flight = false;
}

static int send_request(Call *call, Patience patience)
{
    if (!call->sealed)
        thrift_end_struct(&call->request);
    call->sealed = true;
    int result = gateways_connect(call->gateways, patience, &call->connection);
    if (result == 0)
        result = socket_send(call->connection.socket, buffer_slice(&call->request), patience);
    if (result < 0) {
        release(call, result);
        return result;
    }
    call->in_flight = true;
    counter_add(&call->gateways->requests, 1);
    counter_add(&call->gateways->bytes_sent, call->request.len);
    return 0;
}

void call_send(Call *call)
{
    send_request(call, attempt_patience(call, MIN(call_timeout(call), GIVEN_UP_TIMEOUT)));
}

static int not_a_gateway(void)
{
    return error_set(EPROTO, "the reply is not that of HBase's Thrift2 gateway");
}

static int receive_reply(Call *call, Patience patience)
{
    Buffer *reply = &call->reply;
    ThriftWalk walk = thrift_walk_message();
    ThriftProgress progress = THRIFT_INCOMPLETE;
    int result = 0;
    reply->len = 0;
    while (result == 0 && progress == THRIFT_INCOMPLETE) {
        result = socket_receive(call->connection.socket, reply, patience);
        if (result < 0)
            break;
        progress = thrift_walk(&walk, buffer_slice(reply));
        if (progress == THRIFT_MALFORMED || (uint8_t)reply->data[0] != THRIFT_REPLY >> 24)
            result = not_a_gateway();
        else if (reply->len > REPLY_MAX)
            result = error_set(EMSGSIZE, "a reply is past the limit of %zu MiB", REPLY_MAX / MIB);
    }
    counter_add(&call->gateways->bytes_received, reply->len);
    release(call, result);
    return result;
}

/* Whether to try again after a failure that left nothing done, or nothing that may not be redone.
 */
static bool may_retry(Call *call, int result, size_t attempts, int64_t deadline)
{
    Gateways *gateways = call->gateways;
    if (result == -EINTR || result == -EMSGSIZE)
        return false;
    if (!gateways->answered_at) /* a wrong address is reported at once */
        return attempts < gateways->list.count;
    if (attempts >= gateways->list.count)
        g_usleep(RETRY_PAUSE);
    if (clock_steady(clock_system()) < deadline)
        return true;
    gateways->given_up = true;
    return false;
}

static int exchange(Call *call)
{
    int64_t timeout = call_timeout(call);
    int64_t deadline = clock_steady(clock_system()) + timeout;
    for (size_t attempts = 1;; attempts++) {
        Patience patience = attempt_patience(call, timeout);
        if (attempts > call->gateways->list.count)
            patience.deadline = MIN(patience.deadline, deadline + RETRY_PAUSE);
        if (patience.cancellable && !call->in_flight && cancel_check() < 0)
            return -EINTR;
        int result = call->in_flight ? 0 : send_request(call, patience);
        bool sent = result == 0;
        if (sent)
            result = receive_reply(call, patience);
        if (result == 0)
            return 0;

        bool in_doubt = sent && !is_repeatable(call);
        if (in_doubt || !may_retry(call, result, attempts, deadline)) {
            const Gateway *gateway = call->connection.gateway;
            bool is_own_error = result == -EINTR || result == -EMSGSIZE || result == -ETIMEDOUT;
            return error_wrap(is_own_error ? result : -EIO, "%sthe HBase gateway %s:%u",
                              in_doubt ? "the change may or may not have been made: " : "",
                              gateway->host, gateway->port);
        }
        counter_add(&call->gateways->retries, 1);
    }
}

/* HBase's exceptions arrive as text: "org.apache...SomeException: cause", then a stack trace. */
static int refusal(Slice message)
{
    static const struct {
        const char *text;
        int code;
    } kinds[] = {
        {"TableExistsException", EEXIST},
        {"NamespaceExistException", EEXIST},
        {"TableNotFoundException", ENOENT},
        {"NamespaceNotFoundException", ENOENT},
        {"NoSuchColumnFamily", ENOENT},
        {"AccessDeniedException", EACCES},
        {"Read-only mode", EROFS},
        {"region is read only", EROFS},
        {"TableNotEnabledException", EAGAIN},
        {"SpaceLimitingException", EDQUOT},
        {"sanity.checks", ENOTSUP},
    };
    Slice line;
    slice_cut(&message, '\n', &line);
    int code = EIO;
    for (size_t i = 0; i < COUNT_OF(kinds) && line.len; i++) {
        if (memmem(line.data, line.len, kinds[i].text, strlen(kinds[i].text)))
            code = kinds[i].code;
    }
    Slice package = SLICE("org.apache.hadoop.hbase.");
    if (slice_starts_with(line, package))
        line = slice_skip(line, package.len);
    return error_set(code, "HBase refused: %s", QUOTE(line));
}

int reply_open(Slice reply, const char *method, Decoder *value)
{
    Decoder in = decoder_of(reply);
    uint32_t kind = thrift_word(&in);
    Slice answered = thrift_bytes(&in);
    thrift_word(&in);
    if ((kind != THRIFT_REPLY && kind != THRIFT_EXCEPTION) || !slice_is(answered, method))
        return not_a_gateway();

    /* Field 0 is the value, and any other an exception. Each kind begins with its message. */
    ThriftField field = kind == THRIFT_REPLY ? thrift_field(&in) : 0;
    if (kind == THRIFT_EXCEPTION || field & UINT16_MAX) {
        bool explained = thrift_find(&in, THRIFT_FIELD(1, THRIFT_BYTES));
        return refusal(explained ? thrift_bytes(&in) : SLICE("no reason given"));
    }
    if (value)
        *value = in;
    return call_check_decoded(&in);
}

int call_finish(Call *call, Decoder *value)
{
    int result = exchange(call);
    return result < 0 ? result : reply_open(buffer_slice(&call->reply), call->method, value);
}

int call_check_decoded(const Decoder *value)
{
    return value->failed ? not_a_gateway() : 0;
}

void call_free(Call *call)
{
    if (call->in_flight)
        release(call, -EINTR);
    buffer_free(&call->request);
    buffer_free(&call->reply);
}
