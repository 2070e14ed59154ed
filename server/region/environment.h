/* The environment of a region or a parcel: its day cycle and how that is played.
 *
 * Only viewers use it, so it stays in the database and costs a running region no memory. These
 * functions block. A place is a parcel's id, or the null id for the region. */
#pragma once

#include "grid/regions.h"
#include "world/day_cycle.h"

enum {
    ENVIRONMENT_MIN_DAY_S = 4 * 3600, /* and the default */
    ENVIRONMENT_MAX_DAY_S = 7 * 24 * 3600,
    ENVIRONMENT_MAX_OFFSET_S = 24 * 3600,
    ENVIRONMENT_MAX_ALTITUDE_M = 20000,
    ENVIRONMENT_ALTITUDE_COUNT = DAY_TRACK_COUNT - 2,
    ENVIRONMENT_MAX_BYTES = 2 << 20, /* of a request or an asset; twice the fullest day cycle */
};

struct environment {
    lludp_llsd *day; /* owned */
    int32_t day_length_s, day_offset_s;
    float altitudes_m[ENVIRONMENT_ALTITUDE_COUNT]; /* where the upper skies begin */
    uint32_t flags; /* the viewer's own, such as that the cycle may not be copied */
    bool is_own;    /* rather than the region's, or the default */
};

void environment_free(struct environment *environment);

/* Each of these leaves `environment` to be freed, whether it succeeds or not. */

bool environment_default(struct environment *environment, struct error *error);

/* The place's own; failing that the region's; failing that the default. */
bool environment_load(struct db *db, lludp_uuid region_id, lludp_uuid place,
                      struct environment *environment, struct error *error);

/* Applies a map such as viewers send and archives hold. Any of `day_length`, `day_offset`,
 * `track_altitudes`, and `day_cycle` or `day_asset` may be left out. `track` is as for
 * day_cycle_compose. Whatever is out of range is ERROR_REFUSED. */
bool environment_change(struct db *db, struct environment *environment, const lludp_llsd *change,
                        int track, struct error *error);

/* Adds the members that environment_change() takes. With `gives_day` the map takes over the day. */
void environment_describe(struct environment *environment, bool gives_day, lludp_llsd *map);

/* Parses LLSD in whichever of its forms. NULL, with ERROR_REFUSED, if it is none. */
lludp_llsd *environment_parse(lludp_bytes text, struct error *error);

/* These belong in a transaction, and check the hold. */
bool environment_save(struct db *db, const struct region_hold *hold, lludp_uuid place,
                      const struct environment *environment, struct error *error);
bool environment_remove(struct db *db, const struct region_hold *hold, lludp_uuid place,
                        struct error *error);
/* Gives a place that has no environment that of another, if it has its own. */
bool environment_copy(struct db *db, const struct region_hold *hold, lludp_uuid from, lludp_uuid to,
                      bool *is_copied, struct error *error);
bool environment_remove_all(struct db *db, const struct region_hold *hold, struct error *error);
