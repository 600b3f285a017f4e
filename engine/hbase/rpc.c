#include "engine/hbase/rpc.h"

#include "engine/base/cancel.h"
#include "engine/base/error.h"
#include "engine/io/clock.h"

#include <glib.h>

#define RETRY_PAUSE (50 * MILLISECOND)

/* Once a request has run out of time, those after it fail this soon, until one is answered. */
#define GIVEN_UP_TIMEOUT SECOND

enum { ADMIN_TIMEOUTS = 12 };

Buffer *rpc_begin(Rpc *rpc, Gateways *gateways, const char *method, RpcKind kind)
{
    rpc->gateways = gateways;
    rpc->method = method;
    rpc->kind = kind;
    rpc->sealed = rpc->patient = false;
    rpc->reply_max = REPLY_MAX;
    rpc->request.len = 0;
    thrift_put_word(&rpc->request, THRIFT_CALL);
    thrift_put_item(&rpc->request, slice_of(method));
    thrift_put_word(&rpc->request, 0);
    return &rpc->request;
}

static int64_t rpc_timeout(const Rpc *rpc)
{
    int64_t timeout = rpc->gateways->timeout;
    if (rpc->kind == RPC_ADMIN)
        return timeout * ADMIN_TIMEOUTS;
    return rpc->gateways->given_up && !rpc->patient ? MIN(timeout, GIVEN_UP_TIMEOUT) : timeout;
}

static bool is_repeatable(const Rpc *rpc)
{
    return rpc->kind == RPC_READ || rpc->kind == RPC_WRITE;
}

/* A gateway that hangs must leave time to ask another. */
static Patience attempt_patience(const Rpc *rpc, int64_t timeout)
{
    bool shared = is_repeatable(rpc) && rpc->gateways->list.count > 1;
    return (Patience){clock_steady(clock_system()) + timeout / (shared ? 3 : 1),
                      rpc->kind == RPC_READ};
}

static void release(Rpc *rpc, int result)
{
    bool abandoned = result == -EINTR || result == -EMSGSIZE;
    ConnectionFate failure = abandoned ? CONNECTION_ABANDONED : CONNECTION_FAILED;
    gateways_release(rpc->gateways, rpc->connection, result < 0 ? failure : CONNECTION_ANSWERED);
    rpc->in_flight = false;
}

static int send_request(Rpc *rpc, Patience patience)
{
    if (!rpc->sealed)
        thrift_end_struct(&rpc->request);
    rpc->sealed = true;
    int result = gateways_connect(rpc->gateways, patience, &rpc->connection);
    if (result == 0)
        result = socket_send(rpc->connection.socket, buffer_slice(&rpc->request), patience);
    if (result < 0) {
        release(rpc, result);
        return result;
    }
    rpc->in_flight = true;
    counter_add(&rpc->gateways->requests, 1);
    counter_add(&rpc->gateways->bytes_sent, rpc->request.len);
    return 0;
}

void rpc_send(Rpc *rpc)
{
    send_request(rpc, attempt_patience(rpc, MIN(rpc_timeout(rpc), GIVEN_UP_TIMEOUT)));
}

static int not_a_gateway(void)
{
    return error_set(EPROTO, "the reply is not that of HBase's Thrift2 gateway");
}

static int receive_reply(Rpc *rpc, Patience patience)
{
    Buffer *reply = &rpc->reply;
    ThriftWalk walk = thrift_walk_message();
    ThriftProgress progress = THRIFT_INCOMPLETE;
    int result = 0;
    reply->len = 0;
    while (result == 0 && progress == THRIFT_INCOMPLETE) {
        result = socket_receive(rpc->connection.socket, reply, patience);
        if (result < 0)
            break;
        progress = thrift_walk(&walk, buffer_slice(reply));
        if (progress == THRIFT_MALFORMED || (uint8_t)reply->data[0] != THRIFT_REPLY >> 24)
            result = not_a_gateway();
        else if (reply->len > rpc->reply_max)
            result =
                error_set(EMSGSIZE, "a reply is past the limit of %zu MiB", rpc->reply_max / MIB);
    }
    counter_add(&rpc->gateways->bytes_received, reply->len);
    release(rpc, result);
    return result;
}

/* Whether to try again, after a failure of something that may be repeated. */
static bool may_retry(Rpc *rpc, int result, size_t attempts, int64_t deadline)
{
    Gateways *gateways = rpc->gateways;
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

static int exchange(Rpc *rpc)
{
    int64_t timeout = rpc_timeout(rpc);
    int64_t deadline = clock_steady(clock_system()) + timeout;
    for (size_t attempts = 1;; attempts++) {
        Patience patience = attempt_patience(rpc, timeout);
        if (attempts > rpc->gateways->list.count)
            patience.deadline = MIN(patience.deadline, deadline + RETRY_PAUSE);
        if (patience.cancellable && !rpc->in_flight && cancel_check() < 0)
            return -EINTR;
        int result = rpc->in_flight ? 0 : send_request(rpc, patience);
        bool sent = result == 0;
        if (sent)
            result = receive_reply(rpc, patience);
        if (result == 0)
            return 0;

        bool in_doubt = sent && !is_repeatable(rpc);
        if (in_doubt || !may_retry(rpc, result, attempts, deadline)) {
            const Gateway *gateway = rpc->connection.gateway;
            bool is_own_error = result == -EINTR || result == -EMSGSIZE || result == -ETIMEDOUT;
            return error_wrap(is_own_error ? result : -EIO, "%sthe HBase gateway %s:%u",
                              in_doubt ? "the change may or may not have been made: " : "",
                              gateway->host, gateway->port);
        }
        counter_add(&rpc->gateways->retries, 1);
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
        {"already exists so cannot be added", EEXIST},
        {"ConcurrentTableModificationException", EBUSY},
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
    static const char *const noise[] = {"org.apache.hadoop.hbase.",
                                        "DoNotRetryIOException: ", "java.lang.RuntimeException: "};
    for (size_t i = 0; i < COUNT_OF(noise); i++) {
        if (slice_starts_with(line, slice_of(noise[i])))
            line = slice_skip(line, strlen(noise[i]));
    }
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
    return rpc_check_decoded(&in);
}

int rpc_finish(Rpc *rpc, Decoder *value)
{
    int result = exchange(rpc);
    rpc->answered = result == 0;
    return result < 0 ? result : reply_open(buffer_slice(&rpc->reply), rpc->method, value);
}

int rpc_check_decoded(const Decoder *value)
{
    return value->failed ? not_a_gateway() : 0;
}

void rpc_free(Rpc *rpc)
{
    if (rpc->in_flight)
        release(rpc, -EINTR);
    buffer_free(&rpc->request);
    buffer_free(&rpc->reply);
}
