/* A call or response that parses can be written, and parsed again. */
#include "fuzzing.h"

#include <lludp/xmlrpc.h>

static void check_writable(lludp_llsd *value)
{
    char *output = NULL;
    size_t size = 0;
    lludp_status status = lludp_xmlrpc_format_response(value, &output, &size);
    lludp_llsd_free(value);
    REQUIRE(status == LLUDP_OK);
    bool is_fault = true;
    lludp_bytes response = {(const uint8_t *)output, size};
    REQUIRE(lludp_xmlrpc_parse_response(response, &value, &is_fault) == LLUDP_OK && !is_fault);
    lludp_llsd_free(value);
    free(output);
}

static void check_document(lludp_bytes input)
{
    lludp_llsd *value = NULL;
    bool is_fault = false;
    if (lludp_xmlrpc_parse_call(input, &value) == LLUDP_OK)
        check_writable(value);
    if (lludp_xmlrpc_parse_response(input, &value, &is_fault) == LLUDP_OK)
        check_writable(value);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    lludp_bytes input = {data, size};
    check_document(input);
    lludp_bytes call = enclosed("<methodCall><methodName>login</methodName><params><param><value>",
                                input, "</value></param></params></methodCall>");
    check_document(call);
    free((void *)call.data);
    return 0;
}
