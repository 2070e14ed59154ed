#include "server/http/web_client.h"

#include <arpa/inet.h>
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { PATIENCE_MS = 60000, SILENCE_MS = 50, READ_SIZE = 64 << 10 };

struct web_client web_connect(uint16_t port)
{
    return web_connect_from(LOOPBACK, port);
}

struct web_client web_connect_from(uint32_t ip, uint16_t port)
{
    struct web_client client = {.socket = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(LOOPBACK)}};
    const struct sockaddr_in own = {.sin_family = AF_INET, .sin_addr = {htonl(ip)}};
    assert_true(ip == LOOPBACK ||
                bind(client.socket, (const struct sockaddr *)&own, sizeof own) == 0);
    assert_int_equal(connect(client.socket, (struct sockaddr *)&address, sizeof address), 0);
    return client;
}

void web_close(struct web_client *client)
{
    close(client->socket);
    free(client->received);
    *client = (struct web_client){.socket = -1};
}

static void write_with(struct web_client *client, lludp_bytes bytes, int flags)
{
    assert_int_equal(send(client->socket, bytes.data, bytes.size, MSG_NOSIGNAL | flags),
                     bytes.size);
}

void web_write(struct web_client *client, lludp_bytes bytes)
{
    write_with(client, bytes, 0);
}

void web_send(struct web_client *client, const char *method, const char *target,
              const char *headers, lludp_bytes body)
{
    const char *path = *target == '/' ? target : strchr(target + strlen("http://"), '/');
    char *head = NULL;
    assert_true(asprintf(&head, "%s %s HTTP/1.1\r\nHost: test\r\n%sContent-Length: %zu\r\n\r\n",
                         method, path, headers, body.size) > 0);
    write_with(client, bytes_of(head), body.size ? MSG_MORE : 0);
    if (body.size)
        web_write(client, body);
    free(head);
}

static bool is_readable(const struct web_client *client, int timeout_ms)
{
    return poll(&(struct pollfd){.fd = client->socket, .events = POLLIN}, 1, timeout_ms) == 1;
}

int web_receive(struct web_client *client)
{
    if (client->taken) {
        client->size -= client->taken;
        memmove(client->received, client->received + client->taken, client->size);
        client->taken = 0;
    }
    lludp_bytes rest = {client->received, client->size};
    while (!http_message_take(&rest, &client->reply)) {
        assert_true(is_readable(client, PATIENCE_MS));
        uint8_t *larger = realloc(client->received, client->size + READ_SIZE);
        assert_non_null(larger);
        client->received = larger;
        ssize_t size = recv(client->socket, client->received + client->size, READ_SIZE, 0);
        if (size <= 0) {
            assert_true(size == 0 || errno == ECONNRESET);
            return client->status = 0;
        }
        client->size += (size_t)size;
        rest = (lludp_bytes){client->received, client->size};
    }
    client->taken = client->size - rest.size;
    const char *status = (const char *)client->reply.head.data + strlen("HTTP/1.1 ");
    return client->status = (int)strtol(status, NULL, 10);
}

bool web_is_silent(struct web_client *client)
{
    return client->taken == client->size && !is_readable(client, SILENCE_MS);
}

int web_get(struct web_client *client, const char *target)
{
    web_send(client, "GET", target, "", bytes_of(""));
    return web_receive(client);
}

int web_post(struct web_client *client, const char *target, lludp_bytes body)
{
    web_send(client, "POST", target, "", body);
    return web_receive(client);
}

lludp_llsd *web_llsd(const struct web_client *client)
{
    lludp_llsd *value = NULL;
    assert_int_equal(client->status, 200);
    assert_true(bytes_start_with(client->reply.body, "<llsd>"));
    assert_int_equal(lludp_llsd_parse(LLUDP_LLSD_AS_XML, client->reply.body, &value), LLUDP_OK);
    return value;
}

bool web_body_is(const struct web_client *client, const char *text)
{
    return client->reply.body.size == strlen(text) && bytes_start_with(client->reply.body, text);
}

const lludp_llsd *llsd_path(const lludp_llsd *value, const char *path)
{
    char *copy = strdup(path);
    for (char *rest = copy, *step = NULL; (step = strsep(&rest, "/"));) {
        bool is_array = lludp_llsd_type_of(value) == LLUDP_LLSD_ARRAY;
        value =
            is_array ? lludp_llsd_at(value, strtoul(step, NULL, 10)) : lludp_llsd_get(value, step);
    }
    free(copy);
    return value;
}

const char *llsd_text(const lludp_llsd *value, const char *path)
{
    return lludp_llsd_as_string(llsd_path(value, path));
}

int32_t llsd_number(const lludp_llsd *value, const char *path)
{
    assert_int_equal(lludp_llsd_type_of(llsd_path(value, path)), LLUDP_LLSD_INTEGER);
    return lludp_llsd_as_integer(llsd_path(value, path));
}

bool llsd_has_id(const lludp_llsd *value, const char *path, lludp_uuid id)
{
    const lludp_llsd *found = llsd_path(value, path);
    return found && lludp_uuid_equal(lludp_llsd_as_uuid(found), id);
}
