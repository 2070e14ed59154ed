/* What parses in one form can be written in all three, and each of those parses back to a value
 * that is written the same. */
#pragma once

#include "fuzzing.h"

#include <lludp/llsd.h>

static inline lludp_bytes formatted(lludp_llsd_form form, const lludp_llsd *value)
{
    char *output = NULL;
    size_t size = 0;
    REQUIRE(lludp_llsd_format(form, value, &output, &size) == LLUDP_OK);
    return (lludp_bytes){(const uint8_t *)output, size};
}

/* The first trip may lose what the form cannot hold, such as control characters in XML. */
static inline void check_llsd_value(const lludp_llsd *value)
{
    for (lludp_llsd_form form = LLUDP_LLSD_AS_XML; form <= LLUDP_LLSD_AS_NOTATION; form++) {
        lludp_bytes documents[3] = {formatted(form, value)};
        for (size_t i = 1; i < 3; i++) {
            lludp_llsd *copy = NULL;
            REQUIRE(lludp_llsd_parse(form, documents[i - 1], &copy) == LLUDP_OK);
            documents[i] = formatted(form, copy);
            lludp_llsd_free(copy);
        }
        REQUIRE(same_bytes(documents[1], documents[2]));
        for (size_t i = 0; i < 3; i++)
            free((void *)documents[i].data);
    }
}

static inline void check_llsd_document(lludp_llsd_form form, lludp_bytes input)
{
    lludp_llsd *value = NULL;
    if (lludp_llsd_parse(form, input, &value) != LLUDP_OK)
        return;
    lludp_llsd_as_boolean(value);
    lludp_llsd_as_integer(value);
    lludp_llsd_as_real(value);
    lludp_llsd_as_uuid(value);
    check_llsd_value(value);
    lludp_llsd_free(value);
}
