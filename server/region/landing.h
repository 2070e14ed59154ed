/* Where someone appears who logs in or teleports. For the region's thread. */
#pragma once

#include "region/state.h"

enum landing_kind {
    LANDING_EXACT,  /* home, the last place or an invitation: the place itself, if it is open */
    LANDING_ROUTED, /* a place that was asked for: telehubs and landing points apply */
};

/* Where those arrive who name no place. */
struct account_place landing_default(const struct region *region);

/* Turns any values into a place where the actor may be, or is ERROR_REFUSED. */
bool landing_choose(const struct region *region, const struct actor *actor, enum landing_kind kind,
                    struct account_place *place, struct error *error);

/* Whether any of the land is open to the actor. */
bool landing_is_possible(const struct region *region, const struct actor *actor);

/* For someone who is nowhere yet, and can land: another place will do. */
void landing_choose_any(const struct region *region, const struct actor *actor,
                        enum landing_kind kind, struct account_place *place);
