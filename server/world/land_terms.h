/* A parcel's settings and its owner. */
#pragma once

#include "base/actor.h"
#include "world/world.h"

struct terms_outcome {
    bool has_changed;
    bool changes_overlay;
    const char *withheld; /* a setting that the actor's role may not change, or NULL */
};

/* Gives the parcel those settings of `wanted` that differ from its own; `wanted` comes from
 * parcel_copy(), and is left with the old values. Viewers send every setting each time, so one that
 * a group member's role does not cover is only passed over. A bad value, or an actor who may change
 * none of those that differ, is ERROR_REFUSED and changes nothing. */
bool land_terms_change(struct world *world, struct parcel *parcel, struct parcel *wanted,
                       const struct actor *actor, struct terms_outcome *outcome,
                       struct error *error);

void land_terms_end_sale(struct parcel *parcel);

/* The new owner starts with no sale, passes or listing in search. Unless the owner is the parcel's
 * group, it also starts with no group and no rules of access. Nobody's rights are checked. */
void land_terms_pass(struct world *world, struct parcel *parcel, lludp_uuid owner_id,
                     bool is_group);
/* The same for a copy, which no world counts objects on. */
void land_terms_set_owner(struct parcel *parcel, lludp_uuid owner_id, bool is_group);

bool land_terms_may_deed(const struct parcel *parcel, const struct actor *actor,
                         lludp_uuid group_id, struct error *error);
