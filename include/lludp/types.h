/* The plain values that the rest of the library is written in.
 *
 * A struct that ends in the comment "May grow" can gain members there, whose zero means the old
 * behaviour; every other struct stays as it is. So that compiled programs keep working, a function
 * that copies such a struct is inline, and tells its lludp_..._sized() twin how large the struct
 * was for the program. Only bindings for other languages call the twins themselves. An enum can
 * gain values too, so a switch needs a default. */
#ifndef LLUDP_TYPES_H
#define LLUDP_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* clang-format off */
#ifdef __cplusplus
#define LLUDP_BEGIN_API extern "C" { _Pragma("GCC visibility push(default)")
#define LLUDP_END_API _Pragma("GCC visibility pop") }
#else
#define LLUDP_BEGIN_API _Pragma("GCC visibility push(default)")
#define LLUDP_END_API _Pragma("GCC visibility pop")
#endif
/* clang-format on */

LLUDP_BEGIN_API

/* In place of a struct's size: as large as the library knows it. Right for a struct that the
 * library made, and in a program that links the library statically. */
#define LLUDP_LIBRARY_SIZE SIZE_MAX

typedef enum lludp_status {
    LLUDP_OK = 0,
    LLUDP_MALFORMED,   /* input does not follow its format */
    LLUDP_TOO_LARGE,   /* a value is past a size or depth limit */
    LLUDP_FULL,        /* a queue or table is at its limit */
    LLUDP_NO_MEMORY,   /* an allocation failed */
    LLUDP_INVALID,     /* the call's arguments make no sense */
    LLUDP_NOT_FOUND,   /* nothing has that id */
    LLUDP_CLOSED,      /* the client is leaving or has left */
    LLUDP_UNSUPPORTED, /* the viewer or the host lacks the feature */
    LLUDP_SYSTEM,      /* a system call failed; errno says why */
} lludp_status;

/* A few words for a log line. Never NULL. */
const char *lludp_status_text(lludp_status status);

/* Milliseconds on any clock that never goes back. */
typedef uint64_t lludp_time_ms;
#define LLUDP_NEVER UINT64_MAX

/* Borrowed bytes. `data` may be NULL when `size` is 0. */
typedef struct lludp_bytes {
    const uint8_t *data;
    size_t size;
} lludp_bytes;

typedef struct lludp_vec3 {
    float x, y, z;
} lludp_vec3;

typedef struct lludp_vec3d {
    double x, y, z;
} lludp_vec3d;

typedef struct lludp_vec4 {
    float x, y, z, w;
} lludp_vec4;

typedef struct lludp_quat {
    float x, y, z, w;
} lludp_quat;

/* Viewers speak IPv4 only. Both parts are in host byte order. */
typedef struct lludp_address {
    uint32_t ip;
    uint16_t port;
} lludp_address;

/* In the order of the printed digits. All zeros is the null id. */
typedef struct lludp_uuid {
    uint8_t bytes[16];
} lludp_uuid;

/* Returned by value, so that `lludp_uuid_format(id).text` can be an argument. */
typedef struct lludp_uuid_text {
    char text[37];
} lludp_uuid_text;

lludp_uuid_text lludp_uuid_format(lludp_uuid id);

/* Takes the 36-character form in either letter case. Leaves `id` alone on failure. */
bool lludp_uuid_parse(const char *text, size_t length, lludp_uuid *id);

static inline bool lludp_uuid_equal(lludp_uuid a, lludp_uuid b)
{
    return memcmp(a.bytes, b.bytes, sizeof a.bytes) == 0;
}

static inline bool lludp_uuid_is_null(lludp_uuid id)
{
    const lludp_uuid null = {{0}};
    return lludp_uuid_equal(id, null);
}

/* A region's handle, from the global position of its south-west corner. */
static inline uint64_t lludp_region_handle(uint32_t x_m, uint32_t y_m)
{
    return (uint64_t)x_m << 32 | y_m;
}

/* The length of the longest prefix that is well-formed UTF-8 with no NUL. It equals `length` for
 * valid text, and finds where to cut text without splitting a character. */
size_t lludp_utf8_prefix(const char *text, size_t length);

LLUDP_END_API

#endif
