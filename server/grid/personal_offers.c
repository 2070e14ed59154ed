#include "grid/personal_offers.h"

#include "base/clock.h"
#include "grid/accounts.h"
#include "grid/friend_news.h"
#include "grid/friends.h"
#include "grid/gifts.h"
#include "grid/mutes.h"
#include "grid/visits.h"

struct offer {
    enum offer_kind kind;
    lludp_uuid sender_id, recipient_id;
};

#define THE_OFFER " WHERE kind = $1 AND sender_id = $2 AND recipient_id = $3"
#define KEY_OF(offer)                                                                              \
    db_integer((offer).kind), db_uuid((offer).sender_id), db_uuid((offer).recipient_id)

static bool refuse(struct error *error, const char *cause)
{
    return error_set_kind(error, ERROR_REFUSED, "%s", cause);
}

static bool check_room(struct db *db, struct offer offer, struct error *error)
{
    int64_t sent, received;
    if (!db_query_integer(db,
                          "SELECT count(*) FROM personal_offers"
                          " WHERE kind = $1 AND sender_id = $2 AND recipient_id <> $3",
                          DB_ARGUMENTS(KEY_OF(offer)), &sent, error) ||
        !db_query_integer(db,
                          "SELECT count(*) FROM personal_offers"
                          " WHERE kind = $1 AND sender_id <> $2 AND recipient_id = $3",
                          DB_ARGUMENTS(KEY_OF(offer)), &received, error))
        return false;
    if (sent >= OFFERS_MAX_OPEN)
        return refuse(error, "too many of your offers are unanswered");
    return received < OFFERS_MAX_OPEN || refuse(error, "too many offers are waiting for them");
}

static bool open_offer(struct db *db, struct offer offer, struct error *error)
{
    const int64_t now_s = clock_unix_s();
    return db_run(db,
                  "DELETE FROM personal_offers"
                  " WHERE kind = $1 AND (sender_id = $2 OR recipient_id = $3) AND offered_at <= $4",
                  DB_ARGUMENTS(KEY_OF(offer), db_integer(now_s - OFFER_LIFETIME_S)), error) &&
           check_room(db, offer, error) &&
           db_run(db,
                  "INSERT INTO personal_offers (kind, sender_id, recipient_id, offered_at)"
                  " VALUES ($1, $2, $3, $4)"
                  " ON CONFLICT (recipient_id, kind, sender_id) DO UPDATE SET offered_at = $4",
                  DB_ARGUMENTS(KEY_OF(offer), db_integer(now_s)), error);
}

static bool close_offer(struct db *db, struct offer offer, bool *was_open, struct error *error)
{
    if (!db_run(db, "DELETE FROM personal_offers" THE_OFFER " AND offered_at > $4",
                DB_ARGUMENTS(KEY_OF(offer), db_integer(clock_unix_s() - OFFER_LIFETIME_S)), error))
        return false;
    *was_open = db_changed_rows(db) > 0;
    return true;
}

struct card_search {
    lludp_uuid person_id;
    bool is_found;
};

static void look_for_card(const struct inventory_item *item, void *context)
{
    struct card_search *search = context;
    search->is_found |= item->asset_type == ASSET_CALLING_CARD &&
                        lludp_uuid_equal(item->creator_id, search->person_id);
}

/* Unless the folder has one. Viewers read whose card it is from its description or its creator. */
static bool file_card(struct db *db, lludp_uuid owner_id, lludp_uuid person_id,
                      lludp_uuid folder_id, struct error *error)
{
    struct account_label name;
    if (!accounts_find_label(db, person_id, &name, error))
        return false;
    const lludp_uuid_text description = lludp_uuid_format(person_id);
    struct inventory_item card =
        inventory_new_item(owner_id, ASSET_CALLING_CARD, INVENTORY_CALLING_CARD, name.text);
    card.creator_id = person_id;
    card.description = description.text;
    card.folder_id = folder_id;

    struct card_search search = {.person_id = person_id};
    const struct inventory_visitor visitor = {.item = look_for_card, .context = &search};
    struct inventory_summary summary;
    return inventory_choose_folder(db, &card, error) &&
           inventory_list_folder(db, owner_id, card.folder_id, &visitor, &summary, error) &&
           (search.is_found || (inventory_create_item(db, &card, error) &&
                                gifts_announce(db, owner_id, card.id, error)));
}

static bool send_answer(struct db *db, enum dialog dialog, lludp_uuid from_id, lludp_uuid to_id,
                        struct error *error)
{
    struct account_label name;
    const struct message answer = {.dialog = dialog,
                                   .sender_id = from_id,
                                   .sender_name = name.text,
                                   .recipient_id = to_id,
                                   .id = to_id};
    return accounts_find_label(db, from_id, &name, error) &&
           messages_send(db, &answer, NULL, error);
}

/* A full inventory does not stand in the way. The sender's viewer asks for itself whether its new
 * friend is online. */
static bool befriend(struct db *db, struct offer offer, lludp_uuid folder_id, struct error *error)
{
    const lludp_uuid usual_folder_id = {{0}};
    return friends_begin(db, offer.recipient_id, offer.sender_id, error) &&
           (file_card(db, offer.recipient_id, offer.sender_id, folder_id, error) ||
            error->kind == ERROR_REFUSED) &&
           (file_card(db, offer.sender_id, offer.recipient_id, usual_folder_id, error) ||
            error->kind == ERROR_REFUSED) &&
           send_answer(db, DIALOG_FRIENDSHIP_ACCEPTED, offer.recipient_id, offer.sender_id, error);
}

/* An offer may be repeated, since a viewer forgets an unanswered one when it logs out. */
static bool deliver_offer(struct db *db, const struct message *offer, struct error *error)
{
    struct message message = *offer;
    message.id = offer->sender_id;
    message.bucket = (lludp_bytes){0};
    enum message_fate fate;
    if (!messages_foresee(db, &message, &fate, error) || !messages_check_fate(fate, error))
        return false;
    if (fate == MESSAGE_MUTED)
        return true;
    return open_offer(db, (struct offer){OFFER_FRIENDSHIP, offer->sender_id, offer->recipient_id},
                      error) &&
           messages_send(db, &message, NULL, error);
}

bool personal_offers_offer_friendship(struct db *db, const struct message *offer,
                                      struct error *error)
{
    const lludp_uuid sender_id = offer->sender_id, recipient_id = offer->recipient_id;
    struct friendship friendship;
    if (lludp_uuid_equal(sender_id, recipient_id))
        return refuse(error, "that is you");
    if (!friends_find(db, sender_id, recipient_id, &friendship, error))
        return false;
    if (friendship.exists)
        return refuse(error, "you are friends already");

    const struct offer theirs = {OFFER_FRIENDSHIP, recipient_id, sender_id};
    bool is_mutual;
    if (!friends_check_room(db, sender_id, recipient_id, error) ||
        !close_offer(db, theirs, &is_mutual, error))
        return false;
    if (!is_mutual)
        return deliver_offer(db, offer, error);
    return befriend(db, theirs, (lludp_uuid){{0}}, error) &&
           send_answer(db, DIALOG_FRIENDSHIP_ACCEPTED, recipient_id, sender_id, error);
}

bool personal_offers_offer_card(struct db *db, lludp_uuid sender_id, lludp_uuid recipient_id,
                                struct error *error)
{
    struct whereabouts whereabouts;
    bool is_muted;
    if (lludp_uuid_equal(sender_id, recipient_id))
        return refuse(error, "that is you");
    if (!visits_find(db, recipient_id, &whereabouts, error) ||
        !mutes_silence(db, recipient_id, sender_id, &is_muted, error))
        return false;
    if (!whereabouts.is_online)
        return messages_check_fate(MESSAGE_MISSED, error);
    if (is_muted)
        return true;
    const struct friend_news news = {.event = FRIEND_CARD_OFFERED, .from_id = sender_id};
    return open_offer(db, (struct offer){OFFER_CALLING_CARD, sender_id, recipient_id}, error) &&
           friend_news_post(db, recipient_id, &news, error);
}

static bool answer_card(struct db *db, const struct offer_answer *answer, struct error *error)
{
    const struct friend_news news = {.event = answer->accepts ? FRIEND_CARD_ACCEPTED
                                                              : FRIEND_CARD_DECLINED,
                                     .from_id = answer->recipient_id};
    return (!answer->accepts ||
            file_card(db, answer->recipient_id, answer->sender_id, answer->folder_id, error)) &&
           friend_news_post(db, answer->sender_id, &news, error);
}

bool personal_offers_answer(struct db *db, const struct offer_answer *answer, struct error *error)
{
    const struct offer offer = {answer->kind, answer->sender_id, answer->recipient_id};
    struct friendship friendship;
    bool was_open;
    if (!friends_find(db, offer.recipient_id, offer.sender_id, &friendship, error) ||
        !close_offer(db, offer, &was_open, error))
        return false;
    /* A viewer may still show an offer that another one has settled. */
    if (offer.kind == OFFER_FRIENDSHIP && friendship.exists)
        return true;
    if (!was_open)
        return refuse(error, "no such offer is open");
    if (offer.kind == OFFER_CALLING_CARD)
        return answer_card(db, answer, error);
    if (!answer->accepts)
        return send_answer(db, DIALOG_FRIENDSHIP_DECLINED, offer.recipient_id, offer.sender_id,
                           error);
    return befriend(db, offer, answer->folder_id, error) &&
           friends_report(db, offer.recipient_id, offer.sender_id, error);
}
