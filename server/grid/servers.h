/* The servers of a world, and how one is known to be dead.
 *
 * A data folder has one server, which holds a lock. On PostgreSQL each server has a heartbeat, and
 * only the database's clock is read. Silence proves nothing while the database is away, so a server
 * is judged only by one whose own heartbeat has been steady for a whole lease. */
#pragma once

#include "base/process.h"
#include "grid/locks.h"

enum {
    SERVERS_DEFAULT_LEASE_MS = 20 * 1000,
    SERVERS_BEATS_PER_LEASE = 10,
    SERVERS_HOST_SIZE = 254,
    SERVERS_WISHES_SIZE = 1024,
};

struct server_record {
    lludp_uuid id;
    lludp_address address;               /* of its HTTP port; ip 0 is every interface */
    char public_host[SERVERS_HOST_SIZE]; /* empty for none */
    char wishes[SERVERS_WISHES_SIZE]; /* the regions that it asks for; see servers_wishes_for() */
    int64_t lease_ms;

    /* servers_join() sets the rest. */
    char holder[PROCESS_TEXT_SIZE];  /* for people to find its process by */
    char machine[PROCESS_TEXT_SIZE]; /* see process_machine() */
    int64_t process;
    int64_t silent_ms; /* since its last heartbeat */
    int64_t steady_ms; /* how long its heartbeat had then gone without a gap */
};

/* Enters this process. In a data folder, the caller has LOCK_OF_SERVER, and earlier servers go. */
bool servers_join(struct db *db, struct server_record *record, struct error *error);

/* For PostgreSQL. If the others have given the server up, it joins again, with no region. */
bool servers_beat(struct db *db, const struct server_record *record, struct error *error);

/* Ends its leases too. */
bool servers_leave(struct db *db, lludp_uuid id, struct error *error);

/* Within a transaction, where none of them can be running: as if each had left. */
bool servers_forget_all(struct db *db, struct error *error);

/* A list starts as all zeros, and the caller frees `at`, also after a failure. */
struct server_records {
    struct server_record *at;
    size_t count;
};

bool servers_list(struct db *db, struct server_records *servers, struct error *error);
/* NULL if it is not listed. */
const struct server_record *servers_find(const struct server_records *servers, lludp_uuid id);

/* `wishes` has names with commas between, in any letter case, and with a shell's wildcards. */
bool servers_wishes_for(const char *wishes, const char *region_name);

/* Whether it ran on this machine, and its process is gone. */
bool servers_has_exited(const struct server_record *server);
/* Whether it has exited or, as far as the live server `judge` can tell, let its lease run out. */
bool servers_is_dead(const struct server_record *server, const struct server_record *judge);

/* Removes a dead server and frees its regions, unless its heartbeat has resumed. It can write to
 * them no more, and their visitors are marked as gone. */
bool servers_bury(struct db *db, const struct server_record *server, bool *is_buried,
                  struct error *error);
