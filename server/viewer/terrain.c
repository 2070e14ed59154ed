/* The ground and the wind: what viewers are sent, and the terrain tools. */
#include "base/clock.h"
#include "region/terraforming.h"
#include "viewer/alerts.h"
#include "viewer/subjects.h"
#include "world/wind.h"

enum {
    WIND_PERIOD_MS = 9 * 1000,
    REFUSALS_PER_S = 1, /* a held brush sends a stroke with every frame */
    LARGEST_OLD_BRUSH = 2,
};

void terrain_provide(unsigned x, unsigned y, float heights[LLUDP_PATCH_SAMPLES], void *context)
{
    const struct frontend *frontend = context;
    const struct terrain *terrain = &frontend->region->world->terrain;
    struct patch_heights patch;
    terrain_get_patch(terrain, y * terrain_patches_per_side(terrain) + x, &patch);
    memcpy(heights, patch.at, sizeof patch.at);
}

void terrain_publish(uint32_t patch, void *context)
{
    const struct frontend *frontend = context;
    const uint32_t side = terrain_patches_per_side(&frontend->region->world->terrain);
    lludp_region_terrain_changed(frontend->lludp, patch % side, patch / side);
}

void terrain_blow_wind(struct frontend *frontend)
{
    const lludp_time_ms now = clock_now_ms();
    if (now < frontend->next_wind_ms)
        return;
    frontend->next_wind_ms = now + WIND_PERIOD_MS;
    const struct region_identity *identity = &frontend->region->identity;
    const uint32_t step_m = identity->size_m / LLUDP_PATCH_SIDE;
    const int64_t unix_s = clock_unix_s();
    float east[LLUDP_PATCH_SAMPLES], north[LLUDP_PATCH_SAMPLES];
    for (uint32_t i = 0; i < LLUDP_PATCH_SAMPLES; i++) {
        const uint32_t x_m = identity->x_m + i % LLUDP_PATCH_SIDE * step_m;
        const uint32_t y_m = identity->y_m + i / LLUDP_PATCH_SIDE * step_m;
        const lludp_vec3 wind = wind_at(x_m, y_m, unix_s);
        east[i] = wind.x;
        north[i] = wind.y;
    }
    lludp_region_send_wind(frontend->lludp, east, north);
}

static float radius_of(const lludp_modify_land *request)
{
    if (request->modify_block_extended_count > 0)
        return request->modify_block_extended[0].brush_size;
    return (float)(1 << (request->brush_size < LARGEST_OLD_BRUSH ? request->brush_size
                                                                 : LARGEST_OLD_BRUSH));
}

static void refuse(lludp_client *client, const char *action, const struct error *error)
{
    if (allowance_spend(&visit_of(client)->terrain_refusals, 1, REFUSALS_PER_S, clock_now_ms()))
        alert_refusal(client, action, error);
}

/* Viewers send one area in each message. */
static void on_modify(lludp_client *client, const lludp_modify_land *request, void *context)
{
    const struct frontend *frontend = context;
    struct error error;
    if (request->parcel_data_count != 1) {
        error_set_kind(&error, ERROR_REFUSED, "the request must name one area");
        refuse(client, "edit the terrain", &error);
        return;
    }
    const lludp_modify_land_parcel_data *area = request->parcel_data;
    const struct stroke stroke = {.brush = request->action,
                                  .strength = request->seconds,
                                  .level_m = request->height,
                                  .radius_m = radius_of(request),
                                  .area = {area->west, area->south, area->east, area->north},
                                  .parcel_local_id = area->local_id};
    if (!terraforming_stroke(frontend->region, agent_of(client), &stroke, &error))
        refuse(client, "edit the terrain", &error);
}

static void on_undo(lludp_client *client, const lludp_undo_land *request, void *context)
{
    (void)request;
    struct error error;
    if (!terraforming_undo(((struct frontend *)context)->region, agent_of(client), &error))
        alert_refusal(client, "undo", &error);
}

void terrain_subscribe(struct frontend *frontend)
{
    lludp_on_modify_land(frontend->lludp, on_modify, frontend);
    lludp_on_undo_land(frontend->lludp, on_undo, frontend);
    lludp_on_estate_method(frontend->lludp, "terrain", terrain_method_call, frontend);
}
