/* RegionHandshake and AgentMovementComplete.
 *
 * The handshake is sent as state, one at a time, so that a resend cannot bring back old settings.
 */
#include <stdlib.h>

#include "base/growth.h"
#include "client/region.h"
#include "stream/changes.h"

#define PROTOCOL_SERVER_BAKING UINT64_C(1)
#define PROTOCOL_MORE_BAKES (UINT64_C(1) << 63)

/* Viewers only show these. */
enum { CPU_CLASS = 9, CPU_RATIO = 1 };

static uint64_t flags_of(const lludp_region_settings *region, const lludp_estate_settings *estate)
{
    const bool bits[] = {
        [0] = region->allow_damage,
        [1] = !estate->block_landmarks,
        [2] = !estate->block_set_home,
        [3] = estate->reset_home_on_teleport,
        [4] = region->fixed_sun,
        [5] = !estate->block_parcel_access_override,
        [6] = region->block_terraform,
        [7] = region->block_land_resale,
        [8] = region->sandbox,
        [9] = !estate->block_environment_override,
        [12] = region->skip_collisions,
        [13] = region->skip_scripts,
        [14] = region->skip_physics,
        [15] = !estate->private_access,
        [18] = estate->block_dwell,
        [19] = region->block_fly,
        [20] = !estate->block_direct_teleport,
        [21] = estate->skip_scripts,
        [22] = region->restrict_pushing,
        [23] = estate->deny_anonymous,
        [26] = !region->block_parcel_changes,
        [27] = region->block_fly_over,
        [28] = !estate->block_voice,
        [29] = region->block_parcel_search,
        [30] = estate->deny_age_unverified,
        [31] = estate->deny_bots,
    };
    uint64_t flags = 0;
    for (size_t bit = 0; bit < sizeof bits / sizeof bits[0]; bit++)
        flags |= (uint64_t)bits[bit] << bit;
    return flags;
}

uint64_t lludp_region_flags_sized(const lludp_region_settings *region, size_t region_size,
                                  const lludp_estate_settings *estate, size_t estate_size)
{
    lludp_region_settings whole_region;
    lludp_estate_settings whole_estate;
    copy_sized(&whole_region, sizeof whole_region, region, region_size);
    copy_sized(&whole_estate, sizeof whole_estate, estate, estate_size);
    return flags_of(&whole_region, &whole_estate);
}

static lludp_uuid ground_for(const lludp_client *client, int layer)
{
    const lludp_region_settings *settings = &client->region->settings;
    bool material = client->view.features & LLUDP_VIEWER_PBR_TERRAIN &&
                    !lludp_uuid_is_null(settings->ground_materials[layer]);
    return material ? settings->ground_materials[layer] : settings->ground_textures[layer];
}

void client_owe_handshake(lludp_client *client)
{
    client->handshake_owed = true;
    if (client->stage == LLUDP_STAGE_CONNECTED)
        client_enter_stage(client, LLUDP_STAGE_GREETED);
    client_wake(client, 0);
}

static void on_outcome(void *context, lludp_bytes notes, bool delivered)
{
    (void)notes;
    lludp_client *client = context;
    client->handshake_in_flight = false;
    client->handshake_owed |= !delivered;
}

void client_send_handshake(lludp_client *client)
{
    const lludp_region *region = client->region;
    const lludp_region_settings *settings = &region->settings;
    const lludp_region_handshake_region_info4 extended = {
        .region_flags_extended = lludp_region_flags(settings, &region->estate),
        .region_protocols =
            PROTOCOL_MORE_BAKES | (region->config.server_side_baking ? PROTOCOL_SERVER_BAKING : 0),
    };
    const lludp_region_handshake handshake = {
        .region_flags = (uint32_t)extended.region_flags_extended,
        .sim_access = settings->access,
        .sim_name = region->config.name,
        .sim_owner = region->estate.owner_id,
        .is_estate_manager = client->session.estate_manager,
        .water_height = settings->water_height_m,
        .billable_factor = region->estate.billable_factor,
        .cache_id = settings->cache_id,
        .terrain_detail0 = ground_for(client, 0),
        .terrain_detail1 = ground_for(client, 1),
        .terrain_detail2 = ground_for(client, 2),
        .terrain_detail3 = ground_for(client, 3),
        .terrain_start_height00 = settings->elevation_low_m[LLUDP_SOUTH_WEST],
        .terrain_start_height01 = settings->elevation_low_m[LLUDP_NORTH_WEST],
        .terrain_start_height10 = settings->elevation_low_m[LLUDP_SOUTH_EAST],
        .terrain_start_height11 = settings->elevation_low_m[LLUDP_NORTH_EAST],
        .terrain_height_range00 = settings->elevation_high_m[LLUDP_SOUTH_WEST],
        .terrain_height_range01 = settings->elevation_high_m[LLUDP_NORTH_WEST],
        .terrain_height_range10 = settings->elevation_high_m[LLUDP_SOUTH_EAST],
        .terrain_height_range11 = settings->elevation_high_m[LLUDP_NORTH_EAST],
        .region_id = region->config.id,
        .cpu_class_id = CPU_CLASS,
        .cpu_ratio = CPU_RATIO,
        .product_name = region->config.product,
        .region_info4 = &extended,
        .region_info4_count = 1,
    };
    client->handshake_owed = false;
    client->handshake_in_flight = true;
    client->greeted_at = region->uplink.now;
    /* A client may listen for the handshake only once its UseCircuitCode is acknowledged. */
    circuit_send_acks(&client->circuit);
    circuit_send_state_message(&client->circuit, LLUDP_CATEGORY_UNTHROTTLED,
                               LLUDP_MESSAGE_REGION_HANDSHAKE, &handshake,
                               (struct outcome){.handler = on_outcome, .context = client});
}

static void owe_handshakes(lludp_region *region)
{
    for (uint32_t index = 0; index < region->index_limit; index++) {
        lludp_client *client = region_open_client(region, index);
        if (client && client->stage >= LLUDP_STAGE_GREETED)
            client_owe_handshake(client);
    }
}

void lludp_region_set_settings_sized(lludp_region *region, const lludp_region_settings *settings,
                                     size_t settings_size, const lludp_estate_settings *estate,
                                     size_t estate_size)
{
    copy_sized(&region->settings, sizeof region->settings, settings, settings_size);
    copy_sized(&region->estate, sizeof region->estate, estate, estate_size);
    owe_handshakes(region);
}

lludp_status lludp_region_set_name(lludp_region *region, const char *name)
{
    char *copy = strdup(name);
    if (!copy)
        return LLUDP_NO_MEMORY;
    free((char *)region->config.name);
    region->config.name = copy;
    owe_handshakes(region);
    return LLUDP_OK;
}

void lludp_client_set_estate_manager(lludp_client *client, bool estate_manager)
{
    if (client->session.estate_manager == estate_manager)
        return;
    client->session.estate_manager = estate_manager;
    if (client->life == LIFE_OPEN && client->stage >= LLUDP_STAGE_GREETED)
        client_owe_handshake(client);
}

static void set_root(lludp_client *client, bool root)
{
    client->view.root = root;
    client->arriving = false;
    if (client->view.own_avatar)
        changes_reconsider(&client->region->scene, client->view.own_avatar);
}

lludp_status lludp_client_move_into_region(lludp_client *client, lludp_vec3 position,
                                           lludp_vec3 look_at, uint32_t unix_time_s)
{
    if (client->life == LIFE_OPEN && client->stage < LLUDP_STAGE_GREETED)
        return LLUDP_INVALID;
    const lludp_agent_movement_complete complete = {
        .agent_id = client->session.agent_id,
        .session_id = client->session.session_id,
        .position = position,
        .look_at = look_at,
        .region_handle = client->region->scene.region_handle,
        .timestamp = unix_time_s,
        .channel_version = client->region->config.version,
    };
    lludp_status status = lludp_send_agent_movement_complete(client, &complete);
    if (status == LLUDP_OK) {
        view_set_camera(&client->view, position, look_at, client->view.viewpoint.draw_distance_m);
        set_root(client, true);
    }
    return status;
}

void lludp_client_make_child(lludp_client *client)
{
    if (client->life != LIFE_OPEN)
        return;
    client->session.child = true;
    if (client->stage == LLUDP_STAGE_CONNECTED)
        client_owe_handshake(client);
    set_root(client, false);
}
