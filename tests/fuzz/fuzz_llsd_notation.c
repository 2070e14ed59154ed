#include "llsd_property.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_llsd_document(LLUDP_LLSD_AS_NOTATION, (lludp_bytes){data, size});
    return 0;
}
