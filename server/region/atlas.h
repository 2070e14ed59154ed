/* What the map says of every region, running here or not, from the database. These functions block.
 * Each list starts as all zeros, and the caller frees its array, also after a failure. */
#pragma once

#include "grid/regions.h"
#include "world/settings.h"

/* Lists end at these lengths. */
enum { ATLAS_MAX_REGIONS = 1024, ATLAS_MAX_NAMED = 100, ATLAS_MAX_MARKERS = 500 };

enum { ATLAS_NAME_SIZE = 128, ATLAS_EVENTS_AHEAD_S = 24 * 60 * 60 };

struct atlas_entry {
    lludp_uuid id;
    char name[REGIONS_NAME_SIZE];
    uint32_t grid_x, grid_y, size_m;
    uint64_t flags; /* SETTING_... */
    uint8_t sim_access;
    float water_height_m;
    size_t agent_count;
    bool is_down; /* no server runs it */
};

struct atlas_entries {
    struct atlas_entry *at;
    size_t count;
};

/* The regions that reach into the range. */
bool atlas_list_within(struct db *db, struct cell_range range, struct atlas_entries *entries,
                       struct error *error);
/* Those whose names hold `text` in any letter case: an equal one first, then those that begin so.
 */
bool atlas_list_named(struct db *db, const char *text, struct atlas_entries *entries,
                      struct error *error);
bool atlas_list_by_id(struct db *db, lludp_uuid id, struct atlas_entries *entries,
                      struct error *error);

/* The least range that holds every region. */
bool atlas_find_extent(struct db *db, struct cell_range *range, struct error *error);

/* The protocol's numbers. */
enum marker_kind {
    MARKER_TELEHUB = 1,
    MARKER_GENERAL_EVENT = 2,
    MARKER_MODERATE_EVENT = 3,
    MARKER_PEOPLE = 6, /* only their region knows where they are */
    MARKER_LAND_FOR_SALE = 7,
    MARKER_CLASSIFIED = 8,
    MARKER_ADULT_EVENT = 9,
    MARKER_ADULT_LAND_FOR_SALE = 10,
};

struct marker {
    lludp_uuid id;
    char name[ATLAS_NAME_SIZE];
    uint32_t x_m, y_m;  /* on the grid */
    int32_t details[2]; /* of land, the area and price; of an event, the time and height */
};

struct markers {
    struct marker *at;
    size_t count;
};

struct marker_query {
    uint32_t kind; /* there are none of an unknown one */
    lludp_uuid asker_id;
    uint8_t max_maturity;
    uint32_t near_x, near_y; /* the cell whose surroundings come first */
};

bool atlas_list_markers(struct db *db, const struct marker_query *query, struct markers *markers,
                        struct error *error);
