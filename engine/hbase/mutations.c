#include "engine/hbase/mutations.h"

#include "engine/base/error.h"
#include "engine/hbase/marks.h"

/* From hbase.thrift. */
typedef enum DeleteType { DELETE_VERSION, DELETE_COLUMN, DELETE_FAMILY } DeleteType;
enum { COMPARE_OP_EQUAL = 2, COMPARE_OP_GREATER = 5 };
enum { PUT_DURABILITY = 6, DELETE_DURABILITY = 7, DURABILITY_FSYNC = 4 };

/* A round is cut into about this many requests, so that the gateway works on one while a region
 * server works on another. */
enum { LANES = 4 };

#define REQUEST_MIN (32 * KIB)
#define REQUEST_MAX MIB

static void end_mutation(const HbaseTable *table, uint8_t durability_id, Buffer *out)
{
    if (table->cluster->options.sync)
        thrift_put_i32(out, durability_id, DURABILITY_FSYNC);
    thrift_end_struct(out);
}

/* The first two fields of a TColumn or a TColumnValue. */
static void encode_column(const Change *change, Buffer *out)
{
    const Cell *cell = &change->cell;
    thrift_put_bytes(out, 1, change->of_marks ? MARKS_FAMILY : cell->family);
    if (change->of_marks) {
        Buffer qualifier = {0};
        mark_qualifier(cell->family, cell->qualifier, &qualifier);
        thrift_put_bytes(out, 2, buffer_slice(&qualifier));
        buffer_free(&qualifier);
    } else if (change->kind != MUTATION_DELETE_FAMILY) {
        thrift_put_bytes(out, 2, cell->qualifier);
    }
}

static void encode_put(const HbaseTable *table, Changes row, Buffer *out)
{
    thrift_put_bytes(out, 1, row.items[0].cell.row);
    ThriftList cells = thrift_begin_list(out, 2, THRIFT_STRUCT);
    for (const Change *change = row.items; change < row.items + row.count; change++) {
        if (change->kind != MUTATION_PUT)
            continue;
        char mark[MARK_SIZE];
        if (change->of_marks)
            mark_value(&change->cell, (uint64_t)clock_wall(clock_system()), mark);
        encode_column(change, out);
        thrift_put_bytes(out, 3, change->of_marks ? (Slice){mark, MARK_SIZE} : change->cell.value);
        if (change->cell.time != TIME_OF_SERVER)
            thrift_put_i64(out, 4, change->cell.time);
        thrift_end_struct(out);
        thrift_count(&cells);
    }
    end_mutation(table, PUT_DURABILITY, out);
}

/* A TDelete of the row's changes of one kind. */
static void encode_delete(const HbaseTable *table, Changes row, MutationKind kind, DeleteType type,
                          Buffer *out)
{
    thrift_put_bytes(out, 1, row.items[0].cell.row);
    ThriftList columns = thrift_begin_list(out, 2, THRIFT_STRUCT);
    for (const Change *change = row.items; change < row.items + row.count; change++) {
        if (change->kind != kind)
            continue;
        encode_column(change, out);
        thrift_put_i64(out, 3, change->cell.time);
        thrift_end_struct(out);
        thrift_count(&columns);
    }
    thrift_put_i32(out, 4, type);
    end_mutation(table, DELETE_DURABILITY, out);
}

/* A bit for each MutationKind that is there. */
static unsigned kinds_of(Changes row)
{
    unsigned kinds = 0;
    for (size_t i = 0; i < row.count; i++)
        kinds |= 1U << row.items[i].kind;
    return kinds;
}

/* Adds a TPut or a TDelete for each kind of change that the row has, bare or as TMutations. */
static void encode_row(const HbaseTable *table, Changes row, bool wrapped, ThriftList *list)
{
    static const DeleteType types[] = {
        [MUTATION_DELETE_FAMILY] = DELETE_FAMILY, [MUTATION_DELETE_CELL] = DELETE_COLUMN};
    unsigned kinds = kinds_of(row);
    for (MutationKind kind = MUTATION_DELETE_FAMILY; kind <= MUTATION_PUT; kind++) {
        if (!(kinds & 1U << kind))
            continue;
        if (wrapped)
            thrift_begin_struct(list->out, kind == MUTATION_PUT ? 1 : 2);
        if (kind == MUTATION_PUT)
            encode_put(table, row, list->out);
        else
            encode_delete(table, row, kind, types[kind], list->out);
        if (wrapped)
            thrift_end_struct(list->out);
        thrift_count(list);
    }
}

static void encode_row_mutations(const HbaseTable *table, Changes row, uint8_t id, Buffer *out)
{
    thrift_begin_struct(out, id);
    thrift_put_bytes(out, 1, row.items[0].cell.row);
    ThriftList mutations = thrift_begin_list(out, 2, THRIFT_STRUCT);
    encode_row(table, row, true, &mutations);
    thrift_end_struct(out);
}

/* ---- A round, over several connections ---- */

typedef enum RowShape { ROW_PUTS, ROW_DELETES, ROW_MIXED } RowShape;

typedef struct Sender {
    HbaseTable *table;
    Rpc lanes[LANES];
    bool busy[LANES];
    size_t turn;
    Failure failure;
} Sender;

static void settle(Sender *sender, size_t lane)
{
    if (sender->busy[lane])
        failure_keep(&sender->failure,
                     hbase_table_finish(sender->table, &sender->lanes[lane], NULL));
    sender->busy[lane] = false;
}

static Rpc *begin_request(Sender *sender, const char *method)
{
    size_t lane = sender->turn++ % LANES;
    settle(sender, lane);
    sender->busy[lane] = true;
    hbase_table_begin(sender->table, &sender->lanes[lane], method, RPC_WRITE);
    return &sender->lanes[lane];
}

static Changes first_row(Changes changes)
{
    size_t count = 1;
    while (count < changes.count &&
           slice_equal(changes.items[count].cell.row, changes.items[0].cell.row))
        count++;
    return (Changes){changes.items, count};
}

static RowShape shape_of(Changes row)
{
    unsigned kinds = kinds_of(row);
    if (kinds == 1U << MUTATION_PUT)
        return ROW_PUTS;
    return kinds & 1U << MUTATION_PUT ? ROW_MIXED : ROW_DELETES;
}

/* Sends the rows of one shape, in requests of about `target` bytes. */
static void send_rows(Sender *sender, Changes rest, RowShape shape, size_t target)
{
    Rpc *rpc = NULL;
    ThriftList list = {0};
    while (rest.count && !sender->failure.result) {
        Changes row = first_row(rest);
        rest = (Changes){rest.items + row.count, rest.count - row.count};
        if (shape_of(row) != shape)
            continue;
        if (shape == ROW_MIXED) {
            rpc = begin_request(sender, "mutateRow");
            encode_row_mutations(sender->table, row, 2, &rpc->request);
        } else {
            if (!rpc) {
                rpc = begin_request(sender, shape == ROW_PUTS ? "putMultiple" : "deleteMultiple");
                list = thrift_begin_list(&rpc->request, 2, THRIFT_STRUCT);
            }
            encode_row(sender->table, row, false, &list);
        }
        if (shape == ROW_MIXED || rpc->request.len >= target) {
            rpc_send(rpc);
            rpc = NULL;
        }
    }
    if (rpc)
        rpc_send(rpc);
}

static size_t request_target(Changes round)
{
    enum { ENCODED_OVERHEAD = 50 };
    size_t bytes = 0;
    for (size_t i = 0; i < round.count; i++) {
        const Cell *cell = &round.items[i].cell;
        bytes += ENCODED_OVERHEAD + cell->row.len + cell->qualifier.len + cell->value.len;
    }
    return MIN(MAX(bytes / LANES, REQUEST_MIN), REQUEST_MAX);
}

int mutations_send(HbaseTable *table, Changes round)
{
    Sender sender = {.table = table};
    size_t target = request_target(round);
    for (RowShape shape = ROW_PUTS; shape <= ROW_MIXED; shape++)
        send_rows(&sender, round, shape, target);
    for (size_t lane = 0; lane < LANES; lane++) {
        settle(&sender, lane);
        rpc_free(&sender.lanes[lane]);
    }
    return failure_raise(&sender.failure);
}

int mutations_send_if(HbaseTable *table, const Check *check, Changes row)
{
    /* Only an empty value that is there is less than one zero byte. */
    bool empty = !check->absent && !check->value.len;
    Slice operand = empty ? SLICE("\0") : check->value;
    Rpc rpc = {0};
    Buffer *out = hbase_table_begin(table, &rpc, "checkAndMutate", RPC_ONCE);
    thrift_put_bytes(out, 2, check->row);
    thrift_put_bytes(out, 3, check->family);
    thrift_put_bytes(out, 4, check->qualifier);
    thrift_put_i32(out, 5, empty ? COMPARE_OP_GREATER : COMPARE_OP_EQUAL);
    thrift_put_bytes(out, 6, check->absent ? SLICE_EMPTY : operand);
    encode_row_mutations(table, row, 7, out);

    Decoder in;
    int result = hbase_table_finish(table, &rpc, &in);
    if (result == 0)
        result = thrift_byte(&in) != 0;
    rpc_free(&rpc);
    return result;
}

int mutations_delete_versions(HbaseTable *table, const Cell *cell, bool with_marks,
                              const int64_t *milliseconds, size_t count)
{
    VECTOR(Change) changes = {0};
    for (size_t i = 0; i < count; i++) {
        Change change = {.kind = MUTATION_DELETE_CELL, .cell = *cell};
        change.cell.time = milliseconds[i];
        vector_push(&changes, change);
        change.of_marks = true;
        if (with_marks)
            vector_push(&changes, change);
    }
    if (!changes.count)
        return 0;
    Rpc rpc = {0};
    Buffer *out = hbase_table_begin(table, &rpc, "deleteSingle", RPC_WRITE);
    thrift_begin_struct(out, 2);
    encode_delete(table, (Changes){changes.items, changes.count}, MUTATION_DELETE_CELL,
                  DELETE_VERSION, out);
    int result = hbase_table_finish(table, &rpc, NULL);
    rpc_free(&rpc);
    vector_free(&changes);
    return result;
}
