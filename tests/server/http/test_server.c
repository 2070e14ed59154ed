#include "http/server.h"
#include "server/http/web_client.h"

#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>

enum { ECHO_LIMIT = 100000, MAX_CONNECTIONS = 4, FALLBACK_MS = 100, HUGE_BYTES = 70 << 20 };

struct site {
    struct http_server *server;
    uint16_t port;
    struct web_client client;
    sem_t parked;
    struct http_request *parked_request;
};

static void echo(struct http_request *request, void *context)
{
    (void)context;
    lludp_bytes body = http_request_body(request);
    http_reply(request, HTTP_OK, HTTP_TYPE_TEXT,
               strndup(body.size ? (const char *)body.data : "", body.size), body.size);
}

static void digits(struct http_request *request, void *context)
{
    (void)context;
    char *text = strdup("0123456789");
    const struct http_part part = {{(uint8_t *)text, 10}, 0, 10, free, text};
    http_reply_range(request, HTTP_TYPE_TEXT, &part);
}

/* Its pages are never written to, and so take no memory. */
static void huge(struct http_request *request, void *context)
{
    (void)context;
    http_reply(request, HTTP_OK, HTTP_TYPE_TEXT, calloc(1, HUGE_BYTES), HUGE_BYTES);
}

static void describe(struct http_request *request, void *context)
{
    (void)context;
    char text[256];
    snprintf(text, sizeof text, "%s %s %s %08x %08x:%u", http_request_path(request),
             http_request_query(request, "q"), http_request_header(request, "host"),
             http_request_peer(request).ip, http_request_local(request).ip,
             http_request_local(request).port);
    http_reply_text(request, HTTP_OK, text);
}

/* Leaves the reply to the test's thread. */
static void park(struct http_request *request, void *context)
{
    struct site *site = context;
    if (http_request_query(request, "fallback"))
        http_set_fallback(request, FALLBACK_MS, HTTP_BAD_GATEWAY, HTTP_TYPE_TEXT, "late");
    site->parked_request = request;
    sem_post(&site->parked);
}

static struct http_request *send_parked(struct site *site, struct web_client *client,
                                        const char *target)
{
    web_send(client, "GET", target, "", bytes_of(""));
    sem_wait(&site->parked);
    return site->parked_request;
}

static void open_site(struct site *site, unsigned idle_timeout_s)
{
    struct error error;
    const struct http_config config = {.address = {LOOPBACK, site->port},
                                       .max_connections = MAX_CONNECTIONS,
                                       .idle_timeout_s = idle_timeout_s};
    const struct http_route routes[] = {
        {"/echo", HTTP_POST, ECHO_LIMIT, .handle = echo},
        {"/digits", HTTP_GET, .handle = digits},
        {"/huge", HTTP_GET, .handle = huge},
        {"/describe/*", HTTP_GET, .handle = describe},
        {"/park", HTTP_GET, .handle = park, .context = site},
    };
    site->server = http_server_create(&config, &error);
    assert_non_null(site->server);
    for (size_t i = 0; i < COUNT_OF(routes); i++)
        assert_true(http_server_add_route(site->server, &routes[i], &error));
    assert_true(http_server_start(site->server, &error));
    site->port = http_server_port(site->server);
    site->client = web_connect(site->port);
}

static void close_site(struct site *site)
{
    http_server_destroy(site->server);
    web_close(&site->client);
}

static int set_up(void **state)
{
    struct site *site = *state = calloc(1, sizeof *site);
    sem_init(&site->parked, 0, 0);
    open_site(site, 0);
    return 0;
}

static int tear_down(void **state)
{
    close_site(*state);
    free(*state);
    return 0;
}

static void one_connection_serves_many_requests_and_survives_refusals(void **state)
{
    struct site *site = *state;
    struct web_client *client = &site->client;
    assert_int_equal(web_post(client, "/echo", bytes_of("hello")), 200);
    assert_true(web_body_is(client, "hello"));
    assert_int_equal(web_post(client, "/echoes", bytes_of("hello")), 404);
    assert_int_equal(web_get(client, "/echo"), 405);
    web_send(client, "BREW", "/echo", "", bytes_of(""));
    assert_int_equal(web_receive(client), 405);
    web_send(client, "GET", "/digits", "", bytes_of("unwanted"));
    assert_int_equal(web_receive(client), 413);

    char expected[128];
    snprintf(expected, sizeof expected, "/describe/a b&c test 7f000001 7f000001:%u\n", site->port);
    assert_int_equal(web_get(client, "/describe/a?q=b%26c"), 200);
    assert_true(web_body_is(client, expected));
}

static void ranges_are_clamped_refused_or_ignored(void **state)
{
    static const struct {
        const char *range;
        int status;
        const char *body, *content_range;
    } cases[] = {
        {"bytes=0-3", 206, "0123", "bytes 0-3/10"},
        {"bytes=9-", 206, "9", "bytes 9-9/10"},
        {"bytes=7-599", 206, "789", "bytes 7-9/10"},
        {"bytes=0-99999999999999999999999", 206, "0123456789", "bytes 0-9/10"},
        {"bytes=-2", 206, "89", "bytes 8-9/10"},
        {"bytes=-20", 206, "0123456789", "bytes 0-9/10"},
        {"bytes=10-", 416, NULL, "bytes */10"},
        {"bytes=-0", 416, NULL, "bytes */10"},
        {"bytes=5-2", 200, "0123456789", NULL},
        {"bytes=0-1,4-5", 200, "0123456789", NULL},
        {"bytes=-", 200, "0123456789", NULL},
        {"bytes=", 200, "0123456789", NULL},
        {"lines=1-2", 200, "0123456789", NULL},
    };
    struct web_client *client = &((struct site *)*state)->client;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char header[64];
        snprintf(header, sizeof header, "Range: %s\r\n", cases[i].range);
        web_send(client, "GET", "/digits", header, bytes_of(""));
        assert_int_equal(web_receive(client), cases[i].status);
        assert_true(!cases[i].body || web_body_is(client, cases[i].body));
        assert_true(cases[i].content_range
                        ? bytes_contain(client->reply.head, cases[i].content_range)
                        : !bytes_contain(client->reply.head, "Content-Range"));
    }
}

/* More of them than a connection's buffer holds. */
static void pipelined_replies_keep_their_order_behind_a_slow_one(void **state)
{
    enum { FOLLOWERS = 400 };
    struct site *site = *state;
    struct web_client *client = &site->client;
    char number[16];
    struct http_request *slow = send_parked(site, client, "/park");
    for (int i = 0; i < FOLLOWERS; i++) {
        snprintf(number, sizeof number, "%d", i);
        web_send(client, "POST", "/echo", "", bytes_of(number));
    }
    assert_true(web_is_silent(client));
    http_reply_text(slow, HTTP_OK, "first");
    assert_int_equal(web_receive(client), 200);
    assert_true(web_body_is(client, "first\n"));
    for (int i = 0; i < FOLLOWERS; i++) {
        snprintf(number, sizeof number, "%d", i);
        assert_int_equal(web_receive(client), 200);
        assert_true(web_body_is(client, number));
    }
}

static void a_body_may_reach_its_limit_but_not_pass_it(void **state)
{
    enum { FAR_TOO_LARGE = 8 << 20 };
    struct site *site = *state;
    uint8_t *body = malloc(FAR_TOO_LARGE);
    memset(body, 'x', FAR_TOO_LARGE);
    assert_int_equal(web_post(&site->client, "/echo", (lludp_bytes){body, ECHO_LIMIT}), 200);
    assert_int_equal(site->client.reply.body.size, ECHO_LIMIT);
    assert_int_equal(web_post(&site->client, "/echo", (lludp_bytes){body, ECHO_LIMIT + 1}), 413);

    struct web_client talker = web_connect(site->port);
    assert_int_equal(web_post(&talker, "/echo", (lludp_bytes){body, FAR_TOO_LARGE}), 413);
    web_close(&talker);

    struct web_client announcer = web_connect(site->port);
    web_write(&announcer, bytes_of("POST /echo HTTP/1.1\r\nContent-Length: 9999999999\r\n\r\n"));
    assert_int_equal(web_receive(&announcer), 413);
    web_close(&announcer);
    free(body);
}

static void chunked_bodies_are_joined_and_limited(void **state)
{
    static const char head[] = "POST /echo HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n";
    struct web_client *client = &((struct site *)*state)->client;
    web_write(client, bytes_of(head));
    web_write(client, bytes_of("2\r\nab\r\n1\r\nc\r\n0\r\n\r\n"));
    assert_int_equal(web_receive(client), 200);
    assert_true(web_body_is(client, "abc"));

    web_write(client, bytes_of(head));
    for (int size = 0; size <= ECHO_LIMIT; size += 32)
        web_write(client, bytes_of("20\r\n0123456789abcdef0123456789abcdef\r\n"));
    web_write(client, bytes_of("0\r\n\r\n"));
    assert_int_equal(web_receive(client), 413);
}

static void nonsense_ends_only_its_own_connection(void **state)
{
    static const char *const inputs[] = {
        "\x16\x03\x01nonsense\r\n\r\n",
        "GET /digits HTTP/1.1\r\nno colon\r\n\r\n",
        "POST /echo HTTP/1.1\r\nContent-Length: -1\r\n\r\n",
        "POST /echo HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n",
    };
    struct site *site = *state;
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        struct web_client stranger = web_connect(site->port);
        web_write(&stranger, bytes_of(inputs[i]));
        int status = web_receive(&stranger);
        assert_true(status == 0 || status == 400);
        web_close(&stranger);
        assert_int_equal(web_get(&site->client, "/digits"), 200);
    }
}

static void the_longest_url_of_a_viewer_fits(void **state)
{
    struct web_client *client = &((struct site *)*state)->client;
    char target[4200];
    char *end = stpcpy(target, "/digits?");
    while (end < target + 4096)
        end = stpcpy(end, "ids=aaaaaaaa-1111-4111-8111-aaaaaaaaaaaa&");
    web_send(client, "GET", target,
             "User-Agent: a\r\nConnection: keep-alive\r\nKeep-alive: 300\r\nAccept: a\r\n"
             "Content-Type: a\r\nX-SecondLife-UDP-Listen-Port: 1\r\n",
             bytes_of(""));
    assert_int_equal(web_receive(client), 200);
}

static void a_reply_reaches_a_client_that_has_closed_its_sending_side(void **state)
{
    struct site *site = *state;
    struct http_request *request = send_parked(site, &site->client, "/park");
    shutdown(site->client.socket, SHUT_WR);
    assert_true(web_is_silent(&site->client));
    http_reply_text(request, HTTP_OK, "still here");
    assert_int_equal(web_receive(&site->client), 200);
}

static void replying_after_a_hang_up_is_harmless(void **state)
{
    struct site *site = *state;
    for (int i = 0; i < 10 * MAX_CONNECTIONS; i++) {
        struct web_client leaver = web_connect(site->port);
        struct http_request *request = send_parked(site, &leaver, "/park");
        struct linger reset = {.l_onoff = i % 2};
        setsockopt(leaver.socket, SOL_SOCKET, SO_LINGER, &reset, sizeof reset);
        web_close(&leaver);
        http_reply_text(request, HTTP_OK, "too late");
        assert_int_equal(web_get(&site->client, "/digits"), 200);
    }
}

static void a_fallback_answers_in_place_of_a_late_reply(void **state)
{
    struct site *site = *state;
    struct http_request *request = send_parked(site, &site->client, "/park?fallback=1");
    assert_int_equal(web_receive(&site->client), 502);
    assert_true(web_body_is(&site->client, "late"));
    http_reply_text(request, HTTP_OK, "dropped");
    assert_int_equal(web_get(&site->client, "/digits"), 200);
    assert_true(web_body_is(&site->client, "0123456789"));
}

static void stopping_refuses_waiting_requests_and_frees_the_port_at_once(void **state)
{
    struct site *site = *state;
    struct http_request *request = send_parked(site, &site->client, "/park");
    http_server_stop(site->server);
    assert_int_equal(web_receive(&site->client), 503);
    close_site(site);
    http_reply_text(request, HTTP_OK, "the server is gone");

    open_site(site, 0);
    assert_int_equal(web_get(&site->client, "/digits"), 200);
}

static void a_port_in_use_is_explained(void **state)
{
    struct site *site = *state;
    struct error error;
    assert_null(http_server_create(
        &(struct http_config){.address = {LOOPBACK, site->port}, .max_connections = 1}, &error));
    assert_non_null(strstr(error.text, "is in use; stop the other server or pass --listen"));
}

static void dawdlers_make_room_but_a_waiting_request_keeps_its_place(void **state)
{
    struct site *site = *state;
    struct http_request *request = send_parked(site, &site->client, "/park");
    struct web_client dawdlers[20 * MAX_CONNECTIONS];
    for (size_t i = 0; i < COUNT_OF(dawdlers); i++)
        dawdlers[i] = web_connect(site->port);
    struct web_client newcomer = web_connect(site->port);
    assert_int_equal(web_get(&newcomer, "/digits"), 200);
    assert_int_equal(web_receive(&dawdlers[0]), 0);
    http_reply_text(request, HTTP_OK, "kept");
    assert_int_equal(web_receive(&site->client), 200);
    web_close(&newcomer);
    for (size_t i = 0; i < COUNT_OF(dawdlers); i++)
        web_close(&dawdlers[i]);
}

static void one_address_with_many_connections_displaces_only_its_own(void **state)
{
    struct site *site = *state;
    web_write(&site->client, bytes_of("POST /echo HTTP/1.1\r\nContent-Length: 4\r\n\r\nsl"));
    struct web_client dawdlers[20 * MAX_CONNECTIONS];
    for (size_t i = 0; i < COUNT_OF(dawdlers); i++)
        dawdlers[i] = web_connect_from(LOOPBACK + 1, site->port);
    assert_int_equal(web_get(&dawdlers[COUNT_OF(dawdlers) - 1], "/digits"), 200);
    web_write(&site->client, bytes_of("ow"));
    assert_int_equal(web_receive(&site->client), 200);
    assert_true(web_body_is(&site->client, "slow"));
    for (size_t i = 0; i < COUNT_OF(dawdlers); i++)
        web_close(&dawdlers[i]);
}

/* Reads no more than the status. */
static int start_download(struct web_client *client)
{
    char start[sizeof "HTTP/1.1 200"] = "";
    web_send(client, "GET", "/huge", "", bytes_of(""));
    assert_int_equal(recv(client->socket, start, sizeof start - 1, MSG_WAITALL), sizeof start - 1);
    return (int)strtol(strchr(start, ' '), NULL, 10);
}

static void one_address_that_reads_nothing_leaves_room_for_others(void **state)
{
    struct site *site = *state;
    struct web_client hoarders[] = {web_connect_from(LOOPBACK + 1, site->port),
                                    web_connect_from(LOOPBACK + 1, site->port)};
    assert_int_equal(start_download(&hoarders[0]), 200);
    assert_int_equal(start_download(&hoarders[1]), 503);
    assert_int_equal(start_download(&site->client), 200);
    for (size_t i = 0; i < COUNT_OF(hoarders); i++)
        web_close(&hoarders[i]);
}

static void an_idle_connection_times_out_but_a_waiting_request_does_not(void **state)
{
    struct site *site = *state;
    close_site(site);
    open_site(site, 1);
    struct http_request *request = send_parked(site, &site->client, "/park");
    struct web_client idler = web_connect(site->port);
    assert_int_equal(web_receive(&idler), 0);
    http_reply_text(request, HTTP_OK, "kept");
    assert_int_equal(web_receive(&site->client), 200);
    web_close(&idler);
}

#define SITE_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SITE_TEST(one_connection_serves_many_requests_and_survives_refusals),
        SITE_TEST(ranges_are_clamped_refused_or_ignored),
        SITE_TEST(pipelined_replies_keep_their_order_behind_a_slow_one),
        SITE_TEST(a_body_may_reach_its_limit_but_not_pass_it),
        SITE_TEST(chunked_bodies_are_joined_and_limited),
        SITE_TEST(nonsense_ends_only_its_own_connection),
        SITE_TEST(the_longest_url_of_a_viewer_fits),
        SITE_TEST(a_reply_reaches_a_client_that_has_closed_its_sending_side),
        SITE_TEST(replying_after_a_hang_up_is_harmless),
        SITE_TEST(a_fallback_answers_in_place_of_a_late_reply),
        SITE_TEST(stopping_refuses_waiting_requests_and_frees_the_port_at_once),
        SITE_TEST(a_port_in_use_is_explained),
        SITE_TEST(dawdlers_make_room_but_a_waiting_request_keeps_its_place),
        SITE_TEST(one_address_with_many_connections_displaces_only_its_own),
        SITE_TEST(one_address_that_reads_nothing_leaves_room_for_others),
        SITE_TEST(an_idle_connection_times_out_but_a_waiting_request_does_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
