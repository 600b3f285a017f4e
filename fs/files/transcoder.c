#include "fs/files/transcoder.h"

#include "engine/base/error.h"

int transcoder_open(Transcoder *transcoder, const char *encoding)
{
    GIConv converter = g_iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return error_from_errno("encoding %s", QUOTE(slice_of(encoding)));
    *transcoder = (Transcoder){.converter = converter};
    return 0;
}

int transcoder_feed(Transcoder *transcoder, Slice bytes, Buffer *out)
{
    Buffer *input = &transcoder->rest;
    buffer_append(input, bytes);
    char *from = input->data;
    gsize left = input->len;
    int code;
    do {
        gsize room = 2 * left + 16;
        char *to = buffer_reserve(out, room);
        code = g_iconv(transcoder->converter, &from, &left, &to, &room) == (gsize)-1 ? errno : 0;
        buffer_commit(out, to);
    } while (code == E2BIG);
    buffer_consume(input, input->len - left);
    if (code == EILSEQ)
        return error_set(EILSEQ, "the byte 0x%02X is not valid in that encoding; check encoding=",
                         (uint8_t)*input->data);
    return 0;
}

void transcoder_close(Transcoder *transcoder)
{
    if (transcoder->converter)
        g_iconv_close(transcoder->converter);
    buffer_free(&transcoder->rest);
}
