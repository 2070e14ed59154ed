/* XML-RPC, the protocol of logins, read into and written from LLSD values.
 *
 * A struct is a map, base64 is binary and nil is undefined. XML-RPC has no UUID or URI: those are
 * written as strings, which lludp_llsd_as_uuid() reads back. The limits are those of LLSD. */
#ifndef LLUDP_XMLRPC_H
#define LLUDP_XMLRPC_H

#include <lludp/llsd.h>

LLUDP_BEGIN_API

/* `*call` is a map of `method`, a string, and `params`, an array. The caller frees it. */
lludp_status lludp_xmlrpc_parse_call(lludp_bytes input, lludp_llsd **call);

/* The caller frees `*value`, which for a fault is a map of `faultCode` and `faultString`. */
lludp_status lludp_xmlrpc_parse_response(lludp_bytes input, lludp_llsd **value, bool *is_fault);

/* As with lludp_llsd_format(), `*output` comes from malloc() and has a NUL after its `*size`
 * bytes. `params` is an array. */
lludp_status lludp_xmlrpc_format_call(const char *method, const lludp_llsd *params, char **output,
                                      size_t *size);
lludp_status lludp_xmlrpc_format_response(const lludp_llsd *value, char **output, size_t *size);
lludp_status lludp_xmlrpc_format_fault(int32_t code, const char *text, char **output, size_t *size);

LLUDP_END_API

#endif
