/*
 * The threads that serve requests.
 *
 * Waking a thread costs more than most requests do. So one thread, the reader, takes a request,
 * serves it and goes back for the next, polling briefly before it sleeps. A second stands by, and
 * becomes the reader when the first has been away for a tick, or at once if slow requests are
 * coming from several processes. More are started as needed, so a request may wait as long as it
 * likes. With nothing to do, all of them sleep.
 *
 * The kernel does not wait for a RELEASE, so no request is read until that one has been served.
 */
#pragma once

#include <stddef.h>

struct fuse_session;
typedef struct Loop Loop;

int loop_start(struct fuse_session *session, Loop **loop);

/* A descriptor that becomes readable when the kernel has ended the session. */
int loop_ended(const Loop *loop);

/* Ends the requests that are waiting, lets the others finish, and frees the loop. */
void loop_stop(Loop *loop);

/* Room for a reply, which belongs to the calling thread. */
char *loop_reply_space(size_t len);
