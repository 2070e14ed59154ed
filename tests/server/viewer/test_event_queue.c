#include "server/viewer/capability_site.h"

#include <pthread.h>
#include <stdlib.h>

#define QUEUE "EventQueueGet"
#define FIRST_POLL "{'ack':!,'done':false}"

enum { STREAM_LENGTH = 2000 };

static lludp_status push(struct site *site, int32_t number)
{
    lludp_llsd *body = lludp_llsd_map();
    lludp_llsd_set(body, "number", lludp_llsd_integer(number));
    lludp_status status = event_queue_push(site->events, site->ann.session_id, "Count", body);
    lludp_llsd_free(body);
    return status;
}

static size_t event_count(const struct site *site)
{
    return lludp_llsd_count(llsd_path(site->reply, "events"));
}

/* Of two polls, the one that the server saw first is replaced. The other is then surely held. */
static struct web_client hold_poll(struct site *site)
{
    struct web_client clients[2];
    for (size_t i = 0; i < COUNT_OF(clients); i++) {
        clients[i] = web_connect(http_server_port(site->http));
        site_send(site, &clients[i], QUEUE, FIRST_POLL);
    }
    size_t replaced = 0;
    while (web_is_silent(&clients[replaced]))
        replaced ^= 1;
    assert_int_equal(web_receive(&clients[replaced]), 502);
    web_close(&clients[replaced]);
    return clients[replaced ^ 1];
}

static void a_new_poll_replaces_the_held_one_and_gets_the_next_event(void **state)
{
    struct site *site = *state;
    struct web_client held = hold_poll(site);
    assert_true(web_is_silent(&held));
    assert_int_equal(push(site, 7), LLUDP_OK);
    assert_int_equal(site_receive(site, &held), 200);
    assert_string_equal(llsd_text(site->reply, "events/0/message"), "Count");
    assert_int_equal(llsd_number(site->reply, "events/0/body/number"), 7);
    web_close(&held);
}

static void a_batch_is_repeated_unchanged_until_it_is_acknowledged(void **state)
{
    struct site *site = *state;
    push(site, 1);
    push(site, 2);
    assert_int_equal(site_ask(site, QUEUE, FIRST_POLL), 200);
    int32_t id = llsd_number(site->reply, "id");
    push(site, 3);

    site_ask(site, QUEUE, "{'ack':i%d}", id + 1);
    assert_int_equal(llsd_number(site->reply, "id"), id);
    assert_int_equal(event_count(site), 2);
    assert_int_equal(llsd_number(site->reply, "events/1/body/number"), 2);

    site_ask(site, QUEUE, "{'ack':i%d}", id);
    assert_int_not_equal(llsd_number(site->reply, "id"), id);
    assert_int_equal(event_count(site), 1);
    assert_int_equal(llsd_number(site->reply, "events/0/body/number"), 3);
}

static void an_event_sent_to_a_dead_connection_is_not_lost(void **state)
{
    struct site *site = *state;
    struct web_client held = hold_poll(site);
    web_close(&held);
    push(site, 1);
    assert_int_equal(site_ask(site, QUEUE, FIRST_POLL), 200);
    assert_int_equal(event_count(site), 1);
}

static void an_idle_poll_ends_as_its_client_needs(void **state)
{
    struct site *site = *state;
    assert_int_equal(site_ask(site, QUEUE, FIRST_POLL), 502);
    web_send(&site->client, "POST", session_capability_url(&site->ann, QUEUE).text,
             "User-Agent: got (https://github.com/sindresorhus/got)\r\n",
             bytes_of("<llsd><map/></llsd>"));
    assert_int_equal(site_receive(site, &site->client), 200);
    assert_int_equal(lludp_llsd_type_of(site->reply), LLUDP_LLSD_MAP);

    push(site, 1);
    assert_int_equal(site_ask(site, QUEUE, FIRST_POLL), 200);
    assert_int_equal(event_count(site), 1);
}

static void after_the_session_only_a_goodbye_succeeds(void **state)
{
    struct site *site = *state;
    struct web_client held = hold_poll(site);
    presence_end(site->presence, site->ann.session_id);
    assert_int_equal(web_receive(&held), 404);
    assert_int_equal(push(site, 1), LLUDP_CLOSED);
    assert_int_equal(site_ask(site, QUEUE, "{'ack':!,'done':true}"), 200);
    assert_int_equal(site_ask(site, QUEUE, FIRST_POLL), 404);

    site->ann.capability_secret.bytes[0] ^= 1;
    assert_int_equal(site_ask(site, QUEUE, "{'ack':!,'done':true}"), 404);
    web_close(&held);
}

static void a_queue_that_nobody_polls_is_bounded_and_recovers(void **state)
{
    enum { EVENT_BYTES = 100000, PLENTY = 100 };
    struct site *site = *state;
    char *text = calloc(EVENT_BYTES + 1, 1);
    lludp_llsd *body = lludp_llsd_string(memset(text, 'x', EVENT_BYTES));
    size_t accepted = 0;
    for (int i = 0; i < PLENTY; i++)
        accepted += event_queue_push(site->events, site->ann.session_id, "Big", body) == LLUDP_OK;
    assert_int_equal(event_queue_push(site->events, site->ann.session_id, "Big", body), LLUDP_FULL);

    site_ask(site, QUEUE, FIRST_POLL);
    assert_int_equal(event_count(site), accepted);
    site_ask(site, QUEUE, "{'ack':i%d,'done':true}", llsd_number(site->reply, "id"));
    assert_int_equal(event_queue_push(site->events, site->ann.session_id, "Big", body), LLUDP_OK);
    lludp_llsd_free(body);
    free(text);
}

static void *push_stream(void *site)
{
    for (int32_t number = 0; number < STREAM_LENGTH; number++) {
        push(site, number);
        sched_yield();
    }
    return NULL;
}

static void events_from_another_thread_arrive_once_and_in_order_despite_lost_replies(void **state)
{
    struct site *site = *state;
    struct dice dice = {1};
    pthread_t pusher;
    pthread_create(&pusher, NULL, push_stream, site);
    for (int32_t expected = 0, ack = 0; expected < STREAM_LENGTH;) {
        if (site_ask(site, QUEUE, "{'ack':i%d}", ack) != 200 || dice_chance(&dice, 0.3))
            continue;
        ack = llsd_number(site->reply, "id");
        for (size_t i = 0; i < event_count(site); i++) {
            const lludp_llsd *event = lludp_llsd_at(llsd_path(site->reply, "events"), i);
            assert_int_equal(llsd_number(event, "body/number"), expected++);
        }
    }
    pthread_join(pusher, NULL);
}

#define IMPATIENT_TEST(test)                                                                       \
    cmocka_unit_test_setup_teardown(test, capability_site_set_up_impatient,                        \
                                    capability_site_tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SITE_TEST(a_new_poll_replaces_the_held_one_and_gets_the_next_event),
        SITE_TEST(a_batch_is_repeated_unchanged_until_it_is_acknowledged),
        SITE_TEST(an_event_sent_to_a_dead_connection_is_not_lost),
        IMPATIENT_TEST(an_idle_poll_ends_as_its_client_needs),
        SITE_TEST(after_the_session_only_a_goodbye_succeeds),
        SITE_TEST(a_queue_that_nobody_polls_is_bounded_and_recovers),
        IMPATIENT_TEST(events_from_another_thread_arrive_once_and_in_order_despite_lost_replies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
