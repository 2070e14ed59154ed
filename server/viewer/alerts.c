#include "viewer/alerts.h"

#include <stdarg.h>
#include <stdio.h>

void alert_send(lludp_client *client, const char *format, ...)
{
    char text[ERROR_TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    lludp_send_alert_message(client, &(lludp_alert_message){.message = text});
}

void alert_word_refusal(struct refusal_text *refusal, const char *action, const struct error *error)
{
    const bool is_for_user = error->kind == ERROR_REFUSED || error->kind == ERROR_NOT_FOUND;
    snprintf(refusal->text, sizeof refusal->text, "Cannot %s: %s.", action,
             is_for_user ? error->text : error_storage_cause(error));
}

void alert_refusal(lludp_client *client, const char *action, const struct error *error)
{
    struct refusal_text refusal;
    alert_word_refusal(&refusal, action, error);
    alert_send(client, "%s", refusal.text);
}
