#include "recorded.h"

#include "support/testing.h"

void for_each_recorded(void (*visit)(const struct recorded *recorded, void *context), void *context)
{
    static uint8_t expansion[LLUDP_DATAGRAM_MAX];
    static lludp_decode_space space;
    for (size_t i = 0; i < CAPTURE_COUNT; i++) {
        struct capture capture = capture_load_or_skip(capture_names[i]);
        for (size_t j = 0; j < capture.datagram_count; j++) {
            struct recorded recorded = {.capture_name = capture_names[i],
                                        .datagram = &capture.datagrams[j]};
            lludp_packet *packet = &recorded.packet;
            void *message = NULL;
            lludp_status status = lludp_packet_parse(recorded.datagram->bytes, expansion, packet);
            if (status == LLUDP_OK)
                status = lludp_message_decode(packet->number, packet->body, &space, &message);
            if (status != LLUDP_OK)
                fail_msg("%s, datagram %zu, message %X: %s", capture_names[i], j, packet->number,
                         lludp_status_text(status));
            recorded.type = message_type_find(packet->number);
            recorded.message = message;
            visit(&recorded, context);
        }
        capture_free(&capture);
    }
}
