#include "engine/hbase/gateways.h"

#include "engine/base/error.h"
#include "engine/base/metrics.h"
#include "engine/io/clock.h"

#include <glib.h>
#include <unistd.h>

enum { PORT_DEFAULT = 9090, IDLE_MAX = 8 };

/* How long a gateway that failed is left alone, if there is another. */
#define SHUN_TIME (30 * SECOND)

static int add_gateway(Gateways *gateways, Slice name)
{
    g_autofree char *uri = g_strdup_printf("hbase://%.*s", SLICE_ARGS(name));
    g_autofree char *host = NULL;
    int port = -1;
    if (strpbrk(uri, "@?#") || !g_uri_split_network(uri, 0, NULL, &host, &port, NULL) || !*host ||
        !port)
        return error_set(EINVAL, "%s is not a gateway's HOST:PORT", QUOTE(name));
    vector_push(&gateways->list, (Gateway){.host = memory_copy(host, strlen(host)),
                                           .port = port < 0 ? PORT_DEFAULT : (uint16_t)port});
    return 0;
}

int gateways_init(Gateways *gateways, Slice hosts, int64_t timeout)
{
    *gateways = (Gateways){.lock = PTHREAD_MUTEX_INITIALIZER, .timeout = timeout};
    int result = 0;
    for (bool more = true; more && result == 0;) {
        Slice name;
        more = slice_cut(&hosts, ',', &name);
        result = add_gateway(gateways, name);
    }
    return result;
}

static void close_idle(Gateway *gateway)
{
    while (gateway->idle.count)
        close(gateway->idle.items[--gateway->idle.count]);
}

void gateways_deinit(Gateways *gateways)
{
    for (size_t i = 0; i < gateways->list.count; i++) {
        Gateway *gateway = &gateways->list.items[i];
        close_idle(gateway);
        vector_free(&gateway->idle);
        free(gateway->host);
    }
    vector_free(&gateways->list);
    pthread_mutex_destroy(&gateways->lock);
}

static Gateway *choose(Gateways *gateways)
{
    int64_t now = clock_steady(clock_system());
    Gateway *longest_ago = gateways->list.items;
    for (size_t tried = 0; tried < gateways->list.count; tried++) {
        Gateway *gateway = &gateways->list.items[gateways->turn++ % gateways->list.count];
        if (!gateway->failed_at)
            return gateway;
        if (now - gateway->failed_at > SHUN_TIME) {
            gateway->failed_at = now; /* one request finds out whether it is back */
            return gateway;
        }
        if (gateway->failed_at < longest_ago->failed_at)
            longest_ago = gateway;
    }
    return longest_ago;
}

/* A gateway closes a connection that has been idle for a minute. */
static int take_idle(Gateway *gateway)
{
    while (gateway->idle.count) {
        int socket = gateway->idle.items[--gateway->idle.count];
        if (socket_is_quiet(socket))
            return socket;
        close(socket);
    }
    return -1;
}

int gateways_connect(Gateways *gateways, Patience patience, Connection *connection)
{
    pthread_mutex_lock(&gateways->lock);
    Gateway *gateway = choose(gateways);
    int socket = take_idle(gateway);
    pthread_mutex_unlock(&gateways->lock);
    if (socket < 0)
        socket = socket_connect(gateway->host, gateway->port, patience);
    *connection = (Connection){gateway, socket};
    return MIN(socket, 0);
}

void gateways_release(Gateways *gateways, Connection connection, ConnectionFate fate)
{
    int64_t now = clock_steady(clock_system());
    Gateway *gateway = connection.gateway;
    pthread_mutex_lock(&gateways->lock);
    if (fate == CONNECTION_FAILED) {
        gateway->failed_at = now;
        close_idle(gateway);
    } else if (fate == CONNECTION_ANSWERED) {
        gateway->failed_at = 0;
        gateways->answered_at = now;
        gateways->given_up = false;
    }
    if (fate == CONNECTION_ANSWERED && gateway->idle.count < IDLE_MAX)
        vector_push(&gateway->idle, connection.socket);
    else if (connection.socket >= 0)
        close(connection.socket);
    pthread_mutex_unlock(&gateways->lock);
}

void gateways_metrics(Gateways *gateways, Buffer *out)
{
    const MetricValue counters[] = {
        {{"hbase_requests_total", METRIC_COUNTER, "Requests sent to gateways."},
         gateways->requests},
        {{"hbase_retries_total", METRIC_COUNTER, "Requests tried again after a gateway failed."},
         gateways->retries},
        {{"hbase_sent_bytes_total", METRIC_COUNTER, "Bytes of requests."}, gateways->bytes_sent},
        {{"hbase_received_bytes_total", METRIC_COUNTER, "Bytes of replies."},
         gateways->bytes_received},
    };
    metrics_write(out, counters, COUNT_OF(counters));

    static const Metric up = {"hbase_gateway_up", METRIC_GAUGE,
                              "0 if the last request to this gateway failed."};
    metric_describe(out, &up);
    pthread_mutex_lock(&gateways->lock);
    for (size_t i = 0; i < gateways->list.count; i++) {
        const Gateway *gateway = &gateways->list.items[i];
        g_autofree char *name = g_strdup_printf("%s:%u", gateway->host, gateway->port);
        metric_sample(out, &up, &(MetricLabel){"gateway", slice_of(name)}, 1, !gateway->failed_at);
    }
    pthread_mutex_unlock(&gateways->lock);
}
