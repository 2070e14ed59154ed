/* A settings file. */
#include "archive/region_xml.h"

#define SETTING(member) MEMBER_OF(struct settings, member)
#define FLAG(bit) SETTING(flags), .argument = (bit)

static const struct binding GENERAL_BINDINGS[] = {
    {"AllowDamage", bind_flag, FLAG(SETTING_ALLOW_DAMAGE)},
    {"AllowLandResell", bind_inverted_flag, FLAG(SETTING_BLOCK_LAND_RESALE)},
    {"AllowLandJoinDivide", bind_flag, FLAG(SETTING_ALLOW_PARCEL_CHANGES)},
    {"BlockFly", bind_flag, FLAG(SETTING_BLOCK_FLY)},
    {"BlockLandShowInSearch", bind_flag, FLAG(SETTING_BLOCK_PARCEL_SEARCH)},
    {"BlockTerraform", bind_flag, FLAG(SETTING_BLOCK_TERRAFORM)},
    {"DisableCollisions", bind_flag, FLAG(SETTING_SKIP_COLLISIONS)},
    {"DisablePhysics", bind_flag, FLAG(SETTING_SKIP_PHYSICS)},
    {"DisableScripts", bind_flag, FLAG(SETTING_SKIP_SCRIPTS)},
    {"RestrictPushing", bind_flag, FLAG(SETTING_RESTRICT_PUSHING)},
    {"MaturityRating", bind_integer, SETTING(maturity)},
    {"AgentLimit", bind_integer, SETTING(agent_limit)},
    {"ObjectBonus", bind_float, SETTING(object_bonus)},
    {0},
};

static const struct binding GROUND_BINDINGS[] = {
    {"Texture1", bind_id, SETTING(ground_textures[0])},
    {"Texture2", bind_id, SETTING(ground_textures[1])},
    {"Texture3", bind_id, SETTING(ground_textures[2])},
    {"Texture4", bind_id, SETTING(ground_textures[3])},
    {"PBR1", bind_id, SETTING(ground_materials[0])},
    {"PBR2", bind_id, SETTING(ground_materials[1])},
    {"PBR3", bind_id, SETTING(ground_materials[2])},
    {"PBR4", bind_id, SETTING(ground_materials[3])},
    {"ElevationLowSW", bind_float, SETTING(low_elevation_m[CORNER_SW])},
    {"ElevationLowNW", bind_float, SETTING(low_elevation_m[CORNER_NW])},
    {"ElevationLowSE", bind_float, SETTING(low_elevation_m[CORNER_SE])},
    {"ElevationLowNE", bind_float, SETTING(low_elevation_m[CORNER_NE])},
    {"ElevationHighSW", bind_float, SETTING(high_elevation_m[CORNER_SW])},
    {"ElevationHighNW", bind_float, SETTING(high_elevation_m[CORNER_NW])},
    {"ElevationHighSE", bind_float, SETTING(high_elevation_m[CORNER_SE])},
    {"ElevationHighNE", bind_float, SETTING(high_elevation_m[CORNER_NE])},
    {0},
};

static const struct binding TERRAIN_BINDINGS[] = {
    {"WaterHeight", bind_float, SETTING(water_height_m)},
    {"TerrainRaiseLimit", bind_float, SETTING(terrain_raise_limit_m)},
    {"TerrainLowerLimit", bind_float, SETTING(terrain_lower_limit_m)},
    {"FixedSun", bind_flag, FLAG(SETTING_FIXED_SUN)},
    {0},
};

static const struct binding ESTATE_BINDINGS[] = {
    {"AllowDirectTeleport", bind_flag, FLAG(SETTING_ALLOW_DIRECT_TELEPORT)},
    {"AllowEnvironmentOverride", bind_flag, FLAG(SETTING_ALLOW_ENVIRONMENT_OVERRIDE)},
    {0},
};

static const struct binding SETTINGS_BINDINGS[] = {
    {"General", bind_group, .children = GENERAL_BINDINGS},
    {"GroundTextures", bind_group, .children = GROUND_BINDINGS},
    {"Terrain", bind_group, .children = TERRAIN_BINDINGS},
    {"Estate", bind_group, .children = ESTATE_BINDINGS},
    {0},
};

bool settings_xml_read(struct reading *reading, const struct xml_node *root,
                       struct settings *settings, struct error *error)
{
    return bindings_read(reading, root, SETTINGS_BINDINGS, settings, &settings->kept_id, error);
}
