/* Messages between their typed structs, declared in <lludp/messages.h>, and their bytes.
 *
 * A host uses lludp_on_...() and lludp_send_...() instead; this is public for tools that play the
 * viewer's side. */
#ifndef LLUDP_CODEC_H
#define LLUDP_CODEC_H

#include <lludp/packet.h>

LLUDP_BEGIN_API

/* The first seven are AgentThrottle's categories, in its order. */
typedef enum lludp_category {
    LLUDP_CATEGORY_RESEND,
    LLUDP_CATEGORY_LAND,
    LLUDP_CATEGORY_WIND,
    LLUDP_CATEGORY_CLOUD,
    LLUDP_CATEGORY_TASK,
    LLUDP_CATEGORY_TEXTURE,
    LLUDP_CATEGORY_ASSET,
    LLUDP_CATEGORY_UNTHROTTLED,
} lludp_category;

enum { LLUDP_THROTTLE_CATEGORIES = 7 };

/* Such as "ChatFromViewer", or NULL for a number outside the schema. */
const char *lludp_message_name(lludp_message_number number);

/* Room for the struct and lists of any message that fits a datagram. */
enum { LLUDP_DECODE_SPACE = 128 * 1024 };

typedef union lludp_decode_space {
    max_align_t alignment;
    uint8_t bytes[LLUDP_DECODE_SPACE];
} lludp_decode_space;

/* Decodes without allocating. `*message` is the struct of that number; it points into `space` and
 * `body`. Text is never NULL, and is well-formed UTF-8: each stray byte becomes a question mark.
 * Whole blocks may be absent from the end, which leaves them zero, and surplus bytes are ignored.
 * LLUDP_NOT_FOUND for a number outside the schema, or LLUDP_MALFORMED. */
lludp_status lludp_message_decode(lludp_message_number number, lludp_bytes body,
                                  lludp_decode_space *space, void **message);

/* Appends the message number and the body, not zero-coded and not split. `message_size` is the size
 * of its struct, or LLUDP_LIBRARY_SIZE for one that was decoded. NULL text is empty, and long text
 * is cut between characters. LLUDP_TOO_LARGE if binary data or a list passes its length prefix, or
 * the writer is full. LLUDP_INVALID for a NULL list with entries, parallel lists of different
 * lengths, or a message that only the event queue knows. Or LLUDP_NOT_FOUND. */
lludp_status lludp_message_encode(lludp_message_number number, const void *message,
                                  size_t message_size, lludp_writer *writer);

LLUDP_END_API

#endif
