/* The requests that `ops` takes. */
#pragma once

#include "fs/tables/ops/pipeline.h"
#include "fs/tables/table_directory.h"

/* Whom the requests of one open file are made to. */
typedef struct Ops {
    Node *file;
    TableDirectory *directory;
    TableView view;
    Pipeline pipeline;
} Ops;

/* `fields` are the verb and its arguments. The request is carried out or joins the pipeline; if it
 * fails, it has had no effect and no reply. */
int request_run(Ops *ops, const Slice *fields, size_t count);
