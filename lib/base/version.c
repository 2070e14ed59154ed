#include <lludp/version.h>

uint32_t lludp_version(void)
{
    return LLUDP_VERSION;
}
