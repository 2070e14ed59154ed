/* The object, parcel and settings readers. Whatever object they let into a world must be one that
 * can be stored, loaded and stored again to the same bytes, and whose asset can be read. Parcels
 * and settings must come back from an export. */
#include "fuzzing.h"

#include "archive/region_xml.h"
#include "formats/object_asset.h"
#include "region/storage.h"
#include "region/storage_form.h"

static lludp_uuid keep(lludp_bytes xml, void *context)
{
    (void)context;
    return storage_kept_id(xml);
}

static void check_round_trip(const struct object *object)
{
    struct error error;
    struct buffer first = {0}, second = {0};
    struct object *copy = object_create(&error);
    stored_object_encode(&first, object);
    REQUIRE(copy && stored_object_decode(buffer_bytes(&first), copy, &error));
    REQUIRE(object_check(copy, &error));
    stored_object_encode(&second, copy);
    REQUIRE(same_bytes(buffer_bytes(&first), buffer_bytes(&second)));
    object_destroy(copy);
    buffer_free(&first);
    buffer_free(&second);
}

static void check_asset(struct reading *reading, const struct object *object)
{
    struct error error;
    struct buffer asset = {0};
    struct object_set set = {0};
    REQUIRE(object_asset_write(&asset, object, NULL, &error));
    REQUIRE(object_asset_read(reading, &asset, &set, &error));
    REQUIRE(set.count == 1 && set.objects[0]->prim_count == object->prim_count);
    object_set_free(&set);
    buffer_free(&asset);
}

static void read_object(struct reading *reading, const struct xml_node *root)
{
    struct error error;
    struct object *object = object_create(&error);
    REQUIRE(object);
    const bool is_read = object_xml_read(reading, root, object, &error);
    for (size_t i = 0; i < object->prim_count; i++)
        object->prims[i]->id.bytes[0] |= 1;
    if (is_read && object_check(object, &error)) {
        check_round_trip(object);
        check_asset(reading, object);
    }
    object_destroy(object);
}

static void check_parcel_file(struct reading *reading, const struct parcel *parcel,
                              struct buffer *bitmap)
{
    struct error error;
    struct buffer file = {0};
    struct xml_tree tree = {0};
    struct parcel *copy = parcel_create(&error);
    REQUIRE(parcel_xml_write(&file, parcel, buffer_bytes(bitmap), NULL, NULL, &error));
    REQUIRE(copy && xml_tree_parse(&tree, &file, PARCEL_XML_ROOT, &error));
    REQUIRE(parcel_xml_read(reading, tree.root, copy, bitmap, &error));
    REQUIRE(copy->flags == parcel->flags && copy->access_count == parcel->access_count);
    parcel_destroy(copy);
    xml_tree_free(&tree);
    buffer_free(&file);
}

static void check_settings_file(struct reading *reading, const struct settings_file *values)
{
    struct error error;
    struct buffer file = {0};
    struct xml_tree tree = {0};
    struct settings_file copy = {.settings = settings_defaults()};
    REQUIRE(settings_xml_write(&file, values, NULL, &error));
    REQUIRE(xml_tree_parse(&tree, &file, SETTINGS_XML_ROOT, &error));
    REQUIRE(settings_xml_read(reading, tree.root, &copy, &error) &&
            settings_check(&copy.settings, &error));
    REQUIRE(copy.settings.flags == values->settings.flags);
    xml_tree_free(&tree);
    buffer_free(&file);
}

static void read_parcel(struct reading *reading, const struct xml_node *root)
{
    struct error error;
    struct land land;
    struct buffer bitmap = {0};
    struct parcel *parcel = parcel_create(&error);
    REQUIRE(parcel && land_init(&land, 256, &error));
    if (!parcel_xml_read(reading, root, parcel, &bitmap, &error) ||
        !land_add_parcel(&land, parcel, buffer_bytes(&bitmap), &error))
        parcel_destroy(parcel);
    else
        check_parcel_file(reading, parcel, &bitmap);
    land_free(&land);
    buffer_free(&bitmap);
}

static void read_settings(struct reading *reading, const struct xml_node *root)
{
    struct error error;
    struct settings_file values = {.settings = settings_defaults()};
    if (settings_xml_read(reading, root, &values, &error) &&
        settings_check(&values.settings, &error))
        check_settings_file(reading, &values);
}

static const struct form {
    const char *before, *after;
    void (*read)(struct reading *reading, const struct xml_node *root);
} FORMS[] = {
    {"", "", read_object},
    {"<a><SceneObjectPart>", "</SceneObjectPart></a>", read_object},
    {"<a><SceneObjectPart><Shape>", "</Shape></SceneObjectPart></a>", read_object},
    {"<a>", "<Bitmap>//8=</Bitmap></a>", read_parcel},
    {"<a>", "</a>", read_settings},
    {"<a><Telehub><SpawnPoint>", "</SpawnPoint></Telehub></a>", read_settings},
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct reading reading = {.keep = keep};
    struct xml_tree tree = {0};
    struct buffer file = {0};
    for (size_t i = 0; i < sizeof FORMS / sizeof FORMS[0]; i++) {
        buffer_clear(&file);
        buffer_append_text(&file, FORMS[i].before);
        buffer_append(&file, data, size);
        buffer_append_text(&file, FORMS[i].after);
        struct error error;
        if (xml_tree_parse(&tree, &file, i == 0 ? OBJECT_XML_ROOT : "a", &error))
            FORMS[i].read(&reading, tree.root);
    }
    buffer_free(&file);
    xml_tree_free(&tree);
    reading_free(&reading);
    return 0;
}
