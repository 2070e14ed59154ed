/* The pcap reader. It knows what the recordings hold: little-endian files of whole Ethernet frames,
 * IPv4, and a server on one port. */
#include "support/capture.h"

#include "support/testing.h"

#include <lludp/bytes.h>

#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

enum {
    SERVER_PORT = 9000,
    PCAP_HEADER_SIZE = 24,
    ETHERNET_ADDRESSES_SIZE = 12,
    ETHERNET_IPV4 = 0x0800,
    IP_TCP = 6,
    IP_UDP = 17,
    TCP_SYN = 0x02,
    STREAM_MAX_BYTES = 1 << 28,
};

const char *const capture_names[CAPTURE_COUNT] = {
    "node-metaverse",    "viewer-login-refused", "viewer-login-cold", "viewer-logout",
    "viewer-login-warm", "viewer-move",          "viewer-build",      "viewer-inventory",
    "viewer-map",        "viewer-meet",          "viewer-land",
};

struct loader {
    struct capture capture;
    uint32_t (*origins)[2]; /* per stream and direction, the sequence number of its first byte */
    struct captured_datagram frame;
};

static void *resized(const void *items, size_t size)
{
    void *result = realloc((void *)items, size);
    assert_non_null(result);
    return result;
}

/* Doubles the room whenever the count reaches a power of two. */
static void *with_room(void *items, size_t count, size_t item_size)
{
    return count & (count - 1) ? items : resized(items, (2 * count + 1) * item_size);
}

static uint16_t read_u16_big_endian(lludp_reader *reader)
{
    return __builtin_bswap16(lludp_read_u16(reader));
}

static lludp_bytes after(lludp_reader *reader, size_t header_size)
{
    lludp_read_bytes(reader, header_size - reader->position);
    assert_false(reader->failed);
    return lludp_read_bytes(reader, lludp_reader_left(reader));
}

static void add_datagram(struct loader *loader, lludp_reader *udp)
{
    enum { UDP_HEADER_SIZE = 8 };
    struct capture *capture = &loader->capture;
    loader->frame.bytes = after(udp, UDP_HEADER_SIZE);
    capture->datagrams =
        with_room(capture->datagrams, capture->datagram_count, sizeof *capture->datagrams);
    capture->datagrams[capture->datagram_count++] = loader->frame;
}

static size_t stream_index(struct loader *loader, bool opens)
{
    struct capture *capture = &loader->capture;
    size_t count = capture->stream_count;
    for (size_t i = count; i > 0 && !opens; i--)
        if (capture->streams[i - 1].client_port == loader->frame.client_port)
            return i - 1;
    capture->streams = with_room(capture->streams, count, sizeof *capture->streams);
    loader->origins = with_room(loader->origins, count, sizeof *loader->origins);
    capture->streams[count] = (struct captured_stream){.client_port = loader->frame.client_port};
    return capture->stream_count++;
}

static void add_segment(struct loader *loader, lludp_reader *tcp)
{
    bool to_server = loader->frame.to_server;
    uint32_t sequence = lludp_read_u32_big_endian(tcp);
    lludp_read_u32(tcp);
    size_t header_size = (size_t)(lludp_read_u8(tcp) >> 4) * 4;
    bool opens = to_server && (lludp_read_u8(tcp) & TCP_SYN);
    lludp_bytes data = after(tcp, header_size);
    size_t index = stream_index(loader, opens);
    if (data.size == 0)
        return;

    struct captured_stream *stream = &loader->capture.streams[index];
    lludp_bytes *flow = to_server ? &stream->to_server : &stream->to_client;
    if (flow->size == 0)
        loader->origins[index][to_server] = sequence;
    size_t offset = sequence - loader->origins[index][to_server];
    assert_true(offset < STREAM_MAX_BYTES);
    if (offset + data.size > flow->size) {
        uint8_t *grown = resized(flow->data, offset + data.size);
        memset(grown + flow->size, 0, offset + data.size - flow->size);
        *flow = (lludp_bytes){grown, offset + data.size};
    }
    memcpy((uint8_t *)flow->data + offset, data.data, data.size);
}

static void add_frame(struct loader *loader, lludp_bytes frame)
{
    lludp_reader ethernet = lludp_reader_of(frame);
    lludp_read_bytes(&ethernet, ETHERNET_ADDRESSES_SIZE);
    if (read_u16_big_endian(&ethernet) != ETHERNET_IPV4)
        return;

    lludp_reader ip = lludp_reader_of(after(&ethernet, ethernet.position));
    size_t header_size = (size_t)(lludp_read_u16(&ip) & 0x0F) * 4;
    size_t total_size = read_u16_big_endian(&ip);
    assert_true(total_size >= header_size && total_size <= ip.size);
    ip.size = total_size;
    lludp_read_bytes(&ip, 5); /* id, fragment, time to live */
    uint8_t protocol = lludp_read_u8(&ip);

    lludp_reader transport = lludp_reader_of(after(&ip, header_size));
    assert_non_null(transport.data);
    uint16_t source = read_u16_big_endian(&transport);
    uint16_t destination = read_u16_big_endian(&transport);
    if (source != SERVER_PORT && destination != SERVER_PORT)
        return;
    loader->frame.to_server = destination == SERVER_PORT;
    loader->frame.client_port = loader->frame.to_server ? source : destination;
    if (protocol == IP_UDP)
        add_datagram(loader, &transport);
    else if (protocol == IP_TCP)
        add_segment(loader, &transport);
}

static uint8_t *read_gzipped(const char *path, size_t *size)
{
    enum { CHUNK_SIZE = 1 << 20 };
    gzFile file = gzopen(path, "rb");
    assert_non_null(file);
    uint8_t *bytes = NULL;
    int got = 0;
    *size = 0;
    do {
        bytes = resized(bytes, *size + CHUNK_SIZE);
        got = gzread(file, bytes + *size, CHUNK_SIZE);
        assert_true(got >= 0);
        *size += (size_t)got;
    } while (got == CHUNK_SIZE);
    gzclose(file);
    return bytes;
}

struct capture capture_load_or_skip(const char *name)
{
    char relative_path[128];
    snprintf(relative_path, sizeof relative_path, "captures/%s.pcap.gz", name);
    size_t size = 0;
    struct loader loader = {.capture.file =
                                read_gzipped(shared_file_or_skip(relative_path), &size)};

    lludp_reader file = lludp_reader_of((lludp_bytes){loader.capture.file, size});
    lludp_read_bytes(&file, PCAP_HEADER_SIZE);
    uint64_t start_us = 0;
    while (lludp_reader_left(&file)) {
        uint64_t time_us = (uint64_t)lludp_read_u32(&file) * 1000000;
        time_us += lludp_read_u32(&file);
        start_us = start_us ? start_us : time_us;
        loader.frame.time_us = time_us > start_us ? time_us - start_us : 0;
        uint32_t frame_size = lludp_read_u32(&file);
        lludp_read_u32(&file); /* its size on the wire, which is the same */
        add_frame(&loader, lludp_read_bytes(&file, frame_size));
    }
    assert_false(file.failed);
    free(loader.origins);
    return loader.capture;
}

void capture_free(struct capture *capture)
{
    for (size_t i = 0; i < capture->stream_count; i++) {
        free((void *)capture->streams[i].to_server.data);
        free((void *)capture->streams[i].to_client.data);
    }
    free(capture->streams);
    free(capture->datagrams);
    free(capture->file);
}
