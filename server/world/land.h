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
    PARCEL_MAX_PASS_HOURS = 24 * 365,
    PARCEL_MAX_TEXT_BYTES = 254, /* what a message holds */
};

/* The protocol's numbers. Other bits are kept as they come. */
enum {
    PARCEL_ALLOW_FLY = 1 << 0,
    PARCEL_ALLOW_OTHER_SCRIPTS = 1 << 1,
    PARCEL_FOR_SALE = 1 << 2,
    PARCEL_ALLOW_LANDMARK = 1 << 3,
    PARCEL_ALLOW_TERRAFORM = 1 << 4,
    PARCEL_ALLOW_DAMAGE = 1 << 5,
    PARCEL_CREATE_OBJECTS = 1 << 6,
    PARCEL_FOR_SALE_OBJECTS = 1 << 7,
    PARCEL_USE_ACCESS_GROUP = 1 << 8,
    PARCEL_USE_ACCESS_LIST = 1 << 9,
    PARCEL_USE_BAN_LIST = 1 << 10,
    PARCEL_USE_PASS_LIST = 1 << 11,
    PARCEL_SHOW_DIRECTORY = 1 << 12,
    PARCEL_ALLOW_DEED_TO_GROUP = 1 << 13,
    PARCEL_CONTRIBUTE_WITH_DEED = 1 << 14,
    PARCEL_SOUND_LOCAL = 1 << 15,
    PARCEL_SELL_OBJECTS = 1 << 16,
    PARCEL_ALLOW_PUBLISH = 1 << 17,
    PARCEL_MATURE_PUBLISH = 1 << 18,
    PARCEL_URL_WEB_PAGE = 1 << 19,
    PARCEL_URL_RAW_HTML = 1 << 20,
    PARCEL_RESTRICT_PUSHING = 1 << 21,
    PARCEL_DENY_ANONYMOUS = 1 << 22,
    PARCEL_ALLOW_GROUP_SCRIPTS = 1 << 25,
    PARCEL_CREATE_GROUP_OBJECTS = 1 << 26,
    PARCEL_ALLOW_ALL_OBJECT_ENTRY = 1 << 27,
    PARCEL_ALLOW_GROUP_OBJECT_ENTRY = 1 << 28,
    PARCEL_ALLOW_VOICE = 1 << 29,
    PARCEL_USE_ESTATE_VOICE = 1 << 30,
};

enum { PARCEL_STATUS_LEASED = 0 }; /* viewers let an owner change nothing in any other */
enum { PARCEL_LANDING_BLOCKED = 0, PARCEL_LANDING_AT_POINT = 1, PARCEL_LANDING_ANYWHERE = 2 };
enum { PARCEL_ACCESS_ALLOWED = 1, PARCEL_ACCESS_BANNED = 2 };

struct parcel_access {
    lludp_uuid agent_id;
    int64_t expires_unix_s; /* 0 for never */
    uint32_t flags;         /* PARCEL_ACCESS_... */
};

/* Whose an object is, to the parcel under it. */
enum parcel_share { SHARE_OWNER, SHARE_GROUP, SHARE_OTHER, SHARE_COUNT };

/* Its text is owned, and never NULL once the parcel is part of the land. */
struct parcel {
    lludp_uuid id;
    int32_t local_id; /* from 1 to LAND_MAX_PARCELS; land_add_parcel chooses one for 0 */
    /* land_add_parcel sets these four. */
    uint16_t mark; /* what its cells hold: its place in `parcels`, from 1 */
    uint32_t area_m2;
    lludp_vec3 low, high; /* the box around its cells, with z 0 */

    char *name, *description;
    lludp_uuid owner_id; /* null only while the estate has no owner */
    lludp_uuid group_id;
    uint32_t flags; /* PARCEL_... */
    bool is_group_owned;
    int8_t status, category;
    int64_t claimed_unix_s;
    int32_t claim_price, sale_price, pass_price;
    float pass_hours;
    uint32_t auction_id;
    lludp_uuid buyer_id; /* the only one who may buy it, if any */
    lludp_uuid snapshot_id;
    int32_t auto_return_minutes;

    lludp_vec3 landing_position, landing_look_at;
    uint8_t landing_type; /* PARCEL_LANDING_... */
    bool see_avatars, any_avatar_sounds, group_avatar_sounds;

    char *music_url, *media_url, *media_type, *media_description;
    lludp_uuid media_texture_id;
    int32_t media_width, media_height;
    bool media_auto_scale, media_loop, obscure_media;

    uint32_t access_count;
    struct parcel_access *access;
    lludp_uuid kept_id; /* as a prim's */
    double dwell;       /* as of `dwell_unix_s`; see land_use.h */
    int64_t dwell_unix_s;

    /* The rest is not stored. */
    bool has_unsaved_dwell;
    int32_t environment_version;     /* counts changes since the region started */
    uint32_t prims[SHARE_COUNT];     /* see land_use.h */
    lludp_uuid list_transactions[2]; /* the last to change each access list */
};

struct land {
    uint32_t cells_per_side;
    uint16_t *cells;         /* each cell's parcel, by its mark; rows from the south */
    struct parcel **parcels; /* in no order */
    uint32_t parcel_count;
    int32_t last_local_id; /* they are given in turn, so a viewer's stale one names no parcel */
    int64_t next_return_unix_s; /* no object is due for return before; 0 if none ever is */
};

/* With a new id and no owner; anyone may enter, fly and build. NULL without memory. */
struct parcel *parcel_create(struct error *error);
/* With the same ids, text of its own, and no access lists. NULL without memory. */
struct parcel *parcel_copy(const struct parcel *parcel, struct error *error);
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

/* For redrawing borders. Takes a parcel that has no cells yet, and gives it a mark and a local id.
 */
bool land_list_parcel(struct land *land, struct parcel *parcel, struct error *error);
/* Sets its area and box from the cells that bear its mark. */
void land_measure_parcel(struct land *land, struct parcel *parcel);

/* Gives any cells that are in no parcel to a new one. */
bool land_cover(struct land *land, const char *name, lludp_uuid owner_id, struct error *error);

/* Outside the region, the parcel at the nearest edge. Never NULL once the land is covered. */
struct parcel *land_parcel_at(const struct land *land, float x, float y);
/* `cell` counts along the rows. */
static inline struct parcel *land_parcel_of_cell(const struct land *land, size_t cell)
{
    return land->cells[cell] ? land->parcels[land->cells[cell] - 1] : NULL;
}
/* NULL if there is none. */
struct parcel *land_find_parcel(const struct land *land, int32_t local_id);

/* Whether it has a landing point, whether or not arrivals are sent there. */
static inline bool parcel_has_landing_point(const struct parcel *parcel)
{
    return parcel->landing_position.x != 0 || parcel->landing_position.y != 0;
}

/* A bitmap has one bit for each cell, the lowest bit first. */
size_t land_bitmap_size(const struct land *land);
void land_parcel_bitmap(const struct land *land, const struct parcel *parcel, uint8_t *bitmap);
