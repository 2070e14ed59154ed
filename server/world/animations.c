/* The set of animations that an avatar plays, and the ids under which viewers know the gaits. */
#include "world/animations.h"

static const lludp_uuid_text GAIT_IDS[] = {
    [GAIT_STAND] = {"2408fe9e-df1d-1d7d-f4ff-1384fa7b350f"},
    [GAIT_TURN_LEFT] = {"56e0ba0d-4a9f-7f27-6117-32f2ebbf6135"},
    [GAIT_TURN_RIGHT] = {"2d6daa51-3192-6794-8e2e-a15f8338ec30"},
    [GAIT_WALK] = {"6ed24bd8-91aa-4b12-ccc7-c97c857ab4e0"},
    [GAIT_RUN] = {"05ddbff8-aaa9-92a1-2b74-8fe77a29b445"},
    [GAIT_CROUCH] = {"201f3fdf-cb1f-dbec-201f-7333e328ae7c"},
    [GAIT_CROUCH_WALK] = {"47f5f6fb-22e5-ae44-f871-73aaaf4a6022"},
    [GAIT_PRE_JUMP] = {"7a4e87fe-de39-6fcb-6223-024b00893244"},
    [GAIT_JUMP] = {"2305bd75-1ca9-b03b-1faa-b176b8a8c49e"},
    [GAIT_FALL] = {"666307d9-a860-572d-6fd4-c3ab8865c094"},
    [GAIT_LAND] = {"7a17b059-12b2-41b1-570a-186368b6aa6f"},
    [GAIT_HARD_LAND] = {"f4f00d6e-b9fe-9292-f4cb-0ae06ea58d57"},
    [GAIT_HOVER] = {"4ae8016b-31b9-03bb-c401-b1ea941db41d"},
    [GAIT_HOVER_UP] = {"62c5de58-cb33-5743-3d07-9e4cd4352864"},
    [GAIT_HOVER_DOWN] = {"20f063ea-8306-2562-0b07-5c853b37b31e"},
    [GAIT_FLY_SLOWLY] = {"2b5a38b2-5e00-3a97-a495-4c826bc443e6"},
    [GAIT_FLY] = {"aec4610c-757f-bc4e-c092-c6e9caf18daf"},
    [GAIT_SIT] = {"1a5fe8ac-a804-8a5d-7cbd-56bd83184568"},
    [GAIT_SIT_ON_GROUND] = {"1a2bd58e-87ff-0df8-0b4c-53e047b0bb6e"},
};

static lludp_animation begin(struct animations *animations, lludp_uuid id)
{
    return (lludp_animation){.id = id, .sequence = (int32_t)(++animations->started & INT32_MAX)};
}

static void play_gait(struct animations *animations, enum gait gait)
{
    lludp_uuid id = {{0}};
    lludp_uuid_parse(GAIT_IDS[gait].text, sizeof GAIT_IDS[gait].text - 1, &id);
    animations->gait = gait;
    animations->playing[0] = begin(animations, id);
}

/* Among those that the viewer started; `count` if it is not there. */
static size_t index_of(const struct animations *animations, lludp_uuid id)
{
    size_t index = 1;
    while (index < animations->count && !lludp_uuid_equal(animations->playing[index].id, id))
        index++;
    return index;
}

void animations_init(struct animations *animations, enum gait gait)
{
    *animations = (struct animations){.count = 1};
    play_gait(animations, gait);
}

bool animations_set_gait(struct animations *animations, enum gait gait)
{
    if (gait == animations->gait)
        return false;
    play_gait(animations, gait);
    return true;
}

bool animations_start(struct animations *animations, lludp_uuid id)
{
    if (lludp_uuid_is_null(id) || animations->count == ANIMATIONS_MAX ||
        index_of(animations, id) < animations->count)
        return false;
    animations->playing[animations->count++] = begin(animations, id);
    return true;
}

bool animations_stop(struct animations *animations, lludp_uuid id)
{
    size_t index = index_of(animations, id);
    if (index == animations->count)
        return false;
    animations->count--;
    memmove(&animations->playing[index], &animations->playing[index + 1],
            (animations->count - index) * sizeof animations->playing[0]);
    return true;
}
