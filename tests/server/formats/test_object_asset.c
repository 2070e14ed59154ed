/* Object assets: reading OpenSimulator's, and writing ones that say the same. */
#include "formats/object_asset.h"

#include <stdio.h>
#include <stdlib.h>

#include "formats/object_xml.h"
#include "region/storage.h"
#include "region/storage_form.h"
#include "server/world/building.h"

#define ID "<UUID>11111111-1111-1111-1111-111111111111</UUID>"
#define ASSET(part)                                                                                \
    "<SceneObjectGroup><RootPart><SceneObjectPart><UUID>" ID "</UUID>" part                        \
    "</SceneObjectPart></RootPart><OtherParts/></SceneObjectGroup>"

/* Holds kept XML in memory. */
struct shelf {
    struct buffer entries; /* each an id, then text with a NUL */
    struct error error;
};

static lludp_uuid keep(lludp_bytes xml, void *context)
{
    struct shelf *shelf = context;
    const lludp_uuid id = storage_kept_id(xml);
    buffer_append(&shelf->entries, id.bytes, sizeof id.bytes);
    buffer_append(&shelf->entries, xml.data, xml.size);
    buffer_append(&shelf->entries, "", 1);
    return id;
}

static bool load(lludp_uuid id, struct buffer *xml, void *context, struct error *error)
{
    const struct buffer *entries = &((struct shelf *)context)->entries;
    for (size_t at = 0; at < entries->size;) {
        const char *text = (const char *)entries->data + at + sizeof id.bytes;
        if (memcmp(entries->data + at, id.bytes, sizeof id.bytes) == 0) {
            buffer_append_text(xml, text);
            return true;
        }
        at += sizeof id.bytes + strlen(text) + 1;
    }
    return error_set(error, "it was never kept");
}

static bool try_read(struct shelf *shelf, lludp_bytes xml, struct object_set *set)
{
    struct buffer copy = {0};
    buffer_append(&copy, xml.data, xml.size);
    struct reading reading = {.keep = keep, .context = shelf};
    const bool is_read = object_asset_read(&reading, &copy, set, &shelf->error);
    reading_free(&reading);
    buffer_free(&copy);
    return is_read;
}

static struct object_set read_asset(struct shelf *shelf, lludp_bytes xml)
{
    struct object_set set = {0};
    assert_true(try_read(shelf, xml, &set));
    return set;
}

static struct buffer write_asset(struct shelf *shelf, const struct object *object)
{
    struct buffer xml = {0};
    assert_true(
        object_asset_write(&xml, object, &(struct kept_source){load, shelf}, &shelf->error));
    return xml;
}

static struct buffer read_sample(const char *name)
{
    FILE *file = fopen(shared_file_or_skip(name), "rb");
    assert_non_null(file);
    struct buffer content = {0};
    char chunk[BUFSIZ];
    while (!feof(file) && !ferror(file))
        buffer_append(&content, chunk, fread(chunk, 1, sizeof chunk, file));
    assert_int_equal(fclose(file), 0);
    return content;
}

/* Kept elements may change places, and so their hash. */
static void encode_without_kept(struct buffer *out, const struct object *object)
{
    for (size_t i = 0; i < object->prim_count; i++)
        object->prims[i]->kept_id = (lludp_uuid){{0}};
    stored_object_encode(out, object);
}

static void assert_same_bytes(struct buffer *first, struct buffer *second)
{
    assert_int_equal(first->size, second->size);
    assert_memory_equal(first->data, second->data, first->size);
}

/* The stored form holds every member. The object loses its kept XML. */
static void assert_survives_writing(struct shelf *shelf, const struct object *object)
{
    struct buffer before = write_asset(shelf, object);
    struct object_set again = read_asset(shelf, buffer_bytes(&before));
    struct buffer after = write_asset(shelf, again.objects[0]);
    assert_same_bytes(&before, &after);
    encode_without_kept(&before, object);
    encode_without_kept(&after, again.objects[0]);
    assert_same_bytes(&before, &after);
    object_set_free(&again);
    buffer_free(&before);
    buffer_free(&after);
}

static void assert_holds(const struct buffer *xml, const char *text)
{
    if (!memmem(xml->data, xml->size, text, strlen(text)))
        fail_msg("%s is not in %.*s", text, (int)xml->size, (const char *)xml->data);
}

static bool is_left_out(const char *name)
{
    return !strcmp(name, "LocalId") || !strcmp(name, "ParentID") || !strcmp(name, "RegionHandle");
}

/* Elements of one name are matched in order. Numbers may be spelt differently. */
static void assert_says_the_same(const struct xml_node *original, const struct xml_node *written)
{
    char *end;
    const float number = strtof(original->text, &end);
    if (end != original->text && !*end)
        assert_float_equal(strtof(written->text, NULL), number, 1e-6);
    else if (strcmp(original->name, "Flags") != 0)
        assert_string_equal(written->text, original->text);
    const struct xml_node *match = NULL;
    for (const struct xml_node *child = original->child; child; child = child->next) {
        const bool repeats = match && strcmp(match->name, child->name) == 0;
        match = repeats ? match->next : xml_child(written, child->name);
        if (is_left_out(child->name) || (!child->child && !*child->text))
            continue;
        if (match)
            assert_says_the_same(child, match);
        else
            fail_msg("%s was lost from %s", child->name, original->name);
    }
}

static void physics_are_read_by_opensimulators_names_and_mended(void **state)
{
    static const char XML[] =
        "<SceneObjectGroup><SceneObjectPart><PhysicsShapeType>2</PhysicsShapeType>"
        "<UUID><UUID>00000000-0000-0000-0000-000000000001</UUID></UUID>"
        "<Bounce>0,25</Bounce><GravityModifier>-1</GravityModifier></SceneObjectPart><OtherParts>"
        "<SceneObjectPart><UUID><UUID>00000000-0000-0000-0000-000000000002</UUID></UUID>"
        "<Density>-5</Density></SceneObjectPart></OtherParts></SceneObjectGroup>";
    struct object_set set = read_asset(*state, (lludp_bytes){(const uint8_t *)XML, sizeof XML - 1});
    struct prim *const *prims = set.objects[0]->prims;
    const struct prim_physics physics = prim_physics(prims[0]);
    assert_int_equal(prims[0]->physics_shape, PHYSICS_SHAPE_CONVEX_HULL);
    assert_true(physics.friction == 0.6F && physics.restitution == 0.25F &&
                physics.gravity_multiplier == -1);
    assert_true(prim_physics(prims[1]).density_kg_per_m3 == 1000);
    assert_survives_writing(*state, set.objects[0]);
    object_set_free(&set);
}

static void a_real_asset_is_written_with_all_that_it_said(void **state)
{
    struct buffer original = read_sample("samples/object-asset.xml");
    struct object_set set = read_asset(*state, buffer_bytes(&original));
    assert_true(set.count == 1 && set.objects[0]->prim_count == 2);
    const struct prim *root = object_root(set.objects[0]);
    assert_string_equal(prim_text(root, PRIM_NAME), "Model J YELLOW");
    assert_true(prim_sit_target(root).position.y == -0.1F);

    struct buffer written = write_asset(*state, set.objects[0]);
    assert_survives_writing(*state, set.objects[0]);
    struct xml_tree before = {0}, after = {0};
    struct error error;
    assert_true(xml_tree_parse(&before, &original, OBJECT_XML_ROOT, &error));
    assert_true(xml_tree_parse(&after, &written, OBJECT_XML_ROOT, &error));
    assert_says_the_same(before.root, after.root);
    xml_tree_free(&before);
    xml_tree_free(&after);
    buffer_free(&written);
    buffer_free(&original);
    object_set_free(&set);
}

static void a_coalesced_asset_gives_each_object_its_place(void **state)
{
    struct buffer original = read_sample("samples/object-coalesced.xml");
    struct object_set set = read_asset(*state, buffer_bytes(&original));
    size_t prim_count = 0;
    for (size_t i = 0; i < set.count; i++) {
        prim_count += set.objects[i]->prim_count;
        assert_survives_writing(*state, set.objects[i]);
    }
    assert_true(set.count == 109 && prim_count == 217);
    const lludp_vec3 first = object_root(set.objects[0])->position;
    assert_float_equal(first.x, 254.2997, 1e-3);
    assert_float_equal(first.z, 3976.502, 1e-3);

    struct shelf *shelf = *state;
    struct buffer written = {0};
    assert_true(
        object_asset_write_set(&written, &set, &(struct kept_source){load, shelf}, &shelf->error));
    struct object_set again = read_asset(shelf, buffer_bytes(&written));
    assert_int_equal(again.count, set.count);
    for (size_t i = 0; i < set.count; i++) {
        const lludp_vec3 was = object_root(set.objects[i])->position;
        const lludp_vec3 is = object_root(again.objects[i])->position;
        assert_float_equal(is.x, was.x, 1e-3);
        assert_float_equal(is.y, was.y, 1e-3);
        assert_float_equal(is.z, was.z, 1e-3);
    }
    /* OpenSimulator measured the same box. */
    const struct extent extent = object_set_extent(&set);
    assert_float_equal(extent.high.y - extent.low.y, 54.60474, 1e-2);
    assert_float_equal(first.z - extent.low.z, 0.25, 1e-2);
    object_set_free(&again);
    buffer_free(&written);
    buffer_free(&original);
    object_set_free(&set);
}

static void values_with_forms_of_their_own_are_written_back(void **state)
{
    static const char *const ELEMENTS[] = {
        "<PathTwist>-18</PathTwist>",
        "<ProfileShape>HalfCircle</ProfileShape>",
        "<HollowShape>Square</HollowShape>",
        "<MatOvrd>AQILAHsnbWYnOnIwLjV9</MatOvrd>",
        "<LastAttachPoint>2</LastAttachPoint>",
        "<SOPAnims>AQB3d3d3d3d3d3d3d3d3d3d3BHdhdmU=</SOPAnims>",
        "<Flags>Touch Phantom InventoryEmpty DieAtEdge</Flags>",
        "<BaseMask>-1</BaseMask>",
        "<Color><R>200</R><G>2</G><B>3</B><A>255</A></Color>",
        "<AttachedPos><X>0.5</X><Y>0</Y><Z>0</Z></AttachedPos>",
        "<CameraEyeOffset><X>-2</X><Y>0</Y><Z>1</Z></CameraEyeOffset>",
        "<SoundGain>0.5</SoundGain>",
        "<Future kind=\"a&quot;b\"><Deep>1</Deep></Future>",
    };
    enum { IN_SHAPE = 5 };
    struct buffer original = {0};
    buffer_append_text(&original, "<SceneObjectGroup><SceneObjectPart><UUID>" ID "</UUID><Shape>");
    for (size_t i = 0; i < COUNT_OF(ELEMENTS); i++) {
        buffer_append_text(&original, i == IN_SHAPE ? "</Shape>" : "");
        buffer_append_text(&original, ELEMENTS[i]);
    }
    buffer_append_text(&original, "</SceneObjectPart></SceneObjectGroup>");

    struct object_set set = read_asset(*state, buffer_bytes(&original));
    struct buffer written = write_asset(*state, set.objects[0]);
    for (size_t i = 0; i < COUNT_OF(ELEMENTS); i++)
        assert_holds(&written, ELEMENTS[i]);
    buffer_free(&written);
    buffer_free(&original);
    object_set_free(&set);
}

static void a_changed_flag_wins_over_the_kept_number(void **state)
{
    struct object_set set = read_asset(*state, bytes_of_text(ASSET("<Flags>16777217</Flags>")));
    object_root(set.objects[0])->flags = LLUDP_OBJECT_PHANTOM;
    struct buffer written = write_asset(*state, set.objects[0]);
    assert_holds(&written, "<Flags>16778240</Flags>");
    buffer_free(&written);
    object_set_free(&set);
}

static void an_asset_saved_while_worn_remembers_its_point(void **state)
{
    struct object_set set =
        read_asset(*state, bytes_of_text(ASSET("<Shape><State>35</State></Shape>"
                                               "<GroupPosition><Z>0.25</Z></GroupPosition>")));
    const struct object *object = set.objects[0];
    assert_true(object->attachment_point == 35 && object->attachment_offset.z == 0.25F);
    assert_int_equal(object_root(object)->state, 0);
    assert_survives_writing(*state, object);
    object_set_free(&set);
}

static void any_name_leaves_the_asset_readable(void **state)
{
    struct object *object = build_boxes(3);
    struct error error;
    assert_true(prim_set_field(object->prims[2], PRIM_NAME,
                               bytes_of_text("</Name>&\x01\xEF\xBF\xBF\r\n\xC3\xA9"), &error));
    struct buffer written = {0};
    assert_true(object_asset_write(&written, object, NULL, &error));
    struct object_set set = read_asset(*state, buffer_bytes(&written));
    assert_string_equal(prim_text(set.objects[0]->prims[2], PRIM_NAME), "</Name>&  \r\n\xC3\xA9");
    object_set_free(&set);
    buffer_free(&written);
    object_destroy(object);
}

static void faulty_assets_are_refused(void **state)
{
    static const char *const FAULTY[] = {
        "",
        "a notecard",
        "<LandData/>",
        "<SceneObjectGroup/>",
        "<CoalescedObject/>",
        "<CoalescedObject><SceneObjectGroup/></CoalescedObject>",
        "<CoalescedObject><SceneObjectGroup offsetx='far'>" ASSET("") "</SceneObjectGroup>"
                                                                      "</CoalescedObject>",
        ASSET("<Scale><X>NaN</X></Scale>"),
    };
    struct shelf *shelf = *state;
    for (size_t i = 0; i < COUNT_OF(FAULTY); i++) {
        struct object_set set = {0};
        assert_false(try_read(shelf, bytes_of_text(FAULTY[i]), &set));
        assert_int_equal(shelf->error.kind, ERROR_REFUSED);
        object_set_free(&set);
    }
}

static void missing_kept_xml_fails_the_writing(void **state)
{
    struct object *object = build_boxes(1);
    object->kept_id = object_root(object)->id;
    struct buffer written = {0};
    struct error error;
    assert_false(object_asset_write(&written, object, &(struct kept_source){load, *state}, &error));
    assert_string_equal(error.text, "it was never kept");
    buffer_free(&written);
    object_destroy(object);
}

static int set_up(void **state)
{
    *state = calloc(1, sizeof(struct shelf));
    return *state ? 0 : -1;
}

static int tear_down(void **state)
{
    struct shelf *shelf = *state;
    buffer_free(&shelf->entries);
    free(shelf);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_real_asset_is_written_with_all_that_it_said),
        cmocka_unit_test(physics_are_read_by_opensimulators_names_and_mended),
        cmocka_unit_test(a_coalesced_asset_gives_each_object_its_place),
        cmocka_unit_test(values_with_forms_of_their_own_are_written_back),
        cmocka_unit_test(a_changed_flag_wins_over_the_kept_number),
        cmocka_unit_test(an_asset_saved_while_worn_remembers_its_point),
        cmocka_unit_test(any_name_leaves_the_asset_readable),
        cmocka_unit_test(faulty_assets_are_refused),
        cmocka_unit_test(missing_kept_xml_fails_the_writing),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
