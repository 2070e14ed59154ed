#include "support/http_message.h"

#include <stdlib.h>

lludp_bytes bytes_of(const char *text)
{
    return (lludp_bytes){(const uint8_t *)text, strlen(text)};
}

static const uint8_t *find(lludp_bytes bytes, const char *text)
{
    return bytes.size ? memmem(bytes.data, bytes.size, text, strlen(text)) : NULL;
}

bool bytes_start_with(lludp_bytes bytes, const char *text)
{
    return bytes.size >= strlen(text) && memcmp(bytes.data, text, strlen(text)) == 0;
}

bool bytes_contain(lludp_bytes bytes, const char *text)
{
    return find(bytes, text) != NULL;
}

bool http_message_take(lludp_bytes *stream, struct http_message *message)
{
    static const char length_name[] = "\nContent-Length:";
    const uint8_t *blank_line = find(*stream, "\r\n\r\n");
    if (!blank_line)
        return false;
    lludp_bytes head = {stream->data, (size_t)(blank_line - stream->data) + strlen("\r\n\r\n")};
    char *text = strndup((const char *)head.data, head.size);
    const char *length = strcasestr(text, length_name);
    size_t body_size = length ? strtoul(length + strlen(length_name), NULL, 10) : 0;
    free(text);
    if (body_size > stream->size - head.size)
        return false;

    *message = (struct http_message){head, {head.data + head.size, body_size}};
    stream->data += head.size + body_size;
    stream->size -= head.size + body_size;
    return true;
}

static lludp_bytes captured_body(const struct capture *capture, bool to_server, const char *text,
                                 size_t index)
{
    for (size_t i = 0; i < capture->stream_count; i++) {
        const struct captured_stream *stream = &capture->streams[i];
        lludp_bytes rest = to_server ? stream->to_server : stream->to_client;
        for (struct http_message message; http_message_take(&rest, &message);) {
            if (bytes_contain(message.body, text) && index-- == 0)
                return message.body;
        }
    }
    return (lludp_bytes){NULL, 0};
}

lludp_bytes captured_request(const struct capture *capture, const char *text, size_t index)
{
    return captured_body(capture, true, text, index);
}

lludp_bytes captured_reply(const struct capture *capture, const char *text, size_t index)
{
    return captured_body(capture, false, text, index);
}
