/* A client of TABLE's `ops` file that pipelines its requests. */
#pragma once

#include "tests/bench/tables/cells.h"

typedef struct Pipeline {
    int descriptor;
    Buffer requests; /* append whole lines here, then call pipeline_pump() */
    Buffer replies;
    Digest *found; /* takes the cells in the replies; where NULL they are dropped */
} Pipeline;

Pipeline pipeline_open(Digest *found);

/* Sends the requests, and reads all of their replies. */
void pipeline_exchange(Pipeline *pipeline);

/* The same, if there are enough of them. */
void pipeline_pump(Pipeline *pipeline);

/* Sends what is left. */
void pipeline_close(Pipeline *pipeline);
