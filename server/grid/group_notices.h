/* A group's notices. One is written once, with its attachment, however many members there are.
 * Those who are online get it from their region. The others get it when they next arrive: each
 * membership holds the number of the last notice sent before that person left.
 *
 * Whatever writes runs inside the caller's transaction. */
#pragma once

#include "grid/group_membership.h"
#include "grid/inventory.h"
#include "grid/messages.h"

enum {
    GROUP_NOTICE_LIFE_S = 30 * 24 * 60 * 60,
    GROUP_MAX_NOTICES = 200,       /* the oldest gives way */
    GROUP_NOTICES_ON_ARRIVAL = 50, /* the newest of those missed, in all of a person's groups */
    GROUP_NOTICE_SUBJECT_SIZE = 4 * 63 + 1, /* viewers allow 63 characters */
};

/* `text` is "subject|body". `item_id` is null, or an item that the sender may copy and transfer. */
bool group_notices_send(struct db *db, const struct group_access *access, const char *sender_name,
                        const char *text, lludp_uuid item_id, struct error *error);

/* These three are for members with POWER_RECEIVE_NOTICES. */

struct notice_heading {
    lludp_uuid id;
    int64_t sent_unix_s;
    char sender_name[MESSAGE_MAX_NAME_BYTES + 1], subject[GROUP_NOTICE_SUBJECT_SIZE];
    bool has_item;
    enum asset_type asset_type;
};

struct notice_history {
    size_t count;
    struct notice_heading headings[GROUP_MAX_NOTICES];
};

/* The newest first. */
bool group_notices_list(struct db *db, lludp_uuid group_id, lludp_uuid reader_id,
                        struct notice_history *history, struct error *error);

/* As a DIALOG_GROUP_NOTICE whose id is the notice's. */
bool group_notices_read(struct db *db, lludp_uuid notice_id, lludp_uuid reader_id,
                        struct kept_message *message, struct error *error);

/* Gives the reader a copy of the attachment; only once, if that is one that they cannot copy. */
bool group_notices_take_item(struct db *db, lludp_uuid notice_id, lludp_uuid reader_id,
                             lludp_uuid folder_id, struct error *error);

/* Just before a visit begins, and as it ends. */
bool group_notices_catch_up(struct db *db, lludp_uuid account_id, struct error *error);
bool group_notices_mark_seen(struct db *db, lludp_uuid account_id, struct error *error);
