/* Keeps each avatar's animations, parcel and place in the two lists in step with its body. */
#include "world/crowd.h"

void crowd_init(struct crowd *crowd, struct world *world)
{
    *crowd = (struct crowd){.world = world};
    TAILQ_INIT(&crowd->movers);
    TAILQ_INIT(&crowd->changed);
}

static void note_change(struct crowd *crowd, struct avatar *avatar, unsigned changes)
{
    if (!avatar->changes)
        TAILQ_INSERT_TAIL(&crowd->changed, avatar, among_changed);
    avatar->changes |= changes;
}

static void set_moving(struct crowd *crowd, struct avatar *avatar, bool is_moving)
{
    if (is_moving && !avatar->is_moving)
        TAILQ_INSERT_TAIL(&crowd->movers, avatar, among_movers);
    else if (!is_moving && avatar->is_moving)
        TAILQ_REMOVE(&crowd->movers, avatar, among_movers);
    avatar->is_moving = is_moving;
}

static void follow_body(struct crowd *crowd, struct avatar *avatar)
{
    lludp_vec3 position = avatar->body.motion.position;
    const struct parcel *parcel = land_parcel_at(&crowd->world->land, position.x, position.y);
    unsigned changes = AVATAR_MOVED;
    if (animations_set_gait(&avatar->animations, avatar->body.gait))
        changes |= AVATAR_ANIMATED;
    if (parcel != avatar->parcel)
        changes |= AVATAR_ENTERED_PARCEL;
    avatar->parcel = parcel;
    note_change(crowd, avatar, changes);
    set_moving(crowd, avatar, !body_is_at_rest(&avatar->body));
}

bool crowd_add(struct crowd *crowd, struct avatar *avatar, lludp_vec3 position, lludp_vec3 look_at,
               lludp_time_ms now)
{
    *avatar = (struct avatar){.local_id = world_draw_local_id(crowd->world)};
    if (!avatar->local_id)
        return false;
    body_place(&avatar->body, crowd->world, position, look_at, now);
    animations_init(&avatar->animations, avatar->body.gait);
    follow_body(crowd, avatar);
    crowd->count++;
    return true;
}

void crowd_remove(struct crowd *crowd, struct avatar *avatar)
{
    set_moving(crowd, avatar, false);
    if (avatar->changes)
        TAILQ_REMOVE(&crowd->changed, avatar, among_changed);
    crowd->count--;
}

void crowd_steer(struct crowd *crowd, struct avatar *avatar, const struct controls *controls,
                 lludp_time_ms now)
{
    if (body_steer(&avatar->body, crowd->world, controls, now))
        follow_body(crowd, avatar);
}

void crowd_animate(struct crowd *crowd, struct avatar *avatar, lludp_uuid animation_id, bool start)
{
    if (start ? animations_start(&avatar->animations, animation_id)
              : animations_stop(&avatar->animations, animation_id))
        note_change(crowd, avatar, AVATAR_ANIMATED);
}

void crowd_step(struct crowd *crowd, lludp_time_ms now)
{
    struct avatar *next = TAILQ_FIRST(&crowd->movers);
    while (next) {
        struct avatar *avatar = next;
        next = TAILQ_NEXT(avatar, among_movers);
        body_advance(&avatar->body, crowd->world, now);
        follow_body(crowd, avatar);
    }
}

bool crowd_is_moving(const struct crowd *crowd)
{
    return !TAILQ_EMPTY(&crowd->movers);
}

struct avatar *crowd_take_change(struct crowd *crowd, unsigned *changes)
{
    struct avatar *avatar = TAILQ_FIRST(&crowd->changed);
    if (!avatar)
        return NULL;
    TAILQ_REMOVE(&crowd->changed, avatar, among_changed);
    *changes = avatar->changes;
    avatar->changes = 0;
    return avatar;
}
