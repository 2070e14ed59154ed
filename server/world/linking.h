/* Linking and unlinking: some of a world's objects are replaced by others that have the same prims.
 *
 * It is planned first, on copies, which can be stored; the world changes only when the plan is
 * applied. No prim moves in the region or changes its ids. */
#pragma once

#include "base/actor.h"
#include "world/object_set.h"
#include "world/world.h"

enum { LINK_MAX_PRIMS = 2048 }; /* see also EDIT_MAX_CHILD_DISTANCE_M */

/* All zeros is an empty plan. */
struct relinking {
    struct object_set before; /* the world's */
    struct object_set after;  /* the plan's own, until it is applied */
};

/* Both take an empty plan and prims on the ground, among which repeats do no harm. They check the
 * limits and the rules of parcels, but no rights over objects. `before` stays empty if there is
 * nothing to do. Each prim that gets another root, and a physical root, has a CRC of 0 in the
 * plan. */

/* Joins the objects of all the prims to that of the first, in their order. */
bool linking_plan_link(const struct world *world, const struct actor *actor,
                       struct prim *const *prims, size_t count, struct relinking *plan,
                       struct error *error);
/* Each of the prims becomes an object. What is left of an object stays linked, under its first. */
bool linking_plan_unlink(const struct world *world, const struct actor *actor,
                         struct prim *const *prims, size_t count, struct relinking *plan,
                         struct error *error);

/* Takes `before` out of the world and destroys it. `after` then holds the world's own prims, at
 * their old addresses, and is the caller's to add to the world; so is its array to free. */
void linking_apply(struct world *world, struct relinking *plan);

/* Of a plan that was not applied. */
void linking_discard(struct relinking *plan);
