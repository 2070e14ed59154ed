/* Keeps each avatar's animations, parcel and place in the two lists in step with its body. */
#include "world/crowd.h"

#include "world/geometry.h"
#include "world/land_guard.h"
#include "world/land_rights.h"
#include "world/seats.h"
#include "world/space.h"

static const float STEP_FROM_SEAT_M = 0.6F;
static const float WAKING_DISTANCE_M = 0.1F;

void crowd_init(struct crowd *crowd, struct world *world)
{
    *crowd = (struct crowd){.world = world};
    TAILQ_INIT(&crowd->members);
    TAILQ_INIT(&crowd->movers);
    TAILQ_INIT(&crowd->changed);
    TAILQ_INIT(&crowd->sitters);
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

/* The parcel that it is on after this step. The rules are read only at a border, and above a closed
 * parcel. */
static const struct parcel *heed_borders(struct crowd *crowd, struct avatar *avatar)
{
    const struct world *world = crowd->world;
    const lludp_vec3 *at = &avatar->body.motion.position;
    const struct parcel *parcel = land_parcel_at(&world->land, at->x, at->y);
    if (avatar->actor && (parcel != avatar->parcel || avatar->is_over_closed_land)) {
        if (land_entry_at(world, *at, avatar->actor) != LAND_OPEN) {
            avatar->barring_local_id = parcel->local_id;
            note_change(crowd, avatar, AVATAR_BARRED);
            land_guard_turn_back(world, avatar->actor, &avatar->body, avatar->last_position);
            parcel = land_parcel_at(&world->land, at->x, at->y);
        }
        avatar->is_over_closed_land = land_entry_to(world, parcel, avatar->actor) != LAND_OPEN;
    }
    avatar->last_position = *at;
    return parcel;
}

static void follow_body(struct crowd *crowd, struct avatar *avatar)
{
    const struct parcel *parcel = heed_borders(crowd, avatar);
    unsigned changes = AVATAR_MOVED;
    if (animations_set_gait(&avatar->animations, avatar->body.gait))
        changes |= AVATAR_ANIMATED;
    if (parcel != avatar->parcel)
        changes |= AVATAR_ENTERED_PARCEL;
    if (body_presses_edge(&avatar->body))
        changes |= AVATAR_AT_EDGE;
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
    TAILQ_INSERT_TAIL(&crowd->members, avatar, among_members);
    crowd->count++;
    return true;
}

static void leave_seat(struct crowd *crowd, struct avatar *avatar)
{
    if (!avatar->seat.prim)
        return;
    TAILQ_REMOVE(&crowd->sitters, avatar, among_sitters);
    avatar->seat.prim = NULL;
    note_change(crowd, avatar, AVATAR_CHANGED_SEAT);
}

void crowd_remove(struct crowd *crowd, struct avatar *avatar)
{
    leave_seat(crowd, avatar);
    set_moving(crowd, avatar, false);
    if (avatar->changes)
        TAILQ_REMOVE(&crowd->changed, avatar, among_changed);
    TAILQ_REMOVE(&crowd->members, avatar, among_members);
    crowd->count--;
}

static void put_on_seat(struct crowd *crowd, struct avatar *avatar, lludp_time_ms now)
{
    lludp_vec3 position;
    lludp_quat rotation;
    seat_place_in_region(&avatar->seat, &position, &rotation);
    body_sit(&avatar->body, position, rotation, GAIT_SIT, now);
    follow_body(crowd, avatar);
}

void crowd_seat(struct crowd *crowd, struct avatar *avatar, const struct seat *seat,
                lludp_time_ms now)
{
    leave_seat(crowd, avatar);
    avatar->seat = *seat;
    TAILQ_INSERT_TAIL(&crowd->sitters, avatar, among_sitters);
    note_change(crowd, avatar, AVATAR_CHANGED_SEAT);
    put_on_seat(crowd, avatar, now);
}

void crowd_carry(struct crowd *crowd, const struct object *object, lludp_time_ms now)
{
    struct avatar *avatar;
    TAILQ_FOREACH(avatar, &crowd->sitters, among_sitters)
    {
        if (avatar->seat.prim->object != object)
            continue;
        if (seat_follow_prim(&avatar->seat))
            note_change(crowd, avatar, AVATAR_CHANGED_SEAT);
        put_on_seat(crowd, avatar, now);
    }
}

static bool is_not_the_seat(const struct prim *prim, void *context)
{
    const struct avatar *avatar = context;
    return prim != avatar->seat.prim;
}

/* Unless that is behind a wall. */
static lludp_vec3 place_before_seat(struct world *world, struct avatar *avatar)
{
    const vec3s from = to_glm(avatar->body.motion.position);
    const vec3s to = glms_vec3_muladds(to_glm(body_facing(&avatar->body)), STEP_FROM_SEAT_M, from);
    const struct space_filter walls = {
        .accepts = is_not_the_seat, .context = avatar, .skips_terrain = true};
    struct space_hit hit;
    return from_glm(space_cast_ray(world, from, to, &walls, &hit) ? from : to);
}

void crowd_stand_up(struct crowd *crowd, struct avatar *avatar, lludp_time_ms now)
{
    struct body *body = &avatar->body;
    if (body->footing != FOOTING_SEAT)
        return;
    const lludp_vec3 position =
        avatar->seat.prim ? place_before_seat(crowd->world, avatar) : body->motion.position;
    leave_seat(crowd, avatar);
    body_stand_up(body, crowd->world, position, now);
    follow_body(crowd, avatar);
}

void crowd_mark_seats(struct crowd *crowd, bool is_seat)
{
    const struct avatar *sitter;
    TAILQ_FOREACH(sitter, &crowd->sitters, among_sitters)
    {
        sitter->seat.prim->object->is_seat = is_seat;
    }
}

void crowd_vacate(struct crowd *crowd, const struct object *object, lludp_time_ms now)
{
    struct avatar *next = TAILQ_FIRST(&crowd->sitters);
    while (next) {
        struct avatar *avatar = next;
        next = TAILQ_NEXT(avatar, among_sitters);
        if (avatar->seat.prim->object == object)
            crowd_stand_up(crowd, avatar, now);
    }
}

lludp_motion avatar_shown_motion(const struct avatar *avatar)
{
    lludp_motion motion = avatar->body.motion;
    if (avatar->seat.prim) {
        motion.position = avatar->seat.position;
        motion.rotation = avatar->seat.rotation;
    }
    return motion;
}

/* Only a press counts: some clients hold these flags for as long as the posture lasts. */
static void heed_posture(struct crowd *crowd, struct avatar *avatar, uint32_t flags,
                         lludp_time_ms now)
{
    struct body *body = &avatar->body;
    const uint32_t pressed = flags & ~avatar->posture_flags;
    avatar->posture_flags = flags & (CONTROL_STAND_UP | CONTROL_SIT_ON_GROUND);
    if (pressed & CONTROL_STAND_UP) {
        crowd_stand_up(crowd, avatar, now);
    } else if (pressed & CONTROL_SIT_ON_GROUND && body->footing == FOOTING_GROUND) {
        body_sit(body, body->motion.position, body->motion.rotation, GAIT_SIT_ON_GROUND, now);
        follow_body(crowd, avatar);
    }
}

void crowd_steer(struct crowd *crowd, struct avatar *avatar, const struct controls *controls,
                 lludp_time_ms now)
{
    /* As in viewers, a parcel forbids taking off, and lets those pass who fly already. */
    struct controls heeded = *controls;
    if (heeded.flags & CONTROL_FLY && avatar->body.footing != FOOTING_FLIGHT && avatar->actor &&
        !land_may_fly(crowd->world, avatar->parcel, avatar->actor))
        heeded.flags &= ~(uint32_t)CONTROL_FLY;
    if (body_steer(&avatar->body, crowd->world, &heeded, now))
        follow_body(crowd, avatar);
    heed_posture(crowd, avatar, controls->flags, now);
}

void crowd_animate(struct crowd *crowd, struct avatar *avatar, lludp_uuid animation_id, bool start)
{
    if (start ? animations_start(&avatar->animations, animation_id)
              : animations_stop(&avatar->animations, animation_id))
        note_change(crowd, avatar, AVATAR_ANIMATED);
}

void crowd_pilot(struct crowd *crowd, struct avatar *avatar, lludp_vec3 target, lludp_time_ms now)
{
    crowd_stand_up(crowd, avatar, now);
    body_pilot(&avatar->body, crowd->world, target, now);
    follow_body(crowd, avatar);
}

void crowd_teleport(struct crowd *crowd, struct avatar *avatar, lludp_vec3 position,
                    lludp_vec3 look_at, lludp_time_ms now)
{
    struct body *body = &avatar->body;
    const struct body before = *body;
    leave_seat(crowd, avatar);
    body_place(body, crowd->world, position, look_at, now);
    body_resize(body, crowd->world, before.height_m, now);
    struct controls controls = before.controls;
    controls.rotation = body->controls.rotation;
    body_steer(body, crowd->world, &controls, now);
    follow_body(crowd, avatar);
}

void crowd_resume(struct crowd *crowd, struct avatar *avatar, const struct momentum *momentum,
                  const struct animations *animations, lludp_time_ms since, lludp_time_ms now)
{
    avatar->animations = *animations;
    note_change(crowd, avatar, AVATAR_ANIMATED);
    body_resume(&avatar->body, crowd->world, momentum, since);
    body_advance(&avatar->body, crowd->world, now);
    follow_body(crowd, avatar);
}

void crowd_resize(struct crowd *crowd, struct avatar *avatar, float height_m, lludp_time_ms now)
{
    if (!body_resize(&avatar->body, crowd->world, height_m, now))
        return;
    note_change(crowd, avatar, AVATAR_RESIZED);
    follow_body(crowd, avatar);
}

void crowd_wake(struct crowd *crowd, struct bounds place, lludp_time_ms now)
{
    place = bounds_widen(place, WAKING_DISTANCE_M);
    struct avatar *avatar;
    TAILQ_FOREACH(avatar, &crowd->members, among_members)
    {
        struct body *body = &avatar->body;
        const struct bounds room =
            figure_bounds(figure_of(body->height_m), to_glm(body->motion.position));
        if (avatar->seat.prim || !bounds_overlap(&room, &place))
            continue;
        if (body->footing != FOOTING_SEAT) {
            body_wake(body, crowd->world, now);
            follow_body(crowd, avatar);
        } else if (!body_has_kept_its_floor(body, crowd->world)) {
            crowd_stand_up(crowd, avatar, now);
        }
    }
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
