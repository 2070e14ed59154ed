#include "region/terraforming.h"

#include <stdlib.h>

#include "base/clock.h"
#include "region/audit.h"
#include "region/parcels.h"
#include "region/stewardship.h"

static bool are_equal(const struct patch_heights *one, const struct patch_heights *other)
{
    for (size_t row = 0; row < TERRAIN_PATCH_M; row++) {
        for (size_t column = 0; column < TERRAIN_PATCH_M; column++) {
            if (one->at[row][column] != other->at[row][column])
                return false;
        }
    }
    return true;
}

/* False if the patch has those heights already. */
static bool set_patch(struct region *region, uint32_t patch, const struct patch_heights *heights)
{
    struct terrain *terrain = &region->world->terrain;
    struct patch_heights present;
    terrain_get_patch(terrain, patch, &present);
    if (are_equal(&present, heights))
        return false;
    terrain_set_patch(terrain, patch, heights);
    disturbances_add_patch(&region->world->disturbances, terrain, patch);
    changes_mark_patch(region, patch);
    region->observer.patch_changed(patch, region->observer.context);
    return true;
}

static bool apply(struct region *region, const struct agent *agent,
                  const struct patch_change *changes, size_t count, struct error *error)
{
    for (size_t i = 0; i < count; i++) {
        if (!terrain_keep_baked(&region->world->terrain, changes[i].patch, error))
            return false;
    }
    const lludp_time_ms now = clock_now_ms();
    for (size_t i = 0; i < count; i++) {
        if (set_patch(region, changes[i].patch, &changes[i].after))
            terrain_history_note(&region->terrain_history, agent->actor.id, &changes[i], now);
    }
    return true;
}

/* A held brush is many strokes a second, so they share an entry. Each entry counts as a deed. */
static bool audit_stroke(const struct region *region, struct agent *agent,
                         const struct stroke *stroke, struct error *error)
{
    const struct parcel *parcel =
        actor_rules_estate(&agent->actor)
            ? stroke_find_others_land(region->world, stroke, &agent->actor)
            : NULL;
    const lludp_time_ms now = clock_now_ms();
    if (!parcel || (parcel->local_id == agent->audited_stroke.local_id &&
                    now - agent->audited_stroke.time_ms < TERRAFORMING_AUDIT_PERIOD_MS))
        return true;
    if (!stewardship_may_act(agent, error))
        return false;
    agent->audited_stroke.local_id = parcel->local_id;
    agent->audited_stroke.time_ms = now;
    parcels_audit(region, agent, parcel, POWER_TERRAFORM, "terraformed");
    return true;
}

bool terraforming_stroke(struct region *region, struct agent *agent, const struct stroke *stroke,
                         struct error *error)
{
    const struct world *world = region->world;
    struct patch_range reach;
    if (!stroke_check(world, stroke, &agent->actor, &reach, error) ||
        !changes_are_saved(region, error))
        return false;
    if (!stroke_is_round(stroke) &&
        !allowance_spend(&region->terraforming_allowance, TERRAFORMING_AREA_BURST,
                         TERRAFORMING_AREAS_PER_S, clock_now_ms()))
        return error_set_kind(error, ERROR_REFUSED,
                              "too many areas are being edited; wait a moment");
    if (!audit_stroke(region, agent, stroke, error))
        return false;
    const uint32_t columns = reach.east - reach.west + 1;
    const uint32_t count = columns * (reach.north - reach.south + 1);
    struct patch_change *changes = malloc(count * sizeof *changes);
    if (!changes)
        return error_no_memory(error);
    for (uint32_t i = 0; i < count; i++) {
        struct patch_change *change = &changes[i];
        change->patch = (reach.south + i / columns) * terrain_patches_per_side(&world->terrain) +
                        reach.west + i % columns;
        terrain_get_patch(&world->terrain, change->patch, &change->before);
        stroke_apply(world, stroke, &agent->actor, change->patch, &change->after);
    }
    const bool is_done = apply(region, agent, changes, count, error);
    free(changes);
    return is_done;
}

bool terraforming_undo(struct region *region, const struct agent *agent, struct error *error)
{
    if (!changes_are_saved(region, error))
        return false;
    struct terrain_step *step = terrain_history_take(&region->terrain_history, agent->actor.id);
    if (!step)
        return error_set_kind(error, ERROR_REFUSED, "you have no recent change to the ground");
    for (size_t i = 0; i < step->count; i++) {
        struct patch_heights heights;
        terrain_history_undo(region->world, &agent->actor, &step->changes[i], &heights);
        set_patch(region, step->changes[i].patch, &heights);
    }
    terrain_step_destroy(step);
    return true;
}

bool terraforming_may_replace(const struct agent *agent, struct error *error)
{
    return agent->actor.owns_estate || agent->actor.god_level > 0 ||
           error_set_kind(error, ERROR_REFUSED, "only the estate's owner may do that");
}

/* Earlier steps cannot be undone afterwards: that would change the baked ground too. */
static void bake(struct region *region)
{
    struct terrain *terrain = &region->world->terrain;
    for (uint32_t patch = 0; patch < terrain_patch_count(terrain); patch++) {
        if (terrain->baked[patch])
            changes_mark_patch(region, patch);
        free(terrain->baked[patch]);
        terrain->baked[patch] = NULL;
    }
    terrain_history_clear(&region->terrain_history);
}

bool terraforming_bake(struct region *region, const struct agent *agent, struct error *error)
{
    if (!terraforming_may_replace(agent, error) || !changes_are_saved(region, error))
        return false;
    bake(region);
    audit_note(region, agent, "baked the terrain");
    return true;
}

bool terraforming_revert(struct region *region, const struct agent *agent, struct error *error)
{
    if (!terraforming_may_replace(agent, error) || !changes_are_saved(region, error))
        return false;
    const struct terrain *terrain = &region->world->terrain;
    for (uint32_t patch = 0; patch < terrain_patch_count(terrain); patch++) {
        if (terrain->baked[patch])
            set_patch(region, patch, terrain->baked[patch]);
    }
    bake(region);
    audit_note(region, agent, "reverted the terrain");
    return true;
}

bool terraforming_replace(struct region *region, const struct agent *agent,
                          const struct terrain *terrain, struct error *error)
{
    if (!terraforming_may_replace(agent, error) || !changes_are_saved(region, error))
        return false;
    if (terrain->size_m != region->world->size_m)
        return error_set_kind(error, ERROR_REFUSED, "it is %u m square, and the region %u m",
                              terrain->size_m, region->world->size_m);
    for (uint32_t patch = 0; patch < terrain_patch_count(terrain); patch++) {
        struct patch_heights heights;
        terrain_get_patch(terrain, patch, &heights);
        set_patch(region, patch, &heights);
    }
    bake(region);
    audit_note(region, agent, "uploaded new terrain");
    return true;
}
