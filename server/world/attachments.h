/* What an avatar wears. Attachments last for one visit: they are not among the world's objects, are
 * stored only in their items, and are not found by world_find_prim(). */
#pragma once

#include "world/crowd.h"

enum {
    ATTACHMENTS_MAX = 38,          /* on one avatar, HUDs included; what viewers assume */
    ATTACHMENTS_MAX_PRIMS = 10000, /* likewise: room for 38 of 256 prims */
    ATTACHMENTS_MAX_ITEMS = 20000, /* in the contents of those prims */
    ATTACHMENT_LAST_POINT = 55,
    ATTACHMENT_DEFAULT_POINT = 6, /* the right hand */
};

static inline bool attachment_point_exists(unsigned point)
{
    return point >= 1 && point <= ATTACHMENT_LAST_POINT;
}

/* Readies an object that is in no world to be worn. It goes to `point`, or if that
 * does not exist to where it was last worn. It keeps its offset only on that same point. A plant is
 * ERROR_REFUSED. */
bool attachment_prepare(struct object *object, unsigned point, struct error *error);

/* What some attachments add up to. */
struct burden {
    size_t count, prim_count, item_count;
};

struct burden burden_with(struct burden burden, const struct object *attachment);
/* ERROR_REFUSED if one avatar cannot wear so much. */
bool burden_check(struct burden burden, struct error *error);

/* Whether the avatar and the world have room for a prepared object, once what it replaces is off.
 */
bool attachments_have_room(const struct world *world, const struct avatar *avatar,
                           const struct object *object, bool replaces, struct error *error);

/* Takes a prepared object and gives it local ids. After a failure it stays the caller's. */
bool attachments_add(struct world *world, struct avatar *avatar, struct object *object,
                     struct error *error);
/* Gives the object back to the caller. */
void attachments_remove(struct world *world, struct object *object);

/* NULL if there is none. */
struct object *attachments_find_item(const struct avatar *avatar, lludp_uuid item_id);
struct object *attachments_find_point(const struct avatar *avatar, unsigned point);
/* By any of its prims. */
struct object *attachments_find_own(const struct world *world, const struct avatar *avatar,
                                    uint32_t local_id);

/* A prim that anyone wears, unless it is on a HUD of someone other than `onlooker`; else NULL. */
struct prim *attachments_find_prim(const struct world *world, const struct avatar *onlooker,
                                   uint32_t local_id);
struct prim *attachments_find_prim_by_id(const struct world *world, const struct avatar *onlooker,
                                         lludp_uuid id);
