#include "http/linger.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

void linger_add(struct linger_list *linger, int descriptor, lludp_time_ms now_ms)
{
    int duplicate = linger->count < LINGER_MAX_SOCKETS ? fcntl(descriptor, F_DUPFD_CLOEXEC, 0) : -1;
    if (duplicate >= 0)
        linger->sockets[linger->count++] = (struct lingering_socket){duplicate, now_ms + LINGER_MS};
}

lludp_time_ms linger_watch(const struct linger_list *linger, struct pollfd *entries)
{
    for (size_t i = 0; i < linger->count; i++)
        entries[i] = (struct pollfd){.fd = linger->sockets[i].descriptor, .events = POLLIN};
    return linger->count ? linger->sockets[0].deadline_ms : LLUDP_NEVER;
}

void linger_update(struct linger_list *linger, lludp_time_ms now_ms)
{
    size_t kept = 0;
    for (size_t i = 0; i < linger->count; i++) {
        struct lingering_socket socket = linger->sockets[i];
        char discarded[32 * 1024];
        ssize_t size = recv(socket.descriptor, discarded, sizeof discarded, MSG_DONTWAIT);
        if (now_ms < socket.deadline_ms && (size > 0 || (size < 0 && errno == EAGAIN)))
            linger->sockets[kept++] = socket;
        else
            close(socket.descriptor);
    }
    linger->count = kept;
}
