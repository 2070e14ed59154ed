/* A bell's channel is named by its id. */
#include "db/postgres_bell.h"

#include <poll.h>
#include <stdio.h>

bool postgres_ring_bell(struct db *db, lludp_uuid bell_id, struct error *error)
{
    return db_run(db, "SELECT pg_notify($1, '')",
                  DB_ARGUMENTS(db_text(lludp_uuid_format(bell_id).text)), error);
}

static bool is_listening(const struct postgres_link *link)
{
    return link->handle && link->listening_generation == link->generation;
}

bool postgres_watch_bell(struct db *db, lludp_uuid bell_id, struct error *error)
{
    struct postgres_link *link = postgres_link_of(db);
    if (is_listening(link))
        return true;
    char sql[POSTGRES_WORD_SIZE];
    snprintf(sql, sizeof sql, "LISTEN \"%s\"", lludp_uuid_format(bell_id).text);
    if (!postgres_link_ask(link, sql, NULL, error))
        return false;
    link->listening_generation = link->generation;
    link->may_have_missed_bell = true;
    return true;
}

/* Those that came during a query wait in libpq, where poll() does not see them. */
static bool take_rings(struct postgres_link *link)
{
    bool has_rung = link->may_have_missed_bell;
    link->may_have_missed_bell = false;
    for (PGnotify *ring; (ring = libpq.notifies(link->handle)); has_rung = true)
        libpq.freemem(ring);
    return has_rung;
}

bool postgres_await_bell(struct db *db, int descriptor)
{
    struct postgres_link *link = postgres_link_of(db);
    if (!is_listening(link) || take_rings(link))
        return true;
    struct pollfd watched[] = {{.fd = libpq.socket(link->handle), .events = POLLIN},
                               {.fd = descriptor, .events = POLLIN}};
    if (poll(watched, sizeof watched / sizeof watched[0], -1) <= 0 || !watched[0].revents)
        return false;
    if (libpq.consumeInput(link->handle))
        return take_rings(link);
    struct error ignored;
    postgres_link_lose(link, &ignored);
    return true;
}
