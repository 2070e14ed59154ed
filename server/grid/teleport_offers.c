#include "grid/teleport_offers.h"

#include "base/clock.h"
#include "base/random.h"

static bool make_room(struct db *db, const struct message *offer, struct error *error)
{
    return db_run(db, "DELETE FROM teleport_offers WHERE expires_at <= $1",
                  DB_ARGUMENTS(db_integer(clock_unix_s())), error) &&
           db_run(db,
                  "DELETE FROM teleport_offers WHERE recipient_id = $1 AND sender_id = $2"
                  " AND id NOT IN (SELECT id FROM teleport_offers WHERE recipient_id = $1"
                  " AND sender_id = $2 ORDER BY expires_at DESC LIMIT $3)",
                  DB_ARGUMENTS(db_uuid(offer->recipient_id), db_uuid(offer->sender_id),
                               db_integer(TELEPORT_OFFERS_MAX_FROM_ONE - 1)),
                  error);
}

static bool store(struct db *db, const struct message *offer, struct error *error)
{
    return db_run(db,
                  "INSERT INTO teleport_offers (recipient_id, sender_id, id, expires_at, region_id,"
                  " x, y, z) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
                  DB_ARGUMENTS(db_uuid(offer->recipient_id), db_uuid(offer->sender_id),
                               db_uuid(offer->id),
                               db_integer(clock_unix_s() + TELEPORT_OFFER_LIFETIME_S),
                               db_uuid(offer->region_id), db_real(offer->position.x),
                               db_real(offer->position.y), db_real(offer->position.z)),
                  error);
}

bool teleport_offers_make(struct db *db, const struct message *offer, uint8_t god_level,
                          enum message_fate *fate, struct error *error)
{
    int64_t recipient_level;
    if (!db_query_integer(db, "SELECT god_level FROM accounts WHERE id = $1",
                          DB_ARGUMENTS(db_uuid(offer->recipient_id)), &recipient_level, error))
        return false;
    struct message message = *offer;
    message.dialog = god_level > recipient_level ? DIALOG_SUMMONS : DIALOG_TELEPORT_OFFERED;
    message.id = random_uuid();
    return messages_send(db, &message, fate, error) &&
           (*fate != MESSAGE_SENT ||
            (make_room(db, &message, error) && store(db, &message, error)));
}

#define OPEN_OFFER " FROM teleport_offers WHERE recipient_id = $1 AND id = $2 AND expires_at > $3"

bool teleport_offers_answer(struct db *db, const struct message *answer,
                            struct account_place *destination, struct error *error)
{
    struct message reply = {.dialog = answer->dialog,
                            .sender_id = answer->sender_id,
                            .sender_name = answer->sender_name,
                            .id = answer->id};
    const struct db_arguments key =
        DB_ARGUMENTS(db_uuid(answer->sender_id), db_uuid(answer->id), db_integer(clock_unix_s()));
    struct db_rows *rows =
        db_query(db, "SELECT sender_id, region_id, x, y, z" OPEN_OFFER, key, error);
    if (db_next(rows)) {
        reply.recipient_id = db_column_uuid(rows, 0);
        *destination = (struct account_place){.region_id = db_column_uuid(rows, 1),
                                              .position = {(float)db_column_real(rows, 2),
                                                           (float)db_column_real(rows, 3),
                                                           (float)db_column_real(rows, 4)}};
    }
    if (!db_finish(rows, error) || !db_run(db, "DELETE" OPEN_OFFER, key, error))
        return false;
    if (db_changed_rows(db) == 0)
        return error_set_kind(error, ERROR_NOT_FOUND, "the offer has expired, or was never made");
    return messages_send(db, &reply, NULL, error);
}
