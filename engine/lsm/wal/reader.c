/*
 * A store that was recovered wrote on in a new segment, and left the torn frames where they were.
 * So the frame that follows a bad one is looked for at the start of each later segment, and only
 * if it is in none has the log ended.
 */
#include "engine/lsm/wal/reader.h"

#include "engine/base/order.h"
#include "engine/lsm/directory.h"
#include "engine/lsm/version.h"
#include "engine/record.h"

#include <inttypes.h>

typedef struct Place {
    size_t segment; /* an index into the reader's */
    uint64_t offset;
} Place;

typedef struct Frame {
    uint64_t sequence;
    uint64_t synced;
    uint64_t size;
    LogPayload payload;
} Frame;

struct LogReader {
    Disk *disk;
    VECTOR(uint64_t) segments;
    LogPosition next;
    Place place;    /* just after the last good frame */
    size_t resumed; /* the segment in which it last went on after damage, or SIZE_MAX */

    size_t loaded; /* which segment `contents` holds, or SIZE_MAX */
    Buffer contents;
    bool header_is_good;
};

LogReader *log_reader_new(Disk *disk, const NameList *names, LogPosition start)
{
    LogReader *reader = NEW(LogReader);
    *reader = (LogReader){.disk = disk,
                          .next = start,
                          .place = {0, SEGMENT_HEADER},
                          .resumed = SIZE_MAX,
                          .loaded = SIZE_MAX};
    for (size_t i = 0; i < names->count; i++) {
        uint64_t number = 0;
        if (file_name_parse(names->items[i], LOG_SUFFIX, &number) && number >= start.segment) {
            vector_push(&reader->segments, number);
            reader->next.segment = MAX(reader->next.segment, number + 1);
        }
    }
    vector_sort(&reader->segments, uint64_order);
    return reader;
}

void log_reader_free(LogReader *reader)
{
    vector_free(&reader->segments);
    buffer_free(&reader->contents);
    free(reader);
}

static FileName segment_name(const LogReader *reader, size_t segment)
{
    return file_name(reader->segments.items[segment], LOG_SUFFIX);
}

static bool head_is_good(const LogReader *reader, uint64_t offset, size_t size)
{
    if (offset + size > reader->contents.len)
        return false;
    const char *head = reader->contents.data + offset;
    return load64(head) &&
           load32(head + size - 4) ==
               log_head_checksum(head, size, reader->segments.items[reader->loaded], offset);
}

static int load_segment(LogReader *reader, size_t segment)
{
    if (reader->loaded == segment)
        return 0;
    FileName name = segment_name(reader, segment);
    reader->loaded = SIZE_MAX;
    int result = disk_read_whole(reader->disk, name.text, &reader->contents);
    if (result < 0)
        return result;
    reader->loaded = segment;
    reader->header_is_good = head_is_good(reader, 0, SEGMENT_HEADER);
    if (!reader->header_is_good)
        return 0;
    return format_check_version(name.text, load32(reader->contents.data + SEGMENT_MAGIC.len));
}

static bool record_is_well_formed(const char *record)
{
    int64_t time = record_time(record);
    return record_row(record).len && time >= 0 && (time <= TIME_MAX || time >= TIME_CELL_DELETED);
}

static bool payload_is_well_formed(LogPayload payload)
{
    size_t families = payload.families.len / 8;
    Decoder in = decoder_of(payload.records);
    while (decoder_left(&in) >= RECORD_HEADER) {
        if (record_family(in.at) >= families || !record_is_well_formed(in.at))
            return false;
        decode_bytes(&in, record_size(in.at));
    }
    return families <= TABLE_FAMILY_MAX && !in.failed && !decoder_left(&in);
}

/* True if a whole frame lies at `offset` of the loaded segment. */
static bool read_frame(const LogReader *reader, uint64_t offset, Frame *frame)
{
    if (!head_is_good(reader, offset, FRAME_HEAD))
        return false;
    Decoder in = decoder_of(slice_skip(buffer_slice(&reader->contents), offset));
    frame->sequence = decode64(&in);
    frame->synced = decode64(&in);
    uint64_t checksum = decode64(&in);
    uint32_t length = decode32(&in);
    decode32(&in);
    frame->size = FRAME_HEAD + (uint64_t)length;

    Slice bytes = decode_bytes(&in, length);
    Slice families = slice_head(bytes, bytes.len ? 1 + 8 * (size_t)(uint8_t)bytes.data[0] : 0);
    frame->payload = (LogPayload){families, slice_skip(bytes, families.len)};
    return !in.failed && log_payload_checksum(frame->payload) == checksum &&
           payload_is_well_formed(frame->payload);
}

/* Finds the next frame in sequence, and moves past it. */
static int read_next(LogReader *reader, Frame *frame)
{
    for (Place at = reader->place; at.segment < reader->segments.count;
         at = (Place){at.segment + 1, SEGMENT_HEADER}) {
        int result = load_segment(reader, at.segment);
        if (result < 0)
            return result;
        bool vouched = reader->header_is_good || at.segment == reader->resumed;
        if (vouched && read_frame(reader, at.offset, frame) &&
            frame->sequence == reader->next.sequence) {
            reader->place = (Place){at.segment, at.offset + frame->size};
            reader->next.sequence++;
            return 1;
        }
    }
    return 0;
}

/* Finds the first frame of any sequence at or after `*at`. */
static int search(LogReader *reader, Place *at, Frame *frame)
{
    for (; at->segment < reader->segments.count; *at = (Place){at->segment + 1, SEGMENT_HEADER}) {
        int result = load_segment(reader, at->segment);
        if (result < 0)
            return result;
        for (; at->offset + FRAME_HEAD <= reader->contents.len; at->offset++) {
            if (read_frame(reader, at->offset, frame))
                return 1;
        }
    }
    return 0;
}

/* Reports the frames from the reader's place to `resume` as lost, and moves on to there. */
static int skip_damage(LogReader *reader, Place resume, uint64_t sequence)
{
    Place from = reader->place;
    bool one_file = from.segment == resume.segment;
    error_describe("the log is damaged between byte %" PRIu64 " of %s and byte %" PRIu64
                   " of %s, where writes had been synced; run cellfs salvage",
                   from.offset, segment_name(reader, from.segment).text, resume.offset,
                   one_file ? "it" : segment_name(reader, resume.segment).text);
    reader->place = resume;
    reader->resumed = resume.segment;
    reader->next.sequence = sequence;
    return -EBADMSG;
}

/* Having failed to read the next frame: 0 if it was never synced, else the error. */
static int judge_end(LogReader *reader)
{
    Place resume = {0};
    uint64_t sequence = 0;
    Frame frame = {0};
    int result = 0;
    for (Place at = reader->place; (result = search(reader, &at, &frame)) > 0;
         at.offset += frame.size) {
        if (!sequence && frame.sequence >= reader->next.sequence) {
            resume = at;
            sequence = frame.sequence;
        }
        if (sequence && frame.synced > reader->next.sequence)
            return skip_damage(reader, resume, sequence);
    }
    return result;
}

int log_reader_next(LogReader *reader, LogPayload *payload)
{
    Frame frame = {0};
    int result = 0;
    do
        result = read_next(reader, &frame);
    while (result > 0 && !frame.payload.records.len);
    *payload = frame.payload;
    return result ? result : judge_end(reader);
}

LogPosition log_reader_end(const LogReader *reader)
{
    return reader->next;
}

int log_reader_sync(LogReader *reader)
{
    int result = 0;
    for (size_t i = 0; result == 0 && i < reader->segments.count; i++) {
        File *file = NULL;
        result = disk_open(reader->disk, segment_name(reader, i).text, FILE_READ, &file);
        if (result == 0)
            result = file_sync(file);
        file_close(file);
    }
    return result;
}
