/* What must hold for every datagram that leaves for a viewer, whatever the network then does to
 * it. A breach fails the running test. */
#pragma once

#include "lib/sim/log.h"
#include "lib/sim/picture.h"

enum { SEQUENCE_LIMIT = 1 << 24 };

/* What has been sent about one local id. */
struct tally {
    unsigned fulls, compressed, probes, terse, kills;
    unsigned rank; /* 1 for the first entity described or probed, and so on */
    lludp_time_ms first_at, last_at;
    bool killed; /* and not offered again since */
    uint32_t crc;
    lludp_bytes packed;
};

struct audit {
    struct log sent;
    uint32_t next_sequence;
    uint32_t handshake_flags;
    bool root;
    unsigned ranked;
    struct tally *tallies; /* by local id */
};

struct viewer;

void audit_datagram(struct viewer *viewer, lludp_bytes datagram, uint32_t local_ip);
