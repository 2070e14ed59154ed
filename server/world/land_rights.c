/* The rules of parcels. Where viewers grey out a control, these agree with them. */
#include "world/land_rights.h"

#include "base/clock.h"
#include "world/land_access.h"
#include "world/land_use.h"

static bool has_group_powers(const struct parcel *parcel, const struct actor *actor,
                             uint64_t powers)
{
    return !lludp_uuid_is_null(parcel->group_id) &&
           actor_has_powers(actor, parcel->group_id, powers);
}

bool land_is_held_by(const struct parcel *parcel, const struct actor *actor, uint64_t powers)
{
    return parcel->is_group_owned ? has_group_powers(parcel, actor, powers)
                                  : lludp_uuid_equal(parcel->owner_id, actor->id);
}

bool land_may_administer(const struct parcel *parcel, const struct actor *actor, uint64_t powers,
                         struct error *error)
{
    if (actor_rules_estate(actor) || land_is_held_by(parcel, actor, powers))
        return true;
    if (land_is_held_by(parcel, actor, 0))
        return error_set_kind(error, ERROR_REFUSED, "your role in the group does not allow it");
    return error_set_kind(error, ERROR_REFUSED, "this is not your land");
}

static bool is_listed(const struct parcel *parcel, lludp_uuid agent_id, uint32_t list)
{
    for (size_t i = 0; i < parcel->access_count; i++) {
        const struct parcel_access *entry = &parcel->access[i];
        if (entry->flags & list && lludp_uuid_equal(entry->agent_id, agent_id) &&
            !parcel_access_has_expired(entry, clock_unix_s()))
            return true;
    }
    return false;
}

enum land_entry land_entry_to(const struct world *world, const struct parcel *parcel,
                              const struct actor *actor)
{
    if (actor_rules_estate(actor) || land_is_held_by(parcel, actor, POWER_MANAGE_BANNED))
        return LAND_OPEN;
    /* Viewers have no control for PARCEL_USE_BAN_LIST, and show the list as in force without it. */
    if (is_listed(parcel, actor->id, PARCEL_ACCESS_BANNED))
        return LAND_BANNED;
    /* Viewers show the lack of this flag as "anyone can visit", whatever the group's flag says. */
    if (!(parcel->flags & PARCEL_USE_ACCESS_LIST) ||
        !(world->settings.flags & SETTING_ALLOW_PARCEL_ACCESS) ||
        land_is_held_by(parcel, actor, POWER_MANAGE_ALLOWED) ||
        is_listed(parcel, actor->id, PARCEL_ACCESS_ALLOWED))
        return LAND_OPEN;
    if (parcel->flags & PARCEL_USE_ACCESS_GROUP)
        return has_group_powers(parcel, actor, 0) ? LAND_OPEN : LAND_FOR_GROUP;
    return LAND_FOR_LISTED;
}

enum land_entry land_entry_at(const struct world *world, lludp_vec3 position,
                              const struct actor *actor)
{
    const enum land_entry entry =
        land_entry_to(world, land_parcel_at(&world->land, position.x, position.y), actor);
    if (entry == LAND_OPEN || world->settings.flags & SETTING_BLOCK_FLY_OVER)
        return entry;
    const float height_m = position.z - terrain_height_at(&world->terrain, position.x, position.y);
    const float reach_m = entry == LAND_BANNED ? LAND_BAN_HEIGHT_M : LAND_ACCESS_HEIGHT_M;
    return height_m > reach_m ? LAND_OPEN : entry;
}

bool land_may_enter(const struct world *world, lludp_vec3 position, const struct actor *actor,
                    struct error *error)
{
    static const char *const CAUSES[] = {
        [LAND_BANNED] = "you are banned from that parcel",
        [LAND_FOR_GROUP] = "that parcel is only for the members of its group",
        [LAND_FOR_LISTED] = "you are not on that parcel's access list",
    };
    const enum land_entry entry = land_entry_at(world, position, actor);
    return entry == LAND_OPEN || error_set_kind(error, ERROR_REFUSED, "%s", CAUSES[entry]);
}

bool land_nearest_place_outside(const struct world *world, const struct parcel *parcel,
                                const struct actor *actor, lludp_vec3 *position)
{
    const struct land *land = &world->land;
    bool is_open[LAND_MAX_PARCELS + 1] = {false}; /* by mark */
    for (size_t i = 0; i < land->parcel_count; i++)
        is_open[i + 1] = land_entry_to(world, land->parcels[i], actor) == LAND_OPEN;
    if (parcel)
        is_open[parcel->mark] = false;
    return land_use_nearest_place(land, is_open, position);
}

bool land_nearest_open_place(const struct world *world, const struct actor *actor,
                             lludp_vec3 *position)
{
    return land_entry_at(world, *position, actor) == LAND_OPEN ||
           land_nearest_place_outside(world, NULL, actor, position);
}

bool land_may_fly(const struct world *world, const struct parcel *parcel, const struct actor *actor)
{
    if (actor_rules_estate(actor))
        return true;
    return !(world->settings.flags & SETTING_BLOCK_FLY) &&
           (parcel->flags & PARCEL_ALLOW_FLY || land_is_held_by(parcel, actor, POWER_FLY));
}

bool land_allows_terraforming(const struct world *world, const struct parcel *parcel,
                              const struct actor *actor)
{
    if (actor_rules_estate(actor))
        return true;
    return !(world->settings.flags & SETTING_BLOCK_TERRAFORM) &&
           (parcel->flags & PARCEL_ALLOW_TERRAFORM ||
            land_is_held_by(parcel, actor, POWER_TERRAFORM));
}

bool land_may_make_sounds(const struct parcel *parcel, const struct actor *actor)
{
    return parcel->any_avatar_sounds || actor_rules_estate(actor) ||
           land_is_held_by(parcel, actor, POWER_SET_LAND_OPTIONS) ||
           (parcel->group_avatar_sounds && has_group_powers(parcel, actor, 0));
}

bool land_may_terraform(const struct world *world, const struct parcel *parcel,
                        const struct actor *actor, struct error *error)
{
    return land_allows_terraforming(world, parcel, actor) ||
           error_set_kind(error, ERROR_REFUSED, "%s",
                          world->settings.flags & SETTING_BLOCK_TERRAFORM
                              ? "this region does not allow terraforming"
                              : "the owner of this land does not allow it");
}

bool land_may_build(const struct parcel *parcel, const struct actor *actor, struct error *error)
{
    return parcel->flags & PARCEL_CREATE_OBJECTS || actor_rules_estate(actor) ||
           land_is_held_by(parcel, actor, POWER_BUILD) ||
           (parcel->flags & PARCEL_CREATE_GROUP_OBJECTS && has_group_powers(parcel, actor, 0)) ||
           error_set_kind(error, ERROR_REFUSED,
                          "the owner of this land does not let you build here");
}

bool land_has_room(const struct world *world, const struct parcel *parcel, size_t prim_count,
                   struct error *error)
{
    const struct land_holding holding = land_use_holding(world, parcel);
    return holding.prim_count + prim_count <= holding.capacity ||
           error_set_kind(error, ERROR_REFUSED, "this parcel is full: it holds %u prims",
                          holding.capacity);
}

static bool lets_object_in(const struct parcel *parcel, const struct object *object,
                           const struct actor *mover)
{
    const enum parcel_share share = land_use_share(parcel, object);
    return parcel->flags & PARCEL_ALLOW_ALL_OBJECT_ENTRY || share == SHARE_OWNER ||
           (share == SHARE_GROUP && parcel->flags & PARCEL_ALLOW_GROUP_OBJECT_ENTRY) ||
           (mover && (actor_rules_estate(mover) || land_is_held_by(parcel, mover, POWER_BUILD)));
}

bool land_admits_object(const struct world *world, const struct object *object, lludp_vec3 position,
                        const struct actor *mover, struct error *error)
{
    const struct parcel *parcel = land_parcel_at(&world->land, position.x, position.y);
    if (parcel == object->parcel)
        return true;
    if (!lets_object_in(parcel, object, mover))
        return error_set_kind(error, ERROR_REFUSED, "that parcel does not let objects in");
    return (object->parcel && lludp_uuid_equal(object->parcel->owner_id, parcel->owner_id)) ||
           land_has_room(world, parcel, object->prim_count, error);
}
