#include "grid/classifieds.h"

#include <stdio.h>

#include "base/clock.h"
#include "base/text.h"
#include "grid/ledger.h"
#include "grid/messages.h"

enum { WORDS_SIZE = PROFILE_SHORT_TEXT_SIZE + PROFILE_LONG_TEXT_SIZE };

#define SELECT_CLASSIFIEDS                                                                         \
    "SELECT " POSTING_COLUMNS ", category, flags, price, created_at, expires_at FROM classifieds"

const char *classifieds_category_name(uint32_t category)
{
    /* Viewers translate these very words. */
    static const char *const NAMES[CLASSIFIED_CATEGORY_COUNT] = {
        "Shopping",     "Land Rental", "Property Rental", "Special Attraction",
        "New Products", "Employment",  "Wanted",          "Service",
        "Personal"};
    return category >= 1 && category <= CLASSIFIED_CATEGORY_COUNT ? NAMES[category - 1] : NULL;
}

bool classifieds_list(struct db *db, lludp_uuid reader_id, lludp_uuid owner_id,
                      struct posting_list *list, struct error *error)
{
    struct db_rows *rows = db_query(
        db,
        "SELECT id, name FROM classifieds WHERE owner_id = $1"
        " AND (owner_id = $2 OR expires_at > $3) ORDER BY created_at, id",
        DB_ARGUMENTS(db_uuid(owner_id), db_uuid(reader_id), db_integer(clock_unix_s())), error);
    return postings_read_list(rows, list, error);
}

/* Reads the first row, and finishes them. ERROR_NOT_FOUND if there is none. */
static bool read_one(struct db_rows *rows, struct classified *classified, struct error *error)
{
    *classified = (struct classified){0};
    const bool is_found = db_next(rows);
    if (is_found) {
        postings_read_row(rows, &classified->posting);
        classified->category = (uint32_t)db_column_integer(rows, POSTING_COLUMN_COUNT);
        classified->flags = (uint8_t)db_column_integer(rows, POSTING_COLUMN_COUNT + 1);
        classified->price = (int32_t)db_column_integer(rows, POSTING_COLUMN_COUNT + 2);
        classified->created_unix_s = db_column_integer(rows, POSTING_COLUMN_COUNT + 3);
        classified->expires_unix_s = db_column_integer(rows, POSTING_COLUMN_COUNT + 4);
    }
    return db_finish(rows, error) && (is_found || postings_not_found(error));
}

bool classifieds_find(struct db *db, lludp_uuid reader_id, lludp_uuid id,
                      struct classified *classified, struct error *error)
{
    struct db_rows *rows =
        db_query(db, SELECT_CLASSIFIEDS " WHERE id = $1 AND (owner_id = $2 OR expires_at > $3)",
                 DB_ARGUMENTS(db_uuid(id), db_uuid(reader_id), db_integer(clock_unix_s())), error);
    return read_one(rows, classified, error);
}

static bool charge(struct db *db, const struct posting *posting, int64_t amount,
                   struct error *error)
{
    const struct transfer fee = {.kind = TRANSFER_CLASSIFIED_FEE,
                                 .payer_id = posting->owner_id,
                                 .amount = amount,
                                 .description = posting->name};
    return ledger_transfer(db, &fee, error);
}

static bool store(struct db *db, const struct classified *classified, int64_t expires_unix_s,
                  enum rating_choice region_rating, struct error *error)
{
    const struct posting *posting = &classified->posting;
    const enum rating_choice rating = classified->flags & CLASSIFIED_ADULT      ? RATING_ADULT
                                      : classified->flags & CLASSIFIED_MODERATE ? RATING_MODERATE
                                                                                : RATING_GENERAL;
    const int flags =
        (classified->flags & (CLASSIFIED_MODERATE | CLASSIFIED_ADULT | CLASSIFIED_RENEWS)) |
        (rating == RATING_GENERAL ? CLASSIFIED_GENERAL : 0);
    char words[WORDS_SIZE], key[2 * WORDS_SIZE]; /* a letter may be longer in lower case */
    snprintf(words, sizeof words, "%s\n%s", posting->name, posting->description);
    text_fold(key, sizeof key, words);
    return db_run(db,
                  "INSERT INTO classifieds (" POSTING_COLUMNS ", category, flags, rating, price,"
                  " search_key, expires_at, created_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9,"
                  " $10, $11, $12, $13, $14, $15, $16, $17)"
                  " ON CONFLICT (id) DO UPDATE SET " POSTING_ASSIGNMENTS ", category = $11,"
                  " flags = $12, rating = $13, price = $14, search_key = $15, expires_at = $16"
                  " WHERE classifieds.owner_id = $2",
                  DB_ARGUMENTS(POSTING_ARGUMENTS(posting), db_integer(classified->category),
                               db_integer(flags),
                               db_integer(rating > region_rating ? rating : region_rating),
                               db_integer(classified->price), db_text(key),
                               db_integer(expires_unix_s), db_integer(clock_unix_s())),
                  error) &&
           postings_check_written(db, error);
}

bool classifieds_save(struct db *db, const struct classified *classified,
                      enum rating_choice region_rating, struct error *error)
{
    const struct posting *posting = &classified->posting;
    if (!*posting->name)
        return error_set_kind(error, ERROR_REFUSED, "it has no name");
    if (!classifieds_category_name(classified->category))
        return error_set_kind(error, ERROR_REFUSED, "there is no such category");
    if (classified->price < 0)
        return error_set_kind(error, ERROR_REFUSED, "its price cannot be negative");
    struct classified earlier;
    if (!postings_check(db, posting,
                        "SELECT count(*) FROM classifieds WHERE owner_id = $1 AND id <> $2",
                        error) ||
        (!classifieds_find(db, posting->owner_id, posting->id, &earlier, error) &&
         error->kind != ERROR_NOT_FOUND))
        return false;

    const int64_t now_s = clock_unix_s();
    const bool is_running = earlier.expires_unix_s > now_s;
    const int32_t paid = is_running ? earlier.price : 0;
    if (classified->price < paid)
        return error_set_kind(error, ERROR_REFUSED, "its price cannot fall until it has expired");
    return store(db, classified, is_running ? earlier.expires_unix_s : now_s + CLASSIFIED_TERM_S,
                 region_rating, error) &&
           charge(db, posting, classified->price - paid, error);
}

bool classifieds_delete(struct db *db, lludp_uuid owner_id, lludp_uuid id, struct error *error)
{
    return db_run(db, "DELETE FROM classifieds WHERE id = $1 AND owner_id = $2",
                  DB_ARGUMENTS(db_uuid(id), db_uuid(owner_id)), error) &&
           postings_check_written(db, error);
}

static bool stop_renewing(struct db *db, const struct classified *classified, struct error *error)
{
    const struct posting *posting = &classified->posting;
    char text[MESSAGE_MAX_TEXT_BYTES];
    snprintf(text, sizeof text,
             "Your classified \"%s\" has expired, because your balance did not cover its price.",
             posting->name);
    const struct message message = {
        .sender_name = "System", .recipient_id = posting->owner_id, .text = text};
    return db_run(db, "UPDATE classifieds SET flags = $2 WHERE id = $1",
                  DB_ARGUMENTS(db_uuid(posting->id),
                               db_integer(classified->flags & ~CLASSIFIED_RENEWS)),
                  error) &&
           messages_send(db, &message, NULL, error);
}

static bool renew(struct db *db, const struct classified *classified, struct error *error)
{
    const struct posting *posting = &classified->posting;
    int64_t balance;
    if (!ledger_balance(db, posting->owner_id, &balance, error))
        return false;
    if (balance < classified->price)
        return stop_renewing(db, classified, error);
    return db_run(
               db, "UPDATE classifieds SET expires_at = $2 WHERE id = $1",
               DB_ARGUMENTS(db_uuid(posting->id), db_integer(clock_unix_s() + CLASSIFIED_TERM_S)),
               error) &&
           charge(db, posting, classified->price, error);
}

bool classifieds_renew(struct db *db, struct error *error)
{
    for (int i = 0; i < CLASSIFIED_RENEWALS_AT_ONCE; i++) {
        /* CLASSIFIED_RENEWS is spelt out, as it is in the index that this must match. */
        struct db_rows *rows =
            db_query(db,
                     SELECT_CLASSIFIEDS " WHERE (flags & 32) <> 0 AND expires_at <= $1"
                                        " ORDER BY expires_at LIMIT 1",
                     DB_ARGUMENTS(db_integer(clock_unix_s())), error);
        struct classified due;
        if (!read_one(rows, &due, error))
            return error->kind == ERROR_NOT_FOUND;
        if (!renew(db, &due, error))
            return false;
    }
    return true;
}
