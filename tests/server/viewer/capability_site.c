#include "server/viewer/capability_site.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_CLIENTS = 256, SHORT_HOLD_MS = 20 };

static void on_seed(const struct session *session, uint32_t features, void *context)
{
    (void)session;
    ((struct site *)context)->seed_features = features;
}

struct session site_log_in(struct site *site, lludp_uuid agent_id)
{
    struct session session = {
        .agent_id = agent_id, .region_size_m = 256, .base_url = "http://grid.example:9000"};
    session_draw_ids(&session);
    assert_true(presence_begin(site->presence, &session));
    return session;
}

static int set_up(void **state, unsigned hold_ms)
{
    scratch_setup_world(state);
    struct site *site = calloc(1, sizeof *site);
    struct scratch *scratch = site->scratch = *state;
    *state = site;
    site->presence = presence_create(MAX_CLIENTS);
    site->events = event_queues_create(site->presence, hold_ms);
    site->http = http_server_create(
        &(struct http_config){.address = {LOOPBACK, 0}, .max_connections = MAX_CLIENTS},
        &scratch->error);
    site->config = (struct capabilities_config){.grid = scratch->grid,
                                                .presence = site->presence,
                                                .events = site->events,
                                                .say_range_m = 20,
                                                .on_seed = on_seed,
                                                .context = site};
    site->capabilities = capabilities_create(site->http, &scratch->error);
    assert_succeeds(scratch, capabilities_add(site->capabilities, &site->config, &scratch->error));
    assert_succeeds(scratch, site->capabilities && http_server_start(site->http, &scratch->error));
    site->ann = site_log_in(site, scratch_add_account(scratch, "Ann Tester", NULL, false));
    site->client = web_connect(http_server_port(site->http));
    return 0;
}

int capability_site_set_up(void **state)
{
    return set_up(state, 0);
}

int capability_site_set_up_impatient(void **state)
{
    return set_up(state, SHORT_HOLD_MS);
}

int capability_site_tear_down(void **state)
{
    struct site *site = *state;
    http_server_stop(site->http);
    capabilities_remove(site->capabilities, &site->config);
    grid_drain(site->scratch->grid);
    capabilities_destroy(site->capabilities);
    http_server_destroy(site->http);
    event_queues_destroy(site->events);
    presence_destroy(site->presence);
    web_close(&site->client);
    lludp_llsd_free(site->reply);
    *state = site->scratch;
    free(site);
    return scratch_teardown(state);
}

void site_send(struct site *site, struct web_client *client, const char *capability,
               const char *notation)
{
    lludp_llsd *body = NULL;
    char *xml = NULL;
    size_t size = 0;
    assert_int_equal(lludp_llsd_parse(LLUDP_LLSD_AS_NOTATION, bytes_of(notation), &body), LLUDP_OK);
    assert_int_equal(lludp_llsd_format(LLUDP_LLSD_AS_XML, body, &xml, &size), LLUDP_OK);
    web_send(client, "POST", session_capability_url(&site->ann, capability).text, "",
             bytes_of(xml));
    lludp_llsd_free(body);
    free(xml);
}

int site_receive(struct site *site, struct web_client *client)
{
    lludp_llsd_free(site->reply);
    site->reply = web_receive(client) == 200 ? web_llsd(client) : NULL;
    return client->status;
}

int site_ask(struct site *site, const char *capability, const char *format, ...)
{
    char *notation = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&notation, format, arguments);
    va_end(arguments);
    assert_true(length >= 0);
    site_send(site, &site->client, capability, notation);
    free(notation);
    return site_receive(site, &site->client);
}
