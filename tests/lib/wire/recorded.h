/* Every datagram of every capture, parsed and decoded. */
#pragma once

#include "support/capture.h"
#include "wire/schema.h"

struct recorded {
    const char *capture_name;
    const struct captured_datagram *datagram;
    lludp_packet packet;
    const struct message_type *type;
    const void *message;
};

/* Fails the test at a datagram that does not decode, and skips it without the captures. */
void for_each_recorded(void (*visit)(const struct recorded *recorded, void *context),
                       void *context);
