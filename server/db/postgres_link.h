/* One session with a PostgreSQL server: connecting, waiting with a limit, and explaining failures.
 * No text made here holds the password. */
#pragma once

#include "db/libpq.h"
#include "db/outage.h"

enum { POSTGRES_NAME_SIZE = 96, POSTGRES_WORD_SIZE = 64 };

struct postgres_link {
    PGconn *handle;         /* NULL once lost */
    unsigned generation;    /* rises with each new session, which has no prepared statements */
    int patience_ms;        /* how long the server may stay silent */
    bool is_in_transaction; /* stays set if the session is lost, until the transaction is ended */
    struct error abort_cause;
    char last_crash[POSTGRES_WORD_SIZE]; /* differs after a recovery, and between servers */
    char name[POSTGRES_NAME_SIZE];       /* "the database world" */
    char *url;
    struct db_outage *outage, own_outage; /* it points to its own unless it shares one */
    unsigned outage_count;                /* when this session was made */
    bool is_sentry;
    unsigned listening_generation; /* these two are postgres_bell.c's */
    bool may_have_missed_bell;
};

/* Close it whatever the result. */
bool postgres_link_open(struct postgres_link *link, const char *url, struct error *error);
void postgres_link_close(struct postgres_link *link);

void postgres_link_share_outage(struct postgres_link *link, struct db_outage *outage,
                                bool is_sentry);

/* Before each request. Replaces a lost session, unless a transaction was lost with it. */
bool postgres_link_ready(struct postgres_link *link, struct error *error);

/* Waits until libpq has sent what it holds. */
bool postgres_link_flush(struct postgres_link *link, struct error *error);

/* The request's next result, which the caller clears, or NULL after its last. A failure ends the
 * request. */
bool postgres_link_next(struct postgres_link *link, PGresult **result, struct error *error);

/* Reads a request to its end. `is_sent` is what libpq's sending function returned. The first column
 * of its last row goes to `word`, which may be NULL; an SQL NULL is empty. */
bool postgres_link_finish(struct postgres_link *link, int is_sent, char word[POSTGRES_WORD_SIZE],
                          struct error *error);

/* Sends a script and finishes it. */
bool postgres_link_ask(struct postgres_link *link, const char *sql, char word[POSTGRES_WORD_SIZE],
                       struct error *error);

/* Gives the session up. Returns false. */
bool postgres_link_lose(struct postgres_link *link, struct error *error);

/* ERROR_BUSY means that the transaction is known not to have happened. */
bool postgres_link_commit(struct postgres_link *link, struct error *error);
void postgres_link_roll_back(struct postgres_link *link);
