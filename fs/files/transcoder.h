/* Turns a stream in some encoding into UTF-8, wherever its characters are cut. */
#pragma once

#include "engine/base/buffer.h"

#include <glib.h>

typedef struct Transcoder {
    GIConv converter;
    Buffer rest; /* the start of a character */
} Transcoder;

int transcoder_open(Transcoder *transcoder, const char *encoding);

/* Appends what it can. Fails at bytes that the encoding does not have. */
int transcoder_feed(Transcoder *transcoder, Slice bytes, Buffer *out);

void transcoder_close(Transcoder *transcoder);
