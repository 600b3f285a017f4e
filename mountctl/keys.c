/* `cellfs key` and `cellfs escape`: building row keys, and writing them in paths. */
#include "engine/io/clock.h"
#include "fs/text/name.h"
#include "fs/text/number.h"
#include "fs/text/times.h"
#include "mountctl/command.h"

#include <inttypes.h>
#include <stdio.h>

static int add_hash(Slice text, Buffer *key)
{
    Slice digits;
    uint64_t len = 0;
    if (!slice_cut(&text, ':', &digits) || count_parse(digits, 1, 32, &len) < 0)
        return error_set(EINVAL, "write hash:N:TEXT, where N is 1 to 32");
    g_autofree char *sum =
        g_compute_checksum_for_data(G_CHECKSUM_MD5, (const guchar *)text.data, text.len);
    buffer_append(key, (Slice){sum, len});
    return 0;
}

static int add_reversed(Slice text, Buffer *key)
{
    bool is_utf8 = g_utf8_validate_len(text.data, text.len, NULL);
    g_autofree char *reversed = is_utf8 ? g_utf8_strreverse(text.data, (gssize)text.len)
                                        : g_strreverse(g_strndup(text.data, text.len));
    buffer_append(key, slice_of(reversed));
    return 0;
}

static int add_newest_first(Slice text, Buffer *key)
{
    TimeContext context = {.now = clock_wall(clock_system()), .fallback = UNIT_MILLISECOND};
    Instant instant;
    int64_t milliseconds;
    int result = time_parse(text, &context, &instant);
    if (result < 0)
        return result;
    if (!instant_count(instant, UNIT_MILLISECOND, &milliseconds) || milliseconds < 0)
        return error_set(ERANGE, "the time %s is before 1970, or too far ahead", QUOTE(text));
    buffer_printf(key, "%019" PRId64, INT64_MAX - milliseconds);
    return 0;
}

static const struct {
    const char *prefix;
    int (*add)(Slice text, Buffer *key);
} part_kinds[] = {
    {"hash:", add_hash},
    {"reverse:", add_reversed},
    {"newest-first:", add_newest_first},
};

static int add_part(Slice part, Buffer *key)
{
    for (size_t i = 0; i < COUNT_OF(part_kinds); i++) {
        Slice prefix = slice_of(part_kinds[i].prefix);
        if (slice_starts_with(part, prefix))
            return part_kinds[i].add(slice_skip(part, prefix.len), key);
    }
    buffer_append(key, part);
    return 0;
}

static int run_key(char **arguments, size_t count)
{
    Buffer key = {0};
    int result = 0;
    for (size_t i = 0; i < count && result >= 0; i++) {
        if (i)
            buffer_append_byte(&key, '_');
        result = add_part(slice_of(arguments[i]), &key);
    }
    if (result >= 0)
        puts(buffer_text(&key));
    buffer_free(&key);
    return result;
}

const Subcommand key_command = {
    .name = "key",
    .usage = "PART...",
    .summary = "Build a row key from parts, joined with _",
    .details = "  hash:N:TEXT        the first N hex digits of the MD5 of TEXT, to spread rows\n"
               "  reverse:TEXT       TEXT backwards\n"
               "  newest-first:TIME  19 digits that sort later times first\n"
               "  anything else      itself\n",
    .least = 1,
    .most = ANY_COUNT,
    .run = run_key,
};

static gboolean for_view;

static int run_escape(char **arguments, size_t count)
{
    (void)count;
    Buffer text = {0};
    if (for_view)
        percent_encode(slice_of(arguments[0]), &text);
    else
        name_encode(slice_of(arguments[0]), &text);
    puts(buffer_text(&text));
    buffer_free(&text);
    return 0;
}

const Subcommand escape_command = {
    .name = "escape",
    .usage = "[--view] TEXT",
    .summary = "Print the file name of a key",
    .details = "  --view  print it as the value of a view instead, or as a word for ctl\n",
    .options = (const GOptionEntry[]){{"view", .arg_data = &for_view}, {0}},
    .least = 1,
    .most = 1,
    .run = run_escape,
};
