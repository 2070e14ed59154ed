/* A program compiled against an earlier release has shorter structs. Each is here an allocation of
 * exactly that size, so that AddressSanitizer sees the library go past its end. */
#include "lib/sim/sim.h"

#include <lludp/udp.h>

#include <stdlib.h>

static void *cut(const void *whole, size_t size)
{
    void *part = malloc(size);
    assert_non_null(part);
    return memcpy(part, whole, size);
}

static void what_a_configuration_lacks_is_zero(void **state)
{
    (void)state;
    const size_t size = offsetof(lludp_udp_config, segmentation);
    lludp_udp_config *config = cut(&(lludp_udp_config){0}, size);
    lludp_udp_defaults_sized(config, size);
    lludp_udp *udp = lludp_udp_open_sized(config, size);
    free(config);
    assert_non_null(udp);
    assert_int_equal(lludp_udp_address(udp).ip, lludp_udp_defaults().address.ip);
    assert_false(lludp_udp_statistics_of(udp).segmentation);
    lludp_udp_close(udp);
}

static void a_region_takes_a_shorter_configuration_and_session(void **state)
{
    (void)state;
    const size_t config_size = offsetof(lludp_region_config, region_limit_bytes_per_s);
    lludp_region_config *config = cut(&(lludp_region_config){0}, config_size);
    lludp_region_defaults_sized(config, config_size);
    lludp_region *region = lludp_region_create_sized(config, config_size);
    free(config);
    assert_non_null(region);

    const lludp_session whole = {
        .agent_id = {{1}}, .session_id = {{2}}, .circuit_code = 3, .user_data = region};
    const size_t session_size = offsetof(lludp_session, user_data);
    lludp_session *session = cut(&whole, session_size);
    lludp_client *client;
    const lludp_status status = lludp_region_expect_sized(region, session, session_size, &client);
    free(session);
    assert_int_equal(status, LLUDP_OK);
    assert_int_equal(lludp_client_session(client)->circuit_code, 3);
    assert_null(lludp_client_user_data(client));
    lludp_region_destroy(region);
}

static void statistics_fill_exactly_the_room_that_they_are_given(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    const struct viewer *viewer = sim_join(sim);
    lludp_client_statistics statistics[2];
    memset(statistics, 0xFF, sizeof statistics);
    lludp_client_statistics_of_sized(viewer->client, statistics,
                                     offsetof(lludp_client_statistics, lost));
    assert_int_equal(statistics[0].bytes_sent, viewer_statistics(viewer).bytes_sent);
    assert_int_equal(statistics[0].lost, UINT64_MAX);

    lludp_client_statistics_of_sized(viewer->client, statistics, sizeof statistics);
    assert_int_equal(statistics[1].lost, 0);
}

static void a_shorter_message_is_sent_with_the_rest_empty(void **state)
{
    struct sim *sim = sim_open(state, NULL);
    struct viewer *viewer = sim_join(sim);
    const lludp_chat_from_simulator whole = {.from_name = "Ann", .message = "unknown to it"};
    const size_t size = offsetof(lludp_chat_from_simulator, message);
    void *chat = cut(&whole, size);
    const lludp_status status =
        lludp_client_send(viewer->client, LLUDP_MESSAGE_CHAT_FROM_SIMULATOR, chat, size);
    free(chat);
    assert_int_equal(status, LLUDP_OK);
    sim_run(sim, 1000);
    const lludp_chat_from_simulator *heard = viewer_last(viewer, LLUDP_MESSAGE_CHAT_FROM_SIMULATOR);
    assert_string_equal(heard->from_name, "Ann");
    assert_string_equal(heard->message, "");
}

static void only_messages_for_viewers_can_be_sent_by_number(void **state)
{
    lludp_client *client = sim_join(sim_open(state, NULL))->client;
    const lludp_chat_from_viewer chat = {0};
    assert_int_equal(lludp_client_send(client, LLUDP_MESSAGE_CHAT_FROM_VIEWER, &chat, sizeof chat),
                     LLUDP_INVALID);
    assert_int_equal(lludp_client_send(client, 0, &chat, sizeof chat), LLUDP_INVALID);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_a_configuration_lacks_is_zero),
        cmocka_unit_test(a_region_takes_a_shorter_configuration_and_session),
        SIM_TEST(statistics_fill_exactly_the_room_that_they_are_given),
        SIM_TEST(a_shorter_message_is_sent_with_the_rest_empty),
        SIM_TEST(only_messages_for_viewers_can_be_sent_by_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
