/* The PostgreSQL driver's part of db/bell.h. */
#pragma once

#include "db/postgres.h"

bool postgres_ring_bell(struct db *db, lludp_uuid bell_id, struct error *error);
bool postgres_watch_bell(struct db *db, lludp_uuid bell_id, struct error *error);
bool postgres_await_bell(struct db *db, int descriptor);
