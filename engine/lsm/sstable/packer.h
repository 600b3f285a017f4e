/*
 * Compressing a section's blocks on a second thread, while the first makes the next section's.
 * Compression is more than half the work of a flush or a compaction.
 */
#pragma once

#include "engine/lsm/sstable/index.h"

#include <pthread.h>
#include <semaphore.h>

typedef struct PackedBlock {
    size_t key_offset; /* its last row and qualifier, in the section's `raw` */
    size_t row_len;
    size_t qualifier_len;
    size_t raw_offset; /* its contents, likewise */
    size_t raw_len;
    Extent through;
    int64_t newest;
    size_t packed_offset; /* these two are the packer's */
    size_t packed_len;
} PackedBlock;

typedef VECTOR(uint64_t) HashList;

typedef struct Section {
    VECTOR(PackedBlock) blocks;
    HashList row_hashes;
    Buffer raw;
    Buffer packed;
} Section;

void section_clear(Section *section);
void section_free(Section *section);

/* Set `compression`, and leave the rest zero. */
typedef struct Packer {
    int compression;
    Section *section; /* between start and finish */
    atomic_size_t next_block;

    bool has_thread;
    bool helping;
    pthread_t thread;
    sem_t started;
    sem_t finished;
} Packer;

/* The section is the packer's until packer_finish(), which does what the thread has not. */
void packer_start(Packer *packer, Section *section);
void packer_finish(Packer *packer);

void packer_free(Packer *packer);
