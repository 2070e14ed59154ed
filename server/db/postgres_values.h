/* Values in PostgreSQL's binary form. */
#pragma once

#include <postgres_ext.h>

#include "db/db.h"

enum { POSTGRES_MAX_FIELD_BYTES = 1000 * 1000 * 1000 };

/* 0 for DB_NULL, which leaves the type to the server. */
Oid postgres_type_of(enum db_type type);

struct postgres_room {
    uint8_t bytes[8];
};

/* The result points into `value` or `room`. Its data is NULL for an SQL NULL, and only then. */
lludp_bytes postgres_encode(const struct db_value *value, struct postgres_room *room);

/* `field` is followed by a NUL. Numbers convert to one another, and NULL reads as in db.h. */
struct db_value postgres_decode(Oid stored, lludp_bytes field, enum db_type wanted);
