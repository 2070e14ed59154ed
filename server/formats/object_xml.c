/* An object file: the root part, then the others in any order. Each may have a wrapper of its own,
 * as in object assets. */
#include "formats/object_xml.h"

#include <stdlib.h>

#include "base/array.h"
#include "formats/prim_xml.h"
#include "formats/xml_writer.h"

struct link {
    struct prim *prim;
    int32_t number;
    uint32_t place_in_file;
};

struct linkset {
    struct object *object;
    struct link *links; /* one for each prim */
};

static bool bind_part(const struct bound *bound, struct error *error)
{
    struct linkset *linkset = bound->member;
    struct object *object = linkset->object;
    const uint32_t place = object->prim_count;
    struct link *links = array_extend(linkset->links, place, sizeof *links);
    if (!links)
        return error_no_memory(error);
    linkset->links = links;
    struct prim *prim = object_add_prim(object, error);
    struct part_context context;
    if (!prim || !prim_xml_read(bound->reading, bound->node, prim, &context, error))
        return false;
    links[place] = (struct link){prim, context.link_number, place};
    if (place == 0) {
        prim->position = context.object_position;
        object->owner_id = context.owner_id;
        object->group_id = context.group_id;
        object->attachment_point = context.attachment_point;
        object->attachment_offset = context.attachment_offset;
    }
    return true;
}

/* What an object is written from. */
struct placed_object {
    const struct object *object;
    uint64_t region_handle;
    bool is_asset;
};

static void write_part(struct writing *writing, const struct placed_object *placed, uint32_t place,
                       const char *wrapper)
{
    const struct object *object = placed->object;
    struct part_context context = {.owner_id = object->owner_id,
                                   .group_id = object->group_id,
                                   .object_position = object_root(object)->position,
                                   .link_number = object->prim_count > 1 ? (int32_t)place + 1 : 0};
    if (place == 0) {
        context.attachment_point = object->attachment_point;
        context.attachment_offset = object->attachment_offset;
    }
    if (placed->is_asset) {
        xml_open(writing->out, wrapper);
        prim_xml_write(writing, object->prims[place], &context);
        xml_close(writing->out, wrapper);
        return;
    }
    context.region_handle = placed->region_handle;
    context.local_id = object->prims[place]->local_id;
    context.parent_id = place > 0 ? object_root(object)->local_id : 0;
    prim_xml_write(writing, object->prims[place], &context);
}

static void write_root(const struct written *written)
{
    write_part(written->writing, written->member, 0, written->binding->name);
}

static void write_children(const struct written *written)
{
    const struct placed_object *placed = written->member;
    xml_open(written->writing->out, written->binding->name);
    for (uint32_t place = 1; place < placed->object->prim_count; place++)
        write_part(written->writing, placed, place, "Part");
    xml_close(written->writing->out, written->binding->name);
}

/* Skerry's own element, which only means something in a region. */
static bool bind_rez_time(const struct bound *bound, struct error *error)
{
    const struct linkset *linkset = bound->member;
    return text_to_integer(bound->node->text, 0, UINT32_MAX, &linkset->object->rezzed_unix_s) ||
           bound_is_not(bound, "a time", error);
}

static void write_rez_time(const struct written *written)
{
    const struct placed_object *placed = written->member;
    if (!placed->is_asset && placed->object->rezzed_unix_s != 0)
        written_as_integer(written, placed->object->rezzed_unix_s);
}

static const struct binding WRAPPER_BINDINGS[] = {
    {"SceneObjectPart", bind_part, .offset = 0},
    {"Part", bind_group, .children = WRAPPER_BINDINGS},
    {0},
};

static const struct binding OBJECT_BINDINGS[] = {
    {"SceneObjectPart", bind_part, .offset = 0},
    {"RootPart", bind_group, .children = WRAPPER_BINDINGS, .write = write_root},
    {"OtherParts", bind_group, .children = WRAPPER_BINDINGS, .write = write_children},
    {"RezzedAt", bind_rez_time, .write = write_rez_time},
    {0},
};

static int compare_links(const void *first, const void *second)
{
    const struct link *a = first, *b = second;
    if (a->number != b->number)
        return a->number < b->number ? -1 : 1;
    return a->place_in_file < b->place_in_file ? -1 : 1;
}

bool object_xml_read(struct reading *reading, const struct xml_node *root, struct object *object,
                     struct error *error)
{
    struct linkset linkset = {object, NULL};
    const bool is_read =
        bindings_read(reading, root, OBJECT_BINDINGS, &linkset, &object->kept_id, error);
    if (is_read && linkset.links) {
        qsort(linkset.links + 1, object->prim_count - 1, sizeof *linkset.links, compare_links);
        for (size_t i = 1; i < object->prim_count; i++)
            object->prims[i] = linkset.links[i].prim;
    }
    free(linkset.links);
    return is_read;
}

static void write_object(struct writing *writing, struct placed_object placed)
{
    xml_open(writing->out, OBJECT_XML_ROOT);
    bindings_write(writing, OBJECT_BINDINGS, &placed, placed.object->kept_id);
    xml_close(writing->out, OBJECT_XML_ROOT);
}

void object_xml_write(struct writing *writing, const struct object *object)
{
    write_object(writing, (struct placed_object){object, .is_asset = true});
}

void object_xml_write_in_region(struct writing *writing, const struct object *object,
                                uint64_t region_handle)
{
    write_object(writing, (struct placed_object){object, .region_handle = region_handle});
}
