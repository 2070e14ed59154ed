/* The packed layouts, with the limits of the viewer's fixed buffers. */
#include "lib/sim/layouts.h"

enum {
    COMPRESSED_MAX = 2048,
    TERSE_TEXTURES_MAX = 1024,
    EXTRA_PARAM_MAX = 1024,
    LEGACY_PARTICLES_SIZE = 86,
    PRIM_MOTION_SIZE = 60,
    AVATAR_MOTION_SIZE = 76,
    JOINT_SIZE = 25,
};

enum {
    HAS_SCRATCH_PAD = 0x001,
    HAS_SPECIES = 0x002,
    HAS_TEXT = 0x004,
    HAS_LEGACY_PARTICLES = 0x008,
    HAS_SOUND = 0x010,
    HAS_PARENT = 0x020,
    HAS_TEXTURE_ANIM = 0x040,
    HAS_SPIN = 0x080,
    HAS_NAME_VALUES = 0x100,
    HAS_MEDIA_URL = 0x200,
    HAS_EXTENDED_PARTICLES = 0x400,
};

static void require(lludp_reader *reader, bool condition)
{
    reader->failed |= !condition;
}

static bool is_used_up(const lludp_reader *reader)
{
    return !reader->failed && reader->position == reader->size;
}

/* An empty field points into the data too, so that read_since() never offsets a null pointer. */
static lludp_bytes read_field(lludp_reader *reader, size_t size)
{
    lludp_bytes field = lludp_read_bytes(reader, size);
    return field.size ? field : (lludp_bytes){reader->data, 0};
}

lludp_bytes read_variable_1(lludp_reader *reader)
{
    return read_field(reader, lludp_read_u8(reader));
}

lludp_bytes read_variable_2(lludp_reader *reader)
{
    return read_field(reader, lludp_read_u16(reader));
}

static lludp_bytes read_variable_4(lludp_reader *reader)
{
    return read_field(reader, lludp_read_u32(reader));
}

static lludp_bytes read_since(const lludp_reader *reader, size_t start)
{
    return (lludp_bytes){reader->data + start, reader->position - start};
}

static lludp_bytes read_terminated(lludp_reader *reader)
{
    size_t start = reader->position;
    while (lludp_read_u8(reader))
        continue;
    lludp_bytes text = read_since(reader, start);
    text.size -= !reader->failed;
    return text;
}

static lludp_bytes without_nul(lludp_reader *reader, lludp_bytes text)
{
    if (text.size)
        require(reader, text.data[--text.size] == 0);
    return text;
}

static lludp_vec4 read_vec4(lludp_reader *reader)
{
    lludp_vec3 first = lludp_read_vec3(reader);
    return (lludp_vec4){first.x, first.y, first.z, lludp_read_f32(reader)};
}

static float read_quantised(lludp_reader *reader, float range)
{
    float step = 2 * range / UINT16_MAX;
    float value = (float)lludp_read_u16(reader) * step - range;
    return fabsf(value) < step ? 0 : value;
}

static lludp_vec3 read_quantised_vec3(lludp_reader *reader, float range)
{
    lludp_vec3 vector;
    vector.x = read_quantised(reader, range);
    vector.y = read_quantised(reader, range);
    vector.z = read_quantised(reader, range);
    return vector;
}

/* All of the path but its curve. */
static void read_path(lludp_reader *reader, lludp_shape *shape)
{
    shape->path_begin = lludp_read_u16(reader);
    shape->path_end = lludp_read_u16(reader);
    shape->path_scale_x = lludp_read_u8(reader);
    shape->path_scale_y = lludp_read_u8(reader);
    shape->path_shear_x = (int8_t)lludp_read_u8(reader);
    shape->path_shear_y = (int8_t)lludp_read_u8(reader);
    shape->path_twist = (int8_t)lludp_read_u8(reader);
    shape->path_twist_begin = (int8_t)lludp_read_u8(reader);
    shape->path_radius_offset = (int8_t)lludp_read_u8(reader);
    shape->path_taper_x = (int8_t)lludp_read_u8(reader);
    shape->path_taper_y = (int8_t)lludp_read_u8(reader);
    shape->path_revolutions = lludp_read_u8(reader);
    shape->path_skew = (int8_t)lludp_read_u8(reader);
}

static void read_profile(lludp_reader *reader, lludp_shape *shape)
{
    shape->profile_begin = lludp_read_u16(reader);
    shape->profile_end = lludp_read_u16(reader);
    shape->profile_hollow = lludp_read_u16(reader);
}

static void read_text_color(lludp_reader *reader, uint8_t color[4])
{
    for (size_t i = 0; i < 4; i++)
        color[i] = lludp_read_u8(reader);
    color[3] = (uint8_t)(UINT8_MAX - color[3]);
}

static void read_sound_settings(lludp_reader *reader, lludp_sound *sound)
{
    sound->gain = lludp_read_f32(reader);
    sound->flags = lludp_read_u8(reader);
    sound->radius_m = lludp_read_f32(reader);
}

/* Empty if there are no entries. */
static lludp_bytes read_extra_params(lludp_reader *reader)
{
    size_t start = reader->position;
    unsigned count = lludp_read_u8(reader);
    for (unsigned i = 0; i < count; i++) {
        lludp_read_u16(reader);
        require(reader, read_variable_4(reader).size <= EXTRA_PARAM_MAX);
    }
    return count ? read_since(reader, start) : (lludp_bytes){0};
}

struct update_header read_update_header(lludp_reader *reader)
{
    struct update_header header;
    header.region_handle = lludp_read_u64(reader);
    header.time_dilation = lludp_read_u16(reader);
    header.count = lludp_read_u8(reader);
    return header;
}

static lludp_motion read_full_motion(lludp_reader *outer, bool avatar)
{
    lludp_reader reader = lludp_reader_of(read_variable_1(outer));
    require(outer, reader.size == (avatar ? AVATAR_MOTION_SIZE : PRIM_MOTION_SIZE));
    lludp_motion motion = {0};
    if (avatar)
        motion.collision_plane = read_vec4(&reader);
    motion.position = lludp_read_vec3(&reader);
    motion.velocity = lludp_read_vec3(&reader);
    motion.acceleration = lludp_read_vec3(&reader);
    motion.rotation = lludp_read_quat(&reader);
    motion.angular_velocity = lludp_read_vec3(&reader);
    return motion;
}

struct description read_full(lludp_reader *reader)
{
    struct description full = {.has_spin = true};
    full.local_id = lludp_read_u32(reader);
    full.state = lludp_read_u8(reader);
    full.id = lludp_read_uuid(reader);
    full.crc = lludp_read_u32(reader);
    full.pcode = lludp_read_u8(reader);
    full.material = lludp_read_u8(reader);
    full.click_action = lludp_read_u8(reader);
    full.scale = lludp_read_vec3(reader);
    full.motion = read_full_motion(reader, full.pcode == LLUDP_PCODE_AVATAR);
    full.parent_id = lludp_read_u32(reader);
    full.flags = lludp_read_u32(reader);
    full.shape.path_curve = lludp_read_u8(reader);
    full.shape.profile_curve = lludp_read_u8(reader);
    read_path(reader, &full.shape);
    read_profile(reader, &full.shape);
    full.texture_entry = read_variable_2(reader);
    full.texture_anim = read_variable_1(reader);
    full.name_values = without_nul(reader, read_variable_2(reader));
    lludp_bytes data = read_variable_2(reader);
    full.species = data.size == 1 ? data.data[0] : 0;
    full.text = without_nul(reader, read_variable_1(reader));
    read_text_color(reader, full.text_color);
    full.media_url = without_nul(reader, read_variable_1(reader));
    full.particles = read_variable_1(reader);
    lludp_reader extra_params = lludp_reader_of(read_variable_1(reader));
    if (extra_params.size) {
        full.extra_params = read_extra_params(&extra_params);
        require(reader, is_used_up(&extra_params));
    }
    full.sound.id = lludp_read_uuid(reader);
    full.owner_id = lludp_read_uuid(reader);
    read_sound_settings(reader, &full.sound);
    lludp_read_bytes(reader, JOINT_SIZE);
    return full;
}

static void read_optional_parts(lludp_reader *reader, uint32_t parts, struct description *prim)
{
    prim->has_spin = parts & HAS_SPIN;
    if (prim->has_spin)
        prim->motion.angular_velocity = lludp_read_vec3(reader);
    if (parts & HAS_PARENT)
        prim->parent_id = lludp_read_u32(reader);
    if (parts & HAS_SPECIES)
        prim->species = lludp_read_u8(reader);
    require(reader, !(parts & HAS_SCRATCH_PAD));
    if (parts & HAS_TEXT) {
        prim->text = read_terminated(reader);
        read_text_color(reader, prim->text_color);
    }
    if (parts & HAS_MEDIA_URL)
        prim->media_url = read_terminated(reader);
    if (parts & HAS_LEGACY_PARTICLES)
        prim->particles = lludp_read_bytes(reader, LEGACY_PARTICLES_SIZE);
    prim->extra_params = read_extra_params(reader);
    if (parts & HAS_SOUND) {
        prim->sound.id = lludp_read_uuid(reader);
        read_sound_settings(reader, &prim->sound);
    }
    if (parts & HAS_NAME_VALUES)
        prim->name_values = read_terminated(reader);
}

static void read_volume(lludp_reader *reader, uint32_t parts, struct description *prim)
{
    prim->shape.path_curve = lludp_read_u8(reader);
    read_path(reader, &prim->shape);
    prim->shape.profile_curve = lludp_read_u8(reader);
    read_profile(reader, &prim->shape);
    prim->texture_entry = read_variable_4(reader);
    if (parts & HAS_TEXTURE_ANIM)
        prim->texture_anim = read_variable_4(reader);
    if (parts & HAS_EXTENDED_PARTICLES) {
        size_t start = reader->position;
        read_variable_4(reader);
        read_variable_4(reader);
        prim->particles = read_since(reader, start);
    }
}

struct description read_compressed(lludp_reader *outer)
{
    struct description prim = {.flags = lludp_read_u32(outer)};
    prim.packed = read_variable_2(outer);
    lludp_reader reader = lludp_reader_of(prim.packed);
    prim.id = lludp_read_uuid(&reader);
    prim.local_id = lludp_read_u32(&reader);
    prim.pcode = lludp_read_u8(&reader);
    prim.state = lludp_read_u8(&reader);
    prim.crc = lludp_read_u32(&reader);
    prim.material = lludp_read_u8(&reader);
    prim.click_action = lludp_read_u8(&reader);
    prim.scale = lludp_read_vec3(&reader);
    prim.motion.position = lludp_read_vec3(&reader);
    prim.motion.rotation = lludp_read_quat(&reader);
    uint32_t parts = lludp_read_u32(&reader);
    prim.owner_id = lludp_read_uuid(&reader);
    read_optional_parts(&reader, parts, &prim);
    read_volume(&reader, parts, &prim);
    require(outer, is_used_up(&reader) && prim.pcode && prim.packed.size <= COMPRESSED_MAX);
    return prim;
}

struct terse read_terse(lludp_reader *outer)
{
    lludp_reader reader = lludp_reader_of(read_variable_1(outer));
    struct terse terse = {.local_id = lludp_read_u32(&reader)};
    terse.state = lludp_read_u8(&reader);
    terse.avatar = lludp_read_u8(&reader);
    if (terse.avatar)
        terse.motion.collision_plane = read_vec4(&reader);
    terse.motion.position = lludp_read_vec3(&reader);
    terse.motion.velocity = read_quantised_vec3(&reader, 128);
    terse.motion.acceleration = read_quantised_vec3(&reader, 64);
    lludp_vec3 axis = read_quantised_vec3(&reader, 1);
    terse.motion.rotation = (lludp_quat){axis.x, axis.y, axis.z, read_quantised(&reader, 1)};
    terse.motion.angular_velocity = read_quantised_vec3(&reader, 64);
    require(outer, is_used_up(&reader));

    lludp_reader textures = lludp_reader_of(read_variable_2(outer));
    if (textures.size) {
        terse.texture_entry = read_variable_4(&textures);
        require(outer, is_used_up(&textures) && textures.size <= TERSE_TEXTURES_MAX);
    }
    return terse;
}

struct probe read_probe(lludp_reader *reader)
{
    struct probe probe;
    probe.local_id = lludp_read_u32(reader);
    probe.crc = lludp_read_u32(reader);
    probe.flags = lludp_read_u32(reader);
    return probe;
}
