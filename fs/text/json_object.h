/* Reading JSON Lines: one object a line, as names and values in text. */
#pragma once

#include "engine/base/arena.h"

typedef struct JsonMember {
    Slice name;
    /* A string's bytes; nothing for null; anything else, even an array or an object, as written. */
    Slice value;
} JsonMember;

/* All zeroes is ready to read. */
typedef struct JsonReader {
    VECTOR(JsonMember) members; /* valid while the line is, and until the next call */
    Arena strings;
    struct yajl_handle_t *parser;
    Slice line;
    size_t depth;
    size_t nested_start;
    size_t object_end;
} JsonReader;

/* `line` must hold one object and nothing else, not even space. Undoes json_append_string()'s
 * \udcXX. */
int json_read_object(JsonReader *reader, Slice line);

void json_reader_free(JsonReader *reader);
