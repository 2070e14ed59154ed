/* The post between processes: a table, a bell, and in each server one thread with a connection of
 * its own. Only grid/post.c uses it. */
#pragma once

#include "grid/post.h"

/* What waits in a server's memory to be sent. */
enum { COURIER_MAX_BYTES = 32 << 20, COURIER_MAX_WAIT_MS = 30 * 1000 };

struct dispatch {
    /* Null for the server that runs the region; if that is null too, for all but the sender. */
    lludp_uuid server_id;
    lludp_uuid region_id, recipient_id;
    enum notice_kind kind;
    lludp_bytes body;
};

/* Inside a transaction. `*is_addressed` is false if no other server is there to take it. */
bool courier_write(struct db *db, lludp_uuid sender_id, const struct dispatch *dispatch,
                   bool *is_addressed, struct error *error);

/* Both are called on the courier's thread, and must not block. */
struct courier_client {
    lludp_uuid server_id;
    void (*received)(const struct dispatch *dispatch, void *context);
    /* One of courier_send()'s is known never to arrive. */
    void (*returned)(const struct dispatch *dispatch, void *context);
    void *context;
};

struct courier;

/* Takes the connection, also if it fails. */
struct courier *courier_start(struct db *db, const struct courier_client *client,
                              struct error *error);
/* Tries once more to send what waits. Takes NULL. */
void courier_stop(struct courier *courier);

/* From any thread. It copies the body. False if too much is waiting. */
bool courier_send(struct courier *courier, const struct dispatch *dispatch);

/* Whether its last use of the database failed. */
bool courier_is_held_up(const struct courier *courier);
