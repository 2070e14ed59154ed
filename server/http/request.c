#include "http/request.h"

#include "base/log.h"
#include "http/outbox.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

enum http_method http_request_method(const struct http_request *request)
{
    return request->method;
}

const char *http_request_path(const struct http_request *request)
{
    return request->path;
}

const char *http_request_header(const struct http_request *request, const char *name)
{
    return MHD_lookup_connection_value(request->source, MHD_HEADER_KIND, name);
}

const char *http_request_cookie(const struct http_request *request, const char *name)
{
    return MHD_lookup_connection_value(request->source, MHD_COOKIE_KIND, name);
}

const char *http_request_query(const struct http_request *request, const char *name)
{
    return MHD_lookup_connection_value(request->source, MHD_GET_ARGUMENT_KIND, name);
}

struct gathering {
    const char *name;
    const char **values;
    size_t count, capacity;
};

static enum MHD_Result gather(void *context, enum MHD_ValueKind kind, const char *name,
                              const char *value)
{
    (void)kind;
    struct gathering *gathering = context;
    if (value && strcmp(name, gathering->name) == 0 && gathering->count++ < gathering->capacity)
        gathering->values[gathering->count - 1] = value;
    return MHD_YES;
}

size_t http_request_query_all(const struct http_request *request, const char *name,
                              const char **values, size_t capacity)
{
    struct gathering gathering = {name, values, 0, capacity};
    MHD_get_connection_values(request->source, MHD_GET_ARGUMENT_KIND, gather, &gathering);
    return gathering.count;
}

lludp_bytes http_request_body(const struct http_request *request)
{
    return request->body;
}

lludp_address http_request_peer(const struct http_request *request)
{
    return request->origin.peer;
}

bool http_request_is_secure(const struct http_request *request)
{
    return request->origin.is_secure;
}

bool http_request_is_proxied(const struct http_request *request)
{
    return request->origin.is_proxied;
}

bool http_request_is_local(const struct http_request *request)
{
    return request->origin.is_local;
}

lludp_address http_request_local(const struct http_request *request)
{
    struct sockaddr_in address = {0};
    socklen_t size = sizeof address;
    getsockname(
        MHD_get_connection_info(request->source, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
        (struct sockaddr *)&address, &size);
    return (lludp_address){ntohl(address.sin_addr.s_addr), ntohs(address.sin_port)};
}

uint8_t *http_request_take_body(struct http_request *request)
{
    request->is_body_taken = true;
    return (uint8_t *)request->body.data;
}

void http_request_span(const struct http_request *request, size_t *first, size_t *last)
{
    bool is_span = request->range.kind == RANGE_SPAN;
    *first = is_span ? (size_t)MIN(request->range.first, SIZE_MAX) : 0;
    *last = is_span ? (size_t)MIN(request->range.last, SIZE_MAX) : SIZE_MAX;
}

void http_add_header(struct http_request *request, const char *name, const char *value)
{
    buffer_append(&request->reply.headers, name, strlen(name) + 1);
    buffer_append(&request->reply.headers, value, strlen(value) + 1);
}

static void post(struct http_request *request, enum http_status status, const char *content_type,
                 const struct http_part *part)
{
    request->reply.status = status;
    request->reply.content_type = content_type;
    request->reply.body = part->bytes.data;
    request->reply.size = part->bytes.size;
    request->reply.release = part->release;
    request->reply.owner = part->owner;
    outbox_post(request);
}

void http_reply(struct http_request *request, enum http_status status, const char *content_type,
                void *body, size_t size)
{
    post(request, status, content_type,
         &(struct http_part){.bytes = {body, size}, .release = free, .owner = body});
}

void http_reply_range(struct http_request *request, const char *content_type,
                      const struct http_part *part)
{
    char *content_range = request->reply.content_range;
    size_t offset = 0;
    size_t length = 0;
    if (request->range.kind == RANGE_NONE) {
        post(request, HTTP_OK, content_type, part);
    } else if (range_resolve(request->range, part->whole_size, &offset, &length)) {
        snprintf(content_range, RANGE_TEXT_SIZE, "bytes %zu-%zu/%zu", offset, offset + length - 1,
                 part->whole_size);
        struct http_part wanted = *part;
        wanted.bytes = (lludp_bytes){part->bytes.data + (offset - part->offset), length};
        post(request, HTTP_PARTIAL_CONTENT, content_type, &wanted);
    } else {
        snprintf(content_range, RANGE_TEXT_SIZE, "bytes */%zu", part->whole_size);
        part->release(part->owner);
        http_reply_text(request, HTTP_RANGE_NOT_SATISFIABLE, "the range starts past the end");
    }
}

void http_reply_file(struct http_request *request, const char *content_type, int descriptor,
                     uint64_t size)
{
    request->reply.file = (struct reply_file){true, descriptor, size};
    post(request, HTTP_OK, content_type, &(struct http_part){0});
}

void http_reply_text(struct http_request *request, enum http_status status, const char *text)
{
    char *line = NULL;
    int length = asprintf(&line, "%s\n", text);
    http_reply(request, status, HTTP_TYPE_TEXT, length < 0 ? NULL : line,
               length < 0 ? 0 : (size_t)length);
}

void http_reply_llsd(struct http_request *request, lludp_llsd *value)
{
    char *body = NULL;
    size_t size = 0;
    lludp_status status = lludp_llsd_format(LLUDP_LLSD_AS_XML, value, &body, &size);
    lludp_llsd_free(value);
    if (status == LLUDP_OK) {
        http_reply(request, HTTP_OK, HTTP_TYPE_LLSD, body, size);
    } else {
        log_error("cannot write an HTTP reply: %s", lludp_status_text(status));
        http_reply_text(request, HTTP_INTERNAL_ERROR, "the server could not write its reply");
    }
}

void http_set_fallback(struct http_request *request, unsigned delay_ms, enum http_status status,
                       const char *content_type, const char *body)
{
    request->fallback = (struct fallback){delay_ms, status, content_type, body};
}
