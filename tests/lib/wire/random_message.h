/* Random valid messages of any type, and a comparison of two messages. */
#pragma once

#include "support/testing.h"
#include "wire/layout.h"

struct message_recipe {
    struct identity sender;
    size_t list_min, list_max; /* entries in each list; a padded one gets at least 1 */
    size_t variable_max;       /* bytes in each text or binary field */
};

/* Every float is finite and every rotation a unit. With lists of up to 255 the message encodes
 * without loss, though it may be too large for a datagram. Free it with random_message_free(). */
void *random_message(const struct message_type *type, struct dice *dice,
                     const struct message_recipe *recipe);
void random_message_free(const struct message_type *type, void *message);

/* These compare what travels over UDP. */
bool entries_equal(const struct message_block *block, const uint8_t *a, const uint8_t *b);
bool messages_equal(const struct message_type *type, const void *a, const void *b);
