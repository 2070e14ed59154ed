/* Moves a set of rigid bodies through a slice of time. Only dynamics.c uses it. */
#pragma once

#include "world/rigid.h"

enum {
    MECHANICS_SLICE_HZ = 60,
    /* Of one body in one slice: with the ground, with what else stands still, and with other
       bodies. */
    MECHANICS_MAX_CONTACTS = 24,
};

/* Whether it meets anything but the ground. */
bool mechanics_meets_prims(const struct world *world, const struct rigid *rigid);

/* Each body has its scenery. `still_prims` accepts the prims that are not among the bodies. */
void mechanics_advance(struct solver *solver, struct world *world, struct rigid *const *bodies,
                       size_t count, const struct space_filter *still_prims);
