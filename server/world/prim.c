/* Building, checking and freeing objects. */
#include "world/prim.h"

#include <float.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/random.h"
#include "world/checks.h"

struct object *object_create(struct error *error)
{
    struct object *object = calloc(1, sizeof *object);
    if (!object)
        error_no_memory(error);
    return object;
}

void prim_destroy(struct prim *prim)
{
    for (size_t i = 0; i < prim->item_count; i++) {
        free(prim->items[i].name);
        free(prim->items[i].description);
    }
    free(prim->items);
    free(prim->fields);
    free(prim);
}

void object_destroy(struct object *object)
{
    if (!object)
        return;
    for (size_t i = 0; i < object->prim_count; i++)
        prim_destroy(object->prims[i]);
    free(object->prims);
    free(object);
}

struct prim *object_add_prim(struct object *object, struct error *error)
{
    if (object->prim_count == OBJECT_MAX_PRIMS) {
        error_set_kind(error, ERROR_REFUSED, "it has more than %d prims", OBJECT_MAX_PRIMS);
        return NULL;
    }
    struct prim **prims = array_extend(object->prims, object->prim_count, sizeof(struct prim *));
    if (prims)
        object->prims = prims;
    struct prim *prim = prims ? malloc(sizeof *prim) : NULL;
    if (!prim) {
        error_no_memory(error);
        return NULL;
    }
    *prim = (struct prim){.object = object};
    prims[object->prim_count++] = prim;
    return prim;
}

struct prim_item *prim_add_item(struct prim *prim, struct error *error)
{
    if (prim->item_count == PRIM_MAX_ITEMS) {
        error_set_kind(error, ERROR_REFUSED, "a prim holds more than %d items", PRIM_MAX_ITEMS);
        return NULL;
    }
    struct prim_item *items = array_extend(prim->items, prim->item_count, sizeof *items);
    if (!items) {
        error_no_memory(error);
        return NULL;
    }
    prim->items = items;
    return &items[prim->item_count++];
}

static bool copy_item(struct prim *prim, const struct prim_item *original, struct error *error)
{
    struct prim_item *item = prim_add_item(prim, error);
    if (!item)
        return false;
    *item = *original;
    item->name = strdup(original->name);
    item->description = strdup(original->description);
    return (item->name && item->description) || error_no_memory(error);
}

struct prim *object_add_copy(struct object *object, const struct prim *original,
                             struct error *error)
{
    struct prim *prim = object_add_prim(object, error);
    if (!prim)
        return NULL;
    memcpy(prim, original, offsetof(struct prim, place));
    prim->object = object;
    prim->items = NULL;
    prim->item_count = 0;
    prim->fields = NULL;
    bool is_copied = prim_copy_fields(prim, original, error);
    for (size_t i = 0; is_copied && i < original->item_count; i++)
        is_copied = copy_item(prim, &original->items[i], error);
    return is_copied ? prim : NULL;
}

struct object *object_create_like(const struct object *original, struct error *error)
{
    struct object *object = object_create(error);
    if (object) {
        memcpy(object, original, offsetof(struct object, is_reserved));
        object->prims = NULL;
        object->prim_count = 0;
    }
    return object;
}

struct object *object_copy(const struct object *object, struct error *error)
{
    struct object *copy = object_create_like(object, error);
    for (size_t i = 0; copy && i < object->prim_count; i++) {
        if (!object_add_copy(copy, object->prims[i], error)) {
            object_destroy(copy);
            return NULL;
        }
    }
    return copy;
}

bool object_is_held(const struct object *object)
{
    for (size_t i = 0; i < object->prim_count; i++) {
        if (object->prims[i]->hold_count > 0)
            return true;
    }
    return false;
}

size_t object_item_count(const struct object *object)
{
    size_t count = 0;
    for (size_t i = 0; i < object->prim_count; i++)
        count += object->prims[i]->item_count;
    return count;
}

void object_renew_ids(struct object *object)
{
    for (size_t i = 0; i < object->prim_count; i++) {
        struct prim *prim = object->prims[i];
        prim->id = random_uuid();
        prim->local_id = prim->crc = 0;
    }
}

static bool pcode_is_drawable(uint8_t pcode)
{
    return pcode == LLUDP_PCODE_PRIM || pcode == LLUDP_PCODE_GRASS ||
           pcode == LLUDP_PCODE_NEW_TREE || pcode == LLUDP_PCODE_TREE;
}

/* What is wrong with the prim, or NULL. */
static const char *settle_prim(struct prim *prim)
{
    const float reach_m = prim_is_root(prim) ? FLT_MAX : PRIM_MAX_SIZE_M;
    if (lludp_uuid_is_null(prim->id))
        return "has no id";
    if (!pcode_is_drawable(prim->pcode))
        return "is neither a prim nor a plant";
    if (!vector_is_within(prim->position, -reach_m, reach_m))
        return "has a position that is out of range";
    if (!rotation_normalise(&prim->rotation))
        return "has a rotation that is not finite";
    if (!vector_is_within(prim->scale, 0, PRIM_MAX_SIZE_M))
        return "has a size that is out of range";
    if (!vector_is_within(prim->spin_rad_per_s, -PRIM_MAX_SPIN_RAD_PER_S, PRIM_MAX_SPIN_RAD_PER_S))
        return "has a spin that is out of range";
    for (size_t i = 0; i < prim->item_count; i++) {
        if (!text_is_within(prim->items[i].name, PRIM_MAX_TEXT_BYTES) ||
            !text_is_within(prim->items[i].description, PRIM_MAX_TEXT_BYTES))
            return "holds an item whose name or description is malformed or too long";
    }
    if (prim->physics_shape > PHYSICS_SHAPE_CONVEX_HULL ||
        (prim->physics_shape == PHYSICS_SHAPE_NONE && prim_is_root(prim)))
        prim->physics_shape = PHYSICS_SHAPE_PRIM;
    prim->flags &= ~(uint32_t)LLUDP_OBJECT_INVENTORY_EMPTY;
    prim->flags |= prim->item_count == 0 ? LLUDP_OBJECT_INVENTORY_EMPTY : 0;
    return NULL;
}

bool object_check(struct object *object, struct error *error)
{
    if (object->prim_count == 0)
        return error_set_kind(error, ERROR_REFUSED, "it has no prims");
    if (!vector_is_within(object->attachment_offset, -PRIM_MAX_SIZE_M, PRIM_MAX_SIZE_M))
        object->attachment_offset = (lludp_vec3){0};
    for (uint32_t i = 0; i < object->prim_count; i++) {
        const char *fault = settle_prim(object->prims[i]);
        if (fault)
            return error_set_kind(error, ERROR_REFUSED, "prim %u %s", i + 1, fault);
    }
    return true;
}

struct prim_item *prim_find_item(const struct prim *prim, lludp_uuid id)
{
    for (size_t i = 0; i < prim->item_count; i++) {
        if (lludp_uuid_equal(prim->items[i].id, id))
            return &prim->items[i];
    }
    return NULL;
}
