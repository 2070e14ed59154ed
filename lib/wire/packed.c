/* Checking ExtraParams, TextureAnim and particle blocks.
 *
 *   ExtraParams  count U8 | each entry: type U16, size U32, data
 *   particles    legacy: source part, particle part | extended: each behind its size as U32 */
#include <lludp/packed.h>

enum {
    RENDER_MATERIAL_SIZE = 17,
    PARTICLE_SOURCE_SIZE = 68,
    PARTICLE_SIZE = 18,
    PARTICLE_HAS_GLOW = 0x10000,
    PARTICLE_HAS_BLEND = 0x20000,
    PARTICLE_OPTION_SIZE = 2, /* what each of those flags adds */
};

/* A block of fixed size with one run of floats in it. */
struct layout {
    size_t size;
    size_t floats_offset;
    size_t float_count;
};

static bool follows_layout(lludp_bytes block, struct layout layout)
{
    if (block.size != layout.size)
        return false;
    lludp_reader reader = lludp_reader_of(block);
    lludp_read_bytes(&reader, layout.floats_offset);
    for (size_t i = 0; i < layout.float_count; i++)
        if (!isfinite(lludp_read_f32(&reader)))
            return false;
    return true;
}

lludp_extra_params lludp_extra_params_of(lludp_bytes field)
{
    lludp_extra_params params = {lludp_reader_of(field), 0};
    if (field.size)
        params.left = lludp_read_u8(&params.reader);
    return params;
}

bool lludp_extra_params_next(lludp_extra_params *params, lludp_extra_param *param)
{
    if (params->left == 0)
        return false;
    params->left--;
    param->type = lludp_read_u16(&params->reader);
    param->data = lludp_read_bytes(&params->reader, lludp_read_u32(&params->reader));
    return !params->reader.failed;
}

/* A count, then a face and a material id for each. */
static bool render_materials_are_valid(lludp_bytes data)
{
    if (data.size == 0 || data.size != 1 + (size_t)data.data[0] * RENDER_MATERIAL_SIZE)
        return false;
    for (size_t face_offset = 1; face_offset < data.size; face_offset += RENDER_MATERIAL_SIZE)
        if (data.data[face_offset] >= LLUDP_FACES_MAX)
            return false;
    return true;
}

bool lludp_extra_param_is_valid(lludp_extra_param param)
{
    static const struct {
        uint16_t type;
        struct layout layout;
    } known[] = {
        {LLUDP_EXTRA_FLEXIBLE, {16, 4, 3}},
        {LLUDP_EXTRA_LIGHT, {16, 4, 3}},
        {LLUDP_EXTRA_SCULPT, {17, 0, 0}},
        {LLUDP_EXTRA_PROJECTOR, {28, 16, 3}},
        {LLUDP_EXTRA_MESH, {17, 0, 0}},
        {LLUDP_EXTRA_EXTENDED_MESH, {4, 0, 0}},
        {LLUDP_EXTRA_REFLECTION_PROBE, {9, 0, 2}},
    };
    if (param.data.size > LLUDP_EXTRA_PARAM_MAX)
        return false;
    if (param.type == LLUDP_EXTRA_RENDER_MATERIAL)
        return render_materials_are_valid(param.data);
    for (size_t i = 0; i < sizeof known / sizeof known[0]; i++)
        if (known[i].type == param.type)
            return follows_layout(param.data, known[i].layout);
    return true;
}

bool lludp_extra_params_are_valid(lludp_bytes field)
{
    lludp_extra_params params = lludp_extra_params_of(field);
    lludp_extra_param param;
    while (lludp_extra_params_next(&params, &param))
        if (!lludp_extra_param_is_valid(param))
            return false;
    return !params.reader.failed && lludp_reader_left(&params.reader) == 0;
}

bool lludp_texture_anim_is_valid(lludp_bytes field)
{
    return field.size == 0 || follows_layout(field, (struct layout){LLUDP_TEXTURE_ANIM_SIZE, 4, 3});
}

/* Every number in a particle block is fixed-point, so only its framing can be wrong. */
bool lludp_particles_are_valid(lludp_bytes field)
{
    if (field.size == 0 || field.size == LLUDP_LEGACY_PARTICLES_SIZE)
        return true;
    lludp_reader reader = lludp_reader_of(field);
    lludp_bytes source = lludp_read_bytes(&reader, lludp_read_u32(&reader));
    lludp_reader particle = lludp_reader_of(lludp_read_bytes(&reader, lludp_read_u32(&reader)));
    uint32_t flags = lludp_read_u32(&particle);
    size_t needed = PARTICLE_SIZE + (flags & PARTICLE_HAS_GLOW ? PARTICLE_OPTION_SIZE : 0U) +
                    (flags & PARTICLE_HAS_BLEND ? PARTICLE_OPTION_SIZE : 0U);
    return source.size == PARTICLE_SOURCE_SIZE && particle.size == needed &&
           lludp_reader_left(&reader) == 0;
}
