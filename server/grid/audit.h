/* The audit log: who used an estate's or a god's powers, for what, and when. */
#pragma once

#include "db/db.h"

enum {
    AUDIT_MAX_ENTRIES = 1000000, /* past it the oldest go */
    AUDIT_TEXT_SIZE = 512,
};

/* Names are kept as they were at the time. `text` may hold users' words. */
struct audit_entry {
    int64_t number; /* rises by one with each entry */
    int64_t unix_s;
    lludp_uuid actor_id, region_id;
    const char *actor_name, *region_name;
    const char *text; /* what was done, in the past tense: "banned Ann Lee" */
};

/* Within a transaction. It chooses the number. */
bool audit_add(struct db *db, const struct audit_entry *entry, struct error *error);

/* The newest `limit` entries up to that number, oldest first; of one person unless `actor_id` is
 * null. An entry lasts until `visit` returns. */
bool audit_list(struct db *db, lludp_uuid actor_id, int64_t last_number, int64_t limit,
                void (*visit)(const struct audit_entry *entry, void *context), void *context,
                struct error *error);

/* For making an entry's text: "changed the region: block fly on, water height 21". */
struct audit_text {
    char text[AUDIT_TEXT_SIZE];
};

/* Adds an item to the list after the colon, or as much of it as fits. */
void audit_describe(struct audit_text *deed, const char *format, ...) PRINTF_LIKE(2);

struct audit_flag {
    uint32_t flag; /* 0 ends a list */
    const char *name;
};

/* Adds "NAME on" or "NAME off" for each flag of `changed`. */
void audit_describe_flags(struct audit_text *deed, const struct audit_flag *names, uint32_t changed,
                          uint32_t flags);
