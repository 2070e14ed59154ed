#include <lludp/types.h>

#include "base/arithmetic.h"

enum { UUID_TEXT_LENGTH = 36 };

const char *lludp_status_text(lludp_status status)
{
    static const char *const texts[] = {
        [LLUDP_OK] = "no error",
        [LLUDP_MALFORMED] = "malformed input",
        [LLUDP_TOO_LARGE] = "too large",
        [LLUDP_FULL] = "a queue or table is full",
        [LLUDP_NO_MEMORY] = "out of memory",
        [LLUDP_INVALID] = "invalid argument",
        [LLUDP_NOT_FOUND] = "not found",
        [LLUDP_CLOSED] = "the client has left",
        [LLUDP_UNSUPPORTED] = "not supported",
        [LLUDP_SYSTEM] = "a system call failed",
    };
    return (size_t)status < sizeof texts / sizeof texts[0] ? texts[status] : "unknown status";
}

static bool dash_precedes(size_t byte)
{
    return byte == 4 || byte == 6 || byte == 8 || byte == 10;
}

lludp_uuid_text lludp_uuid_format(lludp_uuid id)
{
    static const char digits[] = "0123456789abcdef";
    lludp_uuid_text result = {{0}};
    char *next = result.text;
    for (size_t i = 0; i < sizeof id.bytes; i++) {
        if (dash_precedes(i))
            *next++ = '-';
        *next++ = digits[id.bytes[i] >> 4];
        *next++ = digits[id.bytes[i] & 0x0F];
    }
    return result;
}

bool lludp_uuid_parse(const char *text, size_t length, lludp_uuid *id)
{
    if (length != UUID_TEXT_LENGTH)
        return false;
    lludp_uuid parsed;
    for (size_t i = 0; i < sizeof parsed.bytes; i++) {
        if (dash_precedes(i) && *text++ != '-')
            return false;
        int high = hex_value((uint8_t)*text++);
        int low = hex_value((uint8_t)*text++);
        if (high < 0 || low < 0)
            return false;
        parsed.bytes[i] = (uint8_t)(high << 4 | low);
    }
    *id = parsed;
    return true;
}

/* 0 if the bytes do not start with a whole, shortest-form character. */
static size_t character_size(const uint8_t *bytes, size_t available)
{
    static const uint32_t smallest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    if (bytes[0] < 0x80)
        return bytes[0] != 0;
    if (bytes[0] < 0xC0 || bytes[0] >= 0xF8)
        return 0;
    size_t size = 2U + (bytes[0] >= 0xE0) + (bytes[0] >= 0xF0);
    if (size > available)
        return 0;
    uint32_t code = bytes[0] & (0x7FU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3FU);
    }
    bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code < smallest[size] || code > 0x10FFFF || surrogate ? 0 : size;
}

size_t lludp_utf8_prefix(const char *text, size_t length)
{
    size_t valid = 0;
    while (valid < length) {
        size_t size = character_size((const uint8_t *)text + valid, length - valid);
        if (size == 0)
            break;
        valid += size;
    }
    return valid;
}
