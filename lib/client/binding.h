/* What the generated lludp_on_...() functions call. */
#pragma once

#include <lludp/messages.h>

/* A host's handler with its type erased, and the function that restores the type and calls it. */
typedef void (*any_handler)(void);
typedef void (*handler_caller)(any_handler handler, lludp_client *client, const void *message,
                               void *context);

/* A NULL handler ends the subscription. */
void region_subscribe(lludp_region *region, lludp_message_number number, handler_caller call,
                      any_handler handler, void *context);
