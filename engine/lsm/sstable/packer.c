#include "engine/lsm/sstable/packer.h"

#include "engine/base/wait.h"
#include "engine/cell.h"

/* Less than this is not worth waking a thread for. */
#define SHARED_BYTES_MIN (128 * KIB)

void section_clear(Section *section)
{
    section->blocks.count = section->row_hashes.count = section->raw.len = 0;
}

void section_free(Section *section)
{
    vector_free(&section->blocks);
    vector_free(&section->row_hashes);
    buffer_free(&section->raw);
    buffer_free(&section->packed);
}

static void pack_remaining(Packer *packer)
{
    Section *section = packer->section;
    for (size_t i = packer->next_block++; i < section->blocks.count; i = packer->next_block++) {
        PackedBlock *block = &section->blocks.items[i];
        block->packed_len =
            page_pack((Slice){section->raw.data + block->raw_offset, block->raw_len},
                      packer->compression, section->packed.data + block->packed_offset);
    }
}

static void *help(void *argument)
{
    Packer *packer = argument;
    for (wait_for_post(&packer->started); packer->section; wait_for_post(&packer->started)) {
        pack_remaining(packer);
        sem_post(&packer->finished);
    }
    return NULL;
}

static bool ensure_thread(Packer *packer)
{
    if (!packer->has_thread) {
        sem_init(&packer->started, 0, 0);
        sem_init(&packer->finished, 0, 0);
        packer->has_thread = pthread_create(&packer->thread, NULL, help, packer) == 0;
    }
    return packer->has_thread;
}

void packer_start(Packer *packer, Section *section)
{
    size_t room = 0;
    for (size_t i = 0; i < section->blocks.count; i++) {
        section->blocks.items[i].packed_offset = room;
        room += page_pack_bound(section->blocks.items[i].raw_len);
    }
    buffer_reserve(&section->packed, room);
    packer->section = section;
    packer->next_block = 0;
    packer->helping = section->raw.len >= SHARED_BYTES_MIN &&
                      packer->compression != COMPRESSION_NONE && ensure_thread(packer);
    if (packer->helping)
        sem_post(&packer->started);
}

void packer_finish(Packer *packer)
{
    if (!packer->section)
        return;
    pack_remaining(packer);
    /* If the thread has not even woken, take the call back rather than wait for it. */
    if (packer->helping && sem_trywait(&packer->started) != 0)
        wait_for_post(&packer->finished);
    packer->section = NULL;
}

void packer_free(Packer *packer)
{
    packer_finish(packer);
    if (!packer->has_thread)
        return;
    sem_post(&packer->started);
    pthread_join(packer->thread, NULL);
    sem_destroy(&packer->started);
    sem_destroy(&packer->finished);
}
