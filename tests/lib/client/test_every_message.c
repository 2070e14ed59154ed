/* Every message of the schema, with random content, through a live client in each direction.
 *
 * The typed lludp_on_...() and lludp_send_...() functions are generated around the two functions
 * of client/binding.h, which are called here so that one loop serves for all. */
#include "client/binding.h"
#include "lib/sim/sim.h"
#include "lib/wire/random_message.h"

#include <stdio.h>

struct expectation {
    const struct message_type *type;
    void *message;
    unsigned calls;
};

static void never_called_directly(void)
{
    fail();
}

static void check_message(any_handler handler, lludp_client *client, const void *message,
                          void *context)
{
    struct expectation *expected = context;
    assert_true(handler == never_called_directly);
    assert_non_null(client);
    if (!messages_equal(expected->type, expected->message, message))
        fail_msg("%s reached the host changed", expected->type->name);
    expected->calls++;
}

static struct message_recipe recipe_for(const struct viewer *viewer)
{
    const lludp_session *session = &viewer->session;
    return (struct message_recipe){{session->agent_id, session->session_id, session->circuit_code},
                                   .list_min = 1,
                                   .list_max = 2,
                                   .variable_max = 20};
}

static bool reaches_the_host(const struct message_type *type)
{
    return type->inbound && type->number != LLUDP_MESSAGE_PACKET_ACK &&
           type->number != LLUDP_MESSAGE_START_PING_CHECK &&
           type->number != LLUDP_MESSAGE_COMPLETE_PING_CHECK;
}

/* A viewer in the state in which that message is passed on. */
static struct viewer *sender_for(struct sim *sim, const struct message_type *type)
{
    struct viewer *viewer = sim_viewer(sim);
    viewer->no_agent_updates = true;
    viewer->session.child = type->number == LLUDP_MESSAGE_COMPLETE_AGENT_MOVEMENT;
    if (type->number == LLUDP_MESSAGE_USE_CIRCUIT_CODE) {
        sim_expect(viewer);
        viewer->started = true;
    } else {
        sim_log_in(viewer);
        sim_run(sim, 300);
    }
    return viewer;
}

static struct expectation expect_random(struct viewer *viewer, const struct message_type *type)
{
    struct message_recipe recipe = recipe_for(viewer);
    void *message = random_message(type, &viewer->sim->dice, &recipe);
    if (type->number == LLUDP_MESSAGE_DE_REZ_OBJECT)
        ((lludp_de_rez_object *)message)->packet_count = 1;
    return (struct expectation){type, message, 0};
}

static void every_inbound_message_reaches_the_host_once_and_unchanged(void **state)
{
    for (const struct message_type *type = message_types; type < message_types + MESSAGE_TYPE_COUNT;
         type++) {
        if (!reaches_the_host(type))
            continue;
        struct sim *sim = sim_open(state, NULL);
        struct viewer *viewer = sender_for(sim, type);
        struct expectation expected = expect_random(viewer, type);
        region_subscribe(sim->region, type->number, check_message, never_called_directly,
                         &expected);
        viewer->up.conditions.duplication = 1;
        uint32_t sequence =
            viewer_send(viewer, LLUDP_PACKET_RELIABLE, type->number, expected.message);
        sim_run(sim, 300);
        random_message_free(type, expected.message);
        if (expected.calls != 1 || viewer_awaits_ack(viewer, sequence))
            fail_msg("%s reached the host %u times, or was not acknowledged", type->name,
                     expected.calls);
    }
}

static unsigned send_with_each_id_wrong(struct viewer *viewer, struct expectation *expected)
{
    const struct message_type *type = expected->type;
    unsigned sent = 0;
    for (size_t index = 0; index < type->block_count; index++) {
        const struct message_block *block = &type->blocks[index];
        for (const struct message_field *field = block->fields;
             field < block->fields + block->field_count; field++) {
            /* By name, so that a field which the schema forgot to tie is found too. */
            bool named = strcmp(block->name, "AgentData") == 0 &&
                         (!strcmp(field->name, "AgentID") || !strcmp(field->name, "SessionID"));
            if (!named && field->identity == IDENTITY_NONE)
                continue;
            struct block_entries entries = block_entries_of(block, expected->message);
            uint8_t *value = (uint8_t *)block_member(block, entries, entries.count - 1, field);
            *value ^= 1;
            viewer_send(viewer, LLUDP_PACKET_RELIABLE, type->number, expected->message);
            *value ^= 1;
            sent++;
        }
    }
    return sent;
}

static void a_message_with_anothers_id_is_refused_and_not_acknowledged(void **state)
{
    unsigned checked = 0;
    for (const struct message_type *type = message_types; type < message_types + MESSAGE_TYPE_COUNT;
         type++) {
        if (!reaches_the_host(type) || type->number == LLUDP_MESSAGE_USE_CIRCUIT_CODE)
            continue;
        struct sim *sim = sim_open(state, NULL);
        struct viewer *viewer = sender_for(sim, type);
        struct expectation expected = expect_random(viewer, type);
        region_subscribe(sim->region, type->number, check_message, never_called_directly,
                         &expected);
        unsigned sent = send_with_each_id_wrong(viewer, &expected);
        sim_run(sim, 300);
        random_message_free(type, expected.message);
        assert_int_equal(expected.calls, 0);
        assert_int_equal(viewer->circuit.unacked_count, sent);
        assert_int_equal(viewer_statistics(viewer).refused, sent);
        checked += sent > 0;
    }
    assert_true(checked >= 200);
}

static void assert_sent_by_udp(struct viewer *viewer, const struct message_type *type,
                               const void *message)
{
    size_t before = viewer_count(viewer, type->number);
    if (lludp_client_send(viewer->client, type->number, message, type->size) != LLUDP_OK)
        fail_msg("%s cannot be sent", type->name);
    sim_run(viewer->sim, 70);
    const struct record *record = log_nth(&viewer->handled, type->number, before);
    assert_int_equal(!!(record->flags & LLUDP_PACKET_RELIABLE), type->reliable);
    if (!messages_equal(type, message, sim_decode(viewer->sim, record)))
        fail_msg("%s reached the viewer changed", type->name);
}

static void send_every_message(struct sim *sim)
{
    struct viewer *viewer = sim_join(sim);
    viewer->ignores_content = true;
    bool has_queue = sim->config.host.queue_event;
    struct message_recipe recipe = recipe_for(viewer);
    for (const struct message_type *type = message_types; type < message_types + MESSAGE_TYPE_COUNT;
         type++) {
        if (type->transport == TRANSPORT_NONE || (type->inbound && !reaches_the_host(type)))
            continue;
        void *message = random_message(type, &sim->dice, &recipe);
        if (type->transport == TRANSPORT_UDP ||
            (type->transport == TRANSPORT_QUEUE_ELSE_UDP && !has_queue)) {
            assert_sent_by_udp(viewer, type, message);
        } else if (has_queue) {
            assert_int_equal(lludp_client_send(viewer->client, type->number, message, type->size),
                             LLUDP_OK);
            assert_string_equal(sim->scene.last_event, type->name);
            sim_run(sim, 70);
            assert_int_equal(viewer_count(viewer, type->number), 0);
        } else {
            assert_int_equal(lludp_client_send(viewer->client, type->number, message, type->size),
                             LLUDP_UNSUPPORTED);
        }
        random_message_free(type, message);
    }
}

static void every_outbound_message_leaves_by_its_own_transport(void **state)
{
    send_every_message(sim_open(state, NULL));
}

static void without_an_event_queue_messages_go_by_udp_where_they_may(void **state)
{
    lludp_region_config config = sim_config();
    config.host.queue_event = NULL;
    send_every_message(sim_open(state, &config));
}

static void a_long_list_is_split_and_arrives_whole_and_in_order(void **state)
{
    enum { NAMES = 1000 };
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_join(sim);
    lludp_uuid_name_reply_uuid_name_block *names = arena_take(&sim->arena, NAMES * sizeof *names);
    for (size_t i = 0; i < NAMES; i++)
        names[i] = (lludp_uuid_name_reply_uuid_name_block){scene_random_id(sim), "Ann", "Tester"};
    assert_int_equal(
        lludp_send_uuid_name_reply(viewer->client, &(lludp_uuid_name_reply){names, NAMES}),
        LLUDP_OK);
    sim_run(sim, 2000);
    size_t next = 0;
    for (size_t i = 0; i < viewer_count(viewer, LLUDP_MESSAGE_UUID_NAME_REPLY); i++) {
        const struct record *record = log_nth(&viewer->handled, LLUDP_MESSAGE_UUID_NAME_REPLY, i);
        assert_true(record->size <= LLUDP_DATAGRAM_FILL);
        const lludp_uuid_name_reply *reply = sim_decode(sim, record);
        for (size_t k = 0; k < reply->uuid_name_block_count; k++)
            assert_true(lludp_uuid_equal(reply->uuid_name_block[k].id, names[next++].id));
    }
    assert_int_equal(next, NAMES);
}

static unsigned count_rows(const char *table, bool inbound)
{
    FILE *file = fopen(shared_file_or_skip(table), "r");
    assert_non_null(file);
    unsigned found = 0;
    for (char name[64]; fscanf(file, "%63s%*[^\n]", name) == 1;) {
        for (const struct message_type *type = message_types;
             type < message_types + MESSAGE_TYPE_COUNT; type++)
            found += strcmp(type->name, name) == 0 &&
                     (inbound ? reaches_the_host(type) : type->transport != TRANSPORT_NONE);
    }
    fclose(file);
    return found;
}

static void those_loops_cover_all_that_opensimulator_handles_and_sends(void **state)
{
    (void)state;
    /* One of its 222, InventoryDescendents, is reserved for servers. */
    assert_true(message_is_trusted(LLUDP_MESSAGE_INVENTORY_DESCENDENTS));
    assert_int_equal(count_rows("protocol/inbound.tsv", true), 221);
    assert_int_equal(count_rows("protocol/outbound.tsv", false), 143);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(every_inbound_message_reaches_the_host_once_and_unchanged),
        SIM_TEST(a_message_with_anothers_id_is_refused_and_not_acknowledged),
        SIM_TEST(every_outbound_message_leaves_by_its_own_transport),
        SIM_TEST(without_an_event_queue_messages_go_by_udp_where_they_may),
        SIM_TEST(a_long_list_is_split_and_arrives_whole_and_in_order),
        SIM_TEST(those_loops_cover_all_that_opensimulator_handles_and_sends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
