/* In every query here $1 is the session. Membership is read anew
 * each time, so someone who is ejected hears no more. */
#include "grid/chat_notices.h"

#include <stdlib.h>

#include "base/buffer.h"
#include "base/group_powers.h"
#include "base/ids.h"
#include "grid/mutes.h"
#include "grid/post.h"

enum { ENTRIES_PER_NOTICE = 3000 }; /* with the longest line, within NOTICE_MAX_BYTES */

_Static_assert(sizeof(struct chat_entry) == sizeof(lludp_uuid) + 1, "entries travel as bytes");

#define HAS_POWER(account, power)                                                                  \
    "EXISTS (SELECT 1 FROM group_role_members h JOIN group_roles r ON r.group_id = h.group_id"     \
    " AND r.id = h.role_id WHERE h.group_id = $1 AND h.account_id = " account                      \
    " AND (r.powers & " power ") <> 0)"

/* These two take SESSION_ARGUMENTS. */
#define PRESENT_PARTICIPANTS                                                                       \
    " FROM chat_participants p JOIN visits v ON v.account_id = p.account_id"                       \
    " WHERE p.session_id = $1 AND v.region_id IS NOT NULL"                                         \
    " AND ($2 = 0 OR " HAS_POWER("p.account_id", "$3") ")"
#define PRESENT_MEMBERS                                                                            \
    " FROM group_members m JOIN visits v ON v.account_id = m.account_id"                           \
    " LEFT JOIN chat_participants p ON p.session_id = $1 AND p.account_id = m.account_id"          \
    " WHERE m.group_id = $1 AND $2 = 1 AND v.region_id IS NOT NULL"                                \
    " AND coalesce(p.state, " CHAT_INVITED ") <> " CHAT_LEFT                                       \
    " AND " HAS_POWER("v.account_id", "$3")

#define SELECT_LISTENERS                                                                           \
    "SELECT v.region_id, v.account_id, CASE WHEN p.state = " CHAT_JOINED " THEN 1 ELSE 0 END"
#define UNLESS_MUTING                                                                              \
    " AND NOT EXISTS (SELECT 1 FROM mutes u WHERE u.owner_id = v.account_id AND u.id = $4"         \
    " AND (u.flags & $5) = 0)"
#define BY_REGION " ORDER BY v.region_id"

#define SESSION_ARGUMENTS(session)                                                                 \
    db_uuid((session).id), db_integer((session).is_group), db_integer(POWER_JOIN_CHAT)

struct mailing {
    enum notice_kind kind;
    lludp_llsd *body;
    lludp_uuid region_id;
    struct buffer to;
};

static bool flush(struct db *db, struct mailing *mailing, struct error *error)
{
    struct buffer *to = &mailing->to;
    if (to->failed)
        return error_no_memory(error);
    if (to->size == 0)
        return true;
    qsort(to->data, to->size / sizeof(struct chat_entry), sizeof(struct chat_entry), ids_compare);
    lludp_llsd_set(mailing->body, "to", lludp_llsd_binary(buffer_bytes(to)));
    buffer_clear(to);
    return post_to_region(db, mailing->region_id,
                          &(struct notice){.kind = mailing->kind, .body = mailing->body}, error);
}

/* Takes the rows, which are SELECT_LISTENERS and BY_REGION, and the body. */
static bool send_to_all(struct db *db, struct db_rows *rows, enum notice_kind kind,
                        lludp_llsd *body, struct error *error)
{
    struct mailing mailing = {.kind = kind, .body = body};
    bool succeeded = true;
    while (succeeded && db_next(rows)) {
        const lludp_uuid region_id = db_column_uuid(rows, 0);
        const struct chat_entry entry = {db_column_uuid(rows, 1),
                                         db_column_integer(rows, 2) ? CHAT_HAS_JOINED : 0};
        if (!lludp_uuid_equal(region_id, mailing.region_id) ||
            mailing.to.size == ENTRIES_PER_NOTICE * sizeof entry)
            succeeded = flush(db, &mailing, error);
        mailing.region_id = region_id;
        buffer_append(&mailing.to, &entry, sizeof entry);
    }
    succeeded = db_finish(rows, error) && succeeded && flush(db, &mailing, error);
    buffer_free(&mailing.to);
    lludp_llsd_free(body);
    return succeeded;
}

bool chat_notices_send_line(struct db *db, struct chat_session session, const struct message *line,
                            struct error *error)
{
    struct db_rows *rows =
        db_query(db,
                 session.is_group ? SELECT_LISTENERS PRESENT_MEMBERS UNLESS_MUTING BY_REGION
                                  : SELECT_LISTENERS PRESENT_PARTICIPANTS UNLESS_MUTING BY_REGION,
                 DB_ARGUMENTS(SESSION_ARGUMENTS(session), db_uuid(line->sender_id),
                              db_integer(MUTE_SPARES_TEXT)),
                 error);
    return send_to_all(db, rows, NOTICE_CHAT_LINE, messages_pack(line), error);
}

#define SELECT_STANDING(account, moderator_power)                                                  \
    "SELECT " account ", CASE WHEN p.state = " CHAT_JOINED " THEN 1 ELSE 0 END,"                   \
    " CASE WHEN " HAS_POWER(account,                                                               \
                            moderator_power) " THEN 1 ELSE 0 END,"                                 \
                                             " (SELECT count(*) FROM chat_gags g WHERE "           \
                                             "g.group_id = $1 AND g.account_id = " account ")"

/* Takes the rows, which are SELECT_STANDING. NULL on failure. */
static lludp_llsd *describe_people(lludp_uuid session_id, struct db_rows *rows, struct error *error)
{
    struct buffer people = {0};
    while (db_next(rows)) {
        const struct chat_entry entry = {
            db_column_uuid(rows, 0),
            (uint8_t)((db_column_integer(rows, 1) ? CHAT_HAS_JOINED : 0) |
                      (db_column_integer(rows, 2) ? CHAT_IS_MODERATOR : 0) |
                      (db_column_integer(rows, 3) ? CHAT_IS_GAGGED : 0))};
        buffer_append(&people, &entry, sizeof entry);
    }
    const bool is_read = db_finish(rows, error);
    lludp_llsd *body = is_read && !people.failed ? lludp_llsd_map() : NULL;
    lludp_llsd_set(body, "session_id", lludp_llsd_uuid(session_id));
    lludp_llsd_set(body, "people", lludp_llsd_binary(buffer_bytes(&people)));
    buffer_free(&people);
    if (is_read && !body)
        error_no_memory(error);
    return body;
}

bool chat_notices_send_change(struct db *db, struct chat_session session, lludp_uuid account_id,
                              struct error *error)
{
    struct db_rows *standing = db_query(
        db,
        SELECT_STANDING("a.id",
                        "$3") " FROM accounts a LEFT JOIN chat_participants p"
                              " ON p.session_id = $1 AND p.account_id = a.id WHERE a.id = $2",
        DB_ARGUMENTS(db_uuid(session.id), db_uuid(account_id), db_integer(POWER_MODERATE_CHAT)),
        error);
    lludp_llsd *body = describe_people(session.id, standing, error);
    return body && send_to_all(db,
                               db_query(db,
                                        SELECT_LISTENERS PRESENT_PARTICIPANTS
                                        " AND p.state = " CHAT_JOINED BY_REGION,
                                        DB_ARGUMENTS(SESSION_ARGUMENTS(session)), error),
                               NOTICE_CHAT_ROSTER, body, error);
}

bool chat_notices_send_roster(struct db *db, struct chat_session session, lludp_uuid recipient_id,
                              int limit, struct error *error)
{
    struct db_rows *rows =
        db_query(db,
                 SELECT_STANDING("p.account_id", "$4") PRESENT_PARTICIPANTS
                 " AND p.state = " CHAT_JOINED " LIMIT $5",
                 DB_ARGUMENTS(SESSION_ARGUMENTS(session), db_integer(POWER_MODERATE_CHAT),
                              db_integer(limit)),
                 error);
    lludp_llsd *body = describe_people(session.id, rows, error);
    const bool is_posted =
        body && post_to_recipient(db, &(struct notice){NOTICE_CHAT_ROSTER, recipient_id, body},
                                  NULL, error);
    lludp_llsd_free(body);
    return is_posted;
}

bool chat_notices_send_answer(struct db *db, lludp_uuid recipient_id, enum chat_outcome outcome,
                              lludp_uuid session_id, lludp_uuid asked_id, struct error *error)
{
    lludp_llsd *body = lludp_llsd_map();
    lludp_llsd_set(body, "outcome", lludp_llsd_integer((int32_t)outcome));
    lludp_llsd_set(body, "session_id", lludp_llsd_uuid(session_id));
    lludp_llsd_set(body, "asked_id", lludp_llsd_uuid(asked_id));
    const bool is_posted = post_to_recipient(
        db, &(struct notice){NOTICE_CHAT_ANSWER, recipient_id, body}, NULL, error);
    lludp_llsd_free(body);
    return is_posted;
}

const struct chat_entry *chat_notices_find_listener(const lludp_llsd *body, lludp_uuid id)
{
    const lludp_bytes to = lludp_llsd_as_binary(lludp_llsd_get(body, "to"));
    return to.size ? bsearch(&id, to.data, to.size / sizeof(struct chat_entry),
                             sizeof(struct chat_entry), ids_compare)
                   : NULL;
}
