/* The objects on a parcel: listing, selecting and returning them, at once or when their time is up.
 * For the region's thread. Refusals and the audit log are as in parcels.h. */
#pragma once

#include <uv.h>

#include "world/world.h"

enum {
    AUTO_RETURN_MAX_MINUTES = 999999, /* as much as a viewer lets one type */
    AUTO_RETURN_RETRY_S = 60,         /* for one that is selected, sat on or not committed */
    PARCEL_OBJECTS_MAX_OWNERS = 1000, /* in one list: those with the most prims */
    PARCEL_OBJECTS_MAX_SELECTED = 10000,
};

struct agent;
struct region;

struct auto_return {
    uv_timer_t timer;
    int64_t due_unix_s; /* of the timer, or 0 */
};

/* The objects in any of the shares, and those of any of the owners. */
struct object_choice {
    bool shares[SHARE_COUNT];
    const lludp_uuid *owner_ids; /* sorted by ids_compare() */
    size_t owner_count;
};

struct object_owner {
    lludp_uuid id;
    bool is_group;
    uint32_t prim_count;
    int64_t latest_unix_s; /* of its objects' times of rezzing */
};

/* The caller frees `*owners`. */
bool parcel_objects_list_owners(const struct region *region, const struct agent *agent,
                                const struct parcel *parcel, struct object_owner **owners,
                                size_t *count, struct error *error);

/* Gives the local ids of up to PARCEL_OBJECTS_MAX_SELECTED roots. */
bool parcel_objects_select(const struct region *region, const struct agent *agent,
                           const struct parcel *parcel, const struct object_choice *choice,
                           uint32_t *local_ids, size_t *count, struct error *error);

/* Returns all of the choice, or none if the agent may not return one of them. */
bool parcel_objects_return(struct region *region, const struct agent *agent,
                           const struct parcel *parcel, const struct object_choice *choice,
                           struct error *error);
/* The same for the objects of these prims, anywhere in the region. Those that are gone are passed
 * over. */
bool parcel_objects_return_named(struct region *region, const struct agent *agent,
                                 const lludp_uuid *prim_ids, size_t count, struct error *error);

/* 0 for never. */
bool parcel_objects_set_auto_return(struct region *region, const struct agent *agent,
                                    struct parcel *parcel, int32_t minutes, struct error *error);

/* Sets the timer for the next object that is due, or stops it. */
void parcel_objects_schedule(struct region *region);
