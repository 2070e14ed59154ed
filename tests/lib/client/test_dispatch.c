/* Which handler gets a message, what is refused, and the methods of the two generic messages. */
#include <lludp/handling.h>

#include "lib/sim/sim.h"

#include <stdio.h>

#define OUTSIDE_THE_SCHEMA 0xFFFF7001U

/* What the handlers saw, one letter or word for each call. */
struct trace {
    char text[512];
    lludp_vec3 target;
};

static void note(struct trace *trace, const char *text)
{
    size_t length = strlen(trace->text);
    snprintf(trace->text + length, sizeof trace->text - length, "%s", text);
}

static void on_region_chat(lludp_client *client, const lludp_chat_from_viewer *chat, void *context)
{
    assert_true(lludp_uuid_equal(lludp_client_agent_id(client), chat->agent_id));
    note(context, "R");
}

static void on_client_message(lludp_client *client, const lludp_received *received, void *context)
{
    assert_memory_equal(received->body.data, lludp_client_agent_id(client).bytes,
                        sizeof(lludp_uuid));
    note(context, received->message ? "C" : "raw");
}

static void on_method(lludp_client *client, const lludp_method_call *call, void *context)
{
    assert_true(lludp_uuid_equal(call->invoice, lludp_client_agent_id(client)));
    note(context, call->method);
    for (size_t i = 0; i < call->parameter_count; i++) {
        note(context, ",");
        note(context, call->parameters[i]);
    }
    note(context, ";");
}

static void on_generic(lludp_client *client, const lludp_generic_message *message, void *context)
{
    assert_true(client && message);
    note(context, "generic;");
}

static void on_estate(lludp_client *client, const lludp_estate_owner_message *message,
                      void *context)
{
    assert_true(client && message);
    note(context, "estate;");
}

static void on_autopilot(lludp_client *client, lludp_vec3 target, void *context)
{
    assert_non_null(client);
    ((struct trace *)context)->target = target;
    note(context, "A");
}

/* The two messages have one layout. `parameters` ends with NULL. */
static void call(struct viewer *viewer, lludp_message_number number, const char *method,
                 const char *const *parameters)
{
    lludp_generic_message_param_list list[8];
    size_t count = 0;
    for (; parameters && parameters[count]; count++)
        list[count].parameter =
            (lludp_bytes){(const uint8_t *)parameters[count], strlen(parameters[count]) + 1};
    lludp_generic_message message = {.agent_id = viewer->session.agent_id,
                                     .session_id = viewer->session.session_id,
                                     .method = method,
                                     .invoice = viewer->session.agent_id,
                                     .param_list = list,
                                     .param_list_count = count};
    viewer_send(viewer, LLUDP_PACKET_RELIABLE, number, &message);
    sim_run(viewer->sim, DEFAULT_DELAY_MS);
}

static void say(struct viewer *viewer)
{
    viewer_say(viewer, 0);
    sim_run(viewer->sim, DEFAULT_DELAY_MS);
}

static void the_regions_handler_comes_before_a_clients_own(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct trace trace = {0};
    struct viewer *viewer = sim_join(sim);
    struct viewer *other = sim_join(sim);
    lludp_handler handler = {
        .number = LLUDP_MESSAGE_CHAT_FROM_VIEWER, .handle = on_client_message, .context = &trace};
    assert_int_equal(lludp_client_add_handler(viewer->client, &handler), LLUDP_OK);
    lludp_on_chat_from_viewer(sim->region, on_region_chat, &trace);
    say(viewer);
    lludp_on_chat_from_viewer(sim->region, NULL, NULL);
    say(viewer);
    say(other);
    lludp_client_remove_handler(viewer->client, handler.number);
    say(viewer);
    assert_string_equal(trace.text, "RC");
}

static void a_client_handler_can_take_a_message_outside_the_schema(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct trace trace = {0};
    struct viewer *viewer = sim_join(sim);
    lludp_handler handler = {
        .number = OUTSIDE_THE_SCHEMA, .handle = on_client_message, .context = &trace};
    for (unsigned i = 0; i < 64; i++, handler.number++)
        assert_int_equal(lludp_client_add_handler(viewer->client, &handler), LLUDP_OK);
    assert_int_equal(lludp_client_add_handler(viewer->client, &handler), LLUDP_FULL);
    handler.number = OUTSIDE_THE_SCHEMA;
    assert_int_equal(lludp_client_add_handler(viewer->client, &handler), LLUDP_OK);
    viewer_send_bare(viewer, OUTSIDE_THE_SCHEMA);
    sim_run(sim, 200);
    assert_string_equal(trace.text, "raw");
}

static void messages_reserved_for_servers_are_refused(void **state)
{
    enum { SIMULATOR_READY_LOW = 9 };
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_join(sim);
    const lludp_message_number reserved[] = {LLUDP_MESSAGE_KICK_USER, LLUDP_MESSAGE_OBJECT_UPDATE,
                                             0xFFFF0000U + SIMULATOR_READY_LOW};
    for (size_t i = 0; i < COUNT_OF(reserved); i++) {
        lludp_handler handler = {.number = reserved[i], .handle = on_client_message};
        assert_int_equal(lludp_client_add_handler(viewer->client, &handler), LLUDP_INVALID);
        viewer_send_bare(viewer, reserved[i]);
    }
    sim_run(sim, 200);
    assert_int_equal(lludp_region_statistics_of(sim->region).refused, COUNT_OF(reserved));
    assert_int_equal(viewer->closed_events, 0);
}

static void a_message_without_a_handler_is_acknowledged_and_warned_of_sparingly(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_join(sim);
    assert_int_equal(viewer->warnings, 0);
    say(viewer);
    assert_int_equal(viewer->warnings, 1);
    assert_non_null(strstr(sim->scene.last_warning, "ChatFromViewer"));
    for (uint32_t i = 0; i < 600; i++) {
        viewer_say(viewer, 0);
        viewer_send_bare(viewer, OUTSIDE_THE_SCHEMA + i);
        call(viewer, LLUDP_MESSAGE_GENERIC_MESSAGE, arena_format(&sim->arena, "é\n%u", i), NULL);
        sim_run(sim, 90);
    }
    assert_in_range(viewer->warnings, 2, 20);
    assert_int_equal(viewer->circuit.resends, 0);

    struct viewer *other = sim_join(sim);
    viewer_send_bare(other, LLUDP_MESSAGE_AGENT_SIT);
    sim_run(sim, 100);
    assert_int_equal(other->warnings, 1);
}

static void an_unserved_group_message_is_reported_once_and_the_visit_goes_on(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_join(sim);
    for (int i = 0; i < 3; i++) {
        viewer_send_bare(viewer, LLUDP_MESSAGE_JOIN_GROUP_REQUEST);
        sim_run(sim, 2000);
    }
    assert_int_equal(viewer->warnings, 1);
    assert_string_equal(sim->scene.last_warning, "no handler for JoinGroupRequest");
    assert_int_equal(viewer->circuit.resends, 0);
    assert_int_equal(viewer->closed_events, 0);

    say(viewer);
    assert_string_equal(sim->scene.last_warning, "no handler for ChatFromViewer");
}

static void a_message_that_the_host_ignores_is_not_reported(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_join(sim);
    const lludp_message_number chat = LLUDP_MESSAGE_CHAT_FROM_VIEWER;
    assert_int_equal(lludp_region_handling_of(sim->region, chat), LLUDP_HANDLING_NONE);
    assert_int_equal(lludp_region_ignore(sim->region, chat), LLUDP_OK);
    assert_int_equal(lludp_region_handling_of(sim->region, chat), LLUDP_HANDLING_IGNORED);
    say(viewer);
    assert_int_equal(viewer->warnings, 0);
    assert_int_equal(lludp_region_ignore(sim->region, LLUDP_MESSAGE_KILL_OBJECT), LLUDP_INVALID);
    assert_int_equal(lludp_region_ignore(sim->region, OUTSIDE_THE_SCHEMA), LLUDP_INVALID);
}

static void generic_methods_go_to_the_region_then_the_client_then_the_plain_handler(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct trace region = {0};
    struct trace own = {0};
    struct viewer *viewer = sim_join(sim);
    lludp_on_generic_message(sim->region, on_generic, &region);
    assert_int_equal(lludp_on_generic_method(sim->region, "Picks", on_method, &region), LLUDP_OK);
    assert_int_equal(lludp_client_on_generic_method(viewer->client, "picks", on_method, &own),
                     LLUDP_OK);
    assert_int_equal(lludp_client_on_generic_method(viewer->client, "notes", on_method, &own),
                     LLUDP_OK);
    call(viewer, LLUDP_MESSAGE_GENERIC_MESSAGE, "pICKs", (const char *[]){"é", "", "b\xFFx", NULL});
    call(viewer, LLUDP_MESSAGE_GENERIC_MESSAGE, "notes", NULL);
    call(viewer, LLUDP_MESSAGE_GENERIC_MESSAGE, "pick", NULL);
    assert_string_equal(region.text, "pICKs,é,,b;generic;");
    assert_string_equal(own.text, "notes;");
}

static void estate_methods_have_a_table_of_their_own(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct trace trace = {0};
    struct viewer *viewer = sim_join(sim);
    lludp_on_generic_message(sim->region, on_generic, &trace);
    lludp_on_estate_owner_message(sim->region, on_estate, &trace);
    assert_int_equal(lludp_on_estate_method(sim->region, "restart", on_method, &trace), LLUDP_OK);
    call(viewer, LLUDP_MESSAGE_ESTATE_OWNER_MESSAGE, "restart", (const char *[]){"120", NULL});
    call(viewer, LLUDP_MESSAGE_GODLIKE_MESSAGE, "restart", NULL);
    call(viewer, LLUDP_MESSAGE_GENERIC_MESSAGE, "restart", NULL);
    call(viewer, LLUDP_MESSAGE_ESTATE_OWNER_MESSAGE, "getinfo", NULL);
    assert_int_equal(lludp_on_estate_method(sim->region, "restart", NULL, NULL), LLUDP_OK);
    call(viewer, LLUDP_MESSAGE_ESTATE_OWNER_MESSAGE, "restart", NULL);
    assert_string_equal(trace.text, "restart,120;restart;generic;estate;estate;");
}

static void method_tables_have_limits(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    assert_int_not_equal(
        lludp_on_estate_method(sim->region, arena_format(&sim->arena, "%048d", 0), on_method, NULL),
        LLUDP_OK);
    for (int i = 0; i <= 64; i++)
        assert_int_equal(lludp_on_estate_method(sim->region, arena_format(&sim->arena, "%047d", i),
                                                on_method, NULL),
                         i < 64 ? LLUDP_OK : LLUDP_FULL);
}

static void autopilot_is_built_in_and_gives_a_finite_target_within_the_region(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct trace trace = {0};
    lludp_on_autopilot(sim->region, on_autopilot, &trace);
    struct viewer *viewer = sim_join(sim);
    const char *const *calls[] = {
        (const char *[]){"256010.25", "256276.500000", "30", NULL},
        (const char *[]){"256010", "256276", NULL},
        (const char *[]){"nan", "256276", "30", NULL},
        (const char *[]){"256010", "1e300", "30", NULL},
        (const char *[]){"256010", "256276", "high", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        call(viewer, LLUDP_MESSAGE_GENERIC_MESSAGE, "autopilot", calls[i]);
    assert_string_equal(trace.text, "A");
    assert_true(trace.target.x == 10.25F && trace.target.y == 20.5F && trace.target.z == 30);
}

static size_t parameter_number(const lludp_estate_owner_message *message, size_t index)
{
    lludp_bytes text = message->param_list[index].parameter;
    assert_true(text.size > 1 && text.data[text.size - 1] == 0);
    size_t number = 0;
    for (size_t i = 0; i + 1 < text.size; i++)
        number = number * 10 + text.data[i] - '0';
    return number;
}

static void assert_estate_list(struct viewer *viewer, unsigned list_index, size_t count)
{
    enum { HEADING = 6, PER_MESSAGE = 63 };
    struct sim *sim = viewer->sim;
    const lludp_uuid *ids = (const lludp_uuid *)scene_random_bytes(sim, count * sizeof *ids).data;
    size_t before = viewer_count(viewer, LLUDP_MESSAGE_ESTATE_OWNER_MESSAGE);
    lludp_uuid invoice = scene_random_id(sim);
    assert_int_equal(
        lludp_client_send_estate_list(viewer->client, invoice, 101, 1U << list_index, ids, count),
        LLUDP_OK);
    sim_run(sim, 1000);
    size_t messages = count ? (count + PER_MESSAGE - 1) / PER_MESSAGE : 1;
    assert_int_equal(viewer_count(viewer, LLUDP_MESSAGE_ESTATE_OWNER_MESSAGE), before + messages);
    for (size_t i = 0; i < messages; i++) {
        const lludp_estate_owner_message *got = sim_decode(
            sim, log_nth(&viewer->handled, LLUDP_MESSAGE_ESTATE_OWNER_MESSAGE, before + i));
        size_t held = i + 1 < messages ? PER_MESSAGE : count - i * PER_MESSAGE;
        assert_string_equal(got->method, "setaccess");
        assert_true(lludp_uuid_equal(got->invoice, invoice));
        assert_int_equal(got->param_list_count, HEADING + held);
        assert_int_equal(parameter_number(got, 0), 101);
        assert_int_equal(parameter_number(got, 1), 1U << list_index);
        for (unsigned list = 0; list < 4; list++)
            assert_int_equal(parameter_number(got, 2 + list), list == list_index ? held : 0);
        for (size_t k = 0; k < held; k++) {
            assert_int_equal(got->param_list[HEADING + k].parameter.size, sizeof *ids);
            assert_memory_equal(got->param_list[HEADING + k].parameter.data,
                                ids + i * PER_MESSAGE + k, sizeof *ids);
        }
    }
}

static void estate_lists_go_63_ids_to_a_message(void **state)
{
    struct viewer *viewer = sim_join(sim_open(state, NULL));
    const size_t counts[] = {0, 63, 64, 500};
    for (unsigned i = 0; i < COUNT_OF(counts); i++)
        assert_estate_list(viewer, i, counts[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(the_regions_handler_comes_before_a_clients_own),
        SIM_TEST(a_client_handler_can_take_a_message_outside_the_schema),
        SIM_TEST(messages_reserved_for_servers_are_refused),
        SIM_TEST(a_message_without_a_handler_is_acknowledged_and_warned_of_sparingly),
        SIM_TEST(an_unserved_group_message_is_reported_once_and_the_visit_goes_on),
        SIM_TEST(a_message_that_the_host_ignores_is_not_reported),
        SIM_TEST(generic_methods_go_to_the_region_then_the_client_then_the_plain_handler),
        SIM_TEST(estate_methods_have_a_table_of_their_own),
        SIM_TEST(method_tables_have_limits),
        SIM_TEST(autopilot_is_built_in_and_gives_a_finite_target_within_the_region),
        SIM_TEST(estate_lists_go_63_ids_to_a_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
