/* The PostgreSQL driver's connection, for the code that needs more than statements. */
#pragma once

#include "db/driver.h"
#include "db/postgres_link.h"

/* `db` is a PostgreSQL connection with no rows being read. */
struct postgres_link *postgres_link_of(struct db *db);
