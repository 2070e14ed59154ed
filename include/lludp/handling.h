/* Which messages a region serves. One that nothing takes is acknowledged and dropped, and the
 * host's `warn` is told once for each client. */
#ifndef LLUDP_HANDLING_H
#define LLUDP_HANDLING_H

#include <lludp/codec.h>
#include <lludp/region.h>

LLUDP_BEGIN_API

typedef enum lludp_handling {
    LLUDP_HANDLING_NOT_INBOUND = 0, /* the schema has no such message from a viewer */
    LLUDP_HANDLING_NONE = 1,
    LLUDP_HANDLING_IGNORED = 2,
    LLUDP_HANDLING_BUILT_IN = 3, /* the library acts on it, or rewrites it; see <lludp/events.h> */
    LLUDP_HANDLING_HOST = 4,     /* it has a lludp_on_...() handler */
} lludp_handling;

/* The last of those that applies. Single clients' handlers do not count. A message is built in
 * even while the event that it becomes, such as lludp_on_image_wanted(), has no handler. */
lludp_handling lludp_region_handling_of(const lludp_region *region, lludp_message_number number);

/* From now on there is no warning when nothing takes this message, or a method that it carries.
 * LLUDP_INVALID unless the schema accepts it from viewers. */
lludp_status lludp_region_ignore(lludp_region *region, lludp_message_number number);

LLUDP_END_API

#endif
