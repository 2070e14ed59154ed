/* LLSD, the structured data of capabilities and the event queue: XML, binary and notation.
 *
 * A value owns what is put into it, and freeing the root frees everything. Building needs one
 * check, at the end: every call accepts NULL, and a container that could not take a value is
 * marked incomplete, which makes formatting it fail. Reading never fails: a missing or mistyped
 * value reads as zero, after the conversions that LLSD defines (a string to a UUID, and so on). */
#ifndef LLUDP_LLSD_H
#define LLUDP_LLSD_H

#include <lludp/types.h>

LLUDP_BEGIN_API

/* Past these, parsing and formatting give LLUDP_TOO_LARGE. Both take time in proportion to size,
 * but for the logarithm of looking up a key. */
enum {
    LLUDP_LLSD_MAX_DEPTH = 64,       /* containers, one inside the other */
    LLUDP_LLSD_MAX_BYTES = 64 << 20, /* of a document */
    LLUDP_LLSD_MAX_VALUES = 1 << 18, /* in a document that is parsed */
};

typedef struct lludp_llsd lludp_llsd;

typedef enum lludp_llsd_type {
    LLUDP_LLSD_UNDEFINED,
    LLUDP_LLSD_BOOLEAN,
    LLUDP_LLSD_INTEGER,
    LLUDP_LLSD_REAL,
    LLUDP_LLSD_UUID,
    LLUDP_LLSD_STRING,
    LLUDP_LLSD_DATE,
    LLUDP_LLSD_URI,
    LLUDP_LLSD_BINARY,
    LLUDP_LLSD_ARRAY,
    LLUDP_LLSD_MAP,
} lludp_llsd_type;

/* Each returns NULL without memory. Text and bytes are copied. */
lludp_llsd *lludp_llsd_undefined(void);
lludp_llsd *lludp_llsd_boolean(bool value);
lludp_llsd *lludp_llsd_integer(int32_t value);
lludp_llsd *lludp_llsd_real(double value);
lludp_llsd *lludp_llsd_uuid(lludp_uuid value);
lludp_llsd *lludp_llsd_string(const char *text);
lludp_llsd *lludp_llsd_date(double unix_time_s);
lludp_llsd *lludp_llsd_uri(const char *text);
lludp_llsd *lludp_llsd_binary(lludp_bytes bytes);
lludp_llsd *lludp_llsd_array(void);
lludp_llsd *lludp_llsd_map(void);
void lludp_llsd_free(lludp_llsd *value);

/* Both take `value`, and return it for filling further, or NULL (having freed it) on failure. A map
 * keeps its keys in the order of their first use; setting one again frees the earlier value. */
lludp_llsd *lludp_llsd_append(lludp_llsd *array, lludp_llsd *value);
lludp_llsd *lludp_llsd_set(lludp_llsd *map, const char *key, lludp_llsd *value);

/* Pointers last as long as the value that they came from. */
lludp_llsd_type lludp_llsd_type_of(const lludp_llsd *value);
size_t lludp_llsd_count(const lludp_llsd *container);
const lludp_llsd *lludp_llsd_at(const lludp_llsd *container, size_t index);
const char *lludp_llsd_key_at(const lludp_llsd *map, size_t index);
const lludp_llsd *lludp_llsd_get(const lludp_llsd *map, const char *key);
bool lludp_llsd_as_boolean(const lludp_llsd *value);
int32_t lludp_llsd_as_integer(const lludp_llsd *value);
/* Of a date, its Unix time in seconds. */
double lludp_llsd_as_real(const lludp_llsd *value);
lludp_uuid lludp_llsd_as_uuid(const lludp_llsd *value);
/* The text of a string or URI, else "". Only XML input guarantees that it is valid UTF-8. */
const char *lludp_llsd_as_string(const lludp_llsd *value);
lludp_bytes lludp_llsd_as_binary(const lludp_llsd *value);

typedef enum lludp_llsd_form {
    LLUDP_LLSD_AS_XML,
    LLUDP_LLSD_AS_BINARY,
    LLUDP_LLSD_AS_NOTATION,
} lludp_llsd_form;

/* The caller frees `*value`. LLUDP_MALFORMED, LLUDP_TOO_LARGE or LLUDP_NO_MEMORY. A document type
 * declaration, a NUL in text and anything after the value are malformed. */
lludp_status lludp_llsd_parse(lludp_llsd_form form, lludp_bytes input, lludp_llsd **value);

/* For binary LLSD that other bytes follow, as in a mesh. `*size` is how many the value took. */
lludp_status lludp_llsd_parse_binary_prefix(lludp_bytes input, lludp_llsd **value, size_t *size);

/* `*output` comes from malloc(), and has a NUL after its `*size` bytes. It has no header, such as
 * `<?xml?>`. Whatever XML cannot hold, such as broken UTF-8, becomes U+FFFD there. Numbers ignore
 * the locale. An incomplete or NULL value gives LLUDP_NO_MEMORY. */
lludp_status lludp_llsd_format(lludp_llsd_form form, const lludp_llsd *value, char **output,
                               size_t *size);

LLUDP_END_API

#endif
