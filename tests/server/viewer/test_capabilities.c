/* The seed, the life of a capability, and the two that are read with GET. */
#include "grid/assets.h"
#include "server/viewer/capability_site.h"

#include <lludp/client.h>

#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>

enum { TEXTURE_SIZE = 300000 };

static struct capability_url asset_url(const struct site *site, const char *type, uint8_t id)
{
    char rest[96];
    snprintf(rest, sizeof rest, "ViewerAsset/?%s_id=%s", type,
             lludp_uuid_format((lludp_uuid){{id}}).text);
    return session_capability_url(&site->ann, rest);
}

static void store(struct site *site, uint8_t id, enum asset_type type, lludp_bytes content)
{
    struct scratch *scratch = site->scratch;
    enum asset_outcome outcome;
    assert_succeeds(scratch, assets_store(scratch->db, (lludp_uuid){{id}}, type, content, &outcome,
                                          &scratch->error));
}

static void replay_seed(struct site *site, const char *capture_name)
{
    struct capture capture = capture_load_or_skip(capture_name);
    web_send(&site->client, "POST", session_capability_url(&site->ann, "Seed").text, "",
             captured_request(&capture, "EventQueueGet", 0));
    assert_int_equal(site_receive(site, &site->client), 200);
    capture_free(&capture);
}

static void the_seed_grants_what_was_asked_for_and_is_served(void **state)
{
    struct site *site = *state;
    for (int round = 0; round < 2; round++) {
        assert_int_equal(site_ask(site, "Seed",
                                  "['ViewerAsset','InventoryAPIv3','ObjectAnimation','Viewer',i1]"),
                         200);
        assert_int_equal(lludp_llsd_count(site->reply), 1);
        assert_string_equal(llsd_text(site->reply, "ViewerAsset"),
                            session_capability_url(&site->ann, "ViewerAsset").text);
        assert_int_equal(site->seed_features, LLUDP_VIEWER_SEEDED | LLUDP_VIEWER_OBJECT_ANIMATION);
    }
    assert_true(presence_find(site->presence, site->ann.session_id, &site->ann));
    assert_int_equal(site->ann.stage, SESSION_SEED_ANSWERED);
}

static void recorded_seed_requests_get_what_their_clients_require(void **state)
{
    static const char *const captures[] = {"node-metaverse", "viewer-login-cold"};
    static const char *const required[] = {
        "EventQueueGet",   "ViewerAsset", "SimulatorFeatures",    "FetchInventoryDescendents2",
        "FetchInventory2", "FetchLib2",   "FetchLibDescendents2", "CreateInventoryCategory",
    };
    struct site *site = *state;
    for (size_t i = 0; i < COUNT_OF(captures); i++) {
        replay_seed(site, captures[i]);
        for (size_t k = 0; k < COUNT_OF(required); k++)
            assert_non_null(llsd_path(site->reply, required[k]));
    }
    assert_true(site->seed_features & LLUDP_VIEWER_EXTENDED_ENVIRONMENT);
    assert_true(site->seed_features & LLUDP_VIEWER_PBR_TERRAIN);
}

static void a_capability_dies_with_its_session(void **state)
{
    struct site *site = *state;
    struct session replacement = site_log_in(site, site->ann.agent_id);
    assert_int_equal(site_ask(site, "Seed", "[]"), 404);
    assert_int_equal(site_ask(site, "FetchInventory2", "{'items':[]}"), 404);
    site->ann = replacement;
    assert_int_equal(site_ask(site, "Seed", "[]"), 200);
}

static void bad_paths_methods_and_bodies_get_a_4xx(void **state)
{
    static const char *const paths[] = {"/cap/", "/cap/x/Seed",
                                        "/cap/00000000-0000-0000-0000-000000000000",
                                        "/cap/00000000-0000-0000-0000-000000000000/Seed"};
    static const char *const posted[] = {"Seed", "EventQueueGet", "FetchInventoryDescendents2",
                                         "FetchLib2", "CreateInventoryCategory"};
    struct site *site = *state;
    struct web_client *client = &site->client;
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        assert_int_equal(web_post(client, paths[i], bytes_of("<llsd><array/></llsd>")), 404);
    assert_int_equal(site_ask(site, "", "[]"), 404);
    assert_int_equal(site_ask(site, "Seed/more", "[]"), 404);
    assert_int_equal(site_ask(site, "ViewerAsset", "[]"), 405);
    for (size_t i = 0; i < COUNT_OF(posted); i++) {
        struct capability_url url = session_capability_url(&site->ann, posted[i]);
        assert_int_equal(web_get(client, url.text), 405);
        assert_int_equal(web_post(client, url.text, bytes_of("")), 400);
        assert_int_equal(web_post(client, url.text, bytes_of("<llsd><map>")), 400);
        assert_int_equal(site_ask(site, posted[i], "i7"), 400);
    }
    assert_int_equal(site_ask(site, "Seed", "['%*s']", 40000, ""), 413);
    assert_int_equal(site_ask(site, "FetchInventory2", "{'items':[],'pad':'%*s'}", 40000, ""), 200);
}

static void features_announce_mesh_and_the_chat_ranges(void **state)
{
    struct site *site = *state;
    web_get(&site->client, session_capability_url(&site->ann, "SimulatorFeatures").text);
    site->reply = web_llsd(&site->client);
    assert_true(lludp_llsd_as_boolean(llsd_path(site->reply, "MeshRezEnabled")));
    assert_true(lludp_llsd_as_boolean(llsd_path(site->reply, "BakesOnMeshEnabled")));
    assert_int_equal(llsd_number(site->reply, "OpenSimExtras/say-range"), 20);
    assert_string_equal(llsd_text(site->reply, "OpenSimExtras/map-server-url"),
                        "http://grid.example:9000/");
}

static void five_pipelined_ranges_return_in_order_with_the_exact_bytes(void **state)
{
    static const struct {
        const char *header;
        size_t offset, size;
    } ranges[] = {
        {"Range: bytes=599-\r\n", 599, TEXTURE_SIZE - 599},
        {"Range: bytes=0-599\r\n", 0, 600},
        {"Range: bytes=299000-999999\r\n", 299000, 1000},
        {"Range: bytes=0-4095\r\n", 0, 4096},
        {"Range: bytes=7-7\r\n", 7, 1},
    };
    struct site *site = *state;
    uint8_t *texture = malloc(TEXTURE_SIZE);
    dice_fill(&(struct dice){1}, texture, TEXTURE_SIZE);
    store(site, 1, ASSET_TEXTURE, (lludp_bytes){texture, TEXTURE_SIZE});
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        web_send(&site->client, "GET", asset_url(site, "texture", 1).text, ranges[i].header,
                 bytes_of(""));
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        assert_int_equal(web_receive(&site->client), 206);
        assert_int_equal(site->client.reply.body.size, ranges[i].size);
        assert_memory_equal(site->client.reply.body.data, texture + ranges[i].offset,
                            ranges[i].size);
    }
    free(texture);
}

static void an_asset_is_served_only_as_its_own_type_and_private_types_never(void **state)
{
    static const struct {
        const char *name;
        enum asset_type type;
        bool is_served;
    } types[] = {
        {"texture", ASSET_TEXTURE, true},    {"mesh", ASSET_MESH, true},
        {"sound", ASSET_SOUND, true},        {"animatn", ASSET_ANIMATION, true},
        {"gesture", ASSET_GESTURE, true},    {"landmark", ASSET_LANDMARK, true},
        {"clothing", ASSET_CLOTHING, true},  {"bodypart", ASSET_BODY_PART, true},
        {"settings", ASSET_SETTINGS, true},  {"material", ASSET_MATERIAL, true},
        {"lsltext", ASSET_SCRIPT, false},    {"object", ASSET_OBJECT, false},
        {"notecard", ASSET_NOTECARD, false},
    };
    struct site *site = *state;
    struct web_client *client = &site->client;
    for (size_t stored = 0; stored < COUNT_OF(types); stored++) {
        uint8_t id = (uint8_t)(stored + 1);
        store(site, id, types[stored].type, bytes_of(types[stored].name));
        for (size_t asked = 0; asked < COUNT_OF(types); asked++) {
            bool is_served = asked == stored && types[stored].is_served;
            assert_int_equal(web_get(client, asset_url(site, types[asked].name, id).text),
                             is_served ? 200 : 404);
            assert_int_equal(web_body_is(client, types[stored].name), is_served);
        }
    }
    assert_int_equal(web_get(client, asset_url(site, "texture", 99).text), 404);
    assert_int_equal(
        web_get(client, session_capability_url(&site->ann, "ViewerAsset?texture_id=1").text), 400);
}

static void block_until_posted(struct db *db, void *gate)
{
    (void)db;
    sem_wait(gate);
}

static void one_session_cannot_keep_more_than_128_requests_waiting(void **state)
{
    enum { LIMIT = 128 };
    struct site *site = *state;
    static sem_t gate;
    sem_init(&gate, 0, 0);
    assert_true(grid_submit(site->scratch->grid, GRID_COMMITS, block_until_posted, &gate));
    struct web_client clients[LIMIT];
    for (size_t i = 0; i < LIMIT; i++) {
        clients[i] = web_connect(http_server_port(site->http));
        site_send(site, &clients[i], "FetchInventory2", "{'items':[]}");
    }
    int status = HTTP_OK;
    for (int tries = 0; status == HTTP_OK && tries < 1000; tries++)
        status = site_ask(site, SESSION_SEED_CAPABILITY, "[]");
    sem_post(&gate);
    for (size_t i = 0; i < LIMIT; i++) {
        assert_int_equal(site_receive(site, &clients[i]), HTTP_OK);
        web_close(&clients[i]);
    }
    assert_int_equal(status, HTTP_UNAVAILABLE);
    assert_int_equal(site_ask(site, "FetchInventory2", "{'items':[]}"), HTTP_OK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SITE_TEST(the_seed_grants_what_was_asked_for_and_is_served),
        SITE_TEST(recorded_seed_requests_get_what_their_clients_require),
        SITE_TEST(a_capability_dies_with_its_session),
        SITE_TEST(one_session_cannot_keep_more_than_128_requests_waiting),
        SITE_TEST(bad_paths_methods_and_bodies_get_a_4xx),
        SITE_TEST(features_announce_mesh_and_the_chat_ranges),
        SITE_TEST(five_pipelined_ranges_return_in_order_with_the_exact_bytes),
        SITE_TEST(an_asset_is_served_only_as_its_own_type_and_private_types_never),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
