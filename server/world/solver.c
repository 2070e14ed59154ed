/* The two statics guard the engine's own process-wide state. */
#include "world/solver.h"

#include <pthread.h>

enum { ITERATIONS = 24 };

static const dReal SOFTNESS = 1e-9;
static const dReal HARMLESS_DEPTH_M = 0.001;
static const dReal FASTEST_SEPARATION_M_PER_S = 3; /* of things that were put inside each other */

static pthread_once_t engine_started = PTHREAD_ONCE_INIT;
static pthread_mutex_t mesh_lock = PTHREAD_MUTEX_INITIALIZER;

static void start_engine(void)
{
    dInitODE2(0);
}

bool solver_open(struct solver *solver)
{
    pthread_once(&engine_started, start_engine);
    if (!dAllocateODEDataForThread((unsigned)dAllocateMaskAll))
        return false;
    /* Worlds that have none of their own share one, which is not safe across threads. */
    solver->threading = dThreadingAllocateSelfThreadedImplementation();
    if (!solver->threading)
        return false;
    solver->world = dWorldCreate();
    solver->contacts = dJointGroupCreate(0);
    dWorldSetStepThreadingImplementation(
        solver->world, dThreadingImplementationGetFunctions(solver->threading), solver->threading);
    dWorldSetQuickStepNumIterations(solver->world, ITERATIONS);
    dWorldSetCFM(solver->world, SOFTNESS);
    dWorldSetContactSurfaceLayer(solver->world, HARMLESS_DEPTH_M);
    dWorldSetContactMaxCorrectingVel(solver->world, FASTEST_SEPARATION_M_PER_S);
    return true;
}

void solver_close(struct solver *solver)
{
    if (!solver->world)
        return;
    dJointGroupDestroy(solver->contacts);
    dWorldDestroy(solver->world);
    dThreadingFreeImplementation(solver->threading);
    *solver = (struct solver){0};
}

/* If the engine is short of memory, nothing moves. */
void solver_step(struct solver *solver, float seconds)
{
    dWorldQuickStep(solver->world, seconds);
    dJointGroupEmpty(solver->contacts);
}

void solver_lock_meshes(void)
{
    pthread_mutex_lock(&mesh_lock);
}

void solver_unlock_meshes(void)
{
    pthread_mutex_unlock(&mesh_lock);
}
