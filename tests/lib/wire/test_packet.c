#include "hex.h"
#include "recorded.h"
#include "support/testing.h"

static uint8_t expansion[LLUDP_DATAGRAM_MAX];
static uint8_t buffer[3 * LLUDP_DATAGRAM_MAX];

static lludp_packet parsed(lludp_bytes datagram)
{
    lludp_packet packet;
    assert_int_equal(lludp_packet_parse(datagram, expansion, &packet), LLUDP_OK);
    return packet;
}

static lludp_status refusal_of(lludp_bytes datagram)
{
    lludp_packet packet;
    return lludp_packet_parse(datagram, expansion, &packet);
}

static void header_and_numbers_of_every_frequency_go_both_ways(void **state)
{
    (void)state;
    static const struct {
        lludp_message_number number;
        const char *datagram;
    } cases[] = {
        {0x04, "40 01020304 00 04"},
        {0xFF06, "40 01020304 00 FF06"},
        {0xFFFF0050, "40 01020304 00 FFFF0050"},
        {0xFFFFFFFB, "40 01020304 00 FFFFFFFB"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        lludp_writer writer = lludp_writer_of(buffer, sizeof buffer);
        lludp_write_header(&writer, LLUDP_PACKET_RELIABLE, 0x01020304);
        lludp_write_message_number(&writer, cases[i].number);
        assert_bytes_equal(lludp_written(&writer), hex(cases[i].datagram));

        lludp_packet packet = parsed(lludp_written(&writer));
        assert_int_equal(packet.flags, LLUDP_PACKET_RELIABLE);
        assert_int_equal(packet.sequence, 0x01020304);
        assert_int_equal(packet.number, cases[i].number);
        assert_int_equal(packet.body.size + packet.acks.size, 0);
    }
}

static void zero_coding_covers_the_number_but_not_the_acks(void **state)
{
    (void)state;
    lludp_packet packet = parsed(hex("90 00000001 00 FFFF 0001 94 AA 0002 00000007 00000100 02"));
    assert_int_equal(packet.number, 0xFFFF0094);
    assert_int_equal(packet.body.size, 3);
    assert_memory_equal(packet.body.data, "\xAA\0\0", 3);
    assert_int_equal(packet.acks.size, 8);
    assert_memory_equal(packet.acks.data, "\0\0\0\7\0\0\1\0", 8);
}

static void extra_header_bytes_come_after_the_number(void **state)
{
    (void)state;
    lludp_packet packet = parsed(hex("00 00000001 02 FF06 E1E2 AA"));
    assert_int_equal(packet.number, 0xFF06);
    assert_int_equal(packet.body.size, 1);
    assert_int_equal(packet.body.data[0], 0xAA);
}

static void each_further_zero_in_a_run_adds_256(void **state)
{
    (void)state;
    lludp_packet packet = parsed(hex("80 00000001 00 04 00 00 00 05 AA"));
    assert_int_equal(packet.body.size, 2 * 256 + 5 + 1);
    assert_int_equal(packet.body.data[packet.body.size - 1], 0xAA);
}

static void long_runs_are_written_as_repeated_pairs(void **state)
{
    (void)state;
    static const uint8_t zeros[511];
    lludp_writer writer = lludp_writer_of(buffer, sizeof buffer);
    lludp_write_zero_coded(&writer, (lludp_bytes){zeros, sizeof zeros});
    assert_bytes_equal(lludp_written(&writer), hex("00FF 00FF 0001"));
}

static void broken_envelopes_are_malformed(void **state)
{
    (void)state;
    static const char *const datagrams[] = {
        "",
        "00 00000001 00",             /* no number */
        "00 00000001 00 FF",          /* part of a number */
        "00 00000001 00 FFFF00",      /* the same */
        "00 00000001 02 04 E1",       /* part of the extra header */
        "10 00000001 00 00",          /* only an ack count */
        "10 00000001 00 00000007 01", /* only acks */
        "10 00000001 00 04 000007 FF",
        "80 00000001 00 04 00", /* a run with no count */
        "80 00000001 00 04 0000",
    };
    for (size_t i = 0; i < COUNT_OF(datagrams); i++)
        assert_int_equal(refusal_of(hex(datagrams[i])), LLUDP_MALFORMED);
}

static lludp_bytes zero_coded_datagram(lludp_bytes body)
{
    lludp_writer writer = lludp_writer_of(buffer, sizeof buffer);
    lludp_write_header(&writer, LLUDP_PACKET_ZERO_CODED, 1);
    lludp_write_message_number(&writer, 4);
    lludp_write_zero_coded(&writer, body);
    return lludp_written(&writer);
}

static void the_size_limit_holds_before_and_after_expansion(void **state)
{
    (void)state;
    static const uint8_t zeros[LLUDP_DATAGRAM_MAX + 1];
    size_t most = LLUDP_DATAGRAM_MAX - LLUDP_HEADER_SIZE - 1;
    assert_int_equal(parsed(zero_coded_datagram((lludp_bytes){zeros, most})).body.size, most);
    assert_int_equal(refusal_of(zero_coded_datagram((lludp_bytes){zeros, most + 1})),
                     LLUDP_TOO_LARGE);
    assert_int_equal(refusal_of((lludp_bytes){zeros, LLUDP_DATAGRAM_MAX}), LLUDP_OK);
    assert_int_equal(refusal_of((lludp_bytes){zeros, sizeof zeros}), LLUDP_TOO_LARGE);
}

static void zero_coding_loses_nothing_and_fails_only_without_room(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < seed_count(300); seed++) {
        struct dice dice = {seed};
        uint8_t plain[1500];
        lludp_bytes body = {plain, 1 + dice_below(&dice, sizeof plain)};
        double zero_share = 1 - pow(10, -dice_between(&dice, 0, 3));
        for (size_t i = 0; i < body.size; i++)
            plain[i] = dice_chance(&dice, zero_share) ? 0 : (uint8_t)dice_roll(&dice);
        lludp_bytes datagram = zero_coded_datagram(body);
        assert_bytes_equal(parsed(datagram).body, body);

        size_t needed = datagram.size - LLUDP_HEADER_SIZE - 1;
        for (size_t capacity = needed - 1; capacity <= needed; capacity++) {
            lludp_writer writer = lludp_writer_of(buffer + sizeof buffer - capacity, capacity);
            lludp_write_zero_coded(&writer, body);
            assert_int_equal(writer.failed, capacity < needed);
        }
    }
}

static void rebuild_viewer_datagram(const struct recorded *recorded, void *count)
{
    const lludp_packet *packet = &recorded->packet;
    if (!recorded->datagram->to_server || !(packet->flags & LLUDP_PACKET_ZERO_CODED))
        return;
    lludp_writer plain = lludp_writer_of(buffer, LLUDP_DATAGRAM_MAX);
    lludp_write_message_number(&plain, packet->number);
    lludp_write_bytes(&plain, packet->body.data, packet->body.size);

    lludp_writer writer = lludp_writer_of(buffer + LLUDP_DATAGRAM_MAX, LLUDP_DATAGRAM_MAX);
    lludp_write_header(&writer, packet->flags, packet->sequence);
    lludp_write_zero_coded(&writer, lludp_written(&plain));
    lludp_write_bytes(&writer, packet->acks.data, packet->acks.size);
    if (packet->flags & LLUDP_PACKET_HAS_ACKS)
        lludp_write_u8(&writer, (uint8_t)(packet->acks.size / 4));
    assert_bytes_equal(lludp_written(&writer), recorded->datagram->bytes);
    ++*(size_t *)count;
}

static void zero_coding_matches_a_real_viewer_byte_for_byte(void **state)
{
    (void)state;
    size_t count = 0;
    for_each_recorded(rebuild_viewer_datagram, &count);
    assert_true(count > 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(header_and_numbers_of_every_frequency_go_both_ways),
        cmocka_unit_test(zero_coding_covers_the_number_but_not_the_acks),
        cmocka_unit_test(extra_header_bytes_come_after_the_number),
        cmocka_unit_test(each_further_zero_in_a_run_adds_256),
        cmocka_unit_test(long_runs_are_written_as_repeated_pairs),
        cmocka_unit_test(broken_envelopes_are_malformed),
        cmocka_unit_test(the_size_limit_holds_before_and_after_expansion),
        cmocka_unit_test(zero_coding_loses_nothing_and_fails_only_without_room),
        cmocka_unit_test(zero_coding_matches_a_real_viewer_byte_for_byte),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
