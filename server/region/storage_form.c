/* The stored form of a region's contents. Each value opens with the form's version:
 *
 *     object    version U8 | object record | for each prim in link order: PRIM_RECORD U8 | its
 *               record | for each of its items: ITEM_RECORD U8 | its record
 *     parcel    version U8 | parcel record | an access record for each entry of its lists
 *     settings  version U8 | settings record
 *     patch     version U8 | 16 rows from the south, each 16 F32 heights from the west
 *
 * Databases keep this for ever. A tag is never renumbered, resized or used again; a new member
 * takes a new tag, and its zero must mean what its absence did. */
#include "region/storage_form.h"

#include "region/storage_record.h"

enum { FORM_VERSION = 1 };
enum { PRIM_RECORD = 1, ITEM_RECORD = 2 };

/* A prim's record also has an entry for each enum prim_field, from this tag up. */
enum { FIRST_FIELD_TAG = 128 };

static const struct member OBJECT_MEMBERS[] = {
    [1] = MEMBER(MEMBER_8, struct object, group_id),
    [2] = MEMBER(MEMBER_8, struct object, kept_id),
    [3] = MEMBER(MEMBER_8, struct object, attachment_point),
    [4] = MEMBER(MEMBER_32, struct object, attachment_offset),
    [5] = MEMBER(MEMBER_64, struct object, rezzed_unix_s),
};
static const struct layout OBJECT = LAYOUT(OBJECT_MEMBERS);

static const struct member PRIM_MEMBERS[] = {
    [1] = MEMBER(MEMBER_8, struct prim, id),
    [2] = MEMBER(MEMBER_32, struct prim, local_id),
    [3] = MEMBER(MEMBER_32, struct prim, crc),
    [4] = MEMBER(MEMBER_32, struct prim, position),
    [5] = MEMBER(MEMBER_32, struct prim, rotation),
    [6] = MEMBER(MEMBER_32, struct prim, scale),
    [7] = MEMBER(MEMBER_32, struct prim, spin_rad_per_s),
    [8] = MEMBER(MEMBER_32, struct prim, flags),
    [9] = MEMBER(MEMBER_8, struct prim, creator_id),
    [10] = MEMBER(MEMBER_8, struct prim, last_owner_id),
    [11] = MEMBER(MEMBER_8, struct prim, kept_id),
    [12] = MEMBER(MEMBER_64, struct prim, created_unix_s),
    [13] = MEMBER(MEMBER_32, struct prim, permissions),
    [14] = MEMBER(MEMBER_32, struct prim, category),
    [15] = MEMBER(MEMBER_8, struct prim, sale_type),
    [16] = MEMBER(MEMBER_32, struct prim, sale_price),
    [17] = MEMBER(MEMBER_32, struct prim, contents_serial),
    [18] = MEMBER(MEMBER_8, struct prim, pcode),
    [19] = MEMBER(MEMBER_8, struct prim, state),
    [20] = MEMBER(MEMBER_8, struct prim, material),
    [21] = MEMBER(MEMBER_8, struct prim, click_action),
    [22] = MEMBER(MEMBER_8, struct prim, text_color),
    [23] = MEMBER(MEMBER_8, struct prim, shape.path_curve),
    [24] = MEMBER(MEMBER_16, struct prim, shape.path_begin),
    [25] = MEMBER(MEMBER_16, struct prim, shape.path_end),
    [26] = MEMBER(MEMBER_8, struct prim, shape.path_scale_x),
    [27] = MEMBER(MEMBER_8, struct prim, shape.path_scale_y),
    [28] = MEMBER(MEMBER_8, struct prim, shape.path_shear_x),
    [29] = MEMBER(MEMBER_8, struct prim, shape.path_shear_y),
    [30] = MEMBER(MEMBER_8, struct prim, shape.path_twist),
    [31] = MEMBER(MEMBER_8, struct prim, shape.path_twist_begin),
    [32] = MEMBER(MEMBER_8, struct prim, shape.path_radius_offset),
    [33] = MEMBER(MEMBER_8, struct prim, shape.path_taper_x),
    [34] = MEMBER(MEMBER_8, struct prim, shape.path_taper_y),
    [35] = MEMBER(MEMBER_8, struct prim, shape.path_revolutions),
    [36] = MEMBER(MEMBER_8, struct prim, shape.path_skew),
    [37] = MEMBER(MEMBER_8, struct prim, shape.profile_curve),
    [38] = MEMBER(MEMBER_16, struct prim, shape.profile_begin),
    [39] = MEMBER(MEMBER_16, struct prim, shape.profile_end),
    [40] = MEMBER(MEMBER_16, struct prim, shape.profile_hollow),
    [41] = MEMBER(MEMBER_8, struct prim, physics_shape),
};
static const struct layout PRIM = LAYOUT(PRIM_MEMBERS);

static const struct member ITEM_MEMBERS[] = {
    [1] = MEMBER(MEMBER_8, struct prim_item, id),
    [2] = MEMBER(MEMBER_8, struct prim_item, asset_id),
    [3] = MEMBER(MEMBER_8, struct prim_item, asset_type),
    [4] = MEMBER(MEMBER_8, struct prim_item, inventory_type),
    [5] = MEMBER(MEMBER_TEXT, struct prim_item, name),
    [6] = MEMBER(MEMBER_TEXT, struct prim_item, description),
    [7] = MEMBER(MEMBER_8, struct prim_item, creator_id),
    [8] = MEMBER(MEMBER_8, struct prim_item, last_owner_id),
    [9] = MEMBER(MEMBER_8, struct prim_item, group_id),
    [10] = MEMBER(MEMBER_8, struct prim_item, kept_id),
    [11] = MEMBER(MEMBER_64, struct prim_item, created_unix_s),
    [12] = MEMBER(MEMBER_32, struct prim_item, permissions),
    [13] = MEMBER(MEMBER_32, struct prim_item, flags),
    [14] = MEMBER(MEMBER_BOOL, struct prim_item, is_stopped),
};
static const struct layout ITEM = LAYOUT(ITEM_MEMBERS);

static const struct member PARCEL_MEMBERS[] = {
    [1] = MEMBER(MEMBER_8, struct parcel, id),
    [2] = MEMBER(MEMBER_TEXT, struct parcel, name),
    [3] = MEMBER(MEMBER_TEXT, struct parcel, description),
    [4] = MEMBER(MEMBER_8, struct parcel, group_id),
    [5] = MEMBER(MEMBER_BOOL, struct parcel, is_group_owned),
    [6] = MEMBER(MEMBER_32, struct parcel, flags),
    [7] = MEMBER(MEMBER_8, struct parcel, status),
    [8] = MEMBER(MEMBER_8, struct parcel, category),
    [9] = MEMBER(MEMBER_64, struct parcel, claimed_unix_s),
    [10] = MEMBER(MEMBER_32, struct parcel, claim_price),
    [11] = MEMBER(MEMBER_32, struct parcel, sale_price),
    [12] = MEMBER(MEMBER_32, struct parcel, pass_price),
    [13] = MEMBER(MEMBER_32, struct parcel, pass_hours),
    [14] = MEMBER(MEMBER_32, struct parcel, auction_id),
    [15] = MEMBER(MEMBER_8, struct parcel, buyer_id),
    [16] = MEMBER(MEMBER_8, struct parcel, snapshot_id),
    [17] = MEMBER(MEMBER_32, struct parcel, auto_return_minutes),
    [18] = MEMBER(MEMBER_8, struct parcel, landing_type),
    [19] = MEMBER(MEMBER_32, struct parcel, landing_position),
    [20] = MEMBER(MEMBER_32, struct parcel, landing_look_at),
    [21] = MEMBER(MEMBER_BOOL, struct parcel, see_avatars),
    [22] = MEMBER(MEMBER_BOOL, struct parcel, any_avatar_sounds),
    [23] = MEMBER(MEMBER_BOOL, struct parcel, group_avatar_sounds),
    [24] = MEMBER(MEMBER_TEXT, struct parcel, music_url),
    [25] = MEMBER(MEMBER_TEXT, struct parcel, media_url),
    [26] = MEMBER(MEMBER_TEXT, struct parcel, media_type),
    [27] = MEMBER(MEMBER_TEXT, struct parcel, media_description),
    [28] = MEMBER(MEMBER_8, struct parcel, media_texture_id),
    [29] = MEMBER(MEMBER_32, struct parcel, media_width),
    [30] = MEMBER(MEMBER_32, struct parcel, media_height),
    [31] = MEMBER(MEMBER_BOOL, struct parcel, media_auto_scale),
    [32] = MEMBER(MEMBER_BOOL, struct parcel, media_loop),
    [33] = MEMBER(MEMBER_BOOL, struct parcel, obscure_media),
    [34] = MEMBER(MEMBER_8, struct parcel, kept_id),
    [35] = MEMBER(MEMBER_64, struct parcel, dwell),
    [36] = MEMBER(MEMBER_64, struct parcel, dwell_unix_s),
};
static const struct layout PARCEL = LAYOUT(PARCEL_MEMBERS);

static const struct member ACCESS_MEMBERS[] = {
    [1] = MEMBER(MEMBER_8, struct parcel_access, agent_id),
    [2] = MEMBER(MEMBER_64, struct parcel_access, expires_unix_s),
    [3] = MEMBER(MEMBER_32, struct parcel_access, flags),
};
static const struct layout ACCESS = LAYOUT(ACCESS_MEMBERS);

static const struct member SETTINGS_MEMBERS[] = {
    [1] = MEMBER(MEMBER_32, struct settings, flags),
    [2] = MEMBER(MEMBER_8, struct settings, maturity),
    [3] = MEMBER(MEMBER_32, struct settings, agent_limit),
    [4] = MEMBER(MEMBER_32, struct settings, object_bonus),
    [5] = MEMBER(MEMBER_32, struct settings, water_height_m),
    [6] = MEMBER(MEMBER_32, struct settings, terrain_raise_limit_m),
    [7] = MEMBER(MEMBER_32, struct settings, terrain_lower_limit_m),
    [8] = MEMBER(MEMBER_8, struct settings, ground_textures),
    [9] = MEMBER(MEMBER_8, struct settings, ground_materials),
    [10] = MEMBER(MEMBER_32, struct settings, low_elevation_m),
    [11] = MEMBER(MEMBER_32, struct settings, high_elevation_m),
    [12] = MEMBER(MEMBER_8, struct settings, kept_id),
    [13] = MEMBER(MEMBER_8, struct settings, telehub.object_id),
    [14] = MEMBER(MEMBER_32, struct settings, telehub.spawn_count),
    [15] = MEMBER(MEMBER_32, struct settings, telehub.spawns),
};
static const struct layout SETTINGS = LAYOUT(SETTINGS_MEMBERS);

static void write_byte(struct buffer *out, uint8_t byte)
{
    buffer_append(out, &byte, 1);
}

static void write_version(struct buffer *out)
{
    buffer_clear(out);
    write_byte(out, FORM_VERSION);
}

static bool read_version(lludp_reader *in, struct error *error)
{
    const uint8_t version = lludp_read_u8(in);
    if (version > FORM_VERSION)
        return error_set(error, "it was saved by a newer version of Skerry");
    return version == FORM_VERSION || record_is_damaged(error);
}

static void write_prim(struct buffer *out, const struct prim *prim)
{
    write_byte(out, PRIM_RECORD);
    record_write_members(out, &PRIM, prim);
    for (enum prim_field field = 0; field < PRIM_FIELD_COUNT; field++)
        record_write_entry(out, (uint8_t)(FIRST_FIELD_TAG + field), prim_bytes(prim, field));
    record_close(out);
    for (size_t i = 0; i < prim->item_count; i++) {
        write_byte(out, ITEM_RECORD);
        record_write(out, &ITEM, &prim->items[i]);
    }
}

void stored_object_encode(struct buffer *out, const struct object *object)
{
    write_version(out);
    record_write(out, &OBJECT, object);
    for (size_t i = 0; i < object->prim_count; i++)
        write_prim(out, object->prims[i]);
}

static bool read_prim(lludp_reader *in, struct object *object, struct error *error)
{
    struct prim *prim = object_add_prim(object, error);
    if (!prim)
        return false;
    uint8_t tag;
    for (lludp_bytes value; record_next_entry(in, &tag, &value);) {
        const bool is_field = tag >= FIRST_FIELD_TAG && tag < FIRST_FIELD_TAG + PRIM_FIELD_COUNT;
        if (is_field ? !prim_set_field(prim, (enum prim_field)(tag - FIRST_FIELD_TAG), value, error)
                     : !record_read_member(&PRIM, tag, value, prim, error))
            return false;
    }
    return !in->failed || record_is_damaged(error);
}

static bool read_item(lludp_reader *in, struct object *object, struct error *error)
{
    if (object->prim_count == 0)
        return record_is_damaged(error);
    struct prim_item *item = prim_add_item(object->prims[object->prim_count - 1], error);
    return item && record_read(in, &ITEM, item, error);
}

bool stored_object_decode(lludp_bytes stored, struct object *object, struct error *error)
{
    lludp_reader in = lludp_reader_of(stored);
    bool is_sound = read_version(&in, error) && record_read(&in, &OBJECT, object, error);
    while (is_sound && lludp_reader_left(&in) > 0) {
        const uint8_t kind = lludp_read_u8(&in);
        is_sound = kind == PRIM_RECORD   ? read_prim(&in, object, error)
                   : kind == ITEM_RECORD ? read_item(&in, object, error)
                                         : record_is_damaged(error);
    }
    return is_sound;
}

void stored_parcel_encode(struct buffer *out, const struct parcel *parcel)
{
    write_version(out);
    record_write(out, &PARCEL, parcel);
    for (size_t i = 0; i < parcel->access_count; i++)
        record_write(out, &ACCESS, &parcel->access[i]);
}

bool stored_parcel_decode(lludp_bytes stored, struct parcel *parcel, struct error *error)
{
    lludp_reader in = lludp_reader_of(stored);
    bool is_sound = read_version(&in, error) && record_read(&in, &PARCEL, parcel, error);
    while (is_sound && lludp_reader_left(&in) > 0) {
        struct parcel_access *access = parcel_add_access(parcel, error);
        is_sound = access && record_read(&in, &ACCESS, access, error);
    }
    return is_sound;
}

void stored_settings_encode(struct buffer *out, const struct settings *settings)
{
    write_version(out);
    record_write(out, &SETTINGS, settings);
}

bool stored_settings_decode(lludp_bytes stored, struct settings *settings, struct error *error)
{
    lludp_reader in = lludp_reader_of(stored);
    return read_version(&in, error) && record_read(&in, &SETTINGS, settings, error);
}

enum { PATCH_BYTES = sizeof(float[TERRAIN_PATCH_M][TERRAIN_PATCH_M]) };

void stored_patch_encode(struct buffer *out, const struct patch_heights *heights)
{
    write_version(out);
    uint8_t *room = buffer_extend(out, PATCH_BYTES);
    lludp_writer writer = lludp_writer_of(room, room ? PATCH_BYTES : 0);
    for (size_t row = 0; row < TERRAIN_PATCH_M; row++) {
        for (size_t column = 0; column < TERRAIN_PATCH_M; column++)
            lludp_write_f32(&writer, heights->at[row][column]);
    }
}

bool stored_patch_decode(lludp_bytes stored, struct patch_heights *heights, struct error *error)
{
    lludp_reader in = lludp_reader_of(stored);
    if (!read_version(&in, error))
        return false;
    if (lludp_reader_left(&in) != PATCH_BYTES)
        return record_is_damaged(error);
    for (size_t row = 0; row < TERRAIN_PATCH_M; row++) {
        for (size_t column = 0; column < TERRAIN_PATCH_M; column++)
            heights->at[row][column] = lludp_read_f32(&in);
    }
    return true;
}
