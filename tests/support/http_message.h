/* HTTP messages with a Content-Length, from a socket or from a recording. */
#pragma once

#include "support/capture.h"

/* Both point into the bytes that were read. */
struct http_message {
    lludp_bytes head;
    lludp_bytes body;
};

/* Takes one message off the front of `stream`. False if it does not start with a whole one. */
bool http_message_take(lludp_bytes *stream, struct http_message *message);

lludp_bytes bytes_of(const char *text);
bool bytes_start_with(lludp_bytes bytes, const char *text);
bool bytes_contain(lludp_bytes bytes, const char *text);

/* The body of the capture's request, or reply, that is the `index`th to hold `text`. Empty if there
 * are not that many. */
lludp_bytes captured_request(const struct capture *capture, const char *text, size_t index);
lludp_bytes captured_reply(const struct capture *capture, const char *text, size_t index);
