/* A server's heartbeat in PostgreSQL. It has a thread and a connection of its own, so that neither
 * a region that loads nor a long commit can make the server seem dead. */
#pragma once

#include "grid/servers.h"

struct heartbeat;

/* `beaten` is called on that thread after each beat that reached the database. */
struct heartbeat *heartbeat_start(struct grid *grid, const struct server_record *server,
                                  void (*beaten)(void *context), void *context,
                                  struct error *error);
/* Takes NULL. */
void heartbeat_stop(struct heartbeat *heartbeat);
