/* The rows of a scan, fetched a page at a time. */
#pragma once

#include "engine/hbase/reading.h"

typedef struct Pages {
    const Reading *reading;
    bool plain; /* HBase is asked to filter nothing, since that took too long or too much */
    uint32_t size;
    uint32_t cell_limit;

    Lookup lookups[2]; /* the page being read, and the next */
    size_t current;
    size_t next_row;
    bool requested; /* the next page has been asked for */
    size_t charged;

    /* Where the next page begins. */
    Buffer last_key;
    size_t next_lookup; /* an index into the scan's rows... */
    size_t end_lookup;  /* ...and the one after those requested */
    size_t fetched;
    bool finished;
} Pages;

typedef struct PageRow {
    Slice key;
    Cells cells; /* with marks and the columns of conditions */
    bool whole;  /* if not, `cells` is of no use: see wide_row.h */
} PageRow;

void pages_init(Pages *pages, const Reading *reading);
void pages_deinit(Pages *pages);

/* 1 and a row whose key passes, valid until the next call; or 0 at the end. */
int pages_next(Pages *pages, PageRow *row);
