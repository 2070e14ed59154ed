/* An asset is one object, or a CoalescedObject in which each has a second wrapper with its place.
 */
#include "formats/object_asset.h"

#include <stdio.h>

#include "formats/object_xml.h"
#include "formats/xml_writer.h"
#include "world/geometry.h"

enum { AXES = 3, NUMBER_TEXT_SIZE = 24 };

static const char COALESCED[] = "CoalescedObject";
static const char *const SIZE_NAMES[AXES] = {"x", "y", "z"};
/* From the low corner of the box that holds all the objects. */
static const char *const OFFSET_NAMES[AXES] = {"offsetx", "offsety", "offsetz"};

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

static bool read_offset(struct reading *reading, const struct xml_node *wrapper, vec3s *offset,
                        struct error *error)
{
    for (size_t i = 0; i < AXES; i++) {
        const char *text = xml_attribute(wrapper, OFFSET_NAMES[i]);
        const struct xml_node value = {.name = OFFSET_NAMES[i], .text = text ? text : "0"};
        if (!bind_float(
                &(struct bound){.reading = reading, .node = &value, .member = &offset->raw[i]},
                error))
            return false;
    }
    return true;
}

static bool read_object(struct reading *reading, const struct xml_node *node,
                        struct object_set *set, struct error *error)
{
    if (!node || strcmp(node->name, OBJECT_XML_ROOT) != 0)
        return error_set_kind(error, ERROR_REFUSED, "its XML is no object");
    if (set->count == OBJECT_ASSET_MAX_OBJECTS)
        return error_set_kind(error, ERROR_REFUSED, "it holds more than %d objects",
                              OBJECT_ASSET_MAX_OBJECTS);
    struct object *object = object_create(error);
    if (!object || !object_set_add(set, object)) {
        object_destroy(object);
        return error_no_memory(error);
    }
    if (!object_xml_read(reading, node, object, error))
        return false;
    if (object->prim_count > 0)
        recall_wearing(object);
    return object_check(object, error);
}

static bool read_objects(struct reading *reading, const struct xml_node *root,
                         struct object_set *set, struct error *error)
{
    if (strcmp(root->name, COALESCED) != 0)
        return read_object(reading, root, set, error);
    vec3s corner = {0}, offset;
    for (const struct xml_node *wrapper = root->child; wrapper; wrapper = wrapper->next) {
        if (!read_object(reading, wrapper->child, set, error) ||
            !read_offset(reading, wrapper, &offset, error))
            return false;
        struct object *object = set->objects[set->count - 1];
        lludp_vec3 *position = &object_root(object)->position;
        if (set->count == 1)
            corner = glms_vec3_sub(to_glm(*position), offset);
        *position = from_glm(glms_vec3_add(corner, offset));
        if (!object_check(object, error))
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

static void open_with_vector(struct buffer *out, const char *name, const char *const names[AXES],
                             vec3s vector)
{
    char texts[AXES][NUMBER_TEXT_SIZE];
    const char *attributes[2 * AXES + 1] = {0};
    for (size_t i = 0; i < AXES; i++) {
        snprintf(texts[i], sizeof texts[i], "%.9g", (double)vector.raw[i]);
        attributes[2 * i] = names[i];
        attributes[2 * i + 1] = texts[i];
    }
    xml_write_start_tag(out, &(struct xml_node){.name = name, .attributes = attributes});
}

static void write_coalesced(struct writing *writing, const struct object_set *set)
{
    const struct extent extent = object_set_extent(set);
    const vec3s corner = to_glm(extent.low);
    open_with_vector(writing->out, COALESCED, SIZE_NAMES,
                     glms_vec3_sub(to_glm(extent.high), corner));
    for (size_t i = 0; i < set->count; i++) {
        const vec3s position = to_glm(object_root(set->objects[i])->position);
        open_with_vector(writing->out, OBJECT_XML_ROOT, OFFSET_NAMES,
                         glms_vec3_sub(position, corner));
        object_xml_write(writing, set->objects[i]);
        xml_close(writing->out, OBJECT_XML_ROOT);
    }
    xml_close(writing->out, COALESCED);
}

bool object_asset_write(struct buffer *asset, const struct object *object,
                        const struct kept_source *kept, struct error *error)
{
    struct writing writing = {.out = asset, .kept = kept, .error = error};
    buffer_clear(asset);
    object_xml_write(&writing, object);
    return writing_finish(&writing);
}

bool object_asset_write_set(struct buffer *asset, const struct object_set *set,
                            const struct kept_source *kept, struct error *error)
{
    if (set->count == 1)
        return object_asset_write(asset, set->objects[0], kept, error);
    struct writing writing = {.out = asset, .kept = kept, .error = error};
    buffer_clear(asset);
    write_coalesced(&writing, set);
    return writing_finish(&writing);
}
