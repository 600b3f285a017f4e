/* What needs no server: the Thrift codec, tables' names, and addresses. */
#include "engine/hbase/names.h"
#include "engine/hbase/results.h"
#include "engine/hbase/rpc.h"
#include "tests/unit/unit.h"

/* A reply to `get`: a list of one row, "r", in which f:q is "value" at time 5. */
static const Slice one_row = SLICE("\x80\x01\0\x02\0\0\0\x03get\0\0\0\0"
                                   "\x0f\0\0\x0c\0\0\0\x01"
                                   "\x0b\0\x01\0\0\0\x01r"
                                   "\x0f\0\x02\x0c\0\0\0\x01"
                                   "\x0b\0\x01\0\0\0\1f\x0b\0\x02\0\0\0\x01q"
                                   "\x0d\0\x63\x0b\x08\0\0\0\x01\0\0\0\x01k\0\0\0\x07" /* unknown */
                                   "\x0b\0\x03\0\0\0\x05value\x0a\0\x04\0\0\0\0\0\0\0\x05\0"
                                   "\x02\0\x04\x01\0\0");

static void a_message_ends_at_its_last_byte(void **state)
{
    (void)state;
    ThriftWalk walk = thrift_walk_message();
    for (size_t len = 0; len < one_row.len; len++)
        assert_int_equal(thrift_walk(&walk, slice_head(one_row, len)), THRIFT_INCOMPLETE);
    assert_int_equal(thrift_walk(&walk, one_row), THRIFT_COMPLETE);
    assert_int_equal(walk.at, one_row.len);
}

static void rows_decode_past_unknown_fields(void **state)
{
    (void)state;
    Decoder in;
    Results results = {0};
    assert_ok(reply_open(one_row, "get", &in));
    assert_ok(results_decode(&results, &in));
    assert_int_equal(results.rows.count, 1);
    assert_true(results.rows.items[0].partial);
    Cells cells = cells_of_column(results_cells(&results, 0), SLICE("f"), SLICE("q"));
    if (cells.count != 1)
        fail_test("f:q is not there");
    assert_slice(cells.items[0].row, "r");
    assert_slice(cells.items[0].value, "value");
    assert_int_equal(cells.items[0].time, 5);

    assert_refused(reply_open(one_row, "put", &in), EPROTO, "not that of HBase");
    in = decoder_of(SLICE("\x0c\x7f\xff\xff\xff\0"));
    assert_refused(results_decode(&results, &in), EPROTO, "not that of HBase");
    results_free(&results);
}

static void deep_nesting_is_malformed(void **state)
{
    (void)state;
    Buffer message = buffer_of(slice_head(one_row, 15));
    for (size_t i = 0; i < THRIFT_DEPTH_MAX; i++)
        thrift_begin_struct(&message, 1);
    ThriftWalk walk = thrift_walk_message();
    assert_int_equal(thrift_walk(&walk, buffer_slice(&message)), THRIFT_MALFORMED);
    buffer_free(&message);
}

static void an_exception_gives_its_first_line(void **state)
{
    (void)state;
    Buffer message = buffer_of(slice_head(one_row, 15));
    thrift_begin_struct(&message, 1);
    thrift_put_bytes(&message, 1, SLICE("org.apache.hadoop.hbase.TableExistsException: t\n\tat x"));
    thrift_end_struct(&message);
    thrift_end_struct(&message);
    assert_int_equal(reply_open(buffer_slice(&message), "get", NULL), -EEXIST);
    assert_null(strstr(error_message(), "at x"));
    assert_non_null(strstr(error_message(), "TableExistsException: t"));
    buffer_free(&message);
}

static void assert_named(const char *mounted, TableSpace space, const char *shown,
                         const char *whole)
{
    HbaseName name;
    assert_ok(hbase_name_make(slice_of(mounted), space, slice_of(shown), &name));
    assert_slice(buffer_slice(&name.whole), whole);
    Buffer back = {0};
    assert_true(hbase_name_show(slice_of(mounted), space, name.namespace, name.qualifier, &back));
    assert_slice(buffer_slice(&back), shown);
    assert_false(hbase_name_show(slice_of(mounted), !space, name.namespace, name.qualifier, &back));
    assert_false(hbase_name_show(SLICE("other"), space, name.namespace, name.qualifier, &back));
    buffer_free(&back);
    buffer_free(&name.whole);
}

static void names_go_both_ways(void **state)
{
    (void)state;
    assert_named("", SPACE_TABLES, "users", "default:users");
    assert_named("", SPACE_TABLES, "shop:v1.orders", "shop:v1.orders");
    assert_named("shop", SPACE_TABLES, "orders", "shop:orders");
    assert_named("", SPACE_TABLES, "用户_é", "default:用户_é");
    assert_named("", SPACE_SERIES, "my db.1", "default:cellfs-series.my.20db.2E1");
    assert_named("shop", SPACE_SERIES, "é", "shop:cellfs-series..C3.A9");

    HbaseName name;
    const char *refused[] = {"a b", ".a", "hbase:meta", "a:", ":a", "a:b:c", "€", "\xff"};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_refused(hbase_name_make(SLICE_EMPTY, SPACE_TABLES, slice_of(refused[i]), &name),
                       ENOTSUP, "HBase");
    assert_refused(hbase_name_make(SLICE_EMPTY, SPACE_TABLES, SLICE("default:a"), &name), EINVAL,
                   "named without it");
    assert_refused(hbase_name_make(SLICE_EMPTY, SPACE_TABLES, SLICE("cellfs-series.a"), &name),
                   EINVAL, "time series");
}

static void addresses_are_parsed(void **state)
{
    (void)state;
    Gateways gateways;
    assert_ok(gateways_init(&gateways, SLICE("one,[::1]:7,two.example:9091"), SECOND));
    assert_int_equal(gateways.list.count, 3);
    assert_int_equal(gateways.list.items[0].port, 9090);
    assert_string_equal(gateways.list.items[1].host, "::1");
    assert_int_equal(gateways.list.items[2].port, 9091);
    gateways_deinit(&gateways);

    const char *refused[] = {"", "a,", "a:0", "a:99999", "a:x", "user@a"};
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        assert_refused(gateways_init(&gateways, slice_of(refused[i]), SECOND), EINVAL, "HOST:PORT");
        gateways_deinit(&gateways);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_message_ends_at_its_last_byte),
        cmocka_unit_test(rows_decode_past_unknown_fields),
        cmocka_unit_test(deep_nesting_is_malformed),
        cmocka_unit_test(an_exception_gives_its_first_line),
        cmocka_unit_test(names_go_both_ways),
        cmocka_unit_test(addresses_are_parsed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
