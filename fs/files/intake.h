/* Feeds a sink the records in a stream of text, wherever that is cut. bulk.c has the rest of what a
 * bulk file does: encodings, descriptors, and the last close. */
#pragma once

#include "fs/files/bulk.h"

/* All zeroes, with a file, a sink and a line of 1, is ready. */
typedef struct Intake {
    Node *file;
    Sink *sink;
    uint64_t line;    /* the number of the line that `pending` starts on */
    Buffer pending;   /* the start of a record that is not yet whole */
    size_t validated; /* how much of that is known to be UTF-8 */
    size_t charged;
    bool discarding; /* the rest of a line that was too long */
    uint64_t skipped;
    int64_t last_logged;
} Intake;

/* Stores the records that these bytes complete. */
int intake_feed(Intake *intake, Slice bytes);

/* Counts a bad record and puts its line in the message. 0 if it is to be skipped, else `result`. */
int intake_refuse(Intake *intake, int result);

void intake_drop_pending(Intake *intake);
void intake_free(Intake *intake);
