/* The bounds-checked reader and writer behind every packed format.
 *
 * Going past the end sets `failed`, which stays set: reads then give zeros and writes do nothing,
 * so a caller checks once, at the end. Numbers are little-endian unless the name says otherwise. */
#ifndef LLUDP_BYTES_H
#define LLUDP_BYTES_H

#include <lludp/types.h>

#include <math.h>

LLUDP_BEGIN_API

typedef struct lludp_reader {
    const uint8_t *data;
    size_t size;
    size_t position;
    bool failed;
} lludp_reader;

static inline lludp_reader lludp_reader_of(lludp_bytes bytes)
{
    lludp_reader reader = {bytes.data, bytes.size, 0, false};
    return reader;
}

static inline size_t lludp_reader_left(const lludp_reader *reader)
{
    return reader->failed ? 0 : reader->size - reader->position;
}

/* The result points into the reader's data, and is empty on failure. */
static inline lludp_bytes lludp_read_bytes(lludp_reader *reader, size_t size)
{
    lludp_bytes bytes = {NULL, 0};
    if (size > lludp_reader_left(reader)) {
        reader->failed = true;
    } else if (size > 0) {
        bytes.data = reader->data + reader->position;
        bytes.size = size;
        reader->position += size;
    }
    return bytes;
}

static inline uint8_t lludp_read_u8(lludp_reader *reader)
{
    lludp_bytes bytes = lludp_read_bytes(reader, 1);
    return bytes.size ? bytes.data[0] : 0;
}

static inline uint16_t lludp_read_u16(lludp_reader *reader)
{
    lludp_bytes bytes = lludp_read_bytes(reader, 2);
    return (uint16_t)(bytes.size ? bytes.data[0] | bytes.data[1] << 8 : 0);
}

static inline uint32_t lludp_read_u32(lludp_reader *reader)
{
    lludp_bytes bytes = lludp_read_bytes(reader, 4);
    if (!bytes.size)
        return 0;
    return bytes.data[0] | (uint32_t)bytes.data[1] << 8 | (uint32_t)bytes.data[2] << 16 |
           (uint32_t)bytes.data[3] << 24;
}

static inline uint32_t lludp_read_u32_big_endian(lludp_reader *reader)
{
    return __builtin_bswap32(lludp_read_u32(reader));
}

static inline uint64_t lludp_read_u64(lludp_reader *reader)
{
    uint64_t low = lludp_read_u32(reader);
    return low | (uint64_t)lludp_read_u32(reader) << 32;
}

static inline float lludp_read_f32(lludp_reader *reader)
{
    uint32_t bits = lludp_read_u32(reader);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline double lludp_read_f64(lludp_reader *reader)
{
    uint64_t bits = lludp_read_u64(reader);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline lludp_uuid lludp_read_uuid(lludp_reader *reader)
{
    lludp_uuid id = {{0}};
    lludp_bytes bytes = lludp_read_bytes(reader, sizeof id.bytes);
    if (bytes.size)
        memcpy(id.bytes, bytes.data, sizeof id.bytes);
    return id;
}

static inline lludp_vec3 lludp_read_vec3(lludp_reader *reader)
{
    lludp_vec3 vector;
    vector.x = lludp_read_f32(reader);
    vector.y = lludp_read_f32(reader);
    vector.z = lludp_read_f32(reader);
    return vector;
}

/* A unit quaternion travels as x, y and z, with the sign that makes w positive. */
static inline lludp_quat lludp_read_quat(lludp_reader *reader)
{
    lludp_vec3 axis = lludp_read_vec3(reader);
    float w_squared = 1 - axis.x * axis.x - axis.y * axis.y - axis.z * axis.z;
    lludp_quat rotation = {axis.x, axis.y, axis.z, w_squared > 0 ? sqrtf(w_squared) : 0};
    return rotation;
}

typedef struct lludp_writer {
    uint8_t *data;
    size_t capacity;
    size_t size;
    bool failed;
} lludp_writer;

static inline lludp_writer lludp_writer_of(uint8_t *buffer, size_t capacity)
{
    lludp_writer writer = {buffer, capacity, 0, false};
    return writer;
}

static inline lludp_bytes lludp_written(const lludp_writer *writer)
{
    lludp_bytes bytes = {writer->data, writer->size};
    return bytes;
}

static inline void lludp_write_bytes(lludp_writer *writer, const void *data, size_t size)
{
    if (writer->failed || size > writer->capacity - writer->size) {
        writer->failed = true;
    } else if (size > 0) {
        memcpy(writer->data + writer->size, data, size);
        writer->size += size;
    }
}

static inline void lludp_write_zeros(lludp_writer *writer, size_t count)
{
    if (writer->failed || count > writer->capacity - writer->size) {
        writer->failed = true;
    } else if (count > 0) {
        memset(writer->data + writer->size, 0, count);
        writer->size += count;
    }
}

static inline void lludp_write_u8(lludp_writer *writer, uint8_t value)
{
    lludp_write_bytes(writer, &value, 1);
}

static inline void lludp_write_u16(lludp_writer *writer, uint16_t value)
{
    const uint8_t bytes[] = {(uint8_t)value, (uint8_t)(value >> 8)};
    lludp_write_bytes(writer, bytes, sizeof bytes);
}

static inline void lludp_write_u32(lludp_writer *writer, uint32_t value)
{
    const uint8_t bytes[] = {(uint8_t)value, (uint8_t)(value >> 8), (uint8_t)(value >> 16),
                             (uint8_t)(value >> 24)};
    lludp_write_bytes(writer, bytes, sizeof bytes);
}

static inline void lludp_write_u32_big_endian(lludp_writer *writer, uint32_t value)
{
    lludp_write_u32(writer, __builtin_bswap32(value));
}

static inline void lludp_write_u64(lludp_writer *writer, uint64_t value)
{
    lludp_write_u32(writer, (uint32_t)value);
    lludp_write_u32(writer, (uint32_t)(value >> 32));
}

static inline void lludp_write_f32(lludp_writer *writer, float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    lludp_write_u32(writer, bits);
}

static inline void lludp_write_f64(lludp_writer *writer, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    lludp_write_u64(writer, bits);
}

static inline void lludp_write_uuid(lludp_writer *writer, lludp_uuid id)
{
    lludp_write_bytes(writer, id.bytes, sizeof id.bytes);
}

static inline void lludp_write_vec3(lludp_writer *writer, lludp_vec3 vector)
{
    lludp_write_f32(writer, vector.x);
    lludp_write_f32(writer, vector.y);
    lludp_write_f32(writer, vector.z);
}

static inline void lludp_write_quat(lludp_writer *writer, lludp_quat rotation)
{
    float sign = rotation.w < 0 ? -1.0F : 1.0F;
    lludp_vec3 axis = {sign * rotation.x, sign * rotation.y, sign * rotation.z};
    lludp_write_vec3(writer, axis);
}

LLUDP_END_API

#endif
