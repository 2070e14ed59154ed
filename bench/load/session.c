#include "load/session.h"

#include "load/loopback.h"

#include <lludp/xmlrpc.h>

#include <md5.h>
#include <stdio.h>
#include <stdlib.h>

enum { HTTP_OK = 200, HTTP_NOT_FOUND = 404, TEXT_MAX = 256 };

/* A poll that ends without events sooner than this has failed, and is followed by a pause. */
#define POLL_SHORTEST SECONDS(10)
#define POLL_PAUSE SECONDS(1)

static const char *const login_sections[] = {
    "inventory-root",      "inventory-skeleton", "inventory-lib-root",
    "inventory-lib-owner", "inventory-skel-lib", "gestures",
    "buddy-list",          "login-flags",        NULL};

static const char *const capabilities[] = {"EventQueueGet",        "SimulatorFeatures",
                                           "ViewerAsset",          "GetTexture",
                                           "FetchInventory2",      "FetchInventoryDescendents2",
                                           "ObjectAnimation",      "ExtEnvironment",
                                           "ModifyMaterialParams", NULL};

static lludp_llsd *string_array(const char *const *strings)
{
    lludp_llsd *array = lludp_llsd_array();
    for (; *strings; strings++)
        lludp_llsd_append(array, lludp_llsd_string(*strings));
    return array;
}

/* Frees `value`. */
static void post(struct session *session, const char *url, enum http_content content,
                 lludp_llsd *value, http_reply_handler *on_reply)
{
    char *body;
    size_t size;
    lludp_status status = content == HTTP_XMLRPC
                              ? lludp_xmlrpc_format_call("login_to_simulator", value, &body, &size)
                              : lludp_llsd_format(LLUDP_LLSD_AS_XML, value, &body, &size);
    if (status != LLUDP_OK)
        give_up("cannot write a request: %s", lludp_status_text(status));
    http_post(session->http, &session->channel, url, content, body, on_reply, session);
    free(body);
    lludp_llsd_free(value);
}

static lludp_llsd *parse_llsd(long status, lludp_bytes body)
{
    lludp_llsd *value;
    bool parsed =
        status == HTTP_OK && lludp_llsd_parse(LLUDP_LLSD_AS_XML, body, &value) == LLUDP_OK;
    return parsed ? value : NULL;
}

static const char *text_of(const lludp_llsd *map, const char *key)
{
    return lludp_llsd_as_string(lludp_llsd_get(map, key));
}

static void refuse(struct session *session, const char *step, long status, const char *message)
{
    fprintf(stderr, "skerry-load: %s failed, with HTTP status %ld: %s\n", step, status, message);
    session->stage = SESSION_REFUSED;
}

static void on_events(long status, lludp_bytes body, void *context)
{
    struct session *session = context;
    lludp_llsd *reply = parse_llsd(status, body);
    if (lludp_llsd_get(reply, "id"))
        session->event_id = lludp_llsd_as_integer(lludp_llsd_get(reply, "id"));
    const lludp_llsd *events = lludp_llsd_get(reply, "events");
    for (size_t i = 0; session->on_event && lludp_llsd_at(events, i); i++) {
        const lludp_llsd *event = lludp_llsd_at(events, i);
        session->on_event(text_of(event, "message"), lludp_llsd_get(event, "body"),
                          session->listener);
    }
    lludp_llsd_free(reply);

    time_us now = clock_us();
    bool failed = status != HTTP_OK && now - session->polled < POLL_SHORTEST;
    session->poll_errors += failed;
    if (status != HTTP_NOT_FOUND)
        session->next_poll = failed ? now + POLL_PAUSE : now;
}

void session_run(struct session *session, time_us now)
{
    if (!session->queue_url || now < session->next_poll)
        return;
    session->polled = now;
    session->next_poll = INT64_MAX;
    lludp_llsd *request = lludp_llsd_map();
    lludp_llsd_set(request, "ack",
                   session->event_id ? lludp_llsd_integer(session->event_id)
                                     : lludp_llsd_undefined());
    lludp_llsd_set(request, "done", lludp_llsd_boolean(false));
    post(session, session->queue_url, HTTP_LLSD, request, on_events);
}

static void on_seed(long status, lludp_bytes body, void *context)
{
    struct session *session = context;
    lludp_llsd *reply = parse_llsd(status, body);
    const char *queue_url = text_of(reply, "EventQueueGet");
    if (*queue_url) {
        session->queue_url = strdup(queue_url);
        session->stage = SESSION_READY;
    } else {
        refuse(session, "the seed capability", status, "no event queue was granted");
    }
    lludp_llsd_free(reply);
}

void session_seed(struct session *session, const char *url)
{
    if (session->seed_url)
        return;
    session->seed_url = strdup(url);
    post(session, url, HTTP_LLSD, string_array(capabilities), on_seed);
}

void session_extend(struct session *session, const struct session *first, uint16_t port)
{
    *session = (struct session){.stage = SESSION_LOGGING_IN,
                                .agent_id = first->agent_id,
                                .session_id = first->session_id,
                                .circuit_code = first->circuit_code,
                                .region = {first->region.ip, port},
                                .http = first->http,
                                .on_event = first->on_event,
                                .listener = first->listener};
}

static void on_login(long status, lludp_bytes body, void *context)
{
    struct session *session = context;
    lludp_llsd *reply = NULL;
    bool is_fault;
    if (status == HTTP_OK)
        lludp_xmlrpc_parse_response(body, &reply, &is_fault);

    if (strcmp(text_of(reply, "login"), "true") == 0) {
        if (!loopback_parse_host(text_of(reply, "sim_ip"), &session->region.ip))
            give_up("refusing a region that is not on loopback; it must name itself as 127.0.0.1");
        session->region.port = (uint16_t)lludp_llsd_as_integer(lludp_llsd_get(reply, "sim_port"));
        session->agent_id = lludp_llsd_as_uuid(lludp_llsd_get(reply, "agent_id"));
        session->session_id = lludp_llsd_as_uuid(lludp_llsd_get(reply, "session_id"));
        session->circuit_code =
            (uint32_t)lludp_llsd_as_integer(lludp_llsd_get(reply, "circuit_code"));
        session_seed(session, text_of(reply, "seed_capability"));
    } else {
        refuse(session, "a login", status, text_of(reply, "message"));
    }
    lludp_llsd_free(reply);
}

void session_start(struct session *session, struct http *http, const struct options *options,
                   unsigned account, lludp_vec3 place)
{
    char name[TEXT_MAX], start[TEXT_MAX], password[3 + MD5_DIGEST_STRING_LENGTH] = "$1$";
    snprintf(name, sizeof name, "%s%u", options->account, account);
    char *last_name = strchr(name, ' ');
    if (!last_name)
        options_refuse("account, which needs a first and a last name");
    *last_name++ = '\0';
    snprintf(start, sizeof start, "uri:%s&%.0f&%.0f&%.0f", options->region, place.x, place.y,
             place.z);
    MD5Data((const uint8_t *)options->password, strlen(options->password), password + 3);

    const char *const members[][2] = {
        {"first", name},  {"last", last_name},        {"passwd", password},
        {"start", start}, {"channel", "skerry-load"}, {"version", "1"},
        {"mac", "0"},     {"platform", "lnx"},        {"id0", "0"},
    };
    lludp_llsd *parameters = lludp_llsd_array();
    lludp_llsd *request = lludp_llsd_append(parameters, lludp_llsd_map());
    for (size_t i = 0; i < sizeof members / sizeof members[0]; i++)
        lludp_llsd_set(request, members[i][0], lludp_llsd_string(members[i][1]));
    lludp_llsd_set(request, "options", string_array(login_sections));

    *session = (struct session){.stage = SESSION_LOGGING_IN, .http = http};
    post(session, options->url, HTTP_XMLRPC, parameters, on_login);
}

void session_end(struct session *session)
{
    http_cancel(session->http, &session->channel);
    free(session->seed_url);
    free(session->queue_url);
    session->seed_url = session->queue_url = NULL;
}
