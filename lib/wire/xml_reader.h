/* Reads XML into LLSD values by a table of elements. LLSD and XML-RPC are two such tables. */
#pragma once

#include <lludp/llsd.h>

enum xml_role {
    XML_ROLE_VALUE,           /* makes a value of its `type` */
    XML_ROLE_KEY,             /* names the next value of its parent */
    XML_ROLE_WRAPPER,         /* passes on the one value inside it, with its key if it has one */
    XML_ROLE_WRAPPER_OR_TEXT, /* the same, but with no element inside it is a string */
};

/* An element may appear where one of its `places` is among those that its parent `offers`. */
enum { XML_PLACE_ROOT = 1 };

struct xml_element {
    const char *name; /* NULL ends the table */
    unsigned places, offers;
    enum xml_role role;
    lludp_llsd_type type;
    const char *key; /* its fixed key in a parent map, if it has one */
};

/* `*value` is NULL on failure. */
lludp_status xml_read(const struct xml_element *elements, lludp_bytes input, lludp_llsd **value);
