/* A message's event queue form: a map from each block's name to an array of maps, even for a block
 * that occurs once.
 *
 * LLSD integers are signed and 32 bits wide, so U32, U64 and addresses go as big-endian binary. A
 * viewer that finds an integer there reads 0. */
#include "wire/layout.h"

static lludp_llsd *big_endian(uint64_t value, size_t size)
{
    uint64_t swapped = __builtin_bswap64(value);
    const uint8_t *end = (const uint8_t *)&swapped + sizeof swapped;
    return lludp_llsd_binary((lludp_bytes){end - size, size});
}

/* A vector's components, which are floats or doubles. */
static lludp_llsd *reals(const void *member, size_t count, size_t size)
{
    lludp_reader reader = lludp_reader_of((lludp_bytes){member, count * size});
    lludp_llsd *array = lludp_llsd_array();
    for (size_t i = 0; i < count; i++) {
        double value = size == sizeof(float) ? lludp_read_f32(&reader) : lludp_read_f64(&reader);
        lludp_llsd_append(array, lludp_llsd_real(value));
    }
    return array;
}

static lludp_llsd *field_to_llsd(const struct message_field *field, const void *member)
{
    switch (field->as_integer ? FIELD_S32 : field->type) {
    case FIELD_BOOL:
        return lludp_llsd_boolean(*(const bool *)member);
    case FIELD_U8:
        return lludp_llsd_integer(*(const uint8_t *)member);
    case FIELD_U16:
    case FIELD_PORT:
        return lludp_llsd_integer(*(const uint16_t *)member);
    case FIELD_S8:
        return lludp_llsd_integer(*(const int8_t *)member);
    case FIELD_S16:
        return lludp_llsd_integer(*(const int16_t *)member);
    case FIELD_S32:
        return lludp_llsd_integer(*(const int32_t *)member);
    case FIELD_U32:
    case FIELD_IP:
        return big_endian(*(const uint32_t *)member, sizeof(uint32_t));
    case FIELD_U64:
        return big_endian(*(const uint64_t *)member, sizeof(uint64_t));
    case FIELD_F32:
        return lludp_llsd_real(*(const float *)member);
    case FIELD_F64:
        return lludp_llsd_real(*(const double *)member);
    case FIELD_VEC3:
        return reals(member, 3, sizeof(float));
    case FIELD_VEC3D:
        return reals(member, 3, sizeof(double));
    case FIELD_VEC4:
    case FIELD_QUAT:
        return reals(member, 4, sizeof(float));
    case FIELD_UUID:
        return lludp_llsd_uuid(*(const lludp_uuid *)member);
    case FIELD_FIXED4:
        return lludp_llsd_binary((lludp_bytes){member, field_plain_size(FIELD_FIXED4)});
    case FIELD_TEXT1:
    case FIELD_TEXT2: {
        const char *text = *(const char *const *)member;
        return lludp_llsd_string(text ? text : "");
    }
    case FIELD_BYTES1:
    case FIELD_BYTES2:
        return lludp_llsd_binary(*(const lludp_bytes *)member);
    }
    return NULL;
}

lludp_llsd *message_to_llsd(const struct message_type *type, const void *message)
{
    if (!message_is_valid(type, message))
        return NULL;
    lludp_llsd *body = lludp_llsd_map();
    for (size_t i = 0; i < type->block_count; i++) {
        const struct message_block *block = &type->blocks[i];
        struct block_entries entries = block_entries_of(block, message);
        lludp_llsd *array = lludp_llsd_set(body, block->name, lludp_llsd_array());
        for (size_t entry = 0; entry < entries.count; entry++) {
            lludp_llsd *map = lludp_llsd_append(array, lludp_llsd_map());
            for (size_t j = 0; j < block->field_count; j++) {
                const struct message_field *field = &block->fields[j];
                const void *member = block_member(block, entries, entry, field);
                lludp_llsd_set(map, field->name, field_to_llsd(field, member));
            }
        }
    }
    return body;
}
