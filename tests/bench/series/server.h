/* A peer that speaks HTTP on loopback and keeps its data in SERVER_DATA. One runs at a time. */
#pragma once

#include "tests/bench/bench.h"

#define SERVER_DATA "server"

/* "127.0.0.1:PORT", for a port that is free now. */
Text server_free_address(void);

/* Runs `command`, which will listen on `address`, and waits until /ping answers. */
void server_start(const char *command, const char *address);

/* Stops it, and returns the bytes in `folders`. */
double server_stop(const char *folders);

/* `text`, made fit for a query string. */
Text server_escape(const char *text);

/* POSTs to `request`, a path and its query string, and appends the reply, CSV where offered. */
void server_fetch(const char *request, Buffer *reply);

/* The same, where the reply is of no use. */
void server_tell(const char *request);

/* POSTs a file in batches of whole lines, on a kept-alive connection for each core. */
void server_upload(const char *request, const char *path);
