/* The invitations table. Spent rows are removed when the next is added. */
#include "grid/invitations.h"

#include "base/clock.h"
#include "base/text.h"

#define COLUMNS "id, note, uses_left, expires_at"
#define IS_OPEN "uses_left > 0 AND expires_at > $1"

static const char PURPOSE[] = "invitation";

bool invitations_add(struct db *db, const struct invitation *invitation, const struct secret *code,
                     struct error *error)
{
    int64_t count;
    if (!db_run(db, "DELETE FROM invitations WHERE NOT (" IS_OPEN ")",
                DB_ARGUMENTS(db_integer(clock_unix_s())), error) ||
        !db_query_integer(db, "SELECT count(*) FROM invitations", DB_NO_ARGUMENTS, &count, error))
        return false;
    if (count >= INVITATIONS_MAX)
        return error_set_kind(error, ERROR_REFUSED, "%d invitations are open; withdraw some first",
                              INVITATIONS_MAX);
    const struct secret_hash hash = secret_hash(PURPOSE, code->text);
    return db_run(db,
                  "INSERT INTO invitations (" COLUMNS ", code_hash) VALUES ($1, $2, $3, $4, $5)",
                  DB_ARGUMENTS(db_uuid(invitation->id), db_text(invitation->note),
                               db_integer(invitation->uses_left),
                               db_integer(invitation->expires_unix_s), db_blob(&hash, sizeof hash)),
                  error);
}

static struct invitation invitation_of(struct db_rows *rows)
{
    struct invitation invitation = {.id = db_column_uuid(rows, 0),
                                    .uses_left = db_column_integer(rows, 2),
                                    .expires_unix_s = db_column_integer(rows, 3)};
    text_copy(invitation.note, sizeof invitation.note, db_column_text(rows, 1));
    return invitation;
}

bool invitations_list(struct db *db,
                      void (*visit)(const struct invitation *invitation, void *context),
                      void *context, struct error *error)
{
    struct db_rows *rows = db_query(
        db, "SELECT " COLUMNS " FROM invitations WHERE " IS_OPEN " ORDER BY expires_at, id",
        DB_ARGUMENTS(db_integer(clock_unix_s())), error);
    while (db_next(rows)) {
        const struct invitation invitation = invitation_of(rows);
        visit(&invitation, context);
    }
    return db_finish(rows, error);
}

/* Finishes the rows. With none, the id is null. */
static bool read_one(struct db_rows *rows, struct invitation *invitation, struct error *error)
{
    *invitation = db_next(rows) ? invitation_of(rows) : (struct invitation){0};
    return db_finish(rows, error);
}

bool invitations_find(struct db *db, const char *code, struct invitation *invitation,
                      struct error *error)
{
    const struct secret_hash hash = secret_hash(PURPOSE, code);
    struct db_rows *rows =
        db_query(db, "SELECT " COLUMNS " FROM invitations WHERE " IS_OPEN " AND code_hash = $2",
                 DB_ARGUMENTS(db_integer(clock_unix_s()), db_blob(&hash, sizeof hash)), error);
    return read_one(rows, invitation, error) &&
           (!lludp_uuid_is_null(invitation->id) ||
            error_set_kind(error, ERROR_REFUSED,
                           "the invitation is unknown, used up or expired; ask for a new one"));
}

bool invitations_use(struct db *db, const char *code, struct invitation *invitation,
                     struct error *error)
{
    return invitations_find(db, code, invitation, error) &&
           db_run(db, "UPDATE invitations SET uses_left = uses_left - 1 WHERE id = $1",
                  DB_ARGUMENTS(db_uuid(invitation->id)), error);
}

bool invitations_withdraw(struct db *db, lludp_uuid id, struct invitation *invitation,
                          struct error *error)
{
    struct db_rows *rows = db_query(db, "DELETE FROM invitations WHERE id = $1 RETURNING " COLUMNS,
                                    DB_ARGUMENTS(db_uuid(id)), error);
    return read_one(rows, invitation, error) &&
           (!lludp_uuid_is_null(invitation->id) ||
            error_set_kind(error, ERROR_NOT_FOUND, "there is no such invitation"));
}
