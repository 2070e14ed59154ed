/* Replays the terrain and overlay that a viewer has handled, and holds them against the host's. */
#include "lib/sim/sim.h"
#include "support/terrain_decoder.h"

#define HEIGHT_TOLERANCE_M 0.25F

enum { LAYER_LAND = 'L', LAYER_LARGE_LAND = 'M', CHUNK_AREA_M2 = 128 * 128, CHUNKS_MAX = 16 };

static bool is_current(struct sim *sim, const struct decoded_patch *patch)
{
    float heights[LLUDP_PATCH_SAMPLES];
    scene_terrain_patch(patch->x, patch->y, heights, sim);
    for (size_t i = 0; i < LLUDP_PATCH_SAMPLES; i++) {
        if (fabsf(heights[i] - patch->heights[i]) > HEIGHT_TOLERANCE_M)
            return false;
    }
    return true;
}

static void assert_same_terrain(struct viewer *viewer)
{
    struct sim *sim = viewer->sim;
    unsigned side = sim->config.size_m / LLUDP_PATCH_SIDE;
    bool current[PATCHES_MAX][PATCHES_MAX] = {0};
    for (size_t i = 0; i < viewer->handled.count; i++) {
        if (viewer->handled.records[i].number != LLUDP_MESSAGE_LAYER_DATA)
            continue;
        const lludp_layer_data *layer = sim_decode(sim, &viewer->handled.records[i]);
        assert_int_equal(layer->type, sim->config.size_m > 256 ? LAYER_LARGE_LAND : LAYER_LAND);
        struct terrain_decoder decoder = terrain_decoder_of(layer->data);
        assert_int_equal(decoder.layer_type, layer->type);
        for (struct decoded_patch patch; terrain_decoder_next(&decoder, &patch);) {
            assert_true(patch.x < side && patch.y < side);
            current[patch.x][patch.y] = is_current(sim, &patch);
        }
        assert_false(decoder.failed);
    }
    for (unsigned i = 0; i < side * side; i++) {
        if (!current[i % side][i / side])
            fail_msg("terrain patch %u, %u is missing or stale", i % side, i / side);
    }
}

static void assert_same_overlay(struct viewer *viewer)
{
    struct sim *sim = viewer->sim;
    unsigned count = sim->config.size_m * sim->config.size_m / CHUNK_AREA_M2;
    bool current[CHUNKS_MAX] = {0};
    assert_true(count <= CHUNKS_MAX);
    for (size_t i = 0; i < viewer->handled.count; i++) {
        if (viewer->handled.records[i].number != LLUDP_MESSAGE_PARCEL_OVERLAY)
            continue;
        const lludp_parcel_overlay *overlay = sim_decode(sim, &viewer->handled.records[i]);
        assert_in_range(overlay->sequence_id, 0, count - 1);
        assert_int_equal(overlay->data.size, LLUDP_OVERLAY_CELLS);
        uint8_t cells[LLUDP_OVERLAY_CELLS];
        scene_parcel_overlay(viewer->client, (unsigned)overlay->sequence_id, cells, sim);
        current[overlay->sequence_id] = memcmp(cells, overlay->data.data, sizeof cells) == 0;
    }
    for (unsigned chunk = 0; chunk < count; chunk++) {
        if (!current[chunk])
            fail_msg("overlay chunk %u is missing or stale", chunk);
    }
}

void assert_same_land(struct viewer *viewer)
{
    assert_same_terrain(viewer);
    assert_same_overlay(viewer);
}
