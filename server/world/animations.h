/* What one avatar is playing: the movement animation, which the server chooses, and then those
 * that its viewer has started. */
#pragma once

#include <lludp/entity.h>

/* With the movement animation. As many as fit one datagram. */
enum { ANIMATIONS_MAX = 32 };

enum gait {
    GAIT_STAND,
    GAIT_TURN_LEFT,
    GAIT_TURN_RIGHT,
    GAIT_WALK,
    GAIT_RUN,
    GAIT_CROUCH,
    GAIT_CROUCH_WALK,
    GAIT_PRE_JUMP,
    GAIT_JUMP,
    GAIT_FALL,
    GAIT_LAND,
    GAIT_HARD_LAND,
    GAIT_HOVER,
    GAIT_HOVER_UP,
    GAIT_HOVER_DOWN,
    GAIT_FLY_SLOWLY,
    GAIT_FLY,
    GAIT_SIT,
    GAIT_SIT_ON_GROUND,
};

struct animations {
    enum gait gait;
    uint32_t started; /* how many ever were, for their sequence numbers */
    size_t count;
    lludp_animation playing[ANIMATIONS_MAX]; /* the gait's is first */
};

void animations_init(struct animations *animations, enum gait gait);

/* Each returns whether the set changed. One that is playing is not started again, nor is any past
 * the limit; the gait's cannot be stopped. */
bool animations_set_gait(struct animations *animations, enum gait gait);
bool animations_start(struct animations *animations, lludp_uuid id);
bool animations_stop(struct animations *animations, lludp_uuid id);
