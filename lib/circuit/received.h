/* Which of the peer's reliable datagrams have been handled, so that none is handled twice. */
#pragma once

#include <lludp/packet.h>

/* Two minutes of a viewer's fastest ordinary sending. It gives up resending long before. */
enum { RECEIVED_WINDOW = 16384 };

struct received {
    uint32_t newest;
    uint64_t seen[RECEIVED_WINDOW / 64];
};

bool received_already(const struct received *received, const lludp_packet *packet);
void received_note(struct received *received, uint32_t sequence);
