/* Suspending outside a handler is safe only because one thread makes every call into the daemon. */
#include "http/handshakes.h"

#include <gnutls/gnutls.h>
#include <microhttpd.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "base/clock.h"

enum { EVENT_BATCH = 64 };

bool handshakes_init(struct handshakes *handshakes)
{
    TAILQ_INIT(&handshakes->all);
    TAILQ_INIT(&handshakes->awake);
    handshakes->epoll = epoll_create1(EPOLL_CLOEXEC);
    return handshakes->epoll >= 0;
}

void handshakes_free(struct handshakes *handshakes)
{
    if (handshakes->epoll >= 0)
        close(handshakes->epoll);
}

void handshakes_add(struct handshakes *handshakes, struct handshake *handshake,
                    struct MHD_Connection *source, int descriptor)
{
    *handshake = (struct handshake){.state = HANDSHAKE_AWAKE,
                                    .source = source,
                                    .descriptor = descriptor,
                                    .deadline_ms = clock_now_ms() + HANDSHAKE_LIMIT_MS};
    TAILQ_INSERT_TAIL(&handshakes->all, handshake, by_age);
    TAILQ_INSERT_TAIL(&handshakes->awake, handshake, among_awake);
}

static void resume(struct handshakes *handshakes, struct handshake *handshake)
{
    epoll_ctl(handshakes->epoll, EPOLL_CTL_DEL, handshake->descriptor, NULL);
    MHD_resume_connection(handshake->source);
    handshake->state = HANDSHAKE_AWAKE;
    TAILQ_INSERT_TAIL(&handshakes->awake, handshake, among_awake);
}

void handshakes_remove(struct handshakes *handshakes, struct handshake *handshake)
{
    if (handshake->state == HANDSHAKE_OVER)
        return;
    if (handshake->state == HANDSHAKE_PARKED)
        resume(handshakes, handshake);
    TAILQ_REMOVE(&handshakes->awake, handshake, among_awake);
    TAILQ_REMOVE(&handshakes->all, handshake, by_age);
    handshake->state = HANDSHAKE_OVER;
}

void handshakes_wake(struct handshakes *handshakes, lludp_time_ms now_ms)
{
    struct handshake *oldest;
    while ((oldest = TAILQ_FIRST(&handshakes->all)) && oldest->deadline_ms <= now_ms) {
        shutdown(oldest->descriptor, SHUT_RDWR);
        handshakes_remove(handshakes, oldest);
    }
    struct epoll_event events[EVENT_BATCH];
    const int count = oldest ? epoll_wait(handshakes->epoll, events, EVENT_BATCH, 0) : 0;
    for (int i = 0; i < count; i++)
        resume(handshakes, events[i].data.ptr);
}

static bool is_complete(gnutls_session_t session)
{
    char *description = gnutls_session_get_desc(session);
    const bool has_one = description != NULL;
    gnutls_free(description);
    return has_one;
}

void handshakes_park(struct handshakes *handshakes)
{
    for (struct handshake *handshake; (handshake = TAILQ_FIRST(&handshakes->awake));) {
        gnutls_session_t session =
            MHD_get_connection_info(handshake->source, MHD_CONNECTION_INFO_GNUTLS_SESSION)
                ->tls_session;
        struct epoll_event wanted = {gnutls_record_get_direction(session) ? EPOLLOUT : EPOLLIN,
                                     {.ptr = handshake}};
        if (is_complete(session) ||
            epoll_ctl(handshakes->epoll, EPOLL_CTL_ADD, handshake->descriptor, &wanted) != 0) {
            handshakes_remove(handshakes, handshake);
            continue;
        }
        MHD_suspend_connection(handshake->source);
        handshake->state = HANDSHAKE_PARKED;
        TAILQ_REMOVE(&handshakes->awake, handshake, among_awake);
    }
}

lludp_time_ms handshakes_next_deadline(const struct handshakes *handshakes)
{
    const struct handshake *oldest = TAILQ_FIRST(&handshakes->all);
    return oldest ? oldest->deadline_ms : LLUDP_NEVER;
}
