/* XML-RPC calls and responses. Either is read as a map of the elements under its root. */
#include <lludp/xmlrpc.h>

#include "wire/llsd_forms.h"
#include "wire/llsd_scalar.h"
#include "wire/llsd_value.h"
#include "wire/xml_reader.h"

enum {
    IN_CALL = XML_PLACE_ROOT << 1,
    IN_RESPONSE = XML_PLACE_ROOT << 2,
    IN_PARAMS = XML_PLACE_ROOT << 3,
    IN_STRUCT = XML_PLACE_ROOT << 4,
    IN_ARRAY = XML_PLACE_ROOT << 5,
    AS_NAME = XML_PLACE_ROOT << 6,
    AS_VALUE = XML_PLACE_ROOT << 7,
    IN_VALUE = XML_PLACE_ROOT << 8,
};

/* The containers around a parameter, as it is read: the root and `params`. */
enum { PARAMETER_DEPTH = 2 };

static const struct xml_element elements[] = {
    {"value", AS_VALUE, IN_VALUE, .role = XML_ROLE_WRAPPER_OR_TEXT},
    {"member", IN_STRUCT, AS_NAME | AS_VALUE, .role = XML_ROLE_WRAPPER},
    {"name", AS_NAME, .role = XML_ROLE_KEY},
    {"string", IN_VALUE, .type = LLUDP_LLSD_STRING},
    {"int", IN_VALUE, .type = LLUDP_LLSD_INTEGER},
    {"i4", IN_VALUE, .type = LLUDP_LLSD_INTEGER},
    {"boolean", IN_VALUE, .type = LLUDP_LLSD_BOOLEAN},
    {"double", IN_VALUE, .type = LLUDP_LLSD_REAL},
    {"dateTime.iso8601", IN_VALUE, .type = LLUDP_LLSD_DATE},
    {"base64", IN_VALUE, .type = LLUDP_LLSD_BINARY},
    {"nil", IN_VALUE, .type = LLUDP_LLSD_UNDEFINED},
    {"struct", IN_VALUE, IN_STRUCT, .type = LLUDP_LLSD_MAP},
    {"array", IN_VALUE, IN_ARRAY, .role = XML_ROLE_WRAPPER},
    {"data", IN_ARRAY, AS_VALUE, .type = LLUDP_LLSD_ARRAY},
    {"methodCall", XML_PLACE_ROOT, IN_CALL, .type = LLUDP_LLSD_MAP},
    {"methodResponse", XML_PLACE_ROOT, IN_RESPONSE, .type = LLUDP_LLSD_MAP},
    {"methodName", IN_CALL, .type = LLUDP_LLSD_STRING, .key = "method"},
    {"params", IN_CALL, IN_PARAMS, .type = LLUDP_LLSD_ARRAY, .key = "params"},
    {"params", IN_RESPONSE, IN_PARAMS, .role = XML_ROLE_WRAPPER, .key = "result"},
    {"fault", IN_RESPONSE, AS_VALUE, .role = XML_ROLE_WRAPPER, .key = "fault"},
    {"param", IN_PARAMS, AS_VALUE, .role = XML_ROLE_WRAPPER},
    {0},
};

lludp_status lludp_xmlrpc_parse_call(lludp_bytes input, lludp_llsd **call)
{
    lludp_status status = xml_read(elements, input, call);
    if (status == LLUDP_OK && !lludp_llsd_get(*call, "method"))
        status = LLUDP_MALFORMED;
    if (status == LLUDP_OK && !lludp_llsd_get(*call, "params") &&
        !lludp_llsd_set(*call, "params", lludp_llsd_array()))
        status = LLUDP_NO_MEMORY;
    if (status != LLUDP_OK) {
        lludp_llsd_free(*call);
        *call = NULL;
    }
    return status;
}

lludp_status lludp_xmlrpc_parse_response(lludp_bytes input, lludp_llsd **value, bool *is_fault)
{
    lludp_llsd *response = NULL;
    lludp_status status = xml_read(elements, input, &response);
    *is_fault = lludp_llsd_get(response, "fault") != NULL;
    *value = NULL;
    if (lludp_llsd_count(response) == 1 && (*is_fault || lludp_llsd_get(response, "result"))) {
        *value = llsd_unwrap(response);
        return LLUDP_OK;
    }
    lludp_llsd_free(response);
    return status == LLUDP_OK ? LLUDP_MALFORMED : status;
}

/* XML-RPC's dates have no dashes, fraction or zone: 20240131T12:00:00. */
static void write_date(struct document *document, const lludp_llsd *date)
{
    size_t start = document->size;
    llsd_scalar_print(document, date);
    size_t kept = start;
    for (size_t i = start; i < document->size && !strchr(".Z", document->data[i]); i++) {
        if (document->data[i] != '-')
            document->data[kept++] = document->data[i];
    }
    document->size = kept;
}

static void write_value(struct document *document, const lludp_llsd *value)
{
    static const struct {
        const char *before, *after;
    } tags[] = {
        [LLUDP_LLSD_UNDEFINED] = {"<nil/>", ""},
        [LLUDP_LLSD_BOOLEAN] = {"<boolean>", "</boolean>"},
        [LLUDP_LLSD_INTEGER] = {"<i4>", "</i4>"},
        [LLUDP_LLSD_REAL] = {"<double>", "</double>"},
        [LLUDP_LLSD_UUID] = {"<string>", "</string>"},
        [LLUDP_LLSD_STRING] = {"<string>", "</string>"},
        [LLUDP_LLSD_DATE] = {"<dateTime.iso8601>", "</dateTime.iso8601>"},
        [LLUDP_LLSD_URI] = {"<string>", "</string>"},
        [LLUDP_LLSD_BINARY] = {"<base64>", "</base64>"},
        [LLUDP_LLSD_ARRAY] = {"<array><data>", "</data></array>"},
        [LLUDP_LLSD_MAP] = {"<struct>", "</struct>"},
    };
    lludp_llsd_type type = lludp_llsd_type_of(value);
    document_print(document, "<value>");
    document_print(document, tags[type].before);
    if (type == LLUDP_LLSD_DATE)
        write_date(document, value);
    else
        llsd_scalar_print(document, value);
    for (size_t i = 0; i < lludp_llsd_count(value); i++) {
        if (type == LLUDP_LLSD_MAP) {
            document_print(document, "<member><name>");
            document_print_xml(document, lludp_llsd_key_at(value, i));
            document_print(document, "</name>");
        }
        write_value(document, lludp_llsd_at(value, i));
        if (type == LLUDP_LLSD_MAP)
            document_print(document, "</member>");
    }
    document_print(document, tags[type].after);
    document_print(document, "</value>");
}

static void write_between(struct document *document, const char *before, const lludp_llsd *value,
                          const char *after)
{
    document_fail(document, llsd_check(value, PARAMETER_DEPTH));
    document_print(document, before);
    if (document->status == LLUDP_OK)
        write_value(document, value);
    document_print(document, after);
}

static struct document start_document(void)
{
    struct document document = {0};
    document_print(&document, "<?xml version=\"1.0\" encoding=\"utf-8\"?>");
    return document;
}

lludp_status lludp_xmlrpc_format_call(const char *method, const lludp_llsd *params, char **output,
                                      size_t *size)
{
    struct document document = start_document();
    if (!llsd_is_complete(params))
        document_fail(&document, LLUDP_NO_MEMORY);
    if (lludp_llsd_type_of(params) != LLUDP_LLSD_ARRAY)
        document_fail(&document, LLUDP_INVALID);
    document_print(&document, "<methodCall><methodName>");
    document_print_xml(&document, method);
    document_print(&document, "</methodName><params>");
    for (size_t i = 0; i < lludp_llsd_count(params); i++)
        write_between(&document, "<param>", lludp_llsd_at(params, i), "</param>");
    document_print(&document, "</params></methodCall>");
    return document_finish(&document, output, size);
}

lludp_status lludp_xmlrpc_format_response(const lludp_llsd *value, char **output, size_t *size)
{
    struct document document = start_document();
    write_between(&document, "<methodResponse><params><param>", value,
                  "</param></params></methodResponse>");
    return document_finish(&document, output, size);
}

lludp_status lludp_xmlrpc_format_fault(int32_t code, const char *text, char **output, size_t *size)
{
    lludp_llsd *fault = lludp_llsd_map();
    lludp_llsd_set(fault, "faultCode", lludp_llsd_integer(code));
    lludp_llsd_set(fault, "faultString", lludp_llsd_string(text));
    struct document document = start_document();
    write_between(&document, "<methodResponse><fault>", fault, "</fault></methodResponse>");
    lludp_llsd_free(fault);
    return document_finish(&document, output, size);
}
