#include "llsd_property.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    lludp_bytes input = {data, size};
    check_llsd_document(LLUDP_LLSD_AS_XML, input);
    lludp_bytes document = enclosed("<llsd><array>", input, "</array></llsd>");
    check_llsd_document(LLUDP_LLSD_AS_XML, document);
    free((void *)document.data);
    return 0;
}
