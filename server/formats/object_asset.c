/* An asset is one object, or a CoalescedObject in which each has a second wrapper with its place.
 */
#include "formats/object_asset.h"

#include <stdlib.h>

#include "base/array.h"
#include "formats/object_xml.h"

void object_set_free(struct object_set *set)
{
    for (size_t i = 0; i < set->count; i++)
        object_destroy(set->objects[i]);
    free(set->objects);
    *set = (struct object_set){0};
}

/* One that was saved while worn has its point as its state, and its offset as its position. */
static void recall_wearing(struct object *object)
{
    const struct prim *root = object_root(object);
    if (root->pcode != LLUDP_PCODE_PRIM || root->state == 0)
        return;
    object->attachment_point = root->state;
    object->attachment_offset = root->position;
    for (size_t i = 0; i < object->prim_count; i++)
        object->prims[i]->state = 0;
}

static bool read_offset(struct reading *reading, const struct xml_node *wrapper, lludp_vec3 *offset,
                        struct error *error)
{
    static const char *const NAMES[] = {"offsetx", "offsety", "offsetz"};
    float *const axes[] = {&offset->x, &offset->y, &offset->z};
    for (size_t i = 0; i < sizeof NAMES / sizeof NAMES[0]; i++) {
        const char *text = xml_attribute(wrapper, NAMES[i]);
        const struct xml_node value = {.name = NAMES[i], .text = text ? text : "0"};
        if (!bind_float(&(struct bound){reading, NULL, &value, axes[i]}, error))
            return false;
    }
    return true;
}

/* `wrapper` is NULL for a lone object. */
static bool read_object(struct reading *reading, const struct xml_node *node,
                        const struct xml_node *wrapper, struct object_set *set, struct error *error)
{
    if (!node || strcmp(node->name, OBJECT_XML_ROOT) != 0)
        return error_set_kind(error, ERROR_REFUSED, "its XML is no object");
    if (set->count == OBJECT_ASSET_MAX_OBJECTS)
        return error_set_kind(error, ERROR_REFUSED, "it holds more than %d objects",
                              OBJECT_ASSET_MAX_OBJECTS);
    struct object **objects = array_extend(set->objects, set->count, sizeof(struct object *));
    if (!objects)
        return error_no_memory(error);
    set->objects = objects;
    struct object *object = objects[set->count++] = object_create(error);
    if (!object || !object_xml_read(reading, node, object, error))
        return false;
    if (object->prim_count > 0) {
        recall_wearing(object);
        if (wrapper && !read_offset(reading, wrapper, &object_root(object)->position, error))
            return false;
    }
    return object_check(object, error);
}

static bool read_objects(struct reading *reading, const struct xml_node *root,
                         struct object_set *set, struct error *error)
{
    if (strcmp(root->name, "CoalescedObject") != 0)
        return read_object(reading, root, NULL, set, error);
    for (const struct xml_node *wrapper = root->child; wrapper; wrapper = wrapper->next) {
        if (!read_object(reading, wrapper->child, wrapper, set, error))
            return false;
    }
    return set->count > 0 || error_set_kind(error, ERROR_REFUSED, "it holds no objects");
}

bool object_asset_read(struct reading *reading, struct buffer *asset, struct object_set *set,
                       struct error *error)
{
    struct xml_tree tree = {0};
    const bool is_read =
        xml_tree_parse(&tree, asset, NULL, error) && read_objects(reading, tree.root, set, error);
    xml_tree_free(&tree);
    return is_read;
}

bool object_asset_write(struct buffer *asset, const struct object *object,
                        const struct kept_source *kept, struct error *error)
{
    struct writing writing = {.out = asset, .kept = kept, .error = error};
    buffer_clear(asset);
    object_xml_write(&writing, object);
    return writing_finish(&writing);
}
