/* Recorded sessions between real clients and OpenSimulator, read from gzipped pcap files. */
#pragma once

#include <lludp/types.h>

struct captured_datagram {
    uint64_t time_us; /* since the file's first frame */
    uint16_t client_port;
    bool to_server;
    lludp_bytes bytes;
};

/* One TCP connection, each direction put back together. It may start or end in mid-request. */
struct captured_stream {
    uint16_t client_port;
    lludp_bytes to_server;
    lludp_bytes to_client;
};

struct capture {
    struct captured_datagram *datagrams;
    size_t datagram_count;
    struct captured_stream *streams; /* in the order of their first frames */
    size_t stream_count;
    uint8_t *file;
};

/* Such as "viewer-move" and "node-metaverse". */
enum { CAPTURE_COUNT = 11 };
extern const char *const capture_names[CAPTURE_COUNT];

/* Skips the running test when the file is absent. */
struct capture capture_load_or_skip(const char *name);
void capture_free(struct capture *capture);
