#include "fs/tables/scan/run.h"

#include "engine/base/cancel.h"
#include "engine/base/wait.h"
#include "fs/files/generated.h"
#include "fs/tables/scan/cutter.h"

enum {
    PIECE_BYTES_MIN = 512 << 10, /* of cells */
    PIECE_BYTES_MAX = 2 << 20,
    PIECE_OUTPUT_FACTOR = 2, /* past so many times its cells, a piece waits for its turn */
    PIECES_AHEAD_MAX = 8,
    CUT_BUCKETS_MAX = 16, /* each piece seeks in every bucket of a salted table */
};

typedef struct Piece {
    Task task;
    Run *run;
    Buffer start;
    Buffer stop;
    Scanner *scanner;
    RowWriter *writer;
    Buffer output;
    uint64_t rows;
    int state; /* as run_continue() returns */
    Failure failure;
    bool is_away; /* with another thread, until `back` is posted */
    sem_t back;
} Piece;

struct Run {
    RunPlan plan;
    RunKind kind;
    const atomic_bool *cancelled;
    bool is_cut;
    Cutter cutter;
    Piece pieces[PIECES_AHEAD_MAX]; /* a ring */
    size_t width;                   /* how many are worked on at once */
    size_t piece_bytes;
    size_t started;
    size_t finished;
    size_t charged;
};

/* ---- One piece ---- */

static int open_piece(Piece *piece)
{
    const Run *run = piece->run;
    const RunPlan *plan = &run->plan;
    Scan scan = plan->view->scan;
    scan.keys_only = run->kind == RUN_COUNT;
    if (run->is_cut)
        scan.range = (KeyRange){buffer_slice(&piece->start), buffer_slice(&piece->stop)};
    int result = 0;
    if (plan->snapshot)
        result = snapshot_scan(plan->snapshot, &scan, &piece->scanner);
    else
        piece->scanner = cell_list_scan(plan->cells);
    if (result >= 0 && !scan.keys_only && plan->format->has_records && scan.versions > 1)
        piece->scanner = scanner_group_by_time(piece->scanner);
    return result;
}

/* Goes on to the end of the piece, or until there is enough output. */
static int advance_piece(Piece *piece, size_t enough)
{
    const RowFormat *format = piece->run->plan.format;
    RunKind kind = piece->run->kind;
    Buffer output = piece->output; /* a copy, so that threads do not share its cache line */
    uint64_t rows = 0;
    int result = piece->scanner ? 0 : open_piece(piece);
    Scanner *scanner = piece->scanner;
    RowWriter *writer = piece->writer;
    size_t surveyed = 0; /* counted in place of output */
    for (Cell cell; result >= 0 && output.len + surveyed < enough &&
                    (result = scanner_next(scanner, &cell)) > 0;) {
        rows += cell.starts_row;
        if (kind == RUN_WRITE) {
            format->write(writer, &cell, &output);
        } else if (kind == RUN_SURVEY) {
            int status = format->survey(writer, &cell);
            result = status < 0 ? status : 1;
            surveyed += cell.value.len + 1;
        }
    }
    if (result == 0 && kind == RUN_WRITE && format->end)
        format->end(writer, &output);
    piece->output = output;
    piece->rows += rows;
    return result;
}

static void work_ahead(Task *task)
{
    Piece *piece = CONTAINER_OF(task, Piece, task);
    cancel_watch(piece->run->cancelled);
    piece->state = advance_piece(piece, PIECE_OUTPUT_FACTOR * piece->run->piece_bytes);
    failure_keep(&piece->failure, piece->state);
    cancel_watch(NULL);
    sem_post(&piece->back);
}

static void await_piece(Piece *piece)
{
    if (piece->is_away)
        wait_for_post(&piece->back);
    piece->is_away = false;
}

static void close_piece(Run *run, Piece *piece)
{
    await_piece(piece);
    scanner_close(piece->scanner);
    if (piece->writer && piece->writer != run->plan.writer)
        run->plan.format->destroy(piece->writer);
    piece->scanner = NULL;
    piece->writer = NULL;
}

/* ---- The pieces in order ---- */

/* Starts pieces until the ring is full or the range is used up. */
static int start_pieces(Run *run)
{
    const RunPlan *plan = &run->plan;
    while (run->is_cut && run->started < run->finished + run->width) {
        Piece *piece = &run->pieces[run->started % run->width];
        int result = cutter_next(&run->cutter, &piece->start, &piece->stop);
        if (result <= 0)
            return result;
        run->started++;
        piece->state = 1;
        piece->writer = run->kind == RUN_COUNT ? NULL : plan->format->create(plan->view);
        if (run->kind == RUN_WRITE && plan->writer->surveys &&
            (result = plan->format->absorb(piece->writer, plan->writer)) < 0)
            return result;
        piece->is_away = task_start(&plan->tree->tasks, &piece->task) >= 0;
    }
    return 0;
}

static void take_output(Piece *piece, Buffer *out)
{
    if (out->len) {
        buffer_append(out, buffer_slice(&piece->output));
    } else {
        Buffer empty = *out;
        *out = piece->output;
        piece->output = empty;
    }
    piece->output.len = 0;
}

int run_continue(Run *run, Buffer *out, uint64_t *rows)
{
    int result = start_pieces(run);
    if (result < 0 || run->finished == run->started)
        return result;
    Piece *piece = &run->pieces[run->finished % run->width];
    await_piece(piece);
    if (piece->state > 0 && !piece->output.len) {
        piece->state = advance_piece(piece, SOURCE_CHUNK);
        failure_keep(&piece->failure, piece->state);
    }
    if (piece->state < 0)
        return failure_raise(&piece->failure);
    take_output(piece, out);
    *rows += piece->rows;
    piece->rows = 0;
    if (piece->state > 0)
        return 1;
    if (run->kind == RUN_SURVEY && piece->writer != run->plan.writer)
        result = run->plan.format->absorb(run->plan.writer, piece->writer);
    close_piece(run, piece);
    run->finished++;
    if (result >= 0)
        result = start_pieces(run);
    return result < 0 ? result : run->finished < run->started;
}

/* Large pieces waste less on handing over, but there must be many, and memory for them. */
static size_t choose_piece_bytes(const RunPlan *plan)
{
    uint64_t bytes = MIN(plan->bound.bytes / 64, store_budget(plan->tree->store)->limit / 256);
    return CLAMP(bytes, PIECE_BYTES_MIN, PIECE_BYTES_MAX);
}

/* Twice the cores, so that none waits for the slowest piece. 1 if it is not to be cut. */
static size_t choose_width(const RunPlan *plan, size_t piece_bytes)
{
    const Scan *scan = &plan->view->scan;
    KeyLayout layout = plan->view->schema.layout;
    if (!plan->snapshot || plan->bound.bytes < 4 * piece_bytes || scan->rows || scan->limit ||
        scan->reverse || layout.kind == LAYOUT_HASH || layout.kind == LAYOUT_REVERSE ||
        layout.buckets > CUT_BUCKETS_MAX || store_traits(plan->tree->store).shared ||
        tree_is_short_of_memory(plan->tree))
        return 1;
    size_t affordable =
        store_budget(plan->tree->store)->limit / 16 / (PIECE_OUTPUT_FACTOR * piece_bytes);
    size_t cores = g_get_num_processors();
    return CLAMP(MIN(cores > 1 ? 2 * cores : 1, affordable), 1, PIECES_AHEAD_MAX);
}

Run *run_start(const RunPlan *plan, RunKind kind)
{
    Run *run = NEW(Run);
    run->plan = *plan;
    run->kind = kind;
    run->cancelled = cancel_watch(NULL);
    cancel_watch(run->cancelled);
    run->piece_bytes = choose_piece_bytes(plan);
    run->width = choose_width(plan, run->piece_bytes);
    run->is_cut = run->width > 1;
    for (Piece *piece = run->pieces; piece < run->pieces + run->width; piece++) {
        piece->task.run = work_ahead;
        piece->run = run;
        sem_init(&piece->back, 0, 0);
    }
    if (run->is_cut) {
        uint64_t piece_cells = plan->bound.cells / (plan->bound.bytes / run->piece_bytes) + 1;
        cutter_init(&run->cutter, plan->snapshot, &plan->view->scan, piece_cells);
        tree_charge(plan->tree, &run->charged,
                    kind == RUN_WRITE ? run->width * PIECE_OUTPUT_FACTOR * run->piece_bytes : 0);
    } else {
        run->pieces[0].writer = plan->writer;
        run->pieces[0].state = 1;
        run->started = 1;
    }
    return run;
}

void run_stop(Run *run)
{
    if (!run)
        return;
    for (Piece *piece = run->pieces; piece < run->pieces + run->width; piece++) {
        close_piece(run, piece);
        sem_destroy(&piece->back);
        buffer_free(&piece->start);
        buffer_free(&piece->stop);
        buffer_free(&piece->output);
    }
    cutter_free(&run->cutter);
    tree_charge(run->plan.tree, &run->charged, 0);
    free(run);
}
