#include "lib/wire/llsd_samples.h"

#include <math.h>

enum { MAX_DEPTH = 4, MAX_PIECES = 6, TEXT_SIZE = MAX_PIECES * 8 + 1 };

static void random_text(struct dice *dice, char text[TEXT_SIZE])
{
    static const char *const pieces[] = {"a",  "key", " ",  "<",  ">", "&amp;", "]]>",  "'", "\"",
                                         "\\", "\r",  "\n", "\t", "é", "語",    "🙂", ",", "}"};
    char *end = text;
    *end = '\0';
    for (uint32_t left = dice_below(dice, MAX_PIECES + 1); left > 0; left--)
        end = stpcpy(end, pieces[dice_below(dice, COUNT_OF(pieces))]);
}

static lludp_llsd *random_value(struct dice *dice, bool for_xmlrpc, unsigned depth)
{
    char text[TEXT_SIZE];
    lludp_uuid id;
    double real;
    random_text(dice, text);
    dice_fill(dice, &id, sizeof id);
    dice_fill(dice, &real, sizeof real);
    bool is_container = depth < MAX_DEPTH && dice_chance(dice, depth ? 0.3 : 0.9);
    if (is_container) {
        bool is_map = dice_chance(dice, 0.5);
        lludp_llsd *container = is_map ? lludp_llsd_map() : lludp_llsd_array();
        for (uint32_t left = dice_below(dice, 7); left > 0; left--) {
            lludp_llsd *child = random_value(dice, for_xmlrpc, depth + 1);
            random_text(dice, text);
            if (is_map)
                lludp_llsd_set(container, text, child);
            else
                lludp_llsd_append(container, child);
        }
        return container;
    }
    switch (dice_below(dice, LLUDP_LLSD_ARRAY)) {
    case LLUDP_LLSD_UNDEFINED:
        return lludp_llsd_undefined();
    case LLUDP_LLSD_BOOLEAN:
        return lludp_llsd_boolean(dice_chance(dice, 0.5));
    case LLUDP_LLSD_INTEGER:
        return lludp_llsd_integer((int32_t)dice_roll(dice));
    case LLUDP_LLSD_REAL:
        return lludp_llsd_real(real);
    case LLUDP_LLSD_UUID:
        return for_xmlrpc ? lludp_llsd_string(text) : lludp_llsd_uuid(id);
    case LLUDP_LLSD_DATE:
        return lludp_llsd_date((int32_t)dice_roll(dice) +
                               (for_xmlrpc ? 0 : dice_below(dice, 8) / 8.0));
    case LLUDP_LLSD_BINARY:
        return lludp_llsd_binary((lludp_bytes){id.bytes, dice_below(dice, sizeof id.bytes)});
    default:
        return for_xmlrpc || dice_chance(dice, 0.5) ? lludp_llsd_string(text)
                                                    : lludp_llsd_uri(text);
    }
}

lludp_llsd *random_llsd(struct dice *dice, bool for_xmlrpc)
{
    return random_value(dice, for_xmlrpc, 0);
}

bool llsd_equal(const lludp_llsd *a, const lludp_llsd *b)
{
    double a_real = lludp_llsd_as_real(a);
    double b_real = lludp_llsd_as_real(b);
    lludp_bytes a_bytes = lludp_llsd_as_binary(a);
    lludp_bytes b_bytes = lludp_llsd_as_binary(b);
    bool equal = lludp_llsd_type_of(a) == lludp_llsd_type_of(b) &&
                 (a_real == b_real || (isnan(a_real) && isnan(b_real))) &&
                 lludp_uuid_equal(lludp_llsd_as_uuid(a), lludp_llsd_as_uuid(b)) &&
                 strcmp(lludp_llsd_as_string(a), lludp_llsd_as_string(b)) == 0 &&
                 a_bytes.size == b_bytes.size &&
                 (a_bytes.size == 0 || memcmp(a_bytes.data, b_bytes.data, a_bytes.size) == 0) &&
                 lludp_llsd_count(a) == lludp_llsd_count(b);
    for (size_t i = 0; equal && i < lludp_llsd_count(a); i++)
        equal = strcmp(lludp_llsd_key_at(a, i), lludp_llsd_key_at(b, i)) == 0 &&
                llsd_equal(lludp_llsd_at(a, i), lludp_llsd_at(b, i));
    return equal;
}

size_t damage_text(struct dice *dice, char *text, size_t size)
{
    size_t at = dice_below(dice, (uint32_t)size);
    size_t from = dice_below(dice, (uint32_t)size);
    switch (dice_below(dice, 3)) {
    case 0:
        text[at] = (char)dice_roll(dice);
        return size;
    case 1:
        return at;
    default:
        memmove(text + at, text + from, size - (at > from ? at : from));
        return size;
    }
}
