#include "grid/handovers.h"

#include "grid/visits.h"

static bool find_visit(struct db *db, const struct handover *handover, lludp_uuid *region_id,
                       struct error *error)
{
    struct whereabouts whereabouts;
    if (!visits_find(db, handover->account_id, &whereabouts, error))
        return false;
    const bool lasts = lludp_uuid_equal(whereabouts.session_id, handover->session_id);
    *region_id = lasts ? whereabouts.region_id : (lludp_uuid){{0}};
    return true;
}

bool handovers_offer(struct db *db, const struct handover *handover, lludp_bytes luggage,
                     struct error *error)
{
    lludp_uuid region_id;
    if (!find_visit(db, handover, &region_id, error))
        return false;
    if (!lludp_uuid_equal(region_id, handover->from_region_id))
        return error_set_kind(error, ERROR_REFUSED, "your arrival here has not been saved");
    return db_run(db,
                  "INSERT INTO handovers (account_id, token, from_region_id, luggage)"
                  " VALUES ($1, $2, $3, $4) ON CONFLICT (account_id) DO UPDATE SET"
                  " token = excluded.token, from_region_id = excluded.from_region_id,"
                  " luggage = excluded.luggage",
                  DB_ARGUMENTS(db_uuid(handover->account_id), db_uuid(handover->token),
                               db_uuid(handover->from_region_id),
                               db_blob(luggage.data, luggage.size)),
                  error);
}

static bool remove_offer(struct db *db, const struct handover *handover, struct error *error)
{
    return db_run(db, "DELETE FROM handovers WHERE account_id = $1 AND token = $2",
                  DB_ARGUMENTS(db_uuid(handover->account_id), db_uuid(handover->token)), error);
}

static bool is_off(struct error *error)
{
    return error_set_kind(error, ERROR_NOT_FOUND, "the journey has been called off");
}

static bool read_luggage(struct db *db, const struct handover *handover, struct buffer *luggage,
                         struct error *error)
{
    struct db_rows *rows =
        db_query(db, "SELECT luggage FROM handovers WHERE account_id = $1 AND token = $2",
                 DB_ARGUMENTS(db_uuid(handover->account_id), db_uuid(handover->token)), error);
    const bool is_found = db_next(rows);
    if (is_found) {
        const lludp_bytes stored = db_column_blob(rows, 0);
        buffer_clear(luggage);
        buffer_append(luggage, stored.data, stored.size);
    }
    return db_finish(rows, error) && (is_found || is_off(error)) &&
           (!luggage->failed || error_no_memory(error));
}

bool handovers_claim(struct db *db, const struct handover *handover, struct buffer *luggage,
                     struct error *error)
{
    lludp_uuid region_id;
    if (!find_visit(db, handover, &region_id, error))
        return false;
    if (lludp_uuid_equal(region_id, handover->to_region_id) && luggage->size > 0)
        return true;
    if (!lludp_uuid_equal(region_id, handover->from_region_id))
        return is_off(error);
    return read_luggage(db, handover, luggage, error) && remove_offer(db, handover, error) &&
           db_run(db, "UPDATE visits SET region_id = $2 WHERE account_id = $1",
                  DB_ARGUMENTS(db_uuid(handover->account_id), db_uuid(handover->to_region_id)),
                  error);
}

bool handovers_withdraw(struct db *db, const struct handover *handover,
                        enum handover_outcome *outcome, struct error *error)
{
    lludp_uuid region_id;
    if (!remove_offer(db, handover, error))
        return false;
    const bool was_open = db_changed_rows(db) > 0;
    if (!find_visit(db, handover, &region_id, error))
        return false;
    if (was_open || lludp_uuid_equal(region_id, handover->from_region_id))
        *outcome = HANDOVER_STAYED;
    else
        *outcome = lludp_uuid_is_null(region_id) ? HANDOVER_SESSION_ENDED : HANDOVER_LEFT;
    return true;
}

bool handovers_withdraw_all(struct db *db, lludp_uuid from_region_id, struct error *error)
{
    return db_run(db, "DELETE FROM handovers WHERE from_region_id = $1",
                  DB_ARGUMENTS(db_uuid(from_region_id)), error);
}
