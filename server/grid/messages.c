#include "grid/messages.h"

#include "base/clock.h"
#include "base/text.h"
#include "grid/mutes.h"
#include "grid/post.h"
#include "grid/visits.h"

void messages_keep(struct kept_message *kept, const struct message *message)
{
    const size_t bucket_size =
        message->bucket.size < sizeof kept->bucket ? message->bucket.size : sizeof kept->bucket;
    text_copy(kept->sender_name, sizeof kept->sender_name, message->sender_name);
    text_copy(kept->text, sizeof kept->text, message->text ? message->text : "");
    if (bucket_size)
        memcpy(kept->bucket, message->bucket.data, bucket_size);
    kept->message = *message;
    kept->message.sender_name = kept->sender_name;
    kept->message.text = kept->text;
    kept->message.bucket = (lludp_bytes){kept->bucket, bucket_size};
}

lludp_llsd *messages_pack(const struct message *message)
{
    lludp_llsd *body = lludp_llsd_map();
    lludp_llsd_set(body, "dialog", lludp_llsd_integer((int32_t)message->dialog));
    lludp_llsd_set(body, "sender_id", lludp_llsd_uuid(message->sender_id));
    lludp_llsd_set(body, "sender_name", lludp_llsd_string(message->sender_name));
    lludp_llsd_set(body, "is_from_group", lludp_llsd_boolean(message->is_from_group));
    lludp_llsd_set(body, "id", lludp_llsd_uuid(message->id));
    lludp_llsd_set(body, "text", lludp_llsd_string(message->text));
    lludp_llsd_set(body, "bucket", lludp_llsd_binary(message->bucket));
    lludp_llsd_set(body, "region_id", lludp_llsd_uuid(message->region_id));
    lludp_llsd_set(body, "x", lludp_llsd_real(message->position.x));
    lludp_llsd_set(body, "y", lludp_llsd_real(message->position.y));
    lludp_llsd_set(body, "z", lludp_llsd_real(message->position.z));
    return body;
}

struct message messages_unpack(const lludp_llsd *body, lludp_uuid recipient_id)
{
    return (struct message){
        .dialog = (enum dialog)lludp_llsd_as_integer(lludp_llsd_get(body, "dialog")),
        .sender_id = lludp_llsd_as_uuid(lludp_llsd_get(body, "sender_id")),
        .sender_name = lludp_llsd_as_string(lludp_llsd_get(body, "sender_name")),
        .is_from_group = lludp_llsd_as_boolean(lludp_llsd_get(body, "is_from_group")),
        .recipient_id = recipient_id,
        .id = lludp_llsd_as_uuid(lludp_llsd_get(body, "id")),
        .text = lludp_llsd_as_string(lludp_llsd_get(body, "text")),
        .bucket = lludp_llsd_as_binary(lludp_llsd_get(body, "bucket")),
        .region_id = lludp_llsd_as_uuid(lludp_llsd_get(body, "region_id")),
        .position = {(float)lludp_llsd_as_real(lludp_llsd_get(body, "x")),
                     (float)lludp_llsd_as_real(lludp_llsd_get(body, "y")),
                     (float)lludp_llsd_as_real(lludp_llsd_get(body, "z"))},
    };
}

static bool is_passing(enum dialog dialog)
{
    return dialog == DIALOG_TYPING_STARTED || dialog == DIALOG_TYPING_STOPPED ||
           dialog == DIALOG_BUSY_REPLY ||
           (dialog >= DIALOG_TELEPORT_OFFERED && dialog <= DIALOG_TELEPORT_REQUESTED);
}

/* Takes the body. */
static bool notify(struct db *db, enum notice_kind kind, lludp_uuid recipient_id, lludp_llsd *body,
                   struct error *error)
{
    const bool is_posted =
        post_to_recipient(db, &(struct notice){kind, recipient_id, body}, NULL, error);
    lludp_llsd_free(body);
    return is_posted;
}

/* Those for someone who is here are counted apart, since a viewer need not fetch its old ones. */
static bool find_room(struct db *db, const struct message *message, bool is_away, bool *has_room,
                      struct error *error)
{
    struct db_rows *rows = db_query(db,
                                    "SELECT count(*), count(CASE WHEN sender_id = $2 THEN 1 END)"
                                    " FROM messages WHERE recipient_id = $1 AND was_away = $3",
                                    DB_ARGUMENTS(db_uuid(message->recipient_id),
                                                 db_uuid(message->sender_id), db_integer(is_away)),
                                    error);
    *has_room = db_next(rows) && db_column_integer(rows, 0) < MESSAGES_MAX_KEPT &&
                (!is_away || db_column_integer(rows, 1) < MESSAGES_MAX_KEPT_FROM_ONE);
    return db_finish(rows, error);
}

static bool store(struct db *db, const struct message *message, bool is_away, struct error *error)
{
    return db_run(
        db,
        "INSERT INTO messages (recipient_id, number, sent_at, was_away, dialog, sender_id,"
        " sender_name, is_from_group, id, text, bucket) VALUES ($1,"
        " (SELECT coalesce(max(number), 0) + 1 FROM messages WHERE recipient_id = $1),"
        " $2, $3, $4, $5, $6, $7, $8, $9, $10)",
        DB_ARGUMENTS(db_uuid(message->recipient_id), db_integer(clock_unix_s()),
                     db_integer(is_away), db_integer(message->dialog), db_uuid(message->sender_id),
                     db_text(message->sender_name), db_integer(message->is_from_group),
                     db_uuid(message->id), db_text(message->text),
                     db_blob(message->bucket.data, message->bucket.size)),
        error);
}

bool messages_foresee(struct db *db, const struct message *message, enum message_fate *fate,
                      struct error *error)
{
    const lludp_uuid recipient_id = message->recipient_id;
    int64_t exists;
    bool is_muted = false, has_room = true;
    struct whereabouts whereabouts;
    if (!db_query_integer(db, "SELECT 1 FROM accounts WHERE id = $1",
                          DB_ARGUMENTS(db_uuid(recipient_id)), &exists, error) ||
        !visits_find(db, recipient_id, &whereabouts, error) ||
        (message->dialog != DIALOG_SUMMONS &&
         !mutes_silence(db, recipient_id, message->sender_id, &is_muted, error)))
        return false;
    const bool is_away = !whereabouts.is_online, passes = is_passing(message->dialog);
    if (!passes && !find_room(db, message, is_away, &has_room, error))
        return false;

    *fate = !exists             ? MESSAGE_NO_RECIPIENT
            : is_muted          ? MESSAGE_MUTED
            : passes && is_away ? MESSAGE_MISSED
            : !has_room         ? MESSAGE_NO_ROOM
            : is_away           ? MESSAGE_KEPT
                                : MESSAGE_SENT;
    return true;
}

bool messages_send(struct db *db, const struct message *message, enum message_fate *fate,
                   struct error *error)
{
    struct kept_message kept;
    messages_keep(&kept, message);
    const lludp_uuid recipient_id = message->recipient_id;
    enum message_fate unasked;
    fate = fate ? fate : &unasked;
    if (!messages_foresee(db, message, fate, error))
        return false;
    if (*fate != MESSAGE_SENT)
        return *fate != MESSAGE_KEPT || store(db, &kept.message, true, error);
    if (is_passing(message->dialog))
        return notify(db, NOTICE_MESSAGE, recipient_id, messages_pack(&kept.message), error);
    return store(db, &kept.message, false, error) &&
           notify(db, NOTICE_MAIL, recipient_id, lludp_llsd_map(), error);
}

bool messages_check_fate(enum message_fate fate, struct error *error)
{
    const char *cause = fate == MESSAGE_MISSED         ? "they are not online"
                        : fate == MESSAGE_NO_ROOM      ? "too many messages are waiting for them"
                        : fate == MESSAGE_NO_RECIPIENT ? "there is no such person"
                                                       : NULL;
    return !cause || error_set_kind(error, ERROR_REFUSED, "%s", cause);
}

bool messages_tell_kept(struct db *db, const struct message *message, struct error *error)
{
    const struct message reply = {
        .sender_id = message->recipient_id,
        .sender_name = "System",
        .text = "User not online - message will be stored and delivered later."};
    return notify(db, NOTICE_MESSAGE, message->sender_id, messages_pack(&reply), error);
}

bool messages_find_waiting(struct db *db, const struct message *like, bool *is_waiting,
                           struct error *error)
{
    struct db_rows *rows = db_query(
        db, "SELECT 1 FROM messages WHERE recipient_id = $1 AND sender_id = $2 AND dialog = $3",
        DB_ARGUMENTS(db_uuid(like->recipient_id), db_uuid(like->sender_id),
                     db_integer(like->dialog)),
        error);
    *is_waiting = db_next(rows);
    return db_finish(rows, error);
}

bool messages_recall(struct db *db, enum dialog dialog, lludp_uuid sender_id, struct error *error)
{
    return db_run(db, "DELETE FROM messages WHERE dialog = $1 AND sender_id = $2",
                  DB_ARGUMENTS(db_integer(dialog), db_uuid(sender_id)), error);
}

bool messages_begin_visit(struct db *db, lludp_uuid account_id, lludp_uuid region_id,
                          struct error *error)
{
    struct whereabouts whereabouts;
    if (!visits_find(db, account_id, &whereabouts, error))
        return false;
    const struct db_arguments recipient = DB_ARGUMENTS(db_uuid(account_id));
    int64_t has_mail;
    if (!db_query_integer(db, "SELECT 1 FROM messages WHERE recipient_id = $1 LIMIT 1", recipient,
                          &has_mail, error))
        return false;
    if (!has_mail)
        return true;
    if (!whereabouts.is_online &&
        !db_run(db, "UPDATE messages SET was_away = 1 WHERE recipient_id = $1 AND was_away = 0",
                recipient, error))
        return false;
    lludp_llsd *body = lludp_llsd_map();
    const bool is_posted =
        post_to_region(db, region_id, &(struct notice){NOTICE_MAIL, account_id, body}, error);
    lludp_llsd_free(body);
    return is_posted;
}

bool messages_read_page(struct db *db, struct mail_page *page, struct error *error)
{
    struct db_rows *rows = db_query(
        db,
        "SELECT number, sent_at, was_away, dialog, sender_id, sender_name, is_from_group, id, text,"
        " bucket FROM messages WHERE recipient_id = $1 AND was_away <= $2 ORDER BY number LIMIT $3",
        DB_ARGUMENTS(db_uuid(page->recipient_id), db_integer(page->includes_old),
                     db_integer(MAIL_PAGE_SIZE)),
        error);
    for (page->count = 0; db_next(rows); page->count++) {
        struct mail *mail = &page->mail[page->count];
        mail->number = db_column_integer(rows, 0);
        mail->sent_unix_s = db_column_integer(rows, 1);
        mail->is_old = db_column_integer(rows, 2);
        messages_keep(&mail->kept, &(struct message){
                                       .dialog = (enum dialog)db_column_integer(rows, 3),
                                       .sender_id = db_column_uuid(rows, 4),
                                       .sender_name = db_column_text(rows, 5),
                                       .is_from_group = db_column_integer(rows, 6),
                                       .recipient_id = page->recipient_id,
                                       .id = db_column_uuid(rows, 7),
                                       .text = db_column_text(rows, 8),
                                       .bucket = db_column_blob(rows, 9),
                                   });
    }
    return db_finish(rows, error);
}

/* Since the page was read, another message may have taken the number of one that was recalled. */
bool messages_remove_page(struct db *db, const struct mail_page *page, struct error *error)
{
    bool succeeded = true;
    for (size_t i = 0; succeeded && i < page->count; i++) {
        const struct mail *mail = &page->mail[i];
        succeeded = db_run(
            db, "DELETE FROM messages WHERE recipient_id = $1 AND number = $2 AND sender_id = $3",
            DB_ARGUMENTS(db_uuid(page->recipient_id), db_integer(mail->number),
                         db_uuid(mail->kept.message.sender_id)),
            error);
    }
    return succeeded;
}
