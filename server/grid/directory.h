/* Which regions exist, and which server runs each. */
#pragma once

#include "grid/regions.h"

/* Regions are neighbours if less than this lies between them along both axes. */
enum { DIRECTORY_NEAR_M = 512 };

struct directory_entry {
    struct region_record record;
    lludp_uuid server_id;        /* null if no server has the lease; see grid/servers.h */
    int64_t epoch;               /* rises each time that the region is started */
    bool is_running;             /* false also while its server is loading or stopping it */
    uint16_t udp_port;           /* while it runs */
    bool is_wanted;              /* a command waits for its server to stop it */
    lludp_uuid failed_server_id; /* the last server that could not start it, if any */
};

/* These fail with ERROR_NOT_FOUND if there is no such region. */
bool directory_find(struct db *db, lludp_uuid id, struct directory_entry *entry,
                    struct error *error);
/* In any letter case. */
bool directory_find_named(struct db *db, const char *name, struct directory_entry *entry,
                          struct error *error);
/* The one that holds this point of the grid. */
bool directory_find_at(struct db *db, uint32_t x_m, uint32_t y_m, struct directory_entry *entry,
                       struct error *error);
/* The oldest one that is running: where people arrive when they have nowhere else to go. */
bool directory_find_fallback(struct db *db, struct directory_entry *entry, struct error *error);

/* Oldest first. A list starts as all zeros, and the caller frees `at`, also after a failure. */
struct directory_entries {
    struct directory_entry *at;
    size_t count;
};

bool directory_list(struct db *db, struct directory_entries *entries, struct error *error);
/* Those whose lease that server has, and those whose lease none has. */
bool directory_list_leased(struct db *db, lludp_uuid server_id, struct directory_entries *entries,
                           struct error *error);
bool directory_list_free(struct db *db, struct directory_entries *entries, struct error *error);
/* Without the region itself. */
bool directory_list_near(struct db *db, const struct region_record *record,
                         struct directory_entries *entries, struct error *error);

/* Within the transaction that adds, removes, starts or stops a region: tells its neighbours. */
bool directory_announce(struct db *db, const struct region_record *record, struct error *error);

/* Says that the held region takes people on this port, or with 0 that it no longer does. */
bool directory_publish(struct db *db, const struct region_hold *hold, uint16_t udp_port,
                       struct error *error);
