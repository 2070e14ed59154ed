/* What the model viewer says, and what it does with the messages that it gets. It reads and writes
 * the bytes itself, so that it shares no layout with the library. */
#include "lib/sim/sim.h"

enum {
    FRAME_MS = 50,
    AGENT_UPDATE_INTERVAL_MS = 1000,
    FIRST_PING_MS = 200,
    BARE_PADDING = 64,
    MATERIAL_OVERRIDE_METHOD = 0x4175,
    CACHE_WANTS_EVERYTHING = 1,
    CACHE_IS_EMPTY = 2,
    TAKES_OWN_APPEARANCE = 4,
};

static lludp_writer begin_anonymous(struct viewer *viewer, lludp_message_number number)
{
    lludp_writer writer = lludp_writer_of(viewer->sim->payload, sizeof viewer->sim->payload);
    lludp_write_message_number(&writer, number);
    return writer;
}

lludp_writer viewer_begin(struct viewer *viewer, lludp_message_number number)
{
    lludp_writer writer = begin_anonymous(viewer, number);
    lludp_write_uuid(&writer, viewer->session.agent_id);
    lludp_write_uuid(&writer, viewer->session.session_id);
    return writer;
}

static uint32_t send_reliably(struct viewer *viewer, const lludp_writer *writer)
{
    assert_false(writer->failed);
    return viewer_send_payload(viewer, LLUDP_PACKET_RELIABLE, lludp_written(writer));
}

uint32_t viewer_send(struct viewer *viewer, uint8_t flags, lludp_message_number number,
                     const void *message)
{
    lludp_writer writer = lludp_writer_of(viewer->sim->payload, sizeof viewer->sim->payload);
    assert_int_equal(lludp_message_encode(number, message, LLUDP_LIBRARY_SIZE, &writer), LLUDP_OK);
    return viewer_send_payload(viewer, flags, lludp_written(&writer));
}

uint32_t viewer_send_bare(struct viewer *viewer, lludp_message_number number)
{
    lludp_writer writer = viewer_begin(viewer, number);
    lludp_write_zeros(&writer, BARE_PADDING);
    return send_reliably(viewer, &writer);
}

uint32_t viewer_say(struct viewer *viewer, int32_t channel)
{
    lludp_writer writer = viewer_begin(viewer, LLUDP_MESSAGE_CHAT_FROM_VIEWER);
    lludp_write_u16(&writer, sizeof "hello");
    lludp_write_bytes(&writer, "hello", sizeof "hello");
    lludp_write_u8(&writer, 1);
    lludp_write_u32(&writer, (uint32_t)channel);
    return send_reliably(viewer, &writer);
}

void viewer_connect(struct viewer *viewer)
{
    viewer->started = true;
    viewer->frame_due = viewer->circuit.pong_at = viewer->sim->now;
    viewer->circuit.ping_due = viewer->sim->now + FIRST_PING_MS;
    lludp_writer writer = begin_anonymous(viewer, LLUDP_MESSAGE_USE_CIRCUIT_CODE);
    lludp_write_u32(&writer, viewer->session.circuit_code);
    lludp_write_uuid(&writer, viewer->session.session_id);
    lludp_write_uuid(&writer, viewer->session.agent_id);
    viewer->use_circuit_code_sequence = send_reliably(viewer, &writer);
}

void viewer_complete_movement(struct viewer *viewer)
{
    lludp_writer writer = viewer_begin(viewer, LLUDP_MESSAGE_COMPLETE_AGENT_MOVEMENT);
    lludp_write_u32(&writer, viewer->session.circuit_code);
    send_reliably(viewer, &writer);
}

void viewer_reply_to_handshake(struct viewer *viewer)
{
    lludp_writer writer = viewer_begin(viewer, LLUDP_MESSAGE_REGION_HANDSHAKE_REPLY);
    lludp_write_u32(&writer, CACHE_WANTS_EVERYTHING | TAKES_OWN_APPEARANCE |
                                 (picture_has_cache(&viewer->picture) ? 0 : CACHE_IS_EMPTY));
    send_reliably(viewer, &writer);
}

void viewer_send_throttles(struct viewer *viewer, const float bits_per_s[LLUDP_THROTTLE_CATEGORIES])
{
    lludp_writer writer = viewer_begin(viewer, LLUDP_MESSAGE_AGENT_THROTTLE);
    lludp_write_u32(&writer, viewer->session.circuit_code);
    lludp_write_u32(&writer, 0);
    lludp_write_u8(&writer, LLUDP_THROTTLE_CATEGORIES * sizeof(float));
    for (size_t i = 0; i < LLUDP_THROTTLE_CATEGORIES; i++)
        lludp_write_f32(&writer, bits_per_s[i]);
    send_reliably(viewer, &writer);
}

void viewer_set_throttle(struct viewer *viewer, uint32_t bits_per_s)
{
    float rates[LLUDP_THROTTLE_CATEGORIES] = {450, 310, 62, 62, 1528, 1528, 560};
    for (size_t i = 0; i < COUNT_OF(rates); i++)
        rates[i] *= (float)bits_per_s / 4500;
    viewer->throttle_bits_per_s = bits_per_s;
    viewer_send_throttles(viewer, rates);
}

static void send_agent_update(struct viewer *viewer)
{
    lludp_vec3 ahead = viewer->direction;
    lludp_writer writer = viewer_begin(viewer, LLUDP_MESSAGE_AGENT_UPDATE);
    lludp_write_zeros(&writer, 2 * sizeof(lludp_vec3) + 1);
    lludp_write_vec3(&writer, viewer->camera);
    lludp_write_vec3(&writer, ahead);
    lludp_write_vec3(&writer, (lludp_vec3){-ahead.y, ahead.x, 0});
    lludp_write_vec3(&writer, (lludp_vec3){0, 0, 1});
    lludp_write_f32(&writer, viewer->draw_distance_m);
    lludp_write_zeros(&writer, sizeof(uint32_t) + 1);
    viewer_send_payload(viewer, viewer->agent_update_due ? 0 : LLUDP_PACKET_RELIABLE,
                        lludp_written(&writer));
    viewer->agent_update_due = viewer->sim->now + AGENT_UPDATE_INTERVAL_MS;
}

void viewer_frame(struct viewer *viewer)
{
    lludp_time_ms now = viewer->sim->now;
    viewer->frame_due = now + FRAME_MS;
    if (viewer->arrived && !viewer->no_agent_updates && now >= viewer->agent_update_due)
        send_agent_update(viewer);
    if (viewer->attention > 0)
        picture_draw(&viewer->picture, &viewer->sim->dice, viewer->attention);
}

static void take_handshake(struct viewer *viewer, lludp_reader *reader)
{
    lludp_read_bytes(reader, sizeof(uint32_t) + 1);
    read_variable_1(reader);
    lludp_read_bytes(reader, sizeof(lludp_uuid) + 1 + 2 * sizeof(float));
    lludp_uuid cache_id = lludp_read_uuid(reader);
    if (!viewer->greeted && !lludp_uuid_equal(cache_id, viewer->cache_id))
        picture_drop_cache(&viewer->picture);
    viewer->cache_id = cache_id;
    viewer->greeted = true;
    if (!viewer->no_handshake_reply)
        viewer_reply_to_handshake(viewer);
}

static void take_movement_complete(struct viewer *viewer, lludp_reader *reader)
{
    assert_true(lludp_uuid_equal(lludp_read_uuid(reader), viewer->session.agent_id));
    assert_true(lludp_uuid_equal(lludp_read_uuid(reader), viewer->session.session_id));
    lludp_read_bytes(reader, 2 * sizeof(lludp_vec3));
    assert_int_equal(lludp_read_u64(reader), lludp_region_handle(REGION_X_M, REGION_Y_M));
    if (viewer->arrived)
        return;
    viewer->arrived = true;
    if (viewer->throttle_bits_per_s)
        viewer_set_throttle(viewer, viewer->throttle_bits_per_s);
    if (!viewer->no_agent_updates)
        send_agent_update(viewer);
}

static void take_probes(struct viewer *viewer, lludp_reader *reader)
{
    lludp_writer request = viewer_begin(viewer, LLUDP_MESSAGE_REQUEST_MULTIPLE_OBJECTS);
    uint8_t *miss_count = request.data + request.size;
    lludp_write_u8(&request, 0);
    for (unsigned count = read_update_header(reader).count; count--;) {
        struct probe probe = read_probe(reader);
        enum probe_result result = picture_take_probe(&viewer->picture, probe);
        if (result != PROBE_HIT) {
            ++*miss_count;
            lludp_write_u8(&request, (uint8_t)result);
            lludp_write_u32(&request, probe.local_id);
        }
    }
    if (*miss_count)
        send_reliably(viewer, &request);
}

static void take_updates(struct picture *picture, const struct record *record, lludp_reader *reader)
{
    for (unsigned count = read_update_header(reader).count; count--;) {
        if (record->number == LLUDP_MESSAGE_IMPROVED_TERSE_OBJECT_UPDATE) {
            struct terse terse = read_terse(reader);
            picture_take_terse(picture, &terse, record->sequence);
        } else if (record->number == LLUDP_MESSAGE_OBJECT_UPDATE) {
            struct description full = read_full(reader);
            picture_take_full(picture, &full, record->sequence);
        } else {
            struct description prim = read_compressed(reader);
            picture_take_compressed(picture, &prim, record->sequence);
        }
    }
}

/* An avatar's are dropped unless it is built; a prim's are kept until it is. */
static void take_animations(struct viewer *viewer, const struct record *record,
                            lludp_reader *reader)
{
    lludp_uuid id = lludp_read_uuid(reader);
    struct known *known = record->number == LLUDP_MESSAGE_OBJECT_ANIMATION
                              ? picture_at(&viewer->picture, scene_local_id_of(id))
                              : picture_find(&viewer->picture, id);
    if (known)
        known->animations = record->body;
}

static void take_streamed(struct viewer *viewer, lludp_reader *reader)
{
    assert_int_equal(lludp_read_u16(reader), MATERIAL_OVERRIDE_METHOD);
    lludp_bytes notation = read_variable_2(reader);
    lludp_llsd *map = parse_notation(notation);
    uint32_t local_id = (uint32_t)lludp_llsd_as_integer(lludp_llsd_get(map, "id"));
    bool empty = lludp_llsd_count(lludp_llsd_get(map, "te")) == 0;
    lludp_llsd_free(map);
    picture_take_overrides(&viewer->picture, local_id, empty ? (lludp_bytes){0} : notation);
}

void viewer_handle(struct viewer *viewer, const struct record *record)
{
    lludp_reader reader = lludp_reader_of(record->body);
    switch (record->number) {
    case LLUDP_MESSAGE_REGION_HANDSHAKE:
        take_handshake(viewer, &reader);
        break;
    case LLUDP_MESSAGE_AGENT_MOVEMENT_COMPLETE:
        take_movement_complete(viewer, &reader);
        break;
    case LLUDP_MESSAGE_OBJECT_UPDATE:
    case LLUDP_MESSAGE_OBJECT_UPDATE_COMPRESSED:
    case LLUDP_MESSAGE_IMPROVED_TERSE_OBJECT_UPDATE:
        take_updates(&viewer->picture, record, &reader);
        break;
    case LLUDP_MESSAGE_OBJECT_UPDATE_CACHED:
        take_probes(viewer, &reader);
        break;
    case LLUDP_MESSAGE_KILL_OBJECT:
        for (unsigned count = lludp_read_u8(&reader); count--;)
            picture_take_kill(&viewer->picture, lludp_read_u32(&reader));
        break;
    case LLUDP_MESSAGE_AVATAR_ANIMATION:
    case LLUDP_MESSAGE_OBJECT_ANIMATION:
        take_animations(viewer, record, &reader);
        break;
    case LLUDP_MESSAGE_AVATAR_APPEARANCE: {
        struct known *avatar = picture_find(&viewer->picture, lludp_read_uuid(&reader));
        if (avatar)
            avatar->appearance = record->body;
        break;
    }
    case LLUDP_MESSAGE_GENERIC_STREAMING_MESSAGE:
        take_streamed(viewer, &reader);
        break;
    case LLUDP_MESSAGE_KICK_USER:
    case LLUDP_MESSAGE_LOGOUT_REPLY:
    case LLUDP_MESSAGE_DISABLE_SIMULATOR:
        viewer->disconnected = true;
        break;
    default:
        break;
    }
    assert_false(reader.failed);
}
