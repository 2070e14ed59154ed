/* What viewers show and play to those near: beams, gazes, pointing arms and sounds.
 *
 * Effects are frequent and none matters much. They gather for one step of the world, and each
 * viewer then gets the nearest few together, so a crowd's cost has a bound. */
#pragma once

#include <lludp/types.h>

enum {
    EFFECT_RANGE_M = 64,
    EFFECT_MAX_DATA_BYTES = 57,
    EFFECT_LONGEST_BEAM_S = 10,
    /* For each sender. Firestorm draws its selection beam as 17 effects, several times a second. */
    EFFECTS_BURST = 200,
    EFFECTS_PER_S = 100,
    /* In one step. */
    EFFECTS_MAX_PER_REGION = 512,
    EFFECTS_MAX_PER_VIEWER = 22, /* two datagrams */

    SOUND_RANGE_M = 100,
    SOUNDS_BURST = 20, /* for each sender */
    SOUNDS_PER_S = 5,
};

/* The protocol's numbers. */
enum effect_type {
    EFFECT_BEAM = 7,
    EFFECT_POINT = 9,
    EFFECT_SPHERE = 11,
    EFFECT_SPIRAL = 12,
    EFFECT_EDIT = 13,
    EFFECT_LOOK_AT = 14,
    EFFECT_POINT_AT = 15,
    EFFECT_RESET_SKELETON = 19,
};

struct effect {
    lludp_vec3 origin; /* where its sender is */
    lludp_uuid id, sender_id;
    float duration_s;
    uint8_t color[4];
    uint8_t type;
    uint8_t data_size;
    uint8_t data[EFFECT_MAX_DATA_BYTES];
};

/* All zeros is empty. */
struct effects {
    size_t count;
    struct effect list[EFFECTS_MAX_PER_REGION];
};

/* Adds the effect with that data, in place of an earlier one of its sender and id. False if there
 * is no room, if it is malformed, or if it would move someone else's head or arm. */
bool effects_add(struct effects *effects, const struct effect *effect, lludp_bytes data);

/* The nearest in range, but for the viewer's own. Returns how many. */
size_t effects_choose(const struct effects *effects, lludp_uuid viewer_id, lludp_vec3 position,
                      const struct effect *chosen[EFFECTS_MAX_PER_VIEWER]);

struct sound {
    lludp_uuid id, sender_id;
    lludp_vec3 origin;
    float gain; /* from 0 to 1 */
};

bool sound_reaches(const struct sound *sound, lludp_vec3 listener);
