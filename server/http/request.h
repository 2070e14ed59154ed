/* One HTTP request and its reply.
 *
 * Each request gets exactly one reply, from its handler or later from any thread, and must not be
 * used afterwards. Replying is safe even if the client has hung up or the server is gone. */
#pragma once

#include <lludp/llsd.h>

#define HTTP_TYPE_TEXT "text/plain; charset=utf-8"
#define HTTP_TYPE_XML "text/xml; charset=utf-8"
#define HTTP_TYPE_LLSD "application/llsd+xml"

struct http_request;

enum http_method {
    HTTP_GET = 1 << 0,
    HTTP_POST = 1 << 1,
    HTTP_PUT = 1 << 2,
    HTTP_DELETE = 1 << 3,
};

enum http_status {
    HTTP_OK = 200,
    HTTP_PARTIAL_CONTENT = 206,
    HTTP_TEMPORARY_REDIRECT = 307,
    HTTP_BAD_REQUEST = 400,
    HTTP_UNAUTHORIZED = 401,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_METHOD_NOT_ALLOWED = 405,
    HTTP_CONFLICT = 409,
    HTTP_CONTENT_TOO_LARGE = 413,
    HTTP_RANGE_NOT_SATISFIABLE = 416,
    HTTP_TOO_MANY_REQUESTS = 429,
    HTTP_INTERNAL_ERROR = 500,
    HTTP_BAD_GATEWAY = 502,
    HTTP_UNAVAILABLE = 503,
};

/* These may be called only in the handler, and their pointers last until it returns or replies.
 * A header, cookie or query argument that is absent is NULL. */
enum http_method http_request_method(const struct http_request *request);
const char *http_request_path(const struct http_request *request);
const char *http_request_header(const struct http_request *request, const char *name);
const char *http_request_cookie(const struct http_request *request, const char *name);
const char *http_request_query(const struct http_request *request, const char *name);
/* Of an argument that is repeated, the first `capacity` values. Returns how many there are. */
size_t http_request_query_all(const struct http_request *request, const char *name,
                              const char **values, size_t capacity);
lludp_bytes http_request_body(const struct http_request *request);
/* Behind a trusted proxy, the client that it names, with no port. One that has no IPv4 address gets
 * a stand-in from 240.0.0.0/4. */
lludp_address http_request_peer(const struct http_request *request);
/* Whether the client used HTTPS, to this server or to a trusted proxy. */
bool http_request_is_secure(const struct http_request *request);
/* Whether it says that a proxy, trusted or not, passed it on. */
bool http_request_is_proxied(const struct http_request *request);
/* Whether it came from this machine, with no sign or chance of a proxy between. */
bool http_request_is_local(const struct http_request *request);
/* The address that the client connected to, as this machine knows it. */
lludp_address http_request_local(const struct http_request *request);

/* In the handler: counts the request against a sender until it is answered, even if its connection
 * closes first. False if that sender has `limit` unanswered already. */
bool http_request_claim(struct http_request *request, uint16_t sender, uint8_t limit);

/* Gives the body to the caller, who frees it. NULL if it is empty. */
uint8_t *http_request_take_body(struct http_request *request);

/* The bytes, both included, that the reply may need: 0 to SIZE_MAX if no span was asked for. */
void http_request_span(const struct http_request *request, size_t *first, size_t *last);

/* Some bytes of a resource, on loan until `release` is called, from any thread. */
struct http_part {
    lludp_bytes bytes;
    size_t offset, whole_size;
    void (*release)(void *owner);
    void *owner;
};

/* Before the reply, on the thread that will give it. Both are copied. If memory is short, the
 * client gets a 503 in place of the reply. */
void http_add_header(struct http_request *request, const char *name, const char *value);

/* Each of these is the request's one reply. `body` comes from malloc() and is taken;
 * `content_type` is a constant. */
void http_reply(struct http_request *request, enum http_status status, const char *content_type,
                void *body, size_t size);
/* Answers 200, or 206 or 416 if the request asked for a range. The part is not copied. It must hold
 * whichever of the bytes that http_request_span() names exist. */
void http_reply_range(struct http_request *request, const char *content_type,
                      const struct http_part *part);
/* Answers 200 with the first `size` bytes of a file, read as the client takes them. The descriptor
 * is taken. */
void http_reply_file(struct http_request *request, const char *content_type, int descriptor,
                     uint64_t size);
/* One line for a person, copied. */
void http_reply_text(struct http_request *request, enum http_status status, const char *text);
/* Answers 200 in XML, or 500 if the value is NULL or incomplete. Takes `value`. */
void http_reply_llsd(struct http_request *request, lludp_llsd *value);

/* For long polls, in the handler only: if no reply comes in time, the client gets this one. The
 * real reply is still owed, and is then dropped. The strings are constants. */
void http_set_fallback(struct http_request *request, unsigned delay_ms, enum http_status status,
                       const char *content_type, const char *body);
