/* Friendship, friends' rights, who is online, and calling cards. */
#include "grid/friends.h"

#include "grid/friend_news.h"
#include "grid/personal_offers.h"
#include "region/agents.h"
#include "viewer/instant_messages.h"
#include "viewer/requests.h"

enum { MAX_BLOCKS = UINT8_MAX }; /* in one request: all that its count can say */

static void send_end(lludp_client *client, lludp_uuid other_id)
{
    lludp_send_terminate_friendship(
        client, &(lludp_terminate_friendship){.agent_id = lludp_client_agent_id(client),
                                              .other_id = other_id});
}

static void send_presence(lludp_client *client, const lludp_uuid *ids, size_t count, bool is_online)
{
    if (is_online) {
        lludp_online_notification_agent_block blocks[FRIENDS_PER_PERSON];
        for (size_t i = 0; i < count; i++)
            blocks[i].agent_id = ids[i];
        lludp_send_online_notification(client, &(lludp_online_notification){blocks, count});
    } else {
        lludp_offline_notification_agent_block blocks[FRIENDS_PER_PERSON];
        for (size_t i = 0; i < count; i++)
            blocks[i].agent_id = ids[i];
        lludp_send_offline_notification(client, &(lludp_offline_notification){blocks, count});
    }
}

void friends_take_presence(struct frontend *frontend, struct agent *recipient,
                           const struct notice *notice)
{
    (void)recipient;
    const lludp_llsd *watchers = lludp_llsd_get(notice->body, "watchers");
    const lludp_llsd *subjects = lludp_llsd_get(notice->body, "subjects");
    const bool is_online = lludp_llsd_as_boolean(lludp_llsd_get(notice->body, "is_online"));
    lludp_uuid ids[FRIENDS_PER_PERSON];
    size_t count = 0;
    for (; count < FRIENDS_PER_PERSON && count < lludp_llsd_count(subjects); count++)
        ids[count] = lludp_llsd_as_uuid(lludp_llsd_at(subjects, count));
    for (size_t i = 0; i < lludp_llsd_count(watchers); i++) {
        const struct agent *watcher =
            agents_find_by_id(frontend->region, lludp_llsd_as_uuid(lludp_llsd_at(watchers, i)));
        if (watcher && forwarding_lets_through(notice, watcher))
            send_presence(client_of(watcher), ids, count, is_online);
    }
}

void friends_take_news(struct frontend *frontend, struct agent *recipient,
                       const struct notice *notice)
{
    (void)frontend;
    if (!recipient || !recipient->has_arrived)
        return;
    lludp_client *client = client_of(recipient);
    const struct friend_news news = friend_news_unpack(notice->body);
    const lludp_uuid own_id = recipient->actor.id;
    const lludp_change_user_rights_rights rights = {news.grantee_id, (int32_t)news.rights};
    switch (news.event) {
    case FRIEND_ENDED:
        send_end(client, news.from_id);
        break;
    case FRIEND_GRANTED:
        lludp_send_change_user_rights(client,
                                      &(lludp_change_user_rights){news.from_id, &rights, 1});
        break;
    case FRIEND_CARD_OFFERED:
        lludp_send_offer_calling_card(client,
                                      &(lludp_offer_calling_card){.agent_id = news.from_id,
                                                                  .dest_id = own_id,
                                                                  .transaction_id = news.from_id});
        break;
    case FRIEND_CARD_ACCEPTED:
        lludp_send_accept_calling_card(
            client,
            &(lludp_accept_calling_card){.agent_id = news.from_id, .transaction_id = own_id});
        break;
    case FRIEND_CARD_DECLINED:
        lludp_send_decline_calling_card(
            client,
            &(lludp_decline_calling_card){.agent_id = news.from_id, .transaction_id = own_id});
        break;
    }
}

void friends_on_offer(struct frontend *frontend, lludp_client *client,
                      const struct message *message)
{
    instant_messages_commit(frontend, client, message, personal_offers_offer_friendship,
                            "offer friendship");
}

struct answer_change {
    struct change change;
    struct offer_answer answer;
};

static bool write_answer(struct db *db, void *context, struct error *error)
{
    return personal_offers_answer(db, &((const struct answer_change *)context)->answer, error);
}

/* A viewer lists a friend as soon as its user accepts. */
static void unlist_friend(lludp_client *client, const struct change *change)
{
    send_end(client, ((const struct answer_change *)change)->answer.sender_id);
}

static void answer_offer(const struct frontend *frontend, lludp_client *client,
                         struct offer_answer answer)
{
    const bool is_listed = answer.kind == OFFER_FRIENDSHIP && answer.accepts;
    answer.recipient_id = agent_of(client)->actor.id;
    const struct answer_change change = {
        {.commit.write = write_answer,
         .action = answer.accepts ? "accept the offer" : "decline the offer",
         .undo = is_listed ? unlist_friend : NULL},
        answer};
    requests_change(frontend->region, client, &change.change, sizeof change);
}

static void on_accept(lludp_client *client, const lludp_accept_friendship *request, void *context)
{
    struct offer_answer answer = {
        .kind = OFFER_FRIENDSHIP, .sender_id = request->transaction_id, .accepts = true};
    if (request->folder_data_count)
        answer.folder_id = request->folder_data[0].folder_id;
    answer_offer(context, client, answer);
}

static void on_decline(lludp_client *client, const lludp_decline_friendship *request, void *context)
{
    answer_offer(
        context, client,
        (struct offer_answer){.kind = OFFER_FRIENDSHIP, .sender_id = request->transaction_id});
}

static void on_accept_card(lludp_client *client, const lludp_accept_calling_card *request,
                           void *context)
{
    struct offer_answer answer = {
        .kind = OFFER_CALLING_CARD, .sender_id = request->transaction_id, .accepts = true};
    if (request->folder_data_count)
        answer.folder_id = request->folder_data[0].folder_id;
    answer_offer(context, client, answer);
}

static void on_decline_card(lludp_client *client, const lludp_decline_calling_card *request,
                            void *context)
{
    answer_offer(
        context, client,
        (struct offer_answer){.kind = OFFER_CALLING_CARD, .sender_id = request->transaction_id});
}

/* Something that the sender does about each of some people. */
struct people_change {
    struct change change;
    lludp_uuid account_id;
    size_t count;
    struct {
        lludp_uuid id;
        uint32_t rights;
    } people[MAX_BLOCKS];
};

static void start(const struct frontend *frontend, lludp_client *client,
                  struct people_change *change)
{
    change->account_id = agent_of(client)->actor.id;
    requests_change(frontend->region, client, &change->change, sizeof *change);
}

static bool write_card_offer(struct db *db, void *context, struct error *error)
{
    const struct people_change *change = context;
    return personal_offers_offer_card(db, change->account_id, change->people[0].id, error);
}

static void on_offer_card(lludp_client *client, const lludp_offer_calling_card *request,
                          void *context)
{
    struct people_change change = {
        .change = {.commit.write = write_card_offer, .action = "offer your calling card"},
        .people[0].id = request->dest_id};
    if (instant_messages_allow(client))
        start(context, client, &change);
}

static bool write_end(struct db *db, void *context, struct error *error)
{
    const struct people_change *change = context;
    return friends_end(db, change->account_id, change->people[0].id, error);
}

static void on_terminate(lludp_client *client, const lludp_terminate_friendship *request,
                         void *context)
{
    struct people_change change = {
        .change = {.commit.write = write_end, .action = "end the friendship"},
        .people[0].id = request->other_id};
    start(context, client, &change);
}

static bool write_grants(struct db *db, void *context, struct error *error)
{
    const struct people_change *change = context;
    for (size_t i = 0; i < change->count; i++) {
        if (!friends_grant(db, change->account_id, change->people[i].id, change->people[i].rights,
                           error))
            return false;
    }
    return true;
}

/* Each grant reaches someone, so each counts as a message. */
static void on_grant(lludp_client *client, const lludp_grant_user_rights *request, void *context)
{
    struct people_change change = {
        .change = {.commit.write = write_grants, .action = "change their rights"}};
    for (size_t i = 0; i < request->rights_count && i < MAX_BLOCKS; i++) {
        if (!instant_messages_allow(client))
            break;
        change.people[i].id = request->rights[i].agent_related;
        change.people[i].rights = (uint32_t)request->rights[i].related_rights;
        change.count++;
    }
    if (change.count)
        start(context, client, &change);
}

static bool write_presence_answers(struct db *db, void *context, struct error *error)
{
    const struct people_change *change = context;
    for (size_t i = 0; i < change->count; i++) {
        if (!friends_report(db, change->account_id, change->people[i].id, error))
            return false;
    }
    return true;
}

/* It writes nothing, but on the commit queue its answer cannot overtake later news. */
static void on_presence_request(lludp_client *client, const lludp_method_call *call, void *context)
{
    struct people_change change = {
        .change = {.commit.write = write_presence_answers, .action = "see who is online"}};
    while (change.count < MAX_BLOCKS &&
           requests_read_id(call, change.count, &change.people[change.count].id) &&
           instant_messages_allow(client))
        change.count++;
    if (change.count)
        start(context, client, &change);
}

void friends_subscribe(struct frontend *frontend)
{
    lludp_on_accept_friendship(frontend->lludp, on_accept, frontend);
    lludp_on_decline_friendship(frontend->lludp, on_decline, frontend);
    lludp_on_terminate_friendship(frontend->lludp, on_terminate, frontend);
    lludp_on_grant_user_rights(frontend->lludp, on_grant, frontend);
    lludp_on_offer_calling_card(frontend->lludp, on_offer_card, frontend);
    lludp_on_accept_calling_card(frontend->lludp, on_accept_card, frontend);
    lludp_on_decline_calling_card(frontend->lludp, on_decline_card, frontend);
    lludp_on_generic_method(frontend->lludp, "requestonlinenotification", on_presence_request,
                            frontend);
}
