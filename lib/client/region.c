/* Making and ending a region, and the host's word of what has changed in it. */
#include "base/arithmetic.h"
#include "base/growth.h"
#include "client/dispatch.h"
#include "stream/changes.h"

#include <stdlib.h>

enum { REGION_STEP_M = 256, REGION_MAX_M = 4096, CLIENTS_MAX = 32767 };

void lludp_region_defaults_sized(lludp_region_config *config, size_t config_size)
{
    const lludp_region_config defaults = {
        .name = "Region",
        .product = "Full Region",
        .version = "liblludp",
        .x_m = 1000 * REGION_STEP_M,
        .y_m = 1000 * REGION_STEP_M,
        .size_m = REGION_STEP_M,
        .max_clients = 2048,
        .max_entities = 1000000,
        .admission_timeout_ms = 60000,
        .silence_timeout_ms = 60000,
        .paused_timeout_ms = 300000,
        .client_limit_bytes_per_s = 1250000,
        .reprioritise_distance_m = 32,
    };
    copy_sized(config, config_size, &defaults, sizeof defaults);
}

static bool makes_sense(const lludp_region_config *config)
{
    return config->size_m && config->size_m % REGION_STEP_M == 0 &&
           config->size_m <= REGION_MAX_M && config->max_clients &&
           config->max_clients <= CLIENTS_MAX && config->max_entities <= SCENE_ENTITIES_MAX &&
           config->admission_timeout_ms && config->silence_timeout_ms &&
           config->paused_timeout_ms && config->client_limit_bytes_per_s >= LLUDP_DATAGRAM_FILL &&
           (config->region_limit_bytes_per_s == 0 ||
            config->region_limit_bytes_per_s >= LLUDP_DATAGRAM_FILL) &&
           config->reprioritise_distance_m >= 0;
}

static void transmit(void *context, lludp_address peer, uint32_t local_ip, lludp_bytes bytes)
{
    lludp_region *region = context;
    region->statistics.datagrams_sent++;
    region->statistics.bytes_sent += bytes.size;
    if (region->send)
        region->send(&(lludp_datagram){peer, local_ip, bytes}, region->send_context);
}

static bool allocate_parts(lludp_region *region)
{
    lludp_region_config *config = &region->config;
    config->name = strdup(config->name ? config->name : "");
    config->product = strdup(config->product ? config->product : "");
    config->version = strdup(config->version ? config->version : "");
    region->capacity = 2 * config->max_clients;
    region->clients = calloc(region->capacity, sizeof(lludp_client *));
    region->due = calloc(region->capacity, sizeof *region->due);
    return config->name && config->product && config->version && region->clients && region->due &&
           land_init(&region->land, &config->host, config->size_m) &&
           scene_init(&region->scene, config->size_m, region->capacity);
}

lludp_region *lludp_region_create_sized(const lludp_region_config *config, size_t config_size)
{
    lludp_region_config whole;
    copy_sized(&whole, sizeof whole, config, config_size);
    config = &whole;
    lludp_region *region = makes_sense(config) ? calloc(1, sizeof *region) : NULL;
    if (!region)
        return NULL;
    region->config = *config;
    region->settings.access = LLUDP_ACCESS_GENERAL;
    region->settings.water_height_m = 20;
    region->uplink = (struct uplink){.send = transmit,
                                     .context = region,
                                     .limit_bytes_per_s = config->region_limit_bytes_per_s,
                                     .bucket = bucket_full()};
    struct scene *scene = &region->scene;
    scene->host = &region->config.host;
    scene->region_handle = lludp_region_handle(config->x_m, config->y_m);
    scene->cull_by_distance = config->cull_by_distance;
    scene->reprioritise_distance_m = config->reprioritise_distance_m;
    scene->count_limit = config->max_entities;
    built_in_install(region);
    if (allocate_parts(region))
        return region;
    lludp_region_destroy(region);
    return NULL;
}

void lludp_region_destroy(lludp_region *region)
{
    if (!region)
        return;
    for (uint32_t index = 0; index < region->index_limit; index++) {
        if (region->clients[index])
            lludp_client_close(region->clients[index], LLUDP_CLOSE_FORCE);
    }
    clients_finish_closing(region);
    jobs_retry(region);
    while (region->index_limit)
        client_destroy(region->clients[region->index_limit - 1]);
    method_table_free(&region->generic_methods);
    method_table_free(&region->estate_methods);
    scene_free(&region->scene);
    land_free(&region->land);
    free(region->due);
    free(region->clients);
    free((char *)region->config.name);
    free((char *)region->config.product);
    free((char *)region->config.version);
    free(region);
}

void lludp_region_set_transport(lludp_region *region,
                                void (*send)(const lludp_datagram *datagram, void *context),
                                void *context)
{
    region->send = send;
    region->send_context = context;
}

bool lludp_region_is_empty(const lludp_region *region)
{
    return region->index_limit == 0;
}

void lludp_region_statistics_of_sized(const lludp_region *region,
                                      lludp_region_statistics *statistics, size_t statistics_size)
{
    lludp_region_statistics whole = region->statistics;
    whole.entities = region->scene.count;
    copy_sized(statistics, statistics_size, &whole, sizeof whole);
}

static void owe_land(lludp_region *region, uint32_t first_piece, uint32_t end_piece)
{
    for (uint32_t index = 0; index < region->index_limit; index++) {
        lludp_client *client = region_open_client(region, index);
        if (!client)
            continue;
        for (uint32_t piece = first_piece; piece < end_piece; piece++)
            land_view_owe(&client->land, piece);
        client_wake(client, 0);
    }
}

void lludp_region_terrain_changed(lludp_region *region, unsigned x, unsigned y)
{
    if (x >= region->land.side || y >= region->land.side)
        return;
    uint32_t patch = y * region->land.side + x;
    land_forget_patch(&region->land, patch);
    owe_land(region, patch, patch + 1);
}

void lludp_region_overlay_changed(lludp_region *region)
{
    owe_land(region, region->land.patch_count, region->land.piece_count);
}

void lludp_region_set_time_dilation(lludp_region *region, float dilation)
{
    region->scene.time_dilation = (uint16_t)(clamp(dilation, 0, 1) * UINT16_MAX);
}

lludp_status lludp_entity_add(lludp_region *region, uint32_t local_id, void *handle)
{
    return changes_add(&region->scene, local_id, handle);
}

lludp_status lludp_entity_changed(lludp_region *region, uint32_t local_id, unsigned changes)
{
    return changes_update(&region->scene, local_id, changes);
}

lludp_status lludp_entity_moved(lludp_region *region, uint32_t local_id, const lludp_motion *motion,
                                lludp_time_ms now)
{
    return changes_move(&region->scene, local_id, motion, now);
}

lludp_status lludp_entity_remove(lludp_region *region, uint32_t local_id)
{
    return changes_remove(&region->scene, local_id);
}
