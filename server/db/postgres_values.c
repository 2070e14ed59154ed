/* Numbers are big-endian; text, bytes and ids are themselves. */
#include "db/postgres_values.h"

#include <endian.h>
#include <math.h>

/* Fixed in every version of PostgreSQL. */
enum {
    TYPE_BYTEA = 17,
    TYPE_INT8 = 20,
    TYPE_TEXT = 25,
    TYPE_FLOAT8 = 701,
    TYPE_NUMERIC = 1700,
    TYPE_UUID = 2950,
};

/* A numeric, which sum() returns, is 16-bit words: these, then its digits. */
enum { NUMERIC_DIGIT_COUNT, NUMERIC_WEIGHT, NUMERIC_SIGN, NUMERIC_SCALE, NUMERIC_FIRST_DIGIT };
enum { NUMERIC_BASE = 10000, NUMERIC_NEGATIVE = 0x4000 };

Oid postgres_type_of(enum db_type type)
{
    static const Oid TYPES[] = {[DB_INTEGER] = TYPE_INT8,
                                [DB_REAL] = TYPE_FLOAT8,
                                [DB_TEXT] = TYPE_TEXT,
                                [DB_BLOB] = TYPE_BYTEA,
                                [DB_UUID] = TYPE_UUID};
    return TYPES[type];
}

lludp_bytes postgres_encode(const struct db_value *value, struct postgres_room *room)
{
    uint64_t bits;
    switch (value->type) {
    case DB_INTEGER:
    case DB_REAL:
        bits = htobe64((uint64_t)value->integer); /* the union holds either */
        memcpy(room->bytes, &bits, sizeof bits);
        return (lludp_bytes){room->bytes, sizeof bits};
    case DB_TEXT:
        return (lludp_bytes){(const uint8_t *)value->text, strlen(value->text)};
    case DB_BLOB:
        return value->blob.size ? value->blob : (lludp_bytes){room->bytes, 0};
    case DB_UUID:
        return (lludp_bytes){value->uuid.bytes, sizeof value->uuid.bytes};
    case DB_NULL:
        break;
    }
    return (lludp_bytes){0};
}

/* Of any width, so also a boolean. */
static int64_t read_signed(const uint8_t *data, size_t size)
{
    uint64_t bits = size > 0 && data[0] > INT8_MAX ? UINT64_MAX : 0;
    for (size_t i = 0; i < size; i++)
        bits = bits << 8 | data[i];
    return (int64_t)bits;
}

static int numeric_word(lludp_bytes field, size_t index)
{
    return 2 * index + 2 <= field.size ? (int)read_signed(field.data + 2 * index, 2) : 0;
}

/* A long double holds every 64-bit integer exactly. */
static long double read_numeric(lludp_bytes field)
{
    const int count = numeric_word(field, NUMERIC_DIGIT_COUNT);
    long double number = 0;
    for (int i = 0; i < count; i++)
        number = number * NUMERIC_BASE + numeric_word(field, NUMERIC_FIRST_DIGIT + (size_t)i);
    number *= powl(NUMERIC_BASE, numeric_word(field, NUMERIC_WEIGHT) + 1 - count);
    return numeric_word(field, NUMERIC_SIGN) == NUMERIC_NEGATIVE ? -number : number;
}

static struct db_value read_number(Oid stored, lludp_bytes field, enum db_type wanted)
{
    const struct db_value bits = db_integer(read_signed(field.data, field.size));
    if (stored != TYPE_NUMERIC && stored != TYPE_FLOAT8)
        return wanted == DB_INTEGER ? bits : db_real((double)bits.integer);
    const long double number = stored == TYPE_NUMERIC ? read_numeric(field) : bits.real;
    if (wanted == DB_REAL)
        return db_real((double)number);
    if (fabsl(number) < -(long double)INT64_MIN)
        return db_integer((int64_t)number);
    return db_integer(number < 0 ? INT64_MIN : INT64_MAX);
}

struct db_value postgres_decode(Oid stored, lludp_bytes field, enum db_type wanted)
{
    if (wanted == DB_INTEGER || wanted == DB_REAL)
        return read_number(stored, field, wanted);
    if (wanted == DB_TEXT)
        return db_text(field.size ? (const char *)field.data : "");
    if (wanted == DB_BLOB)
        return db_blob(field.size ? field.data : NULL, field.size);
    lludp_uuid id = {{0}};
    if (field.size == sizeof id.bytes)
        memcpy(id.bytes, field.data, field.size);
    return db_uuid(id);
}
