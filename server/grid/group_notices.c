#include "grid/group_notices.h"

#include "base/clock.h"
#include "base/random.h"
#include "base/text.h"
#include "grid/gifts.h"
#include "grid/visits.h"

/* A notice's bucket. It ends with the name's NUL. */
struct notice_bucket {
    uint8_t has_item, asset_type;
    lludp_uuid group_id;
    char item_name[INVENTORY_MAX_NAME_BYTES + 1];
};

static struct db_value oldest_time(void)
{
    return db_integer(clock_unix_s() - GROUP_NOTICE_LIFE_S);
}

static void read_message(struct db_rows *rows, struct kept_message *kept, lludp_uuid *group_id)
{
    *group_id = db_column_uuid(rows, 1);
    struct notice_bucket bucket = {.has_item = db_column_integer(rows, 5) != 0,
                                   .asset_type = (uint8_t)db_column_integer(rows, 6),
                                   .group_id = *group_id};
    text_copy(bucket.item_name, sizeof bucket.item_name, db_column_text(rows, 7));
    const size_t size = offsetof(struct notice_bucket, item_name) + strlen(bucket.item_name) + 1;
    messages_keep(kept, &(struct message){.dialog = DIALOG_GROUP_NOTICE,
                                          .id = db_column_uuid(rows, 0),
                                          .sender_id = db_column_uuid(rows, 2),
                                          .sender_name = db_column_text(rows, 3),
                                          .is_from_group = true,
                                          .text = db_column_text(rows, 4),
                                          .bucket = {(const uint8_t *)&bucket, size}});
}

static bool find(struct db *db, lludp_uuid notice_id, struct kept_message *kept,
                 lludp_uuid *group_id, struct error *error)
{
    struct db_rows *rows =
        db_query(db,
                 "SELECT n.id, n.group_id, n.sender_id, n.sender_name, n.subject || '|' || n.body,"
                 " CASE WHEN i.notice_id IS NULL THEN 0 ELSE 1 END, i.asset_type, i.name"
                 " FROM group_notices n LEFT JOIN group_notice_items i ON i.notice_id = n.id"
                 " WHERE n.id = $1 AND n.sent_at > $2",
                 DB_ARGUMENTS(db_uuid(notice_id), oldest_time()), error);
    const bool is_found = db_next(rows);
    if (is_found)
        read_message(rows, kept, group_id);
    return db_finish(rows, error) &&
           (is_found || error_set_kind(error, ERROR_NOT_FOUND, "the notice is no longer kept"));
}

static bool attach(struct db *db, lludp_uuid notice_id, lludp_uuid sender_id, lludp_uuid item_id,
                   struct error *error)
{
    const uint32_t needed = PERMISSION_COPY | PERMISSION_TRANSFER;
    struct kept_item kept;
    const struct inventory_item *item = &kept.item;
    if (!inventory_get_target(db, sender_id, item_id, &kept, error))
        return false;
    if (inventory_is_link(item) || (inventory_owner_rights(item) & needed) != needed)
        return error_set_kind(error, ERROR_REFUSED,
                              "an attachment must be an item that you may copy and transfer");
    return db_run(db,
                  "INSERT INTO group_notice_items (notice_id, asset_id, asset_type, inventory_type,"
                  " name, description, flags, creator_id, base_mask, owner_mask, next_owner_mask)"
                  " VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)",
                  DB_ARGUMENTS(db_uuid(notice_id), db_uuid(item->asset_id),
                               db_integer(item->asset_type), db_integer(item->inventory_type),
                               db_text(item->name), db_text(item->description),
                               db_integer(item->flags), db_uuid(item->creator_id),
                               db_integer(item->base_mask), db_integer(item->owner_mask),
                               db_integer(item->next_owner_mask)),
                  error);
}

static bool store(struct db *db, const struct group_access *access, lludp_uuid notice_id,
                  const char *sender_name, const char *text, struct error *error)
{
    const size_t subject_size = strcspn(text, "|");
    if (subject_size == 0 || subject_size >= GROUP_NOTICE_SUBJECT_SIZE || !text[subject_size])
        return error_set_kind(error, ERROR_REFUSED, "a notice has a subject of at most %d bytes",
                              GROUP_NOTICE_SUBJECT_SIZE - 1);
    char subject[GROUP_NOTICE_SUBJECT_SIZE];
    text_copy(subject, subject_size + 1, text);
    const struct db_value group_id = db_uuid(access->group.id);
    int64_t last;
    /* The new row goes in first: the highest number must stay, so that none is used again. */
    return db_query_integer(db, "SELECT max(number) FROM group_notices WHERE group_id = $1",
                            DB_ARGUMENTS(group_id), &last, error) &&
           db_run(db,
                  "INSERT INTO group_notices (id, group_id, number, sent_at, sender_id,"
                  " sender_name, subject, body) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
                  DB_ARGUMENTS(db_uuid(notice_id), group_id, db_integer(last + 1),
                               db_integer(clock_unix_s()), db_uuid(access->actor_id),
                               db_text(sender_name), db_text(subject),
                               db_text(text + subject_size + 1)),
                  error) &&
           db_run(
               db,
               "DELETE FROM group_notices WHERE group_id = $1 AND (number <= $2 OR sent_at <= $3)",
               DB_ARGUMENTS(group_id, db_integer(last + 1 - GROUP_MAX_NOTICES), oldest_time()),
               error);
}

bool group_notices_send(struct db *db, const struct group_access *access, const char *sender_name,
                        const char *text, lludp_uuid item_id, struct error *error)
{
    const lludp_uuid notice_id = random_uuid();
    struct kept_message kept;
    lludp_uuid group_id;
    if (!groups_check_powers(access, POWER_SEND_NOTICES, error) ||
        !store(db, access, notice_id, sender_name, text, error) ||
        (!lludp_uuid_is_null(item_id) &&
         !attach(db, notice_id, access->actor_id, item_id, error)) ||
        !find(db, notice_id, &kept, &group_id, error))
        return false;
    lludp_llsd *body = messages_pack(&kept.message);
    lludp_llsd_set(body, "group_id", lludp_llsd_uuid(access->group.id));
    const bool is_posted = groups_post(
        db, access->group.id, &(struct notice){.kind = NOTICE_GROUP_NOTICE, .body = body}, error);
    lludp_llsd_free(body);
    return is_posted;
}

bool group_notices_list(struct db *db, lludp_uuid group_id, lludp_uuid reader_id,
                        struct notice_history *history, struct error *error)
{
    history->count = 0;
    if (!groups_require(db, group_id, reader_id, POWER_RECEIVE_NOTICES, NULL, error))
        return false;
    struct db_rows *rows =
        db_query(db,
                 "SELECT n.id, n.sent_at, n.sender_name, n.subject,"
                 " CASE WHEN i.notice_id IS NULL THEN 0 ELSE 1 END, i.asset_type"
                 " FROM group_notices n LEFT JOIN group_notice_items i ON i.notice_id = n.id"
                 " WHERE n.group_id = $1 AND n.sent_at > $2 ORDER BY n.number DESC",
                 DB_ARGUMENTS(db_uuid(group_id), oldest_time()), error);
    while (history->count < GROUP_MAX_NOTICES && db_next(rows)) {
        struct notice_heading *heading = &history->headings[history->count++];
        heading->id = db_column_uuid(rows, 0);
        heading->sent_unix_s = db_column_integer(rows, 1);
        text_copy(heading->sender_name, sizeof heading->sender_name, db_column_text(rows, 2));
        text_copy(heading->subject, sizeof heading->subject, db_column_text(rows, 3));
        heading->has_item = db_column_integer(rows, 4);
        heading->asset_type = (enum asset_type)db_column_integer(rows, 5);
    }
    return db_finish(rows, error);
}

bool group_notices_read(struct db *db, lludp_uuid notice_id, lludp_uuid reader_id,
                        struct kept_message *message, struct error *error)
{
    lludp_uuid group_id = {{0}};
    if (!find(db, notice_id, message, &group_id, error))
        return false;
    message->message.recipient_id = reader_id;
    return groups_require(db, group_id, reader_id, POWER_RECEIVE_NOTICES, NULL, error);
}

static bool find_item(struct db *db, const struct message *notice, struct kept_item *kept,
                      struct error *error)
{
    struct db_rows *rows =
        db_query(db,
                 "SELECT asset_id, asset_type, inventory_type, name, description, flags,"
                 " creator_id, base_mask, owner_mask, next_owner_mask"
                 " FROM group_notice_items WHERE notice_id = $1",
                 DB_ARGUMENTS(db_uuid(notice->id)), error);
    const bool is_found = db_next(rows);
    if (is_found) {
        const struct inventory_item item = {
            .owner_id = notice->sender_id,
            .asset_id = db_column_uuid(rows, 0),
            .asset_type = (enum asset_type)db_column_integer(rows, 1),
            .inventory_type = (int32_t)db_column_integer(rows, 2),
            .name = db_column_text(rows, 3),
            .description = db_column_text(rows, 4),
            .flags = (uint32_t)db_column_integer(rows, 5),
            .created_unix_s = clock_unix_s(),
            .creator_id = db_column_uuid(rows, 6),
            .base_mask = (uint32_t)db_column_integer(rows, 7),
            .owner_mask = (uint32_t)db_column_integer(rows, 8),
            .next_owner_mask = (uint32_t)db_column_integer(rows, 9),
        };
        inventory_keep_item(kept, &item);
    }
    return db_finish(rows, error) &&
           (is_found || error_set_kind(error, ERROR_NOT_FOUND, "the notice has no attachment"));
}

static bool note_taker(struct db *db, lludp_uuid notice_id, lludp_uuid taker_id,
                       struct error *error)
{
    return db_run(db,
                  "INSERT INTO group_notice_takers (notice_id, account_id) VALUES ($1, $2)"
                  " ON CONFLICT DO NOTHING",
                  DB_ARGUMENTS(db_uuid(notice_id), db_uuid(taker_id)), error) &&
           (db_changed_rows(db) == 1 ||
            error_set_kind(error, ERROR_REFUSED, "you have had your copy"));
}

bool group_notices_take_item(struct db *db, lludp_uuid notice_id, lludp_uuid reader_id,
                             lludp_uuid folder_id, struct error *error)
{
    struct kept_message notice = {0};
    struct kept_item attached, given;
    return group_notices_read(db, notice_id, reader_id, &notice, error) &&
           find_item(db, &notice.message, &attached, error) &&
           gifts_store_item(db, &attached.item, reader_id, folder_id, &given, error) &&
           ((inventory_owner_rights(&given.item) & PERMISSION_COPY) ||
            note_taker(db, notice_id, reader_id, error)) &&
           gifts_announce(db, reader_id, given.item.id, error);
}

/* The newest first. */
static bool list_missed(struct db *db, lludp_uuid account_id,
                        lludp_uuid ids[GROUP_NOTICES_ON_ARRIVAL], size_t *count,
                        struct error *error)
{
    struct db_rows *rows = db_query(
        db,
        "SELECT n.id FROM group_members m"
        " JOIN group_notices n ON n.group_id = m.group_id AND n.number > m.notices_seen"
        " WHERE m.account_id = $1 AND m.accepts_notices = 1 AND n.sent_at > $2"
        " AND EXISTS (SELECT 1 FROM group_role_members h"
        " JOIN group_roles r ON r.group_id = h.group_id AND r.id = h.role_id"
        " WHERE h.group_id = m.group_id AND h.account_id = $1 AND (r.powers & $3) <> 0)"
        " ORDER BY n.sent_at DESC, n.number DESC",
        DB_ARGUMENTS(db_uuid(account_id), oldest_time(), db_integer(POWER_RECEIVE_NOTICES)), error);
    for (*count = 0; *count < GROUP_NOTICES_ON_ARRIVAL && db_next(rows); ++*count)
        ids[*count] = db_column_uuid(rows, 0);
    return db_finish(rows, error);
}

bool group_notices_catch_up(struct db *db, lludp_uuid account_id, struct error *error)
{
    lludp_uuid ids[GROUP_NOTICES_ON_ARRIVAL];
    size_t count = 0;
    struct whereabouts whereabouts;
    /* Someone who comes from another region has missed none. */
    if (!visits_find(db, account_id, &whereabouts, error) ||
        (!whereabouts.is_online && !list_missed(db, account_id, ids, &count, error)))
        return false;
    while (count-- > 0) {
        struct kept_message kept;
        if (!group_notices_read(db, ids[count], account_id, &kept, error) ||
            !messages_send(db, &kept.message, NULL, error))
            return false;
    }
    return group_notices_mark_seen(db, account_id, error);
}

bool group_notices_mark_seen(struct db *db, lludp_uuid account_id, struct error *error)
{
    return db_run(db,
                  "UPDATE group_members SET notices_seen = (SELECT max(n.number)"
                  " FROM group_notices n WHERE n.group_id = group_members.group_id)"
                  " WHERE account_id = $1 AND EXISTS (SELECT 1 FROM group_notices n WHERE"
                  " n.group_id = group_members.group_id AND n.number > group_members.notices_seen)",
                  DB_ARGUMENTS(db_uuid(account_id)), error);
}
