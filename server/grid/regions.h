/* The list of regions, and the hold that lets only one process at a time write to each. */
#pragma once

#include "grid/locks.h"

enum {
    REGIONS_NAME_SIZE = 64,
    REGIONS_CELL_M = 256, /* one step of the grid */
    REGIONS_MAX_SIZE_M = 2048,
    REGIONS_MAX_GRID_POSITION = 65535,
};

/* Of a fresh world's one region. */
#define REGIONS_FIRST_NAME "Welcome"

/* Cells of the grid; the far ends are included. */
struct cell_range {
    uint32_t west, south, east, north;
};

struct region_record {
    lludp_uuid id;
    char name[REGIONS_NAME_SIZE];
    uint32_t estate_id;
    uint32_t grid_x, grid_y; /* of the south-west corner, in cells */
    uint32_t size_m;         /* regions are square */
    uint32_t ordinal;        /* counts up from 0, in the order of creation */
};

static inline uint64_t region_record_handle(const struct region_record *record)
{
    return lludp_region_handle(record->grid_x * REGIONS_CELL_M, record->grid_y * REGIONS_CELL_M);
}

/* Fills in `ordinal`, and `id` if it is null. Refuses a name or a place that is taken. */
bool regions_create(struct db *db, struct region_record *record, struct error *error);

/* Within the transaction that replaces the region's terrain. Refuses to overlap another region. */
bool regions_resize(struct db *db, lludp_uuid id, uint32_t size_m, struct error *error);

/* Within a transaction. A server that is running the region keeps the old name until it stops. */
bool regions_rename(struct db *db, lludp_uuid id, const char *name, struct error *error);

/* Oldest first. The caller frees `*records`. */
bool regions_list(struct db *db, struct region_record **records, size_t *count,
                  struct error *error);

/* The oldest region: where people arrive when they name no other. */
bool regions_find_default(struct db *db, struct region_record *record, struct error *error);

/* In any letter case. */
bool regions_find_by_name(struct db *db, const char *name, struct region_record *record,
                          struct error *error);

/* A plain value that jobs may copy; it is released once. */
struct region_hold {
    lludp_uuid region_id;
    int64_t epoch;
    struct lock lock; /* a command's; a server has a lease instead (grid/leases.h) */
    /* A running region's, or NULL. Once it is set, the region's memory may differ from its rows. */
    _Atomic bool *is_in_doubt;
};

/* Takes the region for a command, on the thread that opened the grid. If a server or a command has
 * it, fails with ERROR_BUSY and a message that names that one, as `holder` names this one: "skerry
 * import". The hold ends with the process, however that ends. */
bool regions_hold(struct grid *grid, const struct region_record *record, const char *holder,
                  struct region_hold *hold, struct error *error);

/* The same, but a server that runs the region stops it first, and starts it again once it is
 * released. That takes seconds and waits for the server's jobs, so it must not be called from one.
 */
bool regions_hold_stopping(struct grid *grid, struct db *db, const struct region_record *record,
                           const char *holder, struct region_hold *hold, struct error *error);

/* Takes a zeroed hold, which is also what a failed regions_hold leaves. */
void regions_release(struct region_hold *hold);

/* The first step of every transaction that writes a region's rows. Fails with ERROR_REFUSED if the
 * region has been taken by someone else since, or if the hold is in doubt. It comes into doubt if
 * the outcome of this transaction cannot be learned; db/doubt.h has the way to avoid that. */
bool regions_check_hold(struct db *db, const struct region_hold *hold, struct error *error);

/* The two halves of that check. Neither can bring the hold into doubt. */
bool regions_check_epoch(struct db *db, const struct region_hold *hold, struct error *error);
bool regions_check_certainty(const struct region_hold *hold, struct error *error);
