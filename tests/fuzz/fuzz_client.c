/* The datagram path of a live client in a small scene. The input is a series of steps:
 *
 *   kind U8 | milliseconds to wait first, in sixteens U8 | size U8 | bytes
 *
 * Most kinds wrap the bytes in a header, a message number and the session's ids, so that they get
 * past the checks. Others pass them as they are, acknowledge, or change the scene. */
#include "fuzzing.h"

#include "wire/layout.h"

#include <lludp/client.h>
#include <lludp/events.h>
#include <lludp/region.h>

enum { ENTITIES = 8, AVATAR_ID = ENTITIES, CIRCUIT_CODE = 7, SPIN_LIMIT = 1000 };

enum kind {
    KIND_RAW,
    KIND_ACKNOWLEDGE,
    KIND_EDIT,
    KIND_FINISH_JOB,
    KIND_ANY_MESSAGE,
    KIND_FIRST_BUILT_IN,
};

/* The messages that the library itself interprets get a kind each. */
static const lludp_message_number built_in[] = {
    LLUDP_MESSAGE_AGENT_UPDATE,
    LLUDP_MESSAGE_AGENT_THROTTLE,
    LLUDP_MESSAGE_AGENT_PAUSE,
    LLUDP_MESSAGE_AGENT_RESUME,
    LLUDP_MESSAGE_OBJECT_IMAGE,
    LLUDP_MESSAGE_DE_REZ_OBJECT,
    LLUDP_MESSAGE_MULTIPLE_OBJECT_UPDATE,
    LLUDP_MESSAGE_REQUEST_MULTIPLE_OBJECTS,
    LLUDP_MESSAGE_GENERIC_MESSAGE,
    LLUDP_MESSAGE_ESTATE_OWNER_MESSAGE,
    LLUDP_MESSAGE_REGION_HANDSHAKE_REPLY,
    LLUDP_MESSAGE_CHAT_FROM_VIEWER,
};

static const lludp_session session = {
    .agent_id = {{1}}, .session_id = {{2}}, .circuit_code = CIRCUIT_CODE};

struct run {
    lludp_region *region;
    lludp_time_ms now;
    uint32_t next_sequence;
    uint32_t acknowledged, highest_sent;
    lludp_job *job;
    unsigned closed_events;
    lludp_entity entities[ENTITIES + 1];
};

static void check_sent(const lludp_datagram *datagram, void *context)
{
    struct run *run = context;
    uint8_t expansion[LLUDP_DATAGRAM_MAX];
    lludp_packet packet;
    REQUIRE(datagram->bytes.size <= 1400);
    REQUIRE(lludp_packet_parse(datagram->bytes, expansion, &packet) == LLUDP_OK);
    if (!(packet.flags & LLUDP_PACKET_RESENT))
        REQUIRE(packet.sequence == ++run->highest_sent);
}

static void describe(void *handle, lludp_entity *entity, void *context)
{
    REQUIRE(context);
    *entity = *(const lludp_entity *)handle;
}

static void check_warning(const lludp_client *client, const char *text, void *context)
{
    REQUIRE(client && context);
    for (; *text; text++)
        REQUIRE(*text >= ' ' && *text <= '~');
}

static bool submit(lludp_job *job, void *context)
{
    struct run *run = context;
    REQUIRE(!run->job);
    run->job = job;
    return true;
}

static void finish_job(struct run *run)
{
    lludp_job *job = run->job;
    run->job = NULL;
    if (job) {
        lludp_job_work(job);
        lludp_job_finish(job);
    }
}

static void on_arrival(lludp_client *client, const lludp_complete_agent_movement *movement,
                       void *context)
{
    REQUIRE(movement->circuit_code == CIRCUIT_CODE && context);
    lludp_client_move_into_region(client, (lludp_vec3){128, 128, 25}, (lludp_vec3){1, 0, 0}, 0);
}

static void on_closed(lludp_client *client, lludp_close_reason reason, void *context)
{
    REQUIRE(client && lludp_close_reason_text(reason));
    ((struct run *)context)->closed_events++;
}

static bool is_finite(lludp_vec3 vector)
{
    return isfinite(vector.x) && isfinite(vector.y) && isfinite(vector.z);
}

static void on_camera(lludp_client *client, const lludp_agent_update *update, void *context)
{
    REQUIRE(client && context && is_finite(update->camera_center) && isfinite(update->far));
}

static void on_transform(lludp_client *client, const lludp_object_transform *transform,
                         void *context)
{
    REQUIRE(client && context && is_finite(transform->position) && is_finite(transform->scale));
}

static void on_autopilot(lludp_client *client, lludp_vec3 target, void *context)
{
    REQUIRE(client && context && is_finite(target));
}

static void on_method(lludp_client *client, const lludp_method_call *call, void *context)
{
    REQUIRE(client && context);
    for (size_t i = 0; i < call->parameter_count; i++) {
        size_t length = strlen(call->parameters[i]);
        REQUIRE(lludp_utf8_prefix(call->parameters[i], length) == length);
    }
}

static void on_de_rez(lludp_client *client, const lludp_de_rez_object *de_rez, void *context)
{
    REQUIRE(context && lludp_uuid_equal(de_rez->session_id, session.session_id));
    for (size_t i = 0; i < de_rez->object_data_count; i++)
        lludp_client_send_properties(client, de_rez->object_data[i].object_local_id);
}

static void update(struct run *run)
{
    for (unsigned spins = 0; lludp_region_update(run->region, run->now) <= run->now; spins++)
        REQUIRE(spins < SPIN_LIMIT);
}

static void receive(struct run *run, lludp_bytes bytes)
{
    lludp_bytes exact = enclosed("", bytes, "");
    lludp_region_receive(run->region, &(lludp_datagram){{1, 1}, 0, exact}, run->now);
    free((void *)exact.data);
    update(run);
}

/* As many leading fields as name the sender. */
static void write_identity(lludp_writer *writer, const struct message_type *type)
{
    for (size_t i = 0; type->block_count && i < type->blocks[0].field_count; i++) {
        enum field_identity identity = type->blocks[0].fields[i].identity;
        if (identity == IDENTITY_NONE)
            return;
        if (identity == IDENTITY_CIRCUIT)
            lludp_write_u32(writer, CIRCUIT_CODE);
        else
            lludp_write_uuid(writer,
                             identity == IDENTITY_AGENT ? session.agent_id : session.session_id);
    }
}

static void send_message(struct run *run, const struct message_type *type, lludp_bytes rest)
{
    uint8_t buffer[LLUDP_DATAGRAM_FILL];
    lludp_writer writer = lludp_writer_of(buffer, sizeof buffer);
    lludp_write_header(&writer, LLUDP_PACKET_RELIABLE, run->next_sequence++);
    lludp_write_message_number(&writer, type->number);
    write_identity(&writer, type);
    lludp_write_bytes(&writer, rest.data, rest.size);
    receive(run, lludp_written(&writer));
}

/* The bits of `lost` pick those that are left out. */
static void acknowledge(struct run *run, uint8_t lost)
{
    uint8_t buffer[1 + 64 * sizeof(uint32_t)];
    lludp_writer writer = lludp_writer_of(buffer, sizeof buffer);
    lludp_write_u8(&writer, 0);
    while (run->acknowledged < run->highest_sent && writer.size < sizeof buffer) {
        if (!(lost >> ++run->acknowledged % 8 & 1)) {
            lludp_write_u32(&writer, run->acknowledged);
            buffer[0]++;
        }
    }
    send_message(run, message_type_find(LLUDP_MESSAGE_PACKET_ACK), lludp_written(&writer));
}

/* Any entity may become the parent of any other, or of itself. */
static void edit(struct run *run, lludp_reader *reader)
{
    uint32_t local_id = 1 + lludp_read_u8(reader) % ENTITIES;
    lludp_entity *entity = &run->entities[local_id];
    uint8_t choice = lludp_read_u8(reader);
    entity->crc++;
    entity->motion.position.x = lludp_read_u8(reader);
    if (choice % 4 == 0) {
        lludp_entity_moved(run->region, local_id, &entity->motion, run->now);
    } else if (choice % 4 == 1) {
        if (lludp_entity_remove(run->region, local_id) != LLUDP_OK)
            lludp_entity_add(run->region, local_id, entity);
    } else {
        entity->parent_id = lludp_read_u8(reader) % (ENTITIES + 1);
        lludp_entity_changed(run->region, local_id, choice / 4 | LLUDP_CHANGED_DESCRIPTION);
    }
}

static void take_step(struct run *run, lludp_reader *input)
{
    unsigned kind =
        lludp_read_u8(input) % (KIND_FIRST_BUILT_IN + sizeof built_in / sizeof *built_in);
    run->now += (lludp_time_ms)lludp_read_u8(input) * 16;
    size_t size = lludp_read_u8(input);
    lludp_bytes bytes =
        lludp_read_bytes(input, size < lludp_reader_left(input) ? size : lludp_reader_left(input));
    bytes.data = bytes.size ? bytes.data : input->data;
    lludp_reader reader = lludp_reader_of(bytes);
    if (kind == KIND_RAW && bytes.size) {
        receive(run, bytes);
    } else if (kind == KIND_ACKNOWLEDGE) {
        acknowledge(run, lludp_read_u8(&reader));
    } else if (kind == KIND_EDIT) {
        edit(run, &reader);
    } else if (kind == KIND_FINISH_JOB) {
        finish_job(run);
    } else if (kind == KIND_ANY_MESSAGE) {
        const struct message_type *type =
            &message_types[lludp_read_u16(&reader) % MESSAGE_TYPE_COUNT];
        send_message(run, type, lludp_read_bytes(&reader, lludp_reader_left(&reader)));
    } else if (kind >= KIND_FIRST_BUILT_IN) {
        send_message(run, message_type_find(built_in[kind - KIND_FIRST_BUILT_IN]), bytes);
    }
    update(run);
}

static void open_region(struct run *run)
{
    lludp_region_config config = lludp_region_defaults();
    config.host = (lludp_host){.context = run, .describe = describe, .warn = check_warning};
    config.executor = (lludp_executor){submit, run};
    config.max_clients = 2;
    config.cull_by_distance = true;
    config.wait_for_seed = false;
    run->region = lludp_region_create(&config);
    REQUIRE(run->region);
    lludp_region_set_transport(run->region, check_sent, run);
    lludp_on_complete_agent_movement(run->region, on_arrival, run);
    lludp_on_client_closed(run->region, on_closed, run);
    lludp_on_agent_camera(run->region, on_camera, run);
    lludp_on_object_transform(run->region, on_transform, run);
    lludp_on_autopilot(run->region, on_autopilot, run);
    lludp_on_de_rez_object(run->region, on_de_rez, run);
    REQUIRE(lludp_on_generic_method(run->region, "a", on_method, run) == LLUDP_OK);
    REQUIRE(lludp_on_estate_method(run->region, "a", on_method, run) == LLUDP_OK);
    for (uint32_t id = 1; id <= ENTITIES; id++) {
        run->entities[id] = (lludp_entity){
            .id = id == AVATAR_ID ? session.agent_id : (lludp_uuid){{9, (uint8_t)id}},
            .pcode = id == AVATAR_ID ? LLUDP_PCODE_AVATAR : LLUDP_PCODE_PRIM,
            .parent_id = id % 3 == 0 ? id - 1 : 0,
            .motion = {.position = {100, 100, 25}, .rotation.w = 1},
            .cacheable = id < 6};
        REQUIRE(lludp_entity_add(run->region, id, &run->entities[id]) == LLUDP_OK);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct run run = {.now = 1000, .next_sequence = 1};
    open_region(&run);
    lludp_client *client;
    REQUIRE(lludp_region_expect(run.region, &session, &client) == LLUDP_OK);
    const lludp_handler slow_chat = {.number = LLUDP_MESSAGE_CHAT_FROM_VIEWER, .async = true};
    REQUIRE(lludp_client_add_handler(client, &slow_chat) == LLUDP_OK);
    const lludp_message_number arrival[] = {LLUDP_MESSAGE_USE_CIRCUIT_CODE,
                                            LLUDP_MESSAGE_COMPLETE_AGENT_MOVEMENT,
                                            LLUDP_MESSAGE_REGION_HANDSHAKE_REPLY};
    for (size_t i = 0; i < sizeof arrival / sizeof *arrival; i++)
        send_message(&run, message_type_find(arrival[i]), (lludp_bytes){0});
    REQUIRE(lludp_client_stage(client) == LLUDP_STAGE_PRESENT && lludp_client_is_root(client));

    for (lludp_reader input = lludp_reader_of((lludp_bytes){data, size});
         lludp_reader_left(&input);)
        take_step(&run, &input);
    finish_job(&run);
    lludp_region_destroy(run.region);
    REQUIRE(run.closed_events == 1);
    return 0;
}
