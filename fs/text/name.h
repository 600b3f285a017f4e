/*
 * Keys as file names, and as the values of views.
 *
 * Every key has one name and every name one key. A name is its key, but that '/', control bytes,
 * invalid UTF-8 and the keys "." and ".." are written %XX, the empty key is "%-", and a '%' that
 * would read as one of those is "%25". A name too long for a directory is cut, and ends in "%~"
 * and a hash of the key.
 */
#pragma once

#include "engine/base/buffer.h"

enum { NAME_BYTES_MAX = 255 };

typedef enum NameKind {
    NAME_WHOLE,
    NAME_SHORTENED, /* it spells only the start of its key */
} NameKind;

/* Appends the name of `key`. */
NameKind name_encode(Slice key, Buffer *name);

/* Appends the key, or its start, and returns a NameKind. Refuses raw bytes that need escapes. */
int name_decode(Slice name, Buffer *key);

/* Appends `text` as the value of a view or the word of a command, and the reverse. */
void percent_encode(Slice text, Buffer *out);
void percent_decode(Slice text, Buffer *out);
