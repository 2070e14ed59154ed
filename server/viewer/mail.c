/* Hands a viewer the messages that wait for it, a page at a time: read, send, and only then delete.
 * One round runs at a time for each viewer, so nothing is sent twice. What is older than the visit
 * waits until the viewer asks, which it does once it has its mute list and can show offers. */
#include <stdlib.h>

#include "grid/inventory_bundle.h"
#include "viewer/instant_messages.h"
#include "viewer/inventory_messages.h"
#include "viewer/lookup.h"

struct round {
    struct commit commit;
    struct region *region;
    struct mail_page page;
    struct inventory_bundle gift; /* that the page's last message offers */
};

struct round_lookup {
    struct lookup lookup;
    struct round *round; /* NULL once it has gone on to its commit */
};

static void collect(struct region *region, lludp_client *client);

/* Mail waits for a traveller until it is known where the journey ends. */
static bool is_listening(const lludp_client *client)
{
    const struct agent *agent = agent_of(client);
    return !agent->child && !agent->journey;
}

/* A viewer looks for a gift in its inventory as soon as it has the offer, so it must get the gift
 * first. One that is older than the visit was in the inventory that it logged in with. */
static bool read_page(struct db *db, void *context, struct error *error)
{
    struct round *round = ((struct round_lookup *)context)->round;
    struct mail_page *page = &round->page;
    if (!messages_read_page(db, page, error))
        return false;
    for (size_t i = 0; i < page->count; i++) {
        const struct message *message = &page->mail[i].kept.message;
        if (message->dialog == DIALOG_GIFT_OFFERED && !page->mail[i].is_old) {
            page->count = i + 1;
            return inventory_bundle_read(db, page->recipient_id, message->id, &round->gift,
                                         error) ||
                   error->kind == ERROR_NOT_FOUND;
        }
    }
    return true;
}

static bool remove_page(struct db *db, void *context, struct error *error)
{
    return messages_remove_page(db, &((struct round *)context)->page, error);
}

static void end_round(lludp_client *client, struct commit *commit)
{
    struct round *round = (struct round *)commit;
    struct region *region = round->region;
    const bool has_sent = commit->succeeded;
    free(round);
    if (!client)
        return;
    struct visit *visit = visit_of(client);
    visit->is_collecting_mail = false;
    if (has_sent || visit->has_new_mail)
        collect(region, client);
}

static void send_page(lludp_client *client, const struct lookup *done)
{
    struct round_lookup *lookup = (struct round_lookup *)done;
    struct round *round = lookup->round;
    const size_t count = done->succeeded && is_listening(client) ? round->page.count : 0;
    for (size_t i = 0; i < count; i++) {
        const struct mail *mail = &round->page.mail[i];
        if (i + 1 == count)
            inventory_send_bundle(client, &round->gift);
        if (mail->is_old)
            instant_messages_show_old(client, &mail->kept.message, mail->sent_unix_s);
        else
            instant_messages_show(client, &mail->kept.message);
    }
    inventory_bundle_free(&round->gift);
    lookup->round = NULL;
    if (count)
        commit_start(round->region, client, &round->commit);
    else
        end_round(client, &round->commit);
}

static void release_lookup(struct lookup *lookup)
{
    struct round *round = ((struct round_lookup *)lookup)->round;
    if (round)
        inventory_bundle_free(&round->gift);
    free(round);
}

/* Without memory the messages wait for the next round. */
static void collect(struct region *region, lludp_client *client)
{
    struct visit *visit = visit_of(client);
    visit->has_new_mail = visit->is_collecting_mail;
    if (visit->is_collecting_mail)
        return;
    struct round *round = calloc(1, sizeof *round);
    struct round_lookup *lookup = round ? malloc(sizeof *lookup) : NULL;
    if (!lookup) {
        free(round);
        return;
    }
    round->commit.write = remove_page;
    round->commit.finish = end_round;
    round->region = region;
    round->page.recipient_id = lludp_client_agent_id(client);
    round->page.includes_old = visit->wants_old_mail;
    *lookup = (struct round_lookup){
        {.read = read_page, .reply = send_page, .replies_anyway = true, .release = release_lookup},
        round};
    visit->is_collecting_mail = true;
    lookup_start(client, &lookup->lookup);
}

void mail_take_notice(struct frontend *frontend, struct agent *recipient,
                      const struct notice *notice)
{
    (void)notice;
    if (recipient && recipient->has_arrived)
        collect(frontend->region, client_of(recipient));
}

void mail_resume(struct frontend *frontend, lludp_client *client)
{
    collect(frontend->region, client);
}

static void on_retrieve(lludp_client *client, const lludp_retrieve_instant_messages *request,
                        void *context)
{
    (void)request;
    visit_of(client)->wants_old_mail = true;
    collect(((struct frontend *)context)->region, client);
}

void mail_subscribe(struct frontend *frontend)
{
    lludp_on_retrieve_instant_messages(frontend->lludp, on_retrieve, frontend);
}
