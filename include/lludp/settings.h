/* What viewers are told about a region in its handshake. */
#ifndef LLUDP_SETTINGS_H
#define LLUDP_SETTINGS_H

#include <lludp/types.h>

LLUDP_BEGIN_API

enum { LLUDP_ACCESS_GENERAL = 13, LLUDP_ACCESS_MODERATE = 21, LLUDP_ACCESS_ADULT = 42 };

/* Corners, in the order of the arrays below. */
enum { LLUDP_SOUTH_WEST, LLUDP_NORTH_WEST, LLUDP_SOUTH_EAST, LLUDP_NORTH_EAST };

/* In both structs, false is the open and ordinary choice. */
typedef struct lludp_estate_settings {
    lludp_uuid owner_id;
    float billable_factor;
    bool private_access;
    bool block_landmarks;
    bool block_set_home;
    bool reset_home_on_teleport;
    bool block_direct_teleport;
    bool block_parcel_access_override;
    bool block_environment_override;
    bool block_dwell;
    bool block_voice;
    bool skip_scripts;
    bool deny_anonymous;
    bool deny_age_unverified;
    bool deny_bots;
    /* May grow. */
} lludp_estate_settings;

typedef struct lludp_region_settings {
    lludp_uuid cache_id; /* change it whenever local ids or CRCs lose their meaning */
    uint8_t access;
    float water_height_m;
    lludp_uuid ground_textures[4];  /* low to high */
    lludp_uuid ground_materials[4]; /* used instead, where not null, by viewers with PBR terrain */
    float elevation_low_m[4];
    float elevation_high_m[4];
    bool allow_damage;
    bool fixed_sun;
    bool sandbox;
    bool block_terraform;
    bool block_land_resale;
    bool block_parcel_changes;
    bool block_parcel_search;
    bool block_fly;
    bool block_fly_over;
    bool restrict_pushing;
    bool skip_collisions;
    bool skip_scripts;
    bool skip_physics;
    /* May grow. */
} lludp_region_settings;

/* The RegionFlags of the handshake, SimStats and RegionInfo. */
uint64_t lludp_region_flags_sized(const lludp_region_settings *region, size_t region_size,
                                  const lludp_estate_settings *estate, size_t estate_size);
static inline uint64_t lludp_region_flags(const lludp_region_settings *region,
                                          const lludp_estate_settings *estate)
{
    return lludp_region_flags_sized(region, sizeof *region, estate, sizeof *estate);
}

LLUDP_END_API

#endif
