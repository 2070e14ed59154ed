/* Instant messages of every dialog, from one person or group to one person.
 *
 * A message that matters is a row until a region has handed it to its recipient's viewer, whether
 * that takes a moment or a year; the notice only says that it is there. So neither a logout nor a
 * crash in between loses it. Passing ones, such as "is typing", travel in the notice itself. */
#pragma once

#include <lludp/llsd.h>

#include "db/db.h"

enum {
    MESSAGE_MAX_NAME_BYTES = 254,
    MESSAGE_MAX_TEXT_BYTES = 1024,
    MESSAGE_MAX_BUCKET_BYTES = 512,
    MESSAGES_MAX_KEPT = 500,          /* for someone who is away */
    MESSAGES_MAX_KEPT_FROM_ONE = 100, /* so that no one sender leaves the others no room */
};

/* The protocol's numbers. */
enum dialog {
    DIALOG_PLAIN = 0,
    DIALOG_MESSAGE_BOX = 1,
    DIALOG_GROUP_INVITATION = 3,
    DIALOG_GIFT_OFFERED = 4,
    DIALOG_GIFT_ACCEPTED = 5,
    DIALOG_GIFT_DECLINED = 6,
    DIALOG_SESSION_INVITATION = 13,
    DIALOG_GROUP_CHAT_START = 15,
    DIALOG_CONFERENCE_START = 16,
    DIALOG_SESSION_LINE = 17,
    DIALOG_SESSION_LEAVE = 18,
    DIALOG_BUSY_REPLY = 20,
    DIALOG_TELEPORT_OFFERED = 22,
    DIALOG_TELEPORT_ACCEPTED = 23,
    DIALOG_TELEPORT_DECLINED = 24,
    DIALOG_SUMMONS = 25,
    DIALOG_TELEPORT_REQUESTED = 26,
    DIALOG_GROUP_NOTICE = 32,
    DIALOG_NOTICE_ITEM_ACCEPTED = 33,
    DIALOG_NOTICE_ITEM_DECLINED = 34,
    DIALOG_GROUP_INVITATION_ACCEPTED = 35,
    DIALOG_GROUP_INVITATION_DECLINED = 36,
    DIALOG_GROUP_NOTICE_REQUESTED = 37,
    DIALOG_FRIENDSHIP_OFFERED = 38,
    DIALOG_FRIENDSHIP_ACCEPTED = 39,
    DIALOG_FRIENDSHIP_DECLINED = 40,
    DIALOG_TYPING_STARTED = 41,
    DIALOG_TYPING_STOPPED = 42,
};

/* Text and bytes are borrowed. What is too long is cut. */
struct message {
    enum dialog dialog;
    lludp_uuid sender_id; /* a person or a group; null for the server */
    const char *sender_name;
    bool is_from_group;
    lludp_uuid recipient_id;
    lludp_uuid id; /* of the conversation or the offer; null for the two ids' XOR */
    const char *text;
    lludp_bytes bucket; /* whatever else the dialog carries */
    /* Where a teleport offer leads. No other message tells where its sender is. */
    lludp_uuid region_id;
    lludp_vec3 position;
};

/* A message with its own text and bytes: copy one with messages_keep(), never by assignment. */
struct kept_message {
    struct message message;
    char sender_name[MESSAGE_MAX_NAME_BYTES + 1], text[MESSAGE_MAX_TEXT_BYTES + 1];
    uint8_t bucket[MESSAGE_MAX_BUCKET_BYTES];
};

void messages_keep(struct kept_message *kept, const struct message *message);

enum message_fate {
    MESSAGE_SENT,
    MESSAGE_KEPT,    /* until the recipient is back */
    MESSAGE_MISSED,  /* the recipient is away, and it would mean nothing later */
    MESSAGE_MUTED,   /* which the sender must not be told */
    MESSAGE_NO_ROOM, /* too many are waiting */
    MESSAGE_NO_RECIPIENT,
};

/* Inside the caller's transaction. It fails only if the storage does. `fate` may be NULL. */
bool messages_send(struct db *db, const struct message *message, enum message_fate *fate,
                   struct error *error);

/* The fate that it would have. Only the dialog and the two ids are read. */
bool messages_foresee(struct db *db, const struct message *message, enum message_fate *fate,
                      struct error *error);

/* ERROR_REFUSED, in words for the sender, unless it was sent, kept or muted. */
bool messages_check_fate(enum message_fate fate, struct error *error);

/* Tells the sender, within that conversation, that the message has been kept. */
bool messages_tell_kept(struct db *db, const struct message *message, struct error *error);

/* Whether one with the same dialog and two ids has yet to be delivered. */
bool messages_find_waiting(struct db *db, const struct message *like, bool *is_waiting,
                           struct error *error);

/* Deletes those of that dialog and sender which still wait, whoever they are for. */
bool messages_recall(struct db *db, enum dialog dialog, lludp_uuid sender_id, struct error *error);

/* The receiving side. */

/* The body of a NOTICE_MESSAGE, and back. The message borrows from the body. */
lludp_llsd *messages_pack(const struct message *message);
struct message messages_unpack(const lludp_llsd *body, lludp_uuid recipient_id);

/* Call it just before visits_begin(). What missed someone as they logged out becomes old, and what
 * missed them as they changed regions follows them. The region is told of old ones too, since the
 * viewer may have asked for those before this commit. */
bool messages_begin_visit(struct db *db, lludp_uuid account_id, lludp_uuid region_id,
                          struct error *error);

enum { MAIL_PAGE_SIZE = 16 };

/* The oldest messages that wait for someone. */
struct mail_page {
    lludp_uuid recipient_id;
    bool includes_old; /* those that were sent before this visit */
    size_t count;
    struct mail {
        struct kept_message kept;
        int64_t number, sent_unix_s;
        bool is_old;
    } mail[MAIL_PAGE_SIZE];
};

/* Takes the page's first two members, and fills the rest. */
bool messages_read_page(struct db *db, struct mail_page *page, struct error *error);
bool messages_remove_page(struct db *db, const struct mail_page *page, struct error *error);
