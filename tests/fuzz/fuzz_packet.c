/* A datagram that parses gives the same number and body when it is zero-coded and parsed again. */
#include "fuzzing.h"

#include <lludp/packet.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t expansion[LLUDP_DATAGRAM_MAX];
    lludp_packet packet;
    if (lludp_packet_parse((lludp_bytes){data, size}, expansion, &packet) != LLUDP_OK)
        return 0;
    REQUIRE(packet.acks.size % sizeof(uint32_t) == 0 && packet.acks.size < size);

    uint8_t number[sizeof packet.number];
    lludp_writer number_writer = lludp_writer_of(number, sizeof number);
    lludp_write_message_number(&number_writer, packet.number);
    uint8_t datagram[LLUDP_DATAGRAM_MAX];
    lludp_writer writer = lludp_writer_of(datagram, sizeof datagram);
    lludp_write_header(&writer, LLUDP_PACKET_ZERO_CODED, packet.sequence);
    lludp_write_zero_coded(&writer, lludp_written(&number_writer));
    lludp_write_zero_coded(&writer, packet.body);
    if (writer.failed)
        return 0;

    uint8_t second_expansion[LLUDP_DATAGRAM_MAX];
    lludp_packet again;
    REQUIRE(lludp_packet_parse(lludp_written(&writer), second_expansion, &again) == LLUDP_OK);
    REQUIRE(again.number == packet.number && same_bytes(again.body, packet.body));
    return 0;
}
