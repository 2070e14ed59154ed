#include "http/range.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A number too large to hold reads as the largest, which is past any end. */
static bool read_number(const char **text, uint64_t *number)
{
    size_t digits = strspn(*text, "0123456789");
    if (digits > 0)
        *number = strtoull(*text, NULL, 10);
    *text += digits;
    return digits > 0;
}

struct range range_parse(const char *header)
{
    static const char unit[] = "bytes=";
    const struct range none = {.kind = RANGE_NONE};
    if (!header || strncasecmp(header, unit, strlen(unit)) != 0)
        return none;

    const char *text = header + strlen(unit);
    struct range range = {.last = UINT64_MAX};
    bool has_first = read_number(&text, &range.first);
    if (*text++ != '-')
        return none;
    bool has_last = read_number(&text, &range.last);
    range.kind = has_first ? RANGE_SPAN : RANGE_SUFFIX;
    return *text == '\0' && (has_first || has_last) && range.first <= range.last ? range : none;
}

bool range_resolve(struct range range, size_t size, size_t *offset, size_t *length)
{
    if (range.kind == RANGE_SUFFIX) {
        *length = range.last < size ? (size_t)range.last : size;
        *offset = size - *length;
        return *length > 0;
    }
    if (range.first >= size)
        return false;
    *offset = (size_t)range.first;
    *length = (range.last < size ? (size_t)range.last + 1 : size) - *offset;
    return true;
}
