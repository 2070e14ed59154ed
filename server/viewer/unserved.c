/* Requests for what this server does not do. Where a user waits for the result, they are told why
 * there is none; the messages that the schema marks as unserved are dropped without a word. */
#include <lludp/handling.h>
#include <unserved_messages.h>

#include "viewer/alerts.h"
#include "viewer/subjects.h"

static void on_postcard(lludp_client *client, const lludp_send_postcard *postcard, void *context)
{
    (void)postcard, (void)context;
    alert_send(client, "The postcard was not sent: this server sends no mail.");
}

/* Whether an update is needed is judged once for all viewers. */
static void on_no_interpolation(lludp_client *client, const lludp_velocity_interpolate_off *message,
                                void *context)
{
    (void)message, (void)context;
    alert_send(client, "This server sends a moving thing only when its course changes, so motion "
                       "will jump while velocity interpolation is off.");
}

static void on_temporary_assets(lludp_client *client, const lludp_method_call *call, void *context)
{
    (void)call, (void)context;
    alert_send(client, "This server has no list of temporary assets to show or clear.");
}

bool unserved_subscribe(struct frontend *frontend, struct error *error)
{
    static const lludp_message_number MESSAGES[] = {UNSERVED_MESSAGES};
    static const char *const METHODS[] = {"dumptempassetdata", "cleartempassetdata"};
    for (size_t i = 0; i < sizeof MESSAGES / sizeof MESSAGES[0]; i++)
        lludp_region_ignore(frontend->lludp, MESSAGES[i]);
    lludp_on_send_postcard(frontend->lludp, on_postcard, frontend);
    lludp_on_velocity_interpolate_off(frontend->lludp, on_no_interpolation, frontend);
    for (size_t i = 0; i < sizeof METHODS / sizeof METHODS[0]; i++) {
        if (lludp_on_generic_method(frontend->lludp, METHODS[i], on_temporary_assets, frontend) !=
            LLUDP_OK)
            return error_no_memory(error);
    }
    return true;
}
