#include "load/http.h"

#include "load/loopback.h"

#include <curl/curl.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

enum { TIMEOUT_S = 90, REPLY_BYTES_MAX = 16 * 1024 * 1024, EVENT_BATCH = 64 };

struct http {
    CURLM *multi;
    int epoll;
    time_us timer; /* when libcurl wants to be called */
    struct curl_slist *headers[HTTP_CONTENT_COUNT];
};

static int watch_socket(CURL *handle, curl_socket_t socket, int what, void *context, void *unused)
{
    (void)handle, (void)unused;
    struct http *http = context;
    struct epoll_event event = {.events = (what & CURL_POLL_IN ? EPOLLIN : 0U) |
                                          (what & CURL_POLL_OUT ? EPOLLOUT : 0U),
                                .data.fd = socket};
    if (what == CURL_POLL_REMOVE)
        epoll_ctl(http->epoll, EPOLL_CTL_DEL, socket, NULL);
    else if (epoll_ctl(http->epoll, EPOLL_CTL_MOD, socket, &event) != 0)
        epoll_ctl(http->epoll, EPOLL_CTL_ADD, socket, &event);
    return 0;
}

static int set_timer(CURLM *multi, long timeout_ms, void *context)
{
    (void)multi;
    struct http *http = context;
    http->timer = timeout_ms < 0 ? INT64_MAX : clock_us() + MILLISECONDS(timeout_ms);
    return 0;
}

struct http *http_create(void)
{
    static const char *const content_types[HTTP_CONTENT_COUNT] = {
        [HTTP_XMLRPC] = "Content-Type: text/xml",
        [HTTP_LLSD] = "Content-Type: application/llsd+xml",
    };
    struct http *http = allocate(1, sizeof *http);
    curl_global_init(CURL_GLOBAL_DEFAULT);
    http->multi = curl_multi_init();
    http->epoll = epoll_create1(EPOLL_CLOEXEC);
    if (!http->multi || http->epoll < 0)
        give_up("cannot set up HTTP: %m");
    for (int content = 0; content < HTTP_CONTENT_COUNT; content++)
        http->headers[content] =
            curl_slist_append(curl_slist_append(NULL, "Expect:"), content_types[content]);
    curl_multi_setopt(http->multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl_multi_setopt(http->multi, CURLMOPT_SOCKETDATA, http);
    curl_multi_setopt(http->multi, CURLMOPT_TIMERFUNCTION, set_timer);
    curl_multi_setopt(http->multi, CURLMOPT_TIMERDATA, http);
    return http;
}

void http_destroy(struct http *http)
{
    curl_multi_cleanup(http->multi);
    for (int content = 0; content < HTTP_CONTENT_COUNT; content++)
        curl_slist_free_all(http->headers[content]);
    curl_global_cleanup();
    close(http->epoll);
    free(http);
}

static size_t collect(char *data, size_t unit, size_t count, void *context)
{
    struct http_channel *channel = context;
    size_t size = unit * count;
    char *grown = size > 0 && size <= REPLY_BYTES_MAX - channel->reply_size
                      ? realloc(channel->reply, channel->reply_size + size)
                      : NULL;
    if (!grown)
        return 0;
    memcpy(grown + channel->reply_size, data, size);
    channel->reply = grown;
    channel->reply_size += size;
    return size;
}

void http_post(struct http *http, struct http_channel *channel, const char *url,
               enum http_content content, const char *body, http_reply_handler *on_reply,
               void *context)
{
    if (!loopback_allows_url(url))
        give_up("refusing an HTTP address that is not on loopback; the server must listen on, and "
                "name itself as, 127.0.0.1");
    CURL *handle = curl_easy_init();
    if (!handle)
        give_up("out of memory");
    *channel = (struct http_channel){.handle = handle, .on_reply = on_reply, .context = context};
    curl_easy_setopt(handle, CURLOPT_URL, url);
    curl_easy_setopt(handle, CURLOPT_PROXY, "");
    curl_easy_setopt(handle, CURLOPT_IPRESOLVE, CURL_IPRESOLVE_V4);
    curl_easy_setopt(handle, CURLOPT_COPYPOSTFIELDS, body);
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, http->headers[content]);
    curl_easy_setopt(handle, CURLOPT_FORBID_REUSE, (long)(content == HTTP_XMLRPC));
    curl_easy_setopt(handle, CURLOPT_TIMEOUT, (long)TIMEOUT_S);
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, channel);
    curl_easy_setopt(handle, CURLOPT_PRIVATE, channel);
    curl_multi_add_handle(http->multi, handle);
}

void http_cancel(struct http *http, struct http_channel *channel)
{
    if (channel->handle) {
        curl_multi_remove_handle(http->multi, channel->handle);
        curl_easy_cleanup(channel->handle);
    }
    free(channel->reply);
    *channel = (struct http_channel){0};
}

static void complete(struct http *http, const CURLMsg *message)
{
    char *private;
    long status = 0;
    curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &private);
    if (message->data.result == CURLE_OK)
        curl_easy_getinfo(message->easy_handle, CURLINFO_RESPONSE_CODE, &status);

    /* The handler may use the channel again. */
    struct http_channel *channel = (void *)private, done = *channel;
    channel->reply = NULL;
    http_cancel(http, channel);
    done.on_reply(status, (lludp_bytes){(uint8_t *)done.reply, done.reply_size}, done.context);
    free(done.reply);
}

void http_run(struct http *http)
{
    int ignored;
    struct epoll_event events[EVENT_BATCH];
    int count = epoll_wait(http->epoll, events, EVENT_BATCH, 0);
    for (int i = 0; i < count; i++)
        curl_multi_socket_action(http->multi, events[i].data.fd, 0, &ignored);
    if (clock_us() >= http->timer)
        curl_multi_socket_action(http->multi, CURL_SOCKET_TIMEOUT, 0, &ignored);
    for (CURLMsg *message; (message = curl_multi_info_read(http->multi, &ignored));)
        complete(http, message);
}
