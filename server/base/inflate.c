/* Piece by piece, so that a stream that unpacks to too much is stopped early. */
#include "base/inflate.h"

#define ZLIB_CONST
#include <zlib.h>

bool inflate_bytes(lludp_bytes packed, size_t max_bytes, struct buffer *unpacked)
{
    z_stream stream = {.next_in = packed.data, .avail_in = (uInt)packed.size};
    uint8_t piece[16 << 10];
    int status = inflateInit(&stream);
    while (status == Z_OK && !unpacked->failed && unpacked->size <= max_bytes) {
        stream.next_out = piece;
        stream.avail_out = sizeof piece;
        status = inflate(&stream, Z_NO_FLUSH);
        buffer_append(unpacked, piece, sizeof piece - stream.avail_out);
    }
    inflateEnd(&stream);
    return status == Z_STREAM_END && !unpacked->failed && unpacked->size <= max_bytes;
}
