/* A region's settings. */
#include "world/settings.h"

#include "world/checks.h"
#include "world/terrain.h"

enum { MAX_OBJECT_BONUS = 1000, MAX_SETTING_M = TERRAIN_MAX_HEIGHT_M };

/* Dirt, grass, mountain and rock: the ids that viewers fall back on. */
static const char *const GROUND_TEXTURES[GROUND_LAYER_COUNT] = {
    "0bc58228-74a0-7e83-89bc-5c23464bcec5", "63338ede-0037-c4fd-855b-015d77112fc8",
    "303cd381-8560-7579-23f1-f0a880799740", "53a2f406-4895-1d13-d541-d2e3b86bc19c"};

struct settings settings_defaults(void)
{
    struct settings settings = {
        .flags = SETTING_ALLOW_LANDMARKS | SETTING_ALLOW_SET_HOME | SETTING_EXTERNALLY_VISIBLE |
                 SETTING_ALLOW_DIRECT_TELEPORT | SETTING_ALLOW_PARCEL_CHANGES |
                 SETTING_ALLOW_ENVIRONMENT_OVERRIDE | SETTING_ALLOW_PARCEL_ACCESS,
        .maturity = MATURITY_GENERAL,
        .agent_limit = 100,
        .object_bonus = 1,
        .water_height_m = 20,
        .terrain_raise_limit_m = 100,
        .terrain_lower_limit_m = -100,
        .low_elevation_m = {10, 10, 10, 10},
        .high_elevation_m = {60, 60, 60, 60},
    };
    for (size_t i = 0; i < GROUND_LAYER_COUNT; i++)
        lludp_uuid_parse(GROUND_TEXTURES[i], strlen(GROUND_TEXTURES[i]),
                         &settings.ground_textures[i]);
    return settings;
}

static bool heights_fit(const float *heights_m, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!number_is_within(heights_m[i], -MAX_SETTING_M, MAX_SETTING_M))
            return false;
    }
    return true;
}

static const char *faulty_setting(const struct settings *settings)
{
    if (settings->maturity > MATURITY_ADULT)
        return "the maturity rating";
    if (settings->agent_limit > SETTINGS_MAX_AGENT_LIMIT)
        return "the agent limit";
    if (!number_is_within(settings->object_bonus, 0, MAX_OBJECT_BONUS))
        return "the object bonus";
    if (!heights_fit(&settings->water_height_m, 1))
        return "the water height";
    if (!heights_fit(&settings->terrain_raise_limit_m, 1) ||
        !heights_fit(&settings->terrain_lower_limit_m, 1))
        return "a terrain limit";
    if (!heights_fit(settings->low_elevation_m, CORNER_COUNT) ||
        !heights_fit(settings->high_elevation_m, CORNER_COUNT))
        return "a ground texture's elevation";
    if (settings->telehub.spawn_count > TELEHUB_MAX_SPAWNS)
        return "the number of spawn points";
    return NULL;
}

bool settings_check(const struct settings *settings, struct error *error)
{
    const char *faulty = faulty_setting(settings);
    return !faulty || error_set_kind(error, ERROR_REFUSED, "%s is out of range", faulty);
}

uint8_t settings_sim_access(const struct settings *settings)
{
    static const uint8_t SIM_ACCESS[] = {
        [MATURITY_GENERAL] = 13, [MATURITY_MODERATE] = 21, [MATURITY_ADULT] = 42};
    return SIM_ACCESS[settings->maturity];
}
