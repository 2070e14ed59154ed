/* LLSD as XML, the form of capabilities and the event queue. */
#include "wire/llsd_forms.h"
#include "wire/llsd_scalar.h"
#include "wire/xml_reader.h"

enum { PLACE_VALUE = XML_PLACE_ROOT << 1, PLACE_KEY = XML_PLACE_ROOT << 2 };

#define VALUE_ELEMENT(llsd_type, tag, inside)                                                      \
    [llsd_type] = {.name = (tag), .places = PLACE_VALUE, .offers = (inside), .type = (llsd_type)}

/* The writer finds a type's element by its index. */
static const struct xml_element elements[] = {
    VALUE_ELEMENT(LLUDP_LLSD_UNDEFINED, "undef", 0),
    VALUE_ELEMENT(LLUDP_LLSD_BOOLEAN, "boolean", 0),
    VALUE_ELEMENT(LLUDP_LLSD_INTEGER, "integer", 0),
    VALUE_ELEMENT(LLUDP_LLSD_REAL, "real", 0),
    VALUE_ELEMENT(LLUDP_LLSD_UUID, "uuid", 0),
    VALUE_ELEMENT(LLUDP_LLSD_STRING, "string", 0),
    VALUE_ELEMENT(LLUDP_LLSD_DATE, "date", 0),
    VALUE_ELEMENT(LLUDP_LLSD_URI, "uri", 0),
    VALUE_ELEMENT(LLUDP_LLSD_BINARY, "binary", 0),
    VALUE_ELEMENT(LLUDP_LLSD_ARRAY, "array", PLACE_VALUE),
    VALUE_ELEMENT(LLUDP_LLSD_MAP, "map", PLACE_KEY | PLACE_VALUE),
    {.name = "key", .places = PLACE_KEY, .role = XML_ROLE_KEY},
    {.name = "llsd", .places = XML_PLACE_ROOT, .offers = PLACE_VALUE, .role = XML_ROLE_WRAPPER},
    {0},
};

lludp_status llsd_xml_parse(lludp_bytes input, lludp_llsd **value)
{
    return xml_read(elements, input, value);
}

static void write_tag(struct document *document, const char *start, lludp_llsd_type type)
{
    document_print(document, start);
    document_print(document, elements[type].name);
    document_put(document, '>');
}

static void write_value(struct document *document, const lludp_llsd *value)
{
    lludp_llsd_type type = lludp_llsd_type_of(value);
    write_tag(document, "<", type);
    llsd_scalar_print(document, value);
    for (size_t i = 0; i < lludp_llsd_count(value); i++) {
        if (type == LLUDP_LLSD_MAP) {
            document_print(document, "<key>");
            document_print_xml(document, lludp_llsd_key_at(value, i));
            document_print(document, "</key>");
        }
        write_value(document, lludp_llsd_at(value, i));
    }
    write_tag(document, "</", type);
}

void llsd_xml_write(struct document *document, const lludp_llsd *value)
{
    document_print(document, "<llsd>");
    write_value(document, value);
    document_print(document, "</llsd>");
}
