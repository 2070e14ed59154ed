/* A settings file. OpenSimulator reads its groups in one order only, and passes over whatever
 * follows an element, so it would miss every other one if they were not on lines of their own. */
#include "archive/region_xml.h"

#include <math.h>
#include <stdio.h>

#include "formats/xml_writer.h"
#include "world/checks.h"

enum { SPAWN_TEXT_SIZE = 128 };

#define SETTING(member) MEMBER_OF(struct settings_file, settings.member)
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

/* "YAW,PITCH,DISTANCE", in the object's frame. Six parts are three with decimal commas. */
static bool read_polar(const char *text, lludp_vec3 *polar)
{
    size_t comma_count = 0;
    for (const char *at = text; *at; at++)
        comma_count += *at == ',';
    if ((comma_count != 2 && comma_count != 5) || strlen(text) > SPAWN_TEXT_SIZE)
        return false;
    char vector[2 * SPAWN_TEXT_SIZE], *out = vector;
    for (size_t seen = 0; *text; text++) {
        const bool is_decimal = *text == ',' && comma_count == 5 && seen++ % 2 == 0;
        *out++ = (char)(is_decimal ? '.' : *text);
    }
    memcpy(out, ">", sizeof ">");
    const struct xml_node node = {.name = "", .text = vector};
    return bind_vector_text(&(struct bound){.node = &node, .member = polar}, &(struct error){0});
}

static bool bind_spawn(const struct bound *bound, struct error *error)
{
    struct telehub *telehub = bound->member;
    lludp_vec3 polar;
    if (telehub->spawn_count == TELEHUB_MAX_SPAWNS || !read_polar(bound->node->text, &polar) ||
        !vector_is_within(polar, -PRIM_MAX_SIZE_M, PRIM_MAX_SIZE_M)) {
        error_set(error,
                  "a telehub's spawn point that was faulty, or past the first %d, was left out",
                  TELEHUB_MAX_SPAWNS);
        reading_note_mended(bound->reading, error);
        return true;
    }
    const float yaw = polar.x, pitch = polar.y, distance_m = polar.z;
    telehub->spawns[telehub->spawn_count++] =
        (lludp_vec3){distance_m * cosf(pitch) * cosf(yaw), distance_m * cosf(pitch) * sinf(yaw),
                     -distance_m * sinf(pitch)};
    return true;
}

static void write_spawns(const struct written *written)
{
    const struct telehub *telehub = written->member;
    for (size_t i = 0; i < telehub->spawn_count; i++) {
        const double x = telehub->spawns[i].x, y = telehub->spawns[i].y, z = telehub->spawns[i].z;
        char text[SPAWN_TEXT_SIZE];
        snprintf(text, sizeof text, "%.7G,%.7G,%.7G", atan2(y, x), atan2(-z, hypot(x, y)),
                 hypot(hypot(x, y), z));
        written_as_text(written, text);
    }
}

static void write_telehub_id(const struct written *written)
{
    if (!lludp_uuid_is_null(*(const lludp_uuid *)written->member))
        write_id(written);
}

static const struct binding TELEHUB_BINDINGS[] = {
    {"TelehubObject", bind_id, SETTING(telehub.object_id), .write = write_telehub_id},
    {"SpawnPoint", bind_spawn, SETTING(telehub), .write = write_spawns},
    {0},
};

/* What OpenSimulator's files have no place for. It stops reading before this group. */
static const struct binding OWN_BINDINGS[] = {
    {"Sandbox", bind_flag, FLAG(SETTING_SANDBOX)},
    {"BlockDwell", bind_flag, FLAG(SETTING_BLOCK_DWELL)},
    {"BlockFlyOver", bind_flag, FLAG(SETTING_BLOCK_FLY_OVER)},
    {"Covenant", bind_id, MEMBER_OF(struct settings_file, covenant.id)},
    {"CovenantChanged", bind_integer, MEMBER_OF(struct settings_file, covenant.changed_unix_s)},
    {0},
};

static const struct binding ENVIRONMENT_BINDINGS[] = {
    {"data", MEMBER_OF(struct settings_file, environment), .write = write_optional_text},
    {0},
};

static const struct binding SETTINGS_BINDINGS[] = {
    {"General", bind_group, .children = GENERAL_BINDINGS},
    {"GroundTextures", bind_group, .children = GROUND_BINDINGS},
    {"Terrain", bind_group, .children = TERRAIN_BINDINGS},
    {"Telehub", bind_group, .children = TELEHUB_BINDINGS},
    {"Environment", bind_group, .children = ENVIRONMENT_BINDINGS},
    {"Estate", bind_group, .children = ESTATE_BINDINGS},
    {"Skerry", bind_group, .children = OWN_BINDINGS},
    {0},
};

bool settings_xml_read(struct reading *reading, const struct xml_node *root,
                       struct settings_file *values, struct error *error)
{
    return bindings_read(reading, root, SETTINGS_BINDINGS, values, &values->settings.kept_id,
                         error);
}

bool settings_xml_write(struct buffer *file, const struct settings_file *values,
                        const struct kept_source *kept, struct error *error)
{
    struct writing writing = {.out = file, .kept = kept, .error = error, .is_about_land = true};
    buffer_clear(file);
    xml_open(file, SETTINGS_XML_ROOT);
    bindings_write(&writing, SETTINGS_BINDINGS, values, values->settings.kept_id);
    xml_close(file, SETTINGS_XML_ROOT);

    struct xml_tree tree = {0};
    const bool is_written =
        writing_finish(&writing) && xml_tree_parse(&tree, file, SETTINGS_XML_ROOT, error);
    if (is_written) {
        buffer_clear(file);
        buffer_append_text(file, XML_DECLARATION);
        xml_write_lines(file, tree.root);
    }
    xml_tree_free(&tree);
    return is_written && (!file->failed || error_no_memory(error));
}
