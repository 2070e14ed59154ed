/* One region's use of the Open Dynamics Engine. Each solver is for one thread.
 *
 * The engine ends the process on a number that is not finite, a zero rotation or a mass that is not
 * positive, so its callers pass it none. */
#pragma once

#include <ode/ode.h>

#include "world/geometry.h"

/* All zeros is closed. */
struct solver {
    dWorldID world;
    dJointGroupID contacts;
    dThreadingImplementationID threading;
};

bool solver_open(struct solver *solver);
void solver_close(struct solver *solver);

/* Moves the bodies, and forgets the contacts. */
void solver_step(struct solver *solver, float seconds);

/* Around anything that builds or collides a triangle mesh. Debian's build of the engine does that
 * in one buffer for the whole process. */
void solver_lock_meshes(void);
void solver_unlock_meshes(void);

static inline vec3s solver_vector(const dReal *vector)
{
    return (vec3s){{(float)vector[0], (float)vector[1], (float)vector[2]}};
}

static inline void solver_put_rotation(versors rotation, dQuaternion out)
{
    out[0] = rotation.w;
    out[1] = rotation.x;
    out[2] = rotation.y;
    out[3] = rotation.z;
}
