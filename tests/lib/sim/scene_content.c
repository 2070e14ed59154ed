/* Random but well-formed content for the model host's entities. */
#include "lib/sim/sim.h"

enum {
    VISUAL_PARAM_COUNT = 253,
    TEXTURE_ANIM_SIZE = 16,
    LEGACY_PARTICLES_SIZE = 86,
    PARTICLE_SOURCE_SIZE = 68,
    PARTICLE_PART_SIZE = 22,
    LIGHT_TYPE = 0x20,
    LIGHT_SIZE = 16,
    PACKED_MAX = 128,
};

lludp_uuid scene_random_id(struct sim *sim)
{
    lludp_uuid id;
    dice_fill(&sim->dice, &id, sizeof id);
    return id;
}

lludp_bytes scene_random_bytes(struct sim *sim, size_t size)
{
    uint8_t *bytes = arena_take(&sim->arena, size);
    dice_fill(&sim->dice, bytes, size);
    return (lludp_bytes){bytes, size};
}

lludp_quat scene_random_rotation(struct sim *sim)
{
    float parts[4];
    float square = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        parts[i] = dice_between(&sim->dice, 0.1F, 1);
        parts[i] *= dice_chance(&sim->dice, 0.5) ? 1 : -1;
        square += parts[i] * parts[i];
    }
    float length = sqrtf(square);
    return (lludp_quat){parts[0] / length, parts[1] / length, parts[2] / length, parts[3] / length};
}

static void write_sized(struct sim *sim, lludp_writer *writer, uint32_t size)
{
    lludp_write_u32(writer, size);
    lludp_write_bytes(writer, scene_random_bytes(sim, size).data, size);
}

static lludp_bytes random_light(struct sim *sim)
{
    lludp_writer writer = lludp_writer_of(arena_take(&sim->arena, PACKED_MAX), PACKED_MAX);
    lludp_write_u8(&writer, 1);
    lludp_write_u16(&writer, LIGHT_TYPE);
    write_sized(sim, &writer, LIGHT_SIZE);
    return lludp_written(&writer);
}

static lludp_bytes random_particles(struct sim *sim)
{
    if (dice_chance(&sim->dice, 0.5))
        return scene_random_bytes(sim, LEGACY_PARTICLES_SIZE);
    lludp_writer writer = lludp_writer_of(arena_take(&sim->arena, PACKED_MAX), PACKED_MAX);
    write_sized(sim, &writer, PARTICLE_SOURCE_SIZE);
    write_sized(sim, &writer, PARTICLE_PART_SIZE);
    return lludp_written(&writer);
}

static bool sometimes(struct sim *sim)
{
    return dice_chance(&sim->dice, 0.3);
}

void scene_decorate(struct sim *sim, lludp_entity *entity)
{
    struct dice *dice = &sim->dice;
    const lludp_bytes none = {0};
    dice_fill(dice, &entity->shape, sizeof entity->shape);
    dice_fill(dice, entity->text_color, sizeof entity->text_color);
    entity->scale.x = dice_between(dice, 0.1F, 4);
    entity->scale.z = dice_between(dice, 0.1F, 4);
    entity->material = (uint8_t)dice_below(dice, 8);
    entity->click_action = (uint8_t)dice_below(dice, 10);
    entity->flags = LLUDP_OBJECT_HAS_OWNER | (sometimes(sim) ? LLUDP_OBJECT_PHANTOM : 0);
    entity->texture_entry = scene_random_bytes(sim, 64 + dice_below(dice, 100));
    entity->texture_anim = sometimes(sim) ? scene_random_bytes(sim, TEXTURE_ANIM_SIZE) : none;
    entity->extra_params = sometimes(sim) ? random_light(sim) : none;
    entity->particles = sometimes(sim) ? random_particles(sim) : none;
    entity->text =
        sometimes(sim) ? arena_format(&sim->arena, "Café %u", dice_below(dice, 1000)) : NULL;
    entity->media_url = sometimes(sim) ? "x-mv:0000000001/media" : NULL;
    entity->sound = (lludp_sound){0};
    if (sometimes(sim))
        entity->sound = (lludp_sound){scene_random_id(sim), 0.5F, 20, 1};
}

void scene_animate(struct sim *sim, lludp_entity *entity, size_t count)
{
    lludp_animation *animations = arena_take(&sim->arena, count * sizeof *animations);
    for (size_t i = 0; i < count; i++) {
        animations[i].id = scene_random_id(sim);
        animations[i].sequence = (int32_t)dice_below(&sim->dice, 1000);
    }
    entity->animations = animations;
    entity->animation_count = count;
}

void scene_dress(struct sim *sim, lludp_entity *entity)
{
    entity->visual_params = scene_random_bytes(sim, VISUAL_PARAM_COUNT);
    entity->texture_entry = scene_random_bytes(sim, 150);
    entity->hover_height_m = dice_between(&sim->dice, -1, 1);
}

void scene_override_materials(struct sim *sim, lludp_entity *entity, size_t count)
{
    lludp_material_override *overrides = arena_take(&sim->arena, count * sizeof *overrides);
    for (size_t i = 0; i < count; i++) {
        overrides[i].face = (uint8_t)(2 * i);
        overrides[i].notation =
            arena_format(&sim->arena, "{'am':i%u}", dice_below(&sim->dice, 1000));
    }
    entity->material_overrides = overrides;
    entity->material_override_count = count;
}
