/*
 * Which runs of a stack to compact. Compaction is size-tiered: runs of about one size are merged
 * once there are several, so a byte is rewritten about once for each sixfold growth of its region.
 * During a load it waits for more of them, and afterwards it merges what was lightly compressed.
 */
#pragma once

#include "engine/lsm/shape.h"

/* Writers to a table with a stack this deep help to compact it first. */
enum { DEPTH_STALL = 40 };

typedef enum Urge {
    URGE_LOADING, /* in the background, during a load */
    URGE_ROUTINE, /* in the background */
    URGE_MINOR,   /* on command */
    URGE_MAJOR,
    URGE_SPACE, /* the disk is full */
} Urge;

typedef struct Selection {
    size_t first; /* from the oldest */
    size_t count; /* 0 if there is nothing to do */
    bool major;   /* every run, and every file that holds something which no longer counts */
} Selection;

/* `now` is the time by which data expires. */
Selection policy_select(const Stack *stack, const FamilyOptions *options, int64_t now, Urge urge);

/* Whether rewriting a part by itself would leave out nothing, and compress it no differently. */
bool policy_part_is_clean(const Part *part, const FamilyOptions *options, int64_t now);
