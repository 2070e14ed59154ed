/* Words shown to one user. */
#pragma once

#include <lludp/client.h>

#include "base/error.h"

void alert_send(lludp_client *client, const char *format, ...) PRINTF_LIKE(2);

/* Shows "Cannot ACTION: cause." A failure's own text, which is for the operator, is left out. */
void alert_refusal(lludp_client *client, const char *action, const struct error *error);

/* Those words, for a refusal that travels another way. */
struct refusal_text {
    char text[2 * ERROR_TEXT_SIZE];
};

void alert_word_refusal(struct refusal_text *refusal, const char *action,
                        const struct error *error);
