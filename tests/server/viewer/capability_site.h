/* A fixture: capabilities served on loopback, with Ann logged in and no region at all. */
#pragma once

#include "server/http/web_client.h"
#include "server/scratch.h"
#include "viewer/capabilities.h"

struct site {
    struct scratch *scratch;
    struct presence *presence;
    struct event_queues *events;
    struct http_server *http;
    struct capabilities *capabilities;
    struct capabilities_config config;
    _Atomic uint32_t seed_features; /* of the last seed request */
    struct session ann;
    struct web_client client;
    lludp_llsd *reply; /* of the last site_ask() or site_receive() */
};

int capability_site_set_up(void **state);
/* The same, but idle polls end quickly. */
int capability_site_set_up_impatient(void **state);
int capability_site_tear_down(void **state);

#define SITE_TEST(test)                                                                            \
    cmocka_unit_test_setup_teardown(test, capability_site_set_up, capability_site_tear_down)

/* Begins a session for an account. */
struct session site_log_in(struct site *site, lludp_uuid agent_id);

/* Posts to one of Ann's capabilities. The body is given in LLSD notation, and sent as XML. */
void site_send(struct site *site, struct web_client *client, const char *capability,
               const char *notation);
/* Returns the status, and keeps the body of a 200 in `site->reply`. */
int site_receive(struct site *site, struct web_client *client);
/* Both, on the site's own connection. */
int site_ask(struct site *site, const char *capability, const char *format, ...) PRINTF_LIKE(3);
