/* Many HTTP POSTs at once, on libcurl as in viewers, without ever blocking. */
#pragma once

#include "load/measure.h"

#include <lludp/types.h>

struct http;

/* `status` is 0 if no complete reply came. */
typedef void http_reply_handler(long status, lludp_bytes body, void *context);

/* One user's requests, one at a time. Starts zeroed. */
struct http_channel {
    void *handle;
    char *reply;
    size_t reply_size;
    http_reply_handler *on_reply;
    void *context;
};

enum http_content { HTTP_XMLRPC, HTTP_LLSD, HTTP_CONTENT_COUNT };

struct http *http_create(void);
void http_destroy(struct http *http);

/* Copies `url` and `body`. Ends the program for an address that is not on loopback. */
void http_post(struct http *http, struct http_channel *channel, const char *url,
               enum http_content content, const char *body, http_reply_handler *on_reply,
               void *context);

/* Abandons the channel's request, if it has one. */
void http_cancel(struct http *http, struct http_channel *channel);

/* Does what can be done now, and calls the handlers. */
void http_run(struct http *http);
