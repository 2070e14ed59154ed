/* What a region's owner can set for the whole region. */
#pragma once

#include <lludp/types.h>

#include "base/error.h"

/* The protocol's region flags. Those that are the estate's (grid/estate.h) are copies, which a
 * running region keeps current. */
enum {
    SETTING_ALLOW_DAMAGE = 1 << 0,
    SETTING_ALLOW_LANDMARKS = 1 << 1,
    SETTING_ALLOW_SET_HOME = 1 << 2,
    SETTING_FIXED_SUN = 1 << 4,
    SETTING_ALLOW_PARCEL_ACCESS = 1 << 5, /* without it, parcels cannot be closed to the public */
    SETTING_BLOCK_TERRAFORM = 1 << 6,
    SETTING_BLOCK_LAND_RESALE = 1 << 7,
    SETTING_SANDBOX = 1 << 8,
    SETTING_ALLOW_ENVIRONMENT_OVERRIDE = 1 << 9,
    SETTING_SKIP_COLLISIONS = 1 << 12,
    SETTING_SKIP_SCRIPTS = 1 << 13,
    SETTING_SKIP_PHYSICS = 1 << 14,
    SETTING_EXTERNALLY_VISIBLE = 1 << 15,
    SETTING_BLOCK_DWELL = 1 << 18,
    SETTING_BLOCK_FLY = 1 << 19,
    SETTING_ALLOW_DIRECT_TELEPORT = 1 << 20,
    SETTING_RESTRICT_PUSHING = 1 << 22,
    SETTING_ALLOW_PARCEL_CHANGES = 1 << 26,
    SETTING_BLOCK_FLY_OVER = 1 << 27, /* a closed parcel is closed at every height */
    SETTING_BLOCK_PARCEL_SEARCH = 1 << 29,
};

enum maturity { MATURITY_GENERAL, MATURITY_MODERATE, MATURITY_ADULT };

/* In the order of RegionHandshake. */
enum corner { CORNER_SW, CORNER_NW, CORNER_SE, CORNER_NE, CORNER_COUNT };

enum { GROUND_LAYER_COUNT = 4, SETTINGS_MAX_AGENT_LIMIT = 65535, TELEHUB_MAX_SPAWNS = 16 };

/* See telehub.h. */
struct telehub {
    lludp_uuid object_id; /* null for none */
    uint32_t spawn_count;
    lludp_vec3 spawns[TELEHUB_MAX_SPAWNS]; /* in the object's frame */
};

struct settings {
    uint32_t flags;   /* SETTING_... */
    uint8_t maturity; /* an enum maturity */
    uint32_t agent_limit;
    float object_bonus;
    float water_height_m;
    float terrain_raise_limit_m, terrain_lower_limit_m;
    lludp_uuid ground_textures[GROUND_LAYER_COUNT];  /* from low to high */
    lludp_uuid ground_materials[GROUND_LAYER_COUNT]; /* for viewers with PBR; null for none */
    float low_elevation_m[CORNER_COUNT], high_elevation_m[CORNER_COUNT];
    struct telehub telehub;
    lludp_uuid kept_id; /* as a prim's */
};

struct settings settings_defaults(void);

/* Refuses numbers that are not finite or out of range. */
bool settings_check(const struct settings *settings, struct error *error);

/* The maturity as the protocol's SimAccess. */
uint8_t settings_sim_access(const struct settings *settings);
