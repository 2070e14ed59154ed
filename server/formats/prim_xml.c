/* One prim of an object file. */
#include "formats/prim_xml.h"

#include <lludp/bytes.h>

#include "base/random.h"
#include "base/text.h"
#include "world/checks.h"

enum { MATERIAL_WOOD = 3, PROFILE_BITS = 0x0F, HOLE_BITS = 0xF0, SOUND_BYTES = 25 };

static const lludp_shape BOX = {
    .path_curve = 0x10, .profile_curve = 1, .path_scale_x = 100, .path_scale_y = 100};

static const struct permissions DEFAULT_PERMISSIONS = {
    .base = PERMISSION_ALL, .owner = PERMISSION_ALL, .next_owner = PERMISSION_ALL};

struct part {
    struct prim prim;
    struct part_context context;
    lludp_sound sound;
};

struct name {
    const char *text;
    uint32_t value;
};

static const struct name FLAG_NAMES[] = {
    {"None", 0},
    {"Physics", LLUDP_OBJECT_PHYSICAL},
    {"Scripted", LLUDP_OBJECT_SCRIPTED},
    {"Touch", LLUDP_OBJECT_TOUCHABLE},
    {"Money", LLUDP_OBJECT_TAKES_MONEY},
    {"Phantom", LLUDP_OBJECT_PHANTOM},
    {"InventoryEmpty", LLUDP_OBJECT_INVENTORY_EMPTY},
    {"JointWheel", LLUDP_OBJECT_IN_SEARCH},
    {"AllowInventoryDrop", LLUDP_OBJECT_ALLOWS_DROP},
    {"TemporaryOnRez", LLUDP_OBJECT_TEMPORARY},
    {0},
};

static const struct name PROFILE_NAMES[] = {{"Circle", 0},
                                            {"Square", 1},
                                            {"IsometricTriangle", 2},
                                            {"EquilateralTriangle", 3},
                                            {"RightTriangle", 4},
                                            {"HalfCircle", 5},
                                            {0}};

static const struct name HOLE_NAMES[] = {
    {"Same", 0}, {"Circle", 0x10}, {"Square", 0x20}, {"Triangle", 0x30}, {0}};

static const struct name *find_name(const struct name *names, const char *text, size_t length)
{
    while (names->text && (strlen(names->text) != length || memcmp(names->text, text, length) != 0))
        names++;
    return names->text ? names : NULL;
}

/* Names or one number. If any flag is not among the names, the element is kept as well. */
static bool bind_prim_flags(const struct bound *bound, struct error *error)
{
    (void)error;
    static const char SEPARATORS[] = ", \t\r\n";
    uint32_t flags = 0;
    bool has_others = false;
    int64_t number;
    const char *text = bound->node->text;
    if (text_to_integer(text, INT32_MIN, UINT32_MAX, &number)) {
        for (const struct name *name = FLAG_NAMES; name->text; name++)
            flags |= name->value & (uint32_t)number;
        has_others = flags != (uint32_t)number;
    } else {
        while (*(text += strspn(text, SEPARATORS))) {
            const size_t length = strcspn(text, SEPARATORS);
            const struct name *name = find_name(FLAG_NAMES, text, length);
            flags |= name ? name->value : 0;
            has_others |= !name;
            text += length;
        }
    }
    *(uint32_t *)bound->member |= flags;
    if (has_others)
        xml_write_element(&bound->reading->kept, bound->node);
    return true;
}

/* The half `argument` of the profile curve, by name. Without a known name the number stands. */
static bool bind_profile_half(const struct bound *bound, struct error *error)
{
    (void)error;
    const uint32_t bits = bound->binding->argument;
    const char *text = bound->node->text;
    const struct name *name =
        find_name(bits == HOLE_BITS ? HOLE_NAMES : PROFILE_NAMES, text, strlen(text));
    uint8_t *curve = bound->member;
    if (name)
        *curve = (uint8_t)((*curve & ~bits) | name->value);
    return true;
}

static bool set_or_mend(struct reading *reading, struct prim *prim, enum prim_field field,
                        lludp_bytes value, struct error *error)
{
    if (value.size == 0 || prim_set_field(prim, field, value, error))
        return true;
    if (error->kind != ERROR_REFUSED)
        return false;
    struct error left_out;
    error_set(&left_out, "%.200s, and was left out", error->text);
    reading_note_mended(reading, &left_out);
    return true;
}

static bool bind_prim_text(const struct bound *bound, struct error *error)
{
    return set_or_mend(bound->reading, bound->member, (enum prim_field)bound->binding->argument,
                       bound_text(bound, PRIM_MAX_TEXT_BYTES), error);
}

/* Appends the text up to any NUL in it, and a NUL. */
static void append_terminated(struct buffer *out, lludp_bytes text)
{
    buffer_append(out, text.data, text.size ? strnlen((const char *)text.data, text.size) : 0);
    buffer_append(out, "", 1);
}

/* From a U16 count, then for each an id and a name with a U8 length. */
static void convert_animations(lludp_reader *in, struct buffer *out)
{
    for (unsigned left = lludp_read_u16(in); left > 0 && !in->failed; left--) {
        const lludp_uuid id = lludp_read_uuid(in);
        buffer_append(out, id.bytes, sizeof id.bytes);
        append_terminated(out, lludp_read_bytes(in, lludp_read_u8(in)));
    }
}

/* From a U8 count, then for each a face and notation with a U16 length. */
static void convert_material_overrides(lludp_reader *in, struct buffer *out)
{
    for (unsigned left = lludp_read_u8(in); left > 0 && !in->failed; left--) {
        const uint8_t face = lludp_read_u8(in);
        buffer_append(out, &face, 1);
        append_terminated(out, lludp_read_bytes(in, lludp_read_u16(in)));
    }
}

static bool bind_prim_bytes(const struct bound *bound, struct error *error)
{
    struct reading *reading = bound->reading;
    const enum prim_field field = (enum prim_field)bound->binding->argument;
    if (!bind_base64(&(struct bound){reading, bound->binding, bound->node, &reading->decoded},
                     error))
        return false;
    lludp_reader in = lludp_reader_of(buffer_bytes(&reading->decoded));
    struct buffer *out = &reading->converted;
    buffer_clear(out);
    if (in.size > 0 && field == PRIM_ANIMATIONS)
        convert_animations(&in, out);
    else if (in.size > 0 && field == PRIM_MATERIAL_OVERRIDES)
        convert_material_overrides(&in, out);
    else
        buffer_append(out, in.data, in.size);
    if (out->failed)
        return error_no_memory(error);
    if (!in.failed)
        return set_or_mend(reading, bound->member, field, buffer_bytes(out), error);
    struct error left_out;
    error_set(&left_out, "%s is cut short, and was left out", bound->node->name);
    reading_note_mended(reading, &left_out);
    return true;
}

#define ITEM(member) MEMBER_OF(struct prim_item, member)

static const struct binding ITEM_BINDINGS[] = {
    {"ItemID", bind_id, ITEM(id)},
    {"AssetID", bind_id, ITEM(asset_id)},
    {"Type", bind_integer, ITEM(asset_type)},
    {"InvType", bind_integer, ITEM(inventory_type)},
    {"Name", bind_text, ITEM(name), .argument = PRIM_MAX_TEXT_BYTES},
    {"Description", bind_text, ITEM(description), .argument = PRIM_MAX_TEXT_BYTES},
    {"Flags", bind_integer, ITEM(flags)},
    {"CreationDate", bind_integer, ITEM(created_unix_s)},
    {"CreatorID", bind_id, ITEM(creator_id)},
    {"LastOwnerID", bind_id, ITEM(last_owner_id)},
    {"GroupID", bind_id, ITEM(group_id)},
    {"BasePermissions", bind_integer, ITEM(permissions.base)},
    {"CurrentPermissions", bind_integer, ITEM(permissions.owner)},
    {"GroupPermissions", bind_integer, ITEM(permissions.group)},
    {"EveryonePermissions", bind_integer, ITEM(permissions.everyone)},
    {"NextPermissions", bind_integer, ITEM(permissions.next_owner)},
    {.name = "OwnerID"},
    {.name = "ParentID"},
    {.name = "ParentPartID"},
    {0},
};

static bool bind_item(const struct bound *bound, struct error *error)
{
    struct prim_item *item = prim_add_item(bound->member, error);
    if (!item)
        return false;
    item->permissions = DEFAULT_PERMISSIONS;
    if (!text_replace(&item->name, "", 0) || !text_replace(&item->description, "", 0))
        return error_no_memory(error);
    if (!bindings_read(bound->reading, bound->node, ITEM_BINDINGS, item, &item->kept_id, error))
        return false;
    if (lludp_uuid_is_null(item->id))
        item->id = random_uuid();
    return true;
}

#define PART(member) MEMBER_OF(struct part, member)

static const struct binding CONTENTS_BINDINGS[] = {
    {"TaskInventoryItem", bind_item, PART(prim)},
    {0},
};

static const struct binding COLOR_BINDINGS[] = {
    {"R", bind_integer, PART(prim.text_color[0])},
    {"G", bind_integer, PART(prim.text_color[1])},
    {"B", bind_integer, PART(prim.text_color[2])},
    {"A", bind_integer, PART(prim.text_color[3])},
    {0},
};

static const struct binding SHAPE_BINDINGS[] = {
    {"PCode", bind_integer, PART(prim.pcode)},
    {"State", bind_integer, PART(prim.state)},
    {"PathCurve", bind_integer, PART(prim.shape.path_curve)},
    {"PathBegin", bind_integer, PART(prim.shape.path_begin)},
    {"PathEnd", bind_integer, PART(prim.shape.path_end)},
    {"PathScaleX", bind_integer, PART(prim.shape.path_scale_x)},
    {"PathScaleY", bind_integer, PART(prim.shape.path_scale_y)},
    {"PathShearX", bind_integer, PART(prim.shape.path_shear_x)},
    {"PathShearY", bind_integer, PART(prim.shape.path_shear_y)},
    {"PathTwist", bind_integer, PART(prim.shape.path_twist)},
    {"PathTwistBegin", bind_integer, PART(prim.shape.path_twist_begin)},
    {"PathRadiusOffset", bind_integer, PART(prim.shape.path_radius_offset)},
    {"PathTaperX", bind_integer, PART(prim.shape.path_taper_x)},
    {"PathTaperY", bind_integer, PART(prim.shape.path_taper_y)},
    {"PathRevolutions", bind_integer, PART(prim.shape.path_revolutions)},
    {"PathSkew", bind_integer, PART(prim.shape.path_skew)},
    {"ProfileCurve", bind_integer, PART(prim.shape.profile_curve)},
    {"ProfileBegin", bind_integer, PART(prim.shape.profile_begin)},
    {"ProfileEnd", bind_integer, PART(prim.shape.profile_end)},
    {"ProfileHollow", bind_integer, PART(prim.shape.profile_hollow)},
    {"ProfileShape", bind_profile_half, PART(prim.shape.profile_curve), .argument = PROFILE_BITS},
    {"HollowShape", bind_profile_half, PART(prim.shape.profile_curve), .argument = HOLE_BITS},
    {"Scale", bind_floats, PART(prim.scale)},
    {"TextureEntry", bind_prim_bytes, PART(prim), .argument = PRIM_TEXTURE_ENTRY},
    {"ExtraParams", bind_prim_bytes, PART(prim), .argument = PRIM_EXTRA_PARAMS},
    {"MatOvrd", bind_prim_bytes, PART(prim), .argument = PRIM_MATERIAL_OVERRIDES},
    {.name = "SculptData"}, /* old servers' cached copy of an asset */
    {0},
};

static const struct binding PART_BINDINGS[] = {
    {"UUID", bind_id, PART(prim.id)},
    {"OwnerID", bind_id, PART(context.owner_id)},
    {"GroupID", bind_id, PART(context.group_id)},
    {"GroupPosition", bind_floats, PART(context.object_position)},
    {"LinkNum", bind_integer, PART(context.link_number)},
    {"OffsetPosition", bind_floats, PART(prim.position)},
    {"RotationOffset", bind_floats, PART(prim.rotation)},
    {"Scale", bind_floats, PART(prim.scale)},
    {"AngularVelocity", bind_floats, PART(prim.spin_rad_per_s)},
    {"Shape", bind_group, .children = SHAPE_BINDINGS},
    {"Material", bind_integer, PART(prim.material)},
    {"ClickAction", bind_integer, PART(prim.click_action)},
    {"Flags", bind_prim_flags, PART(prim.flags)},
    {"VolumeDetectActive", bind_flag, PART(prim.flags), .argument = LLUDP_OBJECT_VOLUME_DETECT},
    {"Name", bind_prim_text, PART(prim), .argument = PRIM_NAME},
    {"Description", bind_prim_text, PART(prim), .argument = PRIM_DESCRIPTION},
    {"Text", bind_prim_text, PART(prim), .argument = PRIM_HOVER_TEXT},
    {"Color", bind_group, .children = COLOR_BINDINGS},
    {"SitName", bind_prim_text, PART(prim), .argument = PRIM_SIT_NAME},
    {"TouchName", bind_prim_text, PART(prim), .argument = PRIM_TOUCH_NAME},
    {"MediaUrl", bind_prim_text, PART(prim), .argument = PRIM_MEDIA_URL},
    {"TextureAnimation", bind_prim_bytes, PART(prim), .argument = PRIM_TEXTURE_ANIM},
    {"ParticleSystem", bind_prim_bytes, PART(prim), .argument = PRIM_PARTICLES},
    {"SOPAnims", bind_prim_bytes, PART(prim), .argument = PRIM_ANIMATIONS},
    {"SoundID", bind_id, PART(sound.id)},
    {"SoundGain", bind_float, PART(sound.gain)},
    {"SoundRadius", bind_float, PART(sound.radius_m)},
    {"SoundFlags", bind_integer, PART(sound.flags)},
    {"CreatorID", bind_id, PART(prim.creator_id)},
    {"LastOwnerID", bind_id, PART(prim.last_owner_id)},
    {"CreationDate", bind_integer, PART(prim.created_unix_s)},
    {"BaseMask", bind_integer, PART(prim.permissions.base)},
    {"OwnerMask", bind_integer, PART(prim.permissions.owner)},
    {"GroupMask", bind_integer, PART(prim.permissions.group)},
    {"EveryoneMask", bind_integer, PART(prim.permissions.everyone)},
    {"NextOwnerMask", bind_integer, PART(prim.permissions.next_owner)},
    {"Category", bind_integer, PART(prim.category)},
    {"ObjectSaleType", bind_integer, PART(prim.sale_type)},
    {"SalePrice", bind_integer, PART(prim.sale_price)},
    {"InventorySerial", bind_integer, PART(prim.contents_serial)},
    {"TaskInventory", bind_group, .children = CONTENTS_BINDINGS},
    {.name = "LocalId"},
    {.name = "ParentID"},
    {.name = "FolderID"},
    {.name = "RegionHandle"},
    {0},
};

/* Scripts can ask for any gain. */
static bool set_sound(struct reading *reading, struct prim *prim, lludp_sound sound,
                      struct error *error)
{
    if (lludp_uuid_is_null(sound.id) && sound.gain == 0 && sound.radius_m == 0 && sound.flags == 0)
        return true;
    uint8_t bytes[SOUND_BYTES];
    lludp_writer writer = lludp_writer_of(bytes, sizeof bytes);
    lludp_write_uuid(&writer, sound.id);
    lludp_write_f32(&writer, number_clamp(sound.gain, 0, 1));
    lludp_write_f32(&writer, sound.radius_m);
    lludp_write_u8(&writer, sound.flags);
    return set_or_mend(reading, prim, PRIM_SOUND, lludp_written(&writer), error);
}

bool prim_xml_read(struct reading *reading, const struct xml_node *node, struct prim *prim,
                   struct part_context *context, struct error *error)
{
    struct part part = {.prim = {.object = prim->object,
                                 .pcode = LLUDP_PCODE_PRIM,
                                 .material = MATERIAL_WOOD,
                                 .shape = BOX,
                                 .rotation = {0, 0, 0, 1},
                                 .scale = {0.5F, 0.5F, 0.5F},
                                 .text_color = {0, 0, 0, UINT8_MAX},
                                 .permissions = DEFAULT_PERMISSIONS}};
    const bool is_read =
        bindings_read(reading, node, PART_BINDINGS, &part, &part.prim.kept_id, error);
    /* Also after a failure, since the prim owns whatever was allocated. */
    *prim = part.prim;
    *context = part.context;
    return is_read && set_sound(reading, prim, part.sound, error);
}
