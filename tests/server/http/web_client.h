/* A blocking HTTP client on loopback, which shows tests the raw bytes. */
#pragma once

#include "support/http_message.h"
#include "support/testing.h"

#include <lludp/llsd.h>

#define LOOPBACK 0x7F000001U

struct web_client {
    uint8_t *received;
    size_t size, taken;
    int socket;
    /* The last reply, valid until the next is read. A status of 0 means that the server closed. */
    int status;
    struct http_message reply;
};

struct web_client web_connect(uint16_t port);
/* From another loopback address. */
struct web_client web_connect_from(uint32_t ip, uint16_t port);
void web_close(struct web_client *client);

void web_write(struct web_client *client, lludp_bytes bytes);
/* `target` is a path or an absolute URL. Each of `headers` ends in CR LF. */
void web_send(struct web_client *client, const char *method, const char *target,
              const char *headers, lludp_bytes body);
/* Returns the status. Fails the test after a long silence. */
int web_receive(struct web_client *client);
/* Whether nothing arrives for a short while. */
bool web_is_silent(struct web_client *client);

int web_get(struct web_client *client, const char *target);
int web_post(struct web_client *client, const char *target, lludp_bytes body);

/* The last reply's body, which must be LLSD. The caller frees it. */
lludp_llsd *web_llsd(const struct web_client *client);
bool web_body_is(const struct web_client *client, const char *text);

/* What lies at a path such as "folders/0/name", or NULL. */
const lludp_llsd *llsd_path(const lludp_llsd *value, const char *path);
const char *llsd_text(const lludp_llsd *value, const char *path);
int32_t llsd_number(const lludp_llsd *value, const char *path);
bool llsd_has_id(const lludp_llsd *value, const char *path, lludp_uuid id);
