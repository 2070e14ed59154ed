/* The heights to which land reverts. */
#include "archive/baked_terrain.h"

#include "archive/import_offset.h"
#include "formats/terrain_file.h"

static bool copy_heights(struct terrain *copy, const struct terrain *terrain, struct error *error)
{
    if (!terrain_init(copy, terrain->size_m, 0, error))
        return false;
    offset_terrain(copy, terrain, (lludp_vec3){0});
    return true;
}

bool baked_terrain_write(const struct terrain *terrain, struct buffer *file, struct error *error)
{
    struct terrain baked = {0};
    bool is_sound = true;
    buffer_clear(file);
    for (uint32_t i = 0; is_sound && terrain->baked && i < terrain_patch_count(terrain); i++) {
        if (terrain->baked[i] && (is_sound = baked.heights || copy_heights(&baked, terrain, error)))
            terrain_set_patch(&baked, i, terrain->baked[i]);
    }
    is_sound = is_sound &&
               (!baked.heights || terrain_file_write(TERRAIN_R32, &baked, 0, file, NULL, error));
    terrain_free(&baked);
    return is_sound;
}

static bool are_equal(const struct patch_heights *a, const struct patch_heights *b)
{
    for (size_t i = 0; i < (size_t)TERRAIN_PATCH_M * TERRAIN_PATCH_M; i++) {
        const size_t row = i / TERRAIN_PATCH_M, column = i % TERRAIN_PATCH_M;
        if (a->at[row][column] != b->at[row][column])
            return false;
    }
    return true;
}

bool baked_terrain_apply(struct terrain *terrain, const struct terrain *baked, lludp_vec3 offset_m,
                         struct error *error)
{
    struct terrain laid = {0};
    bool is_sound = copy_heights(&laid, terrain, error);
    if (is_sound)
        offset_terrain(&laid, baked, offset_m);
    for (uint32_t i = 0; is_sound && i < terrain_patch_count(terrain); i++) {
        struct patch_heights now, then;
        terrain_get_patch(terrain, i, &now);
        terrain_get_patch(&laid, i, &then);
        if (!are_equal(&now, &then) && (is_sound = terrain_keep_baked(terrain, i, error)))
            *terrain->baked[i] = then;
    }
    terrain_free(&laid);
    return is_sound;
}
