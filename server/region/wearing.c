/* An item's attachment point is the low byte of its flags, or failing that is in its asset. */
#include "region/wearing.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/log.h"
#include "region/authority.h"
#include "region/object_items.h"
#include "world/attachments.h"

static void note_refusal(struct wearing *wearing, const struct error *error)
{
    if (error->kind == ERROR_FAILED)
        log_failure(error, "an attachment was not put on");
    if (!wearing->has_refusal)
        wearing->refusal = *error;
    wearing->has_refusal = true;
}

void wearing_add(struct wearing *wearing, lludp_uuid item_id, struct attachment_place place)
{
    for (size_t i = 0; i < wearing->count; i++) {
        if (lludp_uuid_equal(wearing->garments[i].item_id, item_id))
            return;
    }
    struct error error;
    if (!burden_check((struct burden){.count = wearing->count + 1}, &error)) {
        note_refusal(wearing, &error);
        return;
    }
    struct garment *garments = array_extend(wearing->garments, wearing->count, sizeof *garments);
    if (!garments) {
        error_no_memory(&error);
        note_refusal(wearing, &error);
        return;
    }
    wearing->garments = garments;
    garments[wearing->count++] = (struct garment){.item_id = item_id, .place = place};
}

static void add_if_object(const struct inventory_item *item, void *wearing)
{
    if (item->asset_type == ASSET_OBJECT)
        wearing_add(wearing, item->id, (struct attachment_place){0});
}

bool wearing_add_outfit(struct db *db, struct wearing *wearing, struct error *error)
{
    const struct inventory_visitor visitor = {.item = add_if_object, .context = wearing};
    return inventory_list_worn(db, wearing->owner_id, &visitor, error);
}

static bool load_garment(struct db *db, lludp_uuid owner_id, struct garment *garment,
                         struct burden *loaded, struct error *error)
{
    struct kept_item kept;
    if (!inventory_get_target(db, owner_id, garment->item_id, &kept, error))
        return false;
    const unsigned asked = garment->place.point, remembered = kept.item.flags & ITEM_SUBTYPE_BITS;
    const unsigned point = attachment_point_exists(asked) ? asked : remembered;
    struct object *object = object_item_load(db, &kept.item, error);
    if (!object || !attachment_prepare(object, point, error) ||
        !burden_check(burden_with(*loaded, object), error)) {
        object_destroy(object);
        return error_prefix(error, "\"%s\"", kept.name);
    }
    *loaded = burden_with(*loaded, object);
    object->item_id = kept.item.id;
    garment->object = object;
    garment->has_new_point = point != remembered;
    return true;
}

void wearing_load(struct db *db, struct wearing *wearing)
{
    struct burden loaded = {0};
    for (size_t i = 0; i < wearing->count; i++) {
        struct error error;
        if (!load_garment(db, wearing->owner_id, &wearing->garments[i], &loaded, &error))
            note_refusal(wearing, &error);
    }
}

bool wearing_has_new_points(const struct wearing *wearing)
{
    for (size_t i = 0; i < wearing->count; i++) {
        if (wearing->garments[i].has_new_point)
            return true;
    }
    return false;
}

static bool save_point(struct db *db, lludp_uuid owner_id, struct garment *garment,
                       struct error *error)
{
    if (!garment->changed_item)
        garment->changed_item = malloc(sizeof *garment->changed_item);
    if (!garment->changed_item)
        return error_no_memory(error);
    if (!inventory_get_item(db, owner_id, garment->object->item_id, garment->changed_item, error))
        return false;
    struct inventory_item *item = &garment->changed_item->item;
    item->flags = (item->flags & ~(uint32_t)ITEM_SUBTYPE_BITS) | garment->object->attachment_point;
    return inventory_set_flags(db, owner_id, item->id, item->flags, error);
}

bool wearing_save_points(struct db *db, struct wearing *wearing, struct error *error)
{
    for (size_t i = 0; i < wearing->count; i++) {
        struct garment *garment = &wearing->garments[i];
        if (garment->has_new_point && !save_point(db, wearing->owner_id, garment, error))
            return false;
    }
    return true;
}

void wearing_take_off(struct region *region, struct object *attachment)
{
    worn_saves_flush(region, attachment);
    region->observer.object_removed(attachment, region->observer.context);
    attachments_remove(region->world, attachment);
    object_destroy(attachment);
}

bool wearing_may_change(const struct agent *agent, struct error *error)
{
    return authority_is_present(agent, error) &&
           (!agent->is_packed ||
            error_set_kind(error, ERROR_REFUSED, "you are between two regions"));
}

bool wearing_attach(struct region *region, struct agent *agent, struct object *object,
                    bool replaces, struct error *error)
{
    struct avatar *avatar = &agent->avatar;
    const unsigned freed_point = replaces ? object->attachment_point : 0;
    bool is_on = wearing_may_change(agent, error) &&
                 attachments_have_room(region->world, avatar, object, replaces, error);
    for (struct object *old; is_on && (old = attachments_find_point(avatar, freed_point));)
        wearing_take_off(region, old);
    is_on = is_on && attachments_add(region->world, avatar, object, error);
    if (is_on)
        region->observer.object_added(object, region->observer.context);
    else
        object_destroy(object);
    upkeep_renew_id_limits(region);
    return is_on;
}

void wearing_put_on(struct region *region, struct agent *agent, struct wearing *wearing)
{
    for (size_t i = 0; i < wearing->count; i++) {
        struct garment *garment = &wearing->garments[i];
        if (!garment->object || attachments_find_item(&agent->avatar, garment->object->item_id))
            continue;
        struct error error;
        if (worn_saves_await_item(&region->worn_saves, garment->object->item_id)) {
            error_set_kind(&error, ERROR_REFUSED, "its last changes are still being saved");
            note_refusal(wearing, &error);
            continue;
        }
        if (!wearing_attach(region, agent, garment->object, garment->place.replaces, &error))
            note_refusal(wearing, &error);
        garment->object = NULL;
    }
}

void wearing_free(struct wearing *wearing)
{
    for (size_t i = 0; i < wearing->count; i++) {
        object_destroy(wearing->garments[i].object);
        free(wearing->garments[i].changed_item);
    }
    free(wearing->garments);
}
