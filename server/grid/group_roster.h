/* The members of a group at one moment, in 40 bytes each. */
#pragma once

#include "grid/group_roles.h"

struct roster_entry {
    lludp_uuid account_id;
    uint64_t powers;
    int64_t arrived_unix_s; /* most recently; 0 if never, or if the reader may not know */
    uint16_t role_bits;     /* by their places in the roster's roles */
    uint8_t title_role;     /* such a place */
    bool is_owner, is_online;
};

struct roster {
    struct group_roles roles;
    struct roster_entry *entries; /* in the order of their ids */
    size_t count;
};

/* Inside a snapshot. Someone who is not a member gets only those with POWER_BE_SEEN, and not when
 * they were here. The roster is to be freed even after a failure. */
bool roster_load(struct db *db, lludp_uuid group_id, lludp_uuid reader_id, struct roster *roster,
                 struct error *error);
void roster_free(struct roster *roster);

struct roster_status {
    char text[16];
};

/* As viewers read it: "Online", "12/31/2024" or "unknown". */
struct roster_status roster_status_of(const struct roster_entry *entry);
