/* Sizes, numbering, resends, and the order of what is said about each entity. */
#include "lib/sim/sim.h"

enum { DATAGRAM_MIN = 7, DATAGRAM_MAX = 1400, SIM_STATS_FLAGS_OFFSET = 8 };

static bool bytes_equal(lludp_bytes a, lludp_bytes b)
{
    return a.size == b.size && (!a.size || memcmp(a.data, b.data, a.size) == 0);
}

/* A resend repeats its original, unless it is a PacketAck that only closes the number. */
static void check_resend(const struct audit *audit, const struct record *resend)
{
    for (size_t i = audit->sent.count; i-- > 0;) {
        const struct record *original = &audit->sent.records[i];
        if (original->sequence != resend->sequence || original->flags & LLUDP_PACKET_RESENT)
            continue;
        assert_true(original->flags & LLUDP_PACKET_RELIABLE);
        if (resend->number != LLUDP_MESSAGE_PACKET_ACK) {
            assert_int_equal(resend->number, original->number);
            assert_true(resend->flags & LLUDP_PACKET_RELIABLE);
            assert_true(bytes_equal(resend->body, original->body));
        }
        return;
    }
    fail_msg("datagram %u is flagged as resent, but was never sent", resend->sequence);
}

static struct tally *note(struct viewer *viewer, uint32_t local_id)
{
    assert_in_range(local_id, 1, LOCAL_ID_LIMIT - 1);
    struct tally *tally = &viewer->audit.tallies[local_id];
    tally->last_at = viewer->sim->now;
    return tally;
}

static struct tally *note_offer(struct viewer *viewer, uint32_t local_id)
{
    struct tally *tally = note(viewer, local_id);
    if (tally->killed && !scene_at(viewer->sim, local_id))
        fail_msg("removed entity %u is described after its kill", local_id);
    tally->killed = false;
    if (!tally->rank) {
        tally->rank = ++viewer->audit.ranked;
        tally->first_at = viewer->sim->now;
    }
    return tally;
}

/* What was removed in transit may get a placeholder between two kills, but never under its id. */
static void check_full(struct viewer *viewer, lludp_reader *reader)
{
    const struct description full = read_full(reader);
    struct tally *tally = note(viewer, full.local_id);
    const struct thing *thing = viewer->sim->scene.things[full.local_id];
    if (thing && !thing->present && thing->entity.in_transit) {
        assert_false(lludp_uuid_equal(full.id, thing->entity.id));
        tally->killed = false;
    }
    note_offer(viewer, full.local_id)->fulls++;
}

static void check_compressed(struct viewer *viewer, lludp_reader *reader)
{
    struct description prim = read_compressed(reader);
    assert_false(reader->failed);
    struct tally *tally = note_offer(viewer, prim.local_id);
    if (tally->compressed++ && tally->crc == prim.crc && !bytes_equal(tally->packed, prim.packed))
        fail_msg("prim %u changed but repeats CRC %u", prim.local_id, prim.crc);
    tally->crc = prim.crc;
    tally->packed = prim.packed;
}

static void check_terse(struct viewer *viewer, lludp_reader *reader)
{
    uint32_t local_id = read_terse(reader).local_id;
    struct tally *tally = note(viewer, local_id);
    if (tally->killed || !tally->rank)
        fail_msg("a terse update for %u, which is killed or was never described", local_id);
    tally->terse++;
}

static void check_updates(struct viewer *viewer, const struct record *record)
{
    lludp_reader reader = lludp_reader_of(record->body);
    struct update_header header = read_update_header(&reader);
    assert_int_equal(header.region_handle, lludp_region_handle(REGION_X_M, REGION_Y_M));
    assert_true(header.count > 0);
    for (unsigned i = 0; i < header.count; i++) {
        if (record->number == LLUDP_MESSAGE_OBJECT_UPDATE)
            check_full(viewer, &reader);
        else if (record->number == LLUDP_MESSAGE_OBJECT_UPDATE_CACHED)
            note_offer(viewer, read_probe(&reader).local_id)->probes++;
        else if (record->number == LLUDP_MESSAGE_OBJECT_UPDATE_COMPRESSED)
            check_compressed(viewer, &reader);
        else
            check_terse(viewer, &reader);
    }
    assert_false(reader.failed);
    assert_int_equal(reader.position, reader.size);
}

static void check_kills(struct viewer *viewer, lludp_reader reader)
{
    unsigned count = lludp_read_u8(&reader);
    assert_true(count > 0);
    while (count--) {
        struct tally *tally = note(viewer, lludp_read_u32(&reader));
        tally->kills++;
        tally->killed = true;
    }
    assert_false(reader.failed);
}

static void check_coarse_locations(lludp_reader reader)
{
    size_t count = lludp_read_u8(&reader);
    lludp_read_bytes(&reader, count * 3);
    int you = (int16_t)lludp_read_u16(&reader);
    int prey = (int16_t)lludp_read_u16(&reader);
    assert_true(you >= -1 && you < (int)count && prey >= -1 && prey < (int)count);
    assert_int_equal(lludp_read_u8(&reader), count);
    assert_int_equal(lludp_reader_left(&reader), count * sizeof(lludp_uuid));
}

static void check_content(struct viewer *viewer, const struct record *record)
{
    lludp_reader reader = lludp_reader_of(record->body);
    switch (record->number) {
    case LLUDP_MESSAGE_OBJECT_UPDATE:
    case LLUDP_MESSAGE_OBJECT_UPDATE_COMPRESSED:
    case LLUDP_MESSAGE_OBJECT_UPDATE_CACHED:
    case LLUDP_MESSAGE_IMPROVED_TERSE_OBJECT_UPDATE:
        check_updates(viewer, record);
        break;
    case LLUDP_MESSAGE_KILL_OBJECT:
        check_kills(viewer, reader);
        break;
    case LLUDP_MESSAGE_COARSE_LOCATION_UPDATE:
        check_coarse_locations(reader);
        break;
    case LLUDP_MESSAGE_REGION_HANDSHAKE:
        viewer->audit.handshake_flags = lludp_read_u32(&reader);
        break;
    case LLUDP_MESSAGE_AGENT_MOVEMENT_COMPLETE:
        viewer->audit.root = true;
        break;
    case LLUDP_MESSAGE_SIM_STATS:
        assert_true(viewer->audit.root);
        lludp_read_bytes(&reader, SIM_STATS_FLAGS_OFFSET);
        assert_int_equal(lludp_read_u32(&reader), viewer->audit.handshake_flags);
        break;
    default:
        break;
    }
}

void audit_datagram(struct viewer *viewer, lludp_bytes datagram, uint32_t local_ip)
{
    struct audit *audit = &viewer->audit;
    struct sim *sim = viewer->sim;
    assert_in_range(datagram.size, DATAGRAM_MIN, DATAGRAM_MAX);
    assert_int_equal(datagram.data[LLUDP_HEADER_SIZE - 1], 0);
    lludp_packet packet;
    assert_int_equal(lludp_packet_parse(datagram, sim->expansion, &packet), LLUDP_OK);
    const struct record *record =
        log_add(&audit->sent, &sim->arena,
                (struct record){sim->now, packet.flags, packet.sequence, packet.number, packet.body,
                                datagram.size, local_ip});
    if (packet.flags & LLUDP_PACKET_RESENT) {
        check_resend(audit, record);
        return;
    }
    assert_int_equal(packet.sequence, audit->next_sequence);
    audit->next_sequence = (packet.sequence + 1) % SEQUENCE_LIMIT;
    if (!viewer->ignores_content)
        check_content(viewer, record);
}
