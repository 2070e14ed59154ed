/* One list, since a ticket usually lasts for a round trip. */
#include "viewer/upload_tickets.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/random.h"

struct upload_tickets {
    pthread_mutex_t lock;
    TAILQ_HEAD(, upload_ticket) by_age; /* the oldest first */
    size_t count, held_bytes;
};

struct upload_tickets *upload_tickets_create(void)
{
    struct upload_tickets *tickets = calloc(1, sizeof *tickets);
    if (tickets) {
        pthread_mutex_init(&tickets->lock, NULL);
        TAILQ_INIT(&tickets->by_age);
    }
    return tickets;
}

static struct upload_ticket *take_out(struct upload_tickets *tickets, struct upload_ticket *ticket)
{
    TAILQ_REMOVE(&tickets->by_age, ticket, by_age);
    tickets->count--;
    return ticket;
}

static bool is_expired(const struct upload_ticket *ticket, lludp_time_ms now_ms)
{
    return now_ms >= ticket->issued_at_ms + UPLOAD_TICKET_LIFE_MS;
}

static void expire(struct upload_tickets *tickets, lludp_time_ms now_ms)
{
    for (struct upload_ticket *ticket = TAILQ_FIRST(&tickets->by_age), *next;
         // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it cannot follow TAILQ_REMOVE to the head
         ticket && is_expired(ticket, now_ms); ticket = next) {
        next = TAILQ_NEXT(ticket, by_age);
        free(take_out(tickets, ticket));
    }
}

void upload_tickets_destroy(struct upload_tickets *tickets)
{
    expire(tickets, LLUDP_NEVER);
    pthread_mutex_destroy(&tickets->lock);
    free(tickets);
}

static void make_room(struct upload_tickets *tickets, lludp_uuid session_id)
{
    struct upload_ticket *ticket, *oldest_own = NULL;
    size_t own_count = 0;
    TAILQ_FOREACH(ticket, &tickets->by_age, by_age)
    {
        if (lludp_uuid_equal(ticket->session_id, session_id) && own_count++ == 0)
            oldest_own = ticket;
    }
    if (own_count >= UPLOAD_TICKETS_PER_SESSION)
        free(take_out(tickets, oldest_own));
    else if (tickets->count >= UPLOAD_TICKETS_MAX)
        free(take_out(tickets, TAILQ_FIRST(&tickets->by_age)));
}

lludp_uuid upload_tickets_issue(struct upload_tickets *tickets, struct upload_ticket *ticket,
                                lludp_uuid session_id, lludp_time_ms now_ms)
{
    const lludp_uuid id = random_uuid();
    ticket->id = id;
    ticket->session_id = session_id;
    ticket->issued_at_ms = now_ms;
    pthread_mutex_lock(&tickets->lock);
    make_room(tickets, session_id);
    TAILQ_INSERT_TAIL(&tickets->by_age, ticket, by_age);
    tickets->count++;
    expire(tickets, now_ms);
    pthread_mutex_unlock(&tickets->lock);
    return id;
}

struct upload_ticket *upload_tickets_redeem(struct upload_tickets *tickets, lludp_uuid id,
                                            lludp_uuid session_id, lludp_time_ms now_ms)
{
    pthread_mutex_lock(&tickets->lock);
    struct upload_ticket *ticket = TAILQ_FIRST(&tickets->by_age);
    while (ticket && !(lludp_uuid_equal(ticket->session_id, session_id) &&
                       lludp_uuid_equal(ticket->id, id) && !is_expired(ticket, now_ms)))
        ticket = TAILQ_NEXT(ticket, by_age);
    if (ticket)
        take_out(tickets, ticket);
    pthread_mutex_unlock(&tickets->lock);
    return ticket;
}

bool upload_tickets_hold_bytes(struct upload_tickets *tickets, size_t size)
{
    pthread_mutex_lock(&tickets->lock);
    const bool fits = size <= UPLOAD_BODIES_MAX_BYTES - tickets->held_bytes;
    tickets->held_bytes += fits ? size : 0;
    pthread_mutex_unlock(&tickets->lock);
    return fits;
}

void upload_tickets_release_bytes(struct upload_tickets *tickets, size_t size)
{
    pthread_mutex_lock(&tickets->lock);
    tickets->held_bytes -= size;
    pthread_mutex_unlock(&tickets->lock);
}
