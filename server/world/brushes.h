/* The terrain tools: what one stroke does to the ground. */
#pragma once

#include "base/actor.h"
#include "world/land_use.h"

/* The protocol's numbers. */
enum brush {
    BRUSH_LEVEL,
    BRUSH_RAISE,
    BRUSH_LOWER,
    BRUSH_SMOOTH,
    BRUSH_ROUGHEN,
    BRUSH_REVERT,
    BRUSH_COUNT,
};

enum {
    STROKE_MAX_RADIUS_M = 32,
    STROKE_MAX_STRENGTH = 1000,
    STROKE_MAX_AREA_M2 = 512 * 512,
};

/* As a viewer sent it. An area that is a point takes a round brush, which fades towards its rim. */
struct stroke {
    unsigned brush;
    float strength; /* the brush's force times its seconds; metres, for raising and lowering */
    float level_m;  /* for BRUSH_LEVEL */
    float radius_m;
    struct land_rectangle area;
    int32_t parcel_local_id; /* if above 0, only that parcel is touched */
};

/* A range of patches, with the ends included. */
struct patch_range {
    uint32_t west, south, east, north;
};

/* Refuses a stroke that is malformed, too large, or touches no land that the actor may terraform.
 * Otherwise says which patches it can reach. */
bool stroke_check(const struct world *world, const struct stroke *stroke, const struct actor *actor,
                  struct patch_range *reach, struct error *error);

static inline bool stroke_is_round(const struct stroke *stroke)
{
    return stroke->area.west == stroke->area.east && stroke->area.south == stroke->area.north;
}

/* The first parcel that a checked stroke reaches and that the actor does not hold, or NULL. */
const struct parcel *stroke_find_others_land(const struct world *world, const struct stroke *stroke,
                                             const struct actor *actor);

/* What a checked stroke makes of one patch. It leaves alone what is not the actor's to terraform,
 * and unless the actor is a god it keeps within the region's limits from the baked heights. */
void stroke_apply(const struct world *world, const struct stroke *stroke, const struct actor *actor,
                  uint32_t patch, struct patch_heights *result);

/* Whether the actor may change the height of that place. */
bool stroke_may_touch(const struct world *world, const struct actor *actor, uint32_t x, uint32_t y);
