/* Rights first, then the values, then the change. */
#include "region/edits.h"

#include "base/clock.h"
#include "base/text.h"
#include "region/authority.h"
#include "region/border_moves.h"
#include "region/placement.h"
#include "world/land_rights.h"

static bool may(struct edit edit, enum object_action action)
{
    return authority_over_object(edit.region, edit.agent, edit.prim, action, edit.error) &&
           effort_remains(&edit.agent->effort, edit.error);
}

/* These four follow a change, and give true so that they can end a chain. */

static bool show(struct edit edit, unsigned what)
{
    effort_spend(&edit.agent->effort, 1);
    changes_mark(edit.region, edit.prim, what);
    return true;
}

static bool show_form(struct edit edit)
{
    placement_update_prim(edit.region, edit.prim);
    return show(edit, LLUDP_CHANGED_DESCRIPTION);
}

static bool show_properties(struct edit edit)
{
    selections_publish(edit.region, edit.prim);
    return show(edit, LLUDP_CHANGED_DESCRIPTION);
}

static bool show_object(struct edit edit)
{
    struct object *object = edit.prim->object;
    placement_update(edit.region, object);
    for (size_t i = 0; i < object->prim_count; i++)
        changes_mark(edit.region, object->prims[i], LLUDP_CHANGED_DESCRIPTION);
    return true;
}

/* Before anything that visits every prim, since a refusal may take as long as the edit. */
static bool can_show_object(struct edit edit)
{
    effort_spend(&edit.agent->effort, edit.prim->object->prim_count - 1);
    return changes_have_crcs_for(edit.region, edit.prim->object, edit.error);
}

static bool leaves_region(struct edit edit, const struct transform *transform)
{
    return transform->has_position && prim_is_root(edit.prim) && !edit.prim->object->wearer &&
           convoys_can_reach(edit.region, transform->position);
}

static bool check_place(struct edit edit, lludp_vec3 position)
{
    const struct world *world = edit.region->world;
    if (!prim_is_root(edit.prim) || edit.prim->object->wearer)
        return true;
    if (!world_contains(world, position))
        return error_set_kind(edit.error, ERROR_REFUSED, "that is outside the region");
    return land_admits_object(world, edit.prim->object, position, &edit.agent->actor, edit.error);
}

static bool check_transform(struct edit edit, struct transform *transform)
{
    const bool reshapes =
        transform->has_size || (!transform->is_whole && edit.prim->object->prim_count > 1);
    return (!reshapes || may(edit, ACTION_MODIFY)) &&
           (!transform->has_position || leaves_region(edit, transform) ||
            check_place(edit, transform->position)) &&
           (!prim_is_root(edit.prim) || can_show_object(edit)) &&
           arranging_check(edit.prim, transform, edit.error);
}

static bool apply_transform(struct edit edit, const struct transform *transform)
{
    arranging_apply(edit.prim, transform);
    if (arranging_affects_children(edit.prim, transform))
        return show_object(edit);
    if (!prim_is_root(edit.prim))
        return show_form(edit);
    placement_update(edit.region, edit.prim->object);
    return show(edit, LLUDP_CHANGED_DESCRIPTION);
}

bool edits_transform(struct edit edit, struct transform transform)
{
    if (!may(edit, ACTION_MOVE))
        return false;
    if (transform.is_whole)
        edit.prim = object_root(edit.prim->object);
    if (!check_transform(edit, &transform))
        return false;
    if (leaves_region(edit, &transform))
        return border_moves_by_edit(edit.region, edit.agent, edit.prim->object, &transform,
                                    edit.error);
    if (arranging_is_done(edit.prim, &transform))
        return true;
    history_record(&edit.agent->history, edit.prim, &transform, clock_now_ms());
    return apply_transform(edit, &transform);
}

bool edits_retrace(struct edit edit, enum history_direction direction)
{
    if (!effort_remains(&edit.agent->effort, edit.error))
        return false;
    effort_spend(&edit.agent->effort, 1); /* for the search of the history */
    struct transform transform;
    if (!edit.prim || !history_peek(&edit.agent->history, edit.prim, direction, &transform))
        return true;
    if (!may(edit, ACTION_MOVE) || !check_transform(edit, &transform))
        return false;
    history_take(&edit.agent->history, edit.prim, direction);
    return apply_transform(edit, &transform);
}

bool edits_set_shape(struct edit edit, const lludp_shape *shape)
{
    return may(edit, ACTION_MODIFY) && forming_set_shape(edit.prim, shape, edit.error) &&
           show_form(edit);
}

bool edits_set_extra_param(struct edit edit, lludp_extra_param param, bool is_in_use)
{
    /* Every prim of an animated mesh is described as one. */
    const bool is_for_all = param.type == LLUDP_EXTRA_EXTENDED_MESH;
    return may(edit, ACTION_MODIFY) && (!is_for_all || can_show_object(edit)) &&
           forming_set_extra_param(edit.prim, param, is_in_use, edit.error) &&
           (is_for_all ? show_object(edit) : show_form(edit));
}

bool edits_set_textures(struct edit edit, lludp_bytes texture_entry)
{
    return may(edit, ACTION_MODIFY) &&
           (texture_entry.size > 0 ||
            error_set_kind(edit.error, ERROR_REFUSED, "the texture entry is empty")) &&
           prim_set_field(edit.prim, PRIM_TEXTURE_ENTRY, texture_entry, edit.error) &&
           show(edit, LLUDP_CHANGED_TEXTURES);
}

bool edits_set_material(struct edit edit, uint8_t material)
{
    return may(edit, ACTION_MODIFY) && forming_set_material(edit.prim, material, edit.error) &&
           show(edit, LLUDP_CHANGED_DESCRIPTION);
}

bool edits_set_click_action(struct edit edit, uint8_t action)
{
    return may(edit, ACTION_MODIFY) && forming_set_click_action(edit.prim, action, edit.error) &&
           show(edit, LLUDP_CHANGED_DESCRIPTION);
}

bool edits_set_category(struct edit edit, uint32_t category)
{
    if (!may(edit, ACTION_MODIFY))
        return false;
    edit.prim->category = category;
    return show_properties(edit);
}

bool edits_set_text(struct edit edit, enum prim_field field, const char *text)
{
    return may(edit, ACTION_MODIFY) &&
           prim_set_field(edit.prim, field, text_bytes(text), edit.error) && show_properties(edit);
}

bool edits_set_in_search(struct edit edit, bool is_in_search)
{
    if (!may(edit, ACTION_MODIFY))
        return false;
    edit.prim = object_root(edit.prim->object);
    edit.prim->flags &= ~(uint32_t)LLUDP_OBJECT_IN_SEARCH;
    edit.prim->flags |= is_in_search ? LLUDP_OBJECT_IN_SEARCH : 0;
    return show(edit, LLUDP_CHANGED_DESCRIPTION);
}

static bool check_new_flags(struct edit edit, uint32_t added)
{
    if (added & (LLUDP_OBJECT_PHYSICAL | LLUDP_OBJECT_TEMPORARY) && edit.prim->object->wearer)
        return error_set_kind(edit.error, ERROR_REFUSED,
                              "what is worn cannot be physical or temporary");
    if (added & LLUDP_OBJECT_PHYSICAL && object_root(edit.prim->object)->pcode != LLUDP_PCODE_PRIM)
        return error_set_kind(edit.error, ERROR_REFUSED, "trees and grass cannot be physical");
    if (added & LLUDP_OBJECT_PHYSICAL && edit.prim->object->prim_count > DYNAMICS_MAX_PRIMS)
        return error_set_kind(edit.error, ERROR_REFUSED,
                              "a physical object can have at most %d prims", DYNAMICS_MAX_PRIMS);
    return true;
}

/* A viewer sends one of these for each prim, with all that prim's flags as it last saw them. */
bool edits_set_flags(struct edit edit, const struct flag_edit *wanted)
{
    if (!may(edit, ACTION_MODIFY))
        return false;
    const struct object *object = edit.prim->object;
    const uint32_t changed = (edit.prim->flags ^ wanted->flags) & OBJECT_WIDE_FLAGS;
    if (!check_new_flags(edit, changed & wanted->flags) || (changed && !can_show_object(edit)))
        return false;
    if (wanted->has_physics) {
        if (!forming_set_physics(edit.prim, wanted->physics_shape, wanted->physics, edit.error))
            return false;
        selections_publish_physics(edit.region, edit.prim);
    }
    if (!changed)
        return !wanted->has_physics || show_form(edit);
    for (size_t i = 0; i < object->prim_count; i++)
        object->prims[i]->flags = (object->prims[i]->flags & ~changed) | (wanted->flags & changed);
    return show_object(edit);
}
