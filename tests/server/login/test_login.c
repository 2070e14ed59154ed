/* Logins over loopback, into a real region that has no UDP side. */
#include "base/log.h"
#include "grid/account_upkeep.h"
#include "grid/directory.h"
#include "grid/figures.h"
#include "grid/inventory.h"
#include "login/login.h"
#include "region/agents.h"
#include "region/runner.h"
#include "server/http/web_client.h"
#include "server/scratch.h"

#include <lludp/xmlrpc.h>

#include <poll.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>

enum { UDP_PORT = 9001, MAX_CONNECTIONS = 16 };

/* Members of requests, in LLSD notation. */
#define ANN "'first':'Ann','last':'Tester','passwd':'secret'"

struct door {
    struct scratch *scratch;
    lludp_uuid ann_id;
    struct presence *presence;
    struct region *region;
    struct agent *visitor; /* the region holds one */
    struct http_server *http;
    struct login *login;
    struct web_client client;
    lludp_llsd *reply;
};

static void replace_visitor(struct door *door, struct agent *agent)
{
    if (door->visitor)
        agents_leave(door->region, door->visitor);
    door->visitor = agent;
}

static bool on_agent_expected(struct agent *agent, void *context)
{
    agent->viewer = context;
    replace_visitor(context, agent);
    return true;
}

static void on_agent_dismissed(struct agent *agent, const char *reason)
{
    (void)reason;
    replace_visitor(agent->viewer, NULL);
}

static void on_report(const struct region_load *load, void *context)
{
    (void)load;
    (void)context;
}

static void on_stopping(const char *reason, void *context)
{
    (void)reason;
    struct door *door = context;
    replace_visitor(door, NULL);
    region_stop_now(door->region);
}

static void start_region(struct door *door)
{
    struct scratch *scratch = door->scratch;
    struct region_config config = {
        .grid = scratch->grid, .address = {LOOPBACK, UDP_PORT}, .max_agents = 1};
    assert_succeeds(scratch, regions_find_default(scratch->db, &config.record, &scratch->error));
    door->region = region_create(&config, &scratch->error);
    assert_succeeds(scratch, door->region != NULL);
    const struct region_observer observer = {.context = door,
                                             .agent_expected = on_agent_expected,
                                             .agent_dismissed = on_agent_dismissed,
                                             .report = on_report,
                                             .stopping = on_stopping};
    region_set_observer(door->region, &observer);
    assert_succeeds(scratch, region_start(door->region, door->presence, &scratch->error));
    assert_succeeds(scratch,
                    directory_publish(scratch->db, &door->region->hold, UDP_PORT, &scratch->error));
}

static int set_up(void **state)
{
    scratch_setup_world(state);
    struct door *door = calloc(1, sizeof *door);
    struct scratch *scratch = door->scratch = *state;
    *state = door;
    door->ann_id = scratch_add_account(scratch, "Ann Tester", "secret", false);
    door->presence = presence_create(MAX_CONNECTIONS);
    start_region(door);

    door->http = http_server_create(
        &(struct http_config){.address = {LOOPBACK, 0}, .max_connections = MAX_CONNECTIONS},
        &scratch->error);
    const struct login_config config = {.grid = scratch->grid, .grid_name = "Rock & <Roll>"};
    door->login = login_create(&config, door->http, &scratch->error);
    assert_succeeds(scratch, door->login && http_server_start(door->http, &scratch->error));
    door->client = web_connect(http_server_port(door->http));
    return 0;
}

static int tear_down(void **state)
{
    struct door *door = *state;
    http_server_stop(door->http);
    login_destroy(door->login);
    region_stop(door->region, "The test is over.");
    assert_true(region_destroy(door->region, &door->scratch->error));
    http_server_destroy(door->http);
    presence_destroy(door->presence);
    web_close(&door->client);
    lludp_llsd_free(door->reply);
    *state = door->scratch;
    free(door);
    return scratch_teardown(state);
}

/* Whether the login succeeded. The reply is kept in the door. */
static bool post_call(struct door *door, lludp_bytes call)
{
    bool is_fault = true;
    lludp_llsd_free(door->reply);
    assert_int_equal(web_post(&door->client, "/", call), 200);
    assert_int_equal(lludp_xmlrpc_parse_response(door->client.reply.body, &door->reply, &is_fault),
                     LLUDP_OK);
    assert_false(is_fault);
    return strcmp(llsd_text(door->reply, "login"), "true") == 0;
}

static char *call_of(const char *members)
{
    char notation[256];
    snprintf(notation, sizeof notation, "[{%s}]", members);
    lludp_llsd *params = NULL;
    char *call = NULL;
    size_t size = 0;
    assert_int_equal(lludp_llsd_parse(LLUDP_LLSD_AS_NOTATION, bytes_of(notation), &params),
                     LLUDP_OK);
    assert_int_equal(lludp_xmlrpc_format_call("login_to_simulator", params, &call, &size),
                     LLUDP_OK);
    lludp_llsd_free(params);
    return call;
}

static bool log_in(struct door *door, const char *members)
{
    char *call = call_of(members);
    bool succeeded = post_call(door, bytes_of(call));
    free(call);
    return succeeded;
}

static lludp_uuid session_id_of(const struct door *door)
{
    return lludp_llsd_as_uuid(llsd_path(door->reply, "session_id"));
}

static void assert_refused(const struct door *door, const char *reason, const char *words)
{
    assert_string_equal(llsd_text(door->reply, "login"), "false");
    assert_string_equal(llsd_text(door->reply, "reason"), reason);
    assert_non_null(strstr(llsd_text(door->reply, "message"), words));
}

static void the_reply_describes_the_session_the_region_and_the_inventory(void **state)
{
    struct door *door = *state;
    struct scratch *scratch = door->scratch;
    assert_true(log_in(door, ANN));
    const lludp_llsd *reply = door->reply;
    struct session session;
    assert_true(presence_find(door->presence, session_id_of(door), &session));
    assert_true(llsd_has_id(reply, "agent_id", door->ann_id));
    assert_true(llsd_has_id(reply, "secure_session_id", session.secure_session_id));
    assert_int_equal(llsd_number(reply, "circuit_code"), session.circuit_code);
    assert_string_equal(llsd_text(reply, "seed_capability"),
                        session_capability_url(&session, SESSION_SEED_CAPABILITY).text);
    assert_string_equal(llsd_text(reply, "sim_ip"), "127.0.0.1");
    assert_int_equal(llsd_number(reply, "sim_port"), UDP_PORT);
    assert_int_equal(llsd_number(reply, "region_x"), region_identity(door->region)->x_m);
    assert_int_equal(llsd_number(reply, "region_size_y"), 256);
    assert_string_equal(llsd_text(reply, "look_at"), "[r1,r0,r0]");
    assert_int_equal(llsd_number(reply, "account_level_benefits/attachment_limit"), 38);

    lludp_uuid root_id;
    assert_succeeds(scratch, inventory_find_system_folder(scratch->db, door->ann_id, FOLDER_ROOT,
                                                          &root_id, &scratch->error));
    assert_true(llsd_has_id(reply, "inventory-root/0/folder_id", root_id));
    assert_true(llsd_has_id(reply, "inventory-skeleton/20/parent_id", root_id));
    assert_true(llsd_has_id(reply, "inventory-lib-owner/0/agent_id", INVENTORY_LIBRARY_OWNER));
    assert_string_equal(llsd_text(reply, "inventory-lib-root/0/folder_id"),
                        llsd_text(reply, "inventory-skel-lib/0/folder_id"));
}

static void every_form_of_name_and_password_logs_in(void **state)
{
    static const char *const forms[] = {
        "'first':'aNN','last':'TESTER','passwd':'$1$5ebe2294ecd0e0f08eab7690d2a6ee69'",
        "'username':'ann.tester','passwd':'secret'",
        "'username':'Ann Tester','passwd':'secret'",
        "'first':'Ann.Tester','last':'Resident','passwd':'secret'",
    };
    struct door *door = *state;
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        assert_true(log_in(door, forms[i]));
        assert_string_equal(llsd_text(door->reply, "first_name"), "Ann");
        assert_string_equal(llsd_text(door->reply, "last_name"), "Tester");
    }
}

static void recorded_clients_log_in(void **state)
{
    static const char *const captures[] = {"viewer-login-cold", "node-metaverse"};
    for (size_t i = 0; i < COUNT_OF(captures); i++) {
        struct capture capture = capture_load_or_skip(captures[i]);
        assert_true(post_call(*state, captured_request(&capture, "<string>Ann</string>", 0)));
        capture_free(&capture);
    }
}

static void firestorms_dotted_name_logs_in_and_its_wrong_password_does_not(void **state)
{
    struct door *door = *state;
    struct capture capture = capture_load_or_skip("viewer-login-refused");
    scratch_add_account(door->scratch, "Bob Tester", "secret", false);
    assert_true(post_call(door, captured_request(&capture, "bob.tester", 0)));
    assert_false(post_call(door, captured_request(&capture, "<string>Bob</string>", 0)));
    assert_refused(door, "key", "wrong");
    capture_free(&capture);
}

static void a_login_in_llsd_is_answered_in_llsd(void **state)
{
    struct door *door = *state;
    web_post(&door->client, "/",
             bytes_of("<llsd><map><key>username</key><string>ann.tester</string>"
                      "<key>passwd</key><string>secret</string></map></llsd>"));
    door->reply = web_llsd(&door->client);
    assert_string_equal(llsd_text(door->reply, "login"), "true");
    assert_true(llsd_has_id(door->reply, "agent_id", door->ann_id));
}

static void assert_starts(struct door *door, const char *start, const char *label, float x, float y)
{
    char members[128];
    snprintf(members, sizeof members, ANN ",'start':'%s'", start);
    assert_true(log_in(door, members));
    assert_string_equal(llsd_text(door->reply, "start_location"), label);
    assert_float_equal(door->visitor->start_position.x, x, 0.001);
    assert_float_equal(door->visitor->start_position.y, y, 0.001);
}

static void set_place(struct door *door, enum account_place_kind kind, lludp_uuid region_id,
                      float x)
{
    struct scratch *scratch = door->scratch;
    const struct account_place place = {region_id, {x, 20.5F, 30}, {0, 1, 0}};
    assert_succeeds(scratch,
                    accounts_set_place(scratch->db, door->ann_id, kind, &place, &scratch->error));
}

static void the_start_is_home_the_last_place_or_a_named_one(void **state)
{
    struct door *door = *state;
    assert_starts(door, "last", "last", 128, 128);
    assert_starts(door, "uri:wELCOME&10.5&200&30", "url", 10.5F, 200);
    assert_starts(door, "uri:Welcome", "url", 128, 128);
    assert_starts(door, "uri:Welcome&nan&1&1", "safe", 128, 128);
    assert_starts(door, "uri:Nowhere&1&2&3", "safe", 128, 128);

    set_place(door, ACCOUNT_HOME, region_identity(door->region)->id, 40);
    set_place(door, ACCOUNT_LAST_PLACE, region_identity(door->region)->id, 50);
    assert_starts(door, "home", "home", 40, 20.5F);
    assert_starts(door, "last", "last", 50, 20.5F);
    assert_string_equal(llsd_text(door->reply, "look_at"), "[r0,r1,r0]");
    assert_string_equal(llsd_text(door->reply, "home"),
                        "{'region_handle':[r256000,r256000],'position':[r40,r20.5,r30],"
                        "'look_at':[r0,r1,r0]}");
    set_place(door, ACCOUNT_HOME, (lludp_uuid){{1}}, 40);
    assert_starts(door, "home", "safe", 128, 128);
}

static void wrong_passwords_and_unknown_names_get_the_same_refusal(void **state)
{
    static const char *const others[] = {
        "'first':'Nobody','last':'Tester','passwd':'secret'",
        "'first':'<Ann>','last':'Tester','passwd':'secret'",
        "'first':'Ann','last':'Tester'",
        "'first':[],'passwd':i7",
    };
    struct door *door = *state;
    assert_false(log_in(door, "'first':'Ann','last':'Tester','passwd':'Secret'"));
    assert_refused(door, "key", "wrong");
    char *first = strndup((const char *)door->client.reply.body.data, door->client.reply.body.size);
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        log_in(door, others[i]);
        assert_true(web_body_is(&door->client, first));
    }
    free(first);
}

static void a_second_login_replaces_the_first_even_in_a_full_region(void **state)
{
    struct door *door = *state;
    struct session session;
    assert_true(log_in(door, ANN));
    lludp_uuid first_id = session_id_of(door);
    assert_true(log_in(door, ANN));
    lludp_uuid second_id = session_id_of(door);
    assert_false(presence_find(door->presence, first_id, &session));

    scratch_add_account(door->scratch, "Bob Tester", "secret", false);
    log_in(door, "'username':'bob.tester','passwd':'secret'");
    assert_refused(door, "connect", "full");
    log_in(door, "'username':'ann.tester','passwd':'guess'");
    assert_true(presence_find(door->presence, second_id, &session));
}

static void wait_at_gate(struct db *db, void *gate)
{
    (void)db;
    sem_wait(gate);
    sem_post(gate);
}

static void a_full_hashing_queue_is_a_clear_refusal(void **state)
{
    struct door *door = *state;
    sem_t gate;
    sem_init(&gate, 0, 0);
    /* The queue has room again each time that a thread takes its first job. */
    char *call = call_of(ANN);
    do {
        while (grid_submit(door->scratch->grid, GRID_HASHING, wait_at_gate, &gate))
            continue;
        assert_true(web_is_silent(&door->client));
    } while (grid_submit(door->scratch->grid, GRID_HASHING, wait_at_gate, &gate));
    post_call(door, bytes_of(call));
    assert_refused(door, "connect", "logging in at once");
    sem_post(&gate);
    grid_drain(door->scratch->grid);
    assert_true(post_call(door, bytes_of(call)));
    free(call);
}

static void disable_ann_before_her_claim(struct db *db, void *context)
{
    struct door *door = context;
    while (grid_figures(door->scratch->grid).queues[GRID_COMMITS].waiting == 0)
        poll(NULL, 0, 1);
    struct error ignored;
    accounts_set_disabled(db, door->ann_id, true, &ignored);
}

static void an_account_that_is_disabled_during_its_login_is_refused(void **state)
{
    struct door *door = *state;
    struct grid *grid = door->scratch->grid;
    while (grid_figures(grid).queues[GRID_COMMITS].finished == 0) /* the map's first job */
        poll(NULL, 0, 1);
    grid_drain(grid);
    assert_true(grid_submit(grid, GRID_COMMITS, disable_ann_before_her_claim, door));
    log_in(door, ANN);
    assert_refused(door, "disabled", "disabled");
}

static void stopping_in_the_middle_of_logins_loses_nothing(void **state)
{
    struct door *door = *state;
    char *call = call_of(ANN);
    struct web_client clients[MAX_CONNECTIONS / 2];
    for (size_t i = 0; i < COUNT_OF(clients); i++) {
        clients[i] = web_connect(http_server_port(door->http));
        web_send(&clients[i], "POST", "/", "", bytes_of(call));
    }
    assert_int_equal(web_get(&door->client, "/get_grid_info"), 200);
    assert_int_equal(web_receive(&clients[0]), 200);
    http_server_stop(door->http);
    for (size_t i = 0; i < COUNT_OF(clients); i++)
        web_close(&clients[i]);
    free(call);
}

static void what_is_not_a_login_gets_a_400_or_a_fault(void **state)
{
    static const char *const bodies[] = {
        "",
        "{}",
        "<methodCall>",
        "<llsd><array/></llsd>",
        "<methodCall><methodName>login_to_simulator</methodName></methodCall>",
    };
    struct web_client *client = &((struct door *)*state)->client;
    for (size_t i = 0; i < COUNT_OF(bodies); i++)
        assert_int_equal(web_post(client, "/", bytes_of(bodies[i])), 400);
    web_post(client, "/", bytes_of("<methodCall><methodName>other</methodName></methodCall>"));
    assert_true(bytes_contain(client->reply.body, "<fault>"));
}

static void grid_info_keeps_the_grids_name_as_text(void **state)
{
    struct web_client *client = &((struct door *)*state)->client;
    assert_int_equal(web_get(client, "/get_grid_info"), 200);
    assert_true(
        bytes_contain(client->reply.body, "<gridname>Rock &#38; &#60;Roll&#62;</gridname>"));
    assert_true(bytes_contain(client->reply.body, "<login>http://127.0.0.1:"));
}

#define DOOR_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        DOOR_TEST(the_reply_describes_the_session_the_region_and_the_inventory),
        DOOR_TEST(every_form_of_name_and_password_logs_in),
        DOOR_TEST(recorded_clients_log_in),
        DOOR_TEST(firestorms_dotted_name_logs_in_and_its_wrong_password_does_not),
        DOOR_TEST(a_login_in_llsd_is_answered_in_llsd),
        DOOR_TEST(the_start_is_home_the_last_place_or_a_named_one),
        DOOR_TEST(wrong_passwords_and_unknown_names_get_the_same_refusal),
        DOOR_TEST(a_second_login_replaces_the_first_even_in_a_full_region),
        DOOR_TEST(a_full_hashing_queue_is_a_clear_refusal),
        DOOR_TEST(an_account_that_is_disabled_during_its_login_is_refused),
        DOOR_TEST(stopping_in_the_middle_of_logins_loses_nothing),
        DOOR_TEST(what_is_not_a_login_gets_a_400_or_a_fault),
        DOOR_TEST(grid_info_keeps_the_grids_name_as_text),
    };
    log_set_level(LOG_LEVEL_WARNING);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
