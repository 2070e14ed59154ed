/* The text of single values, which XML, notation and XML-RPC share. */
#pragma once

#include "wire/document.h"

#include <lludp/llsd.h>

/* Empty text is the type's zero, and binary is in base64. White space around the text is ignored,
 * except in a string or URI. */
lludp_status llsd_scalar_parse(lludp_llsd_type type, lludp_bytes text, lludp_llsd **value);
lludp_status llsd_parse_base16(lludp_bytes text, lludp_llsd **value);
bool llsd_parse_real(lludp_bytes text, double *real);

/* Strings and URIs are escaped for XML; the other types have nothing to escape in any form. */
void llsd_scalar_print(struct document *document, const lludp_llsd *value);

bool llsd_is_space(uint8_t character);
lludp_bytes llsd_trim(lludp_bytes text);
