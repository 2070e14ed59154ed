/* Who is online in the whole world, for those who run it. See grid/visits.h. */
#pragma once

#include "db/db.h"

/* It lasts until the visitor returns. */
struct online_person {
    lludp_uuid account_id, region_id;
    const char *first_name, *last_name;
    int64_t arrived_unix_s;
};

/* In order of name. */
bool online_list(struct db *db, void (*visit)(const struct online_person *person, void *context),
                 void *context, struct error *error);

/* Once for each region that has anyone in it. */
bool online_count(struct db *db, void (*visit)(lludp_uuid region_id, int64_t count, void *context),
                  void *context, struct error *error);
