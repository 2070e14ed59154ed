/* Parcels, and the map that gives each 4 m cell to one of them.
 *
 * The map is the only record of who has which cell; bitmaps are made from it when needed. */
#pragma once

#include <lludp/types.h>

#include "base/error.h"

enum {
    LAND_CELL_M = 4,
    LAND_MAX_PARCELS = 16384,
    PARCEL_MAX_ACCESS_ENTRIES = 4096,
    PARCEL_MAX_TEXT_BYTES = 254, /* what a message holds */
};

/* The protocol's numbers. Other bits are kept as they come. */
enum {
    PARCEL_ALLOW_FLY = 1 << 0,
    PARCEL_ALLOW_OTHER_SCRIPTS = 1 << 1,
    PARCEL_FOR_SALE = 1 << 2,
    PARCEL_ALLOW_LANDMARK = 1 << 3,
    PARCEL_CREATE_OBJECTS = 1 << 6,
    PARCEL_USE_BAN_LIST = 1 << 10,
    PARCEL_SOUND_LOCAL = 1 << 15,
    PARCEL_ALLOW_GROUP_SCRIPTS = 1 << 25,
    PARCEL_CREATE_GROUP_OBJECTS = 1 << 26,
    PARCEL_ALLOW_ALL_OBJECT_ENTRY = 1 << 27,
    PARCEL_ALLOW_GROUP_OBJECT_ENTRY = 1 << 28,
};

enum { PARCEL_LANDING_BLOCKED = 0, PARCEL_LANDING_AT_POINT = 1, PARCEL_LANDING_ANYWHERE = 2 };
enum { PARCEL_ACCESS_ALLOWED = 1, PARCEL_ACCESS_BANNED = 2 };

struct parcel_access {
    lludp_uuid agent_id;
    int64_t expires_unix_s; /* 0 for never */
    uint32_t flags;         /* PARCEL_ACCESS_... */
};

/* Its text is owned, and never NULL once the parcel is part of the land. */
struct parcel {
    lludp_uuid id;
    int32_t local_id; /* from 1; set by land_add_parcel, as are the next three */
    uint32_t area_m2;
    lludp_vec3 low, high; /* the box around its cells, with z 0 */

    char *name, *description;
    lludp_uuid owner_id; /* null only while the estate has no owner */
    lludp_uuid group_id;
    bool is_group_owned;
    uint32_t flags; /* PARCEL_... */
    int8_t status, category;
    int64_t claimed_unix_s;
    int32_t claim_price, sale_price, pass_price;
    float pass_hours;
    uint32_t auction_id;
    lludp_uuid buyer_id; /* the only one who may buy it, if any */
    lludp_uuid snapshot_id;
    int32_t auto_return_minutes;

    uint8_t landing_type; /* PARCEL_LANDING_... */
    lludp_vec3 landing_position, landing_look_at;
    bool see_avatars, any_avatar_sounds, group_avatar_sounds;

    char *music_url, *media_url, *media_type, *media_description;
    lludp_uuid media_texture_id;
    int32_t media_width, media_height;
    bool media_auto_scale, media_loop, obscure_media;

    struct parcel_access *access;
    uint32_t access_count;
    lludp_uuid kept_id;          /* as a prim's */
    int32_t environment_version; /* counts changes since the region started; not stored */
};

struct land {
    uint32_t cells_per_side;
    uint16_t *cells;         /* each cell's parcel, by local id; rows from the south */
    struct parcel **parcels; /* by local id - 1 */
    uint32_t parcel_count;
};

/* With a new id and no owner; anyone may enter, fly and build. NULL without memory. */
struct parcel *parcel_create(struct error *error);
/* Takes NULL. */
void parcel_destroy(struct parcel *parcel);
/* Appends an entry that is all zeros, or gives NULL. Earlier entries may move. */
struct parcel_access *parcel_add_access(struct parcel *parcel, struct error *error);

/* With no parcels. */
bool land_init(struct land *land, uint32_t size_m, struct error *error);
void land_free(struct land *land);

/* Takes the parcel and gives it the cells of `bitmap` that no other has. A square bitmap of another
 * size is laid on the south-west corner. If no cell is left or a value is out of range, that is
 * ERROR_REFUSED and the parcel stays the caller's. */
bool land_add_parcel(struct land *land, struct parcel *parcel, lludp_bytes bitmap,
                     struct error *error);

/* Gives any cells that are in no parcel to a new one. */
bool land_cover(struct land *land, const char *name, lludp_uuid owner_id, struct error *error);

/* Outside the region, the parcel at the nearest edge. Never NULL once the land is covered. */
struct parcel *land_parcel_at(const struct land *land, float x, float y);
/* NULL if there is none. */
struct parcel *land_find_parcel(const struct land *land, int32_t local_id);

/* A bitmap has one bit for each cell, the lowest bit first. */
size_t land_bitmap_size(const struct land *land);
void land_parcel_bitmap(const struct land *land, const struct parcel *parcel, uint8_t *bitmap);
