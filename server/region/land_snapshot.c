#include "region/land_snapshot.h"

#include <stdlib.h>

#include "base/array.h"
#include "region/storage_form.h"

static void set_bit(uint8_t *bits, size_t index)
{
    bits[index / 8] |= (uint8_t)(1U << index % 8);
}

static bool has_bit(const uint8_t *bits, size_t index)
{
    return bits[index / 8] >> index % 8 & 1;
}

void unsaved_land_add_parcel(struct unsaved_land *unsaved, int32_t local_id)
{
    set_bit(unsaved->parcels, (size_t)local_id - 1);
    unsaved->any = true;
}

void unsaved_land_add_patch(struct unsaved_land *unsaved, uint32_t patch)
{
    set_bit(unsaved->patches, patch);
    unsaved->any = true;
}

void unsaved_land_add_all(struct unsaved_land *unsaved, const struct unsaved_land *more)
{
    unsaved->any |= more->any;
    unsaved->settings |= more->settings;
    for (size_t i = 0; i < sizeof unsaved->parcels; i++)
        unsaved->parcels[i] |= more->parcels[i];
    for (size_t i = 0; i < sizeof unsaved->patches; i++)
        unsaved->patches[i] |= more->patches[i];
}

static bool take_patch(struct patch_snapshot *snapshot, const struct terrain *terrain,
                       uint32_t patch)
{
    const uint32_t side = terrain_patches_per_side(terrain);
    *snapshot = (struct patch_snapshot){.x = patch % side, .y = patch / side};
    struct patch_heights heights;
    terrain_get_patch(terrain, patch, &heights);
    stored_patch_encode(&snapshot->heights, &heights);
    if (terrain->baked[patch])
        stored_patch_encode(&snapshot->baked, terrain->baked[patch]);
    return !snapshot->heights.failed && !snapshot->baked.failed;
}

static void free_patch(struct patch_snapshot *snapshot)
{
    buffer_free(&snapshot->heights);
    buffer_free(&snapshot->baked);
}

static bool write_patch(struct db *db, lludp_uuid region_id, const struct patch_snapshot *patch,
                        struct error *error)
{
    return db_run(
        db,
        "INSERT INTO terrain_patches (region_id, x, y, heights, baked)"
        " VALUES ($1, $2, $3, $4, $5) ON CONFLICT (region_id, y, x)"
        " DO UPDATE SET heights = excluded.heights, baked = excluded.baked",
        DB_ARGUMENTS(db_uuid(region_id), db_integer(patch->x), db_integer(patch->y),
                     db_blob(patch->heights.data, patch->heights.size),
                     patch->baked.size ? db_blob(patch->baked.data, patch->baked.size) : db_null()),
        error);
}

static bool add_parcel(struct land_snapshot *snapshot, const struct world *world, int32_t local_id)
{
    struct parcel_snapshot *parcels =
        array_extend(snapshot->parcels, snapshot->parcel_count, sizeof *parcels);
    if (!parcels)
        return false;
    snapshot->parcels = parcels;
    return parcel_snapshot_take(&parcels[snapshot->parcel_count++], world, local_id);
}

static bool add_patch(struct land_snapshot *snapshot, const struct terrain *terrain, uint32_t patch)
{
    struct patch_snapshot *patches =
        array_extend(snapshot->patches, snapshot->patch_count, sizeof *patches);
    if (!patches)
        return false;
    snapshot->patches = patches;
    return take_patch(&patches[snapshot->patch_count++], terrain, patch);
}

bool land_snapshot_take(struct land_snapshot *snapshot, const struct world *world,
                        const struct unsaved_land *unsaved)
{
    if (unsaved->settings)
        stored_settings_encode(&snapshot->settings, &world->settings);
    snapshot->flags = world->settings.flags;
    snapshot->maturity = world->settings.maturity;
    bool is_taken = !snapshot->settings.failed;
    for (int32_t local_id = 1; is_taken && local_id <= LAND_MAX_PARCELS; local_id++) {
        if (has_bit(unsaved->parcels, (size_t)local_id - 1))
            is_taken = add_parcel(snapshot, world, local_id);
    }
    for (uint32_t patch = 0; is_taken && patch < terrain_patch_count(&world->terrain); patch++) {
        if (has_bit(unsaved->patches, patch))
            is_taken = add_patch(snapshot, &world->terrain, patch);
    }
    return is_taken;
}

void land_snapshot_free(struct land_snapshot *snapshot)
{
    buffer_free(&snapshot->settings);
    for (size_t i = 0; i < snapshot->parcel_count; i++)
        parcel_snapshot_free(&snapshot->parcels[i]);
    for (size_t i = 0; i < snapshot->patch_count; i++)
        free_patch(&snapshot->patches[i]);
    free(snapshot->parcels);
    free(snapshot->patches);
    *snapshot = (struct land_snapshot){0};
}

bool land_snapshot_write(struct db *db, const struct region_hold *hold,
                         const struct land_snapshot *snapshot, struct error *error)
{
    bool is_saved = regions_check_hold(db, hold, error);
    if (is_saved && snapshot->settings.size > 0)
        is_saved = db_run(
            db, "UPDATE worlds SET settings = $2, maturity = $3, flags = $4 WHERE region_id = $1",
            DB_ARGUMENTS(db_uuid(hold->region_id),
                         db_blob(snapshot->settings.data, snapshot->settings.size),
                         db_integer(snapshot->maturity), db_integer(snapshot->flags)),
            error);
    for (size_t i = 0; is_saved && i < snapshot->parcel_count; i++)
        is_saved = parcel_snapshot_write(db, hold->region_id, &snapshot->parcels[i], error);
    for (size_t i = 0; is_saved && i < snapshot->patch_count; i++)
        is_saved = write_patch(db, hold->region_id, &snapshot->patches[i], error);
    return is_saved;
}

bool land_snapshot_write_all(struct db *db, const struct region_hold *hold,
                             const struct world *world, struct error *error)
{
    bool is_saved = true;
    for (uint32_t i = 0; is_saved && i < terrain_patch_count(&world->terrain); i++) {
        struct patch_snapshot patch;
        is_saved = take_patch(&patch, &world->terrain, i)
                       ? write_patch(db, hold->region_id, &patch, error)
                       : error_no_memory(error);
        free_patch(&patch);
    }
    for (uint32_t i = 0; is_saved && i < world->land.parcel_count; i++) {
        struct parcel_snapshot parcel;
        is_saved = parcel_snapshot_take(&parcel, world, world->land.parcels[i]->local_id)
                       ? parcel_snapshot_write(db, hold->region_id, &parcel, error)
                       : error_no_memory(error);
        parcel_snapshot_free(&parcel);
    }
    return is_saved;
}
