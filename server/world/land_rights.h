/* What a person may do on a parcel.
 *
 * Gods and the estate's managers may do all of it. A parcel's owner may do all that the region's
 * settings leave open. On land that a group owns, its members' powers stand in for the owner. Those
 * that take an error give ERROR_REFUSED, with a cause that can be shown to the user. */
#pragma once

#include "base/actor.h"
#include "world/world.h"

/* Whether the actor is the owner, or has all of `powers` (POWER_...) in the group that is. */
bool land_is_held_by(const struct parcel *parcel, const struct actor *actor, uint64_t powers);

/* As that, or it rules the estate. */
bool land_may_administer(const struct parcel *parcel, const struct actor *actor, uint64_t powers,
                         struct error *error);

enum land_entry { LAND_OPEN, LAND_BANNED, LAND_FOR_GROUP, LAND_FOR_LISTED };

/* A ban holds up to LAND_BAN_HEIGHT_M above the ground, the other rules up to the lower height.
 * With SETTING_BLOCK_FLY_OVER all of them hold at every height. */
enum { LAND_ACCESS_HEIGHT_M = 50, LAND_BAN_HEIGHT_M = 5000 };

/* Whether the parcel lets the actor in, or else why not. */
enum land_entry land_entry_to(const struct world *world, const struct parcel *parcel,
                              const struct actor *actor);
/* The same for one place, which may be above the parcel's rules. */
enum land_entry land_entry_at(const struct world *world, lludp_vec3 position,
                              const struct actor *actor);
bool land_may_enter(const struct world *world, lludp_vec3 position, const struct actor *actor,
                    struct error *error);

/* The place itself if the actor may be there, or else the nearest one where it may, with the same
 * z. False if all of the region is closed to it. */
bool land_nearest_open_place(const struct world *world, const struct actor *actor,
                             lludp_vec3 *position);
/* The nearest open place on any other parcel. */
bool land_nearest_place_outside(const struct world *world, const struct parcel *parcel,
                                const struct actor *actor, lludp_vec3 *position);

bool land_may_fly(const struct world *world, const struct parcel *parcel,
                  const struct actor *actor);
bool land_allows_terraforming(const struct world *world, const struct parcel *parcel,
                              const struct actor *actor);
/* Whether its avatar may play sounds, as in gestures. */
bool land_may_make_sounds(const struct parcel *parcel, const struct actor *actor);
bool land_may_terraform(const struct world *world, const struct parcel *parcel,
                        const struct actor *actor, struct error *error);

/* Between someone on one parcel and someone on another, either way. `b` is NULL for land in another
 * region, which is judged there or by its viewers. */
static inline bool land_carries_chat(const struct parcel *a, const struct parcel *b)
{
    return a == b || (a->see_avatars && (!b || b->see_avatars));
}

static inline bool land_carries_sound(const struct parcel *a, const struct parcel *b)
{
    return a == b || !((a->flags | (b ? b->flags : 0)) & PARCEL_SOUND_LOCAL);
}

/* Whether it may create or rez objects there. Room is a separate question. */
bool land_may_build(const struct parcel *parcel, const struct actor *actor, struct error *error);

/* Whether that many more prims fit. The parcels of one owner share their allowance. */
bool land_has_room(const struct world *world, const struct parcel *parcel, size_t prim_count,
                   struct error *error);

/* Whether one of the world's objects may move from where its root is to `position`: the rules for
 * entry and room of another parcel. `mover` is NULL when nobody is moving it, as under physics. */
bool land_admits_object(const struct world *world, const struct object *object, lludp_vec3 position,
                        const struct actor *mover, struct error *error);
