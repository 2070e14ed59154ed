/* The data of every effect but a skeleton's reset starts with a source's id, a target's id and a
 * position of three doubles. A gaze and a pointing arm add one byte for their kind. */
#include "world/effects.h"

#include <lludp/bytes.h>

#include "world/geometry.h"

enum { AIM_BYTES = 56, RESET_BYTES = 17 };

static const struct form {
    uint8_t size; /* 0 for a type that viewers do not send */
    bool is_beam, moves_source;
} FORMS[] = {
    [EFFECT_BEAM] = {AIM_BYTES, .is_beam = true},
    [EFFECT_POINT] = {AIM_BYTES, .is_beam = true},
    [EFFECT_SPHERE] = {AIM_BYTES, .is_beam = true},
    [EFFECT_SPIRAL] = {AIM_BYTES, .is_beam = true},
    [EFFECT_EDIT] = {AIM_BYTES, .is_beam = true},
    [EFFECT_LOOK_AT] = {AIM_BYTES + 1, .moves_source = true},
    [EFFECT_POINT_AT] = {AIM_BYTES + 1, .moves_source = true},
    [EFFECT_RESET_SKELETON] = {.size = RESET_BYTES},
};

static bool is_well_formed(const struct effect *effect, lludp_bytes data)
{
    if (effect->type >= sizeof FORMS / sizeof FORMS[0] || !isfinite(effect->duration_s))
        return false;
    const struct form form = FORMS[effect->type];
    if (form.size == 0 || data.size != form.size)
        return false;
    if (form.size < AIM_BYTES)
        return true;
    lludp_reader reader = lludp_reader_of(data);
    const lludp_uuid source_id = lludp_read_uuid(&reader);
    lludp_read_uuid(&reader);
    for (int axis = 0; axis < 3; axis++) {
        if (!(fabs(lludp_read_f64(&reader)) <= UINT32_MAX))
            return false;
    }
    return !form.moves_source || lludp_uuid_equal(source_id, effect->sender_id);
}

bool effects_add(struct effects *effects, const struct effect *effect, lludp_bytes data)
{
    if (!is_well_formed(effect, data))
        return false;
    size_t index = 0;
    while (index < effects->count &&
           !(lludp_uuid_equal(effects->list[index].id, effect->id) &&
             lludp_uuid_equal(effects->list[index].sender_id, effect->sender_id)))
        index++;
    if (index == EFFECTS_MAX_PER_REGION)
        return false;
    if (index == effects->count)
        effects->count++;

    struct effect *kept = &effects->list[index];
    *kept = *effect;
    kept->data_size = (uint8_t)data.size;
    memcpy(kept->data, data.data, data.size);
    if (FORMS[effect->type].is_beam)
        kept->duration_s = fminf(effect->duration_s, EFFECT_LONGEST_BEAM_S);
    return true;
}

static float distance_squared(lludp_vec3 a, lludp_vec3 b)
{
    return glms_vec3_distance2(to_glm(a), to_glm(b));
}

size_t effects_choose(const struct effects *effects, lludp_uuid viewer_id, lludp_vec3 position,
                      const struct effect *chosen[EFFECTS_MAX_PER_VIEWER])
{
    float distances[EFFECTS_MAX_PER_VIEWER]; /* squared, and rising */
    float bound = EFFECT_RANGE_M * EFFECT_RANGE_M;
    size_t count = 0;
    for (size_t i = 0; i < effects->count; i++) {
        const struct effect *effect = &effects->list[i];
        const float distance = distance_squared(effect->origin, position);
        if (distance >= bound || lludp_uuid_equal(effect->sender_id, viewer_id))
            continue;
        size_t place = count < EFFECTS_MAX_PER_VIEWER ? count++ : count - 1;
        for (; place > 0 && distances[place - 1] > distance; place--) {
            distances[place] = distances[place - 1];
            chosen[place] = chosen[place - 1];
        }
        distances[place] = distance;
        chosen[place] = effect;
        if (count == EFFECTS_MAX_PER_VIEWER)
            bound = distances[count - 1];
    }
    return count;
}

bool sound_reaches(const struct sound *sound, lludp_vec3 listener)
{
    return distance_squared(sound->origin, listener) <= SOUND_RANGE_M * SOUND_RANGE_M;
}
