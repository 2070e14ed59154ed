/* One prim of an object file. */
#include "formats/prim_xml.h"

#include <lludp/bytes.h>

#include "base/random.h"
#include "base/text.h"
#include "formats/prim_values.h"
#include "formats/xml_writer.h"
#include "world/checks.h"

enum { MATERIAL_WOOD = 3, SOUND_BYTES = 25 };

static const lludp_shape BOX = {
    .path_curve = 0x10, .profile_curve = 1, .path_scale_x = 100, .path_scale_y = 100};

static const struct permissions DEFAULT_PERMISSIONS = {
    .base = PERMISSION_ALL, .owner = PERMISSION_ALL, .next_owner = PERMISSION_ALL};

struct part {
    struct prim prim;
    struct part_context context;
    lludp_sound sound;
    struct sit_target sit_target;
    struct prim_physics physics;
};

/* What an item is written from. It is read into the first member alone. */
struct held_item {
    struct prim_item item;
    lludp_uuid owner_id, prim_id;
};

#define ITEM(member) MEMBER_OF(struct prim_item, member)

/* Skerry's own element, so it is written only when it says something. */
static void write_stopped(const struct written *written)
{
    if (*(const bool *)written->member)
        written_as_text(written, "true");
}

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
    {"CreatorData", bind_kept, ITEM(creator_id), .write = write_creator},
    {"LastOwnerID", bind_id, ITEM(last_owner_id)},
    {"GroupID", bind_id, ITEM(group_id)},
    {"BasePermissions", bind_integer, ITEM(permissions.base)},
    {"CurrentPermissions", bind_integer, ITEM(permissions.owner)},
    {"GroupPermissions", bind_integer, ITEM(permissions.group)},
    {"EveryonePermissions", bind_integer, ITEM(permissions.everyone)},
    {"NextPermissions", bind_integer, ITEM(permissions.next_owner)},
    {"ScriptStopped", bind_bool, ITEM(is_stopped), .write = write_stopped},
    {"OwnerID", MEMBER_OF(struct held_item, owner_id), .write = write_id},
    {"ParentID", MEMBER_OF(struct held_item, prim_id), .write = write_id},
    {"ParentPartID", MEMBER_OF(struct held_item, prim_id), .write = write_id},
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
    reading_note_creator(bound->reading, bound->node, item->creator_id);
    return true;
}

static void write_items(const struct written *written)
{
    const struct prim *prim = written->member;
    for (size_t i = 0; i < prim->item_count; i++) {
        const struct held_item held = {prim->items[i], prim->object->owner_id, prim->id};
        xml_open(written->writing->out, written->binding->name);
        bindings_write(written->writing, ITEM_BINDINGS, &held, held.item.kept_id);
        xml_close(written->writing->out, written->binding->name);
    }
}

#define PART(member) MEMBER_OF(struct part, member)
#define TEXT_FIELD(field) bind_prim_text, PART(prim), .argument = (field), .write = write_prim_text
#define BYTES_FIELD(field)                                                                         \
    bind_prim_bytes, PART(prim), .argument = (field), .write = write_prim_bytes

static const struct binding CONTENTS_BINDINGS[] = {
    {"TaskInventoryItem", bind_item, PART(prim), .write = write_items},
    {0},
};

static const struct binding COLOR_BINDINGS[] = {
    {"R", bind_integer, PART(prim.text_color[0])},
    {"G", bind_integer, PART(prim.text_color[1])},
    {"B", bind_integer, PART(prim.text_color[2])},
    {"A", bind_integer, PART(prim.text_color[3])},
    {0},
};

/* OpenSimulator holds it as an unsigned byte. */
static void write_shear(const struct written *written)
{
    written_as_integer(written, *(const uint8_t *)written->member);
}

static const struct binding SHAPE_BINDINGS[] = {
    {"PCode", bind_integer, PART(prim.pcode)},
    {"State", bind_integer, PART(prim.state)},
    {"LastAttachPoint", bind_integer, PART(context.attachment_point)},
    {"PathCurve", bind_integer, PART(prim.shape.path_curve)},
    {"PathBegin", bind_integer, PART(prim.shape.path_begin)},
    {"PathEnd", bind_integer, PART(prim.shape.path_end)},
    {"PathScaleX", bind_integer, PART(prim.shape.path_scale_x)},
    {"PathScaleY", bind_integer, PART(prim.shape.path_scale_y)},
    {"PathShearX", bind_integer, PART(prim.shape.path_shear_x), .write = write_shear},
    {"PathShearY", bind_integer, PART(prim.shape.path_shear_y), .write = write_shear},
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
    {"ProfileShape", bind_profile_half, PART(prim.shape.profile_curve), .argument = PROFILE_BITS,
     .write = write_profile_half},
    {"HollowShape", bind_profile_half, PART(prim.shape.profile_curve), .argument = HOLE_BITS,
     .write = write_profile_half},
    {"Scale", bind_floats, PART(prim.scale)},
    {"TextureEntry", BYTES_FIELD(PRIM_TEXTURE_ENTRY)},
    {"ExtraParams", bind_extra_params, PART(prim), .argument = PRIM_EXTRA_PARAMS,
     .write = write_prim_bytes},
    {"MatOvrd", BYTES_FIELD(PRIM_MATERIAL_OVERRIDES)},
    {"Media", bind_prim_media, PART(prim), .write = write_prim_media},
    {.name = "SculptData"}, /* old servers' cached copy of an asset */
    {0},
};

static void write_region_handle(const struct written *written)
{
    written_as_integer(written, (int64_t) * (const uint64_t *)written->member);
}

static const struct binding PART_BINDINGS[] = {
    {"UUID", bind_id, PART(prim.id)},
    {"OwnerID", bind_id, PART(context.owner_id)},
    {"GroupID", bind_id, PART(context.group_id)},
    {"GroupPosition", bind_floats, PART(context.object_position)},
    {"AttachedPos", bind_floats, PART(context.attachment_offset)},
    {"LinkNum", bind_integer, PART(context.link_number)},
    {"OffsetPosition", bind_floats, PART(prim.position)},
    {"RotationOffset", bind_floats, PART(prim.rotation)},
    {"Scale", bind_floats, PART(prim.scale)},
    {"AngularVelocity", bind_floats, PART(prim.spin_rad_per_s)},
    {"Shape", bind_group, .children = SHAPE_BINDINGS, .write = write_shape},
    {"Material", bind_integer, PART(prim.material)},
    {"ClickAction", bind_integer, PART(prim.click_action)},
    {"AllowedDrop", bind_flag, PART(prim.flags), .argument = LLUDP_OBJECT_ALLOWS_DROP},
    {"Flags", bind_prim_flags, PART(prim.flags), .write = write_prim_flags},
    {"VolumeDetectActive", bind_flag, PART(prim.flags), .argument = LLUDP_OBJECT_VOLUME_DETECT},
    {"PhysicsShapeType", bind_integer, PART(prim.physics_shape)},
    {"Density", bind_float, PART(physics.density_kg_per_m3)},
    {"Friction", bind_float, PART(physics.friction)},
    {"Bounce", bind_float, PART(physics.restitution)},
    {"GravityModifier", bind_float, PART(physics.gravity_multiplier)},
    {"Name", TEXT_FIELD(PRIM_NAME)},
    {"Description", TEXT_FIELD(PRIM_DESCRIPTION)},
    {"Text", TEXT_FIELD(PRIM_HOVER_TEXT)},
    {"Color", bind_group, .children = COLOR_BINDINGS},
    {"SitName", TEXT_FIELD(PRIM_SIT_NAME)},
    {"TouchName", TEXT_FIELD(PRIM_TOUCH_NAME)},
    {"MediaUrl", TEXT_FIELD(PRIM_MEDIA_URL)},
    {"TextureAnimation", BYTES_FIELD(PRIM_TEXTURE_ANIM)},
    {"ParticleSystem", BYTES_FIELD(PRIM_PARTICLES)},
    {"SOPAnims", BYTES_FIELD(PRIM_ANIMATIONS)},
    {"SitTargetOrientation", bind_floats, PART(sit_target.rotation)},
    {"SitTargetPosition", bind_floats, PART(sit_target.position)},
    {"SitTargetPositionLL", bind_floats, PART(sit_target.position)},
    {"SitTargetOrientationLL", bind_floats, PART(sit_target.rotation)},
    {"CameraEyeOffset", bind_floats, PART(sit_target.camera_eye)},
    {"CameraAtOffset", bind_floats, PART(sit_target.camera_focus)},
    {"SoundID", bind_id, PART(sound.id)},
    {"SoundGain", bind_float, PART(sound.gain)},
    {"SoundRadius", bind_float, PART(sound.radius_m)},
    {"SoundFlags", bind_integer, PART(sound.flags)},
    {"CreatorID", bind_id, PART(prim.creator_id)},
    {"CreatorData", bind_kept, PART(prim.creator_id), .write = write_creator},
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
    {"FolderID", PART(prim.id), .write = write_id},
    {"LocalId", PART(context.local_id), .write = write_unsigned},
    {"ParentID", PART(context.parent_id), .write = write_unsigned},
    {"RegionHandle", PART(context.region_handle), .write = write_region_handle},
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
    part.physics = prim_physics(&part.prim);
    const bool is_read =
        bindings_read(reading, node, PART_BINDINGS, &part, &part.prim.kept_id, error);
    /* Also after a failure, since the prim owns whatever was allocated. */
    *prim = part.prim;
    *context = part.context;
    reading_note_creator(reading, node, prim->creator_id);
    return is_read && set_sound(reading, prim, part.sound, error) &&
           (prim_set_physics(prim, part.physics, error) || reading_leave_out(reading, error)) &&
           (prim_set_sit_target(prim, &part.sit_target, error) ||
            reading_leave_out(reading, error));
}

void prim_xml_write(struct writing *writing, const struct prim *prim,
                    const struct part_context *context)
{
    struct part part = {*prim, *context, prim_sound(prim), prim_sit_target(prim),
                        prim_physics(prim)};
    if (prim_is_root(prim))
        part.prim.position = (lludp_vec3){0};
    /* Kept elements may use these prefixes. */
    buffer_append_text(writing->out,
                       "<SceneObjectPart xmlns:xsi=\"http://www.w3.org/2001/XMLSchema-instance\""
                       " xmlns:xsd=\"http://www.w3.org/2001/XMLSchema\">");
    bindings_write(writing, PART_BINDINGS, &part, prim->kept_id);
    xml_close(writing->out, "SceneObjectPart");
}
