/* Capsules and rays against everything near them. */
#include "world/space.h"

#include "world/terrain_ray.h"

enum { TOUCHES_PER_PRIM = 8 };

/* A ray is followed in stretches of this length, so that it stops at its first hit. */
static const float RAY_STRETCH_M = 8;
static const float NEAR_M = 0.01F;
static const vec3s UP = {{0, 0, 1}};

struct search {
    struct world *world;
    struct space_filter filter;
    uint32_t effort_left;
    struct capsule capsule;
    struct probe probe;
    float first_entry, last_entry; /* of the prims that belong to a ray's present stretch */
    struct space_hit *hits;
    size_t count, capacity;
};

static struct search search_of(struct world *world, const struct space_filter *filter,
                               struct capsule capsule, vec3s motion, struct space_hit *hits)
{
    const struct bounds around = bounds_widen(capsule_bounds(capsule), NEAR_M);
    const vec3s centre = glms_vec3_center(around.min, around.max);
    return (struct search){
        .world = world,
        .filter = filter ? *filter : (struct space_filter){0},
        .effort_left = SPACE_QUERY_TRIANGLES,
        .capsule = capsule,
        .probe = {centre, glms_vec3_sub(around.max, centre), motion, 1},
        .hits = hits,
    };
}

static bool bounds_hold(const struct bounds *outer, const struct bounds *inner)
{
    return outer->min.x <= inner->min.x && outer->min.y <= inner->min.y &&
           outer->min.z <= inner->min.z && outer->max.x >= inner->max.x &&
           outer->max.y >= inner->max.y && outer->max.z >= inner->max.z;
}

static void visit_near(struct search *search, struct bounds near, space_visitor *visit)
{
    const struct space_nearby *nearby = search->filter.nearby;
    if (!nearby || nearby->count > SPACE_NEARBY_MAX_PRIMS || !bounds_hold(&nearby->bounds, &near)) {
        space_visit(search->world, near, visit, search);
        return;
    }
    for (uint32_t i = 0; i < nearby->count; i++) {
        if (bounds_overlap(&nearby->prims[i]->place.bounds, &near))
            visit(nearby->prims[i], search);
    }
}

static enum solidity shape_for(struct search *search, const struct prim *prim, struct shape *shape)
{
    const struct space_filter *filter = &search->filter;
    if (filter->accepts && !filter->accepts(prim, filter->context))
        return SOLIDITY_NONE;
    const enum solidity solidity = filter->sees_phantoms
                                       ? space_prim_look(search->world, prim, shape)
                                       : space_prim_shape(search->world, prim, shape);
    shape->effort_left = &search->effort_left;
    return solidity;
}

/* Keeps the hits in order, the deepest first. */
static void rank(struct search *search, const struct space_hit *hit)
{
    size_t place = search->count < search->capacity ? search->count++ : search->capacity;
    for (; place > 0 && search->hits[place - 1].touch.depth < hit->touch.depth; place--) {
        if (place < search->capacity)
            search->hits[place] = search->hits[place - 1];
    }
    if (place < search->capacity)
        search->hits[place] = *hit;
}

static bool overlap_prim(struct prim *prim, void *context)
{
    struct search *search = context;
    struct shape shape;
    if (shape_for(search, prim, &shape) != SOLIDITY_SOLID)
        return true;
    struct touch touches[TOUCHES_PER_PRIM];
    const size_t count = shape_overlap(&shape, search->capsule, touches, TOUCHES_PER_PRIM);
    for (size_t i = 0; i < count; i++)
        rank(search, &(struct space_hit){.touch = touches[i], .prim = prim});
    return true;
}

size_t space_overlap(struct world *world, struct capsule capsule, const struct space_filter *filter,
                     struct space_hit *hits, size_t capacity)
{
    struct search search = search_of(world, filter, capsule, glms_vec3_zero(), hits);
    search.capacity = capacity;
    visit_near(&search, capsule_bounds(capsule), overlap_prim);
    return search.count;
}

static void offer(struct search *search, const struct space_hit *hit)
{
    const vec3s motion = search->probe.motion;
    if (search->count > 0 && !touch_precedes(&hit->touch, &search->hits->touch, motion))
        return;
    *search->hits = *hit;
    search->count = 1;
    search->probe.reach = glm_min(1, hit->touch.fraction + NEAR_M / glms_vec3_norm(motion));
}

/* The box that stands in for a shape that is awaited or unknown. */
static bool sweep_stand_in(const struct search *search, const struct shape *box, bool is_awaited,
                           struct touch *touch)
{
    const struct capsule capsule = search->capsule;
    const vec3s motion = search->probe.motion;
    if (-motion.z <= hypotf(motion.x, motion.y))
        return false;
    const bool overlaps = shape_overlap(box, capsule, touch, 1) > 0;
    if (overlaps && is_awaited) {
        const vec3s sole = glms_vec3_muladds(UP, -capsule.radius, capsule.bottom);
        *touch = (struct touch){.point = sole};
    } else if ((overlaps && touch->depth > NEAR_M) || !shape_sweep(box, capsule, motion, touch)) {
        return false;
    }
    touch->normal = touch->face_normal = UP;
    return true;
}

static bool sweep_prim(struct prim *prim, void *context)
{
    struct search *search = context;
    if (probe_entry(&search->probe, &prim->place.bounds) > search->probe.reach)
        return true;
    struct shape shape;
    const enum solidity solidity = shape_for(search, prim, &shape);
    struct space_hit hit = {.prim = prim, .is_awaited = solidity == SOLIDITY_AWAITED};
    if (solidity == SOLIDITY_SOLID
            ? shape_sweep(&shape, search->capsule, search->probe.motion, &hit.touch)
            : solidity != SOLIDITY_NONE &&
                  sweep_stand_in(search, &shape, hit.is_awaited, &hit.touch))
        offer(search, &hit);
    return true;
}

static struct bounds swept_bounds(const struct probe *probe, float from, float to)
{
    return bounds_join(
        bounds_around(glms_vec3_muladds(probe->motion, from, probe->centre), probe->half_size),
        bounds_around(glms_vec3_muladds(probe->motion, to, probe->centre), probe->half_size));
}

bool space_sweep(struct world *world, struct capsule capsule, vec3s motion,
                 const struct space_filter *filter, struct space_hit *hit)
{
    struct search search = search_of(world, filter, capsule, motion, hit);
    visit_near(&search, swept_bounds(&search.probe, 0, 1), sweep_prim);
    return search.count > 0;
}

static bool cast_at_prim(struct prim *prim, void *context)
{
    struct search *search = context;
    const float entry = probe_entry(&search->probe, &prim->place.bounds);
    if (entry < search->first_entry || entry >= search->last_entry)
        return true;
    struct shape shape;
    const enum solidity solidity = shape_for(search, prim, &shape);
    struct space_hit hit = {.prim = prim, .is_awaited = solidity == SOLIDITY_AWAITED};
    if (solidity != SOLIDITY_NONE &&
        shape_cast_ray(&shape, search->capsule.bottom, search->probe.motion, &hit.touch))
        offer(search, &hit);
    return true;
}

static bool cast_at_prims(struct world *world, vec3s from, vec3s to,
                          const struct space_filter *filter, struct space_hit *hit)
{
    struct clipped_ray ray;
    if (!bounds_clip_ray(bounds_widen(prim_grid_extent(&world->prim_grid), 1), from, to, &ray))
        return false;
    struct search search =
        search_of(world, filter, (struct capsule){ray.from, ray.from, 0}, ray.motion, hit);
    const int stretches = 1 + (int)(glms_vec3_norm(ray.motion) / RAY_STRETCH_M);
    for (int i = 0; i < stretches && search.last_entry <= search.probe.reach; i++) {
        search.first_entry = search.last_entry;
        search.last_entry = (float)(i + 1) / (float)stretches;
        const struct bounds near =
            swept_bounds(&search.probe, search.first_entry, search.last_entry);
        space_visit(world, bounds_widen(near, NEAR_M), cast_at_prim, &search);
    }
    if (search.count > 0)
        hit->touch.fraction = ray.skipped + ray.kept * hit->touch.fraction;
    return search.count > 0;
}

bool space_cast_ray(struct world *world, vec3s from, vec3s to, const struct space_filter *filter,
                    struct space_hit *hit)
{
    struct touch ground;
    if ((filter && filter->skips_terrain) || !terrain_cast_ray(&world->terrain, from, to, &ground))
        return cast_at_prims(world, from, to, filter, hit);
    if (cast_at_prims(world, from, ground.point, filter, hit))
        hit->touch.fraction *= ground.fraction;
    else
        *hit = (struct space_hit){.touch = ground};
    return true;
}
