#include "tests/bench/series/server.h"

#include "tests/bench/harness/files.h"
#include "tests/bench/harness/process.h"
#include "tests/bench/harness/workers.h"

#include <curl/curl.h>
#include <errno.h>
#include <netinet/in.h>
#include <stdatomic.h>
#include <unistd.h>

/* About 10,000 lines, the batch that TSBS sends. */
enum { BATCH_BYTES = 3500 * KIB, SOCKET_BUFFER = 512 * KIB };

static struct {
    pid_t process;
    Text address;
    struct curl_slist *headers;
    CURL *connection;
} server;

Text server_free_address(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t len = sizeof(address);
    int probe = socket(AF_INET, SOCK_STREAM, 0);
    bench_check(bind(probe, (struct sockaddr *)&address, len) == 0 &&
                    getsockname(probe, (struct sockaddr *)&address, &len) == 0,
                "no free port: %s", strerror(errno));
    close(probe);
    return text_format("127.0.0.1:%d", ntohs(address.sin_port));
}

static size_t receive(char *data, size_t size, size_t count, void *reply)
{
    buffer_append(reply, (Slice){data, size * count});
    return size * count;
}

static CURL *connection_open(void)
{
    CURL *connection = curl_easy_init();
    curl_easy_setopt(connection, CURLOPT_PROXY, "");
    curl_easy_setopt(connection, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(connection, CURLOPT_HTTPHEADER, server.headers);
    curl_easy_setopt(connection, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(connection, CURLOPT_BUFFERSIZE, (long)SOCKET_BUFFER);
    curl_easy_setopt(connection, CURLOPT_UPLOAD_BUFFERSIZE, (long)SOCKET_BUFFER);
    return connection;
}

static void aim(CURL *connection, const char *request, Buffer *reply)
{
    curl_easy_setopt(connection, CURLOPT_URL, TEXT("http://%s%s", server.address.text, request));
    curl_easy_setopt(connection, CURLOPT_WRITEDATA, reply);
}

static void post(CURL *connection, const char *request, Slice body, Buffer *reply)
{
    aim(connection, request, reply);
    curl_easy_setopt(connection, CURLOPT_POSTFIELDSIZE, (long)body.len);
    curl_easy_setopt(connection, CURLOPT_POSTFIELDS, body.data);
    CURLcode result = curl_easy_perform(connection);
    bench_check(result == CURLE_OK, "%s: %s", request, curl_easy_strerror(result));
    long status = 0;
    curl_easy_getinfo(connection, CURLINFO_RESPONSE_CODE, &status);
    bench_check(status / 100 == 2, "%s: status %ld: %s", request, status, buffer_text(reply));
}

void server_start(const char *command, const char *address)
{
    process_shell("mkdir " SERVER_DATA "; sync -f .");
    server.process = process_start(TEXT("exec %s", command));
    server.address = text_format("%s", address);
    server.headers = curl_slist_append(NULL, "Expect:");
    server.headers = curl_slist_append(server.headers, "Accept: application/csv");
    server.headers = curl_slist_append(server.headers, "Content-Type: text/plain");
    server.connection = connection_open();

    Buffer reply = {0};
    aim(server.connection, "/ping", &reply);
    double deadline = bench_now() + 60;
    while (curl_easy_perform(server.connection) != CURLE_OK) {
        bench_check(process_running(server.process) && bench_now() < deadline, "no answer from: %s",
                    command);
        g_usleep(20000);
    }
    buffer_free(&reply);
}

double server_stop(const char *folders)
{
    curl_easy_cleanup(server.connection);
    curl_slist_free_all(server.headers);
    process_stop(server.process);
    double bytes = file_tree_bytes(folders);
    process_shell("rm -rf " SERVER_DATA);
    return bytes;
}

Text server_escape(const char *text)
{
    g_autofree char *escaped = g_uri_escape_string(text, "(),:*", false);
    return text_format("%s", escaped);
}

void server_fetch(const char *request, Buffer *reply)
{
    post(server.connection, request, SLICE_EMPTY, reply);
}

void server_tell(const char *request)
{
    Buffer reply = {0};
    server_fetch(request, &reply);
    buffer_free(&reply);
}

typedef struct Upload {
    const char *request;
    Slice lines;
    atomic_size_t next_batch;
} Upload;

/* Where batch number `batch` starts: at the first line that starts in it. */
static const char *batch_start(Slice lines, size_t batch)
{
    if (batch * BATCH_BYTES >= lines.len)
        return lines.data + lines.len;
    return batch ? (char *)rawmemchr(lines.data + batch * BATCH_BYTES, '\n') + 1 : lines.data;
}

static gpointer upload_batches(gpointer context)
{
    Upload *upload = context;
    CURL *connection = connection_open();
    Buffer reply = {0};
    for (;;) {
        size_t batch = upload->next_batch++;
        Slice body =
            slice_between(batch_start(upload->lines, batch), batch_start(upload->lines, batch + 1));
        if (!body.len)
            break;
        post(connection, upload->request, body, &reply);
    }
    buffer_free(&reply);
    curl_easy_cleanup(connection);
    return NULL;
}

void server_upload(const char *request, const char *path)
{
    Upload upload = {.request = request, .lines = file_map(path)};
    workers_run(upload_batches, &upload);
    file_unmap(upload.lines);
}
