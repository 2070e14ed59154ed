/* The region as a whole: its settings and its prices. */
#include "region/runner.h"
#include "viewer/subjects.h"

static lludp_region_settings settings_of(const struct region *region)
{
    const struct settings *settings = &region->world->settings;
    uint32_t flags = settings->flags;
    lludp_region_settings told = {
        .cache_id = region->world->cache_id,
        .access = settings_sim_access(settings),
        .water_height_m = settings->water_height_m,
        .allow_damage = flags & SETTING_ALLOW_DAMAGE,
        .fixed_sun = flags & SETTING_FIXED_SUN,
        .sandbox = flags & SETTING_SANDBOX,
        .block_fly_over = flags & SETTING_BLOCK_FLY_OVER,
        .block_terraform = flags & SETTING_BLOCK_TERRAFORM,
        .block_land_resale = flags & SETTING_BLOCK_LAND_RESALE,
        .block_parcel_changes = !(flags & SETTING_ALLOW_PARCEL_CHANGES),
        .block_parcel_search = flags & SETTING_BLOCK_PARCEL_SEARCH,
        .block_fly = flags & SETTING_BLOCK_FLY,
        .restrict_pushing = flags & SETTING_RESTRICT_PUSHING,
        .skip_collisions = flags & SETTING_SKIP_COLLISIONS,
        .skip_scripts = flags & SETTING_SKIP_SCRIPTS,
        .skip_physics = flags & SETTING_SKIP_PHYSICS,
    };
    memcpy(told.ground_textures, settings->ground_textures, sizeof told.ground_textures);
    memcpy(told.ground_materials, settings->ground_materials, sizeof told.ground_materials);
    memcpy(told.elevation_low_m, settings->low_elevation_m, sizeof told.elevation_low_m);
    memcpy(told.elevation_high_m, settings->high_elevation_m, sizeof told.elevation_high_m);
    return told;
}

static lludp_estate_settings estate_settings_of(const struct region *region)
{
    uint32_t flags = region->world->settings.flags;
    return (lludp_estate_settings){
        .owner_id = region->estate.owner_id,
        .private_access = !(flags & SETTING_EXTERNALLY_VISIBLE),
        .block_landmarks = !(flags & SETTING_ALLOW_LANDMARKS),
        .block_set_home = !(flags & SETTING_ALLOW_SET_HOME),
        .block_direct_teleport = !(flags & SETTING_ALLOW_DIRECT_TELEPORT),
        .block_environment_override = !(flags & SETTING_ALLOW_ENVIRONMENT_OVERRIDE),
        .block_parcel_access_override = !(flags & SETTING_ALLOW_PARCEL_ACCESS),
        .block_dwell = flags & SETTING_BLOCK_DWELL,
        .block_voice = true, /* there is no voice service to send viewers to */
    };
}

void region_info_publish(struct frontend *frontend)
{
    lludp_region_settings settings = settings_of(frontend->region);
    lludp_estate_settings estate = estate_settings_of(frontend->region);
    lludp_region_set_settings(frontend->lludp, &settings, &estate);
}

/* A parcel's properties repeat some of the region's settings. */
void region_info_announce(void *context)
{
    struct frontend *frontend = context;
    region_info_publish(frontend);
    lludp_region_overlay_changed(frontend->lludp);
    const struct agent *agent;
    TAILQ_FOREACH(agent, &frontend->region->agents, among_agents)
    {
        if (agent->has_arrived) {
            region_info_send(frontend->region, client_of(agent));
            parcels_send_entered(frontend, agent->viewer);
        }
    }
}

uint64_t region_info_flags(const struct region *region)
{
    lludp_region_settings settings = settings_of(region);
    lludp_estate_settings estate = estate_settings_of(region);
    return lludp_region_flags(&settings, &estate);
}

void region_info_send(const struct region *region, lludp_client *client)
{
    const struct settings *settings = &region->world->settings;
    uint32_t agent_limit = region_agent_limit(region);
    const lludp_region_info_region_info3 flags = {region_info_flags(region)};
    const lludp_region_info_region_info5 chat = {.chat_whisper_range = CHAT_WHISPER_RANGE_M,
                                                 .chat_normal_range = CHAT_SAY_RANGE_M,
                                                 .chat_shout_range = CHAT_SHOUT_RANGE_M};
    const lludp_region_info info = {
        .agent_id = lludp_client_agent_id(client),
        .session_id = lludp_client_session(client)->session_id,
        .sim_name = region->identity.name,
        .estate_id = region->estate.id,
        .parent_estate_id = region->estate.id,
        .region_flags = (uint32_t)flags.region_flags_extended,
        .sim_access = settings_sim_access(settings),
        .max_agents = (uint8_t)(agent_limit < UINT8_MAX ? agent_limit : UINT8_MAX),
        .object_bonus_factor = settings->object_bonus,
        .water_height = settings->water_height_m,
        .terrain_raise_limit = settings->terrain_raise_limit_m,
        .terrain_lower_limit = settings->terrain_lower_limit_m,
        .use_estate_sun = !(settings->flags & SETTING_FIXED_SUN),
        .product_name = PRODUCT_NAME,
        .max_agents32 = agent_limit,
        .hard_max_agents = region_capacity(region),
        .hard_max_objects = WORLD_MAX_PRIMS,
        .region_info3 = &flags,
        .region_info3_count = 1,
        .region_info5 = &chat,
        .region_info5_count = 1,
    };
    lludp_send_region_info(client, &info);
}

static void on_info_request(lludp_client *client, const lludp_request_region_info *request,
                            void *context)
{
    (void)request;
    region_info_send(((const struct frontend *)context)->region, client);
}

void region_info_subscribe(struct frontend *frontend)
{
    lludp_on_request_region_info(frontend->lludp, on_info_request, frontend);
}
